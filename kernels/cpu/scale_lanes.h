/* Scales a band from left to right, a tile at a time. After the vertical pass every vector is a column, so
 * the horizontal filter needs no gather whatever the ratio, and everything stays in the first-level cache. */
#pragma once

#include "kernels/cpu/scale_vertical.h"

enum {
    COLUMN_STEP = MOST_PER_WORD * LANES, /* The most columns that one vector of the source makes. */
    TILE_WIDTH = COLUMN_STEP,
    TILE_VALUES = TILE_WIDTH * LANES,
    MOST_COLUMNS_AT_ONCE = 192,
    COLUMN_ROOM = MOST_COLUMNS_AT_ONCE + 2 * COLUMN_STEP,
};

/* A sliding window on the columns of one source plane. Samples are counted on past the plane's edges. */
typedef struct column_stream {
    float_lanes column[COLUMN_ROOM + COLUMN_STEP];
    int begin, end;
    int channels, row_samples;
    bool wrap;
    sst_sample sample;
    vertical_pass vertical;
} column_stream;

/* One component of a tile, column by column. */
typedef union tile_values {
    float_lanes column[TILE_WIDTH];
    float value[TILE_VALUES];
    uint32_t bits[TILE_VALUES];
} tile_values;

typedef struct band_scratch {
    _Alignas(SCRATCH_ALIGNMENT) tile_values tile[4];
    column_stream stream[SST_MAX_PLANES];
    unpacked shared[MOST_SHARED_ROWS];
} band_scratch;

/* Appends at least `wanted` columns, unless an edge of the plane comes first. */
static LANES_TARGET void append_columns(column_stream *stream, int wanted)
{
    float_lanes *to = stream->column + (stream->end - stream->begin);
    const int channels = stream->channels;
    const int at = stream->wrap ? wrap_index(stream->end, stream->row_samples) : stream->end;
    int count = 0;
    if (at >= 0 && at < stream->row_samples) {
        count = min_int(divide_up(wanted, COLUMN_STEP) * COLUMN_STEP, stream->row_samples - at);
        filter_vertically(to, &stream->vertical, stream->sample, at, count);
    } else {
        count = divide_up(at < 0 ? min_int(wanted, -at) : wanted, channels) * channels;
        filter_vertically(to, &stream->vertical, stream->sample, at < 0 ? 0 : stream->row_samples - channels,
                          channels);
        for (int i = channels; i < count; i++)
            to[i] = to[i - channels];
    }
    stream->end += count;
}

/* The columns of `pixels` source pixels, which come to at most MOST_COLUMNS_AT_ONCE. */
LANES_FN const float_lanes *columns_at(column_stream *stream, int first_pixel, int pixels)
{
    const int first = first_pixel * stream->channels;
    const int end = first + pixels * stream->channels;
    if (first < stream->begin || first >= stream->end) {
        stream->begin = stream->end = first;
    } else if (end > stream->end && end + COLUMN_STEP > stream->begin + COLUMN_ROOM) {
        memmove(stream->column, stream->column + (first - stream->begin),
                (stream->end - first) * sizeof(float_lanes));
        stream->begin = first;
    }
    while (stream->end < end)
        append_columns(stream, end - stream->end);
    return stream->column + (first - stream->begin);
}

LANES_FN void add_taps(float_lanes sum[4], const float_lanes *columns, const float *weight, int channels,
                       int taps)
{
#pragma GCC unroll 2
    for (int t = 0; t < taps; t++, columns += channels) {
        UNROLL
        for (int c = 0; c < channels; c++)
            sum[c] += columns[c] * weight[t];
    }
}

/* Filters `count` pixels from `x` on, whose taps all lie in `columns`. */
LANES_FN void filter_run(float_lanes *const to[4], const float_lanes *columns, const tap_table *table, int x,
                         int count, int channels, int taps)
{
    const int *first = table->first + x;
    const int origin = first[0];
    const float *weight = table->weight + (size_t)x * taps;
    for (int i = 0; i < count; i++, weight += taps) {
        const float_lanes *from = columns + (ptrdiff_t)(first[i] - origin) * channels;
        float_lanes sum[4];
        UNROLL
        for (int c = 0; c < channels; c++)
            sum[c] = from[c] * weight[0];
        add_taps(sum, from + channels, weight + 1, channels, taps - 1);
        UNROLL
        for (int c = 0; c < channels; c++)
            to[c][i] = sum[c];
    }
}

/* Filters a pixel whose taps may not fit the stream at once. */
LANES_FN void filter_in_pieces(float_lanes *const to[4], column_stream *stream, const tap_table *table, int x,
                               int channels)
{
    const int taps = table->axis.taps;
    const int piece = MOST_COLUMNS_AT_ONCE / channels;
    for (int c = 0; c < channels; c++)
        *to[c] = (float_lanes){0};
    for (int t = 0; t < taps; t += piece) {
        const int count = min_int(piece, taps - t);
        float_lanes sum[4] = {0};
        add_taps(sum, columns_at(stream, table->first[x] + t, count), table->weight + (size_t)x * taps + t,
                 channels, count);
        for (int c = 0; c < channels; c++)
            *to[c] += sum[c];
    }
}

LANES_FN void filter_channels(tile_values tile[4], column_stream *stream, const sst_plane_info *layout,
                              const tap_table *table, int left, int width, int channels)
{
    const int taps = table->axis.taps;
    const int spare = MOST_COLUMNS_AT_ONCE / channels - taps;
    int count = 1;
    for (int done = 0; done < width; done += count) {
        const int x = left + done;
        float_lanes *to[4];
        UNROLL
        for (int c = 0; c < channels; c++)
            to[c] = tile[layout->component[c]].column + done;
        if (spare < 0) {
            filter_in_pieces(to, stream, table, x, channels);
            continue;
        }
        for (count = width - done; table->first[x + count - 1] - table->first[x] > spare;)
            count = (count + 1) / 2;
        const float_lanes *columns =
            columns_at(stream, table->first[x], table->first[x + count - 1] - table->first[x] + taps);
        if (taps == 1)
            filter_run(to, columns, table, x, count, channels, 1);
        else if (taps == 2)
            filter_run(to, columns, table, x, count, channels, 2);
        else if (taps == 4)
            filter_run(to, columns, table, x, count, channels, 4);
        else if (taps == 6)
            filter_run(to, columns, table, x, count, channels, 6);
        else
            filter_run(to, columns, table, x, count, channels, taps);
    }
}

static LANES_TARGET void filter_horizontally(tile_values tile[4], column_stream *stream,
                                             const sst_plane_info *layout, const tap_table *table, int left,
                                             int width)
{
    switch (layout->channels) {
    case 1:
        filter_channels(tile, stream, layout, table, left, width, 1);
        break;
    case 2:
        filter_channels(tile, stream, layout, table, left, width, 2);
        break;
    case 3:
        filter_channels(tile, stream, layout, table, left, width, 3);
        break;
    default:
        filter_channels(tile, stream, layout, table, left, width, 4);
    }
}

LANES_FN void convert_pixels(tile_values *restrict tile, const color_stage *restrict color, bool by_lut)
{
    for (int i = 0; i < TILE_VALUES; i++) {
        float pixel[4] = {tile[0].value[i], tile[1].value[i], tile[2].value[i], 0};
        if (by_lut)
            convert_pixel_by_lut(color, pixel);
        else
            convert_pixel_by_matrix(color, pixel);
        UNROLL
        for (int c = 0; c < 3; c++)
            tile[c].value[i] = pixel[c];
    }
}

static LANES_TARGET void convert_jointly(tile_values *restrict tile, const color_stage *stage)
{
    const color_stage color = *stage;
    if (stage_has_lut(&color))
        convert_pixels(tile, &color, true);
    else
        convert_pixels(tile, &color, false);
}

LANES_FN void encode_values(tile_values *restrict values, const scale_job *restrict job, int component,
                            sst_sample sample, bool converted)
{
    const float largest = (float)largest_code(&job->dst_format);
    const int shift = job->dst_format.bit_shift;
    for (int i = 0; i < TILE_VALUES; i++) {
        const float value = values->value[i];
        const float code = converted ? value : convert_component(&job->color, component, value);
        values->bits[i] = sample == SST_SAMPLE_F32   ? bits_from_float(code)
                          : sample == SST_SAMPLE_F16 ? half_from_float(code)
                          : sample == SST_SAMPLE_U16 ? nearest_code(code, largest) << shift
                                                     : nearest_code(code, largest);
    }
}

/* Packs columns of samples into columns of words, which are fewer to transpose back into rows. */
LANES_FN void store_rows(sst_plane to, int rows, int samples, const tile_values tile[4],
                         const sst_plane_info *layout, int channels, int per_word)
{
    const word_lanes *from[4];
    UNROLL
    for (int c = 0; c < channels; c++)
        from[c] = (const word_lanes *)tile[layout->component[c]].column;
    const unsigned step = LANES * per_word;
    for (unsigned first = 0; first < (unsigned)samples; first += step) {
        float_lanes words[LANES];
        UNROLL
        for (int w = 0; w < LANES; w++) {
            word_lanes word = {0};
            UNROLL
            for (int k = 0; k < per_word; k++) {
                const unsigned index = first % channels + w * per_word + k;
                word |= from[index % channels][first / channels + index / channels]
                        << bit_in_word(k, per_word);
            }
            words[w] = (float_lanes)word;
        }
        transpose(words, 1, words, 1);
        char *row = (char *)to.data + first * 4 / per_word;
        const size_t size = (samples - first) * 4 / per_word;
        for (int r = 0; r < rows; r++, row += to.pitch) {
            __builtin_prefetch(row + PREFETCH_BYTES, 1);
            if (size >= sizeof words[r])
                memcpy(row, &words[r], sizeof words[r]);
            else
                memcpy(row, &words[r], size);
        }
    }
}

LANES_FN void store_plane(const scale_band *band, const scale_plane *plane, tile_values tile[4], int left,
                          int width, sst_sample sample)
{
    const scale_job *job = band->job;
    const sst_plane_info *layout = &plane->layout;
    for (int c = 0; c < layout->channels; c++) {
        const int component = layout->component[c];
        if (job->color.joint && component != COMPONENT_ALPHA)
            encode_values(&tile[component], job, component, sample, true);
        else
            encode_values(&tile[component], job, component, sample, false);
    }
    const int per_word = samples_per_word(sample);
    const sst_plane to = {(char *)plane->memory.data + band->top * plane->memory.pitch +
                              left * layout->channels * 4 / per_word,
                          plane->memory.pitch};
    const int rows = min_int(LANES, band->grid->height - band->top);
    if (sample_is_float(sample) || layout->channels == 1)
        store_rows(to, rows, width, tile, layout, 1, per_word);
    else if (layout->channels == 2)
        store_rows(to, rows, width * 2, tile, layout, 2, per_word);
    else if (layout->channels == 3)
        store_rows(to, rows, width * 3, tile, layout, 3, per_word);
    else
        store_rows(to, rows, width * 4, tile, layout, 4, per_word);
}

static LANES_TARGET void store_tile(const scale_band *band, const scale_plane *plane, tile_values tile[4],
                                    int left, int width)
{
    switch (band->job->dst_format.sample) {
    case SST_SAMPLE_U8:
        store_plane(band, plane, tile, left, width, SST_SAMPLE_U8);
        break;
    case SST_SAMPLE_U16:
        store_plane(band, plane, tile, left, width, SST_SAMPLE_U16);
        break;
    case SST_SAMPLE_F16:
        store_plane(band, plane, tile, left, width, SST_SAMPLE_F16);
        break;
    default:
        store_plane(band, plane, tile, left, width, SST_SAMPLE_F32);
    }
}

/* Stale bits in a tile could read as NaN or as denormals, which are slow. */
static LANES_TARGET void clear_unfiltered(tile_values tile[4], const scale_band *band, int width)
{
    const unsigned filtered = components_in(band->grid->input, band->grid->inputs);
    const unsigned used =
        components_in(band->grid->output, band->grid->outputs) | (band->job->color.joint ? 7 : 0);
    for (int c = 0; c < 4; c++) {
        const int kept = filtered >> c & 1 ? width : 0;
        if (used >> c & 1 && kept < TILE_WIDTH)
            memset(tile[c].column + kept, 0, (TILE_WIDTH - kept) * sizeof(float_lanes));
    }
}

static LANES_TARGET void scale_one_band(const scale_band *band)
{
    const scale_grid *grid = band->grid;
    band_scratch *scratch = band->scratch;
    for (int p = 0; p < grid->inputs; p++) {
        const scale_plane *plane = &grid->input[p];
        column_stream *stream = &scratch->stream[p];
        stream->begin = stream->end = 0;
        stream->channels = plane->layout.channels;
        stream->row_samples = plane->x.size * plane->layout.channels;
        stream->wrap = plane->x.wrap;
        stream->sample = band->job->src_format.sample;
        stream->vertical = plan_vertical(plane, &band->taps[p].y, band->top, scratch->shared);
    }
    for (int left = 0; left < grid->width; left += TILE_WIDTH) {
        const int width = min_int(TILE_WIDTH, grid->width - left);
        for (int p = 0; p < grid->inputs; p++)
            filter_horizontally(scratch->tile, &scratch->stream[p], &grid->input[p].layout, &band->taps[p].x,
                                left, width);
        clear_unfiltered(scratch->tile, band, width);
        if (band->job->color.joint)
            convert_jointly(scratch->tile, &band->job->color);
        for (int p = 0; p < grid->outputs; p++)
            store_tile(band, &grid->output[p], scratch->tile, left, width);
    }
}

static const band_scaler this_band_scaler = {LANES, sizeof(band_scratch), scale_one_band};
