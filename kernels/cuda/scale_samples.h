/* How the GPU scaler's kernels find samples, and weigh those that they have loaded as words. */
#pragma once

#include "kernels/cuda/packet.h"
#include "kernels/math/scale.h"

/* Integers are multiplied as the denormal floats that their bits are, by weights this much larger. That
 * spares a conversion. */
#define DENORMAL_GAIN 0x1p126F
#define DENORMAL_SUM 0x1p-23F

/* Which of a launch's first `count` parts or planes the block works on. */
template <typename Part> DEVICE_FN int entry_of_block_row(const Part *parts, int count)
{
    int index = 0;
    UNROLL
    for (int next = 1; next < SST_MAX_PLANES; next++)
        index += next < count && blockIdx.y >= parts[next].first_block_row;
    return index;
}

MATH_FN constexpr int size_of(sst_sample sample)
{
    return sample == SST_SAMPLE_F32 ? 4 : 1 + (sample != SST_SAMPLE_U8);
}

DEVICE_FN char *row_at(sst_plane plane, uint32_t row)
{
    return (char *)plane.data + (uint64_t)row * (uint32_t)plane.pitch;
}

/* For a column at most one outside. */
DEVICE_FN int column_within(int column, int width, bool wrap)
{
    if (column < 0)
        return wrap ? width - 1 : 0;
    return column < width ? column : (width - 1) * !wrap;
}

/* Spelled out, so that no compiler option flushes the denormal. */
DEVICE_FN float add_denormal(float sum, uint32_t sample, float weight)
{
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(__uint_as_float(sample)), "f"(weight));
    return sum;
}

DEVICE_FN float add_float(float sum, float sample, float weight)
{
    return sum + sample * (weight / DENORMAL_GAIN);
}

template <typename Four> DEVICE_FN auto element(Four four, int index)
{
    const decltype(four.x) elements[] = {four.x, four.y, four.z, four.w};
    return elements[index];
}

DEVICE_FN uint32_t sample_of(uint2 bytes, int index)
{
    return __byte_perm(index < 4 ? bytes.x : bytes.y, 0, 0x4440 + index % 4);
}

DEVICE_FN uint32_t sample_of(uint4 words, int index)
{
    const uint32_t word = element(words, index / 2);
    return index % 2 ? word >> 16 : word & 0xFFFF;
}

template <sst_sample SAMPLE>
DEVICE_FN float add_sample(float sum, const uint32_t *word, int index, float weight)
{
    if constexpr (SAMPLE == SST_SAMPLE_F32)
        return add_float(sum, __uint_as_float(word[index]), weight);
    else if constexpr (SAMPLE == SST_SAMPLE_U8)
        return add_denormal(sum, sample_of(make_uint2(word[0], word[1]), index), weight);
    const uint32_t bits = sample_of(make_uint4(word[0], word[1], word[2], word[3]), index);
    return SAMPLE == SST_SAMPLE_U16 ? add_denormal(sum, bits, weight)
                                    : add_float(sum, float_from_half(bits), weight);
}
