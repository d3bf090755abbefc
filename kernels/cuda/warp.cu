/* Deals the cells of up to a launch's worth of views out to warps of threads. */
#include "kernels/cuda/warp.h"

#include "kernels/cuda/check.h"
#include "kernels/cuda/warp_direct.h"
#include "kernels/cuda/warp_pass.h"
#include <stitchstage/rig.h>

enum {
    BLOCK_WARPS = 4,
    PARAMETER_BYTES = 4096,
    /* Round an input's pole, cells take tens of times longer than others, and would finish last on their own.
     * So those in a zone of this many cells come first, each cut into parts for many warps. */
    ZONE_COLUMNS = 15,
    ZONE_ROWS = 5,
    PART_SIDE = 8, /* Also the least that a cell is cut down to before it takes the exact geometry. */
    CELL_PARTS = CELL_SIDE / PART_SIDE,
    ZONE_PARTS = ZONE_COLUMNS * ZONE_ROWS * CELL_PARTS * CELL_PARTS,
    ZONE_BLOCKS = ZONE_PARTS / BLOCK_WARPS,
    ZONES = 2,
    NO_ZONE = -ZONE_ROWS,
};

/* The top left cell of each zone. */
struct slow_zones {
    short2 corner[ZONES];
};

struct launched_view {
    warp_view view;
    slow_zones zones;
};

/* Frames fill the room from its start and views from its end, so the fewer the cameras, the more views fit.
 */
struct warp_launch {
    static constexpr int VIEWS =
        (PARAMETER_BYTES - sizeof(warp_job) - sizeof(direct_plan) - 32) / sizeof(launched_view);
    warp_job job;
    direct_plan direct;
    int zone_block_rows; /* How many rows of the grid serve the zones. */
    int tile_size;       /* Bytes for each warp. */
    union {
        warp_frame frame[SST_MAX_RIG_CAMERAS];
        launched_view view[VIEWS];
    };
};

/* A zone that passes the view's side goes on at the other, as a pole on a panorama's seam needs. */
DEVICE_FN bool in_zone(short2 corner, int columns, int column, int row)
{
    return (unsigned)(row - corner.y) < ZONE_ROWS &&
           (column - corner.x + (column < corner.x ? columns : 0)) < ZONE_COLUMNS;
}

/* The pixels that a warp renders, if any. */
DEVICE_FN pixel_box find_pixels(int warp, const launched_view *own, int zone_block_rows)
{
    const short2 *corner = own->zones.corner;
    const int columns = divide_up(own->view.model.width, CELL_SIDE);
    const int rows = divide_up(own->view.model.height, CELL_SIDE);
    const int turn = (int)blockIdx.y - zone_block_rows;
    if (turn >= 0) {
        const int column = (int)blockIdx.x * BLOCK_WARPS + warp;
        const int row = row_in_turn(turn, rows);
        if (turn >= rows || (zone_block_rows && (in_zone(corner[0], columns, column, row) ||
                                                 in_zone(corner[1], columns, column, row))))
            return {};
        return cell_of_view(&own->view, CELL_SIDE, column, row);
    }
    /* Neighbouring parts lie far apart in the grid, and so on different multiprocessors. */
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    const unsigned zone = block / ZONE_BLOCKS;
    const int part = (int)(block % ZONE_BLOCKS) + warp * ZONE_BLOCKS;
    const int across = part % (ZONE_COLUMNS * CELL_PARTS);
    if (zone >= ZONES || across / CELL_PARTS >= columns)
        return {};
    const int x = (corner[zone].x * CELL_PARTS + across) % (columns * CELL_PARTS);
    const int y = corner[zone].y * CELL_PARTS + part / (ZONE_COLUMNS * CELL_PARTS);
    if (y < 0 || (zone > 0 && in_zone(corner[0], columns, x / CELL_PARTS, y / CELL_PARTS)))
        return {};
    return cell_of_view(&own->view, PART_SIDE, x, y);
}

template <typename way>
DEVICE_FN void render_part(warp_scene scene, bool rig, pixel_box part, cell_scratch *scratch, tile_room room)
{
    cell_walk walk = walk_over(part, CELL_SIDE);
    for (bool split = false; team_any(split || next_cell(&walk, scene.view));) {
        const cell_kind kind = (cell_kind)team_least(
            survey_cell(&scratch->surveyed, read_anew(scene), rig, present_cell(&walk)));
        const bool too_large =
            std::is_same_v<way, by_loads> && kind == CELL_SINGLE &&
            !fits_tile(box_grown(scratch->surveyed.layer[0].hull, half_taps(scene.job->filter) + 1),
                       element_size_of(&scene.job->source, 0), room);
        split = team_any((kind == CELL_EXACT || too_large) &&
                         split_cell(&walk, too_large ? CELL_SIDE / 2 : PART_SIDE));
        if (!split)
            render_cell<way>(scene, rig, kind, scratch, room);
    }
}

/* With textures, RIG says whether the job has one. Without, it may have. */
template <typename way, bool RIG>
static __global__ void __launch_bounds__(BLOCK_WARPS *TEAM_SIZE, RIG ? 6 : 7)
    warp_kernel(const __grid_constant__ warp_launch launch)
{
    __shared__ cell_scratch scratch[BLOCK_WARPS];
    const launched_view *own = &launch.view[launch.VIEWS - 1 - blockIdx.z];
    const warp_scene scene = {&launch.job, launch.frame, &own->view};
    const bool rig = RIG && (std::is_same_v<way, by_texture> || launch.job.rig.count);
    const int warp = team_least((int)threadIdx.x / TEAM_SIZE); /* Shows the compiler that it is uniform. */
    const pixel_box whole = find_pixels(warp, own, launch.zone_block_rows);
    if (team_any(box_is_empty(whole)))
        return;
    const tile_room room = {warp * launch.tile_size, (warp + 1) * launch.tile_size};
    constexpr bool ALWAYS_RIG = RIG && std::is_same_v<way, by_texture>;
    unsigned parts =
        ALWAYS_RIG ? 1U << WHOLE_PART
                   : render_directly<way>(scene, &launch.direct, whole, scratch[warp].surveyed.layer, room);
    if (!parts)
        return;
    pending_samples *pending = &scratch[warp].pending;
    clear_pending(pending, whole);
    /* What is left of a zone lies on the pole. Its time is mostly that of fetching code which is rarely run,
     * so it goes straight to the code that it would end in. */
    const bool on_pole = !RIG && (int)blockIdx.y < launch.zone_block_rows &&
                         launch.direct.kind != DIRECT_NONE && !launch.job.antialias;
    if (on_pole) {
        add_all_pending(pending, &launch.job);
        parts = 0;
    }
    for (; team_any(parts); parts &= parts - 1)
        render_part<way>(scene, rig, part_of_cell(pending->box, lowest_bit(parts)), &scratch[warp], room);
    team_sync();
    if (team_any(pending->any))
        render_pending(read_anew(scene), rig, pending);
}

/* A view so small that it would leave most of the GPU idle is one zone. Returns how many zones there are. */
static int find_zones(slow_zones *zones, const warp_job *job, const warp_view *view)
{
    const camera_model *model = &view->model;
    *zones = {{{0, NO_ZONE}, {0, NO_ZONE}}};
    if (model->width <= ZONE_COLUMNS * CELL_SIDE && model->height <= ZONE_ROWS * CELL_SIDE &&
        job->antialias) {
        zones->corner[0] = {0, 0};
        return 1;
    }
    int count = 0;
    for (int pole = 0; pole < ZONES && !job->rig.count; pole++) {
        int face;
        float x;
        float y;
        if ((job->input.edges & (pole ? EDGE_BOTTOM_POLE : EDGE_TOP_POLE)) &&
            locate_ray(model, vec3_scale(view->rotation.y, pole ? 1 : -1), &face, &x, &y))
            zones->corner[count++] = {
                (short)wrap_index((int)x / CELL_SIDE - ZONE_COLUMNS / 2, divide_up(model->width, CELL_SIDE)),
                (short)((int)y / CELL_SIDE - ZONE_ROWS / 2)};
    }
    return count;
}

/* Enough for a cell at its own scale, turned by any angle, within a block's 48 KB. */
static int tile_size_for(const warp_job *job)
{
    const int element_size = job->source.plane[0].channels * job->source.sample_size;
    const bool all_planes = job->grid[0].end_read > 1;
    return min_int(5120 * element_size * (all_planes ? 2 : 1),
                   (48 * 1024 / BLOCK_WARPS - (int)sizeof(cell_scratch)) / 16 * 16);
}

template <typename way, bool RIG>
static sst_status launch_views(const warp_job *job, const warp_frame *frames, int frame_count,
                               const warp_view *views, int view_count, sst_stream stream)
{
    warp_launch launch;
    static_assert(sizeof launch <= PARAMETER_BYTES);
    launch.job = *job;
    launch.direct = plan_direct(job, frames, views, view_count);
    launch.tile_size = std::is_same_v<way, by_texture> ? 0 : tile_size_for(job);
    memcpy(launch.frame, frames, frame_count * sizeof *frames);
    const int room = launch.VIEWS - divide_up(frame_count * (int)sizeof *frames, sizeof(launched_view));
    for (int first = 0; first < view_count; first += room) {
        const int count = min_int(view_count - first, room);
        int columns = 0;
        int rows = 0;
        int zones = 0;
        for (int i = 0; i < count; i++) {
            const warp_view *view = &views[first + i];
            launched_view *own = &launch.view[launch.VIEWS - 1 - i];
            own->view = *view;
            columns = max_int(columns, divide_up(view->model.width, CELL_SIDE * BLOCK_WARPS));
            rows = max_int(rows, divide_up(view->model.height, CELL_SIDE));
            zones = max_int(zones, find_zones(&own->zones, job, view));
        }
        launch.zone_block_rows = divide_up(zones * ZONE_BLOCKS, max_int(columns, 1));
        void *parameters[] = {&launch};
        TRY(cuda_check(cudaLaunchKernel(warp_kernel<way, RIG>,
                                        dim3(columns, launch.zone_block_rows + rows, count),
                                        dim3(BLOCK_WARPS * TEAM_SIZE), parameters,
                                        (size_t)BLOCK_WARPS * launch.tile_size, stream),
                       "launch the warp"));
    }
    return SST_OK;
}

sst_status cuda_warp(const warp_job *job, const warp_frame *frames, int frame_count, const warp_view *views,
                     int view_count, sst_stream stream)
{
    bool textured = false;
    for (int i = 0; i < frame_count; i++)
        textured |= frames[i].texture[0] != 0;
    if (!textured)
        return launch_views<by_loads, true>(job, frames, frame_count, views, view_count, stream);
    const auto launch = job->rig.count ? launch_views<by_texture, true> : launch_views<by_texture, false>;
    return launch(job, frames, frame_count, views, view_count, stream);
}
