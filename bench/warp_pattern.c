/* The check of a warp. Its source is smooth, so that peers with their own kernels and siting can pass too. */
#include "bench/warp.h"

#include "kernels/math/sample.h"
#include "tests/support/optics.h"

enum { PERIOD = 120 };

/* From 0 to 1, at a position in luma pixels. */
static double ripple(int component, double position)
{
    return 0.25 + 0.2 * sin(2 * M_PI * position / PERIOD + component);
}

static void paint_plane(const sst_frame *band, int p)
{
    const sst_format_info *format = sst_format_describe(band->format);
    const sst_plane_info *plane = &format->plane[p];
    const int step = 1 << plane->shift_x;
    const size_t period_size = (size_t)(PERIOD / step) * plane->channels * format->sample_size;
    for (int y = 0; y < sst_frame_rows(band, p); y++) {
        char *row = (char *)band->plane[p].data + y * band->plane[p].pitch;
        for (int i = 0; i < PERIOD / step * plane->channels; i++) {
            const int component = plane->component[i % plane->channels];
            const int x = i / plane->channels;
            const double value = ripple(component, x * step + 0.5) + ripple(component, (y + 0.5) * step);
            store_code(format, row, i, (float)(value * largest_code(format)));
        }
        for (size_t done = period_size; done < sst_frame_row_size(band, p); done += period_size)
            memcpy(row + done, row, period_size);
    }
}

/* Both sides of the frame are multiples of PERIOD. */
static void paint(const sst_frame *frame)
{
    sst_frame band;
    BENCH_REQUIRE(sst_frame_alloc(&band, frame->format, frame->width, PERIOD, SST_MEMORY_HOST));
    for (int p = 0; p < sst_format_describe(frame->format)->planes; p++)
        paint_plane(&band, p);
    for (int top = 0; top < frame->height; top += PERIOD) {
        sst_frame part;
        BENCH_REQUIRE(sst_frame_view(&part, frame, (sst_rect){0, top, frame->width, PERIOD}));
        BENCH_REQUIRE(frame->memory == SST_MEMORY_CUDA ? sst_frame_upload(&part, &band, bench_stream())
                                                       : sst_crop(&part, &band, NULL, NULL));
    }
    if (frame->memory == SST_MEMORY_CUDA)
        BENCH_REQUIRE(sst_stream_wait(bench_stream()));
    sst_frame_free(&band);
}

static sst_view view_of(const warp_view *view)
{
    return (sst_view){{.width = view->width, .height = view->height}, view->camera};
}

double warp_pattern(const warp_view *view, const warp_view *source, int component, double x, double y)
{
    const sst_view output = view_of(view);
    const sst_view input = view_of(source);
    const optics to = optics_of_output(&output);
    const optics from = optics_of_input(&input);
    ray direction;
    spot at;
    if (!optics_ray(&to, optics_spot(&to, x, y), &direction) || !optics_see(&from, direction, &at))
        return NAN;
    return ripple(component, at.x) + ripple(component, at.y);
}

static double expected(void *context, int component, int x, int y)
{
    const warp_job *job = context;
    const sst_format_info *format = sst_format_describe(job->dst->frame[0].format);
    const int step = component && format->model == SST_MODEL_YUV ? 2 : 1;
    return largest_code(format) *
           warp_pattern(&job->view, &job->source, component, x * step + 0.5, (y + 0.5) * step);
}

bench_frames *warp_source(const warp_view *source, sst_format format, bool aligned)
{
    bench_frames *frames =
        (aligned ? bench_noise : bench_unaligned_noise)(format, source->width, source->height);
    paint(&frames->frame[0]);
    return frames;
}

bench_check warp_prepare(warp_job *job, sst_format format, bool aligned)
{
    job->src = warp_source(&job->source, format, aligned);
    job->dst = (aligned ? bench_noise : bench_unaligned_noise)(format, job->view.width, job->view.height);
    /* The outliers are for the poles, where the pattern is not smooth, and the seam, where NPP stops. */
    return (bench_check){job->dst, expected, .tolerance = 0.03 * largest_code(sst_format_describe(format)),
                         .outliers = 0.05};
}

sst_camera warp_camera(const warp_job *job, int set)
{
    sst_camera camera = job->view.camera;
    camera.yaw += job->moves ? 1.7 * set : 0;
    return camera;
}
