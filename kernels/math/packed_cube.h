/* A LUT's cube at one word a node, so that the usual 33 nodes a side fit in a GPU's shared memory.
 *
 * Red has the lowest 11 bits, green the next 11, and blue the top 10. */
#pragma once

#include "kernels/math/sample.h"

typedef struct packed_cube {
    const uint32_t *nodes;
    int count;                 /* Rounded up to whole 16-byte vectors. */
    float scale[3], offset[3]; /* Take unpacked fields, or a mix of them, to colours. */
    float span;                /* From the lowest value to the highest; the error is under 1/2046 of it. */
} packed_cube;

/* `unit` is the node's colour as a share of the span. Blue is unpacked with the other fields trailing it
 * as a fraction, which saves a mask, so it is rounded with them in place. */
MATH_FN uint32_t pack_node(const float unit[3])
{
    const uint32_t lower = nearest_code(unit[0] * 2047.0F, 2047.0F) | nearest_code(unit[1] * 2047.0F, 2047.0F)
                                                                          << 11;
    return lower | nearest_code(unit[2] * 1023.0F + 0.5F - (float)lower * 0x1p-22F, 1023.0F) << 22;
}

/* Each field becomes the mantissa of a float in 1..2, which takes no conversion. */
MATH_FN void unpack_node(uint32_t node, float fields[3])
{
    const uint32_t one = bits_from_float(1.0F);
    fields[0] = float_from_bits((node << 12 & 0x7FF000U) | one);
    fields[1] = float_from_bits((node & 0x3FF800U) | one);
    fields[2] = float_from_bits((node >> 9) + one);
}

/* Sets the scale and offset for values that start at `low`. */
MATH_FN void set_packed_range(packed_cube *cube, float low, float span)
{
    const float field_of_low[3] = {1.0F, 1.0F, 1.0F + 0.5F / 1024.0F};
    const float field_span[3] = {2047.0F / 2048.0F, 2047.0F / 4096.0F, 1023.0F / 1024.0F};
    cube->span = span;
    for (int c = 0; c < 3; c++) {
        cube->scale[c] = span / field_span[c];
        cube->offset[c] = low - field_of_low[c] * cube->scale[c];
    }
}
