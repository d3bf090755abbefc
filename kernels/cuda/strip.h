/* A thread's share of a piece: one aligned 16-byte chunk on each of one or two rows. It is built from the two
 * aligned chunks of the source that hold its bytes, so no offset or pitch leaves the fast path. */
#pragma once

#include "kernels/math/piece.h"

#define STRIP_FN static __device__ __forceinline__

enum {
    CHUNK = 16,
    /* Rows are divided from a boundary of this many bytes, so that warps write whole sectors. Rows this far
     * apart are also aligned alike at any pitch, which lets a thread work out its shifts and edges once. */
    SECTOR = 32,
};

typedef struct strip {
    int row;        /* The first; the others follow at steps of SECTOR. */
    int offset;     /* Of the chunk in its row. The first chunk may start before the row. */
    int start, end; /* The chunk's bytes that are in the row. */
} strip;

MATH_FN int strips_across(const piece *part)
{
    const int lead = part->dst_pitch % SECTOR ? SECTOR - 1 : (int)((uintptr_t)part->dst % SECTOR);
    return divide_up(lead + part->row_size, SECTOR) * (SECTOR / CHUNK);
}

/* A second row of four taps would cost more registers than it is worth. */
MATH_FN int strip_rows(const piece *part, int most_rows)
{
    return piece_taps(part) == 4 ? 1 : most_rows;
}

MATH_FN int strips_down(const piece *part, int most_rows)
{
    const int band = SECTOR * strip_rows(part, most_rows);
    return part->rows / band * SECTOR + min_int(part->rows % band, SECTOR);
}

STRIP_FN strip strip_at(const piece *part, int most_rows, int across, int down)
{
    strip own;
    own.row = (down & -SECTOR) * strip_rows(part, most_rows) + (down & (SECTOR - 1));
    const unsigned address = (unsigned)(uintptr_t)part->dst + (unsigned)own.row * part->dst_pitch;
    own.offset = across * CHUNK - (int)(address % SECTOR);
    own.start = max(-own.offset, 0);
    own.end = min(part->row_size - own.offset, (int)CHUNK);
    return own;
}

STRIP_FN bool strip_has_row(const piece *part, strip own, int r)
{
    return r * SECTOR < part->rows - own.row;
}

typedef struct chunk_pair {
    uint4 low, high;
} chunk_pair;

STRIP_FN int misalignment(const uint8_t *address)
{
    return (int)((uintptr_t)address % CHUNK);
}

/* Loads only the aligned chunks that hold a byte that the strip needs. */
STRIP_FN chunk_pair load_pair(const uint8_t *aligned, int shift, strip own, bool wanted)
{
    chunk_pair pair = {};
    if (wanted && shift + own.start < CHUNK)
        pair.low = __ldca((const uint4 *)aligned);
    if (wanted && shift + own.end > CHUNK)
        pair.high = __ldca((const uint4 *)aligned + 1);
    return pair;
}

STRIP_FN void shift_pair(uint32_t out[4], chunk_pair pair, int shift)
{
    uint32_t words[8] = {pair.low.x,  pair.low.y,  pair.low.z,  pair.low.w,
                         pair.high.x, pair.high.y, pair.high.z, pair.high.w};
    UNROLL
    for (int i = 0; i < 6; i++)
        words[i] = shift & 8 ? words[i + 2] : words[i];
    UNROLL
    for (int i = 0; i < 5; i++)
        words[i] = shift & 4 ? words[i + 1] : words[i];
    UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = __funnelshift_r(words[i], words[i + 1], shift * 8);
}

STRIP_FN uint32_t word_at(const uint32_t words[4], int byte)
{
    return byte & 8 ? (byte & 4 ? words[3] : words[2]) : (byte & 4 ? words[1] : words[0]);
}

/* Stores the strip's part of a chunk on the end of a row, in words where it can: each store costs L2 as much
 * as a whole sector. */
STRIP_FN void store_part(uint8_t *to, const uint32_t words[4], strip own)
{
    UNROLL
    for (int w = 0; w < 4; w++)
        if (own.start <= 4 * w && 4 * w + 4 <= own.end)
            __stwb((uint32_t *)to + w, words[w]);
    const int head_end = min((own.start + 3) & -4, own.end);
    const int tail_start = max(own.end & -4, head_end);
    const uint32_t head = word_at(words, own.start) >> (own.start & 3) * 8;
    const uint32_t tail = word_at(words, tail_start);
    UNROLL
    for (int b = 0; b < 3; b++) {
        if (own.start + b < head_end)
            __stwb(to + own.start + b, (uint8_t)(head >> 8 * b));
        if (tail_start + b < own.end)
            __stwb(to + tail_start + b, (uint8_t)(tail >> 8 * b));
    }
}

template <int ROWS> STRIP_FN void store_strip(const uint32_t words[ROWS][4], const piece *part, strip own)
{
    uint8_t *to = piece_destination(part, own.row) + own.offset;
    const ptrdiff_t step = (ptrdiff_t)SECTOR * part->dst_pitch;
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        if (r > 0 && !strip_has_row(part, own, r))
            break;
        if (own.end - own.start == CHUNK)
            __stwb((uint4 *)(to + r * step), make_uint4(words[r][0], words[r][1], words[r][2], words[r][3]));
        else
            store_part(to + r * step, words[r], own);
    }
}

template <int ROWS> STRIP_FN void fill_strip(const piece *part, strip own)
{
    uint32_t words[ROWS][4];
    UNROLL
    for (int i = 0; i < ROWS * 4; i++)
        words[i / 4][i % 4] = (uint32_t)(pattern_at(part->pattern, own.offset) >> i % 2 * 32);
    store_strip<ROWS>(words, part, own);
}

/* All the loads come first, so that they are in flight together. */
template <int TAPS, int ROWS> STRIP_FN void copy_strip(const piece *part, code_lanes lanes, strip own)
{
    const uint8_t *from = piece_source(part, own.row) + own.offset;
    chunk_pair pairs[ROWS][TAPS];
    UNROLL
    for (int i = 0; i < ROWS * TAPS; i++) {
        const int r = i / TAPS;
        const uint8_t *tap = from + tap_offset(part, i % TAPS);
        pairs[r][i % TAPS] = load_pair(tap - misalignment(tap) + (ptrdiff_t)r * SECTOR * part->src_pitch,
                                       misalignment(tap), own, r == 0 || strip_has_row(part, own, r));
    }
    uint32_t words[ROWS][4];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        uint32_t shifted[4][4] = {};
        UNROLL
        for (int t = 0; t < TAPS; t++)
            shift_pair(shifted[t], pairs[r][t], misalignment(from + tap_offset(part, t)));
        UNROLL
        for (int w = 0; w < 4; w++) {
            const uint32_t tap[4] = {shifted[0][w], shifted[1][w], shifted[2][w], shifted[3][w]};
            words[r][w] = mean_of_taps(lanes, tap, TAPS);
        }
    }
    store_strip<ROWS>(words, part, own);
}

template <int MOST_ROWS> STRIP_FN void write_strip(const piece *part, code_lanes lanes, strip own)
{
    if (!strip_has_row(part, own, 0) || own.start >= own.end)
        return;
    if (piece_is_fill(part))
        fill_strip<MOST_ROWS>(part, own);
    else if (piece_taps(part) == 1)
        copy_strip<1, MOST_ROWS>(part, lanes, own);
    else if (piece_taps(part) == 2)
        copy_strip<2, MOST_ROWS>(part, lanes, own);
    else
        copy_strip<4, 1>(part, lanes, own);
}
