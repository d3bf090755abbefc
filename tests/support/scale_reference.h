/* Scaling in plain double precision, written from the standards and sharing nothing with the library. */
#pragma once

#include "tests/support/lut_reference.h"

typedef struct scale_recipe {
    sst_scale_params params;
    sst_window window;
    const reference_lut *lut; /* The tables of the LUT in `params`, or NULL. */
} scale_recipe;

/* Fetches `dst`, and asserts that each of its samples is the exact one but for rounding. Both frames must
 * name their range, matrix and siting. */
void assert_scaled(const picture *dst, const picture *src, const scale_recipe *recipe);

/* Runs the recipe with a plan of its own, and fetches `dst`. */
void run_scale(const picture *dst, const picture *src, const scale_recipe *recipe);
