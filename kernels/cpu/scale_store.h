/* The CPU scaler's last pass: converts a tile of columns, and transposes it back into rows. */
#pragma once

#include "kernels/cpu/lanes.h"
#include "kernels/cpu/scale_band.h"

/* A tile fills at least one vector of each row, even with bytes. */
enum { TILE_WIDTH = 4 * LANES, TILE_VALUES = TILE_WIDTH * LANES };

/* One component of a tile, column by column. */
typedef union tile_values {
    float_lanes column[TILE_WIDTH];
    float value[TILE_VALUES];
} tile_values;

LANES_FN void convert_pixels(tile_values *restrict tile, const color_stage *restrict color, bool by_lut)
{
    for (int i = 0; i < TILE_VALUES; i++) {
        float pixel[4] = {tile[0].value[i], tile[1].value[i], tile[2].value[i], 0};
        if (by_lut)
            convert_pixel_by_lut(color, pixel);
        else
            apply_matrix(&color->matrix, pixel);
        UNROLL
        for (int c = 0; c < 3; c++)
            tile[c].value[i] = pixel[c];
    }
}

/* Leaves alpha, and the clamping of the colours, to store_tile. */
static LANES_TARGET void convert_jointly(tile_values *restrict tile, const color_stage *stage)
{
    const color_stage color = *stage;
    if (stage_has_lut(&color))
        convert_pixels(tile, &color, true);
    else
        convert_pixels(tile, &color, false);
}

/* A channel of the destination, and what is left of its conversion. */
typedef struct channel_source {
    const float_lanes *column;
    float gain, offset, low, high;
} channel_source;

MATH_FN channel_source source_of(const tile_values tile[4], const color_stage *color, int component)
{
    const bool converted = color->joint && component != COMPONENT_ALPHA;
    return (channel_source){tile[component].column, converted ? 1 : color->gain[component],
                            converted ? 0 : color->offset[component], color->low[component],
                            color->high[component]};
}

LANES_FN word_lanes encode_column(const channel_source *source, unsigned x, sst_sample sample)
{
    float values[LANES];
    uint32_t bits[LANES];
    memcpy(values, &source->column[x], sizeof values);
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        const float code =
            clamp_float(values[lane] * source->gain + source->offset, source->low, source->high);
        bits[lane] = sample == SST_SAMPLE_F32   ? bits_from_float(code)
                     : sample == SST_SAMPLE_F16 ? half_from_float(code)
                                                : round_to_low_bits(code) & 0xFFFFU;
    }
    word_lanes lanes;
    memcpy(&lanes, bits, sizeof lanes);
    return lanes;
}

/* Packs the columns of `per_word` samples, from number `first` on, into one column of words. */
LANES_FN word_lanes pack_word(const channel_source source[4], unsigned first, int channels, sst_sample sample)
{
    const int per_word = samples_per_word(sample);
    word_lanes word = {0};
    UNROLL
    for (int k = 0; k < per_word; k++)
        word |= encode_column(&source[(first + k) % channels], (first + k) / channels, sample)
                << bit_in_word(k, per_word);
    return word;
}

/* Transposes a vector's worth of words, and stores up to `size` bytes of each row. */
static LANES_TARGET void store_words(sst_plane to, int rows, size_t size, const float_lanes columns[LANES])
{
    float_lanes words[LANES];
    transpose(words, 1, columns, 1);
    char *row = to.data;
    if (rows == LANES && size >= sizeof words[0]) {
        UNROLL
        for (int r = 0; r < LANES; r++, row += to.pitch) {
            __builtin_prefetch(row + PREFETCH_BYTES, 1);
            memcpy(row, &words[r], sizeof words[r]);
        }
        return;
    }
    for (int r = 0; r < rows; r++, row += to.pitch)
        memcpy(row, &words[r], size < sizeof words[r] ? size : sizeof words[r]);
}

LANES_FN void store_channels(const scale_band *band, const scale_plane *plane, const tile_values tile[4],
                             int left, int width, sst_sample sample, int channels)
{
    const int per_word = samples_per_word(sample);
    const int shift = sample == SST_SAMPLE_U16 ? band->job->dst_format.bit_shift : 0;
    const size_t pixel_size = channels * 4 / per_word;
    const size_t size = width * pixel_size;
    channel_source source[4];
    UNROLL
    for (int c = 0; c < channels; c++)
        source[c] = source_of(tile, &band->job->color, plane->layout.component[c]);

    /* Four pixels always make whole words. */
    float_lanes words[TILE_WIDTH * 2];
    float_lanes *next = words;
    for (int x = 0; x < TILE_WIDTH; x += 4) {
        UNROLL
        for (int first = 0; first < 4 * channels; first += per_word)
            *next++ = (float_lanes)(pack_word(source, first, channels, sample) << shift);
        UNROLL
        for (int c = 0; c < channels; c++)
            source[c].column += 4;
    }
    char *top = (char *)plane->memory.data + band->top * plane->memory.pitch + left * pixel_size;
    for (size_t done = 0; done < size; done += sizeof words[0])
        store_words((sst_plane){top + done, plane->memory.pitch},
                    min_int(LANES, band->grid->height - band->top), size - done, words + done / 4);
}

LANES_FN void store_integers(const scale_band *band, const scale_plane *plane, const tile_values tile[4],
                             int left, int width, sst_sample sample)
{
    if (plane->layout.channels == 1)
        store_channels(band, plane, tile, left, width, sample, 1);
    else if (plane->layout.channels == 2)
        store_channels(band, plane, tile, left, width, sample, 2);
    else if (plane->layout.channels == 3)
        store_channels(band, plane, tile, left, width, sample, 3);
    else
        store_channels(band, plane, tile, left, width, sample, 4);
}

static LANES_TARGET void store_tile(const scale_band *band, const scale_plane *plane,
                                    const tile_values tile[4], int left, int width)
{
    switch (band->job->dst_format.sample) {
    case SST_SAMPLE_U8:
        store_integers(band, plane, tile, left, width, SST_SAMPLE_U8);
        break;
    case SST_SAMPLE_U16:
        store_integers(band, plane, tile, left, width, SST_SAMPLE_U16);
        break;
    case SST_SAMPLE_F16:
        store_channels(band, plane, tile, left, width, SST_SAMPLE_F16, 1);
        break;
    default:
        store_channels(band, plane, tile, left, width, SST_SAMPLE_F32, 1);
    }
}
