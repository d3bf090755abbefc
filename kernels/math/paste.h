/* What an insert with a mask or an alpha test makes of a pixel. */
#pragma once

#include "kernels/math/piece.h"
#include <stitchstage/frame.h>

enum {
    FULL_MASK = 255,
    /* Each plane: two runs a direction, and for chroma the window's last sample apart. */
    MOST_PASTED_PIECES = SST_MAX_PLANES * 3 * 3,
};

/* A piece, and where it comes from in a frame. */
typedef struct located_piece {
    piece part;
    int plane;
    int x, y;    /* The source pixel that its first element goes with. */
    int columns; /* In elements. */
} located_piece;

typedef struct paste_job {
    sst_format_info format;
    const uint8_t *mask; /* Or NULL. */
    int mask_pitch, mask_width, mask_height;
    bool alpha_test;
    int count;
    located_piece pieces[MOST_PASTED_PIECES];
} paste_job;

MATH_FN int mask_at(const paste_job *job, int x, int y)
{
    return job->mask[(ptrdiff_t)y * job->mask_pitch + x];
}

/* The mean of the mask over an element's pixels, in 0..1. */
MATH_FN float element_weight(const paste_job *job, const located_piece *at, int column, int row)
{
    const sst_plane_info *plane = &job->format.plane[at->plane];
    const int left = at->x + (column << plane->shift_x);
    const int top = at->y + (row << plane->shift_y);
    int sum = mask_at(job, left, top);
    if (plane->shift_x) {
        const int right = min_int(left + 1, job->mask_width - 1);
        const int bottom = min_int(top + plane->shift_y, job->mask_height - 1);
        sum += mask_at(job, right, top) + mask_at(job, left, bottom) + mask_at(job, right, bottom);
    } else {
        sum *= 4;
    }
    return sum == 4 * FULL_MASK ? 1.0F : (float)sum * (1.0F / (4 * FULL_MASK));
}

/* A weight of 0 or 1 ignores the other side, even if that is NaN. */
MATH_FN float mix_by_weight(float under, float over, float weight)
{
    return weight == 1.0F ? over : weight == 0.0F ? under : under + weight * (over - under);
}

/* Blends one element by the mask. `sample` repeats the job's, as a constant. */
MATH_FN void blend_element(const paste_job *job, const located_piece *at, sst_sample sample, int column,
                           int row)
{
    sst_format_info format = job->format;
    format.sample = sample;
    format.sample_size = sample == SST_SAMPLE_U8 ? 1 : sample == SST_SAMPLE_F32 ? 4 : 2;
    const int channels = job->format.plane[at->plane].channels;
    const int offset = column * channels * format.sample_size;
    const uint8_t *from = at->part.src + (ptrdiff_t)row * at->part.src_pitch + offset;
    uint8_t *to = at->part.dst + (ptrdiff_t)row * at->part.dst_pitch + offset;
    const float weight = element_weight(job, at, column, row);
    const float code_per_step = sample == SST_SAMPLE_U16 ? 1.0F / (float)(1 << format.bit_shift) : 1.0F;

    float mixed[4] = {0};
    UNROLL
    for (int c = 0; c < 4; c++) {
        if (c >= channels)
            break;
        const float over =
            sample_is_float(sample)
                ? load_sample(sample, from, c)
                : (float)piece_code(&at->part, lanes_of(&format), from + (ptrdiff_t)c * format.sample_size);
        mixed[c] = mix_by_weight(load_sample(sample, to, c), over, weight) * code_per_step;
    }
    UNROLL
    for (int c = 0; c < 4; c++)
        if (c < channels)
            store_code(&format, to, c, mixed[c]);
}

/* The alpha test on pixels of four `bits`-bit codes with alpha on top. `mask` is negative if there is none.
 */
MATH_FN uint64_t alpha_tested(uint64_t under, uint64_t over, int mask, int bits)
{
    const uint32_t largest = (1U << bits) - 1;
    if (!(over >> (4 * bits - 1)))
        return under;
    if (mask < 0)
        return over;
    if (!(under >> 3 * bits))
        return mask ? over : under;
    uint64_t mixed = (uint64_t)largest << 3 * bits;
    UNROLL
    for (int c = 0; c < 3; c++) {
        const uint32_t sum = (uint32_t)mask * ((uint32_t)(over >> c * bits) & largest) +
                             (uint32_t)(FULL_MASK - mask) * ((uint32_t)(under >> c * bits) & largest);
        mixed |= (uint64_t)(sum / FULL_MASK) << c * bits;
    }
    return mixed;
}

/* Applies the alpha test to one pixel of RGBA, BGRA or RGBA64, which may lie at any address. */
MATH_FN void alpha_test_pixel(const paste_job *job, const located_piece *at, int bits, int column, int row)
{
    const size_t size = (size_t)bits / 2;
    const uint8_t *from = at->part.src + (ptrdiff_t)row * at->part.src_pitch + column * size;
    uint8_t *to = at->part.dst + (ptrdiff_t)row * at->part.dst_pitch + column * size;
    const int mask = job->mask ? mask_at(job, at->x + column, at->y + row) : -1;
    uint64_t over = 0;
    uint64_t under = 0;
    memcpy(&over, from, size);
    memcpy(&under, to, size);
    const uint64_t result = alpha_tested(under, over, mask, bits);
    memcpy(to, &result, size);
}

/* `sample` and `alpha_test` repeat the job's, as constants. */
MATH_FN void paste_element(const paste_job *job, const located_piece *at, sst_sample sample, bool alpha_test,
                           int column, int row)
{
    if (alpha_test)
        alpha_test_pixel(job, at, sample == SST_SAMPLE_U8 ? 8 : 16, column, row);
    else
        blend_element(job, at, sample, column, row);
}
