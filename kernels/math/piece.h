/* Pieces: the rectangles of one plane that a crop or an insert comes down to, and what their samples are. */
#pragma once

#include "kernels/math/sample.h"

/* The most that a back end takes at once. */
enum { MOST_PIECES = 352 };

/* No seam or edge runs through a piece, so the back ends need not know of any. */
typedef struct piece {
    uint8_t *dst;
    union {
        const uint8_t *src;
        uint64_t pattern; /* The bytes that a fill repeats from the start of each row. */
    };
    int dst_pitch, src_pitch; /* A fill has a `src_pitch` of 0. */
    int row_size;
    /* Chroma that lies between source samples is the mean of the one at `src` and those this many bytes
     * across and rows down. Otherwise both are 0. */
    int next_x;
    int16_t next_y;
    uint16_t rows;
} piece;

MATH_FN bool piece_is_fill(const piece *part)
{
    return part->src_pitch == 0;
}

/* How many source samples make one of the destination. */
MATH_FN int piece_taps(const piece *part)
{
    return (part->next_x ? 2 : 1) * (part->next_y ? 2 : 1);
}

MATH_FN ptrdiff_t piece_bytes_down(const piece *part)
{
    return (ptrdiff_t)part->next_y * part->src_pitch;
}

/* The eight bytes of a fill from `offset` in a row, on a little-endian machine. */
MATH_FN uint64_t pattern_at(uint64_t pattern, int offset)
{
    const int bits = (offset & 7) * 8;
    return pattern >> bits | pattern << (-bits & 63);
}

/* Where an integer format's codes lie in 32 bits, so that one operation serves several samples. */
typedef struct code_lanes {
    uint32_t lowest, upper; /* The lowest bit of each code, and its other bits. */
    int sample_size;
} code_lanes;

MATH_FN code_lanes lanes_of(const sst_format_info *format)
{
    const uint32_t lowest = format->sample_size == 1 ? 0x01010101U : 0x00010001U << format->bit_shift;
    const code_lanes lanes = {lowest, lowest * (uint32_t)(largest_code(format) - 1), format->sample_size};
    return lanes;
}

/* Macros, so that the CPU can apply them to vectors. No sum leaves its lane. */
#define HALF_DIFFERENCE(lanes, a, b) ((((a) ^ (b)) & (lanes).upper) >> 1)
#define MEAN_DOWN(lanes, a, b) (((a) & (b) & ((lanes).lowest | (lanes).upper)) + HALF_DIFFERENCE(lanes, a, b))

/* (a + b + 1) / 2 in each lane. */
#define MEAN_OF_2(lanes, a, b)                                                                               \
    ((((a) | (b)) & ((lanes).lowest | (lanes).upper)) - HALF_DIFFERENCE(lanes, a, b))

/* (a + b + c + d + 2) / 4 in each lane: the halves that two pairs lose count only if both lose one. */
#define MEAN_OF_4(lanes, a, b, c, d)                                                                         \
    MEAN_OF_2(lanes, MEAN_DOWN(lanes, a, b),                                                                 \
              MEAN_DOWN(lanes, c, d) + (((a) ^ (b)) & ((c) ^ (d)) & (lanes).lowest))

MATH_FN uint32_t stored_code(int sample_size, const uint8_t *sample)
{
    return sample_size == 1 ? *sample : *(const uint16_t *)sample;
}

/* What an 8- or 16-bit piece makes of its source sample at `from`, as it is stored. */
MATH_FN uint32_t piece_code(const piece *part, code_lanes lanes, const uint8_t *from)
{
    const uint32_t first = stored_code(lanes.sample_size, from);
    if (piece_taps(part) == 1)
        return first;
    const uint8_t *below = from + piece_bytes_down(part);
    const uint32_t second = stored_code(lanes.sample_size, from + part->next_x);
    const uint32_t third = stored_code(lanes.sample_size, below);
    const uint32_t fourth = stored_code(lanes.sample_size, below + part->next_x);
    return MEAN_OF_4(lanes, first, second, third, fourth);
}

/* Writes the sample `offset` bytes into a row of a piece that is no fill. */
MATH_FN void copy_piece_sample(const piece *part, code_lanes lanes, int row, int offset)
{
    const uint8_t *from = part->src + (ptrdiff_t)row * part->src_pitch + offset;
    uint8_t *to = part->dst + (ptrdiff_t)row * part->dst_pitch + offset;
    if (lanes.sample_size == 1)
        *to = (uint8_t)piece_code(part, lanes, from);
    else if (lanes.sample_size == 2)
        *(uint16_t *)to = (uint16_t)piece_code(part, lanes, from);
    else
        *(uint32_t *)to = *(const uint32_t *)from;
}

/* Work is numbered piece after piece, and `first` holds each one's first number. Finds the piece of `number`.
 */
MATH_FN int piece_of_work(const int *first, int count, int number)
{
    int low = 0;
    while (count > 1) {
        const int half = count >> 1;
        low += first[low + half] <= number ? half : 0;
        count -= half;
    }
    return low;
}
