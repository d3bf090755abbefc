#include "kernels/cuda/seams.h"

#include "kernels/cuda/check.h"

enum {
    BLOCK_THREADS = 128,
    TOP_THREADS = 1024,
    FINE_LEVELS =
        2, /* These get a launch each way. The rest are so small that a block a camera does them all. */
};

struct measure_launch {
    warp_job job;
    seam_work work;
    warp_frame frame[SST_MAX_RIG_CAMERAS];
};

static __global__ void __launch_bounds__(BLOCK_THREADS)
    measure_kernel(const __grid_constant__ measure_launch launch)
{
    const int probe = (int)((blockIdx.x * BLOCK_THREADS + threadIdx.x) / TEAM_SIZE);
    if (probe < launch.work.probe_count)
        measure_probe({&launch.job, launch.frame, NULL}, &launch.work, probe);
}

static __global__ void __launch_bounds__(TEAM_SIZE)
    match_kernel(const __grid_constant__ warp_job job, const __grid_constant__ seam_work work)
{
    __shared__ exposure_system system;
    match_cameras(&system, &job, &work);
}

static __global__ void __launch_bounds__(BLOCK_THREADS) plant_kernel(const __grid_constant__ seam_work work)
{
    const int probe = (int)(blockIdx.x * BLOCK_THREADS + threadIdx.x);
    if (probe < work.probe_count)
        plant_probe(&work, probe);
}

/* Reduces to levels `first` to `top` and then expands to `top - 1` down to `last`, for camera blockIdx.y.
 * More than one step needs a single block for each camera. */
static __global__ void __launch_bounds__(TOP_THREADS)
    pyramid_kernel(const __grid_constant__ seam_work work, const rig_camera *cameras, int first, int top,
                   int last)
{
    const shade_map map = cameras[blockIdx.y].map;
    for (int step = first; step <= 2 * top - last; step++) {
        const int level = step <= top ? step : 2 * top - step;
        const map_level at = level_of(&map, level);
        for (int n = (int)(blockIdx.x * blockDim.x + threadIdx.x); n < at.width * at.height;
             n += (int)(gridDim.x * blockDim.x)) {
            if (step <= top)
                reduce_cell(&work, &map, level, n % at.width, n / at.width);
            else
                expand_cell(&work, &map, level, n % at.width, n / at.width);
        }
        __syncthreads();
    }
}

static void launch_pyramids(const rig_view *rig, const seam_work *work, sst_stream stream)
{
    const auto grid_for = [&](int level) {
        /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): no level is negative. */
        return dim3(divide_up((work->largest_map >> 2 * level) + 1, BLOCK_THREADS), rig->count);
    };
    const int top = work->levels - 1;
    const int fine = min_int(FINE_LEVELS, top);
    plant_kernel<<<divide_up(work->probe_count, BLOCK_THREADS), BLOCK_THREADS, 0, stream>>>(*work);
    for (int level = 1; level <= fine; level++)
        pyramid_kernel<<<grid_for(level), BLOCK_THREADS, 0, stream>>>(*work, rig->cameras, level, level,
                                                                      level);
    if (top > fine)
        pyramid_kernel<<<dim3(1, rig->count), TOP_THREADS, 0, stream>>>(*work, rig->cameras, fine + 1, top,
                                                                        fine);
    for (int level = fine - 1; level >= 0; level--)
        pyramid_kernel<<<grid_for(level), BLOCK_THREADS, 0, stream>>>(*work, rig->cameras, level + 2,
                                                                      level + 1, level);
}

sst_status cuda_seams(const warp_job *job, const warp_frame *frames, int frame_count, const seam_work *work,
                      sst_stream stream)
{
    measure_launch launch;
    launch.job = *job;
    launch.work = *work;
    memcpy(launch.frame, frames, frame_count * sizeof *frames);
    measure_kernel<<<divide_up(work->probe_count, BLOCK_THREADS / TEAM_SIZE), BLOCK_THREADS, 0, stream>>>(
        launch);
    if (work->matches)
        match_kernel<<<1, TEAM_SIZE, 0, stream>>>(*job, *work);
    if (work->pyramids)
        launch_pyramids(&job->rig, work, stream);
    return cuda_check(cudaGetLastError(), "launch the measuring of the seams");
}
