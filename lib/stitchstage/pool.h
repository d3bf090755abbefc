/* Threads for the CPU back end. */
#ifndef STITCHSTAGE_POOL_H
#define STITCHSTAGE_POOL_H

#include <stitchstage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SST_MAX_THREADS 256

/* Workers that sleep between calls. Without a pool, the calling thread does all the work. Any number of
 * threads may share one: their calls take turns. */
typedef struct sst_pool sst_pool;

/* `threads` counts the calling thread, which works too. 0 is one per processor that the process may use. */
sst_status sst_pool_create(sst_pool **pool, int threads);

/* How many threads work on a call: 1 for NULL. */
int sst_pool_threads(const sst_pool *pool);

/* No call may be using the pool. NULL is ignored. */
void sst_pool_destroy(sst_pool *pool);

#ifdef __cplusplus
}
#endif

#endif
