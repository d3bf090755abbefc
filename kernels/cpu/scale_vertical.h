/* The CPU scaler's first pass: filters a source plane to the rows of a band, and transposes the result into
 * columns, which are vectors of one sample from each row. */
#pragma once

#include "kernels/cpu/lanes.h"
#include "kernels/cpu/scale_band.h"

enum {
    PARTS = 4,
    COLUMN_STEP = PARTS * LANES, /* Samples of a row that are filtered together. */
    MOST_SHARED_ROWS = 16 * LANES,
};

/* A step of one row. A vector of words unpacks to the first sample of each word, then the second, and so on.
 */
typedef struct unpacked {
    float_lanes part[PARTS];
} unpacked;

typedef struct vertical_pass {
    sst_plane plane;
    int last_row, taps, rows;
    const int *first;    /* For each of the band's rows. */
    const float *weight; /* `taps` for each. */
    int shared_rows;     /* How many source rows to unpack once for the whole band, or 0. */
    unpacked *shared;
    const char *row[MOST_SHARED_ROWS]; /* The shared rows or, with one tap, the band's. */
} vertical_pass;

MATH_FN const char *source_row(const vertical_pass *pass, int row)
{
    return (const char *)pass->plane.data + clamp_int(row, 0, pass->last_row) * pass->plane.pitch;
}

MATH_FN void plan_vertical(vertical_pass *pass, sst_plane plane, const tap_table *table, int top,
                           unpacked *shared)
{
    pass->plane = plane;
    pass->last_row = table->axis.size - 1;
    pass->taps = table->axis.taps;
    pass->rows = min_int(LANES, table->count - top);
    pass->first = table->first + top;
    pass->weight = table->weight + (size_t)top * pass->taps;
    pass->shared = shared;
    const int reach = pass->first[pass->rows - 1] + pass->taps - pass->first[0];
    pass->shared_rows = reach < pass->rows * pass->taps && reach <= MOST_SHARED_ROWS ? reach : 0;
    for (int r = 0; r < pass->shared_rows; r++)
        pass->row[r] = source_row(pass, pass->first[0] + r);
    for (int r = 0; pass->taps == 1 && r < LANES; r++)
        pass->row[r] = source_row(pass, pass->first[min_int(r, pass->rows - 1)]);
}

LANES_FN float_lanes unpack_part(sst_sample sample, word_lanes words, int part)
{
    if (sample == SST_SAMPLE_F32)
        return (float_lanes)words;
    const int per_word = samples_per_word(sample);
    const word_lanes codes = words >> bit_in_word(part, per_word) & (sample == SST_SAMPLE_U8 ? 0xFF : 0xFFFF);
    if (sample != SST_SAMPLE_F16)
        return __builtin_convertvector((int_lanes)codes, float_lanes);
    const each_lane halves = {.words = codes};
    each_lane values;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        values.value[lane] = float_from_half((uint16_t)halves.word[lane]);
    return values.floats;
}

/* The bytes of each row that a step takes: fewer than a whole step at the end of the row. */
typedef struct byte_span {
    ptrdiff_t offset, size;
} byte_span;

LANES_FN word_lanes load_words(const char *row, byte_span span, int vector)
{
    const ptrdiff_t skipped = vector * (ptrdiff_t)sizeof(word_lanes);
    const char *from = row + span.offset + skipped;
    if (span.size - skipped >= (ptrdiff_t)sizeof(word_lanes))
        return *(const unaligned_lanes *)from;
    word_lanes words = {0};
    if (span.size > skipped)
        memcpy(&words, from, span.size - skipped);
    return words;
}

/* Called between bits of arithmetic: a burst of prefetches would stall as the loads themselves do. */
LANES_FN void prefetch_row(const char *row, byte_span span)
{
    for (ptrdiff_t done = 0; done < span.size; done += CACHE_LINE)
        __builtin_prefetch(row + span.offset + done + STEPS_AHEAD * span.size);
}

LANES_FN void unpack_row(float_lanes part[PARTS], sst_sample sample, const char *row, byte_span span)
{
    const int per_word = samples_per_word(sample);
    UNROLL
    for (int v = 0; v < PARTS / per_word; v++) {
        const word_lanes words = load_words(row, span, v);
        UNROLL
        for (int k = 0; k < per_word; k++)
            part[v * per_word + k] = unpack_part(sample, words, k);
    }
}

LANES_FN void add_shared_rows(unpacked *restrict sums, const vertical_pass *pass, int taps, byte_span span)
{
    const int top = pass->first[0];
    const float *weight = pass->weight;
    for (int row = 0; row < pass->rows; row++, weight += taps) {
        for (int r = row; r < pass->shared_rows / 2; r += LANES)
            prefetch_row(pass->row[r], span);
        const unpacked *from = pass->shared + (pass->first[row] - top);
        float_lanes sum[PARTS];
        UNROLL
        for (int k = 0; k < PARTS; k++)
            sum[k] = from[0].part[k] * weight[0];
#pragma GCC unroll 5
        for (int t = 1; t < taps; t++) {
            UNROLL
            for (int k = 0; k < PARTS; k++)
                sum[k] += from[t].part[k] * weight[t];
        }
        UNROLL
        for (int k = 0; k < PARTS; k++)
            sums[row].part[k] = sum[k];
    }
}

LANES_FN void filter_shared_rows(unpacked sums[LANES], const vertical_pass *pass, byte_span span)
{
    if (pass->taps == 2)
        add_shared_rows(sums, pass, 2, span);
    else if (pass->taps == 4)
        add_shared_rows(sums, pass, 4, span);
    else if (pass->taps == 6)
        add_shared_rows(sums, pass, 6, span);
    else
        add_shared_rows(sums, pass, pass->taps, span);
}

LANES_FN void filter_separate_rows(unpacked sums[LANES], const vertical_pass *pass, sst_sample sample,
                                   byte_span span)
{
    const float *weight = pass->weight;
    for (int row = 0; row < pass->rows; row++, weight += pass->taps) {
        float_lanes sum[PARTS] = {0};
        for (int t = 0; t < pass->taps; t++) {
            float_lanes part[PARTS];
            const char *from = source_row(pass, pass->first[row] + t);
            prefetch_row(from, span);
            unpack_row(part, sample, from, span);
            UNROLL
            for (int k = 0; k < PARTS; k++)
                sum[k] += part[k] * weight[t];
        }
        UNROLL
        for (int k = 0; k < PARTS; k++)
            sums[row].part[k] = sum[k];
    }
}

/* With nothing to filter, words can be transposed before they are unpacked, when they are fewer. */
LANES_FN void copy_step(float_lanes *columns, const vertical_pass *pass, sst_sample sample, byte_span span)
{
    const int per_word = samples_per_word(sample);
    for (int v = 0; v < PARTS / per_word; v++) {
        float_lanes words[LANES];
        UNROLL
        for (int row = 0; row < LANES; row++)
            words[row] = (float_lanes)load_words(pass->row[row], span, v);
        transpose(words, 1, words, 1);
        UNROLL
        for (int w = 0; w < LANES; w++) {
            __builtin_prefetch(pass->row[w] + span.offset + v * sizeof words[0] + STEPS_AHEAD * span.size);
            UNROLL
            for (int k = 0; k < per_word; k++)
                *columns++ = unpack_part(sample, (word_lanes)words[w], k);
        }
    }
}

LANES_FN void filter_step(float_lanes *columns, const vertical_pass *pass, sst_sample sample, byte_span span)
{
    unpacked sums[LANES];
    if (pass->shared_rows) {
        unpacked *shared = pass->shared;
        for (int row = 0, rows = pass->shared_rows; row < rows; row++)
            unpack_row(shared[row].part, sample, pass->row[row], span);
        filter_shared_rows(sums, pass, span);
    } else {
        filter_separate_rows(sums, pass, sample, span);
    }
    if (pass->rows < LANES)
        memset(&sums[pass->rows], 0, (LANES - pass->rows) * sizeof sums[0]);
    const int per_word = samples_per_word(sample);
    for (ptrdiff_t k = 0; k < PARTS; k++) {
        for (ptrdiff_t r = pass->shared_rows / 2 + k; r < pass->shared_rows; r += PARTS)
            prefetch_row(pass->row[r], span);
        transpose(columns + (k - k % per_word) * LANES + k % per_word, per_word, &sums[0].part[k], PARTS);
    }
}

LANES_FN void make_step(float_lanes *columns, const vertical_pass *pass, sst_sample sample, int first,
                        int count)
{
    const ptrdiff_t sample_size = 4 / samples_per_word(sample);
    const byte_span span = {first * sample_size, count * sample_size};
    if (pass->taps == 1)
        copy_step(columns, pass, sample, span);
    else
        filter_step(columns, pass, sample, span);
}

LANES_FN void make_steps(float_lanes *columns, const vertical_pass *pass, sst_sample sample, int first,
                         int count)
{
    int done = 0;
    for (; done + COLUMN_STEP <= count; done += COLUMN_STEP)
        make_step(columns + done, pass, sample, first + done, COLUMN_STEP);
    if (done < count)
        make_step(columns + done, pass, sample, first + done, count - done);
}

/* Makes columns of `count` samples of the plane's rows, and writes on to the end of the last step. */
TARGET_FN void filter_vertically(float_lanes *columns, const vertical_pass *pass, sst_sample sample,
                                 int first, int count)
{
    switch (sample) {
    case SST_SAMPLE_U8:
        make_steps(columns, pass, SST_SAMPLE_U8, first, count);
        break;
    case SST_SAMPLE_U16:
        make_steps(columns, pass, SST_SAMPLE_U16, first, count);
        break;
    case SST_SAMPLE_F16:
        make_steps(columns, pass, SST_SAMPLE_F16, first, count);
        break;
    default:
        make_steps(columns, pass, SST_SAMPLE_F32, first, count);
    }
}
