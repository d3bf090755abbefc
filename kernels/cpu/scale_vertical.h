/* The CPU scaler's first pass: filters a source plane to the rows of a band, and transposes the result into
 * columns, which are vectors of one sample from each row. */
#pragma once

#include "kernels/cpu/lanes.h"
#include "kernels/cpu/scale_band.h"

enum {
    MOST_PER_WORD = 4,
    MOST_SHARED_ROWS = 16 * LANES,
    PREFETCH_BYTES = 192,
};

/* The samples of one vector of words: part[k] has the kth of each word. */
typedef struct unpacked {
    float_lanes part[MOST_PER_WORD];
} unpacked;

typedef struct vertical_pass {
    const char *data;
    ptrdiff_t pitch;
    int last_row, taps, rows;
    const int *first;    /* For each of the band's rows. */
    const float *weight; /* `taps` for each. */
    int shared_rows;     /* How many source rows to unpack once for the whole band, or 0. */
    unpacked *shared;
} vertical_pass;

LANES_FN vertical_pass plan_vertical(const scale_plane *plane, const tap_table *table, int top,
                                     unpacked *shared)
{
    const int taps = plane->y.taps;
    const int rows = min_int(LANES, table->count - top);
    const int source_rows = table->first[top + rows - 1] + taps - table->first[top];
    const bool worth_sharing = 2 * source_rows <= rows * taps && source_rows <= MOST_SHARED_ROWS;
    return (vertical_pass){
        .data = plane->memory.data,
        .pitch = plane->memory.pitch,
        .last_row = plane->y.size - 1,
        .taps = taps,
        .rows = rows,
        .first = table->first + top,
        .weight = table->weight + (size_t)top * taps,
        .shared_rows = worth_sharing ? source_rows : 0,
        .shared = shared,
    };
}

MATH_FN int samples_per_word(sst_sample sample)
{
    return sample == SST_SAMPLE_U8 ? 4 : sample == SST_SAMPLE_F32 ? 1 : 2;
}

LANES_FN float_lanes unpack_part(sst_sample sample, word_lanes words, int part)
{
    if (sample == SST_SAMPLE_F32)
        return (float_lanes)words;
    const int per_word = samples_per_word(sample);
    const word_lanes codes = words >> bit_in_word(part, per_word) & (sample == SST_SAMPLE_U8 ? 0xFF : 0xFFFF);
    if (sample != SST_SAMPLE_F16)
        return __builtin_convertvector((int_lanes)codes, float_lanes);
    uint32_t halves[LANES];
    float values[LANES];
    memcpy(halves, &codes, sizeof halves);
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = float_from_half((uint16_t)halves[lane]);
    float_lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

LANES_FN word_lanes load_words(const vertical_pass *pass, int row, ptrdiff_t offset, size_t size)
{
    const char *from = pass->data + clamp_int(row, 0, pass->last_row) * pass->pitch + offset;
    /* A band reads more rows at once than the processor's own prefetcher follows. */
    __builtin_prefetch(from + PREFETCH_BYTES);
    word_lanes words = {0};
    memcpy(&words, from, size);
    return words;
}

LANES_FN void filter_shared_rows(unpacked sums[LANES], const vertical_pass *pass, sst_sample sample,
                                 ptrdiff_t offset, size_t size)
{
    const int parts = samples_per_word(sample);
    const int top = pass->first[0];
    for (int row = 0; row < pass->shared_rows; row++) {
        const word_lanes words = load_words(pass, top + row, offset, size);
        UNROLL
        for (int k = 0; k < parts; k++)
            pass->shared[row].part[k] = unpack_part(sample, words, k);
    }
    const float *weight = pass->weight;
    for (int row = 0; row < pass->rows; row++, weight += pass->taps) {
        const unpacked *from = pass->shared + (pass->first[row] - top);
        float_lanes sum[MOST_PER_WORD];
        UNROLL
        for (int k = 0; k < parts; k++)
            sum[k] = from[0].part[k] * weight[0];
        for (int t = 1; t < pass->taps; t++) {
            UNROLL
            for (int k = 0; k < parts; k++)
                sum[k] += from[t].part[k] * weight[t];
        }
        UNROLL
        for (int k = 0; k < parts; k++)
            sums[row].part[k] = sum[k];
    }
}

LANES_FN void filter_separate_rows(unpacked sums[LANES], const vertical_pass *pass, sst_sample sample,
                                   ptrdiff_t offset, size_t size)
{
    const int parts = samples_per_word(sample);
    const float *weight = pass->weight;
    for (int row = 0; row < pass->rows; row++, weight += pass->taps) {
        float_lanes sum[MOST_PER_WORD] = {0};
        for (int t = 0; t < pass->taps; t++) {
            const word_lanes words = load_words(pass, pass->first[row] + t, offset, size);
            UNROLL
            for (int k = 0; k < parts; k++)
                sum[k] += unpack_part(sample, words, k) * weight[t];
        }
        UNROLL
        for (int k = 0; k < parts; k++)
            sums[row].part[k] = sum[k];
    }
}

/* Makes columns of `size` bytes of each row, at most a vector. It writes a whole vector's worth. */
LANES_FN void filter_vector(float_lanes *columns, const vertical_pass *pass, sst_sample sample,
                            ptrdiff_t offset, size_t size)
{
    unpacked sums[LANES];
    if (pass->shared_rows)
        filter_shared_rows(sums, pass, sample, offset, size);
    else
        filter_separate_rows(sums, pass, sample, offset, size);
    if (pass->rows < LANES)
        memset(&sums[pass->rows], 0, (LANES - pass->rows) * sizeof sums[0]);
    const int parts = samples_per_word(sample);
    for (int k = 0; k < parts; k++)
        transpose(columns + k, parts, &sums[0].part[k], MOST_PER_WORD);
}

LANES_FN void filter_samples(float_lanes *columns, vertical_pass pass, sst_sample sample, int first,
                             int count)
{
    const ptrdiff_t sample_size = 4 / samples_per_word(sample);
    const int step = LANES * samples_per_word(sample);
    int done = 0;
    for (; done + step <= count; done += step)
        filter_vector(columns + done, &pass, sample, (first + done) * sample_size, sizeof(word_lanes));
    if (done < count)
        filter_vector(columns + done, &pass, sample, (first + done) * sample_size,
                      (count - done) * sample_size);
}

/* Makes columns of `count` samples of the plane's rows, and may write up to MOST_PER_WORD * LANES more. */
static LANES_TARGET void filter_vertically(float_lanes *columns, const vertical_pass *pass, sst_sample sample,
                                           int first, int count)
{
    switch (sample) {
    case SST_SAMPLE_U8:
        filter_samples(columns, *pass, SST_SAMPLE_U8, first, count);
        break;
    case SST_SAMPLE_U16:
        filter_samples(columns, *pass, SST_SAMPLE_U16, first, count);
        break;
    case SST_SAMPLE_F16:
        filter_samples(columns, *pass, SST_SAMPLE_F16, first, count);
        break;
    default:
        filter_samples(columns, *pass, SST_SAMPLE_F32, first, count);
    }
}
