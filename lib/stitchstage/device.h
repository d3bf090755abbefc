/* The GPU, for programs that include no CUDA header.
 *
 * The library works in the calling thread's current CUDA context, and never selects or resets a device.
 * With no context current, CUDA starts the primary one of device 0. */
#ifndef STITCHSTAGE_DEVICE_H
#define STITCHSTAGE_DEVICE_H

#include <stitchstage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A CUstream or cudaStream_t. NULL is the legacy default stream. Work on host memory ignores it. */
typedef struct CUstream_st *sst_stream;

/* Where pixels lie, which also decides who works on them: the CPU or the GPU. */
typedef enum sst_memory { SST_MEMORY_HOST, SST_MEMORY_CUDA } sst_memory;

/* SST_OK if this build has kernels for the current GPU, else SST_ERR_NO_DEVICE with the reason. */
sst_status sst_cuda_probe(void);

/* Makes a stream that does not synchronise with the default stream. */
sst_status sst_stream_create(sst_stream *stream);

/* Blocks until the work queued on `stream` has run. */
sst_status sst_stream_wait(sst_stream stream);

/* Work already queued still runs. NULL is ignored. */
void sst_stream_destroy(sst_stream stream);

#ifdef __cplusplus
}
#endif

#endif
