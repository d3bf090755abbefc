/* Looking a colour up in a 3D LUT. Nothing here branches on the colour, so loops over pixels vectorise. */
#pragma once

#include "kernels/math/portable.h"

/* A node is red, green, blue and padding, so that the GPU reads it with one load. */
enum { LUT_NODE_FLOATS = 4 };

/* Nodes at even steps along each of three axes. A value lies at `value * scale + offset` nodes. */
typedef struct lut_grid {
    const float *nodes;
    int size; /* Nodes per axis; at least 2. */
    float scale[3], offset[3];
} lut_grid;

typedef struct lut_view {
    lut_grid cube;   /* Red runs fastest. `nodes` is NULL where there is no LUT. */
    lut_grid shaper; /* One curve per channel, applied first. `nodes` may be NULL. */
    bool tetrahedral;
} lut_view;

/* Where a colour lies in the cube: its cell's first node, and the way across the cell in 0..1. */
typedef struct lut_cell {
    int node;
    float fraction[3];
} lut_cell;

/* The four nodes that tetrahedral interpolation mixes. */
typedef struct lut_tetrahedron {
    int node[4];
    float weight[4];
} lut_tetrahedron;

MATH_FN float mix_float(float from, float to, float fraction)
{
    return from + (to - from) * fraction;
}

/* The node before `value` on one axis. Values beyond the domain take its edge, and NaN its start. */
MATH_FN int lut_locate(const lut_grid *grid, int axis, float value, float *fraction)
{
    const float last = (float)(grid->size - 1);
    const float position = clamp_float(value * grid->scale[axis] + grid->offset[axis], 0.0F, last);
    const int node = min_int((int)position, grid->size - 2);
    *fraction = position - (float)node;
    return node;
}

MATH_FN float lut_shape(const lut_grid *shaper, int channel, float value)
{
    float fraction;
    const int index = lut_locate(shaper, channel, value, &fraction) * LUT_NODE_FLOATS + channel;
    return mix_float(shaper->nodes[index], shaper->nodes[index + LUT_NODE_FLOATS], fraction);
}

MATH_FN lut_cell lut_find_cell(const lut_grid *cube, const float rgb[3])
{
    lut_cell cell;
    const int red = lut_locate(cube, 0, rgb[0], &cell.fraction[0]);
    const int green = lut_locate(cube, 1, rgb[1], &cell.fraction[1]);
    const int blue = lut_locate(cube, 2, rgb[2], &cell.fraction[2]);
    cell.node = red + (green + blue * cube->size) * cube->size;
    return cell;
}

/* Walks from the cell's first node to its last, along the axis of the largest fraction first. Where
 * fractions tie, the node between them has no weight, so either axis will do. */
MATH_FN lut_tetrahedron lut_find_tetrahedron(lut_cell cell, int size)
{
    const float red = cell.fraction[0];
    const float green = cell.fraction[1];
    const float blue = cell.fraction[2];
    const float high = max_float(red, green);
    const float low = min_float(red, green);
    const float largest = max_float(high, blue);
    const float middle = max_float(low, min_float(high, blue));
    const float smallest = min_float(low, blue);
    const int slice = size * size;
    const int high_step = red > green ? 1 : size;
    const int first_step = blue > high ? slice : high_step;
    const int last_step = blue < low ? slice : size + 1 - high_step;
    const int far = cell.node + 1 + size + slice;
    const lut_tetrahedron found = {{cell.node, cell.node + first_step, far - last_step, far},
                                   {1.0F - largest, largest - middle, middle - smallest, smallest}};
    return found;
}

/* Corner 0 is the cell's first node; bits 0, 1 and 2 step along red, green and blue. */
MATH_FN int lut_corner_node(lut_cell cell, int size, int corner)
{
    return cell.node + (corner & 1) + ((corner >> 1 & 1) + (corner >> 2) * size) * size;
}

MATH_FN float lut_corner_weight(lut_cell cell, int corner)
{
    float weight = 1.0F;
    UNROLL
    for (int axis = 2; axis >= 0; axis--)
        weight *= corner >> axis & 1 ? cell.fraction[axis] : 1.0F - cell.fraction[axis];
    return weight;
}

MATH_FN void lut_add_node(float sum[3], const float *nodes, int node, float weight)
{
#ifdef __CUDA_ARCH__
    const float4 loaded = __ldg((const float4 *)nodes + node);
    const float color[3] = {loaded.x, loaded.y, loaded.z};
#else
    const int first = node * LUT_NODE_FLOATS;
    const float color[3] = {nodes[first], nodes[first + 1], nodes[first + 2]};
#endif
    UNROLL
    for (int c = 0; c < 3; c++)
        sum[c] += color[c] * weight;
}

/* Replaces `rgb` with the cube's colour for it, clamped to 0..1. A constant `tetrahedral` drops a branch. */
MATH_FN void lut_interpolate(const lut_grid *cube, bool tetrahedral, float rgb[3])
{
    const lut_cell cell = lut_find_cell(cube, rgb);
    float sum[3] = {0.0F, 0.0F, 0.0F};
    if (tetrahedral) {
        const lut_tetrahedron corners = lut_find_tetrahedron(cell, cube->size);
        UNROLL
        for (int corner = 0; corner < 4; corner++)
            lut_add_node(sum, cube->nodes, corners.node[corner], corners.weight[corner]);
    } else {
        UNROLL
        for (int corner = 0; corner < 8; corner++)
            lut_add_node(sum, cube->nodes, lut_corner_node(cell, cube->size, corner),
                         lut_corner_weight(cell, corner));
    }
    UNROLL
    for (int c = 0; c < 3; c++)
        rgb[c] = clamp_float(sum[c], 0.0F, 1.0F);
}

/* The whole lookup, on RGB in which 0 is black and 1 white. */
MATH_FN void apply_lut(const lut_view *lut, float rgb[3])
{
    if (lut->shaper.nodes) {
        UNROLL
        for (int c = 0; c < 3; c++)
            rgb[c] = lut_shape(&lut->shaper, c, rgb[c]);
    }
    lut_interpolate(&lut->cube, lut->tetrahedral, rgb);
}
