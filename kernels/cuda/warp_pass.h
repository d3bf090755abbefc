/* One warp of threads renders one cell, a grid at a time. Each thread keeps to a column: neighbours then
 * fetch neighbouring samples, and the mesh is only a cubic for each coordinate. */
#pragma once

#include "kernels/cuda/warp_pending.h"
#include "kernels/cuda/warp_read.h"
#include "kernels/cuda/warp_write.h"

enum { CELL_SIDE = TEAM_SIZE };

/* A warp's shared memory. */
struct cell_scratch {
    cell surveyed;
    pending_samples pending;
    readied_plane plane[MOST_CELL_LAYERS][SST_MAX_PLANES];
};

/* Warps that share a slow cell each do one of its parts. */
struct cell_share {
    int part, parts; /* `parts` is a power of two. */
};

/* A thread's samples of a grid. Where a row has half as many samples as there are threads, the two halves of
 * the warp take alternate rows. */
struct thread_column {
    int column, first_row, row_step, rows;
};

DEVICE_FN thread_column column_of_thread(const warp_grid *grid, pixel_box samples, int thread)
{
    const int column = samples.left + (thread & ((CELL_SIDE >> grid->shift_x) - 1));
    const int first_row = samples.top + (grid->shift_x & (thread >> 4));
    const int rows = column < samples.right ? subsampled(samples.bottom - first_row, grid->shift_x) : 0;
    return {column, first_row, 1 << grid->shift_x, rows};
}

/* Left alone, the compiler moves all that it can out of the long outer loops, and spills it. This makes it
 * read the parameters and shared memory anew. */
DEVICE_FN warp_scene read_anew(warp_scene scene)
{
    int nothing;
    asm volatile("mov.s32 %0, 0;" : "=r"(nothing) : : "memory");
    return {scene.job + nothing, scene.frames + nothing, scene.view + nothing};
}

struct pass {
    warp_scene scene;
    bool rig;
    const warp_grid *grid;
    const cell_scratch *scratch;
    thread_column own;
    int rows; /* The most of any thread. */
    cell_share share;
};

/* The mesh's parameters for a thread. */
struct thread_parameters {
    float across, first_down, step_down;
};

DEVICE_FN thread_parameters parameters_of(const pass &p)
{
    const pixel_box box = p.scratch->surveyed.box;
    return {min_float(parameter_at(grid_x(p.grid, p.own.column), box.left, box.right), 1),
            parameter_at(grid_y(p.grid, p.own.first_row), box.top, box.bottom),
            parameter_step(box.top, box.bottom) * (float)(p.own.row_step << p.grid->shift_y)};
}

template <int COUNT>
DEVICE_FN batch_positions<COUNT> positions_of(const pass &p, const cell_layer *layer,
                                              const mesh_column &column, thread_parameters mesh_at, int first,
                                              bool with_steps)
{
    batch_positions<COUNT> at;
    const float down = mesh_at.first_down + (float)first * mesh_at.step_down;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        at.x[k] = cubic_at(column.x, down + (float)k * mesh_at.step_down);
        at.y[k] = cubic_at(column.y, down + (float)k * mesh_at.step_down);
    }
    if (layer->period > 0) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            at.x[k] = nearest_turn(at.x[k], layer->middle, layer->period);
    }
    at.steps = {};
    if (with_steps)
        at.steps = steps_down_column(p.scratch->surveyed.box, column,
                                     column_of(&layer->patch, slope_shares(mesh_at.across)),
                                     min_float(down + (COUNT - 1) / 2.0F * mesh_at.step_down, 1));
    return at;
}

template <int CHANNELS, int COUNT, typename way>
DEVICE_FN unsigned read_into(channels pixel[COUNT], int plane, const plane_request &request,
                             const batch_positions<COUNT> &at)
{
    channels found[COUNT];
    const unsigned missed = read_plane<CHANNELS, COUNT>(way(), found, request, at);
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        if (CHANNELS > 2)
            place_packed(pixel[k].value, &request.scene.job->source, found[k]);
        else
            place_planar(pixel[k].value, plane, found[k]);
    }
    return missed;
}

/* Reads every plane that the grid needs of the cell's layer number `slot`. */
template <typename way, pass_shape SHAPE, int COUNT>
DEVICE_FN unsigned read_layer(channels pixel[COUNT], const pass &p, int slot,
                              const batch_positions<COUNT> &at)
{
    const sst_format_info *format = &p.scene.job->source;
    plane_request request = {p.scene, p.rig, p.grid, p.scratch->plane[slot], 0};
    const int frame =
        p.rig ? team_least(p.scene.job->rig.cameras[p.scratch->surveyed.layer[slot].id].frame) : 0;
    request.object = p.scene.frames[frame].texture[0];
    UNROLL
    for (int k = 0; k < COUNT; k++)
        pixel[k] = {};
    if (SHAPE == PASS_LUMA)
        return read_into<1, COUNT, way>(pixel, 0, request, at);
    unsigned missed = 0;
    NO_UNROLL
    for (int index = p.grid->first_read; index < p.grid->end_read; index++) {
        request.readied = &p.scratch->plane[slot][index];
        request.object = p.scene.frames[frame].texture[index];
        const int count = format->plane[index].channels;
        if (count == 1)
            missed |= read_into<1, COUNT, way>(pixel, index, request, at);
        else if (SHAPE == PASS_CHROMA || count == 2)
            missed |= read_into<2, COUNT, way>(pixel, 1, request, at);
        else if (!std::is_same_v<way, by_texture> && count == 3)
            missed |= read_into<3, COUNT, way>(pixel, 0, request, at);
        else
            missed |= read_into<4, COUNT, way>(pixel, 0, request, at);
    }
    return missed;
}

/* adjust_samples for a batch. */
template <pass_shape SHAPE, int COUNT>
DEVICE_FN void adjust_batch(channels pixel[COUNT], const pass &p, const cell_layer *layer,
                            const batch_positions<COUNT> &at)
{
    const rig_view *rig = &p.scene.job->rig;
    if (SHAPE == PASS_ALL && rig->corrects_light) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            correct_light(rig, &rig->cameras[layer->id], at.x[k] + layer->origin_x, at.y[k] + layer->origin_y,
                          pixel[k].value);
    }
    if (rig->matches) {
        const camera_match match = rig->matches[layer->id];
        UNROLL
        for (int k = 0; k < COUNT; k++)
            match_exposure(&match, pixel[k].value);
    }
    if (rig->corrections) {
        const shade_map map = rig->cameras[layer->id].map;
        UNROLL
        for (int k = 0; k < COUNT; k++)
            add_correction(rig, &map, at.x[k] + layer->origin_x, at.y[k] + layer->origin_y, pixel[k].value);
    }
}

DEVICE_FN batch_place place_of(const pass &p, int first)
{
    return {p.own.column, p.own.first_row + first * p.own.row_step, p.own.row_step, p.own.rows - first};
}

DEVICE_FN bool needs_steps(const pass &p, int slot)
{
    const int first = p.grid->first_read; /* No later plane is finer. */
    return first < p.grid->end_read && p.scratch->plane[slot][first].where.stretched;
}

/* The passes return a bit for each of the thread's samples that is left to render_exactly. */
template <typename way, pass_shape SHAPE, int COUNT> DEVICE_FN unsigned single_pass(pass p)
{
    const cell_layer *layer = &p.scratch->surveyed.layer[0];
    const thread_parameters mesh_at = parameters_of(p);
    const mesh_column column = column_of(&layer->patch, value_shares(mesh_at.across));
    const bool with_steps = needs_steps(p, 0);
    unsigned pending = 0;
    NO_UNROLL
    for (int first = p.share.part * COUNT; first < p.rows; first += p.share.parts * COUNT) {
        p.scene = read_anew(p.scene);
        const batch_positions<COUNT> at = positions_of<COUNT>(p, layer, column, mesh_at, first, with_steps);
        channels pixel[COUNT];
        pending |= read_layer<way, SHAPE, COUNT>(pixel, p, 0, at) << first;
        if (p.rig)
            adjust_batch<SHAPE, COUNT>(pixel, p, layer, at);
        convert_batch<SHAPE, COUNT>(&p.scene.job->color, pixel);
        write_batch<SHAPE, COUNT>(p.scene, p.grid, place_of(p, first), pixel);
    }
    return pending;
}

static __device__ __noinline__ float masked_score(const warp_job *job, int layer, float x, float y)
{
    return layer_score(job, true, layer, x, y);
}

template <int COUNT>
DEVICE_FN void score_batch(float score[COUNT], const pass &p, const cell_layer *layer,
                           const batch_positions<COUNT> &at)
{
    const warp_job *job = p.scene.job;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const float x = at.x[k] + layer->origin_x;
        const float y = at.y[k] + layer->origin_y;
        score[k] = extent_score(&layer->extent, x, y);
    }
    if (p.rig && layer->masked) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            score[k] = masked_score(job, layer->id, at.x[k] + layer->origin_x, at.y[k] + layer->origin_y);
    }
}

template <int COUNT>
DEVICE_FN void find_thresholds(float threshold[COUNT], const pass &p, thread_parameters mesh_at, int first)
{
    const cell *surveyed = &p.scratch->surveyed;
    float best[COUNT] = {};
    const int layers = team_least(surveyed->layers);
    NO_UNROLL
    for (int slot = 0; slot < layers && layers > 1; slot++) {
        const cell_layer *layer = &surveyed->layer[slot];
        const mesh_column column = column_of(&layer->patch, value_shares(mesh_at.across));
        float score[COUNT];
        score_batch<COUNT>(score, p, layer, positions_of<COUNT>(p, layer, column, mesh_at, first, false));
        UNROLL
        for (int k = 0; k < COUNT; k++)
            best[k] = max_float(score[k], best[k]);
    }
    UNROLL
    for (int k = 0; k < COUNT; k++)
        threshold[k] = score_threshold(p.scene.job, p.rig, best[k]);
}

template <typename way, pass_shape SHAPE, int COUNT>
DEVICE_FN unsigned blend_layers(channels sum[COUNT], float total[COUNT], const pass &p,
                                thread_parameters mesh_at, int first)
{
    const cell *surveyed = &p.scratch->surveyed;
    float threshold[COUNT];
    find_thresholds<COUNT>(threshold, p, mesh_at, first);
    unsigned missed = 0;
    const int layers = team_least(surveyed->layers);
    NO_UNROLL
    for (int slot = 0; slot < layers; slot++) {
        const cell_layer *layer = &surveyed->layer[slot];
        const mesh_column column = column_of(&layer->patch, value_shares(mesh_at.across));
        const batch_positions<COUNT> at =
            positions_of<COUNT>(p, layer, column, mesh_at, first, needs_steps(p, slot));
        float weight[COUNT];
        score_batch<COUNT>(weight, p, layer, at);
        unsigned counting = 0;
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            weight[k] -= threshold[k];
            counting |= (unsigned)(weight[k] > 0) << k;
        }
        if (!team_any(counting))
            continue;
        channels pixel[COUNT];
        missed |= read_layer<way, SHAPE, COUNT>(pixel, p, slot, at) & counting;
        if (p.rig)
            adjust_batch<SHAPE, COUNT>(pixel, p, layer, at);
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            if (weight[k] > 0) {
                add_channels(&sum[k], pixel[k], weight[k]);
                total[k] += weight[k];
            }
        }
    }
    return missed;
}

template <typename way, pass_shape SHAPE, int COUNT> DEVICE_FN unsigned blended_pass(pass p)
{
    const thread_parameters mesh_at = parameters_of(p);
    const bool may_miss = may_miss_faces(p.scene.job, p.rig, &p.scratch->surveyed);
    unsigned pending = 0;
    NO_UNROLL
    for (int first = p.share.part * COUNT; first < p.rows; first += p.share.parts * COUNT) {
        p.scene = read_anew(p.scene);
        channels pixel[COUNT] = {};
        float total[COUNT] = {};
        unsigned missed = blend_layers<way, SHAPE, COUNT>(pixel, total, p, mesh_at, first);
        UNROLL
        for (int k = 0; k < COUNT; k++)
            pixel[k] = channels_scaled(pixel[k], real_divide(1, total[k]));
        const color_stage *color = &p.scene.job->color;
        convert_batch<SHAPE, COUNT>(color, pixel);
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            if (total[k] == 0) {
                pixel[k] = {{color->black[0], color->black[1], color->black[2], color->black[3]}};
                missed |= (unsigned)may_miss << k;
            }
        }
        write_batch<SHAPE, COUNT>(p.scene, p.grid, place_of(p, first), pixel);
        pending |= missed << first;
    }
    return pending;
}

template <typename way>
DEVICE_FN void ready_planes(cell_scratch *scratch, warp_scene scene, bool rig, const warp_grid *grid)
{
    const int slot = TEAM_RANK / 4;
    const int index = TEAM_RANK % 4;
    team_sync();
    if (slot < scratch->surveyed.layers && index < scene.job->source.planes) {
        const sst_format_info *format = &scene.job->source;
        const cell_layer *layer = &scratch->surveyed.layer[slot];
        readied_plane *readied = &scratch->plane[slot][index];
        readied->where = plane_of_cell(scene, rig, layer, grid, index);
        if (std::is_same_v<way, by_texture>)
            readied->texture = scale_of_texture(scene.job, layer_frame(scene, rig, layer->id), index);
        else
            readied->suits_loads = suits_loads(readied->where.plane, format, format->plane[index].channels);
    }
    team_sync();
}

template <typename way> DEVICE_FN unsigned run_pass(const pass &p, cell_kind kind)
{
    const warp_grid *grid = p.grid;
    const warp_job *job = p.scene.job;
    const bool luma = job->source.plane[0].channels == 1 && grid->end_read == 1 && grid->end_write == 1 &&
                      !job->color.joint && !job->rig.corrects_light;
    if constexpr (std::is_same_v<way, by_texture>) {
        if (kind != CELL_SINGLE)
            return luma ? blended_pass<way, PASS_LUMA, 4>(p) : blended_pass<way, PASS_ALL, 2>(p);
        if (luma)
            return single_pass<way, PASS_LUMA, 8>(p);
        return grid->first_read == 1 ? single_pass<way, PASS_CHROMA, 4>(p) : single_pass<way, PASS_ALL, 4>(p);
    } else {
        if (kind != CELL_SINGLE)
            return blended_pass<way, PASS_ALL, LOADED_BATCH>(p);
        return luma ? single_pass<way, PASS_LUMA, LOADED_BATCH>(p)
                    : single_pass<way, PASS_ALL, LOADED_BATCH>(p);
    }
}

/* A warp's share of the dynamic shared memory. */
struct tile_memory {
    unsigned char *data;
    int size;
};

DEVICE_FN void stage_planes(cell_scratch *scratch, const sst_format_info *format, const warp_grid *grid,
                            tile_memory tile)
{
    for (int i = grid->first_read, used = 0; i < grid->end_read && scratch->plane[0][i].suits_loads; i++)
        used += stage_plane(&scratch->plane[0][i].where, format->plane[i].channels * format->sample_size,
                            tile.data + used, tile.size - used);
}

/* `box` is on one face of the output. */
template <typename way>
DEVICE_FN void render_cell(warp_scene scene, bool rig, pixel_box box, cell_share share, cell_scratch *scratch,
                           tile_memory tile)
{
    const cell_kind kind = (cell_kind)team_least(survey_cell(&scratch->surveyed, scene, rig, box));
    NO_UNROLL
    for (int g = 0; g < scene.job->grids; g++) {
        scene = read_anew(scene);
        const warp_job *job = scene.job;
        const warp_grid *grid = &job->grid[g];
        const pixel_box samples = samples_in(scratch->surveyed.box, grid->shift_x, grid->shift_y);
        const cell_share turn = {(share.part + g * share.parts / 2) & (share.parts - 1), share.parts};
        const thread_column own = column_of_thread(grid, samples, TEAM_RANK);
        const pass p = {scene, rig, grid, scratch, own, team_most(own.rows), turn};
        unsigned pending = 0;
        if (kind == CELL_EXACT) {
            NO_UNROLL
            for (int row = turn.part; row < p.own.rows; row += turn.parts)
                pending |= 1U << row;
        } else {
            ready_planes<way>(scratch, scene, rig, grid);
            if (std::is_same_v<way, by_loads> && kind == CELL_SINGLE)
                stage_planes(scratch, &job->source, grid, tile);
            pending = run_pass<way>(p, kind) & __funnelshift_lc(~0U, 0, max_int(p.own.rows, 0));
        }
        add_pending(&scratch->pending, job, g, scratch->surveyed.cameras, own.column, own.first_row,
                    own.row_step, pending);
    }
}
