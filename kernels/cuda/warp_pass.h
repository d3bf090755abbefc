/* Makes a surveyed cell ready for each grid, and chooses its pass. */
#pragma once

#include "kernels/cuda/warp_general.h"
#include "kernels/cuda/warp_quick.h"

/* A quick pass takes a rig's scores and corrections from the ends of each batch, so they must be that smooth.
 */
DEVICE_FN bool changes_slowly(const rig_view *rig, const cell_layer *layer)
{
    const pixel_box hull = layer->hull;
    const float side = (float)max_int(hull.right - hull.left, hull.bottom - hull.top);
    const bool small = side * layer->extent.unit < 0.09F; /* Radians. */
    return !layer->masked && small && side * rig->cameras[layer->id].map.cells_per_pixel < 6;
}

/* Each thread readies one plane of one layer. Returns whether they all suit a quick pass. */
template <typename way>
DEVICE_FN bool ready_planes(cell_scratch *scratch, warp_scene scene, bool rig, const warp_grid *grid)
{
    const warp_job *job = scene.job;
    const int slot = TEAM_RANK / 4;
    const int index = TEAM_RANK % 4;
    const int layers = scratch->surveyed.layers;
    bool quick = true;
    team_sync();
    if (slot < layers && index >= grid->first_read && index < grid->end_read) {
        const cell_layer *layer = &scratch->surveyed.layer[slot];
        readied_plane *readied = &scratch->plane[slot][index];
        const cell_plane where = plane_of_cell(scene, rig, layer, grid, index);
        readied->where = where;
        if constexpr (std::is_same_v<way, by_texture>) {
            const texture_scale texture = scale_of_texture(job, layer_frame(scene, rig, layer->id), index);
            readied->texture = texture;
            readied->to_texture = map_to_texture(&where.plane, texture);
            /* Past a camera's edge, filters only clamp. Further taps may leave it where it has next to no
             * weight. */
            quick = (rig && (!where.stretched || !layer->covers)) ||
                    (!where.crosses_y && (!where.crosses_x || texture_wraps(scene, rig)));
            /* Most of a narrow cell's batch is past its end, which is too much waste at many taps each. */
            quick &=
                !where.stretched || scratch->surveyed.box.right - scratch->surveyed.box.left > CELL_SIDE / 4;
        } else {
            const int count = job->source.plane[index].channels;
            readied->suits_loads = suits_loads(where.plane, &job->source, count);
            quick = readied->suits_loads && !where.stretched && count != 3;
        }
        if (rig && (layers > 1 || job->rig.corrections))
            quick = quick && changes_slowly(&job->rig, layer);
    }
    team_sync();
    return !team_any(!quick);
}

/* Returns whether every plane found room. */
DEVICE_FN bool stage_planes(cell_scratch *scratch, warp_scene scene, bool rig, const warp_grid *grid,
                            tile_room room)
{
    const sst_format_info *format = &scene.job->source;
    const warp_frame *frame = layer_frame(scene, rig, scratch->surveyed.layer[0].id);
    bool staged = true;
    NO_UNROLL
    for (int i = grid->first_read; i < grid->end_read; i++)
        staged &= stage_plane(&scratch->plane[0][i], element_size_of(format, i),
                              row_size_of(format, frame, i), &room);
    return staged;
}

template <typename way, pass_shape SHAPE, int COUNT>
DEVICE_FN void run_quick_pass(const pass &p, cell_kind kind)
{
    if (std::is_same_v<way, by_texture> && p.rig && kind == CELL_BLENDED)
        quick_blend<SHAPE, SHAPE == PASS_ALL ? 2 : COUNT>(p);
    else
        quick_pass<way, SHAPE, COUNT>(p);
}

template <typename way> DEVICE_FN void choose_quick_pass(const pass &p, cell_kind kind)
{
    const warp_job *job = p.scene.job;
    const bool apart =
        job->source.plane[0].channels == 1 && !job->color.joint && !(p.rig && job->rig.corrects_light);
    if (apart && p.grid->end_write == 1 && job->target.plane[0].channels == 1)
        run_quick_pass<way, PASS_LUMA, std::is_same_v<way, by_texture> ? 8 : LOADED_BATCH>(p, kind);
    else if (apart && p.grid->first_write == 1)
        run_quick_pass<way, PASS_CHROMA, LOADED_BATCH>(p, kind);
    else
        run_quick_pass<way, PASS_ALL, LOADED_BATCH>(p, kind);
}

/* Whether the cell is of a kind that a quick pass takes, if its planes suit. */
template <typename way>
DEVICE_FN bool may_be_quick(const warp_job *job, bool rig, const cell *surveyed, cell_kind kind)
{
    const bool covered = std::is_same_v<way, by_texture> && rig && kind == CELL_BLENDED &&
                         TEAM_RANK < surveyed->layers && surveyed->layer[TEAM_RANK].covers;
    return team_any(kind == CELL_SINGLE || covered) && job->filter != SST_FILTER_NEAREST;
}

template <typename way>
DEVICE_FN void render_cell(warp_scene scene, bool rig, cell_kind kind, cell_scratch *scratch, tile_room room)
{
    constexpr bool TEXTURED = std::is_same_v<way, by_texture>;
    const bool simple = may_be_quick<way>(scene.job, rig, &scratch->surveyed, kind);
    NO_UNROLL
    for (int g = 0; g < scene.job->grids; g++) {
        scene = read_anew(scene);
        const warp_grid *grid = &scene.job->grid[g];
        const thread_column own =
            column_of_thread(samples_in(scratch->surveyed.box, grid->shift_x, grid->shift_y));
        const pass p = {scene, rig, grid, scratch, own, team_most(own.rows)};
        unsigned pending = __funnelshift_lc(~0U, 0, max_int(own.rows, 0));
        if (kind != CELL_EXACT) {
            bool quick = ready_planes<way>(scratch, scene, rig, grid) && simple;
            if (!TEXTURED && kind == CELL_SINGLE)
                quick &= stage_planes(scratch, scene, rig, grid, room);
            if (quick) {
                choose_quick_pass<way>(p, kind);
                continue;
            }
            pending = general_pass < way, TEXTURED ? 2 : LOADED_BATCH > (p);
        }
        add_pending(&scratch->pending, scene.job, g, scratch->surveyed.cameras, own.column, own.first_row,
                    own.row_step, pending);
    }
}
