/* Plain bytes for tests, with a guard band at each end. */
#pragma once

#include "tests/support/runner.h"

/* The test reads and writes `bytes`, and hands `buffer` to the library. */
typedef struct slab {
    sst_buffer buffer; /* In the memory under test. */
    uint8_t *bytes;
    size_t size;
    sst_frame block, host_block;
} slab;

enum { SLAB_GUARD = 0xA5 };

/* Starts `skew` bytes past a multiple of 512, and holds `content`, or SLAB_GUARD if that is NULL. */
slab slab_new(size_t size, int skew, const void *content);
void slab_free(slab *memory);

/* Waits for the test's stream, makes `bytes` hold what the buffer does, and asserts the guards. */
void slab_fetch(const slab *memory);

/* Fetches, and asserts that the buffer holds `expected`, or SLAB_GUARD if that is NULL. */
void assert_slab_holds(const slab *memory, const void *expected);

/* The caller frees them. */
uint8_t *random_bytes(size_t size);
