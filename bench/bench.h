/* The benchmark harness. `make bench` runs every case; `bench/bench WORDS...` runs those whose label, such as
 * "cuda: crop rgba 8k", holds one of the arguments. For the cases of bench/sweep.h, that one must hold
 * "sweep".
 *
 * To add cases, write one file like this and list it in bench/local.mk:
 *
 *     typedef struct job { bench_frames *dst, *src; } job;
 *
 *     static int ours(void *context, int set)
 *     {
 *         const job *work = context;
 *         return sst_crop(&work->dst->frame[set], &work->src->frame[set], NULL, bench_stream());
 *     }
 *
 *     static double expected(void *context, int component, int x, int y)
 *     {
 *         return bench_value(((job *)context)->src, component, x, y);
 *     }
 *
 *     BENCH_SUITE(copy_cases)
 *     {
 *         if (!bench_begin(SST_MEMORY_CUDA, "copy %s 8k", "nv12"))
 *             return;
 *         job work = {bench_noise(SST_FORMAT_NV12, 7680, 3840), bench_noise(SST_FORMAT_NV12, 7680, 3840)};
 *         const bench_check check = {work.dst, expected, .tolerance = 0};
 *         bench_ours(ours, &work, check);
 *         bench_copy_limit(bench_bytes(work.dst));
 *         bench_peer("another way", another_way, &work, check);
 *         bench_end();
 *     }
 *
 * Guard peers with `#if SST_HAVE_CUDA` or `#if SST_HAVE_NPP` (see bench/npp.h); kernels go in a .cu file. */
#pragma once

#include "kernels/math/portable.h"
#include <stitchstage/stitchstage.h>

BEGIN_C

/* Work rotates over sets of distinct frames, so that no cache flatters it. The CPU uses only the first few.
 */
enum { BENCH_SETS = 8, BENCH_CPU_SETS = 3 };

/* Defines a function that runs some cases, and has main call it. */
#define BENCH_SUITE(name)                                                                                    \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void add_##name(void)                                                \
    {                                                                                                        \
        bench_add_suite(name);                                                                               \
    }                                                                                                        \
    static void name(void)

void bench_add_suite(void (*suite)(void));

/* Starts a case on the back end of `memory`. False if it is not selected, or needs a GPU and there is none.
 */
bool bench_begin(sst_memory memory, const char *name_format, ...) __attribute__((format(printf, 2, 3)));

/* Ends the case's line, and frees its frames. */
void bench_end(void);

/* The case's memory, and its stream (NULL on the CPU). */
sst_memory bench_memory(void);
sst_stream bench_stream(void);

/* A pool of one thread per processor, for the cases that want one. */
sst_pool *bench_pool(void);

/* For setting up: exits with a message unless `call`, of this library, CUDA or NPP, gives 0. */
#define BENCH_REQUIRE(call) bench_require((int)(call), #call)
void bench_require(int status, const char *call);

/* One frame for each set, in the case's memory, until bench_end. */
typedef struct bench_frames {
    sst_frame frame[BENCH_SETS];
} bench_frames;

/* Frames of random codes, or of floats in 0..1. They also serve as outputs, and as plain memory for a peer's
 * maps. Unaligned ones have addresses and pitches that are odd multiples of the sample size. */
bench_frames *bench_noise(sst_format format, int width, int height);
bench_frames *bench_unaligned_noise(sst_format format, int width, int height);

/* Whether SST_BENCH_PHOTO names a picture; and frames that hold it two by two, so that it need not be
 * enlarged to fill them. The ffmpeg command decodes it, and must know the format by our name. */
bool bench_has_photo(void);
bench_frames *bench_photo(sst_format format, int width, int height);

/* The bytes of one frame, without padding, and its samples. */
size_t bench_bytes(const bench_frames *frames);
double bench_samples(const bench_frames *frames);

/* The format with a plane for each component, which most peers want. Packed RGB becomes 4:4:4 without alpha.
 */
sst_format bench_planar(sst_format format);

/* A sample of set 0, as a code (0..1023 in any 10-bit format) or a float. Components are numbered as in
 * sst_plane_info; x and y count the samples of their own plane, and are clamped to it. Rows are downloaded
 * when first asked for, and again after each entrant has run. */
double bench_value(bench_frames *frames, int component, int x, int y);

/* Does the work once, on one set, on bench_stream(). Returns 0 for success, as the library, CUDA and NPP all
 * do. On the GPU it must be fit for graph capture, except in its first call. */
typedef int bench_work(void *context, int set);

/* What bench_value of the output should be, or NaN for a sample that may be anything. It can work that out
 * from the source, or read a frame that another entrant wrote. */
typedef double bench_expected(void *context, int component, int x, int y);

/* Every byte of the output is set to this before the run that is checked. */
enum { BENCH_POISON = 0x5A };

/* Before an entrant is timed, it runs on set 0, and some thousand samples of its output are compared, the
 * corners among them. A wrong entrant gets no time, and fails the benchmark. */
typedef struct bench_check {
    bench_frames *output;
    bench_expected *expected;
    double tolerance;
    double outliers; /* The fraction of the samples that may miss the tolerance. */
    bool no_graph;   /* For a GPU peer that cannot be captured: time its calls back to back instead. */
} bench_check;

/* Each checks, times and prints an entrant; ours goes first. GPU time is the median of 15 replays of a graph
 * of one call per set, and ours also shows its host time per call. CPU time is a median by the wall clock. */
void bench_ours(bench_work *work, void *context, bench_check check);
void bench_peer(const char *name, bench_work *work, void *context, bench_check check);

/* The limit: a flat copy of `bytes`, which is half of what the work must read and write together. On the GPU
 * it is the faster of cudaMemcpyAsync and a kernel; on the CPU, memcpy on one thread. */
void bench_copy_limit(size_t bytes);

/* For the sweep: how many samples the work writes, or covers in its source if those are more. */
void bench_work_size(double samples);

/* Prints the time since bench_clock gave `start` as that of making the case's plan. */
double bench_clock(void);
void bench_plan_time(double start);

END_C
