/* The scaler's vector code for AVX-512. */
#include "kernels/cpu/scale_band.h"

#ifdef __x86_64__
#define LANES 16
#define LANES_TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma")))
#include "kernels/cpu/scale_lanes.h"

const band_scaler *avx512_band_scaler(void)
{
    return &this_band_scaler;
}
#endif
