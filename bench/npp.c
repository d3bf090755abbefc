#include "bench/npp.h"

#include "bench/bench.h"

NppStreamContext bench_npp(void)
{
    static NppStreamContext context;
    if (context.hStream)
        return context;
    struct cudaDeviceProp device;
    BENCH_REQUIRE(cudaGetDeviceProperties(&device, 0));
    context = (NppStreamContext){
        .hStream = bench_stream(),
        .nMultiProcessorCount = device.multiProcessorCount,
        .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
        .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
        .nSharedMemPerBlock = device.sharedMemPerBlock,
        .nCudaDevAttrComputeCapabilityMajor = device.major,
        .nCudaDevAttrComputeCapabilityMinor = device.minor,
        .nStreamFlags = cudaStreamNonBlocking,
    };
    return context;
}
