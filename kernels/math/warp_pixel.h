/* One output sample from the exact geometry. This is the whole warp in its plainest form. The back ends use
 * it where their meshes and vector code do not reach. */
#pragma once

#include "kernels/math/warp_pole.h"

/* A ray, and with anti-aliasing those a little further across and down. */
typedef struct ray_bundle {
    vec3 ray[3];
    float scale; /* From their differences to the steps of the footprint. */
} ray_bundle;

#define BUNDLE_SPREAD 0.25F /* Output pixels. */

MATH_FN bool bundle_at(const warp_job *job, const warp_view *view, int face, float x, float y,
                       ray_bundle *bundle)
{
    NO_UNROLL
    for (int k = 0; k < (job->antialias ? 3 : 1); k++) {
        const float aside_x = x + (k == 1 ? BUNDLE_SPREAD : 0);
        const float aside_y = y + (k == 2 ? BUNDLE_SPREAD : 0);
        if (view_ray(view, face, aside_x, aside_y, &bundle->ray[k]))
            continue;
        if (k == 0)
            return false;
        bundle->ray[k] = bundle->ray[0];
    }
    return true;
}

typedef struct sighting {
    float x, y, score; /* The score is 0 or less if the layer does not show the ray. */
} sighting;

COLD_FN sighting sight_ray(const warp_job *job, bool rig, int layer, vec3 ray)
{
    sighting seen = {0, 0, -REAL_HUGE};
    if (layer_position(job, rig, layer, ray, &seen.x, &seen.y))
        seen.score = max_float(layer_score(job, rig, layer, seen.x, seen.y), -REAL_HUGE / 2);
    return seen;
}

MATH_FN jacobian steps_at(const warp_job *job, bool rig, int layer, const ray_bundle *bundle, sighting seen)
{
    jacobian steps = {0, 0, 0, 0};
    if (!job->antialias)
        return steps;
    const float period = layer_period(job, rig, layer);
    const sighting across = sight_ray(job, rig, layer, bundle->ray[1]);
    const sighting down = sight_ray(job, rig, layer, bundle->ray[2]);
    if (across.score > -REAL_HUGE) {
        steps.across_x = nearest_turn(across.x - seen.x, 0, period);
        steps.across_y = across.y - seen.y;
    }
    if (down.score > -REAL_HUGE) {
        steps.down_x = nearest_turn(down.x - seen.x, 0, period);
        steps.down_y = down.y - seen.y;
    }
    return jacobian_scaled(steps, bundle->scale, bundle->scale, 1, 1);
}

/* Blends the layers whose bits are in `layers`; false if none of them shows the ray. */
MATH_FN bool blend_bundle(warp_scene scene, bool rig, const warp_grid *grid, const ray_bundle *bundle,
                          uint32_t layers, float pixel[4])
{
    const warp_job *job = scene.job;
    const bool alone = !(layers & (layers - 1));
    float best = 0;
    for (uint32_t rest = alone ? 0 : layers; rest; rest &= rest - 1)
        best = max_float(sight_ray(job, rig, lowest_bit(rest), bundle->ray[0]).score, best);

    channels sum = {{0}};
    float total = 0;
    for (uint32_t rest = layers; rest; rest &= rest - 1) {
        const int layer = lowest_bit(rest);
        const sighting seen = sight_ray(job, rig, layer, bundle->ray[0]);
        const float excess = seen.score - score_threshold(job, rig, best);
        if (!(excess > 0))
            continue;
        const jacobian steps = steps_at(job, rig, layer, bundle, seen);
        channels found = {{0}};
        NO_UNROLL
        for (int p = grid->first_read; p < grid->end_read; p++)
            place_channels(found.value, &job->source, p,
                           filter_plane(scene, rig, job->filter, layer, p, grid, seen.x, seen.y, steps));
        if (rig)
            adjust_samples(&job->rig, layer, seen.x, seen.y, found.value);
        const float weight = alone ? 1 : excess;
        add_channels(&sum, found, weight);
        total += weight;
    }
    UNROLL
    for (int c = 0; c < 4; c++)
        pixel[c] = total > 0 ? real_divide(sum.value[c], total) : 0;
    return total > 0;
}

MATH_FN void store_pixel(const warp_job *job, const warp_view *view, const warp_grid *grid, int column,
                         int row, const float code[4])
{
    NO_UNROLL
    for (int p = grid->first_write; p < grid->end_write; p++) {
        const sst_plane_info *layout = &job->target.plane[p];
        unsigned char *line = view->planes.data[p] + (ptrdiff_t)row * view->planes.pitch[p];
        NO_UNROLL
        for (int c = 0; c < layout->channels; c++)
            store_code(&job->target, line, column * layout->channels + c, code[layout->component[c]]);
    }
}

/* The footprint of a sample at x, y, seen from above the nearer pole. False if an ellipse in the source will
 * do. */
COLD_FN bool bends_round_pole(const warp_job *job, const warp_view *view, const warp_grid *grid, int face,
                              float x, float y, polar_footprint *print)
{
    ray_bundle bundle;
    if (!bundle_at(job, view, face, x, y, &bundle))
        return false;
    *print = polar_footprint_of(bundle.ray, (float)(1 << grid->shift_x) / BUNDLE_SPREAD,
                                (float)(1 << grid->shift_y) / BUNDLE_SPREAD);
    return bends_too_much(job, grid, print);
}

/* False if the sample's footprint does not bend, and it has done nothing. */
COLD_FN bool render_round_pole(warp_scene scene, const warp_grid *grid, int face, int column, int row)
{
    const warp_job *job = scene.job;
    polar_footprint print;
    if (!bends_round_pole(job, scene.view, grid, face, grid_x(grid, column), grid_y(grid, row), &print) ||
        !(sight_ray(job, false, 0, print.ray).score > 0))
        return false;
    channels found = {{0}};
    NO_UNROLL
    for (int p = grid->first_read; p < grid->end_read; p++)
        place_channels(found.value, &job->source, p, filter_round_pole(scene, p, &print));
    convert_pixel(&job->color, found.value);
    store_pixel(job, scene.view, grid, column, row, found.value);
    return true;
}

/* How many samples of the grid lie between a ray and an equirect's pole, where footprints bend. That matters
 * only if the source has detail to lose, so where the picture does not shrink the pole counts as far away. */
MATH_FN float samples_to_pole(const warp_job *job, const warp_grid *grid, const ray_bundle *bundle)
{
    const camera_model *input = &job->input;
    if (job->rig.count || input->mapping != MAPPING_EQUIRECT)
        return REAL_HUGE;
    const vec3 ray = vec3_unit(bundle->ray[0]);
    const float angle = max_float(chord_between(ray, vec3_unit(bundle->ray[1])),
                                  chord_between(ray, vec3_unit(bundle->ray[2]))) /
                        BUNDLE_SPREAD;
    return angle * input->focal_y > STRETCH_FULL
               ? real_divide(real_hypot(ray.x, ray.z), angle * (float)(1 << grid->shift_x))
               : REAL_HUGE;
}

/* An ellipse fits less well where a mesh does not, above all near a pole, and a wider one makes up for that.
 */
MATH_FN float exact_leeway(float to_pole)
{
    return 1.06F + min_float(real_divide(2, to_pole), 0.16F);
}

/* The offset, in samples, of part `index` of the `count` across a filter. */
MATH_FN float part_offset(int count, int index)
{
    return tap_place(count, index) / 2;
}

/* Renders one sample of a grid. `cameras` has a bit for each of a rig's cameras that may see it. The linear
 * filter takes a footprint on a pole in parts, each half a sample wide. */
MATH_FN void render_exactly(warp_scene scene, bool rig, const warp_grid *grid, int column, int row,
                            uint32_t cameras)
{
    const warp_job *job = scene.job;
    const int face = view_face_at(scene.view, column << grid->shift_x, row << grid->shift_y);
    if (!rig && !scene.narrow && may_bend_round_poles(job, scene.view) &&
        render_round_pole(scene, grid, face, column, row))
        return;
    const bool linear_stretch =
        job->antialias && job->filter == SST_FILTER_LINEAR && (rig || moves_poles(scene.view));
    channels sum = {{0}};
    float total = 0;
    int parts = 0;
    for (int part = -1; part < parts * parts; part++) {
        const float across = part < 0 ? 0 : part_offset(parts, part % parts);
        const float down = part < 0 ? 0 : part_offset(parts, part / parts);
        ray_bundle bundle;
        if (!bundle_at(job, scene.view, face, grid_x(grid, column) + across * (float)(1 << grid->shift_x),
                       grid_y(grid, row) + down * (float)(1 << grid->shift_y), &bundle))
            continue;
        const float to_pole = linear_stretch ? samples_to_pole(job, grid, &bundle) : REAL_HUGE;
        bundle.scale = (part < 0 ? 1 : 0.5F) * exact_leeway(to_pole) / BUNDLE_SPREAD;
        if (part < 0 && to_pole < 3) {
            parts = 4;
            continue;
        }
        channels found;
        const float weight = part < 0 ? 1 : linear_weight(across) * linear_weight(down);
        if (blend_bundle(scene, rig, grid, &bundle,
                         rig ? cameras : 1U << face_seeing(&job->input, bundle.ray[0]), found.value)) {
            add_channels(&sum, found, weight);
            total += weight;
        }
    }
    sum = channels_scaled(sum, parts ? real_divide(1, total) : 1);
    if (total > 0)
        convert_pixel(&job->color, sum.value);
    store_pixel(job, scene.view, grid, column, row, total > 0 ? sum.value : job->color.black);
}
