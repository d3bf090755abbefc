/* What a user of nppiRemap must run whenever the view moves. */
#pragma once

#include "bench/bench.h"

BEGIN_C

/* Queues a kernel that fills the first two planes of the float frame `map` with the x and y, in a plane of an
 * equirect panorama, of each sample of a flat or an equirect view. `shape` is the view's
 * height over its width. */
int launch_map_builder(const sst_frame *map, const sst_camera *view, double shape, int src_width,
                       int src_height, sst_stream stream);

END_C
