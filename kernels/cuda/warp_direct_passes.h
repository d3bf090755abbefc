/* The loops of the direct way, with a copy for each kind of plane so that they hold no choices. */
#pragma once

#include "kernels/cuda/warp_column.h"
#include "kernels/cuda/warp_direct_plan.h"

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
