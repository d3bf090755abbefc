/* The sweep: each operation round a base case, one factor at a time. bench/sweep.sh runs it. */
#pragma once

#include "bench/bench.h"

/* Defines a function of a `memory` that runs some cases of the sweep, on each back end. */
#define SWEEP_SUITE(name)                                                                                    \
    static void name(sst_memory memory);                                                                     \
    BENCH_SUITE(run_##name)                                                                                  \
    {                                                                                                        \
        name(SST_MEMORY_CUDA);                                                                               \
        name(SST_MEMORY_HOST);                                                                               \
    }                                                                                                        \
    static void name(sst_memory memory)

/* The suite's next cases differ in `factor`, and are each other's neighbours. They are timed more briefly,
 * and labelled like "cuda: sweep crop rgba 4k [format]". */
void sweep_factor(const char *factor);

/* Panoramas of sizes that nobody tuned for. */
static const sst_size sweep_sizes[] = {{640, 322}, {1922, 962}, {5760, 2880}, {8192, 4096}, {15360, 7680}};

/* The base case's panorama. */
MATH_FN sst_size sweep_size(sst_memory memory)
{
    return memory == SST_MEMORY_CUDA ? (sst_size){7680, 3840} : (sst_size){3840, 1920};
}

/* Rounded down to even, which 4:2:0 peers need. */
MATH_FN int even_share(int side, double share)
{
    return (int)(side * share) & ~1;
}
