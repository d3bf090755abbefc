#include <stitchstage/device.h>

#include "kernels/cuda/runtime.h"

sst_status sst_cuda_probe(void)
{
    return ON_CUDA(cuda_probe());
}

sst_status sst_stream_create(sst_stream *stream)
{
    if (!stream)
        return FAIL(SST_ERR_ARGUMENT, "the place for the stream is NULL");
    *stream = NULL;
    return ON_CUDA(cuda_stream_create(stream));
}

sst_status sst_stream_wait(sst_stream stream)
{
    return ON_CUDA(cuda_stream_wait(stream));
}

void sst_stream_destroy(sst_stream stream)
{
    if (stream)
        RELEASE_ON_CUDA(cuda_stream_destroy(stream));
}
