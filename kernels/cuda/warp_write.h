/* Converts and stores the batch of a GPU thread: samples one below the other in one column of a grid. */
#pragma once

#include "kernels/math/warp_cell.h"
#include <type_traits>

/* Which components a pass carries in registers. Only PASS_ALL converts jointly, or writes floats. */
enum pass_shape { PASS_LUMA, PASS_CHROMA, PASS_ALL };

template <pass_shape SHAPE> DEVICE_FN constexpr bool carries(int component)
{
    return SHAPE == PASS_ALL || (SHAPE == PASS_LUMA ? component == 0 : component == 1 || component == 2);
}

struct batch_place {
    int column, row, row_step;
    int count; /* How many of the batch lie in the cell. */
};

static __device__ __noinline__ channels graded(const color_stage *color, channels pixel)
{
    convert_pixel_by_lut(color, pixel.value);
    return pixel;
}

template <pass_shape SHAPE, int COUNT>
DEVICE_FN void convert_batch(const color_stage *color, channels pixel[COUNT])
{
    if (SHAPE == PASS_ALL && stage_has_lut(color)) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            pixel[k] = graded(color, pixel[k]);
    } else if (SHAPE == PASS_ALL && color->joint) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            convert_pixel_by_matrix(color, pixel[k].value);
    } else {
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            UNROLL
            for (int c = 0; c < 4; c++)
                if (carries<SHAPE>(c))
                    pixel[k].value[c] = SHAPE == PASS_ALL ? convert_component(color, c, pixel[k].value[c])
                                                          : unclamped_component(color, c, pixel[k].value[c]);
        }
    }
}

/* Stores components FIRST to FIRST + CHANNELS - 1 side by side, with one instruction where the plane allows.
 */
template <sst_sample SAMPLE, int FIRST, int CHANNELS, int COUNT, bool KNOWN_ALIGNED = false>
DEVICE_FN void write_plane(warp_scene scene, int plane, batch_place place, const channels code[COUNT])
{
    using sample = std::conditional_t<SAMPLE == SST_SAMPLE_U8, uint8_t,
                                      std::conditional_t<SAMPLE == SST_SAMPLE_F32, uint32_t, uint16_t>>;
    constexpr unsigned SIZE = CHANNELS * sizeof(sample);
    struct alignas(CHANNELS == 3 ? sizeof(sample) : SIZE) packed {
        sample channel[CHANNELS];
    };
    const int pitch = scene.view->planes.pitch[plane];
    unsigned char *data = scene.view->planes.data[plane];
    const bool aligned = CHANNELS == 1 || ((uintptr_t)data | (unsigned)pitch) % alignof(packed) == 0;
    const unsigned across = (unsigned)place.column * SIZE;
    data += (ptrdiff_t)place.row * pitch + across;
    const ptrdiff_t step = (ptrdiff_t)pitch * place.row_step;
    packed element[COUNT];
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            element[k].channel[c] = (sample)stored_bits(&scene.job->target, SAMPLE, code[k].value[FIRST + c]);
    }
    if (KNOWN_ALIGNED || (COUNT > 2 && place.count >= COUNT && aligned)) {
        UNROLL
        for (int k = 0; k < COUNT; k++, data += step)
            if (!KNOWN_ALIGNED || k < place.count)
                *(packed *)data = element[k];
    } else {
        UNROLL
        for (int n = 0; n < COUNT * CHANNELS; n++)
            if (n / CHANNELS < place.count)
                ((sample *)(data + n / CHANNELS * step))[n % CHANNELS] =
                    element[n / CHANNELS].channel[n % CHANNELS];
    }
}

template <pass_shape SHAPE, sst_sample SAMPLE, int COUNT>
DEVICE_FN void write_planes(warp_scene scene, const warp_grid *grid, batch_place place, channels code[COUNT])
{
    constexpr bool INTEGER = SAMPLE == SST_SAMPLE_U8 || SAMPLE == SST_SAMPLE_U16;
    const sst_format_info *format = &scene.job->target;
    if (SHAPE == PASS_ALL && INTEGER && format->plane[0].channels > 1) {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            place_packed(code[k].value, format, code[k]);
        if (SAMPLE == SST_SAMPLE_U8 && format->plane[0].channels == 3)
            write_plane<SAMPLE, 0, 3, COUNT>(scene, 0, place, code);
        else
            write_plane<SAMPLE, 0, 4, COUNT>(scene, 0, place, code);
        return;
    }
    if (SHAPE == PASS_LUMA || (SHAPE == PASS_ALL && grid->first_write == 0))
        write_plane<SAMPLE, 0, 1, COUNT>(scene, 0, place, code);
    const bool chroma = SHAPE != PASS_LUMA && grid->end_write > 1;
    if (chroma && INTEGER && format->planes == 2) {
        write_plane<SAMPLE, 1, 2, COUNT>(scene, 1, place, code);
    } else if (chroma) {
        write_plane<SAMPLE, 1, 1, COUNT>(scene, 1, place, code);
        write_plane<SAMPLE, 2, 1, COUNT>(scene, 2, place, code);
    }
}

template <pass_shape SHAPE, int COUNT>
DEVICE_FN void write_batch(warp_scene scene, const warp_grid *grid, batch_place place, channels code[COUNT])
{
    const sst_sample sample = scene.job->target.sample;
    if (sample == SST_SAMPLE_U8)
        write_planes<SHAPE, SST_SAMPLE_U8, COUNT>(scene, grid, place, code);
    else if (SHAPE != PASS_ALL || sample == SST_SAMPLE_U16)
        write_planes<SHAPE, SST_SAMPLE_U16, COUNT>(scene, grid, place, code);
    else if (sample == SST_SAMPLE_F16)
        write_planes<PASS_ALL, SST_SAMPLE_F16, COUNT>(scene, grid, place, code);
    else
        write_planes<PASS_ALL, SST_SAMPLE_F32, COUNT>(scene, grid, place, code);
}
