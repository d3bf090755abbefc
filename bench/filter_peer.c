#include "bench/filter_peer.h"

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>
#include <stdio.h>

typedef struct filter_job {
    AVFilterGraph *graph;
    AVFrame *input, *output;
    bench_frames *src;
    bench_check check;
    void *context;
} filter_job;

static const char *ffmpeg_name(sst_format format)
{
    static const char *const names[] = {[SST_FORMAT_RGB] = "rgb24",
                                        [SST_FORMAT_BGR] = "bgr24",
                                        [SST_FORMAT_RGBX] = "rgb0",
                                        [SST_FORMAT_BGRX] = "bgr0",
                                        [SST_FORMAT_RGBP_F32] = "gbrpf32"};
    return names[format] ? names[format] : sst_format_describe(format)->name;
}

/* FFmpeg's planar RGB starts with green. */
static int ffmpeg_plane(sst_format format, int p)
{
    return format == SST_FORMAT_RGBP_F32 ? (p + 2) % 3 : p;
}

static void build_graph(const filter_job *job, const char *filters, int threads)
{
    const sst_frame *src = &job->src->frame[0];
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "buffer@in=video_size=%dx%d:pix_fmt=%s:time_base=1/30,%s,format=%s,buffersink@out",
                   src->width, src->height, ffmpeg_name(src->format), filters,
                   ffmpeg_name(job->check.output->frame[0].format));
    job->graph->nb_threads = threads;
    AVFilterInOut *inputs = NULL, *outputs = NULL;
    BENCH_REQUIRE(avfilter_graph_parse2(job->graph, text, &inputs, &outputs) < 0);
    BENCH_REQUIRE(avfilter_graph_config(job->graph, NULL) < 0);
}

static int copy_output(const sst_frame *dst, const AVFrame *output)
{
    sst_frame result = *dst;
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        const int theirs = ffmpeg_plane(dst->format, p);
        result.plane[p] = (sst_plane){output->data[theirs], output->linesize[theirs]};
    }
    return sst_crop(dst, &result, NULL, NULL);
}

/* Only the first call, which is checked and not timed, copies the result out of FFmpeg's pool. */
static int filter_frame(void *context, int set)
{
    const filter_job *job = context;
    const sst_frame *src = &job->src->frame[set];
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        job->input->data[ffmpeg_plane(src->format, p)] = src->plane[p].data;
        job->input->linesize[ffmpeg_plane(src->format, p)] = (int)src->plane[p].pitch;
    }
    int status =
        av_buffersrc_write_frame(avfilter_graph_get_filter(job->graph, "buffer@in"), job->input) < 0 ||
        av_buffersink_get_frame(avfilter_graph_get_filter(job->graph, "buffersink@out"), job->output) < 0;
    if (!status && job->input->pts++ == 0)
        status = copy_output(&job->check.output->frame[set], job->output);
    av_frame_unref(job->output);
    return status;
}

static double callers_expected(void *context, int component, int x, int y)
{
    const filter_job *job = context;
    return job->check.expected(job->context, component, x, y);
}

void bench_filter_peer(const char *name, const char *filters, bench_frames *src, int threads, void *context,
                       bench_check check)
{
    filter_job job = {avfilter_graph_alloc(), av_frame_alloc(), av_frame_alloc(), src, check, context};
    if (!job.graph || !job.input || !job.output)
        abort();
    job.input->format = av_get_pix_fmt(ffmpeg_name(src->frame[0].format));
    job.input->width = src->frame[0].width;
    job.input->height = src->frame[0].height;
    job.input->pts = 0;
    /* libavfilter would copy a frame that holds no reference. */
    job.input->buf[0] = av_buffer_alloc(1);
    build_graph(&job, filters, threads);
    check.expected = callers_expected;
    bench_peer(name, filter_frame, &job, check);
    avfilter_graph_free(&job.graph);
    av_frame_free(&job.input);
    av_frame_free(&job.output);
}
