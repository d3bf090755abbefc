/* FFmpeg's v360 filter, on as many threads as we have and with its tables built beforehand. */
#include "bench/filter_peer.h"
#include "bench/warp.h"

#include <math.h>
#include <stdio.h>

void time_v360(warp_job job)
{
    const warp_view *view = &job.view;
    const sst_camera *camera = &view->camera;
    const double vfov = atan(tan(camera->fov * M_PI / 360) * view->height / view->width) * 360 / M_PI;
    char filter[256];
    (void)snprintf(filter, sizeof filter, "v360=e:%s:%s:w=%d:h=%d:yaw=%g:pitch=%g:roll=%g:h_fov=%g:v_fov=%g",
                   camera->fov > 0 ? "flat" : "e", sst_name_of(SST_ENUM_FILTER, job.filter), view->width,
                   view->height, camera->yaw, camera->pitch, camera->roll, camera->fov, vfov);
    const bench_check check = warp_prepare(&job, SST_FORMAT_YUV420P, true);
    bench_filter_peer("v360", filter, job.src, sst_pool_threads(bench_pool()), &job, check);
}
