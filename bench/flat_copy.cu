#include "bench/harness.h"

enum { BLOCK_THREADS = 256, CHUNKS_PER_THREAD = 2 };

static __global__ void flat_copy_kernel(uint4 *__restrict__ dst, const uint4 *__restrict__ src, int count)
{
    const int first = (int)(blockIdx.x * BLOCK_THREADS * CHUNKS_PER_THREAD + threadIdx.x);
    uint4 chunks[CHUNKS_PER_THREAD];
    for (int i = 0; i < CHUNKS_PER_THREAD; i++)
        chunks[i] = src[min(first + i * BLOCK_THREADS, count - 1)];
    for (int i = 0; i < CHUNKS_PER_THREAD; i++)
        if (first + i * BLOCK_THREADS < count)
            dst[first + i * BLOCK_THREADS] = chunks[i];
}

int launch_flat_copy(void *dst, const void *src, size_t bytes, sst_stream stream)
{
    const int count = (int)((bytes + sizeof(uint4) - 1) / sizeof(uint4));
    flat_copy_kernel<<<divide_up(count, BLOCK_THREADS * CHUNKS_PER_THREAD), BLOCK_THREADS, 0, stream>>>(
        (uint4 *)dst, (const uint4 *)src, count);
    return cudaGetLastError();
}
