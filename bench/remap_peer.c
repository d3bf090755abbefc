/* NPP's nppiRemap at its best: planar YUV or packed RGB, no wrap and no anti-aliasing. */
#include "bench/map_builder.h"
#include "bench/npp.h"
#include "bench/warp.h"

/* The job's state is a map for luma and, if that is subsampled, one for chroma. */
static int build_maps(const warp_job *job, int set)
{
    const sst_frame *maps = job->state;
    const sst_camera camera = warp_camera(job, set);
    const sst_format_info *format = sst_format_describe(job->src->frame[set].format);
    int status = 0;
    for (int i = 0; i < 2 && maps[i].width && !status; i++)
        status = launch_map_builder(&maps[i], &camera, (double)job->view.height / job->view.width,
                                    job->source.width >> format->plane[i].shift_x,
                                    job->source.height >> format->plane[i].shift_y, bench_stream());
    return status;
}

static int remap_plane(const warp_job *job, int set, int p)
{
    const sst_format_info *format = sst_format_describe(job->src->frame[set].format);
    const sst_plane_info *plane = &format->plane[p];
    const sst_frame *map = (const sst_frame *)job->state + plane->shift_x;
    const sst_plane src = job->src->frame[set].plane[p];
    const sst_plane dst = job->dst->frame[set].plane[p];
    const NppiSize from = {job->source.width >> plane->shift_x, job->source.height >> plane->shift_y};
    return BENCH_NPP_FOR(format, nppiRemap, src.data, from, (int)src.pitch,
                         (NppiRect){0, 0, from.width, from.height}, map->plane[0].data,
                         (int)map->plane[0].pitch, map->plane[1].data, (int)map->plane[1].pitch, dst.data,
                         (int)dst.pitch, (NppiSize){map->width, map->height}, bench_npp_filter(job->filter));
}

static int remap(void *context, int set)
{
    const warp_job *job = context;
    int status = job->moves ? build_maps(job, set) : 0;
    for (int p = 0; p < sst_format_describe(job->src->frame[set].format)->planes && !status; p++)
        status = remap_plane(job, set, p);
    return status;
}

void time_remap(warp_job job, sst_format format)
{
    format = bench_npp_format(format);
    if (!format || job.source.camera.projection || job.view.camera.projection)
        return;
    const bench_check check = warp_prepare(&job, format, true);
    const sst_plane_info *plane = sst_format_describe(format)->plane;
    sst_frame maps[2] = {0};
    for (int i = 0; i <= plane[1].shift_x; i++)
        BENCH_REQUIRE(sst_frame_alloc(&maps[i], SST_FORMAT_RGBP_F32, job.view.width >> plane[i].shift_x,
                                      job.view.height >> plane[i].shift_y, SST_MEMORY_CUDA));
    job.state = maps;
    BENCH_REQUIRE(build_maps(&job, 0));
    bench_peer(job.moves ? "maps + nppiRemap" : "nppiRemap", remap, &job, check);
    sst_frame_free(&maps[0]);
    sst_frame_free(&maps[1]);
}
