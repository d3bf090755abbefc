/* What the host works out for the direct way, once for a launch. */
#pragma once

#include "kernels/math/warp_texture.h"

enum direct_kind : uint8_t {
    DIRECT_NONE,
    DIRECT_PLANES, /* Each plane of the source goes to the same components of an integer destination. */
    DIRECT_JOINT,  /* Planar or semi-planar samples go through the matrix to a destination of one grid. */
};

struct direct_plane {
    float4 map; /* From positions in the frame to the texture's coordinates, or without one to samples. */
    jacobian growth;
    texture_scale texture;
};

struct direct_plan {
    direct_kind kind;
    bool wraps;   /* The input's seam is where each plane's rows end. */
    float growth; /* The most that any plane's footprint exceeds a pixel's. */
    direct_plane plane[SST_MAX_PLANES];
};

static inline direct_kind direct_kind_of(const warp_job *job, bool textured, const warp_view *views,
                                         int view_count)
{
    const sst_format_info *from = &job->source;
    const sst_format_info *to = &job->target;
    if (job->rig.count || job->filter == SST_FILTER_NEAREST || stage_has_lut(&job->color) ||
        from->plane[0].channels == 3 || (!textured && (job->color.joint || sample_is_float(from->sample))))
        return DIRECT_NONE;
    uintptr_t placement = 0;
    for (int i = 0; i < view_count; i++)
        for (int p = 0; p < to->planes; p++)
            placement |= ((uintptr_t)views[i].planes.data[p] | views[i].planes.pitch[p]) %
                         ((uintptr_t)to->plane[p].channels * to->sample_size);
    if (job->color.joint)
        return job->grids == 1 && from->planes > 1 ? DIRECT_JOINT : DIRECT_NONE;
    const bool alike = from->model == to->model && from->plane[0].channels == to->plane[0].channels &&
                       from->planes <= to->planes;
    return alike && !placement && !sample_is_float(to->sample) && (from->planes == 1) == (to->planes == 1)
               ? DIRECT_PLANES
               : DIRECT_NONE;
}

static inline direct_plan plan_direct(const warp_job *job, const warp_frame *frame, const warp_view *views,
                                      int view_count)
{
    const bool textured = frame->texture[0];
    const warp_view whole = {};
    const warp_scene scene = {job, frame, &whole};
    direct_plan plan = {direct_kind_of(job, textured, views, view_count), texture_wraps(scene, false), 0, {}};
    for (int p = 0; p < job->source.planes && plan.kind != DIRECT_NONE; p++) {
        const layer_plane plane = plane_of_layer(scene, false, 0, p, 0, 0);
        const texture_scale texture = scale_of_texture(job, frame, p);
        const jacobian growth = growth_in_plane(&job->grid[p ? job->grids - 1 : 0], &plane);
        const float4 to_samples = {plane.scale_x, plane.offset_x, plane.scale_y, plane.offset_y};
        plan.plane[p] = {textured ? map_to_texture(&plane, texture) : to_samples, growth, texture};
        plan.growth = max_float(plan.growth, largest_growth(growth));
    }
    return plan;
}
