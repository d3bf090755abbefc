#include "bench/npp.h"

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

sst_format bench_npp_format(sst_format format)
{
    if (format == SST_FORMAT_RGBP_F16)
        return 0;
    return sst_format_describe(format)->planes == 2 ? bench_planar(format) : format;
}

int bench_npp_filter(sst_filter filter)
{
    static const int modes[] = {NPPI_INTER_LINEAR, NPPI_INTER_NN, NPPI_INTER_CUBIC, NPPI_INTER_LANCZOS};
    return modes[filter];
}
