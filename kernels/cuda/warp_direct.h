/* The direct way through the commonest cell of the commonest warps: one input, and no edge nearby. Everything
 * that the host can work out has been, and what is left is one short run of code with nothing to spill. It is
 * about twice as fast as going through survey_cell and a quick pass. */
#pragma once

#include "kernels/cuda/warp_direct_passes.h"

enum direct_verdict { DIRECT_TAKES, DIRECT_TOO_LARGE, DIRECT_REFUSES };

/* Lays the mesh, and checks it and the distance to every edge at the team's points. Texture reads are safe
 * anywhere, so a fair margin does in place of the hull. */
template <bool TILED>
DEVICE_FN direct_verdict survey_directly(direct_cell *at, cell_layer *layer, bool *stretched)
{
    const warp_job *job = at->scene.job;
    const warp_view *view = at->scene.view;
    const camera_model *input = &job->input;
    const pixel_box box = at->box;
    int out_face = 0;
    if (view->model.layout != LAYOUT_SINGLE) {
        out_face = face_of_box(view, box);
        if (team_any(out_face < 0))
            return DIRECT_REFUSES;
    }
    const int rank = TEAM_RANK;
    const float across = point_across(rank);
    const float down = point_down(rank);
    vec3 ray;
    bool good = view_ray(view, out_face, position_at(across, box.left, box.right),
                         position_at(down, box.top, box.bottom), &ray);
    const int face = input->layout == LAYOUT_SINGLE ? 0 : team_least(face_seeing(input, ray));
    float x;
    float y;
    good &= ray_to_pixel(input, face, ray, &x, &y);
    const float center_x = floorf(team_value(&x, CENTER_POINT));
    const float center_y = floorf(team_value(&y, CENTER_POINT));
    const float dx = nearest_turn(x - center_x, 0, at->plan->wraps ? (float)input->width : 0);
    const float dy = y - center_y;
    team_sync();
    if (rank < MESH_NODES) {
        layer->patch.x[rank] = dx;
        layer->patch.y[rank] = dy;
    }
    if (rank == 0)
        layer->leeway = 1;
    team_sync();

    /* The nodes are true anyway, so where there is a tile to size, their threads find the hull instead. */
    const mask_point probed = TILED
                                  ? probe_mesh(&layer->patch, rank)
                                  : position_in_mesh(&layer->patch, value_shares(across), value_shares(down));
    bool fits =
        (TILED && rank < MESH_NODES) || is_true_enough(job, false, probed.x - dx, probed.y - dy, center_x, y);
    at->origin = {center_x + (float)view->input_left, center_y + (float)view->input_top};
    float margin = 5 + 0.1F * (fabsf(dy) + (at->plan->wraps ? 0 : fabsf(dx)));
    if (TILED) {
        const int at_x = (int)floorf(clamp_float(probed.x + at->origin.x, -1e6F, 1e6F));
        const int at_y = (int)floorf(clamp_float(probed.y + at->origin.y, -1e6F, 1e6F));
        at->hull = team_hull(box_of(at_x, at_y, at_x, at_y));
        const pixel_box widest = box_grown(at->hull, 2 * half_taps(job->filter) + 4);
        const pixel_box allowed = box_moved(face_pixels(input, face), view->input_left, view->input_top);
        const int beyond = at->plan->wraps ? input->width / 2 : 0;
        good &= widest.top >= allowed.top && widest.bottom <= allowed.bottom &&
                widest.left >= allowed.left - beyond && widest.right <= allowed.right + beyond;
        for (int p = 0; p < min_int(job->source.planes, 2); p++)
            fits &= fits_tile(reach_of_plane(*at, p), element_size_of(&job->source, p), at->room);
    }
    *stretched = false;
    if (job->antialias) {
        const footprint_range footprints = range_of_footprints(layer, box);
        *stretched = team_any(footprints.widest * at->plan->growth > STRETCH_ONSET);
        margin += 3 * footprints.widest * at->plan->growth * (at->plan->wraps ? footprints.upright : 1);
        team_sync();
        if (rank == 0)
            layer->leeway = footprints.leeway;
        team_sync();
    }
    good &= min_float(y, (float)input->height - y) > margin;
    if (!at->plan->wraps)
        good &= min_float(face_margin(input, face, x, y), min_float(x, (float)input->width - x)) > margin;
    const direct_verdict if_good = fits ? DIRECT_TAKES : DIRECT_TOO_LARGE;
    return (direct_verdict)team_most(good ? if_good : DIRECT_REFUSES);
}

/* Writes nothing unless it takes the cell. */
template <typename way>
DEVICE_FN direct_verdict try_directly(warp_scene scene, const direct_plan *plan, pixel_box box,
                                      cell_layer *layer, tile_room room)
{
    direct_cell at = {scene, plan, layer, box, {}, {}, room};
    bool stretched;
    const direct_verdict verdict = survey_directly<std::is_same_v<way, by_loads>>(&at, layer, &stretched);
    if (verdict != DIRECT_TAKES)
        return verdict;
    /* Most of a narrow cell's batch is past its end, which is too much waste at many taps each. */
    if (team_any(stretched && (std::is_same_v<way, by_loads> || box.right - box.left <= CELL_SIDE / 4)))
        return DIRECT_REFUSES;
    if constexpr (std::is_same_v<way, by_loads>)
        direct_plane_passes<way, false>(at);
    else if (stretched)
        direct_passes<true>(at);
    else
        direct_passes<false>(at);
    return DIRECT_TAKES;
}

/* Parts 0 to 3 of a cell are its quarters, and this one is all of it. */
enum { WHOLE_PART = 4 };

DEVICE_FN pixel_box part_of_cell(pixel_box whole, int part)
{
    constexpr int HALF = CELL_SIDE / 2;
    const pixel_box quarter =
        box_moved(box_of(0, 0, HALF, HALF), whole.left + part % 2 * HALF, whole.top + part / 2 * HALF);
    return part == WHOLE_PART ? whole : box_cut(quarter, whole);
}

/* Returns a bit for each part that needs more care. */
template <typename way>
DEVICE_FN unsigned render_directly(warp_scene scene, const direct_plan *plan, pixel_box whole,
                                   cell_layer *layer, tile_room room)
{
    if (plan->kind == DIRECT_NONE)
        return 1U << WHOLE_PART;
    unsigned rest = 0;
    NO_UNROLL
    for (int part = WHOLE_PART; part >= 0; part--) {
        const pixel_box box = part_of_cell(whole, part);
        if (team_any(box_is_empty(box)))
            continue;
        const int verdict =
            team_most(try_directly<way>(read_anew(scene), plan + opaque_zero(), box, layer, room));
        if (part == WHOLE_PART &&
            (verdict != DIRECT_TOO_LARGE || team_any(box.right - box.left <= CELL_SIDE / 2)))
            return verdict == DIRECT_TAKES ? 0 : 1U << WHOLE_PART;
        rest |= (unsigned)(verdict != DIRECT_TAKES && part != WHOLE_PART) << part;
    }
    return rest;
}
