/* Inserts under a mask or the alpha test: a thread takes one sample, or one pixel, on each of a few rows. */
#include "kernels/cuda/check.h"
#include "kernels/cuda/crop.h"

enum { BLOCK_THREADS = 256, ROWS = 8 };

typedef struct paste_launch {
    paste_job job;
    int first_block[MOST_PASTED_PIECES];
} paste_launch;

/* Threads across a row. */
MATH_FN int threads_across(const paste_job *job, const located_piece *at)
{
    return job->alpha_test ? at->columns : at->columns * job->format.plane[at->plane].channels;
}

/* Both of these load all their rows before they store any, so that the loads overlap. */
template <sst_sample SAMPLE, bool HALVED>
static __device__ __forceinline__ void blend_column(const paste_job *job, const located_piece *at, int index,
                                                    int top)
{
    const sst_format_info format = with_sample(job->format, SAMPLE);
    const int channels = job->format.plane[at->plane].channels;
    const int column = channels == 3 ? index / 3 : index >> channels / 2;
    float codes[ROWS];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        const int row = min(top + r, at->part.rows - 1);
        codes[r] = blended_code(&format, &at->part, HALVED,
                                mask_quarters(job, at, HALVED, false, column, row), index, row);
    }
    UNROLL
    for (int r = 0; r < ROWS; r++)
        if (top + r < at->part.rows)
            store_code(&format, piece_destination(&at->part, top + r), index, codes[r]);
}

template <sst_sample SAMPLE, bool WHOLE, bool MASKED>
static __device__ __forceinline__ void test_column(const paste_job *job, const located_piece *at, int column,
                                                   int top)
{
    four_codes pixels[ROWS];
    UNROLL
    for (int r = 0; r < ROWS; r++)
        pixels[r] = tested_pixel(job, at, SAMPLE, WHOLE, MASKED, column, min(top + r, at->part.rows - 1));
    UNROLL
    for (int r = 0; r < ROWS; r++)
        if (top + r < at->part.rows)
            store_pixel(SAMPLE, WHOLE, piece_destination(&at->part, top + r), column, pixels[r]);
}

typedef struct paste_share {
    const located_piece *at;
    int column, top;
} paste_share;

static __device__ __forceinline__ paste_share share_of(const paste_launch *launch)
{
    const int index = piece_of_work(launch->first_block, launch->job.count, (int)blockIdx.x);
    const located_piece *at = &launch->job.pieces[index];
    const unsigned thread = (blockIdx.x - launch->first_block[index]) * BLOCK_THREADS + threadIdx.x;
    const unsigned across = threads_across(&launch->job, at);
    return {at, (int)(thread % across), (int)(thread / across * ROWS)};
}

template <sst_sample SAMPLE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    blend_kernel(const __grid_constant__ paste_launch launch)
{
    const paste_share own = share_of(&launch);
    if (!sample_is_float(SAMPLE) && is_subsampled(&launch.job, own.at))
        blend_column<SAMPLE, true>(&launch.job, own.at, own.column, own.top);
    else
        blend_column<SAMPLE, false>(&launch.job, own.at, own.column, own.top);
}

template <sst_sample SAMPLE, bool WHOLE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    alpha_test_kernel(const __grid_constant__ paste_launch launch)
{
    const paste_share own = share_of(&launch);
    if (launch.job.mask)
        test_column<SAMPLE, WHOLE, true>(&launch.job, own.at, own.column, own.top);
    else
        test_column<SAMPLE, WHOLE, false>(&launch.job, own.at, own.column, own.top);
}

typedef void paste_function(paste_launch launch);

static paste_function *kernel_for(const paste_job *job)
{
    if (job->alpha_test && job->format.sample == SST_SAMPLE_U16)
        return alpha_test_kernel<SST_SAMPLE_U16, false>;
    /* Pieces start on whole pixels, so all are aligned alike. */
    if (job->alpha_test)
        return has_whole_pixels(&job->pieces[0].part) ? alpha_test_kernel<SST_SAMPLE_U8, true>
                                                      : alpha_test_kernel<SST_SAMPLE_U8, false>;
    switch (job->format.sample) {
    case SST_SAMPLE_U8:
        return blend_kernel<SST_SAMPLE_U8>;
    case SST_SAMPLE_U16:
        return blend_kernel<SST_SAMPLE_U16>;
    case SST_SAMPLE_F16:
        return blend_kernel<SST_SAMPLE_F16>;
    default:
        return blend_kernel<SST_SAMPLE_F32>;
    }
}

sst_status cuda_paste(const paste_job *job, sst_stream stream)
{
    paste_launch launch = {*job, {0}};
    int blocks = 0;
    for (int i = 0; i < job->count; i++) {
        launch.first_block[i] = blocks;
        blocks += divide_up(threads_across(job, &job->pieces[i]) * divide_up(job->pieces[i].part.rows, ROWS),
                            BLOCK_THREADS);
    }
    if (blocks == 0)
        return SST_OK;
    void *arguments[] = {&launch};
    return cuda_check(
        cudaLaunchKernel((const void *)kernel_for(job), blocks, BLOCK_THREADS, arguments, 0, stream),
        "launch the insert");
}
