/* Copies and fills pieces, in bands of rows. */
#include "kernels/cpu/crop.h"

#include "kernels/cpu/vector.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BAND_BYTES = 256 << 10,
    LINE = 64,
    LINE_WORDS = LINE / 4,
    /* How far ahead rows are fetched. The processor foresees the next line, but not the next row. */
    PREFETCHED_BYTES = 4096,
    /* More than this would not stay in cache for the next reader anyway. */
    STREAMED_BYTES = 8 << 20,
};

typedef struct copy_work {
    const piece *pieces;
    int count;
    code_lanes lanes;
    bool streamed;
    int first_band[MOST_PIECES];
} copy_work;

/* A streamed store bypasses the cache, which saves reading the line that it overwrites. `to` is aligned. */
MATH_FN void stream_line(uint8_t *to, const uint32_t line[LINE_WORDS])
{
#ifdef __SSE2__
    UNROLL
    for (int i = 0; i < LINE / 16; i++)
        _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)line + i));
#else
    memcpy(to, line, LINE);
#endif
}

MATH_FN void finish_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

MATH_FN void make_line(uint32_t line[LINE_WORDS], const piece *part, code_lanes lanes, int taps,
                       const uint8_t *from)
{
    for (ptrdiff_t w = 0; w < LINE_WORDS; w++) {
        uint32_t tap[4] = {0};
        UNROLL
        for (int t = 0; t < taps; t++)
            memcpy(&tap[t], from + tap_offset(part, t) + 4 * w, 4);
        line[w] = mean_of_taps(lanes, tap, taps);
    }
}

/* Copies a row of a line or more, while it fetches the one `ahead` rows further down. */
MATH_FN void copy_row(const piece *part, code_lanes lanes, int taps, bool streamed, int row, int ahead)
{
    const uint8_t *from = piece_source(part, row);
    uint8_t *to = piece_destination(part, row);
    const uint8_t *next_from = piece_source(part, row + ahead + max_int(part->next_y, 0));
    const uint8_t *next_to = piece_destination(part, row + ahead);
    const int last = part->row_size - LINE;
    uint32_t line[LINE_WORDS];

    int offset = (int)(-(uintptr_t)to % LINE);
    if (offset) {
        __builtin_prefetch(next_from, 0, 2);
        __builtin_prefetch(next_to, 1, 2);
        make_line(line, part, lanes, taps, from);
        memcpy(to, line, (size_t)offset);
    }
    for (; offset <= last; offset += LINE) {
        __builtin_prefetch(next_from + offset + LINE - 1, 0, 2);
        make_line(line, part, lanes, taps, from + offset);
        if (streamed) {
            stream_line(to + offset, line);
        } else {
            __builtin_prefetch(next_to + offset, 1, 2);
            memcpy(to + offset, line, LINE);
        }
    }
    __builtin_prefetch(next_from, 0, 2);
    if (offset < part->row_size) {
        __builtin_prefetch(next_from + part->row_size - 1, 0, 2);
        __builtin_prefetch(next_to + part->row_size - 1, 1, 2);
        make_line(line, part, lanes, taps, from + last);
        memcpy(to + offset, (const uint8_t *)line + offset - last, (size_t)(part->row_size - offset));
    }
}

MATH_FN void copy_rows(const copy_work *work, piece part, int taps, int first, int end)
{
    const code_lanes lanes = work->lanes;
    for (int row = first; row < end; row++) {
        const int ahead = min_int(divide_up(PREFETCHED_BYTES, part.row_size), part.rows - 1 - row);
        if (work->streamed)
            copy_row(&part, lanes, taps, true, row, ahead);
        else
            copy_row(&part, lanes, taps, false, row, ahead);
    }
}

static void copy_narrow_rows(piece part, code_lanes lanes, int first, int end)
{
    for (int row = first; row < end; row++) {
        if (piece_taps(&part) == 1)
            memcpy(piece_destination(&part, row), piece_source(&part, row), (size_t)part.row_size);
        else
            for (int offset = 0; offset < part.row_size; offset += lanes.sample_size)
                copy_piece_sample(&part, lanes, row, offset);
    }
}

static void fill_rows(piece part, int first, int end)
{
    uint8_t *model = piece_destination(&part, first);
    for (int i = 0; i < part.row_size; i++)
        model[i] = (uint8_t)pattern_at(part.pattern, i);
    for (int row = first + 1; row < end; row++)
        memcpy(piece_destination(&part, row), model, (size_t)part.row_size);
}

static int band_rows(const piece *part)
{
    return divide_up(BAND_BYTES, part->row_size);
}

MATH_FN void copy_band(void *context, int band, int worker)
{
    (void)worker;
    const copy_work *work = context;
    const int index = piece_of_work(work->first_band, work->count, band);
    const piece part = work->pieces[index];
    const int first = (band - work->first_band[index]) * band_rows(&part);
    const int end = min_int(first + band_rows(&part), part.rows);
    if (piece_is_fill(&part))
        fill_rows(part, first, end);
    else if (part.row_size < LINE)
        copy_narrow_rows(part, work->lanes, first, end);
    else if (piece_taps(&part) == 1)
        copy_rows(work, part, 1, first, end);
    else if (piece_taps(&part) == 2)
        copy_rows(work, part, 2, first, end);
    else
        copy_rows(work, part, 4, first, end);
    finish_streaming();
}

VECTOR_TASK(copy_task, copy_band)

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
    pool_run(bytes > BAND_BYTES ? pool : NULL, copy_task, &work, bands);
}
