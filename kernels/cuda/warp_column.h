/* One warp of threads renders one cell, a grid at a time. Each thread keeps to a column: neighbours then
 * fetch neighbouring samples, and the mesh is only a cubic for each coordinate. */
#pragma once

#include "kernels/cuda/warp_pending.h"
#include "kernels/cuda/warp_tile.h"
#include "kernels/cuda/warp_write.h"

enum { CELL_SIDE = TEAM_SIZE };

/* A warp's shared memory. */
struct cell_scratch {
    cell surveyed;
    pending_samples pending;
    float2 scores[MOST_CELL_LAYERS][TEAM_SIZE]; /* At both ends of each thread's batch. */
    readied_plane plane[MOST_CELL_LAYERS][SST_MAX_PLANES];
};

/* A thread's samples of a grid. Where rows have fewer samples than there are threads, several go at once. */
struct thread_column {
    int column, first_row, row_step, rows;
};

DEVICE_FN thread_column column_of_thread(pixel_box samples)
{
    const int row_shift = __clz(max_int(samples.right - samples.left - 1, 1)) - __clz(TEAM_SIZE - 1);
    const int rank = TEAM_RANK;
    const int column = samples.left + (rank & (TEAM_SIZE - 1) >> row_shift);
    const int first_row = samples.top + (rank << row_shift) / TEAM_SIZE;
    const int rows = column < samples.right ? subsampled(samples.bottom - first_row, row_shift) : 0;
    return {column, first_row, 1 << row_shift, rows};
}

/* Left alone, the compiler moves all that it can out of the long outer loops, and spills it. Adding this to a
 * pointer makes it read what is there anew, and shared memory too. */
DEVICE_FN int opaque_zero(void)
{
    int nothing;
    asm volatile("mov.s32 %0, 0;" : "=r"(nothing) : : "memory");
    return nothing;
}

DEVICE_FN warp_scene read_anew(warp_scene scene)
{
    const int nothing = opaque_zero();
    return {scene.job + nothing, scene.frames + nothing, scene.view + nothing};
}

struct pass {
    warp_scene scene;
    bool rig;
    const warp_grid *grid;
    cell_scratch *scratch;
    thread_column own;
    int rows; /* The most of any thread. */
};

/* The mesh's parameters for a thread. */
struct thread_parameters {
    float across, first_down, step_down;
};

DEVICE_FN thread_parameters parameters_in(pixel_box box, const warp_grid *grid, thread_column own)
{
    return {min_float(parameter_at(grid_x(grid, own.column), box.left, box.right), 1),
            parameter_at(grid_y(grid, own.first_row), box.top, box.bottom),
            parameter_step(box.top, box.bottom) * (float)(own.row_step << grid->shift_y)};
}

DEVICE_FN thread_parameters parameters_of(const pass &p)
{
    return parameters_in(p.scratch->surveyed.box, p.grid, p.own);
}

DEVICE_FN batch_place place_of(const pass &p, int first)
{
    return {p.own.column, p.own.first_row + first * p.own.row_step, p.own.row_step, p.own.rows - first};
}

/* The batch from the thread's sample number `first` on. If BOUNDED, those past the cell's bottom stay on it.
 */
template <int COUNT, bool BOUNDED = false>
DEVICE_FN batch_positions<COUNT> positions_of(const pass &p, int slot, const mesh_column &column,
                                              thread_parameters mesh_at, int first, bool with_steps)
{
    batch_positions<COUNT> at;
    const float down = mesh_at.first_down + (float)first * mesh_at.step_down;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const float t = k ? down + (float)k * mesh_at.step_down : down;
        at.x[k] = cubic_at(column.x, BOUNDED ? min_float(t, 1) : t);
        at.y[k] = cubic_at(column.y, BOUNDED ? min_float(t, 1) : t);
    }
    at.steps = {};
    if (with_steps && first < p.own.rows) {
        const cell *surveyed = &p.scratch->surveyed;
        const float middle = down + (float)(min_int(p.own.rows - first, COUNT) - 1) / 2 * mesh_at.step_down;
        at.steps =
            steps_down_column(surveyed->box, &surveyed->layer[slot], column,
                              column_of(&surveyed->layer[slot].patch, slope_shares(mesh_at.across)), middle);
    }
    return at;
}

DEVICE_FN bool needs_steps(const pass &p, int slot)
{
    const int first = p.grid->first_read; /* No later plane is finer. */
    return first < p.grid->end_read && p.scratch->plane[slot][first].where.stretched;
}

/* Unless the compiler can see that a texture is the same for the whole warp, it loops round each fetch. */
DEVICE_FN int frame_of_layer(const pass &p, int slot)
{
    return p.rig ? team_least(p.scene.job->rig.cameras[p.scratch->surveyed.layer[slot].id].frame) : 0;
}
