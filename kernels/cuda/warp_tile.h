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

DEVICE_FN int element_size_of(const sst_format_info *format, int plane)
{
    return format->plane[plane].channels * format->sample_size;
}

DEVICE_FN int row_size_of(const sst_format_info *format, const warp_frame *frame, int plane)
{
    return subsampled(frame->planes.width, format->plane[plane].shift_x) * element_size_of(format, plane);
}

/* A plane's rows, which continue from their end to their start. */
struct plane_rows {
    const unsigned char *data;
    int pitch, size;
};

/* Copies bytes `box.left` to `box.right` of rows `box.top` to `box.bottom`. */
template <typename unit>
DEVICE_FN void copy_rows(unsigned char *to, int to_pitch, plane_rows from, pixel_box box)
{
    const int rank = TEAM_RANK;
    const int units = (box.right - box.left) / (int)sizeof(unit);
    /* Short rows go two or four at once. */
    const int row_shift = units <= TEAM_SIZE / 4 ? 2 : units <= TEAM_SIZE / 2;
    const int first_row = (rank << row_shift) / TEAM_SIZE;
    NO_UNROLL
    for (int column = rank & (TEAM_SIZE - 1) >> row_shift; column < units; column += TEAM_SIZE) {
        int offset = box.left + column * (int)sizeof(unit);
        offset += (offset < 0 ? from.size : 0) - (offset >= from.size ? from.size : 0);
        const unsigned char *source = from.data + (ptrdiff_t)(box.top + first_row) * from.pitch + offset;
        /* NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): a tile is small. */
        unsigned char *target = to + first_row * to_pitch + column * sizeof(unit);
#pragma unroll 8
        for (int row = box.top + first_row; row < box.bottom; row += 1 << row_shift) {
            if (sizeof(unit) == 4)
                __pipeline_memcpy_async(target, source, 4);
            else
                *(unit *)target = __ldg((const unit *)source);
            source += (ptrdiff_t)from.pitch << row_shift;
            target += to_pitch << row_shift;
        }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

/* Whole words, with one to spare for where the first starts. An odd number of elements spreads a column over
 * all banks. */
DEVICE_FN int tile_pitch(pixel_box reach, int element_size)
{
    const int words = divide_up((reach.right - reach.left) * element_size + (element_size < 4 ? 3 : 0), 4);
    return (words | (element_size == 8 ? 2 : 1)) * 4;
}

DEVICE_FN bool fits_tile(pixel_box reach, int element_size, tile_room room)
{
    return (int64_t)tile_pitch(reach, element_size) * (reach.bottom - reach.top) <= room.end - room.start;
}

/* Copies the samples in `reach`, which is at most a row's length past either side, to the tile at `start`.
 * Returns where the first one is. */
DEVICE_FN int fill_tile(int start, plane_rows from, pixel_box reach, int element_size)
{
    const int pitch = tile_pitch(reach, element_size);
    const pixel_box bytes =
        box_of(reach.left * element_size, reach.top, reach.right * element_size, reach.bottom);
    const bool by_words = ((uintptr_t)from.data | (unsigned)from.pitch | (unsigned)from.size) % 4 == 0;
    team_sync();
    if (by_words)
        copy_rows<uint32_t>(tiles + start, pitch, from,
                            box_of(bytes.left & ~3, bytes.top, (bytes.right + 3) & ~3, bytes.bottom));
    else
        copy_rows<uint8_t>(tiles + start, pitch, from, bytes);
    team_sync();
    return start + (by_words ? bytes.left & 3 : 0);
}

/* Points the plane at its copy, and takes that out of `room`. False if it does not fit, or taps cross an
 * edge. */
DEVICE_FN bool stage_plane(readied_plane *readied, int element_size, int row_size, tile_room *room)
{
    cell_plane *where = &readied->where;
    const pixel_box reach = where->reach;
    if (team_any(!readied->suits_loads || where->crosses_x || where->crosses_y ||
                 !fits_tile(reach, element_size, *room)))
        return false;
    const int origin =
        fill_tile(room->start, {where->plane.data, where->plane.pitch, row_size}, reach, element_size);
    const int pitch = tile_pitch(reach, element_size);
    if (TEAM_RANK == 0) {
        readied->tile_origin = origin;
        where->plane.data = tiles + origin;
        where->plane.pitch = pitch;
        where->plane.offset_x -= (float)reach.left;
        where->plane.offset_y -= (float)reach.top;
        where->plane.box = box_moved(reach, -reach.left, -reach.top);
    }
    team_sync();
    room->start += divide_up(pitch * (reach.bottom - reach.top), 16) * 16;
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

template <int CHANNELS>
DEVICE_FN void read_tile(channels found[LOADED_BATCH], const warp_job *job, int origin, int pitch,
                         plane_positions at)
{
    unpack_batch<CHANNELS>(found, job->source.sample_size == 1
                                      ? filter_tile<uint8_t, CHANNELS>(origin, pitch, job->filter, at)
                                      : filter_tile<uint16_t, CHANNELS>(origin, pitch, job->filter, at));
}
