/* The ways in which a GPU thread filters one plane at the few positions of a batch. */
#pragma once

#include "kernels/math/warp_cell.h"
#include <type_traits>

/* Textures give two bilinear samples a clock on each multiprocessor, whatever the format. */
struct by_texture {
};

/* Plain loads, from a tile in shared memory where that fits: a warp's positions lie on a slanted line, which
 * in the frame itself would touch a cache line for each. */
struct by_loads {
};

/* One plane of one layer, made ready for a grid. */
struct readied_plane {
    cell_plane where;
    texture_scale texture;
    bool suits_loads;
};

/* Positions as the mesh gives them, and the steps in the middle of the batch. */
template <int COUNT> struct batch_positions {
    float x[COUNT], y[COUNT];
    jacobian steps;
};

struct plane_request {
    warp_scene scene;
    bool rig;
    const warp_grid *grid;
    const readied_plane *readied;
    /* Unless the compiler can see that this is the same for the whole warp, it loops round each fetch. */
    cudaTextureObject_t object;
};

template <int COUNT>
DEVICE_FN void place_in_plane(float u[COUNT], float v[COUNT], const plane_request &request,
                              const batch_positions<COUNT> &at)
{
    const layer_plane &plane = request.readied->where.plane;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        u[k] = at.x[k] * plane.scale_x + plane.offset_x;
        v[k] = at.y[k] * plane.scale_y + plane.offset_y;
    }
    if (request.scene.job->filter == SST_FILTER_NEAREST) {
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            u[k] = nearest_center(u[k]);
            v[k] = nearest_center(v[k]);
        }
    }
}

/* Each read_plane returns a bit for each position whose taps leave the plane. Its result there is of no use.
 */
template <int CHANNELS, int COUNT>
DEVICE_FN unsigned read_plane(by_texture, channels found[COUNT], const plane_request &request,
                              const batch_positions<COUNT> &at)
{
    const cell_plane &where = request.readied->where;
    const layer_plane &plane = where.plane;
    const texture_scale texture = request.readied->texture;
    float u[COUNT];
    float v[COUNT];
    place_in_plane<COUNT>(u, v, request, at);
    tap_grid taps = single_tap();
    if (where.stretched)
        taps = tap_grid_of(steps_in_plane(at.steps, request.grid, &plane));
    unsigned missed = 0;
    if (where.crosses_x || where.crosses_y) {
        const pixel_box box = texture_box(request.scene, request.rig, plane.box);
        UNROLL
        for (int k = 0; k < COUNT; k++)
            missed |= (unsigned)!box_holds(box, u[k], v[k], tap_reach_x(taps), tap_reach_y(taps)) << k;
    }
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        u[k] = (u[k] + 0.5F) * texture.per_column;
        v[k] = (v[k] + 0.5F) * texture.per_row;
    }
    if (where.stretched) {
        fetch_taps<CHANNELS, COUNT>(found, request.object, texture, taps, u, v);
        return missed;
    }
    UNROLL
    for (int k = 0; k < COUNT; k++)
        found[k] = fetch<CHANNELS>(request.object, u[k], v[k]);
    UNROLL
    for (int k = 0; k < COUNT; k++)
        found[k] = channels_scaled(found[k], texture.unit);
    return missed;
}

template <typename sample, int CHANNELS>
struct alignas(CHANNELS == 4 ? 4 * sizeof(sample) : sizeof(sample)) element {
    sample channel[CHANNELS];
};

template <typename sample, int CHANNELS>
DEVICE_FN void add_element(channels *sum, const unsigned char *line, int column, float weight)
{
    const element<sample, CHANNELS> loaded = ((const element<sample, CHANNELS> *)line)[column];
    UNROLL
    for (int c = 0; c < CHANNELS; c++)
        sum->value[c] += (float)loaded.channel[c] * weight;
}

template <typename sample, int CHANNELS, sst_filter FILTER>
DEVICE_FN channels filter_plain(const layer_plane &plane, float u, float v)
{
    constexpr int TAPS = FILTER == SST_FILTER_LANCZOS ? 6 : 2 + 2 * (FILTER == SST_FILTER_CUBIC);
    float fraction;
    float across[MOST_FILTER_TAPS];
    float down[MOST_FILTER_TAPS];
    const int column = first_tap(FILTER, u, plane.box.left, plane.box.right, &fraction);
    plain_weights(FILTER, fraction, across);
    const int row = first_tap(FILTER, v, plane.box.top, plane.box.bottom, &fraction);
    plain_weights(FILTER, fraction, down);
    const unsigned char *line =
        plane.data + (ptrdiff_t)row * plane.pitch + (unsigned)column * CHANNELS * sizeof(sample);
    channels sum = {};
    UNROLL
    for (int j = 0; j < TAPS; j++, line += plane.pitch) {
        channels row_sum = {};
        UNROLL
        for (int i = 0; i < TAPS; i++)
            add_element<sample, CHANNELS>(&row_sum, line, i, across[i]);
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            sum.value[c] += row_sum.value[c] * down[j];
    }
    return sum;
}

template <typename sample, int CHANNELS>
DEVICE_FN channels filter_by_taps(const layer_plane &plane, const tap_grid &taps, float u, float v)
{
    channels sum = {};
    FOR_EACH_TAP (tap, taps) {
        add_channels(&sum,
                     filter_plain<sample, CHANNELS, SST_FILTER_LINEAR>(plane, u + tap_x(taps, tap),
                                                                       v + tap_y(taps, tap)),
                     tap_share(taps, tap));
    }
    return channels_scaled(sum, tap_unit(taps));
}

template <typename sample, int CHANNELS>
DEVICE_FN channels filter_stretched(const layer_plane &plane, sst_filter filter, stretch shape, float u,
                                    float v)
{
    const auto weigh = [filter](float distance) {
        return filter == SST_FILTER_CUBIC ? cubic_weight(distance) : lanczos_weight(distance);
    };
    const tap_span rows = span_within(span_round(filter, v, shape.height), plane.box.top, plane.box.bottom);
    channels sum = {};
    float total = 0;
    NO_UNROLL
    for (int j = rows.first; j <= rows.last; j += rows.step) {
        const float row_weight = weigh(((float)j - v) * rows.unit);
        const float center = u + shape.shear * ((float)j - v);
        const tap_span columns =
            span_within(span_round(filter, center, shape.width), plane.box.left, plane.box.right);
        const unsigned char *line = plane.data + (ptrdiff_t)j * plane.pitch;
        NO_UNROLL
        for (int i = columns.first; i <= columns.last; i += columns.step) {
            const float weight = row_weight * weigh(((float)i - center) * columns.unit);
            add_element<sample, CHANNELS>(&sum, line, i, weight);
            total += weight;
        }
    }
    return channels_scaled(sum, real_divide(1, total));
}

/* A batch of this length goes in and out of a call in registers. */
enum { LOADED_BATCH = 4 };

struct plane_positions {
    float u[LOADED_BATCH], v[LOADED_BATCH];
};

template <int CHANNELS> struct loaded_batch {
    float value[LOADED_BATCH][CHANNELS];
};

/* Calls `filter(u, v)` for each position, from one copy of its code: the arrays turn instead of being
 * indexed, which would move them out of registers. */
template <int CHANNELS, typename function>
DEVICE_FN loaded_batch<CHANNELS> each_position(plane_positions at, function filter)
{
    loaded_batch<CHANNELS> found = {};
    NO_UNROLL
    for (int turn = 0; turn < LOADED_BATCH; turn++) {
        const channels sum = filter(at.u[0], at.v[0]);
        UNROLL
        for (int k = 0; k < LOADED_BATCH; k++) {
            const int next = (k + 1) % LOADED_BATCH;
            at.u[k] = at.u[next];
            at.v[k] = at.v[next];
            UNROLL
            for (int c = 0; c < CHANNELS; c++)
                found.value[k][c] = next ? found.value[next][c] : sum.value[c];
        }
    }
    return found;
}

/* `taps` serves the linear filter and `shape` the others. The plane has room for an unstretched filter. */
template <typename sample, int CHANNELS>
static __device__ __noinline__ loaded_batch<CHANNELS>
load_batch(const cell_plane *where, sst_filter filter, tap_grid taps, stretch shape, plane_positions at)
{
    const layer_plane plane = where->plane;
    if (half_taps(filter) == 1)
        return each_position<CHANNELS>(
            at, [&](float u, float v) { return filter_by_taps<sample, CHANNELS>(plane, taps, u, v); });
    if (where->stretched || (filter == SST_FILTER_LANCZOS && CHANNELS > 2))
        return each_position<CHANNELS>(at, [&](float u, float v) {
            return filter_stretched<sample, CHANNELS>(plane, filter, shape, u, v);
        });
    if (filter == SST_FILTER_CUBIC || CHANNELS > 2)
        return each_position<CHANNELS>(at, [&](float u, float v) {
            return filter_plain<sample, CHANNELS, SST_FILTER_CUBIC>(plane, u, v);
        });
    return each_position<CHANNELS>(at, [&](float u, float v) {
        return filter_plain<sample, CHANNELS, SST_FILTER_LANCZOS>(plane, u, v);
    });
}

/* Whether load_batch can read the plane. It takes four channels with one load. */
DEVICE_FN bool suits_loads(const layer_plane &plane, const sst_format_info *format, int channel_count)
{
    const unsigned placement = (unsigned)(uintptr_t)plane.data | (unsigned)plane.pitch;
    return !sample_is_float(format->sample) &&
           (channel_count < 4 || !(placement & (4U * format->sample_size - 1))) &&
           min_int(plane.box.right - plane.box.left, plane.box.bottom - plane.box.top) >= MOST_FILTER_TAPS;
}

template <int CHANNELS, int COUNT>
DEVICE_FN unsigned read_plane(by_loads, channels found[COUNT], const plane_request &request,
                              const batch_positions<COUNT> &at)
{
    static_assert(COUNT == LOADED_BATCH);
    const cell_plane &where = request.readied->where;
    const warp_job *job = request.scene.job;
    plane_positions in_plane;
    place_in_plane<COUNT>(in_plane.u, in_plane.v, request, at);
    tap_grid taps = single_tap();
    stretch shape = no_stretch();
    if (where.stretched && job->filter == SST_FILTER_LINEAR)
        taps = tap_grid_of(steps_in_plane(at.steps, request.grid, &where.plane));
    else if (where.stretched)
        shape = stretch_of(steps_in_plane(at.steps, request.grid, &where.plane));
    unsigned missed = 0;
    loaded_batch<CHANNELS> loaded = {};
    if (!request.readied->suits_loads)
        missed = (1U << COUNT) - 1;
    else if (CHANNELS == 3 || job->source.sample_size == 1)
        loaded = load_batch<uint8_t, CHANNELS>(&where, job->filter, taps, shape, in_plane);
    else if constexpr (CHANNELS != 3)
        loaded = load_batch<uint16_t, CHANNELS>(&where, job->filter, taps, shape, in_plane);
    if (where.crosses_x || where.crosses_y) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            missed |= (unsigned)!filter_fits(where.plane.box, job->filter, taps, shape, in_plane.u[k],
                                             in_plane.v[k])
                      << k;
    }
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        found[k] = {};
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            found[k].value[c] = loaded.value[k][c];
    }
    return missed;
}

template <typename unit>
DEVICE_FN void copy_rows(unsigned char *to, int to_pitch, const unsigned char *from, int from_pitch,
                         int row_size, int rows)
{
    const int units = row_size / (int)sizeof(unit);
    const float per_row = real_divide(1, (float)units);
#pragma unroll 8
    FOR_TEAM (n, units * rows) {
        const int row = (int)(((float)n + 0.5F) * per_row);
        const int column = n - row * units;
        ((unit *)(to + row * to_pitch))[column] =
            __ldg((const unit *)(from + (ptrdiff_t)row * from_pitch) + column);
    }
}

/* Copies what a cell reads of a plane to `tile`, and points the plane there. Returns the bytes used, which
 * are 0 if there is no room or taps cross an edge. */
static __device__ __noinline__ int stage_plane(cell_plane *where, int element_size, unsigned char *tile,
                                               int room)
{
    const layer_plane plane = where->plane;
    const pixel_box reach = where->reach;
    if (where->crosses_x || where->crosses_y)
        return 0;
    const int start = reach.left * element_size;
    const int end = reach.right * element_size;
    const int lead = (int)(((uintptr_t)plane.data + start) % 4);
    const int words = divide_up(lead + end - start, 4);
    /* An odd number of units in a row spreads a column over all banks. */
    const int pitch = element_size == 8 ? (words | 2) * 4 : (words | 1) * 4;
    const int rows = reach.bottom - reach.top;
    if ((int64_t)pitch * rows > room)
        return 0;

    const unsigned char *from = plane.data + (ptrdiff_t)reach.top * plane.pitch + start;
    if (plane.pitch % 4 == 0 && start >= lead && start - lead + 4 * words <= plane.box.right * element_size)
        copy_rows<uint32_t>(tile, pitch, from - lead, plane.pitch, 4 * words, rows);
    else
        copy_rows<uint8_t>(tile + lead, pitch, from, plane.pitch, end - start, rows);
    team_sync();
    if (TEAM_RANK == 0) {
        where->plane.data = tile + lead - start - reach.top * pitch;
        where->plane.pitch = pitch;
        where->plane.box = reach;
    }
    team_sync();
    return divide_up(pitch * rows, 16) * 16;
}
