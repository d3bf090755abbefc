/* Surveying a cell costs the CPU as much as a few thousand samples do, so it starts with large cells and
 * halves only those that need it. */
#include "kernels/cpu/warp.h"

#include "kernels/cpu/warp_group.h"

enum {
    TILE_SIDE = 128,
    LEAST_BLENDED_SIDE = 32, /* Halving leaves most of a blended cell to the faster single layers. */
    LEAST_SIDE = 4,
};

typedef struct tile_tasks {
    const warp_job *job;
    const warp_frame *frames;
    const warp_view *views;
    int columns, rows; /* Of tiles in the largest view. */
} tile_tasks;

__attribute__((noinline)) void render_sample(warp_scene scene, const cell *surveyed, const warp_grid *grid,
                                             int column, int row)
{
    render_exactly(scene, scene.job->rig.count > 0, grid, column, row, surveyed->cameras);
}

COLD_FN void render_box_exactly(warp_scene scene, const cell *surveyed, const warp_grid *grid)
{
    const pixel_box samples = samples_in(surveyed->box, grid->shift_x, grid->shift_y);
    for (int row = samples.top; row < samples.bottom; row++)
        for (int column = samples.left; column < samples.right; column++)
            render_sample(scene, surveyed, grid, column, row);
}

MATH_FN int least_side(cell_kind kind)
{
    if (kind == CELL_EXACT)
        return LEAST_SIDE;
    return kind == CELL_BLENDED ? LEAST_BLENDED_SIDE : TILE_SIDE;
}

MATH_FN void render_tile(void *context, int index, int worker)
{
    (void)worker;
    const tile_tasks *tasks = context;
    const warp_scene scene = {tasks->job, tasks->frames,
                              &tasks->views[index / (tasks->columns * tasks->rows)]};
    const int turn = index / tasks->columns % tasks->rows;
    const pixel_box whole =
        cell_of_view(scene.view, TILE_SIDE, index % tasks->columns, row_in_turn(turn, tasks->rows));
    const warp_job *job = scene.job;
    cell_walk walk = walk_over(whole, TILE_SIDE);
    for (bool split = false; split || next_cell(&walk, scene.view);) {
        cell surveyed;
        const cell_kind kind = survey_cell(&surveyed, scene, job->rig.count > 0, present_cell(&walk));
        split = split_cell(&walk, least_side(kind));
        /* NOLINTBEGIN(clang-analyzer-security.ArrayBound): the plan counts only the grids that it holds. */
        for (int g = 0; g < job->grids && !split; g++) {
            if (kind == CELL_EXACT)
                render_box_exactly(scene, &surveyed, &job->grid[g]);
            else
                render_grid(scene, &surveyed, kind, &job->grid[g]);
        }
        /* NOLINTEND(clang-analyzer-security.ArrayBound) */
    }
}

VECTOR_TASK(tile_task, render_tile)

void cpu_warp(const warp_job *job, const warp_frame *frames, const warp_view *views, int view_count,
              sst_pool *pool)
{
    tile_tasks tasks = {job, frames, views, 0, 0};
    for (int i = 0; i < view_count; i++) {
        tasks.columns = max_int(tasks.columns, divide_up(views[i].model.width, TILE_SIDE));
        tasks.rows = max_int(tasks.rows, divide_up(views[i].model.height, TILE_SIDE));
    }
    pool_run(pool, tile_task, &tasks, view_count * tasks.columns * tasks.rows);
}
