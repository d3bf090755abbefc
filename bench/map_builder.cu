#include "bench/map_builder.h"

#include <math.h>

typedef struct map_job {
    float *x, *y;
    int stride, width, height;
    float src_width, src_height;
    float half_x, half_y; /* Half the span: of the image plane if flat, else of the angles. */
    bool flat;
    float rotation[3][3];
} map_job;

static __global__ void fill_maps(const map_job job)
{
    const int x = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    const int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= job.width || y >= job.height)
        return;
    const float u = (__fdividef(2 * x + 1, job.width) - 1) * job.half_x;
    const float v = (__fdividef(2 * y + 1, job.height) - 1) * job.half_y;
    const float3 ray = job.flat ? make_float3(u, v, 1)
                                : make_float3(__cosf(v) * __sinf(u), __sinf(v), __cosf(v) * __cosf(u));
    float to[3];
    for (int i = 0; i < 3; i++)
        to[i] = job.rotation[i][0] * ray.x + job.rotation[i][1] * ray.y + job.rotation[i][2] * ray.z;
    const float longitude = atan2f(to[0], to[2]);
    const float latitude = atan2f(to[1], sqrtf(to[0] * to[0] + to[2] * to[2]));
    job.x[y * job.stride + x] = (longitude * (float)(0.5 / M_PI) + 0.5F) * job.src_width - 0.5F;
    job.y[y * job.stride + x] = (latitude * (float)(1 / M_PI) + 0.5F) * job.src_height - 0.5F;
}

/* Turns two rows of a matrix about the third axis. */
static void turn(float from[3], float towards[3], double degrees)
{
    const float c = (float)cos(degrees * M_PI / 180), s = (float)sin(degrees * M_PI / 180);
    for (int i = 0; i < 3; i++) {
        const float turned = c * from[i] - s * towards[i];
        towards[i] = s * from[i] + c * towards[i];
        from[i] = turned;
    }
}

int launch_map_builder(const sst_frame *map, const sst_camera *view, double shape, int src_width,
                       int src_height, sst_stream stream)
{
    const bool flat = view->fov > 0;
    const float half_x = (float)(flat ? tan(view->fov * M_PI / 360) : M_PI);
    map_job job = {(float *)map->plane[0].data,
                   (float *)map->plane[1].data,
                   (int)(map->plane[0].pitch / sizeof(float)),
                   map->width,
                   map->height,
                   (float)src_width,
                   (float)src_height,
                   half_x,
                   flat ? (float)(half_x * shape) : half_x / 2,
                   flat,
                   {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    turn(job.rotation[0], job.rotation[1], view->roll);
    turn(job.rotation[1], job.rotation[2], view->pitch);
    turn(job.rotation[2], job.rotation[0], view->yaw);
    fill_maps<<<dim3((map->width + 31) / 32, (map->height + 7) / 8), dim3(32, 8), 0, stream>>>(job);
    return cudaGetLastError();
}
