/* The warp's part of the sweep. Its base case is a flat view of 100 degrees and half the panorama's width,
 * with the defaults. bench/python_peers.py reads the sizes and views from these labels. */
#include "bench/sweep.h"
#include "bench/warp.h"

#include <stdio.h>

#define TURNED .yaw = 30, .pitch = 20, .roll = 10

typedef struct sweep_case {
    sst_memory memory;
    warp_view source, view;
    sst_format format;
    sst_filter filter;
    int traits;
} sweep_case;

static warp_view flat_view(int panorama_width, double share)
{
    return (warp_view){"flat", even_share(panorama_width, share), even_share(panorama_width, share * 9 / 16),
                       .camera = {TURNED, .fov = 100}};
}

static warp_view sphere_view(const warp_view *source, double share)
{
    return (warp_view){"sphere", even_share(source->width, share), even_share(source->height, share),
                       .camera = {TURNED}};
}

static sweep_case base_case(sst_memory memory, sst_size size)
{
    return (sweep_case){memory,
                        {"", size.width, size.height, .camera = {0}},
                        flat_view(size.width, 0.5),
                        SST_FORMAT_NV12,
                        SST_FILTER_LINEAR,
                        0};
}

static void run(sweep_case entry)
{
    char source[64];
    char view[64];
    (void)snprintf(source, sizeof source, "%s%s%dx%d to ", entry.source.name, *entry.source.name ? " " : "",
                   entry.source.width, entry.source.height);
    (void)snprintf(view, sizeof view, "%s %dx%d", entry.view.name, entry.view.width, entry.view.height);
    entry.source.name = source;
    entry.view.name = view;
    run_warp_case(entry.memory, &entry.source, &entry.view, entry.format, entry.filter, entry.traits);
}

static void run_view(sweep_case entry, warp_view view)
{
    entry.view = view;
    run(entry);
}

static void sweep_filters(sweep_case entry)
{
    for (entry.filter = SST_FILTER_LINEAR; entry.filter <= SST_FILTER_LANCZOS; entry.filter++)
        for (entry.traits = entry.filter == SST_FILTER_NEAREST ? WARP_ALIASED : 0;
             entry.traits <= WARP_ALIASED; entry.traits += WARP_ALIASED)
            run(entry);
}

/* The usual shape, with about as many pixels as a square of that side. */
static warp_view picture_of(sst_projection projection, int side)
{
    static const sst_size shapes[] = {
        [SST_PROJECTION_DUAL_FISHEYE] = {2, 1}, [SST_PROJECTION_CYLINDRICAL] = {3, 1},
        [SST_PROJECTION_CUBE_3X2] = {3, 2},     [SST_PROJECTION_CUBE_6X1] = {6, 1},
        [SST_PROJECTION_CUBE_1X6] = {1, 6},     [SST_PROJECTION_EAC] = {3, 2},
        [SST_PROJECTION_BARREL] = {5, 2}};
    const sst_size shape = shapes[projection].width ? shapes[projection] : (sst_size){1, 1};
    const int unit = (int)(side / sqrt(shape.width * shape.height)) & ~7;
    return (warp_view){sst_name_of(SST_ENUM_PROJECTION, projection), shape.width * unit, shape.height * unit,
                       .camera = {projection, .fov = projection == SST_PROJECTION_FLAT ? 120 : 0}};
}

static void sweep_projections(sweep_case base)
{
    sweep_factor("output projection");
    for (sst_projection to = SST_PROJECTION_HALF_EQUIRECT; to <= SST_PROJECTION_BARREL; to++) {
        warp_view view = picture_of(to, base.source.width / 2);
        view.camera = (sst_camera){to, TURNED, .fov = view.camera.fov};
        base.source.coarseness = to == SST_PROJECTION_EAC; /* v360's is off by about a pixel. */
        run_view(base, view);
    }
    sweep_factor("input projection");
    for (sst_projection from = SST_PROJECTION_HALF_EQUIRECT; from <= SST_PROJECTION_BARREL; from++) {
        sweep_case entry = base;
        entry.source = picture_of(from, base.source.width / 2);
        run(entry);
    }
}

static void sweep_poses(sweep_case base)
{
    const warp_view flat = base.view;
    const warp_view sphere = sphere_view(&base.source, 1);
    run_view(base, (warp_view){"level", flat.width, flat.height, .camera = {.fov = 100}});
    run_view(base, (warp_view){"seam", flat.width, flat.height, .camera = {.yaw = 180, .fov = 100}});
    run_view(base, (warp_view){"pole", flat.width, flat.height, .camera = {.pitch = 90, .fov = 100}});
    run_view(base, sphere);
    run_view(base, (warp_view){"tipped sphere", sphere.width, sphere.height, .camera = {.pitch = 90}});
}

/* The flat view matches the panorama's pixels in its middle at a share of 0.38. */
static void sweep_ratios(sweep_case base)
{
    warp_view zoomed = base.view;
    zoomed.name = "zoom";
    zoomed.camera.fov = 43;
    run_view(base, zoomed);
    for (int shrink = 2; shrink <= 8; shrink *= 2) {
        base.source.coarseness = shrink / 4;
        run_view(base, flat_view(base.source.width, 0.38 / shrink));
    }
    run_view(base, sphere_view(&base.source, 1 / 2.0));
    run_view(base, sphere_view(&base.source, 1 / 8.0));
}

static void sweep_views(sweep_case base)
{
    static const int counts[] = {1, 12, 200};
    char name[64];
    (void)snprintf(name, sizeof name, "%dx%d to ", base.source.width, base.source.height);
    base.source.name = name;
    for (int i = 0; i < 2 * COUNT_OF(counts); i++)
        run_tensor_case(base.memory, &base.source, counts[i / 2], i % 2 * WARP_ALIASED);
}

SWEEP_SUITE(warp_sweep)
{
    const sweep_case base = base_case(memory, sweep_size(memory));
    sweep_case entry = base;
    sweep_factor("filter");
    sweep_filters(base);
    sweep_factor("size");
    for (int i = 0; i < COUNT_OF(sweep_sizes); i++)
        run(base_case(memory, sweep_sizes[i]));
    sweep_factor("format");
    for (sst_format format = SST_FORMAT_GRAY8; sst_format_describe(format); format++) {
        entry.format = format;
        run(entry);
    }
    sweep_factor("alignment");
    for (int i = 0; i < 4; i++) {
        entry.format = i / 2 ? SST_FORMAT_RGBA : base.format;
        entry.traits = i % 2 * WARP_UNALIGNED;
        run(entry);
    }
    sweep_projections(base);
    sweep_factor("pose");
    sweep_poses(base);
    sweep_factor("ratio");
    sweep_ratios(base);
    sweep_factor("ratio, cubic");
    entry = base;
    entry.filter = SST_FILTER_CUBIC;
    sweep_ratios(entry);
    sweep_factor("views");
    sweep_views(base);
}
