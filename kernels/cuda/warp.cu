/* Deals the cells of up to a launch's worth of views out to warps of threads. */
#include "kernels/cuda/warp.h"

#include "kernels/cuda/check.h"
#include "kernels/cuda/warp_pass.h"
#include <stitchstage/rig.h>

enum {
    BLOCK_WARPS = 4,
    PARAMETER_BYTES = 4096,
    /* Round an input's pole, cells take tens of times longer than others, and would finish last on their own.
     * So those in a zone of this many cells come first, each shared by many warps. */
    ZONE_COLUMNS = 15,
    ZONE_ROWS = 7,
    ZONE_PARTS = 16,
    ZONE_BLOCKS = ZONE_COLUMNS * ZONE_ROWS * ZONE_PARTS / BLOCK_WARPS,
    ZONES = 2,
    NO_ZONE = -ZONE_COLUMNS,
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
    static constexpr int VIEWS = (PARAMETER_BYTES - sizeof(warp_job) - 8) / sizeof(launched_view);
    warp_job job;
    int zone_block_rows; /* How many rows of the grid serve the zones. */
    int tile_size;       /* Bytes for each warp. */
    union {
        warp_frame frame[SST_MAX_RIG_CAMERAS];
        launched_view view[VIEWS];
    };
};

DEVICE_FN bool in_zone(short2 corner, int column, int row)
{
    return (unsigned)(column - corner.x) < ZONE_COLUMNS && (unsigned)(row - corner.y) < ZONE_ROWS;
}

/* False if this warp has no cell. */
DEVICE_FN bool find_cell(int warp, const warp_view *view, const slow_zones *zones, int zone_block_rows,
                         int2 *at, cell_share *share)
{
    const int rows = divide_up(view->model.height, CELL_SIDE);
    const int turn = (int)blockIdx.y - zone_block_rows;
    if (turn >= 0) {
        *at = make_int2((int)blockIdx.x * BLOCK_WARPS + warp, row_in_turn(turn, rows));
        *share = {0, 1};
        return turn < rows && !in_zone(zones->corner[0], at->x, at->y) &&
               !in_zone(zones->corner[1], at->x, at->y);
    }
    /* Parts of one cell lie far apart in the grid, and so on different multiprocessors. */
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    const unsigned zone = block / ZONE_BLOCKS;
    if (zone >= ZONES)
        return false;
    const unsigned task = block % ZONE_BLOCKS * BLOCK_WARPS + warp;
    const unsigned index = task % (ZONE_COLUMNS * ZONE_ROWS);
    *at = make_int2(zones->corner[zone].x + (int)(index % ZONE_COLUMNS),
                    zones->corner[zone].y + (int)(index / ZONE_COLUMNS));
    *share = {(int)(task / (ZONE_COLUMNS * ZONE_ROWS)), ZONE_PARTS};
    return at->x >= 0 && at->y >= 0 && at->y < rows &&
           (zone == 0 || !in_zone(zones->corner[0], at->x, at->y));
}

/* Without RIG, a job has none, which spares the commonest warp some tests. */
template <typename way, bool RIG>
static __global__ void __launch_bounds__(BLOCK_WARPS *TEAM_SIZE, 6)
    warp_kernel(const __grid_constant__ warp_launch launch)
{
    __shared__ cell_scratch scratch[BLOCK_WARPS];
    extern __shared__ __align__(16) unsigned char tiles[];
    const launched_view *own = &launch.view[launch.VIEWS - 1 - blockIdx.z];
    const warp_scene scene = {&launch.job, launch.frame, &own->view};
    const int warp = team_least((int)threadIdx.x / TEAM_SIZE); /* Shows the compiler that it is uniform. */
    int2 at;
    cell_share share;
    if (!find_cell(warp, scene.view, &own->zones, launch.zone_block_rows, &at, &share))
        return;
    const tile_memory tile = {tiles + warp * launch.tile_size, launch.tile_size};
    pending_samples *pending = &scratch[warp].pending;
    clear_pending(pending, cell_of_view(scene.view, CELL_SIDE, at.x, at.y));
    for (pixel_box piece = {}; team_any(next_piece(scene.view, pending->box, &piece));
         piece = scratch[warp].surveyed.box)
        render_cell<way>(read_anew(scene), RIG && launch.job.rig.count, piece, share, &scratch[warp], tile);
    team_sync();
    if (team_any(pending->any))
        render_pending(scene, pending);
}

/* A view so small that it would leave most of the GPU idle is one zone. Returns how many zones there are. */
static int find_zones(slow_zones *zones, const warp_job *job, const warp_view *view)
{
    const camera_model *model = &view->model;
    *zones = {{{NO_ZONE, NO_ZONE}, {NO_ZONE, NO_ZONE}}};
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
            zones->corner[count++] = {(short)((int)x / CELL_SIDE - ZONE_COLUMNS / 2),
                                      (short)((int)y / CELL_SIDE - ZONE_ROWS / 2)};
    }
    return count;
}

/* Enough for a cell at its own scale, turned by any angle, within a block's 48 KB. */
static int tile_size_for(const warp_job *job)
{
    const int element_size = job->source.plane[0].channels * job->source.sample_size;
    const bool all_planes = job->grid[0].end_read > 1;
    return min_int(4096 * element_size * (all_planes ? 2 : 1),
                   (48 * 1024 / BLOCK_WARPS - (int)sizeof(cell_scratch)) / 16 * 16);
}

template <typename way, bool RIG>
static sst_status launch_views(const warp_job *job, const warp_frame *frames, int frame_count,
                               const warp_view *views, int view_count, sst_stream stream)
{
    warp_launch launch;
    static_assert(sizeof launch <= PARAMETER_BYTES);
    launch.job = *job;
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
    const auto launch = !textured        ? launch_views<by_loads, true>
                        : job->rig.count ? launch_views<by_texture, true>
                                         : launch_views<by_texture, false>;
    return launch(job, frames, frame_count, views, view_count, stream);
}
