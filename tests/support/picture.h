/* Frames for tests, with guard bands round every plane and every row. */
#pragma once

#include "tests/support/runner.h"

enum { FORMAT_COUNT = SST_FORMAT_RGBP_F32 };

typedef enum placement {
    PLACED_ALIGNED,  /* As textures need it. */
    PLACED_ANYWHERE, /* At a random address and pitch. */
    PLACED_PACKED,   /* Row after row, without padding. */
} placement;

/* The test reads and writes a host copy, and hands `frame` to the library. */
typedef struct picture {
    sst_frame frame; /* In the memory under test. */
    sst_frame host;
    sst_frame block, host_block; /* All planes and their guards, as one grey frame. */
} picture;

/* Every byte starts as the guard value, so that a sample left unwritten shows. */
picture picture_new(sst_format format, int width, int height, placement place);
void picture_free(picture *image);

/* Makes the frame hold what the host copy does. */
void picture_send(const picture *image);

/* Waits for the test's stream, makes the host copy hold what the frame does, and asserts the guards. */
void picture_fetch(const picture *image);

/* Fills with random codes, or floats in 0..1, and sends them. */
void picture_fill_noise(const picture *image);

/* picture_new, then picture_fill_noise. */
picture picture_noise(sst_format format, int width, int height, placement place);

/* Fetches, and asserts that no byte has been written since picture_new. */
void assert_untouched(const picture *image);

/* Components are numbered as in sst_plane_info, and x and y count the samples of their own plane. Values
 * are codes, so 0..1023 in every 10-bit format. picture_set rounds and clamps. */
bool picture_has(const picture *image, int component);
int picture_width(const picture *image, int component);
int picture_height(const picture *image, int component);
double picture_get(const picture *image, int component, int x, int y);
void picture_set(const picture *image, int component, int x, int y, double value);
