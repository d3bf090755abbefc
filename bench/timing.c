/* The clocks, and the flat copy that sets the limit. */
#include "bench/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if SST_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { REPLAYS = 15, SWEEP_REPLAYS = 5, WALL_CLOCK_ROUNDS = 9 };

/* Microseconds after which no further round starts. */
enum { PATIENCE = 300000, SWEEP_PATIENCE = 25000 };

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, int count)
{
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return times[count / 2];
}

double bench_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void run_all_sets(bench_work *work, void *context)
{
    for (int set = 0; set < set_count(); set++)
        BENCH_REQUIRE(work(context, set));
}

double host_time(bench_work *work, void *context)
{
    double times[WALL_CLOCK_ROUNDS];
    const double deadline = bench_clock() + (in_sweep() ? SWEEP_PATIENCE : PATIENCE);
    const int least = in_sweep() ? 1 : 3;
    int rounds = 0;
    while (rounds < WALL_CLOCK_ROUNDS && (rounds < least || bench_clock() < deadline)) {
        const double start = bench_clock();
        run_all_sets(work, context);
        times[rounds++] = (bench_clock() - start) / set_count();
        refresh_values();
    }
    return median(times, rounds);
}

#if SST_HAVE_CUDA
static cudaGraphExec_t capture(bench_work *work, void *context)
{
    cudaGraph_t recording;
    cudaGraphExec_t graph;
    BENCH_REQUIRE(cudaStreamBeginCapture(bench_stream(), cudaStreamCaptureModeGlobal));
    run_all_sets(work, context);
    BENCH_REQUIRE(cudaStreamEndCapture(bench_stream(), &recording));
    BENCH_REQUIRE(cudaGraphInstantiate(&graph, recording, 0));
    BENCH_REQUIRE(cudaGraphDestroy(recording));
    return graph;
}

/* The replays are queued back to back behind one that warms up, so that the GPU never waits for the host. */
static double replay_time(bench_work *work, void *context, bool in_graph)
{
    cudaGraphExec_t graph = in_graph ? capture(work, context) : NULL;
    const int replays = in_sweep() ? SWEEP_REPLAYS : REPLAYS;
    cudaEvent_t done[REPLAYS + 1];
    for (int i = 0; i <= replays; i++)
        BENCH_REQUIRE(cudaEventCreate(&done[i]));
    for (int i = 0; i <= replays; i++) {
        if (graph)
            BENCH_REQUIRE(cudaGraphLaunch(graph, bench_stream()));
        else
            run_all_sets(work, context);
        BENCH_REQUIRE(cudaEventRecord(done[i], bench_stream()));
    }
    BENCH_REQUIRE(sst_stream_wait(bench_stream()));
    double times[REPLAYS];
    for (int i = 0; i < replays; i++) {
        float milliseconds;
        BENCH_REQUIRE(cudaEventElapsedTime(&milliseconds, done[i], done[i + 1]));
        times[i] = 1e3 * milliseconds / BENCH_SETS;
    }
    for (int i = 0; i <= replays; i++)
        BENCH_REQUIRE(cudaEventDestroy(done[i]));
    if (graph)
        BENCH_REQUIRE(cudaGraphExecDestroy(graph));
    return median(times, replays);
}
#endif

double work_time(bench_work *work, void *context, bool in_graph)
{
#if SST_HAVE_CUDA
    if (bench_memory() == SST_MEMORY_CUDA)
        return replay_time(work, context, in_graph);
#else
    (void)in_graph;
#endif
    return host_time(work, context);
}

typedef struct flat_copy {
    bench_frames *dst, *src;
    size_t bytes;
} flat_copy;

static int copy_by_runtime(void *context, int set)
{
    const flat_copy *copy = context;
    return copy_bytes(copy->dst->frame[set].plane[0].data, copy->src->frame[set].plane[0].data, copy->bytes);
}

#if SST_HAVE_CUDA
static int copy_by_kernel(void *context, int set)
{
    const flat_copy *copy = context;
    return launch_flat_copy(copy->dst->frame[set].plane[0].data, copy->src->frame[set].plane[0].data,
                            copy->bytes, bench_stream());
}
#endif

double flat_copy_time(size_t bytes)
{
    const int rows = (int)(bytes / SST_MAX_SIDE) + 1;
    flat_copy copy = {bench_noise(SST_FORMAT_GRAY8, SST_MAX_SIDE, rows),
                      bench_noise(SST_FORMAT_GRAY8, SST_MAX_SIDE, rows), bytes};
    const double time = work_time(copy_by_runtime, &copy, true);
#if SST_HAVE_CUDA
    if (bench_memory() == SST_MEMORY_CUDA)
        return fmin(time, work_time(copy_by_kernel, &copy, true));
#endif
    return time;
}

void print_hardware(bool have_gpu, int threads)
{
    const char *name = "No GPU";
#if SST_HAVE_CUDA
    struct cudaDeviceProp properties;
    if (have_gpu && cudaGetDeviceProperties(&properties, 0) == cudaSuccess)
        name = properties.name;
#endif
    printf("%s, %d processors. ", have_gpu ? name : "CPU only", threads);
}
