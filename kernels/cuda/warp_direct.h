/* The direct way through the commonest cell of the commonest warp: one textured input, the linear filter, and
 * no edge nearby. Everything that the host can work out has been, and what is left is one short run of code
 * with nothing to spill. It is about twice as fast as going through survey_cell and a quick pass. */
#pragma once

#include "kernels/cuda/warp_column.h"

enum direct_kind : uint8_t {
    DIRECT_NONE,
    DIRECT_PLANES, /* Each plane of the source goes to the same components of an integer destination. */
    DIRECT_JOINT,  /* Planar or semi-planar samples go through the matrix to a destination of one grid. */
};

struct direct_plane {
    float4 to_texture; /* From positions in the frame. */
    jacobian growth;
    texture_scale texture;
};

struct direct_plan {
    direct_kind kind;
    bool wraps;   /* The textures close the input's seam. */
    float growth; /* The most that any plane's footprint exceeds a pixel's. */
    direct_plane plane[SST_MAX_PLANES];
};

static inline direct_kind direct_kind_of(const warp_job *job, const warp_view *views, int view_count)
{
    const sst_format_info *from = &job->source;
    const sst_format_info *to = &job->target;
    if (job->rig.count || job->filter != SST_FILTER_LINEAR || stage_has_lut(&job->color))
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
    const warp_view whole = {};
    const warp_scene scene = {job, frame, &whole};
    direct_plan plan = {direct_kind_of(job, views, view_count), texture_wraps(scene, false), 0, {}};
    for (int p = 0; p < job->source.planes && plan.kind != DIRECT_NONE; p++) {
        const layer_plane plane = plane_of_layer(scene, false, 0, p, 0, 0);
        const texture_scale texture = scale_of_texture(job, frame, p);
        const jacobian growth = growth_in_plane(&job->grid[p ? job->grids - 1 : 0], &plane);
        plan.plane[p] = {map_to_texture(&plane, texture), growth, texture};
        plan.growth = max_float(plan.growth, largest_growth(growth));
    }
    return plan;
}

/* A cell that the direct way takes. Its mesh is in `layer`, counted from `origin` in the frame. */
struct direct_cell {
    warp_scene scene;
    const direct_plan *plan;
    const cell_layer *layer;
    pixel_box box;
    float2 origin;
};

enum direct_verdict { DIRECT_TAKES, DIRECT_TOO_CURVED, DIRECT_REFUSES };

/* Lays the mesh, and checks it and the distance to every edge at the team's points. Texture reads are safe
 * anywhere, so a fair margin does in place of the hull. */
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

    const quartet across_shares = value_shares(across);
    const quartet down_shares = value_shares(down);
    const bool fits =
        is_true_enough(job, false, quartet_dot(mix_rows(layer->patch.x, across_shares), down_shares) - dx,
                       quartet_dot(mix_rows(layer->patch.y, across_shares), down_shares) - dy, center_x, y);
    float margin = 5 + 0.1F * (fabsf(dy) + (at->plan->wraps ? 0 : fabsf(dx)));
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
    at->origin = {center_x + (float)view->input_left, center_y + (float)view->input_top};
    return (direct_verdict)team_most(!good ? DIRECT_REFUSES : fits ? DIRECT_TAKES : DIRECT_TOO_CURVED);
}

/* Calls `render(s, t, steps, place)` for each batch of the thread's column, with positions in the coordinates
 * that `map` leads to. */
template <int COUNT, bool STRETCHED, typename function>
DEVICE_FN void walk_column(const direct_cell &at, const warp_grid *grid, float4 map, function render)
{
    const thread_column own = column_of_thread(samples_in(at.box, grid->shift_x, grid->shift_y));
    const thread_parameters mesh_at = parameters_in(at.box, grid, own);
    const mesh_column plain = column_of(&at.layer->patch, value_shares(mesh_at.across));
    const mesh_column column = {cubic_mapped(plain.x, map.x, at.origin.x * map.x + map.y),
                                cubic_mapped(plain.y, map.z, at.origin.y * map.z + map.w)};
    float down = mesh_at.first_down;
    NO_UNROLL
    for (int first = 0; first < own.rows; first += COUNT) {
        jacobian steps = {};
        if (STRETCHED) {
            asm volatile("" ::: "memory"); /* Reading the mesh again costs less than keeping it. */
            const float middle = down + (float)(min_int(own.rows - first, COUNT) - 1) / 2 * mesh_at.step_down;
            steps =
                steps_down_column(at.box, at.layer, column_of(&at.layer->patch, value_shares(mesh_at.across)),
                                  column_of(&at.layer->patch, slope_shares(mesh_at.across)), middle);
        }
        float s[COUNT];
        float t[COUNT];
        UNROLL
        for (int k = 0; k < COUNT; k++, down += mesh_at.step_down) {
            s[k] = cubic_at(column.x, down);
            t[k] = cubic_at(column.y, down);
        }
        render(s, t, steps,
               batch_place{own.column, own.first_row + first * own.row_step, own.row_step, own.rows - first});
    }
}

/* Gives values in 0..1. */
template <int CHANNELS, int COUNT, bool STRETCHED>
DEVICE_FN void fetch_directly(channels found[COUNT], const direct_cell &at, int plane, const float s[COUNT],
                              const float t[COUNT], jacobian steps)
{
    const cudaTextureObject_t object = at.scene.frames->texture[plane];
    const direct_plane &own = at.plan->plane[plane];
    const tap_grid taps = STRETCHED ? tap_grid_of(steps_grown(steps, own.growth)) : single_tap();
    if (taps.major.count > 1) {
        fetch_taps<CHANNELS, COUNT>(found, object, {own.texture.per_column, own.texture.per_row, 1}, taps, s,
                                    t);
    } else {
        UNROLL
        for (int k = 0; k < COUNT; k++)
            found[k] = fetch<CHANNELS>(object, s[k], t[k]);
    }
}

template <int FIRST, int CHANNELS, int COUNT>
DEVICE_FN void write_directly(warp_scene scene, int plane, batch_place place, const channels code[COUNT])
{
    if (scene.job->target.sample == SST_SAMPLE_U8)
        write_plane<SST_SAMPLE_U8, FIRST, CHANNELS, COUNT, true>(scene, plane, place, code);
    else
        write_plane<SST_SAMPLE_U16, FIRST, CHANNELS, COUNT, true>(scene, plane, place, code);
}

/* Source plane PLANE, of CHANNELS channels, goes to the destination's plane of that number, or if SPLIT to
 * two. */
template <int PLANE, int CHANNELS, bool SPLIT, bool STRETCHED>
DEVICE_FN void direct_plane_pass(const direct_cell &at)
{
    constexpr int COUNT = CHANNELS == 1 || (CHANNELS == 2 && !STRETCHED) ? 8 : 4;
    const warp_job *job = at.scene.job;
    const direct_plane &own = at.plan->plane[PLANE];
    const bool swaps =
        CHANNELS == 4 && job->source.plane[0].component[0] != job->target.plane[0].component[0];
    walk_column<COUNT, STRETCHED>(
        at, PLANE ? &job->grid[job->grids - 1] : job->grid, own.to_texture,
        [&](const float *s, const float *t, jacobian steps, batch_place place) {
            channels code[COUNT];
            fetch_directly<CHANNELS, COUNT, STRETCHED>(code, at, PLANE, s, t, steps);
            UNROLL
            for (int k = 0; k < COUNT; k++) {
                const channels found = code[k];
                /* Red and blue are converted alike, so their order does not matter to this. */
                UNROLL
                for (int c = 0; c < CHANNELS; c++)
                    code[k].value[c] = (swaps && c % 2 == 0 ? found.value[2 - c] : found.value[c]) *
                                           (own.texture.unit * job->color.gain[PLANE + c]) +
                                       job->color.offset[PLANE + c];
            }
            write_directly<0, SPLIT ? 1 : CHANNELS, COUNT>(at.scene, PLANE, place, code);
            if (SPLIT)
                write_directly<1, 1, COUNT>(at.scene, 2, place, code);
        });
}

template <bool STRETCHED> DEVICE_FN void direct_plane_passes(const direct_cell &at)
{
    const warp_job *job = at.scene.job;
    if (job->source.plane[0].channels == 4) {
        direct_plane_pass<0, 4, false, STRETCHED>(at);
        return;
    }
    direct_plane_pass<0, 1, false, STRETCHED>(at);
    if (job->target.planes == 2) {
        direct_plane_pass<1, 2, false, STRETCHED>(at);
    } else if (job->source.planes == 2) {
        direct_plane_pass<1, 2, true, STRETCHED>(at);
    } else if (job->source.planes == 3) {
        direct_plane_pass<1, 1, false, STRETCHED>(at);
        direct_plane_pass<2, 1, false, STRETCHED>(at);
    }
}

template <int PLANE, int CHANNELS, int COUNT, bool STRETCHED>
DEVICE_FN void fetch_components(channels pixel[COUNT], const direct_cell &at, const float x[COUNT],
                                const float y[COUNT], jacobian steps)
{
    const direct_plane &own = at.plan->plane[PLANE];
    float s[COUNT];
    float t[COUNT];
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        s[k] = x[k] * own.to_texture.x + own.to_texture.y;
        t[k] = y[k] * own.to_texture.z + own.to_texture.w;
    }
    channels found[COUNT];
    fetch_directly<CHANNELS, COUNT, STRETCHED>(found, at, PLANE, s, t, steps);
    UNROLL
    for (int n = 0; n < COUNT * CHANNELS; n++)
        pixel[n / CHANNELS].value[PLANE + n % CHANNELS] =
            found[n / CHANNELS].value[n % CHANNELS] * own.texture.unit;
}

template <bool STRETCHED> DEVICE_FN void direct_joint_pass(const direct_cell &at)
{
    constexpr int COUNT = 4;
    const warp_job *job = at.scene.job;
    walk_column<COUNT, STRETCHED>(at, job->grid, {1, 0, 1, 0},
                                  [&](const float *x, const float *y, jacobian steps, batch_place place) {
                                      channels pixel[COUNT] = {};
                                      fetch_components<0, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
                                      if (job->source.planes == 2) {
                                          fetch_components<1, 2, COUNT, STRETCHED>(pixel, at, x, y, steps);
                                      } else {
                                          fetch_components<1, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
                                          fetch_components<2, 1, COUNT, STRETCHED>(pixel, at, x, y, steps);
                                      }
                                      UNROLL
                                      for (int k = 0; k < COUNT; k++)
                                          convert_pixel_by_matrix(&job->color, pixel[k].value);
                                      write_batch<PASS_ALL, COUNT>(at.scene, job->grid, place, pixel);
                                  });
}

template <bool STRETCHED> DEVICE_FN void direct_passes(const direct_cell &at)
{
    if (at.plan->kind == DIRECT_JOINT)
        direct_joint_pass<STRETCHED>(at);
    else
        direct_plane_passes<STRETCHED>(at);
}

/* Writes nothing unless it takes the cell. */
DEVICE_FN direct_verdict try_directly(warp_scene scene, const direct_plan *plan, pixel_box box,
                                      cell_layer *layer)
{
    direct_cell at = {scene, plan, layer, box, {}};
    bool stretched;
    const direct_verdict verdict = survey_directly(&at, layer, &stretched);
    if (verdict != DIRECT_TAKES)
        return verdict;
    /* Most of a narrow cell's batch is past its end, which is too much waste at many taps each. */
    if (team_any(stretched && box.right - box.left <= CELL_SIDE / 4))
        return DIRECT_REFUSES;
    if (stretched)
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
DEVICE_FN unsigned render_directly(warp_scene scene, const direct_plan *plan, pixel_box whole,
                                   cell_layer *layer)
{
    if (plan->kind == DIRECT_NONE)
        return 1U << WHOLE_PART;
    unsigned rest = 0;
    NO_UNROLL
    for (int part = WHOLE_PART; part >= 0; part--) {
        const pixel_box box = part_of_cell(whole, part);
        if (team_any(box_is_empty(box)))
            continue;
        const int verdict = team_most(try_directly(read_anew(scene), plan + opaque_zero(), box, layer));
        if (part == WHOLE_PART &&
            (verdict != DIRECT_TOO_CURVED || team_any(box.right - box.left <= CELL_SIDE / 2)))
            return verdict == DIRECT_TAKES ? 0 : 1U << WHOLE_PART;
        rest |= (unsigned)(verdict != DIRECT_TAKES && part != WHOLE_PART) << part;
    }
    return rest;
}
