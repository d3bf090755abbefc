/* NPP's nppiRemap at its best: planar YUV or packed RGBA, no wrap and no anti-aliasing. */
#include "bench/map_builder.h"
#include "bench/npp.h"
#include "bench/warp.h"

/* The job's state is a map for luma and, in 4:2:0, one for chroma. */
static int build_maps(const warp_job *job, int set)
{
    const sst_frame *maps = job->state;
    const sst_camera camera = warp_camera(job, set);
    int status = 0;
    for (int i = 0; i < 2 && maps[i].width && !status; i++)
        status = launch_map_builder(&maps[i], &camera, job->source.width >> i, job->source.height >> i,
                                    bench_stream());
    return status;
}

static int remap_plane(const warp_job *job, int set, int p)
{
    const sst_frame *map = (const sst_frame *)job->state + (p > 0);
    const sst_format format = job->src->frame[set].format;
    const sst_plane src = job->src->frame[set].plane[p];
    const sst_plane dst = job->dst->frame[set].plane[p];
    const NppiSize from = {job->source.width >> (p > 0), job->source.height >> (p > 0)};
#define REMAP(function)                                                                                      \
    function(src.data, from, (int)src.pitch, (NppiRect){0, 0, from.width, from.height}, map->plane[0].data,  \
             (int)map->plane[0].pitch, map->plane[1].data, (int)map->plane[1].pitch, dst.data,               \
             (int)dst.pitch, (NppiSize){map->width, map->height},                                            \
             job->filter == SST_FILTER_CUBIC ? NPPI_INTER_CUBIC : NPPI_INTER_LINEAR, bench_npp())
    if (format == SST_FORMAT_YUV420P10)
        return REMAP(nppiRemap_16u_C1R_Ctx);
    return format == SST_FORMAT_RGBA ? REMAP(nppiRemap_8u_C4R_Ctx) : REMAP(nppiRemap_8u_C1R_Ctx);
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
    const sst_format planar = format == SST_FORMAT_P010 ? SST_FORMAT_YUV420P10 : SST_FORMAT_YUV420P;
    const bench_check check = warp_prepare(&job, format == SST_FORMAT_RGBA ? format : planar, true);
    sst_frame maps[2] = {0};
    for (int i = 0; i < (format == SST_FORMAT_RGBA ? 1 : 2); i++)
        BENCH_REQUIRE(sst_frame_alloc(&maps[i], SST_FORMAT_RGBP_F32, job.view.width >> i,
                                      job.view.height >> i, SST_MEMORY_CUDA));
    job.state = maps;
    BENCH_REQUIRE(build_maps(&job, 0));
    bench_peer(job.moves ? "maps + nppiRemap" : "nppiRemap", remap, &job, check);
    sst_frame_free(&maps[0]);
    sst_frame_free(&maps[1]);
}
