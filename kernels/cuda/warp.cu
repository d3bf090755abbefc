/* Deals the cells of up to a launch's worth of views out to warps of threads. */
#include "kernels/cuda/warp.h"

#include "kernels/cuda/check.h"
#include "kernels/cuda/early_launch.h"
#include "kernels/cuda/warp_direct.h"
#include "kernels/cuda/warp_pass.h"
#include <stitchstage/rig.h>

enum {
    PARAMETER_BYTES = 4096,
    /* Round an input's pole, cells take tens of times longer than others, and would finish last on their own.
     * So those in a zone of this many cells come first, each cut into parts for many warps. */
    ZONE_COLUMNS = 15,
    ZONE_ROWS = 5,
    CELL_PARTS = CELL_SIDE / PART_SIDE,
    ZONE_PARTS = ZONE_COLUMNS * ZONE_ROWS * CELL_PARTS * CELL_PARTS,
    ZONES = 2,
    NO_ZONE = -ZONE_ROWS,
};

/* The warps of a block run the same code at about the same time, so the more there are, the less of it is
 * fetched. Tiles leave room for only a few. */
template <typename way> constexpr int BLOCK_WARPS = std::is_same_v<way, by_texture> ? 8 : 4;
template <typename way> constexpr int ZONE_BLOCKS = (ZONE_PARTS + BLOCK_WARPS<way> - 1) / BLOCK_WARPS<way>;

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
    int stack;           /* How many cells, one below the other, a warp starts with as one. */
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
template <typename way>
DEVICE_FN pixel_box find_pixels(int warp, const launched_view *own, int zone_block_rows, int stack)
{
    const short2 *corner = own->zones.corner;
    const int columns = divide_up(own->view.model.width, CELL_SIDE);
    const int rows = divide_up(own->view.model.height, CELL_SIDE);
    const int turn = (int)blockIdx.y - zone_block_rows;
    if (turn >= 0) {
        const int column = (int)blockIdx.x * BLOCK_WARPS<way> + warp;
        const int stacks = (rows + stack - 1) >> lowest_bit(stack);
        int first = row_in_turn(turn, stacks) * stack;
        int end = turn < stacks ? first + stack : first;
        for (int zone = 0; zone < ZONES && zone_block_rows; zone++) {
            if (in_zone(corner[zone], columns, column, first))
                first = corner[zone].y + ZONE_ROWS;
            else if (in_zone(corner[zone], columns, column, end - 1))
                end = corner[zone].y;
        }
        const pixel_box pixels = view_pixels(&own->view);
        return box_cut(box_moved(box_of(0, first * CELL_SIDE, CELL_SIDE, end * CELL_SIDE),
                                 pixels.left + column * CELL_SIDE, pixels.top),
                       pixels);
    }
    /* Neighbouring parts lie far apart in the grid, and so on different multiprocessors. */
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    const unsigned zone = block / ZONE_BLOCKS<way>;
    const int part = (int)(block % ZONE_BLOCKS<way>)+warp * ZONE_BLOCKS<way>;
    const int across = part % (ZONE_COLUMNS * CELL_PARTS);
    if (zone >= ZONES || part >= ZONE_PARTS || across / CELL_PARTS >= columns)
        return {};
    const int x = (corner[zone].x * CELL_PARTS + across) % (columns * CELL_PARTS);
    const int y = corner[zone].y * CELL_PARTS + part / (ZONE_COLUMNS * CELL_PARTS);
    if (y < 0 || (zone > 0 && in_zone(corner[0], columns, x / CELL_PARTS, y / CELL_PARTS)))
        return {};
    return cell_of_view(&own->view, PART_SIDE, x, y);
}

/* The walk lies in shared memory, so that it takes no registers from the passes. Returns what `step` does. */
template <typename function> DEVICE_FN bool step_walk(cell_scratch *scratch, function step)
{
    cell_walk walk = scratch->walk;
    const bool stepped = step(&walk);
    team_sync();
    if (TEAM_RANK == 0)
        scratch->walk = walk;
    team_sync();
    return team_any(stepped);
}

DEVICE_FN bool split_present_cell(cell_scratch *scratch, int least)
{
    return step_walk(scratch, [=](cell_walk *walk) { return split_cell(walk, least); });
}

/* Renders the walk's present cell, or goes to its first quarter and returns false. */
template <typename way>
DEVICE_FN bool render_generally(warp_scene scene, bool rig, bool on_pole, cell_scratch *scratch,
                                tile_room room)
{
    clear_pending(&scratch->pending, present_cell(&scratch->walk));
    if (on_pole) {
        add_all_pending(&scratch->pending, scene.job);
    } else {
        const cell_kind kind =
            (cell_kind)team_least(survey_cell(&scratch->surveyed, scene, rig, scratch->pending.box));
        const bool too_large = std::is_same_v<way, by_loads> && kind == CELL_SINGLE &&
                               !fits_tile(reach_of_tile(scene.job, scratch->surveyed.layer[0].hull, 0),
                                          element_size_of(&scene.job->source, 0), room);
        if (team_any(kind == CELL_EXACT || too_large) &&
            split_present_cell(scratch, too_large ? CELL_SIDE / 2 : PART_SIDE))
            return false;
        render_cell<way>(scene, rig, kind, scratch, room);
    }
    team_sync();
    if (team_any(scratch->pending.any))
        render_pending(read_anew(scene), rig, &scratch->pending);
    team_sync();
    return true;
}

/* With textures, RIG says whether the job has one. Without, it may have. */
template <typename way, bool RIG>
static __global__ void __launch_bounds__(BLOCK_WARPS<way> *TEAM_SIZE, std::is_same_v<way, by_texture> ? 3 : 5)
    warp_kernel(const __grid_constant__ warp_launch launch)
{
    __shared__ cell_scratch block_scratch[BLOCK_WARPS<way>];
    const launched_view *own = &launch.view[launch.VIEWS - 1 - blockIdx.z];
    const warp_scene scene = {&launch.job, launch.frame, &own->view};
    const bool rig = RIG && (std::is_same_v<way, by_texture> || launch.job.rig.count);
    if constexpr (std::is_same_v<way, by_loads>) {
        static_assert(BLOCK_WARPS<way> * TEAM_SIZE == PHASES);
        if (launch.direct.by_phases)
            fill_phase_table(launch.job.filter);
    }
    const int warp = team_least((int)threadIdx.x / TEAM_SIZE); /* Shows the compiler that it is uniform. */
    const pixel_box whole = find_pixels<way>(warp, own, launch.zone_block_rows, launch.stack);
    if (team_any(box_is_empty(whole)))
        return;
    const tile_room room = {warp * launch.tile_size, (warp + 1) * launch.tile_size};
    cell_scratch *scratch = &block_scratch[warp];
    step_walk(scratch, [&](cell_walk *walk) {
        *walk = walk_over(whole, launch.stack * CELL_SIDE);
        return next_cell(walk, scene.view);
    });
    for (;;) {
        direct_cell at = {read_anew(scene),
                          rig,
                          &launch.direct + opaque_zero(),
                          scratch,
                          present_cell(&scratch->walk),
                          room,
                          0,
                          0};
        const direct_verdict verdict = survey_directly<way>(&at);
        wait_for_earlier_kernel();
        /* What is left of a zone lies on the pole. Its time is mostly that of fetching code which is rarely
         * run, so it goes straight to the code that it would end in. */
        const bool on_pole = !RIG && (int)blockIdx.y < launch.zone_block_rows && !launch.job.antialias;
        if (__builtin_expect(team_any(verdict == DIRECT_TAKES), true))
            render_directly<way>(at);
        else if (split_present_cell(scratch, verdict) ||
                 !render_generally<way>(read_anew(scene), rig, on_pole, scratch, room))
            continue;
        if (!step_walk(scratch, [&](cell_walk *walk) { return next_cell(walk, scene.view); }))
            return;
    }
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

/* Enough for all planes of a cell at its own scale, turned by any angle. A launch that leaves room on the GPU
 * takes all of a block's 48 KB, as it is then the cells cut into quarters that it waits for. */
static int tile_size_for(const sst_format_info *format, int64_t pixels)
{
    const int most =
        (48 * 1024 - (int)sizeof(phase_weights<MOST_FILTER_TAPS>) * PHASES) / BLOCK_WARPS<by_loads> -
        (int)sizeof(cell_scratch);
    int size = pixels < 4000000 ? most : 0;
    for (int p = 0; p < format->planes; p++)
        size += 5400 * format->plane[p].channels * format->sample_size >>
                (format->plane[p].shift_x + format->plane[p].shift_y);
    return min_int(size, most) / 16 * 16;
}

template <typename way, bool RIG>
static sst_status launch_views(const warp_job *job, const warp_frame *frames, int frame_count,
                               const warp_view *views, int view_count, sst_stream stream)
{
    warp_launch launch;
    static_assert(sizeof launch <= PARAMETER_BYTES);
    launch.job = *job;
    launch.direct = plan_direct(job, frames, std::is_same_v<way, by_texture>);
    int64_t pixels = 0;
    for (int i = 0; i < view_count; i++)
        pixels += (int64_t)views[i].model.width * views[i].model.height;
    launch.tile_size = std::is_same_v<way, by_texture> ? 0 : tile_size_for(&job->source, pixels);
    /* Two cells as one share a survey, which pays once there are enough to fill the GPU several times. */
    launch.stack = std::is_same_v<way, by_texture> && launch.direct.planes_apart && pixels >= 8000000 ? 2 : 1;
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
            columns = max_int(columns, divide_up(view->model.width, CELL_SIDE * BLOCK_WARPS<way>));
            rows = max_int(rows, divide_up(view->model.height, launch.stack * CELL_SIDE));
            zones = max_int(zones, find_zones(&own->zones, job, view));
        }
        launch.zone_block_rows = divide_up(zones * ZONE_BLOCKS<way>, max_int(columns, 1));
        TRY(cuda_check(launch_early((const void *)warp_kernel<way, RIG>,
                                    dim3(columns, launch.zone_block_rows + rows, count),
                                    BLOCK_WARPS<way> * TEAM_SIZE, &launch, stream,
                                    (size_t)BLOCK_WARPS<way> * launch.tile_size),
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
