/* What the files of the harness share. Cases need only bench.h. */
#pragma once

#include "bench/bench.h"

BEGIN_C

/* Copies within the case's memory, or to it from the host, in the order of its stream. */
int copy_bytes(void *dst, const void *src, size_t bytes);

/* How many sets the case's frames have. */
int set_count(void);

/* Sets every byte of set 0 to BENCH_POISON. */
void poison_frames(bench_frames *frames);

/* Waits for the case's stream, and forgets the rows that bench_value has downloaded. */
void refresh_values(void);

/* Their memory is kept for one more case, since getting it takes longer than most cases do. */
void free_all_frames(void);

/* Microseconds per call by the wall clock: the whole work on the CPU, and queueing it on the GPU. */
double host_time(bench_work *work, void *context);

/* Microseconds per call on the case's back end. */
double work_time(bench_work *work, void *context, bool in_graph);

double flat_copy_time(size_t bytes);

bool in_sweep(void);

void print_hardware(bool have_gpu, int threads);

/* Copies `bytes`, rounded up to 16, between aligned addresses. */
int launch_flat_copy(void *dst, const void *src, size_t bytes, sst_stream stream);

END_C
