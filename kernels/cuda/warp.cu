/* The warp's kernel, and its launch for as many views as fit among its parameters. */
#include "kernels/cuda/warp.h"

#include "kernels/cuda/check.h"
#include "kernels/cuda/early_launch.h"
#include "kernels/cuda/warp_deal.h"
#include "kernels/cuda/warp_direct.h"
#include "kernels/cuda/warp_pass.h"
#include <stitchstage/rig.h>

enum { PARAMETER_BYTES = 4096 };

/* The warps of a block run the same code at about the same time, so the more there are, the less of it is
 * fetched. Tiles leave room for only a few. */
template <typename way> constexpr int BLOCK_WARPS = std::is_same_v<way, by_texture> ? 8 : 4;

struct launched_view {
    warp_view view;
    view_deal deal;
};

/* Frames fill the room from its start and views from its end, so the fewer the cameras, the more views fit.
 */
struct warp_launch {
    static constexpr int VIEWS =
        (PARAMETER_BYTES - sizeof(warp_job) - sizeof(direct_plan) - 32) / sizeof(launched_view);
    warp_job job;
    direct_plan direct;
    int zone_block_rows; /* How many rows of the grid serve the zones. */
    int tile_size;       /* The most of any view. */
    union {
        warp_frame frame[SST_MAX_RIG_CAMERAS];
        launched_view view[VIEWS];
    };
};

static_assert(sizeof(warp_launch) <= PARAMETER_BYTES);
static_assert(sizeof(warp_launch::frame) + sizeof(launched_view) <= sizeof(warp_launch::view));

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
        const bool too_large =
            std::is_same_v<way, by_loads> && kind == CELL_SINGLE &&
            !fits_tile(box_grown(scratch->surveyed.layer[0].hull, half_taps(scene.job->filter) + 1),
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
    const warp_scene scene = {&launch.job, launch.frame, &own->view, std::is_same_v<way, by_texture>};
    const bool rig = RIG && (std::is_same_v<way, by_texture> || launch.job.rig.count);
    if constexpr (std::is_same_v<way, by_loads>) {
        static_assert(BLOCK_WARPS<way> * TEAM_SIZE == PHASES);
        if (launch.direct.by_phases)
            fill_phase_table(launch.job.filter);
    }
    const int warp = team_least((int)threadIdx.x / TEAM_SIZE); /* Shows the compiler that it is uniform. */
    const pixel_box whole =
        pixels_of_warp<BLOCK_WARPS<way>>(warp, &own->view, own->deal, launch.zone_block_rows);
    if (team_any(box_is_empty(whole)))
        return;
    const tile_room room = {warp * launch.tile_size, warp * launch.tile_size + own->deal.tile_size};
    cell_scratch *scratch = &block_scratch[warp];
    step_walk(scratch, [&](cell_walk *walk) {
        *walk = walk_over(whole, own->deal.height);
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

/* What is left of a block's 48 KB. */
constexpr int MOST_TILE_SIZE =
    (48 * 1024 - (int)sizeof(phase_weights<MOST_FILTER_TAPS>) * PHASES) / BLOCK_WARPS<by_loads> -
    (int)sizeof(cell_scratch);

template <typename way, bool RIG>
static sst_status launch_views(const warp_job *job, const warp_frame *frames, int frame_count,
                               const warp_view *views, int view_count, sst_stream stream)
{
    warp_launch launch;
    launch.job = *job;
    constexpr bool TEXTURED = std::is_same_v<way, by_texture>;
    launch.direct = plan_direct(job, frames, TEXTURED);
    memcpy(launch.frame, frames, frame_count * sizeof *frames);
    const int room = launch.VIEWS - divide_up(frame_count * (int)sizeof *frames, sizeof(launched_view));
    for (int first = 0; first < view_count; first += room) {
        const int count = min_int(view_count - first, room);
        int columns = 0;
        int rows = 0;
        int zones = 0;
        launch.tile_size = 0;
        for (int i = 0; i < count; i++) {
            const warp_view *view = &views[first + i];
            launched_view *own = &launch.view[launch.VIEWS - 1 - i];
            *own = {*view, deal_of_view(job, &launch.direct, view, TEXTURED ? 0 : MOST_TILE_SIZE)};
            launch.tile_size = max_int(launch.tile_size, own->deal.tile_size);
            columns = max_int(columns, divide_up(view->model.width, own->deal.width * BLOCK_COLUMNS));
            rows = max_int(
                rows, divide_up(view->model.height, own->deal.height * BLOCK_WARPS<way> / BLOCK_COLUMNS));
            zones = max_int(zones, find_zones(&own->deal, job, view));
        }
        launch.zone_block_rows = divide_up(zones * ZONE_PARTS / BLOCK_WARPS<way>, max_int(columns, 1));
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
