/* The sRGB transfer curve, between encoded values and linear light. Both have white at 1. */
#pragma once

#include "kernels/math/sample.h"

/* For a positive base, within a few parts in ten million. Unlike powf it is short, and vectorises. */
MATH_FN float positive_power(float base, float exponent)
{
#ifdef __CUDA_ARCH__
    return __powf(base, exponent);
#else
    /* The base is 2^scale times a number near 1, whose logarithm is a short series; likewise on the way back.
     */
    const int32_t scale = ((int32_t)bits_from_float(base) - (int32_t)bits_from_float(0.70710678F)) >> 23;
    const float near_one = float_from_bits(bits_from_float(base) - ((uint32_t)scale << 23));
    const float t = (near_one - 1) / (near_one + 1);
    const float log2_near =
        t * (2.88539008F + t * t * (0.96179669F + t * t * (0.57707802F + t * t * 0.41219858F)));
    const float power = clamp_float(exponent * ((float)scale + log2_near), -120, 120);
    const int32_t whole = (int32_t)(power + 128.5F) - 128;
    const float r = (power - (float)whole) * 0.69314718F;
    const float rest =
        1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r / 720)))));
    return rest * float_from_bits((uint32_t)(whole + 127) << 23);
#endif
}

MATH_FN float linear_from_srgb(float encoded)
{
    const float curved = positive_power((max_float(encoded, 0) + 0.055F) * (1 / 1.055F), 2.4F);
    return encoded <= 0.04045F ? encoded * (1 / 12.92F) : curved;
}

MATH_FN float srgb_from_linear(float light)
{
    const float curved = 1.055F * positive_power(max_float(light, 0.003F), 1 / 2.4F) - 0.055F;
    return light <= 0.0031308F ? light * 12.92F : curved;
}
