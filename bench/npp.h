/* NVIDIA Performance Primitives, for peers. Use it under `#if SST_HAVE_NPP`. */
#pragma once

#if SST_HAVE_NPP
#include "bench/bench.h"
#include <npp.h>

/* The last argument of NPP's _Ctx functions, for bench_stream(). */
NppStreamContext bench_npp(void);

int bench_npp_filter(sst_filter filter);

/* The nearest format that NPP resamples, or 0. */
sst_format bench_npp_format(sst_format format);

/* Calls the variant of an NPP function for one plane of such a format. */
#define BENCH_NPP_FOR(format, name, ...)                                                                     \
    ((format)->sample == SST_SAMPLE_F32 ? name##_32f_C1R_Ctx(__VA_ARGS__, bench_npp())                       \
     : (format)->sample == SST_SAMPLE_U16                                                                    \
         ? ((format)->plane[0].channels == 4 ? name##_16u_C4R_Ctx : name##_16u_C1R_Ctx)(__VA_ARGS__,         \
                                                                                        bench_npp())         \
         : ((format)->plane[0].channels == 4   ? name##_8u_C4R_Ctx                                           \
            : (format)->plane[0].channels == 3 ? name##_8u_C3R_Ctx                                           \
                                               : name##_8u_C1R_Ctx)(__VA_ARGS__, bench_npp()))
#endif
