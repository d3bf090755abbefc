/* What does the work: a GPU with its context current on this thread, or the CPU's threads. */
#pragma once

#include "tools/options.h"

typedef struct machine {
    AVBufferRef *device; /* NULL for the CPU. */
    sst_stream stream;
    sst_memory memory;
    size_t free_memory; /* The GPU's. */
    sst_pool *pool;
    char description[256]; /* Completes "on ...". */
} machine;

sst_status machine_open(machine *self, const options *given);

/* Lets queued work run, so that its plans may be destroyed. */
void machine_wait(const machine *self);
void machine_close(machine *self);
