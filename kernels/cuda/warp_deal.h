/* Deals the pixels of a launch's views out to warps of threads. */
#pragma once

#include "kernels/cuda/warp_column.h"
#include "kernels/cuda/warp_direct_plan.h"

enum {
    BLOCK_COLUMNS = 4, /* A block's other warps lie below these. */
    /* Round an input's pole, cells take tens of times longer than others, and would finish last on their own.
     * So those in a zone of this many cells come first, each cut into parts for many warps. */
    ZONE_COLUMNS = 15,
    ZONE_ROWS = 5,
    CELL_PARTS = CELL_SIDE / PART_SIDE,
    ZONE_PARTS = ZONE_COLUMNS * ZONE_ROWS * CELL_PARTS * CELL_PARTS,
    ZONES = 2,
    NO_ZONE = -ZONE_ROWS,
};

/* How one view is dealt. Its pixels depend on this, so this must not depend on the other views. */
struct view_deal {
    short2 zone[ZONES];    /* The top left cell of each. */
    uint8_t width, height; /* Of what a warp starts with: powers of two, and no wider than a cell. */
    uint16_t tile_size;    /* Bytes for each warp. */
};

/* A zone that passes the view's side goes on at the other, as a pole on a panorama's seam needs. */
DEVICE_FN bool in_zone(short2 corner, int columns, int column, int row)
{
    return (unsigned)(row - corner.y) < ZONE_ROWS &&
           (column - corner.x + (column < corner.x ? columns : 0)) < ZONE_COLUMNS;
}

/* Neighbouring parts lie far apart in the grid, and so on different multiprocessors. */
template <int WARPS>
DEVICE_FN pixel_box pixels_in_zone(int warp, const warp_view *view, const short2 corner[ZONES])
{
    constexpr int ZONE_BLOCKS = ZONE_PARTS / WARPS;
    const int columns = divide_up(view->model.width, CELL_SIDE);
    const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    const unsigned zone = block / ZONE_BLOCKS;
    const int part = (int)(block % ZONE_BLOCKS) + warp * ZONE_BLOCKS;
    const int across = part % (ZONE_COLUMNS * CELL_PARTS);
    if (zone >= ZONES || across / CELL_PARTS >= columns)
        return {};
    const int x = (corner[zone].x * CELL_PARTS + across) % (columns * CELL_PARTS);
    const int y = corner[zone].y * CELL_PARTS + part / (ZONE_COLUMNS * CELL_PARTS);
    if (y < 0 || (zone > 0 && in_zone(corner[0], columns, x / CELL_PARTS, y / CELL_PARTS)))
        return {};
    return cell_of_view(view, PART_SIDE, x, y);
}

/* The pixels that a warp of a block of WARPS renders, if any. The grid's first rows serve the zones. */
template <int WARPS>
DEVICE_FN pixel_box pixels_of_warp(unsigned warp, const warp_view *view, const view_deal &deal,
                                   int zone_block_rows)
{
    const int turn = (int)blockIdx.y - zone_block_rows;
    if (turn < 0)
        return pixels_in_zone<WARPS>((int)warp, view, deal.zone);
    const int block_height = deal.height * (WARPS / BLOCK_COLUMNS);
    const int turns = subsampled(view->model.height, lowest_bit(block_height));
    const unsigned left = (blockIdx.x * BLOCK_COLUMNS + warp % BLOCK_COLUMNS) * deal.width;
    int top = row_in_turn(turn, turns) * block_height + (int)(warp / BLOCK_COLUMNS) * deal.height;
    int bottom = turn < turns ? top + deal.height : top;
    const int columns = divide_up(view->model.width, CELL_SIDE);
    for (int zone = 0; zone < ZONES && zone_block_rows; zone++) {
        const short2 corner = deal.zone[zone];
        if (in_zone(corner, columns, (int)(left / CELL_SIDE), top / CELL_SIDE))
            top = (corner.y + ZONE_ROWS) * CELL_SIDE;
        else if (in_zone(corner, columns, (int)(left / CELL_SIDE), (bottom - 1) / CELL_SIDE))
            bottom = corner.y * CELL_SIDE;
    }
    const pixel_box pixels = view_pixels(view);
    return box_cut(box_moved(box_of((int)left, top, (int)left + deal.width, bottom), pixels.left, pixels.top),
                   pixels);
}

/* Returns how many there are. */
static inline int find_zones(view_deal *deal, const warp_job *job, const warp_view *view)
{
    const camera_model *model = &view->model;
    deal->zone[0] = deal->zone[1] = {0, NO_ZONE};
    int count = 0;
    for (int pole = 0; pole < ZONES && !job->rig.count; pole++) {
        int face;
        float x;
        float y;
        if ((job->input.edges & (pole ? EDGE_BOTTOM_POLE : EDGE_TOP_POLE)) &&
            locate_ray(model, vec3_scale(view->rotation.y, pole ? 1 : -1), &face, &x, &y))
            deal->zone[count++] = {
                (short)wrap_index((int)x / CELL_SIDE - ZONE_COLUMNS / 2, divide_up(model->width, CELL_SIDE)),
                (short)((int)y / CELL_SIDE - ZONE_ROWS / 2)};
    }
    return count;
}

/* About how many of the source's pixels a filter spans for one of the view's. */
static inline float stretch_of_view(const warp_job *job, const warp_view *view)
{
    const float focal = job->rig.count ? job->rig.focal : plane_of_face(&job->input, 0).focal_x;
    return job->antialias ? focal / plane_of_face(&view->model, 0).focal_x : 1;
}

/* Enough for all planes of a cell at its own scale, turned by any angle. A small view takes the most that
 * there is: it leaves room on the GPU, and would wait for the cells that are cut into quarters. */
static inline int tile_size_for(const sst_format_info *format, int pixels, int most)
{
    int size = pixels < 4000000 ? most : 0;
    for (int p = 0; p < format->planes; p++)
        size += 5400 * format->plane[p].channels * format->sample_size >>
                (format->plane[p].shift_x + format->plane[p].shift_y);
    return min_int(size, most) / 16 * 16;
}

/* All but the zones. `most_tile_size` is 0 with textures. */
static inline view_deal deal_of_view(const warp_job *job, const direct_plan *plan, const warp_view *view,
                                     int most_tile_size)
{
    const bool textured = most_tile_size == 0;
    const int pixels = view->model.width * view->model.height;
    const float stretch = stretch_of_view(job, view);
    view_deal deal = {
        {}, CELL_SIDE, CELL_SIDE, (uint16_t)tile_size_for(&job->source, pixels, most_tile_size)};
    /* Where pixels are few and each takes many taps, whole cells would leave most of the GPU idle. */
    if (pixels < 500000 && stretch > (textured ? 5 : 2))
        deal.width = deal.height = PART_SIDE;
    else if (!textured && pixels < 6000000 && stretch > 1.75F)
        deal.width = deal.height = CELL_SIDE / 2;
    /* Two cells as one share a survey. That pays once there are enough to fill the GPU several times, unless
     * the input has an edge, where cells are slow and the launch would wait for two in a row. */
    if (textured && plan->planes_apart && pixels >= 8000000 &&
        (job->rig.count || shows_whole_sphere(&job->input)))
        deal.height = 2 * CELL_SIDE;
    return deal;
}
