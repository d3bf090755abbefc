/* The warp against nppiRemap on the GPU and FFmpeg's v360 on the CPU. bench/grid_sample.py times PyTorch. */
#include "bench/warp.h"

static const warp_view panorama = {"", 7680, 3840, {0}};
static const warp_view fisheye = {
    "fisheye-", 3840, 3840, {.projection = SST_PROJECTION_FISHEYE, .mount = SST_MOUNT_CEILING}};

static const warp_view sphere = {"sphere", 7680, 3840, {.yaw = 30, .pitch = 20, .roll = 10}};
static const warp_view tipped = {"pitch90", 7680, 3840, {.pitch = 90}};
static const warp_view flat_4k = {"4k", 3840, 2160, {.yaw = 30, .pitch = 20, .roll = 10, .fov = 100}};
static const warp_view flat_1080p = {"1080p", 1920, 1080, {.yaw = 30, .pitch = 20, .roll = 10, .fov = 100}};
static const warp_view pole = {"pole", 3840, 2160, {.pitch = 90, .fov = 100}};
static const warp_view downwards = {"1080p", 1920, 1080, {.yaw = 30, .pitch = -50, .fov = 90}};
static const warp_view cube = {"cube", 5760, 3840, {.projection = SST_PROJECTION_CUBE_3X2}};

enum { CUBIC = 1, ANTIALIASED = 2, MOVING = 4, UNALIGNED = 8 };

typedef struct warp_case {
    const warp_view *view;
    sst_format format;
    int traits;
} warp_case;

static int warp(void *context, int set)
{
    const warp_job *job = context;
    const sst_view output = {job->dst->frame[set], warp_camera(job, set)};
    const sst_view input = {job->src->frame[set], job->source.camera};
    return sst_warp_run(job->state, &output, 1, &input, bench_stream());
}

static void time_ours(bench_work *work, warp_job *job, bench_check check, int traits)
{
    const sst_warp_params params = {
        .filter = job->filter, .no_antialias = !(traits & ANTIALIASED), .pool = bench_pool()};
    sst_warp *plan = NULL;
    BENCH_REQUIRE(sst_warp_create(&plan, &params));
    job->state = plan;
    bench_ours(work, job, check);
    sst_warp_destroy(plan);
}

static void time_peers(const warp_job *job, sst_format format)
{
    (void)job;
    (void)format;
#if SST_HAVE_NPP
    if (bench_memory() == SST_MEMORY_CUDA)
        time_remap(*job, format);
#endif
#if SST_HAVE_AVFILTER
    if (bench_memory() == SST_MEMORY_HOST && format == SST_FORMAT_YUV420P)
        time_v360(*job);
#endif
}

static void run_case(sst_memory memory, const warp_view *source, warp_case entry)
{
    const int traits = entry.traits;
    if (!bench_begin(memory, "warp %s %s%s %s%s%s%s", sst_format_describe(entry.format)->name, source->name,
                     entry.view->name, traits & CUBIC ? "cubic" : "linear",
                     traits & ANTIALIASED ? " antialiased" : "", traits & MOVING ? " moving" : "",
                     traits & UNALIGNED ? " unaligned" : ""))
        return;
    warp_job job = {.view = *entry.view,
                    .source = *source,
                    .filter = traits & CUBIC ? SST_FILTER_CUBIC : SST_FILTER_LINEAR,
                    .moves = traits & MOVING};
    time_ours(warp, &job, warp_prepare(&job, entry.format, !(traits & UNALIGNED)), traits);
    if (source == &panorama && entry.view != &cube)
        time_peers(&job, entry.format);
    bench_end();
}

enum { VIEWS = 12, VIEW_SIDE = 640 };

static warp_view detector_view(int index)
{
    return (warp_view){
        "", VIEW_SIDE, VIEW_SIDE, {.yaw = 60.0 * (index % 6), .pitch = index < 6 ? -30 : 30, .fov = 90}};
}

static int warp_to_tensor(void *context, int set)
{
    const warp_job *job = context;
    sst_view outputs[VIEWS];
    for (int i = 0; i < VIEWS; i++) {
        outputs[i].camera = detector_view(i).camera;
        BENCH_REQUIRE(sst_frame_tensor(&outputs[i].frame, job->dst->frame[set].plane[0].data, i,
                                       SST_FORMAT_RGBP_F32, VIEW_SIDE, VIEW_SIDE, bench_memory()));
    }
    const sst_view input = {job->src->frame[set], job->source.camera};
    return sst_warp_run(job->state, outputs, VIEWS, &input, bench_stream());
}

/* The tensor lies in one tall frame, whose planes follow each other without a gap. */
static double expected_in_tensor(void *context, int plane, int x, int y)
{
    static const double bt709[3][3] = {{1, 0, 1.5748}, {1, -0.1873, -0.4681}, {1, 1.8556, 0}};
    const int slice = plane * VIEWS + y / VIEW_SIDE;
    const warp_view view = detector_view(slice / 3);
    double value = 0;
    for (int c = 0; c < 3; c++) {
        const double code =
            255 * warp_pattern(&view, &((warp_job *)context)->source, c, x + 0.5, y % VIEW_SIDE + 0.5);
        value += bt709[slice % 3][c] * (c ? (code - 128) / 224 : (code - 16) / 219);
    }
    return fmin(fmax(value, 0), 1);
}

static void run_tensor_case(sst_memory memory, int traits)
{
    if (!bench_begin(memory, "warp nv12 12 views to tensor%s", traits & ANTIALIASED ? " antialiased" : ""))
        return;
    warp_job job = {.source = panorama,
                    .dst = bench_noise(SST_FORMAT_RGBP_F32, VIEW_SIDE, VIEWS * VIEW_SIDE),
                    .src = warp_source(&panorama, SST_FORMAT_NV12, true)};
    time_ours(warp_to_tensor, &job,
              (bench_check){job.dst, expected_in_tensor, .tolerance = 0.03, .outliers = 0.02}, traits);
    bench_end();
}

BENCH_SUITE(warp_gpu_cases)
{
    static const warp_view *const main_views[] = {&sphere, &flat_4k, &flat_1080p};
    static const warp_case others[] = {
        {&tipped, SST_FORMAT_NV12, 0},
        {&tipped, SST_FORMAT_NV12, ANTIALIASED},
        {&pole, SST_FORMAT_NV12, 0},
        {&pole, SST_FORMAT_NV12, ANTIALIASED},
        {&cube, SST_FORMAT_NV12, 0},
        {&cube, SST_FORMAT_NV12, ANTIALIASED},
        {&flat_4k, SST_FORMAT_NV12, CUBIC | ANTIALIASED},
        {&flat_1080p, SST_FORMAT_NV12, CUBIC | ANTIALIASED},
        {&flat_4k, SST_FORMAT_RGBA, ANTIALIASED},
        {&flat_4k, SST_FORMAT_YUV420P, 0},
        {&flat_4k, SST_FORMAT_NV12, UNALIGNED},
    };
    static const int nv12_traits[] = {0, MOVING, ANTIALIASED, CUBIC};
    for (int v = 0; v < COUNT_OF(main_views); v++) {
        for (int t = 0; t < COUNT_OF(nv12_traits); t++)
            run_case(SST_MEMORY_CUDA, &panorama, (warp_case){main_views[v], SST_FORMAT_NV12, nv12_traits[t]});
        run_case(SST_MEMORY_CUDA, &panorama, (warp_case){main_views[v], SST_FORMAT_P010, 0});
        run_case(SST_MEMORY_CUDA, &panorama, (warp_case){main_views[v], SST_FORMAT_RGBA, 0});
    }
    for (int i = 0; i < COUNT_OF(others); i++)
        run_case(SST_MEMORY_CUDA, &panorama, others[i]);
    for (int traits = 0; traits <= ANTIALIASED; traits += ANTIALIASED) {
        run_case(SST_MEMORY_CUDA, &fisheye, (warp_case){&downwards, SST_FORMAT_NV12, traits});
        run_tensor_case(SST_MEMORY_CUDA, traits);
    }
}

BENCH_SUITE(warp_cpu_cases)
{
    static const warp_case cases[] = {
        {&sphere, SST_FORMAT_YUV420P, 0},
        {&sphere, SST_FORMAT_YUV420P, ANTIALIASED},
        {&flat_4k, SST_FORMAT_YUV420P, 0},
        {&flat_4k, SST_FORMAT_YUV420P, ANTIALIASED},
        {&flat_4k, SST_FORMAT_YUV420P, CUBIC},
        {&flat_1080p, SST_FORMAT_YUV420P, 0},
        {&flat_1080p, SST_FORMAT_YUV420P, ANTIALIASED},
        {&flat_1080p, SST_FORMAT_YUV420P, CUBIC},
        {&flat_4k, SST_FORMAT_NV12, 0},
        {&flat_4k, SST_FORMAT_RGBA, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        run_case(SST_MEMORY_HOST, &panorama, cases[i]);
    run_tensor_case(SST_MEMORY_HOST, 0);
}
