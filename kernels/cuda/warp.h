/* Reprojects and stitches CUDA frames. */
#pragma once

#include "kernels/cuda/runtime.h"
#include "kernels/math/warp_job.h"

BEGIN_C

/* `frames` have their textures if the filter is linear or nearest and the hardware can read them. */
sst_status cuda_warp(const warp_job *job, const warp_frame *frames, int frame_count, const warp_view *views,
                     int view_count, sst_stream stream);

END_C
