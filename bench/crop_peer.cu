#include "bench/crop_peer.h"

template <typename Element> static __global__ void pixel_kernel(plane_window plane)
{
    const int x = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    const int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= plane.at.width || y >= plane.at.height)
        return;
    Element *in_window = (Element *)((char *)plane.window.data + y * plane.window.pitch) + x;
    Element *in_panorama =
        (Element *)((char *)plane.panorama.data + (plane.at.y + y) * plane.panorama.pitch) +
        (plane.at.x + x) % plane.panorama_width;
    if (plane.inserts)
        *in_panorama = *in_window;
    else
        *in_window = *in_panorama;
}

typedef void pixel_function(plane_window plane);

static pixel_function *kernel_for(int element_size)
{
    switch (element_size) {
    case 1:
        return pixel_kernel<uint8_t>;
    case 2:
        return pixel_kernel<uint16_t>;
    case 3:
        return pixel_kernel<uchar3>;
    case 4:
        return pixel_kernel<uint32_t>;
    default:
        return pixel_kernel<uint64_t>;
    }
}

int launch_pixel_a_thread(const plane_window *plane, sst_stream stream)
{
    const dim3 grid(divide_up(plane->at.width, 16), divide_up(plane->at.height, 16));
    kernel_for(plane->element_size)<<<grid, dim3(16, 16), 0, stream>>>(*plane);
    return cudaGetLastError();
}
