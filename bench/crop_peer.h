/* The plain way to crop on a GPU, as stitchEm does it: a pixel a thread, in blocks of 16x16. */
#pragma once

#include "bench/bench.h"

BEGIN_C

/* One plane of a window that wraps at the panorama's seam, in elements of `element_size` bytes. */
typedef struct plane_window {
    sst_plane window, panorama;
    int element_size;
    sst_rect at;
    int panorama_width;
    bool inserts;
} plane_window;

int launch_pixel_a_thread(const plane_window *plane, sst_stream stream);

END_C
