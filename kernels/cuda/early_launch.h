/* Programmatic dependent launch: from sm_90 on, a kernel's blocks can start, work out their addresses and
 * prefetch while the kernel before them on the stream still runs. */
#pragma once

#include <cuda_runtime_api.h>

/* Allowed before the wait: every write of the earlier kernel goes through L2, so nothing there gets stale. */
static __device__ __forceinline__ void prefetch_to_l2(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* A kernel for launch_early must call this before it touches memory that work on the stream may write, and
 * must not load that through __ldg. Only after the wait may the next kernel start, so that it never runs
 * beside the earlier one. */
static __device__ __forceinline__ void wait_for_earlier_kernel(void)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Launches a kernel of one parameter. Not every driver of CUDA 12 can capture an early launch in a graph. */
static inline cudaError_t launch_early(const void *kernel, dim3 blocks, dim3 threads, void *parameter,
                                       cudaStream_t stream, size_t shared_bytes = 0)
{
    cudaFuncAttributes loaded;
    const cudaError_t error = cudaFuncGetAttributes(&loaded, kernel);
    if (error != cudaSuccess)
        return error;
    const bool kernel_waits = loaded.ptxVersion >= 90;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {blocks, threads, shared_bytes,
                                       stream, &early,  kernel_waits && CUDART_VERSION >= 13000};
    return cudaLaunchKernelExC(&config, kernel, &parameter);
}
