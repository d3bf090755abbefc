/* Any filter on any plane at any position, continued past the edges of a layer. Plain rather than fast. */
#pragma once

#include "kernels/math/warp_texture.h"

/* One plane of one layer, with all that is needed to look past its edges. */
typedef struct plane_reader {
    warp_scene scene;
    bool rig;
    int layer, index;
    layer_plane plane;
} plane_reader;

MATH_FN plane_reader reader_of(warp_scene scene, bool rig, int layer, int index)
{
    const plane_reader reader = {scene, rig, layer, index, plane_of_layer(scene, rig, layer, index, 0, 0)};
    return reader;
}

/* EAC's padding lies closer to the face than its place in the picture says. A stretched
 * filter would let detail through there, so it does without, and reads the neighbouring face instead. */
MATH_FN void drop_padding(layer_plane *plane, warp_scene scene, bool rig, int face, int index)
{
    const warp_job *job = scene.job;
    if (rig || job->input.layout != LAYOUT_EAC)
        return;
    const pixel_box cell = face_pixels(&job->input, face);
    const pixel_box inner =
        box_of(max_int(cell.left, EAC_PADDING), cell.top + EAC_PADDING,
               min_int(cell.right, job->input.width - EAC_PADDING), cell.bottom - EAC_PADDING);
    const pixel_box samples = samples_in(box_moved(inner, layer_left(scene, rig), layer_top(scene, rig)),
                                         job->source.plane[index].shift_x, job->source.plane[index].shift_y);
    if (!box_is_empty(samples))
        plane->box = samples;
}

MATH_FN channels load_clamped(const plane_reader *reader, int column, int row)
{
    const sst_format_info *format = &reader->scene.job->source;
    const layer_plane *plane = &reader->plane;
    const int count = format->plane[reader->index].channels;
    const int first = clamp_int(column, plane->box.left, plane->box.right - 1) * count;
    const unsigned char *line =
        plane->data + (ptrdiff_t)clamp_int(row, plane->box.top, plane->box.bottom - 1) * plane->pitch;
    channels loaded = {{0}};
    UNROLL
    for (int c = 0; c < 4; c++)
        if (c < count)
            loaded.value[c] = load_sample(format->sample, line, first + c);
    return loaded;
}

COLD_FN channels bilinear_clamped(const plane_reader *reader, float u, float v)
{
    channels sum = {{0}};
    NO_UNROLL
    for (int corner = 0; corner < 4; corner++) {
        const float i = floorf(u) + (float)(corner & 1);
        const float j = floorf(v) + (float)(corner >> 1);
        add_channels(&sum, load_clamped(reader, (int)i, (int)j), linear_weight(i - u) * linear_weight(j - v));
    }
    return sum;
}

/* Follows a position past a pole, round the seam or on to another face, whose number it returns. */
MATH_FN int continue_position(const camera_model *input, int face, float *x, float *y)
{
    if (input->edges & EDGE_NEIGHBOURS) {
        vec3 ray;
        if (!pixel_to_ray(input, face, *x, *y, &ray))
            return face;
        const int neighbour = face_seeing(input, ray);
        (void)ray_to_pixel(input, neighbour, ray, x, y);
        return neighbour;
    }
    const float width = (float)input->width;
    const bool over = *y < 0 && (input->edges & EDGE_TOP_POLE);
    const bool under = *y > (float)input->height && (input->edges & EDGE_BOTTOM_POLE);
    if (over || under) {
        *x += width / 2;
        *y = (over ? 0 : 2 * (float)input->height) - *y;
    }
    *x -= width * floorf(real_divide(*x, width));
    return face;
}

/* Moves a sample's place outside the box to where it lies in the plane, and returns its face. */
MATH_FN int continue_in_plane(const camera_model *input, const layer_plane *plane, int face, float *u,
                              float *v)
{
    float x = real_divide(*u - plane->offset_x, plane->scale_x);
    float y = real_divide(*v - plane->offset_y, plane->scale_y);
    const int found = continue_position(input, face, &x, &y);
    *u = x * plane->scale_x + plane->offset_x;
    *v = y * plane->scale_y + plane->offset_y;
    return found;
}

MATH_FN int continue_sample(const plane_reader *reader, float *u, float *v)
{
    return continue_in_plane(&reader->scene.job->input, &reader->plane, reader->layer, u, v);
}

/* What a sample outside the box would hold. It may fall between samples that exist: on a neighbouring face,
 * or in the chroma of a picture of odd width. Nearest must not invent values, so it takes one of them. */
COLD_FN channels load_beyond(const plane_reader *reader, int column, int row)
{
    float u = (float)column;
    float v = (float)row;
    const plane_reader there =
        reader_of(reader->scene, false, continue_sample(reader, &u, &v), reader->index);
    const bool nearest = reader->scene.job->filter == SST_FILTER_NEAREST;
    return bilinear_clamped(&there, nearest ? nearest_center(u) : u, nearest ? nearest_center(v) : v);
}

MATH_FN bool lies_outside(pixel_box box, int column, int row)
{
    return column < box.left || column >= box.right || row < box.top || row >= box.bottom;
}

MATH_FN channels load_anywhere(const plane_reader *reader, int column, int row)
{
    const warp_job *job = reader->scene.job;
    const pixel_box box = reader->plane.box;
    if (!lies_outside(box, column, row) || reader->rig || !job->input.edges)
        return load_clamped(reader, column, row);
    /* Wide footprints cross the seam often, so that has a short way. */
    const int period = box.right - box.left;
    const bool turns = (job->input.edges & EDGE_WRAPS) && row >= box.top && row < box.bottom &&
                       (float)period == (float)job->input.width * reader->plane.scale_x;
    return turns ? load_clamped(reader, box.left + wrap_index(column - box.left, period), row)
                 : load_beyond(reader, column, row);
}

/* Lighter taps are not worth their time: those of load_neighbour_finely, and those that would call it. */
#define LEAST_INNER_WEIGHT 0.01F
#define LEAST_OUTER_WEIGHT 0.03F

/* load_beyond weakens a neighbouring face's finest detail, and misplaces it at that face's own edges. The
 * step that this makes in the detail would pass a stretched cubic or Lanczos filter. */
COLD_FN channels load_neighbour_finely(const plane_reader *reader, int column, int row)
{
    float u = (float)column;
    float v = (float)row;
    plane_reader there = reader_of(reader->scene, false, continue_sample(reader, &u, &v), reader->index);
    drop_padding(&there.plane, there.scene, false, there.layer, there.index);
    const tap_span rows = span_round(SST_FILTER_LANCZOS, v, 1);
    const tap_span columns = span_round(SST_FILTER_LANCZOS, u, 1);
    channels sum = {{0}};
    float total = 0;
    NO_UNROLL
    for (int j = rows.first; j <= rows.last; j++) {
        const float row_weight = lanczos_weight((float)j - v);
        NO_UNROLL
        for (int i = columns.first; i <= columns.last && fabsf(row_weight) > LEAST_INNER_WEIGHT; i++) {
            const float weight = row_weight * lanczos_weight((float)i - u);
            if (fabsf(weight) > LEAST_INNER_WEIGHT) {
                add_channels(&sum, load_anywhere(&there, i, j), weight);
                total += weight;
            }
        }
    }
    return channels_scaled(sum, real_divide(1, total));
}

MATH_FN channels sum_taps(const plane_reader *reader, sst_filter filter, stretch shape, float u, float v,
                          bool has_fine_neighbours)
{
    const tap_span rows = span_round(filter, v, shape.height);
    channels sum = {{0}};
    float total = 0;
    NO_UNROLL
    for (int j = rows.first; j <= rows.last; j += rows.step) {
        const float row_weight = filter_weight(filter, ((float)j - v) * rows.unit);
        const float center = u + shape.shear * ((float)j - v);
        const tap_span columns = span_round(filter, center, shape.width);
        NO_UNROLL
        for (int i = columns.first; i <= columns.last; i += columns.step) {
            const float weight = row_weight * filter_weight(filter, ((float)i - center) * columns.unit);
            const bool finely = has_fine_neighbours && fabsf(weight) > LEAST_OUTER_WEIGHT &&
                                lies_outside(reader->plane.box, i, j);
            add_channels(&sum, finely ? load_neighbour_finely(reader, i, j) : load_anywhere(reader, i, j),
                         weight);
            total += weight;
        }
    }
    return channels_scaled(sum, real_divide(1, total));
}

COLD_FN channels filter_anywhere(const plane_reader *reader, sst_filter filter, stretch shape, float u,
                                 float v)
{
    return sum_taps(reader, filter, shape, u, v, false);
}

/* A copy of its own, so that the linear filter does not pay for it. */
COLD_FN channels filter_across_faces(const plane_reader *reader, sst_filter filter, stretch shape, float u,
                                     float v)
{
    return sum_taps(reader, filter, shape, u, v, true);
}

/* bilinear_clamped where nothing needs clamping. The GPU has its texture units for that. */
MATH_FN channels bilinear_inside(const plane_reader *reader, float u, float v)
{
    const sst_format_info *format = &reader->scene.job->source;
    const int count = format->plane[reader->index].channels;
    float right;
    float down;
    const int first = sample_before(u, &right) * count;
    const unsigned char *upper =
        reader->plane.data + (ptrdiff_t)sample_before(v, &down) * reader->plane.pitch;
    channels found = {{0}};
    UNROLL
    for (int n = 0; n < 8; n++) {
        const int c = n / 2;
        if (c == count)
            break;
        const unsigned char *line = n % 2 ? upper + reader->plane.pitch : upper;
        const float left = load_sample(format->sample, line, first + c);
        found.value[c] += (left + (load_sample(format->sample, line, first + count + c) - left) * right) *
                          (n % 2 ? down : 1 - down);
    }
    return found;
}

/* The same as filter_anywhere gives, but inside the box in a fraction of its time. */
MATH_FN channels bilinear_tap(const plane_reader *reader, float u, float v)
{
    if (!box_holds(reader->plane.box, u, v, 0, 0))
        return filter_anywhere(reader, SST_FILTER_LINEAR, no_stretch(), u, v);
#ifdef __CUDA_ARCH__
    return bilinear_clamped(reader, u, v);
#else
    return bilinear_inside(reader, u, v);
#endif
}

/* The CPU back end's way with many taps; false if the plane does not suit it. */
enum { LEAST_LANE_TAPS = 8 };
bool filter_in_lanes(channels *result, const plane_reader *reader, tap_grid taps, float u, float v);

MATH_FN channels filter_linear(warp_scene scene, bool rig, const plane_reader *reader, tap_grid taps, float u,
                               float v)
{
    channels sum = {{0}};
#ifdef __CUDA_ARCH__
    if (filter_by_texture(&sum, scene, rig, reader->layer, reader->index, &reader->plane, taps, u, v))
        return sum;
#else
    (void)scene;
    (void)rig;
#endif
#ifndef __CUDACC__
    if (taps.major.count * taps.minor.count >= LEAST_LANE_TAPS && filter_in_lanes(&sum, reader, taps, u, v))
        return sum;
#endif
    FOR_EACH_TAP (tap, taps) {
        add_channels(&sum, bilinear_tap(reader, u + tap_x(taps, tap), v + tap_y(taps, tap)),
                     tap_share(taps, tap));
    }
    return channels_scaled(sum, tap_unit(taps));
}

/* `x`, `y` and `steps` are in the layer's pixels; `steps` is 0 without anti-aliasing. */
MATH_FN channels filter_plane(warp_scene scene, bool rig, sst_filter filter, int layer, int index,
                              const warp_grid *grid, float x, float y, jacobian steps)
{
    plane_reader reader = reader_of(scene, rig, layer, index);
    const float u = x * reader.plane.scale_x + reader.plane.offset_x;
    const float v = y * reader.plane.scale_y + reader.plane.offset_y;
    if (filter == SST_FILTER_NEAREST)
        return load_anywhere(&reader, (int)nearest_center(u), (int)nearest_center(v));
    const jacobian footprint = steps_in_plane(steps, grid, &reader.plane);
    if (scene.narrow || filter == SST_FILTER_LINEAR) {
        const tap_grid taps = scene.job->antialias ? tap_grid_of(footprint) : single_tap();
        if (taps.major.count > 1)
            drop_padding(&reader.plane, scene, rig, layer, index);
        return filter_linear(scene, rig, &reader, taps, u, v);
    }
    const stretch shape = stretch_of(footprint);
    if (shape.width * shape.height > 1.0001F)
        drop_padding(&reader.plane, scene, rig, layer, index);
    if (!rig && (scene.job->input.edges & EDGE_NEIGHBOURS) && shape.width * shape.height > STRETCH_FULL)
        return filter_across_faces(&reader, filter, shape, u, v);
    return filter_anywhere(&reader, filter, shape, u, v);
}

/* A packed format is RGB or BGR, so this also takes components to channels. */
MATH_FN void place_packed(float pixel[4], const sst_format_info *format, channels found)
{
    const bool reversed = format->plane[0].component[0] != 0;
    pixel[0] = reversed ? found.value[2] : found.value[0];
    pixel[1] = found.value[1];
    pixel[2] = reversed ? found.value[0] : found.value[2];
    pixel[3] = found.value[3];
}

/* In the other formats, components follow each other from plane to plane. Planes must come in order. */
MATH_FN void place_planar(float pixel[4], int plane, channels found)
{
    pixel[0] = plane == 0 ? found.value[0] : pixel[0];
    pixel[1] = plane == 1 ? found.value[0] : pixel[1];
    pixel[2] = plane == 2 ? found.value[0] : found.value[1];
}

MATH_FN void place_channels(float pixel[4], const sst_format_info *format, int plane, channels found)
{
    if (format->plane[0].channels > 1)
        place_packed(pixel, format, found);
    else
        place_planar(pixel, plane, found);
}
