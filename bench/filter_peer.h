/* FFmpeg's filters as peers of the CPU back end. Use it under `#if SST_HAVE_AVFILTER`. */
#pragma once

#include "bench/bench.h"

/* bench_peer for `filters`, written as for ffmpeg's -vf, from `src` to the format of the check's output.
 * The graph is built beforehand, and no timed call copies a frame. `context` goes to the check. */
void bench_filter_peer(const char *name, const char *filters, bench_frames *src, int threads, void *context,
                       bench_check check);
