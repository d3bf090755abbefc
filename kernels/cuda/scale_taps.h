/* A block of the GPU scaler: its tile, and the tables of taps that it keeps in shared memory. */
#pragma once

#include "kernels/cuda/scale_tile.h"

extern __shared__ float4 tile_memory[];

template <typename Element> DEVICE_FN Element *shared_at(int place)
{
    return (Element *)((char *)tile_memory + place);
}

typedef struct tile {
    int left, top, width, height;
} tile;

typedef struct __align__(8) row_tap
{
    int row;
    float weight; /* Or the bits of a rounded one. */
}
row_tap;

typedef struct __align__(16) tap_pair
{
    row_tap tap[2];
}
tap_pair;

/* Rounded weights are whole multiples of 1 / WHOLE_WEIGHT. Their sums start from the bits of the float
 * ROUNDED_BIAS, whose last place is 1, so they are floats without a conversion. */
#define WHOLE_WEIGHT 0x1p14F
#define ROUNDED_BIAS 0x1.4p23F

/* Otherwise integers are multiplied as the denormal floats that their bits are, by weights this much larger.
 */
#define DENORMAL_GAIN 0x1p126F
#define DENORMAL_SUM 0x1p-23F

/* A filtered value is `sample * scale + bias`. */
typedef struct sum_units {
    float scale, bias;
} sum_units;

template <row_arithmetic ARITHMETIC> DEVICE_FN sum_units units_of(const scale_launch *launch)
{
    if (ARITHMETIC == ROWS_OF_BYTES_ROUNDED)
        return {WHOLE_WEIGHT, ROUNDED_BIAS};
    return {ARITHMETIC == ROWS_OF_WIDER && sample_is_float(launch->src_format.sample) ? 1 : DENORMAL_SUM, 0};
}

DEVICE_FN unsigned padded(unsigned column)
{
    return column + column / VECTOR_SAMPLES;
}

/* One instruction, where the compiler would multiply 64 bits by 64. */
DEVICE_FN char *row_at(const void *top, uint32_t row, uint32_t pitch)
{
    char *address;
    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(row), "r"(pitch), "l"(top));
    __builtin_assume(__isGlobal(address));
    return address;
}

/* The taps of the band that starts `row` rows down the tile: pair by pair, and within that row by row. */
DEVICE_FN tap_pair *band_taps(const tile_input *input, int row)
{
    return shared_at<tap_pair>(input->row_taps_at) + row * input->row_pairs;
}

DEVICE_FN row_tap *tap_of(tap_pair *band, int row, unsigned tap)
{
    return &band[tap / 2 * BAND_ROWS + row].tap[tap % 2];
}

/* Rows past the end of the last band repeat the last row. */
template <row_arithmetic ARITHMETIC>
DEVICE_FN void weigh_row(const tile *at, const scale_axis *axis, const tile_input *input, int row)
{
    tap_pair *band = band_taps(input, row / BAND_ROWS * BAND_ROWS);
    const tap_span span = taps_of(axis, at->top + min(row, at->height - 1));
    float sum = 0;
#pragma unroll 2
    for (int t = 0; t < 2 * input->row_pairs; t++) {
        const float weight = t < axis->taps ? tap_weight(axis, axis->filter, span, t) : 0;
        *tap_of(band, row % BAND_ROWS, t) = {sample_index(axis, false, span.first + min(t, axis->taps - 1)),
                                             weight};
        sum += weight;
    }
    const float share = __frcp_rn(sum);
#pragma unroll 2
    for (int t = 0; t < 2 * input->row_pairs; t++) {
        float *weight = &tap_of(band, row % BAND_ROWS, t)->weight;
        *weight = ARITHMETIC == ROWS_OF_BYTES_ROUNDED
                      ? __int_as_float(__float2int_rn(*weight * share * WHOLE_WEIGHT))
                      : *weight * share * DENORMAL_GAIN;
    }
}

/* `origin` is the source sample that the first of the shared columns stands for. */
DEVICE_FN void weigh_column(float *taps, int line, const scale_plane *plane, int origin, int x)
{
    const scale_axis *axis = &plane->x;
    const tap_span span = taps_of(axis, x);
    taps[0] = __int_as_float(span.first * plane->layout.channels - origin);
    float sum = 0;
#pragma unroll 2
    for (int t = 0; t < axis->taps; t++)
        sum += taps[(t + 1) * line] = tap_weight(axis, axis->filter, span, t);
    const float share = __frcp_rn(sum);
#pragma unroll 2
    for (int t = 0; t < axis->taps; t++)
        taps[(t + 1) * line] *= share;
}

template <row_arithmetic ARITHMETIC>
DEVICE_FN void weigh_tile(const tile *at, const scale_part *part, int p, int origin)
{
    const scale_plane *plane = &part->grid.input[p];
    /* The last threads have the fewest columns. */
    const int row = TILE_THREADS - 1 - threadIdx.x;
    if (row < part->tile_height)
        weigh_row<ARITHMETIC>(at, &plane->y, &part->input[p], row);
#pragma unroll 1
    for (int x = threadIdx.x; x < at->width; x += TILE_THREADS)
        weigh_column(shared_at<float>(part->input[p].column_taps_at) + x, part->tile_width, plane, origin,
                     at->left + x);
}
