/* Every per-frame call behind one interface, for tests of what they all promise. Nothing here asserts, so any
 * thread may use it. */
#pragma once

#include "tests/support/picture.h"

typedef enum operation_kind {
    OPERATION_CROP,
    OPERATION_INSERT,
    OPERATION_MASKED_INSERT,
    OPERATION_SCALE,
    OPERATION_GRADE,
    OPERATION_WARP,
    OPERATION_GRADED_LANCZOS_WARP,
    OPERATION_STITCH,
    OPERATION_COUNT,
} operation_kind;

typedef struct operation {
    operation_kind kind;
    double fov; /* Of a warp's or a stitch's view; 0 for the whole sphere. */
    sst_pool *pool;
    sst_lut *lut;
    sst_scale *scale;
    sst_warp *warp;
} operation;

/* For sources of `size` in the memory under test. Close it after a failure too. `pool` may be NULL. */
sst_status operation_open(operation *self, operation_kind kind, sst_size size, sst_pool *pool);
void operation_close(operation *self);

/* Writes all of `dst`, which has the source's size and format. `step` moves the window or the view. */
sst_status operation_run(const operation *self, const sst_frame *dst, const sst_frame *src, int step,
                         sst_stream stream);
