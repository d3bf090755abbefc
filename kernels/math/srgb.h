/* The sRGB transfer curve, between encoded values and linear light. Both have white at 1. */
#pragma once

#include "kernels/math/portable.h"

MATH_FN float linear_from_srgb(float encoded)
{
    return encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
}

MATH_FN float srgb_from_linear(float light)
{
    return light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1.0F / 2.4F) - 0.055F;
}
