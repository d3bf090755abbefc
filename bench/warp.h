/* What the warp's cases and their peers share. */
#pragma once

#include "bench/bench.h"

typedef struct warp_view {
    const char *name;
    int width, height;
    sst_camera camera;
} warp_view;

/* One entrant's work. */
typedef struct warp_job {
    warp_view view, source;
    sst_filter filter;
    bool moves; /* Each set has another yaw. */
    bench_frames *dst, *src;
    void *state;
} warp_job;

/* Frames of noise, of which the first holds a pattern instead. 4:2:0 or RGB. */
bench_frames *warp_source(const warp_view *source, sst_format format, bool aligned);

/* That pattern as a position of the view shows it, from 0 to 1; NaN where the source does not reach. */
double warp_pattern(const warp_view *view, const warp_view *source, int component, double x, double y);

/* Gives the job its frames, and returns their check. */
bench_check warp_prepare(warp_job *job, sst_format format, bool aligned);

sst_camera warp_camera(const warp_job *job, int set);

/* The peers, for flat and equirect views of an equirect. Each takes frames of its own, with planar YUV. */
void time_remap(warp_job job, sst_format format);
void time_v360(warp_job job);
