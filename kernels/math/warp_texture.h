/* The linear and nearest filters on the GPU's texture units. */
#pragma once

#include "kernels/math/warp_plane.h"

#ifdef __CUDACC__

/* Whether a texture's own addressing closes the input's seam: its picture must span every plane exactly. */
MATH_FN bool texture_wraps(warp_scene scene, bool rig)
{
    const warp_job *job = scene.job;
    const int width = scene.frames->planes.width;
    return !rig && (job->input.edges & EDGE_WRAPS) && job->input.width == width &&
           /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): every format has a plane. */
           !(width & job->source.plane[job->source.planes - 1].shift_x);
}

/* Where a texture finds the right samples, for a plane's box. */
DEVICE_FN pixel_box texture_box(warp_scene scene, bool rig, pixel_box box)
{
    return texture_wraps(scene, rig) ? box_of(INT32_MIN / 2, box.top, INT32_MAX / 2, box.bottom) : box;
}

/* What takes positions to a texture's coordinates, and its values to samples. */
typedef struct texture_scale {
    float per_column, per_row;
    float unit;
} texture_scale;

MATH_FN float texture_unit(const sst_format_info *format)
{
    const float largest = format->sample_size == 1 ? 255.0F : 65535.0F;
    return sample_is_float(format->sample) ? 1 : largest;
}

MATH_FN texture_scale scale_of_texture(const warp_frame *frame, int plane, float unit)
{
    return {frame->per_sample[plane > 0][0], frame->per_sample[plane > 0][1], unit};
}

template <int CHANNELS> DEVICE_FN channels fetch(cudaTextureObject_t object, float s, float t)
{
    if constexpr (CHANNELS == 1) {
        return {{tex2D<float>(object, s, t), 0, 0, 0}};
    } else if constexpr (CHANNELS == 2) {
        const float2 value = tex2D<float2>(object, s, t);
        return {{value.x, value.y, 0, 0}};
    } else {
        const float4 value = tex2D<float4>(object, s, t);
        return {{value.x, value.y, value.z, value.w}};
    }
}

/* Keeps taps between two corners, in a texture's coordinates. */
struct tap_bounds {
    float2 low, high;
};

struct no_bounds {
};

template <int CHANNELS>
DEVICE_FN channels fetch_within(no_bounds, cudaTextureObject_t object, float s, float t)
{
    return fetch<CHANNELS>(object, s, t);
}

template <int CHANNELS>
DEVICE_FN channels fetch_within(const tap_bounds &bounds, cudaTextureObject_t object, float s, float t)
{
    return fetch<CHANNELS>(object, clamp_float(s, bounds.low.x, bounds.high.x),
                           clamp_float(t, bounds.low.y, bounds.high.y));
}

/* Filters COUNT positions, given in the texture's coordinates, with the same taps. */
template <int CHANNELS, int COUNT, typename any_bounds = no_bounds>
DEVICE_FN void fetch_taps(channels sum[COUNT], cudaTextureObject_t object, const texture_scale &texture,
                          const tap_grid &taps, const float s[COUNT], const float t[COUNT],
                          any_bounds bounds = {})
{
    const float step_s = taps.major.step_x * texture.per_column;
    const float step_t = taps.major.step_y * texture.per_row;
    const float unit = tap_unit(taps) * texture.unit;
    UNROLL
    for (int k = 0; k < COUNT; k++)
        sum[k] = {};
    NO_UNROLL
    for (int j = 0; j < taps.minor.count; j++) {
        const float share = tap_weight(taps.minor, j) * unit;
        const float aside = tap_place(taps.minor.count, j);
        const float start = tap_place(taps.major.count, 0);
        float offset_s = start * step_s + aside * taps.minor.step_x * texture.per_column;
        float offset_t = start * step_t + aside * taps.minor.step_y * texture.per_row;
        /* Taps come in pairs. Waiting for a fetch takes so long that short batches need several pairs at
         * once. */
#pragma unroll(COUNT <= 2 && CHANNELS <= 2 ? 4 : 1) /* NOLINT(*-cuda-compat): nvcc allows parentheses. */
        for (int i = 0; i < taps.major.count; i += 2, offset_s += 2 * step_s, offset_t += 2 * step_t) {
            channels tap[2][COUNT];
            UNROLL
            for (int n = 0; n < 2 * COUNT; n++)
                tap[n / COUNT][n % COUNT] = fetch_within<CHANNELS>(
                    bounds, object, s[n % COUNT] + (n < COUNT ? offset_s : offset_s + step_s),
                    t[n % COUNT] + (n < COUNT ? offset_t : offset_t + step_t));
            UNROLL
            for (int n = 0; n < 2 * COUNT; n++)
                add_channels(&sum[n % COUNT], tap[n / COUNT][n % COUNT],
                             tap_weight(taps.major, i + n / COUNT) * share);
        }
    }
}

/* Whether the row past each end of a plane is its end row, half a turn on. */
DEVICE_FN bool texture_has_poles(warp_scene scene, bool rig, int index)
{
    const warp_job *job = scene.job;
    const int poles = EDGE_TOP_POLE | EDGE_BOTTOM_POLE;
    const int shift = job->source.plane[index].shift_y;
    return texture_wraps(scene, rig) && (job->input.edges & poles) == poles &&
           job->input.height == scene.frames->planes.height &&
           (!shift || (job->input.height % 2 == 0 && first_sample_y(job->siting, shift) == 1));
}

/* Filters one position, unless taps fall where the texture would not find the right samples. A footprint as
 * wide as those on a pole takes in the far side anyway, so there the end row may stand in for what is past
 * it. */
DEVICE_FN bool filter_by_texture(channels *sum, warp_scene scene, bool rig, int layer, int index,
                                 const layer_plane *plane, tap_grid taps, float u, float v)
{
    const warp_frame *frame = layer_frame(scene, rig, layer);
    if (!frame->texture[0])
        return false;
    float far_share = 0;
    if (!box_holds(texture_box(scene, rig, plane->box), u, v, tap_reach_x(taps), tap_reach_y(taps))) {
        if (!texture_has_poles(scene, rig, index) || (taps.major.count > 1 && taps.major.count <= 32))
            return false;
        far_share = taps.major.count > 1 ? 0 : max_float(-v, v - (float)(plane->box.bottom - 1));
    }
    const texture_scale texture = scale_of_texture(frame, index, texture_unit(&scene.job->source));
    NO_UNROLL
    for (int far = 0; far <= (far_share > 0); far++) {
        const float s = (u + 0.5F) * texture.per_column + (far ? 0.5F : 0);
        const float t = (v + 0.5F) * texture.per_row;
        channels found;
        /* Unless a texture's place among the parameters is a constant, the compiler loops round each fetch.
         */
        if (index == 0 && scene.job->source.plane[0].channels == 1)
            fetch_taps<1, 1>(&found, frame->texture[0], texture, taps, &s, &t);
        else if (index == 0)
            fetch_taps<4, 1>(&found, frame->texture[0], texture, taps, &s, &t);
        else if (index == 1)
            fetch_taps<2, 1>(&found, frame->texture[1], texture, taps, &s, &t);
        else
            fetch_taps<1, 1>(&found, frame->texture[2], texture, taps, &s, &t);
        add_channels(sum, found, far ? far_share : 1 - far_share);
    }
    return true;
}

#endif
