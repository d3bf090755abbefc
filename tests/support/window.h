/* The reference for crop and insert, in double precision and sample by sample. */
#pragma once

#include "tests/support/picture.h"

/* Fetches `window`, and asserts that it is the crop of `panorama`'s host copy. */
void assert_cropped(const picture *window, const picture *panorama, long long x, long long y, bool wraps);

/* Fetches `after`, and asserts that it is `before` with `window` inserted. `mask` is the params', or NULL. */
void assert_inserted(const picture *after, const picture *before, const picture *window, const picture *mask,
                     const sst_insert_params *params);
