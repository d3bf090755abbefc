/* What a stitch measures along its seams in each frame, and what it makes of that.
 *
 * A probe compares the cameras that meet at one spot. From the probes come each camera's exposure, and the
 * coarse bands of a multi-band blend: what is left between the cameras at the seam is split among them, and
 * spreads into each through a pyramid, the further the longer its wavelength. The pyramids lie over the
 * cameras' own pictures. So they have no poles and no 180 degree seam, and serve any output and any number of
 * views. */
#pragma once

#include "kernels/math/team.h"
#include "kernels/math/warp_pixel.h"
#include <stitchstage/stitch.h>

enum {
    PROBE_CAMERAS = 3,
    MOST_PAIR_PROBES = 512, /* That measure exposure, so that their sums fit an int. */
    EXPOSURE_UNIT = 1 << 16,
};

/* Small weights grow with each level, so a seam of such probes still gets its coarsest bands. */
#define LEAST_TRUST (1.0F / 32)

/* A probe's patch in one camera: its middle, and the way from there to two of its sides. */
typedef struct probe_patch {
    int camera;
    float x, y;
    jacobian spread;
} probe_patch;

/* The first patch is of the camera in whose map `cell` lies. */
typedef struct seam_probe {
    int cell;
    int pair; /* Whose exposure sums the first two patches add to, or -1. */
    int count;
    probe_patch patch[PROBE_CAMERAS];
} seam_probe;

typedef struct camera_pair {
    int camera[2];
} camera_pair;

/* What one camera has in its patch. */
typedef struct __attribute__((aligned(16))) patch_reading {
    float mean[3];
    /* The variance of its samples less the first patch's: how far the two differ in more than brightness.
     * Negative for a camera without a picture, or whose patch is not finite. */
    float mismatch;
} patch_reading;

/* Whole numbers, so that the order of adding does not matter. */
typedef struct pair_sums {
    int count, sum[2][3];
} pair_sums;

/* What to add to a pair's first camera, beyond the second: the logarithm of a gain, or for chroma a tint. */
typedef struct pair_gap {
    float weight, gap[3];
} pair_gap;

/* Points into the plan's memory. */
typedef struct seam_work {
    int probe_count, pair_count, levels;
    int largest_map; /* Cells of level 0. */
    const seam_probe *probes;
    const camera_pair *pairs;
    patch_reading *readings; /* PROBE_CAMERAS for each probe. */
    pair_sums *history;      /* `pair_count` for each of SST_EXPOSURE_FRAMES frames, in a ring. */
    int *slot;               /* This frame's place in the ring. */
    pair_gap *gaps;
    camera_match *matches; /* NULL without exposure matching. */
    shade *pyramids;       /* Multiplied by their weights. NULL unless the blend is multi-band. */
    shade *corrections;
    float zero[3], span; /* The samples of black, and from there to white. */
} seam_work;

/* The mean of TEAM_SIZE samples on a lattice, in which no two share a row or a column. `detail` gets
 * each sample's luma or green. */
MATH_FN channels mean_of_patch(warp_scene scene, const probe_patch *patch, float detail[TEAM_SLOTS])
{
    const sst_format_info *format = &scene.job->source;
    channels mean = {{0}};
    UNROLL
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        if (p == format->planes)
            break;
        const plane_reader reader = reader_of(scene, true, patch->camera, p);
        int column[TEAM_SLOTS];
        int row[TEAM_SLOTS];
        FOR_EACH_MEMBER (n) {
            const float across = ((float)n + 0.5F) * (2.0F / TEAM_SIZE) - 1;
            const float down = ((float)(n * 7 & (TEAM_SIZE - 1)) + 0.5F) * (2.0F / TEAM_SIZE) - 1;
            const float x = patch->x + across * patch->spread.across_x + down * patch->spread.down_x;
            const float y = patch->y + across * patch->spread.across_y + down * patch->spread.down_y;
            column[SLOT(n)] = (int)floorf(x * reader.plane.scale_x + reader.plane.offset_x + 0.5F);
            row[SLOT(n)] = (int)floorf(y * reader.plane.scale_y + reader.plane.offset_y + 0.5F);
        }
        /* Apart from the loads, the CPU can vectorise the loop above. */
        channels sum = {{0}};
        for (int slot = 0; slot < TEAM_SLOTS; slot++) {
            const channels sample = load_clamped(&reader, column[slot], row[slot]);
            add_channels(&sum, sample, 1.0F / TEAM_SIZE);
            if (p == 0)
                detail[slot] = format->plane[0].channels > 1 ? sample.value[1] : sample.value[0];
        }
        place_channels(mean.value, format, p, sum);
    }
    UNROLL
    for (int c = 0; c < 3; c++)
        mean.value[c] = team_sum(mean.value[c]);
    const rig_view *rig = &scene.job->rig;
    if (rig->corrects_light)
        correct_light(rig, &rig->cameras[patch->camera], patch->x, patch->y, mean.value);
    return mean;
}

MATH_FN float variance_of_gap(const float one[TEAM_SLOTS], const float other[TEAM_SLOTS])
{
    float sum = 0;
    float squares = 0;
    FOR_EACH_MEMBER (n) {
        const float gap = one[SLOT(n)] - other[SLOT(n)];
        sum += gap;
        squares += gap * gap;
    }
    const float mean = team_sum(sum) / TEAM_SIZE;
    return max_float(team_sum(squares) / TEAM_SIZE - mean * mean, 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes to it. */
MATH_FN void add_atomically(int *sum, int term)
{
#ifdef __CUDA_ARCH__
    atomicAdd(sum, term);
#else
    __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

/* How many components, from the first, are amounts of light. */
MATH_FN int light_components(const warp_job *job)
{
    return job->source.model == SST_MODEL_RGB ? 3 : 1;
}

MATH_FN float signal_of(const seam_work *work, const patch_reading *reading, int component)
{
    return real_divide(reading->mean[component] - work->zero[component], work->span);
}

/* For a team. Patches near black or white say nothing of the exposure. */
MATH_FN void add_to_exposure(const warp_job *job, const seam_work *work, int pair,
                             const patch_reading seen[2])
{
    bool telling = seen[0].mismatch >= 0 && seen[1].mismatch >= 0;
    for (int side = 0; side < 2; side++)
        for (int c = 0; c < light_components(job); c++)
            telling = telling && fabsf(signal_of(work, &seen[side], c) - 0.5F) < 0.47F;
    if (!telling)
        return;
    pair_sums *sums = &work->history[*work->slot * work->pair_count + pair];
    /* A member for each sum, so that the GPU adds them all in one request. */
    FOR_TEAM (k, 7) {
        const int side = k / 3 % 2;
        const int c = k % 3;
        const int term = k == 6 ? 1 : (int)(signal_of(work, &seen[side], c) * (float)EXPOSURE_UNIT);
        if (c == 0 || job->source.model != SST_MODEL_GRAY)
            add_atomically(k == 6 ? &sums->count : &sums->sum[side][c], term);
    }
}

/* For a team. `scene` needs no view. */
MATH_FN void measure_probe(warp_scene scene, const seam_work *work, int index)
{
    const seam_probe *probe = &work->probes[index];
    patch_reading *readings = &work->readings[(ptrdiff_t)index * PROBE_CAMERAS];
    float own[TEAM_SLOTS] = {0};
    float detail[TEAM_SLOTS] = {0};
    NO_UNROLL
    for (int k = 0; k < probe->count; k++) {
        patch_reading found = {{0, 0, 0}, -1};
        if (layer_frame(scene, true, probe->patch[k].camera)->planes.data[0]) {
            const channels mean = mean_of_patch(scene, &probe->patch[k], detail);
            FOR_EACH_MEMBER (n) {
                own[SLOT(n)] = k ? own[SLOT(n)] : detail[SLOT(n)];
            }
            const patch_reading seen = {{mean.value[0], mean.value[1], mean.value[2]},
                                        k ? variance_of_gap(detail, own) : 0};
            /* A float that is not finite would spread through the whole pyramid. */
            if (fabsf(mean.value[0] + mean.value[1] + mean.value[2]) < REAL_HUGE)
                found = seen;
        }
        if (TEAM_RANK == 0)
            readings[k] = found;
    }
    team_sync();
    if (work->matches && probe->pair >= 0)
        add_to_exposure(scene.job, work, probe->pair, readings);
}

MATH_FN pair_gap gap_of_pair(const warp_job *job, const seam_work *work, int pair)
{
    int count = 0;
    int sum[2][3] = {{0}};
    UNROLL
    for (int frame = 0; frame < SST_EXPOSURE_FRAMES; frame++) {
        const pair_sums *sums = &work->history[frame * work->pair_count + pair];
        count += sums->count;
        UNROLL
        for (int k = 0; k < 6; k++)
            sum[k / 3][k % 3] += sums->sum[k / 3][k % 3];
    }
    pair_gap result = {(float)count, {0, 0, 0}};
    UNROLL
    for (int c = 0; c < 3; c++) {
        if (count && c < light_components(job))
            result.gap[c] = logf((float)sum[1][c] / (float)sum[0][c]);
        else if (count)
            result.gap[c] = (float)sum[1][c] / (float)sum[1][0] - (float)sum[0][c] / (float)sum[0][0];
    }
    return result;
}

/* A row for each camera: its factors, then a right-hand side for each component. */
enum { SYSTEM_SIDES = SST_MAX_RIG_CAMERAS, SYSTEM_COLUMNS = SYSTEM_SIDES + 3 };

typedef struct exposure_system {
    float row[SST_MAX_RIG_CAMERAS][SYSTEM_COLUMNS];
} exposure_system;

/* The normal equation of one camera, for closing all gaps by least squares. A slight pull towards no change
 * keeps the rig's mean where it is, and holds a camera that overlaps none. */
MATH_FN void set_equation(float row[SYSTEM_COLUMNS], const seam_work *work, int camera)
{
    for (int j = 0; j < SYSTEM_COLUMNS; j++)
        row[j] = 0;
    for (int pair = 0; pair < work->pair_count; pair++) {
        const int *both = work->pairs[pair].camera;
        const pair_gap *gap = &work->gaps[pair];
        if (both[0] != camera && both[1] != camera)
            continue;
        row[camera] += gap->weight;
        row[both[0] + both[1] - camera] -= gap->weight;
        for (int c = 0; c < 3; c++)
            row[SYSTEM_SIDES + c] += gap->weight * (both[0] == camera ? gap->gap[c] : -gap->gap[c]);
    }
    row[camera] = row[camera] * 1.0001F + 1e-3F;
}

MATH_FN camera_match match_of(const warp_job *job, const seam_work *work, const float row[SYSTEM_COLUMNS],
                              int camera)
{
    const float most_gain = 1.4F; /* A factor of 4. */
    const float most_tint = 0.25F;
    const float shoulder = 0.15F; /* The part of the range, below white, over which the glare rises. */
    camera_match match;
    match.rgb = light_components(job) > 1;
    match.glare_gain = 1 / (shoulder * work->span);
    match.glare_offset = 1 - (work->zero[0] + work->span) * match.glare_gain;
    UNROLL
    for (int c = 0; c < 3; c++) {
        const bool light = c < light_components(job);
        const float change = row[SYSTEM_SIDES + c] / row[camera];
        match.gain[c] = light ? expf(clamp_float(change, -most_gain, most_gain)) : match.gain[0];
        match.tint[c] = light ? 0 : clamp_float(change, -most_tint, most_tint) * match.gain[0];
        match.offset[c] = work->zero[c] * (1 - match.gain[c]) - work->zero[0] * match.tint[c];
        match.lift[c] = work->span * (light ? max_float(1 - match.gain[c], 0) : -match.tint[c]);
    }
    return match;
}

/* For a team, after every probe has been measured. It also makes the history ready for the next frame. */
MATH_FN void match_cameras(exposure_system *system, const warp_job *job, const seam_work *work)
{
    const int count = job->rig.count;
    const int next = (*work->slot + 1) % SST_EXPOSURE_FRAMES;
    FOR_TEAM (pair, work->pair_count) {
        const pair_sums nothing = {0, {{0}}};
        work->gaps[pair] = gap_of_pair(job, work, pair);
        work->history[next * work->pair_count + pair] = nothing;
    }
    team_sync();
    /* NOLINTBEGIN(clang-analyzer-security.ArrayBound): no rig has more cameras than the system has rows. */
    FOR_TEAM (camera, count) {
        set_equation(system->row[camera], work, camera);
    }
    /* Gauss-Jordan; a dominant diagonal needs no pivoting. */
    for (int k = 0; k < count; k++) {
        team_sync();
        FOR_TEAM (camera, count) {
            float *row = system->row[camera];
            const float factor = row[k] / system->row[k][k];
            for (int j = k + 1; camera != k && j < count + 3; j++) {
                const int column = j < count ? j : j - count + SYSTEM_SIDES;
                row[column] -= factor * system->row[k][column];
            }
        }
    }
    FOR_TEAM (camera, count) {
        work->matches[camera] = match_of(job, work, system->row[camera], camera);
    }
    /* NOLINTEND(clang-analyzer-security.ArrayBound) */
    if (TEAM_RANK == 0)
        *work->slot = next;
}

/* Where the cameras show different things, as with parallax, correcting one towards the other would paint a
 * ghost. Such a probe gets little weight, the less the larger its correction, and so leaves its cell to the
 * coarser bands. */
MATH_FN float trust_in_probe(const seam_work *work, float mismatch, channels correction)
{
    const float noise = 0.04F * work->span;
    const float slight = 0.02F * work->span;
    const float largest = max_float(fabsf(correction.value[0]),
                                    max_float(fabsf(correction.value[1]), fabsf(correction.value[2])));
    const float doubt = mismatch / (noise * noise) * (1 + largest * largest / (slight * slight));
    return max_float(1 / (1 + doubt), LEAST_TRUST);
}

/* A gain does not take the mean past white, or two cameras that both show white would seem to differ. */
MATH_FN channels matched_mean(const seam_work *work, const patch_reading *seen, int camera)
{
    channels mean = {{seen->mean[0], seen->mean[1], seen->mean[2], 0}};
    if (!work->matches)
        return mean;
    const camera_match *match = &work->matches[camera];
    match_exposure(match, mean.value);
    UNROLL
    for (int c = 0; c < 3; c++)
        if (c == 0 || match->rgb)
            mean.value[c] = min_float(mean.value[c], max_float(work->zero[c] + work->span, seen->mean[c]));
    return mean;
}

/* Sets the probe's cell to what takes its camera to the mean of all that meet there. */
MATH_FN void plant_probe(const seam_work *work, int index)
{
    const seam_probe *probe = &work->probes[index];
    const patch_reading *readings = &work->readings[(ptrdiff_t)index * PROBE_CAMERAS];
    channels own = {{0}};
    channels sum = {{0}};
    float present = 0;
    float mismatch = 0;
    for (int k = 0; k < probe->count; k++) {
        const patch_reading seen = readings[k];
        const channels mean = matched_mean(work, &seen, probe->patch[k].camera);
        own = k ? own : mean;
        add_channels(&sum, mean, seen.mismatch >= 0 ? 1.0F : 0.0F);
        present += seen.mismatch >= 0 ? 1.0F : 0.0F;
        mismatch = max_float(seen.mismatch, mismatch);
    }
    channels correction = channels_scaled(sum, 1 / max_float(present, 1));
    add_channels(&correction, own, -1);
    const float weight =
        readings[0].mismatch >= 0 && present > 1 ? trust_in_probe(work, mismatch, correction) : 0;
    correction = channels_scaled(correction, weight);
    const shade planted = {{correction.value[0], correction.value[1], correction.value[2]}, weight};
    work->pyramids[probe->cell] = planted;
}

typedef struct map_level {
    int first, width, height;
} map_level;

MATH_FN map_level level_of(const shade_map *map, int level)
{
    map_level at = {map->first, map->width, map->height};
    for (; level > 0; level--) {
        at.first += at.width * at.height;
        at.width = max_int((at.width + 1) / 2, 2);
        at.height = max_int((at.height + 1) / 2, 2);
    }
    return at;
}

/* Makes one cell of a level above 0 from the level below. A seam is a line, so its weight would halve with
 * each level; doubling it keeps the seam as many cells wide on all of them. A small weight is also tripled,
 * as parallax matters less to each coarser band. */
MATH_FN void reduce_cell(const seam_work *work, const shade_map *map, int level, int x, int y)
{
    const map_level fine = level_of(map, level - 1);
    const map_level coarse = level_of(map, level);
    channels sum = {{0}};
    UNROLL
    for (int tap = 0; tap < 16; tap++) {
        const int column = clamp_int(2 * x - 1 + tap % 4, 0, fine.width - 1);
        const int row = clamp_int(2 * y - 1 + tap / 4, 0, fine.height - 1);
        const shade from = work->pyramids[fine.first + row * fine.width + column];
        const channels term = {{from.value[0], from.value[1], from.value[2], from.weight}};
        add_channels(&sum, term, (tap % 4 % 3 ? 3.0F : 1.0F) * (tap / 4 % 3 ? 3.0F : 1.0F) / 32);
    }
    sum = channels_scaled(sum, real_divide(1, max_float(sum.value[3], (1 + 2 * sum.value[3]) / 3)));
    const shade reduced = {{sum.value[0], sum.value[1], sum.value[2]}, sum.value[3]};
    work->pyramids[coarse.first + y * coarse.width + x] = reduced;
}

/* Finishes one cell of a level below the top: what its own level does not know, the one above fills in. */
MATH_FN void expand_cell(const seam_work *work, const shade_map *map, int level, int x, int y)
{
    const map_level fine = level_of(map, level);
    const map_level coarse = level_of(map, level + 1);
    const shade *above = level + 2 == work->levels ? work->pyramids : work->corrections;
    const shade_spot spot =
        spot_at(coarse.first, coarse.width, coarse.height, (float)x / 2 - 0.25F, (float)y / 2 - 0.25F);
    shade cell = work->pyramids[fine.first + y * fine.width + x];
    UNROLL
    for (int c = 0; c < 3; c++)
        cell.value[c] += (1 - cell.weight) * shade_at(above, spot, c);
    work->corrections[fine.first + y * fine.width + x] = cell;
}
