/* Programmatic dependent launch: from sm_90 on, a kernel's blocks can start and work out their addresses
 * while the kernel before them on the stream winds down. That is worth a twentieth of a short kernel's time.
 */
#pragma once

#include <cuda_runtime_api.h>

/* A kernel for launch_early must call this before it touches memory, and must not load through __ldg. */
static __device__ __forceinline__ void wait_for_earlier_kernel(void)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* Launches a kernel of one parameter. Not every driver of CUDA 12 can capture an early launch in a graph. */
static inline cudaError_t launch_early(const void *kernel, int blocks, int threads, void *parameter,
                                       cudaStream_t stream)
{
    cudaFuncAttributes loaded;
    const cudaError_t error = cudaFuncGetAttributes(&loaded, kernel);
    if (error != cudaSuccess)
        return error;
    const bool kernel_waits = loaded.ptxVersion >= 90;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), 0,
                                       stream,       &early,        kernel_waits && CUDART_VERSION >= 13000};
    return cudaLaunchKernelExC(&config, kernel, &parameter);
}
