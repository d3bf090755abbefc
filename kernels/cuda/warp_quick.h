/* The pass for nearly all cells: one layer, or two of a rig, with every tap inside. It checks no sample, and
 * has few enough instructions that the texture units set the pace. */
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
    if (may_stretch && readied->where.stretched) {
        const tap_grid taps = tap_grid_of(steps_in_plane(at.steps, request.grid, &readied->where.plane));
        fetch_taps<CHANNELS, COUNT>(found, request.object, readied->texture, taps, s, t);
        return;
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
    const int origin = request.readied->tile_origin;
    unpack_batch<CHANNELS>(found,
                           job->source.sample_size == 1
                               ? filter_tile<uint8_t, CHANNELS>(origin, plane.pitch, job->filter, in_plane)
                               : filter_tile<uint16_t, CHANNELS>(origin, plane.pitch, job->filter, in_plane));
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

/* The second layer's share of each sample, from both layers' scores at the ends of the batch. */
template <int COUNT> DEVICE_FN float second_share(const warp_job *job, const float2 score[2], int k)
{
    const float first = along_batch<COUNT>(score[0].x, score[0].y, k);
    const float second = along_batch<COUNT>(score[1].x, score[1].y, k);
    const float threshold = score_threshold(job, true, max_float(first, second));
    const float weight = max_float(second - threshold, 0);
    return real_divide(weight, weight + max_float(first - threshold, 1e-20F));
}

template <int COUNT>
DEVICE_FN void mix_layers(channels second[COUNT], const channels first[COUNT], const warp_job *job,
                          const float2 score[2])
{
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const float share = second_share<COUNT>(job, score, k);
        second[k] = channels_scaled(second[k], share);
        add_channels(&second[k], first[k], 1 - share);
    }
}

template <typename way, pass_shape SHAPE, int COUNT> DEVICE_FN void quick_pass(pass p)
{
    const cell *surveyed = &p.scratch->surveyed;
    const int layers = p.rig ? team_least(surveyed->layers) : 1;
    const thread_parameters mesh_at = parameters_of(p);
    mesh_column column = column_of(&surveyed->layer[0].patch, value_shares(mesh_at.across));
    const bool stretched =
        std::is_same_v<way, by_texture> && team_any(needs_steps(p, 0) || needs_steps(p, layers - 1));
    NO_UNROLL
    for (int first = 0; first < p.rows; first += COUNT) {
        p.scene = read_anew(p.scene);
        channels result[COUNT] = {};
        float2 score[2] = {};
        NO_UNROLL
        for (int slot = 0; slot < layers; slot++) {
            const cell_layer *layer = &surveyed->layer[slot];
            if (layers > 1)
                column = column_of(&layer->patch, value_shares(mesh_at.across));
            const batch_positions<COUNT> at = positions_of<COUNT, std::is_same_v<way, by_loads>>(
                p, slot, column, mesh_at, first, stretched);
            channels pixel[COUNT];
            read_planes<way, SHAPE, COUNT>(pixel, p, slot, at, stretched);
            if (p.rig)
                adjust_batch<SHAPE, COUNT>(pixel, &p.scene.job->rig, layer, at);
            if (layers > 1) {
                score[0] = score[1];
                score[1] = {
                    extent_score(&layer->extent, at.x[0] + layer->origin_x, at.y[0] + layer->origin_y),
                    extent_score(&layer->extent, at.x[COUNT - 1] + layer->origin_x,
                                 at.y[COUNT - 1] + layer->origin_y)};
            }
            if (slot > 0)
                mix_layers<COUNT>(pixel, result, p.scene.job, score);
            UNROLL
            for (int k = 0; k < COUNT; k++)
                result[k] = pixel[k];
        }
        convert_batch<SHAPE, COUNT>(&p.scene.job->color, result);
        write_batch<SHAPE, COUNT>(p.scene, p.grid, place_of(p, first), result);
    }
}
