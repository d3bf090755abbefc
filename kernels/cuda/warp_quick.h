/* The pass for nearly all cells: one layer, or several of a rig, with every tap inside. It checks no sample,
 * and has few enough instructions that the texture units set the pace. */
#pragma once

#include "kernels/cuda/warp_column.h"

template <int CHANNELS, int COUNT>
DEVICE_FN void read_quickly(by_texture, channels found[COUNT], const plane_request &request,
                            const batch_positions<COUNT> &at, bool may_stretch)
{
    const readied_plane *readied = request.readied;
    const float4 map = readied->to_texture;
    float s[COUNT];
    float t[COUNT];
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        s[k] = at.x[k] * map.x + map.y;
        t[k] = at.y[k] * map.z + map.w;
    }
    if (request.rig && (readied->where.crosses_x || readied->where.crosses_y)) {
        const pixel_box box = readied->where.plane.box;
        const texture_scale scale = readied->texture;
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            s[k] = clamp_float(s[k], ((float)box.left + 0.5F) * scale.per_column,
                               ((float)box.right - 0.5F) * scale.per_column);
            t[k] = clamp_float(t[k], ((float)box.top + 0.5F) * scale.per_row,
                               ((float)box.bottom - 0.5F) * scale.per_row);
        }
    }
    if (may_stretch && team_any(readied->where.stretched)) {
        const tap_grid taps = tap_grid_of(steps_in_plane(at.steps, request.grid, &readied->where.plane));
        if (team_any(taps.major.count > 1)) {
            fetch_taps<CHANNELS, COUNT>(found, request.object, readied->texture, taps, s, t);
            return;
        }
    }
    UNROLL
    for (int k = 0; k < COUNT; k++)
        found[k] = fetch<CHANNELS>(request.object, s[k], t[k]);
    UNROLL
    for (int k = 0; k < COUNT; k++)
        found[k] = channels_scaled(found[k], readied->texture.unit);
}

template <int CHANNELS, int COUNT>
DEVICE_FN void read_quickly(by_loads, channels found[COUNT], const plane_request &request,
                            const batch_positions<COUNT> &at, bool)
{
    const layer_plane &plane = request.readied->where.plane;
    const warp_job *job = request.scene.job;
    plane_positions in_plane;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        in_plane.u[k] = at.x[k] * plane.scale_x + plane.offset_x;
        in_plane.v[k] = at.y[k] * plane.scale_y + plane.offset_y;
    }
    read_tile<CHANNELS>(found, job, request.readied->tile_origin, plane.pitch, in_plane);
}

/* Reads CHANNELS components from FIRST on, out of plane `index`. */
template <typename way, int FIRST, int CHANNELS, int COUNT>
DEVICE_FN void read_components(channels pixel[COUNT], const pass &p, int slot, int frame, int index,
                               const batch_positions<COUNT> &at, bool may_stretch)
{
    const plane_request request = {p.scene, p.rig, p.grid, &p.scratch->plane[slot][index],
                                   p.scene.frames[frame].texture[index]};
    channels found[COUNT];
    read_quickly<CHANNELS, COUNT>(way(), found, request, at, may_stretch);
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        if (CHANNELS == 4)
            place_packed(pixel[k].value, &p.scene.job->source, found[k]);
        UNROLL
        for (int c = 0; c < CHANNELS % 4; c++)
            pixel[k].value[FIRST + c] = found[k].value[c];
    }
}

template <typename way, pass_shape SHAPE, int COUNT>
DEVICE_FN void read_planes(channels pixel[COUNT], const pass &p, int slot, const batch_positions<COUNT> &at,
                           bool stretched)
{
    const sst_format_info *format = &p.scene.job->source;
    const int frame = frame_of_layer(p, slot);
    UNROLL
    for (int k = 0; k < COUNT; k++)
        pixel[k] = {};
    if (SHAPE == PASS_ALL && format->plane[0].channels > 1) {
        read_components<way, 0, 4, COUNT>(pixel, p, slot, frame, 0, at, stretched);
        return;
    }
    /* A chroma pass needs luma only for a rig's slight tint, which one tap serves. */
    if (SHAPE == PASS_LUMA || ((SHAPE == PASS_ALL || p.rig) && p.grid->first_read == 0))
        read_components<way, 0, 1, COUNT>(pixel, p, slot, frame, 0, at, stretched && SHAPE != PASS_CHROMA);
    const bool rest = SHAPE != PASS_LUMA && p.grid->end_read > 1;
    if (rest && format->planes == 2) {
        read_components<way, 1, 2, COUNT>(pixel, p, slot, frame, 1, at, stretched);
    } else if (rest) {
        read_components<way, 1, 1, COUNT>(pixel, p, slot, frame, 1, at, stretched);
        read_components<way, 2, 1, COUNT>(pixel, p, slot, frame, 2, at, stretched);
    }
}

/* A value that is known at both ends of a batch, and changes slowly. */
template <int COUNT> DEVICE_FN float along_batch(float first, float last, int k)
{
    return first + (last - first) * ((float)k / (COUNT - 1));
}

/* adjust_samples for a batch. */
template <pass_shape SHAPE, int COUNT>
DEVICE_FN void adjust_batch(channels pixel[COUNT], const rig_view *rig, const cell_layer *layer,
                            const batch_positions<COUNT> &at)
{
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
    if (!rig->corrections)
        return;
    const shade_map map = rig->cameras[layer->id].map;
    channels top = {};
    channels bottom = {};
    add_correction(rig, &map, at.x[0] + layer->origin_x, at.y[0] + layer->origin_y, top.value);
    add_correction(rig, &map, at.x[COUNT - 1] + layer->origin_x, at.y[COUNT - 1] + layer->origin_y,
                   bottom.value);
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        UNROLL
        for (int c = 0; c < 3; c++)
            pixel[k].value[c] += along_batch<COUNT>(top.value[c], bottom.value[c], k);
    }
}

/* Scores each layer at the start of the batch that begins with the thread's sample number `first`, and keeps
 * the scores of the batch before. In between they are taken to change evenly. */
DEVICE_FN void advance_scores(const pass &p, int layers, thread_parameters mesh_at, int first)
{
    const quartet across = value_shares(mesh_at.across);
    const quartet down = value_shares(mesh_at.first_down + (float)first * mesh_at.step_down);
    NO_UNROLL
    for (int slot = 0; slot < layers; slot++) {
        const cell_layer *layer = &p.scratch->surveyed.layer[slot];
        const float x = quartet_dot(mix_rows(layer->patch.x, across), down) + layer->origin_x;
        const float y = quartet_dot(mix_rows(layer->patch.y, across), down) + layer->origin_y;
        float2 *ends = &p.scratch->scores[slot][TEAM_RANK];
        *ends = {ends->y, extent_score(&layer->extent, x, y)};
    }
}

template <int COUNT> DEVICE_FN float score_in_batch(float2 ends, int k)
{
    return along_batch<COUNT + 1>(ends.x, ends.y, k);
}

template <int COUNT> DEVICE_FN void batch_thresholds(float threshold[COUNT], const pass &p, int layers)
{
    float best[COUNT] = {};
    NO_UNROLL
    for (int slot = 0; slot < layers; slot++) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            best[k] = max_float(score_in_batch<COUNT>(p.scratch->scores[slot][TEAM_RANK], k), best[k]);
    }
    UNROLL
    for (int k = 0; k < COUNT; k++)
        threshold[k] = score_threshold(p.scene.job, true, best[k]);
}

template <typename way, pass_shape SHAPE, int COUNT>
DEVICE_FN void render_layer(channels pixel[COUNT], const pass &p, int slot, const mesh_column &column,
                            thread_parameters mesh_at, int first)
{
    const bool stretched = std::is_same_v<way, by_texture> && team_any(needs_steps(p, slot));
    const batch_positions<COUNT> at =
        positions_of<COUNT, std::is_same_v<way, by_loads>>(p, slot, column, mesh_at, first, stretched);
    read_planes<way, SHAPE, COUNT>(pixel, p, slot, at, stretched);
    if (p.rig)
        adjust_batch<SHAPE, COUNT>(pixel, &p.scene.job->rig, &p.scratch->surveyed.layer[slot], at);
}

template <typename way, pass_shape SHAPE, int COUNT> DEVICE_FN void quick_pass(pass p)
{
    const thread_parameters mesh_at = parameters_of(p);
    const mesh_column column = column_of(&p.scratch->surveyed.layer[0].patch, value_shares(mesh_at.across));
    NO_UNROLL
    for (int first = 0; first < p.rows; first += COUNT) {
        p.scene = read_anew(p.scene);
        channels pixel[COUNT];
        render_layer<way, SHAPE, COUNT>(pixel, p, 0, column, mesh_at, first);
        convert_batch<SHAPE, COUNT>(&p.scene.job->color, pixel);
        write_batch<SHAPE, COUNT>(p.scene, p.grid, place_of(p, first), pixel);
    }
}

/* For the layers of a rig, of which one covers the cell. */
template <pass_shape SHAPE, int COUNT> DEVICE_FN void quick_blend(pass p)
{
    const int layers = team_least(p.scratch->surveyed.layers);
    const thread_parameters mesh_at = parameters_of(p);
    NO_UNROLL
    for (int first = -COUNT; first < p.rows; first += COUNT) {
        p.scene = read_anew(p.scene);
        advance_scores(p, layers, mesh_at, first + COUNT);
        if (first < 0)
            continue;
        float threshold[COUNT];
        batch_thresholds<COUNT>(threshold, p, layers);
        channels sum[COUNT] = {};
        float total[COUNT] = {};
        NO_UNROLL
        for (int slot = 0; slot < layers; slot++) {
            channels pixel[COUNT];
            const mesh_column column =
                column_of(&p.scratch->surveyed.layer[slot].patch, value_shares(mesh_at.across));
            render_layer<by_texture, SHAPE, COUNT>(pixel, p, slot, column, mesh_at, first);
            const float2 ends = p.scratch->scores[slot][TEAM_RANK];
            UNROLL
            for (int k = 0; k < COUNT; k++) {
                const float weight = max_float(score_in_batch<COUNT>(ends, k) - threshold[k], 1e-20F);
                add_channels(&sum[k], pixel[k], weight);
                total[k] += weight;
            }
        }
        UNROLL
        for (int k = 0; k < COUNT; k++)
            sum[k] = channels_scaled(sum[k], real_divide(1, total[k]));
        convert_batch<SHAPE, COUNT>(&p.scene.job->color, sum);
        write_batch<SHAPE, COUNT>(p.scene, p.grid, place_of(p, first), sum);
    }
}
