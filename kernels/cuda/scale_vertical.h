/* The GPU scaler's first pass, from the source to shared memory. It sees rows of samples, whatever their
 * channels, and leaves columns: float4s of one sample from each of the band's rows. */
#pragma once

#include "kernels/cuda/scale_taps.h"
#include <type_traits>

/* Spelled out, so that no compiler option flushes the denormal. */
DEVICE_FN float add_denormal(float sum, uint32_t sample, float weight)
{
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(__uint_as_float(sample)), "f"(weight));
    return sum;
}

/* Adds two signed 16-bit weights times bytes 0 and 1, and to the next sum times bytes 2 and 3. */
DEVICE_FN void add_dots(float sum[2], uint32_t bytes, uint32_t weights)
{
    int bits[2] = {__float_as_int(sum[0]), __float_as_int(sum[1])};
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(bits[0]) : "r"(weights), "r"(bytes));
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(bits[1]) : "r"(weights), "r"(bytes));
    sum[0] = __int_as_float(bits[0]);
    sum[1] = __int_as_float(bits[1]);
}

DEVICE_FN uint32_t sample_of(uint2 bytes, int index)
{
    return __byte_perm(index < 4 ? bytes.x : bytes.y, 0, 0x4440 + index % 4);
}

DEVICE_FN uint32_t sample_of(uint4 words, int index)
{
    const uint32_t word = index < 2 ? words.x : index < 4 ? words.y : index < 6 ? words.z : words.w;
    return index % 2 ? word >> 16 : word & 0xFFFF;
}

template <row_arithmetic ARITHMETIC, typename Vector>
DEVICE_FN void add_pair(float sum[VECTOR_SAMPLES], const char *from, int pitch, tap_pair pair)
{
    const Vector upper = __ldg((const Vector *)row_at(from, pair.tap[0].row, pitch));
    const Vector lower = __ldg((const Vector *)row_at(from, pair.tap[1].row, pitch));
    if constexpr (ARITHMETIC == ROWS_OF_BYTES_ROUNDED) {
        const uint32_t weights =
            __byte_perm(__float_as_uint(pair.tap[0].weight), __float_as_uint(pair.tap[1].weight), 0x5410);
        add_dots(sum, __byte_perm(upper.x, lower.x, 0x5140), weights);
        add_dots(sum + 2, __byte_perm(upper.x, lower.x, 0x7362), weights);
        add_dots(sum + 4, __byte_perm(upper.y, lower.y, 0x5140), weights);
        add_dots(sum + 6, __byte_perm(upper.y, lower.y, 0x7362), weights);
    } else {
        UNROLL
        for (int i = 0; i < VECTOR_SAMPLES; i++) {
            sum[i] = add_denormal(sum[i], sample_of(upper, i), pair.tap[0].weight);
            sum[i] = add_denormal(sum[i], sample_of(lower, i), pair.tap[1].weight);
        }
    }
}

/* The first FIXED_PAIRS are unrolled, so that all their loads are in flight together. */
template <row_arithmetic ARITHMETIC, typename Vector, int FIXED_PAIRS>
DEVICE_FN void filter_vector(float4 *columns, const char *from, int pitch, const tap_pair *band, int pairs)
{
    float sum[BAND_ROWS][VECTOR_SAMPLES];
    UNROLL
    for (int r = 0; r < BAND_ROWS; r++) {
        UNROLL
        for (int i = 0; i < VECTOR_SAMPLES; i++)
            sum[r][i] = ARITHMETIC == ROWS_OF_BYTES_ROUNDED ? ROUNDED_BIAS : 0;
        UNROLL
        for (int pair = 0; pair < FIXED_PAIRS; pair++)
            add_pair<ARITHMETIC, Vector>(sum[r], from, pitch, band[pair * BAND_ROWS + r]);
    }
#pragma unroll 1
    for (int pair = FIXED_PAIRS; pair < pairs; pair++) {
        UNROLL
        for (int r = 0; r < BAND_ROWS; r++)
            add_pair<ARITHMETIC, Vector>(sum[r], from, pitch, band[pair * BAND_ROWS + r]);
    }
    UNROLL
    for (int i = 0; i < VECTOR_SAMPLES; i++)
        columns[i] = make_float4(sum[0][i], sum[1][i], sum[2][i], sum[3][i]);
}

/* The samples of a source row that a tile needs, counted on past its edges, in whole vectors. */
typedef struct sample_range {
    int begin, end;
    bool loose; /* Whether any of them may lie in no aligned vector. */
} sample_range;

DEVICE_FN sample_range samples_under(const tile *at, const scale_plane *plane, const tile_input *input)
{
    const int channels = plane->layout.channels;
    const int row_samples = plane->x.size * channels;
    const int last = taps_of(&plane->x, at->left + at->width - 1).first + plane->x.taps;
    const int begin = taps_of(&plane->x, at->left).first * channels & -VECTOR_SAMPLES;
    const int end = (last * channels + VECTOR_SAMPLES - 1) & -VECTOR_SAMPLES;
    const bool whole =
        (begin >= 0 && end <= row_samples) || (plane->x.wrap && row_samples % VECTOR_SAMPLES == 0);
    return {begin, end, !input->aligned || !whole};
}

/* Where in a row the aligned vector of the samples from `first` on starts, or -1 if there is none. */
DEVICE_FN int vector_at(const scale_plane *plane, const tile_input *input, int first)
{
    const int row_samples = plane->x.size * plane->layout.channels;
    if ((unsigned)first >= row_samples && plane->x.wrap)
        first = wrap_index(first, row_samples);
    const bool whole = first >= 0 && first % VECTOR_SAMPLES == 0 && first + VECTOR_SAMPLES <= row_samples;
    return input->aligned && whole ? first : -1;
}

DEVICE_FN int vector_of_thread(const scale_plane *plane, const tile_input *input, sample_range range)
{
    const int first = range.begin + ((int)threadIdx.x - input->first_thread) * VECTOR_SAMPLES;
    return first >= range.begin && first < range.end ? vector_at(plane, input, first) : -1;
}

template <row_arithmetic ARITHMETIC>
DEVICE_FN void filter_own_vector(const scale_launch *launch, const scale_plane *plane,
                                 const tile_input *input, int vector, int row)
{
    using Vector = typename std::conditional<ARITHMETIC == ROWS_OF_WIDER, uint4, uint2>::type;
    float4 *columns =
        shared_at<float4>(input->columns_at) + (threadIdx.x - input->first_thread) * THREAD_COLUMNS;
    const char *from = row_at(plane->memory.data, vector, launch->src_format.sample_size);
    if (input->row_pairs == 1)
        filter_vector<ARITHMETIC, Vector, 1>(columns, from, plane->memory.pitch, band_taps(input, row), 1);
    else
        filter_vector<ARITHMETIC, Vector, 2>(columns, from, plane->memory.pitch, band_taps(input, row),
                                             input->row_pairs);
}

/* What no vector holds is shared out a sample at a time, so that an edge does not hold up its block. */
template <row_arithmetic ARITHMETIC>
DEVICE_FN void filter_loose_samples(const scale_launch *launch, const scale_plane *plane,
                                    const tile_input *input, sample_range range, int row)
{
    const sst_sample sample = ARITHMETIC == ROWS_OF_WIDER ? launch->src_format.sample : SST_SAMPLE_U8;
    const sum_units units = units_of<ARITHMETIC>(launch);
    const int channels = plane->layout.channels;
#pragma unroll 1
    for (int s = range.begin + threadIdx.x; s < range.end; s += TILE_THREADS) {
        if (vector_at(plane, input, s & -VECTOR_SAMPLES) >= 0)
            continue;
        const int channel = wrap_index(s, channels);
        const int index =
            sample_index(&plane->x, plane->x.wrap, (s - channel) / channels) * channels + channel;
        float sum[BAND_ROWS] = {units.bias, units.bias, units.bias, units.bias};
#pragma unroll 1
        for (int pair = 0; pair < input->row_pairs; pair++) {
            UNROLL
            for (int i = 0; i < 2 * BAND_ROWS; i++) {
                const row_tap tap = band_taps(input, row)[pair * BAND_ROWS + i / 2].tap[i % 2];
                const float weight = ARITHMETIC == ROWS_OF_BYTES_ROUNDED
                                         ? __float_as_int(tap.weight)
                                         : tap.weight / DENORMAL_GAIN * units.scale;
                sum[i / 2] +=
                    weight *
                    load_sample(sample, row_at(plane->memory.data, tap.row, plane->memory.pitch), index);
            }
        }
        shared_at<float4>(input->columns_at)[padded(s - range.begin)] =
            make_float4(sum[0], sum[1], sum[2], sum[3]);
    }
}

/* Has the second-level cache fetch the rows that a band adds, while the block works on the band before. */
DEVICE_FN void prefetch_band(const scale_plane *plane, const tile_input *input, sample_range range,
                             int sample_size, int row)
{
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x >= input->fresh_taps * BAND_ROWS)
        return;
    const row_tap *tap =
        tap_of(band_taps(input, row), threadIdx.x % BAND_ROWS, plane->y.taps - 1 - threadIdx.x / BAND_ROWS);
    const size_t start = __cvta_generic_to_global(row_at(plane->memory.data, tap->row, plane->memory.pitch));
    const size_t begin = (start + max(range.begin, 0) * sample_size + 15) & ~(size_t)15;
    const size_t end =
        (start + clamp_int(range.end, 0, plane->x.size * plane->layout.channels) * sample_size) & ~(size_t)15;
    if (begin < end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin), "r"((uint32_t)(end - begin)));
#endif
}

/* `vector` is vector_of_thread's, and `row` counts from the top of the tile. */
template <row_arithmetic ARITHMETIC>
DEVICE_FN void filter_vertically(const scale_launch *launch, const scale_part *part, int p, const tile *at,
                                 const sample_range *range, int vector, int row)
{
    const scale_plane *plane = &part->grid.input[p];
    const tile_input *input = &part->input[p];
    if (row + BAND_ROWS < at->height)
        prefetch_band(plane, input, *range, launch->src_format.sample_size, row + BAND_ROWS);
    if (vector >= 0)
        filter_own_vector<ARITHMETIC>(launch, plane, input, vector, row);
    if (range->loose)
        filter_loose_samples<ARITHMETIC>(launch, plane, input, *range, row);
}
