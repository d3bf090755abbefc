/* Inserts under a mask or the alpha test: an element a thread. */
#include "kernels/cuda/check.h"
#include "kernels/cuda/crop.h"

enum { BLOCK_THREADS = 256 };

typedef struct paste_launch {
    paste_job job;
    int first_block[MOST_PASTED_PIECES];
} paste_launch;

template <sst_sample SAMPLE, bool ALPHA_TEST>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    paste_kernel(const __grid_constant__ paste_launch launch)
{
    const int index = piece_of_work(launch.first_block, launch.job.count, (int)blockIdx.x);
    const located_piece *at = &launch.job.pieces[index];
    const unsigned element = (blockIdx.x - launch.first_block[index]) * BLOCK_THREADS + threadIdx.x;
    const int row = (int)(element / at->columns);
    if (row < at->part.rows)
        paste_element(&launch.job, at, SAMPLE, ALPHA_TEST, (int)(element % at->columns), row);
}

typedef void paste_function(paste_launch launch);

static paste_function *kernel_for(const paste_job *job)
{
    switch (job->format.sample) {
    case SST_SAMPLE_U8:
        return job->alpha_test ? paste_kernel<SST_SAMPLE_U8, true> : paste_kernel<SST_SAMPLE_U8, false>;
    case SST_SAMPLE_U16:
        return job->alpha_test ? paste_kernel<SST_SAMPLE_U16, true> : paste_kernel<SST_SAMPLE_U16, false>;
    case SST_SAMPLE_F16:
        return paste_kernel<SST_SAMPLE_F16, false>;
    default:
        return paste_kernel<SST_SAMPLE_F32, false>;
    }
}

sst_status cuda_paste(const paste_job *job, sst_stream stream)
{
    paste_launch launch = {*job, {0}};
    int blocks = 0;
    for (int i = 0; i < job->count; i++) {
        launch.first_block[i] = blocks;
        blocks += divide_up(job->pieces[i].columns * job->pieces[i].part.rows, BLOCK_THREADS);
    }
    if (blocks == 0)
        return SST_OK;
    void *arguments[] = {&launch};
    return cuda_check(
        cudaLaunchKernel((const void *)kernel_for(job), blocks, BLOCK_THREADS, arguments, 0, stream),
        "launch the insert");
}
