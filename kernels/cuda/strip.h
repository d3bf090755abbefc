/* A thread's share of a piece: one aligned 16-byte chunk on each of a few rows. It is built from the two
 * aligned chunks of the source that hold its bytes, so no offset or pitch leaves the fast path. */
#pragma once

#include "kernels/math/piece.h"

#define STRIP_FN static __device__ __forceinline__

enum {
    CHUNK = 16,
    /* Rows are divided from a boundary of this many bytes, so that warps write whole sectors. Rows this far
     * apart are also aligned alike at any pitch, which lets a thread work out its shifts and edges once. */
    SECTOR = 32,
    STRIP_ROWS = 2,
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

MATH_FN int strips_down(const piece *part)
{
    const int band = SECTOR * STRIP_ROWS;
    return part->rows / band * SECTOR + min_int(part->rows % band, SECTOR);
}

STRIP_FN strip strip_at(const piece *part, int across, int down)
{
    strip own;
    own.row = (down & -SECTOR) * STRIP_ROWS + (down & (SECTOR - 1));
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

typedef uint32_t strip_words[STRIP_ROWS][4];

/* Makes ROWS rows of the strip from row `first` on, with all their loads in flight together. */
template <int TAPS, int ROWS>
STRIP_FN void make_rows(strip_words words, const piece *part, code_lanes lanes, strip own, int first)
{
    const uint8_t *from = piece_source(part, own.row) + own.offset;
    chunk_pair pairs[ROWS][TAPS];
    UNROLL
    for (int i = 0; i < ROWS * TAPS; i++) {
        const int r = first + i / TAPS;
        const uint8_t *tap = from + tap_offset(part, i % TAPS);
        pairs[i / TAPS][i % TAPS] =
            load_pair(tap - misalignment(tap) + (ptrdiff_t)r * SECTOR * part->src_pitch, misalignment(tap),
                      own, r == 0 || strip_has_row(part, own, r));
    }
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        uint32_t shifted[4][4] = {};
        UNROLL
        for (int t = 0; t < TAPS; t++)
            shift_pair(shifted[t], pairs[r][t], misalignment(from + tap_offset(part, t)));
        UNROLL
        for (int w = 0; w < 4; w++) {
            const uint32_t tap[4] = {shifted[0][w], shifted[1][w], shifted[2][w], shifted[3][w]};
            words[first + r][w] = mean_of_taps(lanes, tap, TAPS);
        }
    }
}

STRIP_FN void make_strip(strip_words words, const piece *part, code_lanes lanes, strip own)
{
    if (piece_is_fill(part)) {
        UNROLL
        for (int i = 0; i < STRIP_ROWS * 4; i++)
            words[i / 4][i % 4] = (uint32_t)(pattern_at(part->pattern, own.offset) >> i % 2 * 32);
    } else if (piece_taps(part) == 1) {
        make_rows<1, STRIP_ROWS>(words, part, lanes, own, 0);
    } else if (piece_taps(part) == 2) {
        make_rows<2, STRIP_ROWS>(words, part, lanes, own, 0);
    } else {
        UNROLL
        for (int r = 0; r < STRIP_ROWS; r++)
            make_rows<4, 1>(words, part, lanes, own, r);
    }
}

/* Stores the bytes of a chunk that have a bit in `wanted`. */
STRIP_FN void store_part(uint8_t *to, const uint32_t words[4], unsigned wanted)
{
    UNROLL
    for (int i = 0; i < CHUNK; i++)
        if (wanted >> i & 1)
            __stwb(to + i, (uint8_t)(words[i / 4] >> i % 4 * 8));
}

STRIP_FN void store_strip(const strip_words words, const piece *part, strip own)
{
    uint8_t *to = piece_destination(part, own.row) + own.offset;
    const ptrdiff_t step = (ptrdiff_t)SECTOR * part->dst_pitch;
    if (own.end - own.start == CHUNK) {
        UNROLL
        for (int r = 0; r < STRIP_ROWS; r++)
            if (r == 0 || strip_has_row(part, own, r))
                __stwb((uint4 *)(to + r * step),
                       make_uint4(words[r][0], words[r][1], words[r][2], words[r][3]));
        return;
    }
    UNROLL
    for (int r = 0; r < STRIP_ROWS; r++)
        if (r == 0 || strip_has_row(part, own, r))
            store_part(to + r * step, words[r], (1U << own.end) - (1U << own.start));
}
