/* What the warp's cases and their peers share. */
#pragma once

#include "bench/bench.h"

typedef struct warp_view {
    const char *name;
    int width, height;
    sst_camera camera;
    int coarseness; /* A source's pattern is 2 to this power coarser than usual, for views that shrink it a
                       lot. */
} warp_view;

/* One entrant's work. */
typedef struct warp_job {
    warp_view view, source;
    sst_filter filter;
    bool moves; /* Each set has another yaw. */
    bench_frames *dst, *src;
    void *state;
} warp_job;

/* Frames of noise, of which the first holds a pattern instead. */
bench_frames *warp_source(const warp_view *source, sst_format format, bool aligned);

/* That pattern as a position of the view shows it, from 0 to 1; NaN where the source does not reach. */
double warp_pattern(const warp_view *view, const warp_view *source, int component, double x, double y);

/* The share of the input's pixels that the output shows. */
double warp_coverage(const warp_view *output, const warp_view *input);

/* Gives the job its frames, and returns their check. */
bench_check warp_prepare(warp_job *job, sst_format format, bool aligned);

sst_camera warp_camera(const warp_job *job, int set);

/* The peers. Each takes frames of its own, in the layout that suits it, and skips what it cannot do. */
void time_remap(warp_job job, sst_format format);
void time_v360(warp_job job, sst_format format);

/* What a case may have beside its filter. */
enum { WARP_ALIASED = 1, WARP_MOVING = 2, WARP_UNALIGNED = 4 };

void run_warp_case(sst_memory memory, const warp_view *source, const warp_view *view, sst_format format,
                   sst_filter filter, int traits);

/* Flat views of 640x640 from NV12 to one float tensor. */
void run_tensor_case(sst_memory memory, const warp_view *source, int views, int traits);
