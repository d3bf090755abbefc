/* The direct way through the commonest cell of the commonest warps: one input, and no edge nearby. Everything
 * that the host can work out has been, and what is left is one short run of code with nothing to spill. It is
 * about twice as fast as going through survey_cell and a quick pass. */
#pragma once

#include "kernels/cuda/warp_column.h"

enum direct_kind : uint8_t {
    DIRECT_NONE,
    DIRECT_PLANES, /* Each plane of the source goes to the same components of an integer destination. */
    DIRECT_JOINT,  /* Planar or semi-planar samples go through the matrix to a destination of one grid. */
};

struct direct_plane {
    float4 map; /* From positions in the frame to the texture's coordinates, or without one to samples. */
    jacobian growth;
    texture_scale texture;
};

struct direct_plan {
    direct_kind kind;
    bool wraps;   /* The input's seam is where each plane's rows end. */
    float growth; /* The most that any plane's footprint exceeds a pixel's. */
    direct_plane plane[SST_MAX_PLANES];
};

static inline direct_kind direct_kind_of(const warp_job *job, bool textured, const warp_view *views,
                                         int view_count)
{
    const sst_format_info *from = &job->source;
    const sst_format_info *to = &job->target;
    if (job->rig.count || job->filter == SST_FILTER_NEAREST || stage_has_lut(&job->color) ||
        from->plane[0].channels == 3 || (!textured && (job->color.joint || sample_is_float(from->sample))))
        return DIRECT_NONE;
    uintptr_t placement = 0;
    for (int i = 0; i < view_count; i++)
        for (int p = 0; p < to->planes; p++)
            placement |= ((uintptr_t)views[i].planes.data[p] | views[i].planes.pitch[p]) %
                         ((uintptr_t)to->plane[p].channels * to->sample_size);
    if (job->color.joint)
        return job->grids == 1 && from->planes > 1 ? DIRECT_JOINT : DIRECT_NONE;
    const bool alike = from->model == to->model && from->plane[0].channels == to->plane[0].channels &&
                       from->planes <= to->planes;
    return alike && !placement && !sample_is_float(to->sample) && (from->planes == 1) == (to->planes == 1)
               ? DIRECT_PLANES
               : DIRECT_NONE;
}

static inline direct_plan plan_direct(const warp_job *job, const warp_frame *frame, const warp_view *views,
                                      int view_count)
{
    const bool textured = frame->texture[0];
    const warp_view whole = {};
    const warp_scene scene = {job, frame, &whole};
    direct_plan plan = {direct_kind_of(job, textured, views, view_count), texture_wraps(scene, false), 0, {}};
    for (int p = 0; p < job->source.planes && plan.kind != DIRECT_NONE; p++) {
        const layer_plane plane = plane_of_layer(scene, false, 0, p, 0, 0);
        const texture_scale texture = scale_of_texture(job, frame, p);
        const jacobian growth = growth_in_plane(&job->grid[p ? job->grids - 1 : 0], &plane);
        const float4 to_samples = {plane.scale_x, plane.offset_x, plane.scale_y, plane.offset_y};
        plan.plane[p] = {textured ? map_to_texture(&plane, texture) : to_samples, growth, texture};
        plan.growth = max_float(plan.growth, largest_growth(growth));
    }
    return plan;
}

/* A cell that the direct way takes. Its mesh is in `layer`, counted from `origin` in the frame. */
struct direct_cell {
    warp_scene scene;
    const direct_plan *plan;
    const cell_layer *layer;
    pixel_box box;
    float2 origin;
    pixel_box hull; /* In the frame. Only tiles need it. */
    tile_room room;
};

DEVICE_FN pixel_box reach_of_plane(const direct_cell &at, int plane)
{
    return reach_in_plane(at.hull, &at.scene.job->source.plane[plane], half_taps(at.scene.job->filter) + 1);
}

enum direct_verdict { DIRECT_TAKES, DIRECT_TOO_LARGE, DIRECT_REFUSES };

/* Lays the mesh, and checks it and the distance to every edge at the team's points. Texture reads are safe
 * anywhere, so a fair margin does in place of the hull. */
template <bool TILED>
DEVICE_FN direct_verdict survey_directly(direct_cell *at, cell_layer *layer, bool *stretched)
{
    const warp_job *job = at->scene.job;
    const warp_view *view = at->scene.view;
    const camera_model *input = &job->input;
    const pixel_box box = at->box;
    int out_face = 0;
    if (view->model.layout != LAYOUT_SINGLE) {
        out_face = face_of_box(view, box);
        if (team_any(out_face < 0))
            return DIRECT_REFUSES;
    }
    const int rank = TEAM_RANK;
    const float across = point_across(rank);
    const float down = point_down(rank);
    vec3 ray;
    bool good = view_ray(view, out_face, position_at(across, box.left, box.right),
                         position_at(down, box.top, box.bottom), &ray);
    const int face = input->layout == LAYOUT_SINGLE ? 0 : team_least(face_seeing(input, ray));
    float x;
    float y;
    good &= ray_to_pixel(input, face, ray, &x, &y);
    const float center_x = floorf(team_value(&x, CENTER_POINT));
    const float center_y = floorf(team_value(&y, CENTER_POINT));
    const float dx = nearest_turn(x - center_x, 0, at->plan->wraps ? (float)input->width : 0);
    const float dy = y - center_y;
    team_sync();
    if (rank < MESH_NODES) {
        layer->patch.x[rank] = dx;
        layer->patch.y[rank] = dy;
    }
    if (rank == 0)
        layer->leeway = 1;
    team_sync();

    /* The nodes are true anyway, so where there is a tile to size, their threads find the hull instead. */
    const mask_point probed = TILED
                                  ? probe_mesh(&layer->patch, rank)
                                  : position_in_mesh(&layer->patch, value_shares(across), value_shares(down));
    bool fits =
        (TILED && rank < MESH_NODES) || is_true_enough(job, false, probed.x - dx, probed.y - dy, center_x, y);
    at->origin = {center_x + (float)view->input_left, center_y + (float)view->input_top};
    float margin = 5 + 0.1F * (fabsf(dy) + (at->plan->wraps ? 0 : fabsf(dx)));
    if (TILED) {
        const int at_x = (int)floorf(clamp_float(probed.x + at->origin.x, -1e6F, 1e6F));
        const int at_y = (int)floorf(clamp_float(probed.y + at->origin.y, -1e6F, 1e6F));
        at->hull = team_hull(box_of(at_x, at_y, at_x, at_y));
        const pixel_box widest = box_grown(at->hull, 2 * half_taps(job->filter) + 4);
        const pixel_box allowed = box_moved(face_pixels(input, face), view->input_left, view->input_top);
        const int beyond = at->plan->wraps ? input->width / 2 : 0;
        good &= widest.top >= allowed.top && widest.bottom <= allowed.bottom &&
                widest.left >= allowed.left - beyond && widest.right <= allowed.right + beyond;
        for (int p = 0; p < min_int(job->source.planes, 2); p++)
            fits &= fits_tile(reach_of_plane(*at, p), element_size_of(&job->source, p), at->room);
    }
    *stretched = false;
    if (job->antialias) {
        const footprint_range footprints = range_of_footprints(layer, box);
        *stretched = team_any(footprints.widest * at->plan->growth > STRETCH_ONSET);
        margin += 3 * footprints.widest * at->plan->growth * (at->plan->wraps ? footprints.upright : 1);
        team_sync();
        if (rank == 0)
            layer->leeway = footprints.leeway;
        team_sync();
    }
    good &= min_float(y, (float)input->height - y) > margin;
    if (!at->plan->wraps)
        good &= min_float(face_margin(input, face, x, y), min_float(x, (float)input->width - x)) > margin;
    return (direct_verdict)team_most(!good ? DIRECT_REFUSES : fits ? DIRECT_TAKES : DIRECT_TOO_LARGE);
}

/* Calls `render(s, t, steps, place)` for each batch of the thread's column, with positions in the coordinates
 * that `map` leads to. */
template <int COUNT, bool STRETCHED, bool BOUNDED, typename function>
DEVICE_FN void walk_column(const direct_cell &at, const warp_grid *grid, float4 map, function render)
{
    const thread_column own = column_of_thread(samples_in(at.box, grid->shift_x, grid->shift_y));
    const thread_parameters mesh_at = parameters_in(at.box, grid, own);
    const mesh_column plain = column_of(&at.layer->patch, value_shares(mesh_at.across));
    const mesh_column column = {cubic_mapped(plain.x, map.x, at.origin.x * map.x + map.y),
                                cubic_mapped(plain.y, map.z, at.origin.y * map.z + map.w)};
    float down = mesh_at.first_down;
    NO_UNROLL
    for (int first = 0; first < own.rows; first += COUNT) {
        jacobian steps = {};
        if (STRETCHED) {
            asm volatile("" ::: "memory"); /* Reading the mesh again costs less than keeping it. */
            const float middle = down + (float)(min_int(own.rows - first, COUNT) - 1) / 2 * mesh_at.step_down;
            steps =
                steps_down_column(at.box, at.layer, column_of(&at.layer->patch, value_shares(mesh_at.across)),
                                  column_of(&at.layer->patch, slope_shares(mesh_at.across)), middle);
        }
        float s[COUNT];
        float t[COUNT];
        UNROLL
        for (int k = 0; k < COUNT; k++, down += mesh_at.step_down) {
            s[k] = cubic_at(column.x, BOUNDED ? min_float(down, 1) : down);
            t[k] = cubic_at(column.y, BOUNDED ? min_float(down, 1) : down);
        }
        render(s, t, steps,
               batch_place{own.column, own.first_row + first * own.row_step, own.row_step, own.rows - first});
    }
}

/* Gives values in 0..1. */
template <int CHANNELS, int COUNT, bool STRETCHED>
DEVICE_FN void fetch_directly(channels found[COUNT], const direct_cell &at, int plane, const float s[COUNT],
                              const float t[COUNT], jacobian steps)
{
    const cudaTextureObject_t object = at.scene.frames->texture[plane];
    const direct_plane &own = at.plan->plane[plane];
    const tap_grid taps = STRETCHED ? tap_grid_of(steps_grown(steps, own.growth)) : single_tap();
    if (taps.major.count > 1) {
        fetch_taps<CHANNELS, COUNT>(found, object, {own.texture.per_column, own.texture.per_row, 1}, taps, s,
                                    t);
    } else {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            found[k] = fetch<CHANNELS>(object, s[k], t[k]);
    }
}

template <int FIRST, int CHANNELS, int COUNT>
DEVICE_FN void write_directly(warp_scene scene, int plane, batch_place place, const channels code[COUNT])
{
    if (scene.job->target.sample == SST_SAMPLE_U8)
        write_plane<SST_SAMPLE_U8, FIRST, CHANNELS, COUNT, true>(scene, plane, place, code);
    else
        write_plane<SST_SAMPLE_U16, FIRST, CHANNELS, COUNT, true>(scene, plane, place, code);
}

/* Source plane PLANE, of CHANNELS channels, goes to the destination's plane of that number, or two channels
 * to two planes. Samples are `found` times `unit`. */
template <int PLANE, int CHANNELS, int COUNT>
DEVICE_FN void finish_directly(warp_scene scene, batch_place place, const channels found[COUNT], float unit)
{
    const warp_job *job = scene.job;
    const bool swaps =
        CHANNELS == 4 && job->source.plane[0].component[0] != job->target.plane[0].component[0];
    channels code[COUNT];
    UNROLL
    for (int n = 0; n < COUNT * CHANNELS; n++) {
        const int c = n % CHANNELS;
        const float *value = found[n / CHANNELS].value;
        /* Red and blue are converted alike, so their order does not matter to the gain. */
        code[n / CHANNELS].value[c] =
            (swaps && c % 2 == 0 ? value[2 - c] : value[c]) * (unit * job->color.gain[PLANE + c]) +
            job->color.offset[PLANE + c];
    }
    if (CHANNELS == 2 && job->target.planes == 3) {
        write_directly<0, 1, COUNT>(scene, 1, place, code);
        write_directly<1, 1, COUNT>(scene, 2, place, code);
    } else {
        write_directly<0, CHANNELS, COUNT>(scene, PLANE, place, code);
    }
}

template <int PLANE> DEVICE_FN const warp_grid *grid_of_plane(const warp_job *job)
{
    return PLANE ? &job->grid[job->grids - 1] : job->grid;
}

template <int PLANE, int CHANNELS, bool STRETCHED>
DEVICE_FN void direct_plane_pass(by_texture, const direct_cell &at)
{
    constexpr int COUNT = CHANNELS == 1 || (CHANNELS == 2 && !STRETCHED) ? 8 : 4;
    const direct_plane &own = at.plan->plane[PLANE];
    const auto render = [&](const float *s, const float *t, jacobian steps, batch_place place) {
        channels found[COUNT];
        fetch_directly<CHANNELS, COUNT, STRETCHED>(found, at, PLANE, s, t, steps);
        finish_directly<PLANE, CHANNELS, COUNT>(at.scene, place, found, own.texture.unit);
    };
    walk_column<COUNT, STRETCHED, false>(at, grid_of_plane<PLANE>(at.scene.job), own.map, render);
}

template <int PLANE, int CHANNELS, bool> DEVICE_FN void direct_plane_pass(by_loads, const direct_cell &at)
{
    const warp_job *job = at.scene.job;
    const warp_frame *frame = at.scene.frames;
    const pixel_box reach = reach_of_plane(at, PLANE);
    const int element_size = CHANNELS * job->source.sample_size;
    const plane_rows rows = {frame->planes.data[PLANE], frame->planes.pitch[PLANE],
                             row_size_of(&job->source, frame, PLANE)};
    const int origin = fill_tile(at.room.start, rows, reach, element_size);
    const int pitch = tile_pitch(reach, element_size);
    const auto render = [&](const float *u, const float *v, jacobian, batch_place place) {
        channels found[LOADED_BATCH];
        read_tile<CHANNELS>(found, job, origin, pitch, {{u[0], u[1], u[2], u[3]}, {v[0], v[1], v[2], v[3]}});
        finish_directly<PLANE, CHANNELS, LOADED_BATCH>(at.scene, place, found, 1);
    };
    const float4 map = at.plan->plane[PLANE].map;
    walk_column<LOADED_BATCH, false, true>(
        at, grid_of_plane<PLANE>(job), {map.x, map.y - (float)reach.left, map.z, map.w - (float)reach.top},
        render);
}

template <typename way, bool STRETCHED> DEVICE_FN void direct_plane_passes(const direct_cell &at)
{
    const sst_format_info *format = &at.scene.job->source;
    if (format->plane[0].channels == 4) {
        direct_plane_pass<0, 4, STRETCHED>(way(), at);
        return;
    }
    direct_plane_pass<0, 1, STRETCHED>(way(), at);
    if (format->planes == 2) {
        direct_plane_pass<1, 2, STRETCHED>(way(), at);
    } else if (format->planes == 3) {
        direct_plane_pass<1, 1, STRETCHED>(way(), at);
        direct_plane_pass<2, 1, STRETCHED>(way(), at);
    }
}

template <int PLANE, int CHANNELS, int COUNT, bool STRETCHED>
DEVICE_FN void fetch_components(channels pixel[COUNT], const direct_cell &at, const float x[COUNT],
                                const float y[COUNT], jacobian steps)
{
    const direct_plane &own = at.plan->plane[PLANE];
    float s[COUNT];
    float t[COUNT];
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        s[k] = x[k] * own.map.x + own.map.y;
        t[k] = y[k] * own.map.z + own.map.w;
    }
    channels found[COUNT];
    fetch_directly<CHANNELS, COUNT, STRETCHED>(found, at, PLANE, s, t, steps);
    UNROLL
    for (int n = 0; n < COUNT * CHANNELS; n++)
        pixel[n / CHANNELS].value[PLANE + n % CHANNELS] =
            found[n / CHANNELS].value[n % CHANNELS] * own.texture.unit;
}

template <bool STRETCHED> DEVICE_FN void direct_joint_pass(const direct_cell &at)
{
    constexpr int COUNT = 4;
    const warp_job *job = at.scene.job;
    walk_column<COUNT, STRETCHED, false>(
        at, job->grid, {1, 0, 1, 0}, [&](const float *x, const float *y, jacobian steps, batch_place place) {
            channels pixel[COUNT] = {};
            fetch_components<0, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
            if (job->source.planes == 2) {
                fetch_components<1, 2, COUNT, STRETCHED>(pixel, at, x, y, steps);
            } else {
                fetch_components<1, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
                fetch_components<2, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
            }
            UNROLL
            for (int k = 0; k < COUNT; k++)
                convert_pixel_by_matrix(&job->color, pixel[k].value);
            write_batch<PASS_ALL, COUNT>(at.scene, job->grid, place, pixel);
        });
}

template <bool STRETCHED> DEVICE_FN void direct_passes(const direct_cell &at)
{
    if (at.plan->kind == DIRECT_JOINT)
        direct_joint_pass<STRETCHED>(at);
    else
        direct_plane_passes<by_texture, STRETCHED>(at);
}

/* Writes nothing unless it takes the cell. */
template <typename way>
DEVICE_FN direct_verdict try_directly(warp_scene scene, const direct_plan *plan, pixel_box box,
                                      cell_layer *layer, tile_room room)
{
    direct_cell at = {scene, plan, layer, box, {}, {}, room};
    bool stretched;
    const direct_verdict verdict = survey_directly<std::is_same_v<way, by_loads>>(&at, layer, &stretched);
    if (verdict != DIRECT_TAKES)
        return verdict;
    /* Most of a narrow cell's batch is past its end, which is too much waste at many taps each. */
    if (team_any(stretched && (std::is_same_v<way, by_loads> || box.right - box.left <= CELL_SIDE / 4)))
        return DIRECT_REFUSES;
    if constexpr (std::is_same_v<way, by_loads>)
        direct_plane_passes<way, false>(at);
    else if (stretched)
        direct_passes<true>(at);
    else
        direct_passes<false>(at);
    return DIRECT_TAKES;
}

/* Parts 0 to 3 of a cell are its quarters, and this one is all of it. */
enum { WHOLE_PART = 4 };

DEVICE_FN pixel_box part_of_cell(pixel_box whole, int part)
{
    constexpr int HALF = CELL_SIDE / 2;
    const pixel_box quarter =
        box_moved(box_of(0, 0, HALF, HALF), whole.left + part % 2 * HALF, whole.top + part / 2 * HALF);
    return part == WHOLE_PART ? whole : box_cut(quarter, whole);
}

/* Returns a bit for each part that needs more care. */
template <typename way>
DEVICE_FN unsigned render_directly(warp_scene scene, const direct_plan *plan, pixel_box whole,
                                   cell_layer *layer, tile_room room)
{
    if (plan->kind == DIRECT_NONE)
        return 1U << WHOLE_PART;
    unsigned rest = 0;
    NO_UNROLL
    for (int part = WHOLE_PART; part >= 0; part--) {
        const pixel_box box = part_of_cell(whole, part);
        if (team_any(box_is_empty(box)))
            continue;
        const int verdict =
            team_most(try_directly<way>(read_anew(scene), plan + opaque_zero(), box, layer, room));
        if (part == WHOLE_PART &&
            (verdict != DIRECT_TOO_LARGE || team_any(box.right - box.left <= CELL_SIDE / 2)))
            return verdict == DIRECT_TAKES ? 0 : 1U << WHOLE_PART;
        rest |= (unsigned)(verdict != DIRECT_TAKES && part != WHOLE_PART) << part;
    }
    return rest;
}
