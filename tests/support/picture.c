#include "tests/support/picture.h"

#include <math.h>
#include <stdlib.h>

enum { GUARD = 0xA5, BAND = 1024, BLOCK_WIDTH = 32768 };

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static size_t block_size(const picture *image)
{
    return (size_t)BLOCK_WIDTH * (size_t)image->host_block.height;
}

picture picture_new(sst_format format, int width, int height, placement place)
{
    const sst_format_info *info = sst_format_describe(format);
    picture image = {.host = {.format = format, .width = width, .height = height}};
    size_t start[SST_MAX_PLANES] = {0};
    size_t end = 0;
    for (int p = 0; p < info->planes; p++) {
        const size_t row_size = sst_frame_row_size(&image.host, p);
        size_t pitch = place == PLACED_PACKED ? row_size : round_up(row_size + 1, 32);
        start[p] = round_up(end + BAND, 512);
        if (place == PLACED_ANYWHERE) {
            pitch = row_size + info->sample_size * (size_t)random_int(0, 35);
            start[p] += info->sample_size * (size_t)random_int(0, 31);
        }
        image.host.plane[p].pitch = (ptrdiff_t)pitch;
        end = start[p] + pitch * (size_t)sst_frame_rows(&image.host, p);
    }

    const int rows = (int)(round_up(end + BAND, BLOCK_WIDTH) / BLOCK_WIDTH);
    assert_ok(sst_frame_alloc(&image.host_block, SST_FORMAT_GRAY8, BLOCK_WIDTH, rows, SST_MEMORY_HOST));
    assert_ok(sst_frame_alloc(&image.block, SST_FORMAT_GRAY8, BLOCK_WIDTH, rows, test_memory));
    image.frame = image.host;
    image.frame.memory = test_memory;
    for (int p = 0; p < info->planes; p++) {
        image.host.plane[p].data = (char *)image.host_block.plane[0].data + start[p];
        image.frame.plane[p].data = (char *)image.block.plane[0].data + start[p];
    }
    memset(image.host_block.plane[0].data, GUARD, block_size(&image));
    picture_send(&image);
    return image;
}

void picture_free(picture *image)
{
    sst_frame_free(&image->block);
    sst_frame_free(&image->host_block);
}

void picture_send(const picture *image)
{
    if (test_memory == SST_MEMORY_HOST) {
        memcpy(image->block.plane[0].data, image->host_block.plane[0].data, block_size(image));
        return;
    }
    assert_ok(sst_frame_upload(&image->block, &image->host_block, test_stream));
    assert_ok(sst_stream_wait(test_stream));
}

/* Check records every passing assertion with a write to a file, so loops test first and assert after. */
static void assert_guard(const picture *image, const uint8_t *from, const uint8_t *to)
{
    for (; from < to; from++)
        if (*from != GUARD)
            ck_abort_msg("stray write %td bytes from the start of plane 0",
                         from - (const uint8_t *)image->host.plane[0].data);
}

void picture_fetch(const picture *image)
{
    uint8_t *block = image->host_block.plane[0].data;
    if (test_memory == SST_MEMORY_HOST) {
        memcpy(block, image->block.plane[0].data, block_size(image));
    } else {
        assert_ok(sst_frame_download(&image->host_block, &image->block, test_stream));
        assert_ok(sst_stream_wait(test_stream));
    }
    const uint8_t *gap = block;
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        for (int y = 0; y < sst_frame_rows(&image->host, p); y++) {
            const uint8_t *row = (const uint8_t *)image->host.plane[p].data + y * image->host.plane[p].pitch;
            assert_guard(image, gap, row);
            gap = row + sst_frame_row_size(&image->host, p);
        }
    }
    assert_guard(image, gap, block + block_size(image));
}

void assert_untouched(const picture *image)
{
    picture_fetch(image);
    const uint8_t *block = image->host_block.plane[0].data;
    assert_guard(image, block, block + block_size(image));
}

typedef struct channel {
    const sst_format_info *format;
    int plane, index; /* `plane` is -1 if the format lacks the component. */
} channel;

static channel channel_of(const picture *image, int component)
{
    const sst_format_info *format = sst_format_describe(image->host.format);
    for (int p = 0; p < format->planes; p++)
        for (int c = 0; c < format->plane[p].channels; c++)
            if (format->plane[p].component[c] == component)
                return (channel){format, p, c};
    return (channel){format, -1, 0};
}

bool picture_has(const picture *image, int component)
{
    return channel_of(image, component).plane >= 0;
}

int picture_width(const picture *image, int component)
{
    const channel at = channel_of(image, component);
    return at.plane < 0 ? 0 : ((image->host.width - 1) >> at.format->plane[at.plane].shift_x) + 1;
}

int picture_height(const picture *image, int component)
{
    return sst_frame_rows(&image->host, channel_of(image, component).plane);
}

static void *sample_address(const picture *image, channel at, int x, int y)
{
    if (at.plane < 0)
        abort();
    const sst_plane *plane = &image->host.plane[at.plane];
    const ptrdiff_t index = (ptrdiff_t)x * at.format->plane[at.plane].channels + at.index;
    return (char *)plane->data + y * plane->pitch + index * at.format->sample_size;
}

static double half_value(uint16_t half)
{
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return half >> 15 ? -magnitude : magnitude;
}

static uint16_t nearest_half(double value)
{
    const double magnitude = fmin(fabs(value), 65504);
    const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    return (uint16_t)((value < 0) << 15 | (((exponent + 14) << 10) + lrint(ldexp(magnitude, 10 - exponent))));
}

double picture_get(const picture *image, int component, int x, int y)
{
    const channel at = channel_of(image, component);
    const void *sample = sample_address(image, at, x, y);
    switch (at.format->sample) {
    case SST_SAMPLE_U8:
        return *(const uint8_t *)sample;
    case SST_SAMPLE_U16:
        return *(const uint16_t *)sample / (double)(1 << at.format->bit_shift);
    case SST_SAMPLE_F16:
        return half_value(*(const uint16_t *)sample);
    default:
        return *(const float *)sample;
    }
}

void picture_set(const picture *image, int component, int x, int y, double value)
{
    const channel at = channel_of(image, component);
    void *sample = sample_address(image, at, x, y);
    const long code = lrint(fmin(fmax(value, 0), (double)(1LL << at.format->depth) - 1));
    switch (at.format->sample) {
    case SST_SAMPLE_U8:
        *(uint8_t *)sample = (uint8_t)code;
        break;
    case SST_SAMPLE_U16:
        *(uint16_t *)sample = (uint16_t)(code << at.format->bit_shift);
        break;
    case SST_SAMPLE_F16:
        *(uint16_t *)sample = nearest_half(value);
        break;
    default:
        *(float *)sample = (float)value;
    }
}

void picture_fill_noise(const picture *image)
{
    const sst_format_info *format = sst_format_describe(image->host.format);
    const bool is_float = format->sample == SST_SAMPLE_F16 || format->sample == SST_SAMPLE_F32;
    const double largest = is_float ? 1 : (1 << format->depth) - 1;
    for (int component = 0; component < 4; component++) {
        const int width = picture_width(image, component);
        for (int y = picture_height(image, component) - 1; y >= 0; y--)
            for (int x = 0; x < width; x++)
                picture_set(image, component, x, y, random_real(0, largest));
    }
    picture_send(image);
}

picture picture_noise(sst_format format, int width, int height, placement place)
{
    const picture image = picture_new(format, width, height, place);
    picture_fill_noise(&image);
    return image;
}
