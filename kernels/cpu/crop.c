/* Copies and fills pieces, in bands of rows. */
#include "kernels/cpu/crop.h"

#include "kernels/cpu/pool.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BAND_BYTES = 256 << 10,
    CACHE_LINE = 64,
    /* More than this would not stay in cache for the next reader anyway. */
    STREAMED_BYTES = 16 << 20,
};

typedef uint32_t chunk __attribute__((vector_size(16)));

typedef struct copy_work {
    const piece *pieces;
    int count;
    code_lanes lanes;
    bool streamed;
    int first_band[MOST_PIECES];
} copy_work;

MATH_FN chunk load_chunk(const uint8_t *from)
{
    chunk value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* A streamed store bypasses the cache, which saves reading the line that it overwrites. `to` is aligned. */
MATH_FN void stream_chunk(uint8_t *to, chunk value)
{
#ifdef __SSE2__
    _mm_stream_si128((__m128i *)to, (__m128i)value);
#else
    memcpy(to, &value, sizeof value);
#endif
}

static void finish_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

MATH_FN chunk source_chunk(const uint8_t *from, int taps, ptrdiff_t across, ptrdiff_t down, code_lanes lanes)
{
    const chunk first = load_chunk(from);
    if (taps == 1)
        return first;
    const chunk last = load_chunk(from + across + down);
    if (taps == 2)
        return MEAN_OF_2(lanes, first, last);
    const chunk second = load_chunk(from + across);
    const chunk third = load_chunk(from + down);
    return MEAN_OF_4(lanes, first, second, third, last);
}

/* Writes bytes `start` to `end` of a row through the cache. The last chunk may overlap the one before. */
MATH_FN void copy_cached(const piece *part, code_lanes lanes, int taps, int row, int start, int end)
{
    const uint8_t *from = part->src + (ptrdiff_t)row * part->src_pitch;
    uint8_t *to = part->dst + (ptrdiff_t)row * part->dst_pitch;
    const int size = (int)sizeof(chunk);
    if (taps == 1) {
        memcpy(to + start, from + start, (size_t)(end - start));
    } else if (end - start < size) {
        for (int offset = start; offset < end; offset += lanes.sample_size)
            copy_piece_sample(part, lanes, row, offset);
    } else {
        for (int offset = start; offset < end; offset += size) {
            const int at = min_int(offset, end - size);
            const chunk value = source_chunk(from + at, taps, part->next_x, piece_bytes_down(part), lanes);
            memcpy(to + at, &value, sizeof value);
        }
    }
}

/* Streams the row's whole cache lines, and meanwhile fetches the next row, which hardware cannot foresee. */
MATH_FN void copy_streamed(const piece *part, code_lanes lanes, int taps, int row)
{
    const uint8_t *from = part->src + (ptrdiff_t)row * part->src_pitch;
    uint8_t *to = part->dst + (ptrdiff_t)row * part->dst_pitch;
    const ptrdiff_t ahead = row + 1 < part->rows ? part->src_pitch + piece_bytes_down(part) : 0;
    int offset = min_int((int)(-(uintptr_t)to % CACHE_LINE), part->row_size);
    copy_cached(part, lanes, taps, row, 0, offset);
    for (; offset + CACHE_LINE <= part->row_size; offset += CACHE_LINE) {
        __builtin_prefetch(from + offset + ahead, 0, 2);
        UNROLL
        for (int i = 0; i < CACHE_LINE; i += (int)sizeof(chunk))
            stream_chunk(to + offset + i,
                         source_chunk(from + offset + i, taps, part->next_x, piece_bytes_down(part), lanes));
    }
    copy_cached(part, lanes, taps, row, offset, part->row_size);
}

MATH_FN void copy_rows(const copy_work *work, piece part, int taps, int first, int end)
{
    const code_lanes lanes = work->lanes;
    for (int row = first; row < end; row++) {
        if (work->streamed)
            copy_streamed(&part, lanes, taps, row);
        else
            copy_cached(&part, lanes, taps, row, 0, part.row_size);
    }
}

static void fill_rows(piece part, int first, int end)
{
    uint8_t *model = part.dst + (ptrdiff_t)first * part.dst_pitch;
    for (int i = 0; i < part.row_size; i++)
        model[i] = (uint8_t)pattern_at(part.pattern, i);
    for (int row = first + 1; row < end; row++)
        memcpy(part.dst + (ptrdiff_t)row * part.dst_pitch, model, (size_t)part.row_size);
}

static int band_rows(const piece *part)
{
    return divide_up(BAND_BYTES, part->row_size);
}

static void copy_band(void *context, int band, int worker)
{
    (void)worker;
    const copy_work *work = context;
    const int index = piece_of_work(work->first_band, work->count, band);
    const piece part = work->pieces[index];
    const int first = (band - work->first_band[index]) * band_rows(&part);
    const int end = min_int(first + band_rows(&part), part.rows);
    if (piece_is_fill(&part))
        fill_rows(part, first, end);
    else if (piece_taps(&part) == 1)
        copy_rows(work, part, 1, first, end);
    else if (piece_taps(&part) == 2)
        copy_rows(work, part, 2, first, end);
    else
        copy_rows(work, part, 4, first, end);
    finish_streaming();
}

void cpu_copy_pieces(const piece *pieces, int count, const sst_frame *src, sst_pool *pool)
{
    copy_work work = {.pieces = pieces, .count = count, .lanes = lanes_of(sst_format_describe(src->format))};
    int bands = 0;
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        work.first_band[i] = bands;
        bands += divide_up(pieces[i].rows, band_rows(&pieces[i]));
        bytes += (int64_t)pieces[i].rows * pieces[i].row_size;
    }
    work.streamed = bytes > STREAMED_BYTES;
    /* Waking a thread takes longer than copying one band. */
    pool_run(bytes > BAND_BYTES ? pool : NULL, copy_band, &work, bands);
}
