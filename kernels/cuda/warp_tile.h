/* Copies what a cell reads of a plane to shared memory, and filters it there. */
#pragma once

#include "kernels/cuda/warp_load.h"
#include <cuda_pipeline_primitives.h>

/* NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised. */
extern __shared__ __align__(16) unsigned char tiles[];

/* The bytes of `tiles` that a warp has left. */
struct tile_room {
    int start, end;
};

/* Whether the first plane, with the taps of an unstretched filter, is too much for a tile. */
DEVICE_FN bool outgrows_tile(const warp_job *job, const cell_layer *layer, tile_room room)
{
    const int margin = 2 * half_taps(job->filter) + 2;
    const int element_size = job->source.plane[0].channels * job->source.sample_size;
    const int64_t pitch = (layer->hull.right - layer->hull.left + margin) * element_size + 8;
    return pitch * (layer->hull.bottom - layer->hull.top + margin) > room.end - room.start;
}

template <typename unit>
DEVICE_FN void copy_rows(unsigned char *to, int to_pitch, const unsigned char *from, int from_pitch,
                         int row_size, int rows)
{
    const int units = row_size / (int)sizeof(unit);
    /* Short rows go two or four at once. */
    const int row_shift = units <= TEAM_SIZE / 4 ? 2 : units <= TEAM_SIZE / 2;
    const int first_row = (TEAM_RANK << row_shift) / TEAM_SIZE;
    NO_UNROLL
    for (int column = TEAM_RANK & (TEAM_SIZE - 1) >> row_shift; column < units; column += TEAM_SIZE) {
        const unsigned char *source = from + (ptrdiff_t)first_row * from_pitch + column * sizeof(unit);
        unsigned char *target = to + first_row * to_pitch + column * sizeof(unit);
#pragma unroll 4
        for (int row = first_row; row < rows; row += 1 << row_shift) {
            if (sizeof(unit) == 4)
                __pipeline_memcpy_async(target, source, 4);
            else
                *(unit *)target = __ldg((const unit *)source);
            source += (ptrdiff_t)from_pitch << row_shift;
            target += to_pitch << row_shift;
        }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

/* Points the plane at its copy, and takes that out of `room`. False if it does not fit, or taps cross an
 * edge. */
DEVICE_FN bool stage_plane(readied_plane *readied, int element_size, tile_room *room)
{
    cell_plane *where = &readied->where;
    const layer_plane plane = where->plane;
    const pixel_box reach = where->reach;
    const int start = reach.left * element_size;
    const int end = reach.right * element_size;
    const int lead = (int)(((uintptr_t)plane.data + start) % 4);
    const int words = divide_up(lead + end - start, 4);
    /* An odd number of units in a row spreads a column over all banks. */
    const int pitch = element_size == 8 ? (words | 2) * 4 : (words | 1) * 4;
    const int rows = reach.bottom - reach.top;
    if (team_any(!readied->suits_loads || where->crosses_x || where->crosses_y ||
                 (int64_t)pitch * rows > room->end - room->start))
        return false;

    unsigned char *tile = tiles + room->start;
    const unsigned char *from = plane.data + (ptrdiff_t)reach.top * plane.pitch + start;
    if (plane.pitch % 4 == 0 && start >= lead && start - lead + 4 * words <= plane.box.right * element_size)
        copy_rows<uint32_t>(tile, pitch, from - lead, plane.pitch, 4 * words, rows);
    else
        copy_rows<uint8_t>(tile + lead, pitch, from, plane.pitch, end - start, rows);
    team_sync();
    if (TEAM_RANK == 0) {
        readied->tile_origin = room->start + lead;
        where->plane.data = tile + lead;
        where->plane.pitch = pitch;
        where->plane.offset_x -= (float)reach.left;
        where->plane.offset_y -= (float)reach.top;
        where->plane.box = box_moved(reach, -reach.left, -reach.top);
    }
    team_sync();
    room->start += divide_up(pitch * rows, 16) * 16;
    return true;
}

/* Every position lies in the cell's hull, so in the tile. */
template <typename sample, int CHANNELS, sst_filter FILTER>
DEVICE_FN channels filter_in_tile(int origin, int pitch, float u, float v)
{
    float right;
    float lower;
    const int column = sample_before(u, &right) + 1 - half_taps(FILTER);
    const int row = sample_before(v, &lower) + 1 - half_taps(FILTER);
    return filter_from<sample, CHANNELS, FILTER>(
        tiles + (origin + row * pitch + column * (int)(CHANNELS * sizeof(sample))), pitch, right, lower);
}

template <typename sample, int CHANNELS, sst_filter FILTER>
DEVICE_FN loaded_batch<CHANNELS> filter_batch(int origin, int pitch, const plane_positions &at)
{
    const auto filter = [=](float u, float v) {
        return filter_in_tile<sample, CHANNELS, FILTER>(origin, pitch, u, v);
    };
    loaded_batch<CHANNELS> found;
    if constexpr (FILTER == SST_FILTER_LANCZOS || (FILTER == SST_FILTER_CUBIC && CHANNELS > 1)) {
        found = each_position<CHANNELS>(at, filter);
    } else {
        UNROLL
        for (int k = 0; k < LOADED_BATCH; k++) {
            const channels sum = filter(at.u[k], at.v[k]);
            UNROLL
            for (int c = 0; c < CHANNELS; c++)
                found.value[k][c] = sum.value[c];
        }
    }
    return found;
}

template <typename sample, int CHANNELS>
static __device__ __noinline__ loaded_batch<CHANNELS> filter_tile(int origin, int pitch, sst_filter filter,
                                                                  plane_positions at)
{
    if (filter == SST_FILTER_CUBIC)
        return filter_batch<sample, CHANNELS, SST_FILTER_CUBIC>(origin, pitch, at);
    if (filter == SST_FILTER_LANCZOS)
        return filter_batch<sample, CHANNELS, SST_FILTER_LANCZOS>(origin, pitch, at);
    return filter_batch<sample, CHANNELS, SST_FILTER_LINEAR>(origin, pitch, at);
}
