/* The colour stage of the fast grading kernels, which know at compile time where their cube lies. */
#pragma once

#include "kernels/math/grade.h"

enum cube_source { PACKED_IN_SHARED, PACKED_IN_GLOBAL, FLOATS_IN_GLOBAL };

extern __shared__ uint4 shared_cube[];

template <cube_source source> DEVICE_FN void prepare_cube(const packed_cube *cube)
{
    if constexpr (source == PACKED_IN_SHARED) {
#pragma unroll 4
        for (int i = threadIdx.x; i < cube->count / 4; i += blockDim.x)
            shared_cube[i] = __ldg((const uint4 *)cube->nodes + i);
        __syncthreads();
    }
}

template <cube_source source, bool tetrahedral>
DEVICE_FN void look_up_packed(const grade_job *job, float rgb[3])
{
    lut_corners corners;
    const int node_size = source == PACKED_IN_SHARED ? sizeof(uint32_t) : 1;
    lut_find_corners(&corners, &job->color.lut.cube, tetrahedral, node_size, rgb);
    float sum[3];
    UNROLL
    for (int k = 0; k < lut_corner_count(tetrahedral); k++) {
        float fields[3];
        unpack_node(source == PACKED_IN_SHARED
                        ? *(const uint32_t *)((const char *)shared_cube + corners.node[k])
                        : __ldg(job->packed.nodes + corners.node[k]),
                    fields);
        UNROLL
        for (int c = 0; c < 3; c++)
            sum[c] = k ? sum[c] + fields[c] * corners.weight[k] : fields[c] * corners.weight[k];
    }
    UNROLL
    for (int c = 0; c < 3; c++)
        rgb[c] = clamp_unit(sum[c] * job->packed.scale[c] + job->packed.offset[c]);
}

/* apply_lut on several colours, with its one branch ahead of them all so that their loads overlap. */
template <cube_source source, bool tetrahedral, int count>
DEVICE_FN void look_up_all(const grade_job *job, float (&rgb)[count][3])
{
    if (job->color.lut.shaper.nodes) {
        UNROLL
        for (int i = 0; i < 3 * count; i++)
            rgb[i / 3][i % 3] = lut_shape(&job->color.lut.shaper, i % 3, rgb[i / 3][i % 3]);
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        if (source == FLOATS_IN_GLOBAL)
            lut_interpolate(&job->color.lut.cube, tetrahedral, rgb[i]);
        else
            look_up_packed<source, tetrahedral>(job, rgb[i]);
    }
}
