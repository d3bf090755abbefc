/* The GPU, for programs that include no CUDA header.
 *
 * The library works in the calling thread's current CUDA context, and never selects or resets a device.
 * With no context current, CUDA starts the primary one of device 0. */
#ifndef STITCHSTAGE_DEVICE_H
#define STITCHSTAGE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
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

/* A CUevent or cudaEvent_t: a point in a stream's work. One that was never recorded counts as reached. */
typedef struct CUevent_st *sst_event;

/* The event takes no time stamps, and a thread that waits for it sleeps instead of spinning. */
sst_status sst_event_create(sst_event *event);

/* Moves `event` to the end of the work queued on `stream` so far. */
sst_status sst_event_record(sst_event event, sst_stream stream);

/* Tells, without blocking, whether the work before `event` has run. */
sst_status sst_event_query(sst_event event, bool *reached);

/* Blocks until the work before `event` has run. */
sst_status sst_event_wait(sst_event event);

/* Holds back later work on `stream` until `event`, as now recorded, is reached. The caller does not block. */
sst_status sst_stream_wait_event(sst_stream stream, sst_event event);

/* Streams that wait for it still do. NULL is ignored. */
void sst_event_destroy(sst_event event);

/* Pinned host memory, aligned to 256 bytes or more. Uploads from it and downloads to it do not block, and
 * are several times faster than with ordinary memory. Allocating it is slow, so keep and reuse it. */
sst_status sst_pinned_alloc(void **memory, size_t size);

/* The CUDA context that allocated `memory` must still exist. NULL is ignored. */
void sst_pinned_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
