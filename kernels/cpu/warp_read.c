/* Filters one plane at the positions of a group, in loops that compilers turn into vector gathers. */
#include "kernels/cpu/warp_permute.h"

/* Cubic and Lanczos filters read this many neighbours at a time. */
enum { RUN_TAPS = 4 };

gathered_plane gathered_plane_of(cell_plane where, const warp_job *job)
{
    layer_plane *plane = &where.plane;
    const int top = clamp_int(where.reach.top, plane->box.top, plane->box.bottom - 1);
    const int rows = min_int(where.reach.bottom, plane->box.bottom) - top;
    const int least = 2 * half_taps(job->filter) + RUN_TAPS;
    const bool usable = !sample_is_float(job->source.sample) && rows >= 2 * half_taps(job->filter) &&
                        plane->box.right - plane->box.left >= least &&
                        (int64_t)rows * plane->pitch < INT32_MAX;
    plane->data += (ptrdiff_t)top * plane->pitch;
    plane->offset_y -= (float)top;
    plane->box.top = 0;
    plane->box.bottom = rows;
    where.crosses_x |= where.reach.right + RUN_TAPS > plane->box.right;
    return (gathered_plane){where, usable};
}

typedef uint32_t loose_word __attribute__((aligned(1), may_alias));

/* Sample `index` of the `count` that start `offset` bytes into the plane, from loads of whole words. None
 * reaches past the last sample, except that a run of two bytes also takes the two after it, or if `backwards`
 * before it. */
MATH_FN float run_sample(const unsigned char *data, int offset, int size, int count, bool backwards,
                         int index)
{
    const int bytes = size * count;
    const int wanted = index * size;
    const int start = bytes >= 4 || backwards ? min_int(wanted / 4 * 4, bytes - 4) : 0;
    const uint32_t word = *(const loose_word *)(data + (offset + start));
    const int shift =
        8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 - size - (wanted - start) : wanted - start);
    return (float)(int32_t)(word >> shift & (size == 1 ? 0xFFU : 0xFFFFU));
}

/* The fields of a tap_grid or a stretch, for each column of a group. */
typedef struct __attribute__((aligned(64))) group_footprints {
    float major_x[GROUP_COLUMNS], major_y[GROUP_COLUMNS], minor_x[GROUP_COLUMNS], minor_y[GROUP_COLUMNS];
    float major_tent[GROUP_COLUMNS], minor_tent[GROUP_COLUMNS];
    int major[GROUP_COLUMNS], minor[GROUP_COLUMNS];
    float width[GROUP_COLUMNS], height[GROUP_COLUMNS], shear[GROUP_COLUMNS];
    float reach_x[GROUP_COLUMNS], reach_y[GROUP_COLUMNS]; /* As box_holds takes them. */
    tap_grid most;                                        /* Only its counts are set. */
    bool plain;                                           /* No column is stretched. */
} group_footprints;

MATH_FN tap_grid taps_of_column(const group_footprints *prints, int i)
{
    return (tap_grid){{prints->major_x[i], prints->major_y[i], prints->major_tent[i], prints->major[i]},
                      {prints->minor_x[i], prints->minor_y[i], prints->minor_tent[i], prints->minor[i]}};
}

MATH_FN void find_taps(group_footprints *restrict prints, const group_steps *restrict steps, jacobian growth)
{
    int major = 1;
    int minor = 1;
    for (int i = 0; i < GROUP_COLUMNS; i++) {
        const tap_grid taps = tap_grid_of(steps_grown(steps_of_column(steps, i), growth));
        prints->major_x[i] = taps.major.step_x;
        prints->major_y[i] = taps.major.step_y;
        prints->major_tent[i] = taps.major.tent;
        prints->major[i] = taps.major.count;
        prints->minor_x[i] = taps.minor.step_x;
        prints->minor_y[i] = taps.minor.step_y;
        prints->minor_tent[i] = taps.minor.tent;
        prints->minor[i] = taps.minor.count;
        prints->reach_x[i] = tap_reach_x(taps);
        prints->reach_y[i] = tap_reach_y(taps);
        major = max_int(major, taps.major.count);
        minor = max_int(minor, taps.minor.count);
    }
    prints->most = (tap_grid){.major.count = major, .minor.count = minor};
    prints->plain = major == 1;
}

MATH_FN void find_stretches(group_footprints *restrict prints, const group_steps *restrict steps,
                            jacobian growth, sst_filter filter)
{
    int stretched = 0;
    for (int i = 0; i < GROUP_COLUMNS; i++) {
        const stretch shape = stretch_of(steps_grown(steps_of_column(steps, i), growth));
        prints->width[i] = shape.width;
        prints->height[i] = shape.height;
        prints->shear[i] = shape.shear;
        prints->reach_x[i] = stretch_reach_x(filter, shape) + RUN_TAPS;
        prints->reach_y[i] = stretch_reach_y(filter, shape) - 1;
        stretched |= shape.width * shape.height > 1.0001F;
    }
    prints->plain = !stretched;
}

/* A plane, and where in it a group's samples lie. */
typedef struct group_source {
    layer_plane plane;
    bool permutes;
    group_values u, v;
} group_source;

/* Mixes the pair of taps at offset `upper` with the pair at `lower`, which is read `backwards` if need be. */
MATH_FN channels mix_taps(const unsigned char *data, int upper, int lower, bool backwards,
                          element_shape element, float right, float down)
{
    channels found = {{0}};
    UNROLL
    for (int c = 0; c < element.channels; c++) {
        float line[2];
        UNROLL
        for (int j = 0; j < 2; j++) {
            const int count = 2 * element.channels;
            const float first = run_sample(data, j ? lower : upper, element.size, count, j && backwards, c);
            const float second = run_sample(data, j ? lower : upper, element.size, count, j && backwards,
                                            element.channels + c);
            line[j] = first + (second - first) * right;
        }
        found.value[c] = line[0] + (line[1] - line[0]) * down;
    }
    return found;
}

/* One tap of each sample of a group. */
typedef struct located_taps {
    group_taps taps;
    group_values right, down;
    float share[GROUP_COLUMNS];
} located_taps;

/* With no `prints`, the tap is at the sample's own position. */
MATH_FN void locate_taps(located_taps *restrict found, const group_source *from, element_shape element,
                         const group_footprints *prints, tap_index tap)
{
    const pixel_box box = from->plane.box;
    float x[GROUP_COLUMNS] = {0};
    float y[GROUP_COLUMNS] = {0};
    for (int i = 0; i < (prints ? GROUP_COLUMNS : 0); i++) {
        const tap_grid taps = taps_of_column(prints, i);
        x[i] = tap_x(taps, tap);
        y[i] = tap_y(taps, tap);
        found->share[i] = tap_share(taps, tap) * tap_unit(taps);
    }
    for (int first = 0; first < GROUP_SIZE; first += GROUP_COLUMNS) {
        INDEPENDENT_ITERATIONS
        for (int i = 0; i < GROUP_COLUMNS; i++) {
            const int n = first + i;
            const int column =
                first_tap(SST_FILTER_LINEAR, from->u.at[n] + x[i], box.left, box.right, &found->right.at[n]);
            found->taps.offset[n] = column * element.size * element.channels;
            found->taps.row[n] =
                first_tap(SST_FILTER_LINEAR, from->v.at[n] + y[i], 0, box.bottom, &found->down.at[n]);
        }
    }
}

/* Sets each result or, if it `adds`, adds the tap's share. If `permuted`, the taps have been fetched. */
MATH_FN void mix_located(group_values *const out[4], const located_taps *found, const layer_plane *from,
                         element_shape element, bool permuted, bool adds)
{
    const unsigned char *data =
        permuted ? (const unsigned char *)&found->taps + offsetof(group_taps, upper) : from->data;
    const int pitch = permuted ? (int)sizeof found->taps.upper : from->pitch;
    group_values *const to[4] = {out[0], out[1], out[2], out[3]};
    for (int first = 0; first < GROUP_SIZE; first += GROUP_COLUMNS) {
        INDEPENDENT_ITERATIONS
        for (int i = 0; i < GROUP_COLUMNS; i++) {
            const int n = first + i;
            const int upper =
                permuted ? n * (int)sizeof(uint32_t) : found->taps.row[n] * pitch + found->taps.offset[n];
            const channels tap = mix_taps(data, upper, upper + pitch, !permuted, element, found->right.at[n],
                                          found->down.at[n]);
            UNROLL
            for (int c = 0; c < element.channels; c++)
                to[c]->at[n] = adds ? to[c]->at[n] + tap.value[c] * found->share[i] : tap.value[c];
        }
    }
}

/* Adds one tap to each sum or, with no `prints`, sets it to the plain bilinear sample. */
MATH_FN void gather_taps(group_values *const out[4], const group_source *from, element_shape element,
                         const group_footprints *prints, tap_index tap)
{
    const layer_plane *plane = &from->plane;
    const int element_size = element.size * element.channels;
    located_taps found;
    locate_taps(&found, from, element, prints, tap);
    if (element_size <= 2 && from->permutes) {
        permute_taps(&found.taps, plane->data, plane->pitch, 2 * element_size,
                     plane->box.right * element_size);
        mix_located(out, &found, plane, element, true, prints != NULL);
    } else {
        mix_located(out, &found, plane, element, false, prints != NULL);
    }
}

/* RUN_TAPS neighbours in a row for each sample of a group. */
typedef struct __attribute__((aligned(64))) group_runs {
    int column[GROUP_SIZE], row[GROUP_SIZE];
    group_values row_weight;
    const group_values *weight; /* One for each neighbour. */
} group_runs;

/* A run that is partly outside the plane is moved: its weights are 0, or its sample counts as missed. */
MATH_FN void gather_runs(group_values *const out[4], const layer_plane *from, element_shape element,
                         const group_runs *runs)
{
    const layer_plane plane = *from;
    group_values *const to[4] = {out[0], out[1], out[2], out[3]};
    const group_values *weight = runs->weight;
    INDEPENDENT_ITERATIONS
    for (int n = 0; n < GROUP_SIZE; n++) {
        const int column = clamp_int(runs->column[n], plane.box.left, plane.box.right - RUN_TAPS);
        const int first = clamp_int(runs->row[n], 0, plane.box.bottom - 1) * plane.pitch +
                          column * element.size * element.channels;
        UNROLL
        for (int c = 0; c < element.channels; c++) {
            float line = 0;
            UNROLL
            for (int k = 0; k < RUN_TAPS; k++)
                line +=
                    weight[k].at[n] * run_sample(plane.data, first, element.size, RUN_TAPS * element.channels,
                                                 false, k * element.channels + c);
            to[c]->at[n] += line * runs->row_weight.at[n];
        }
    }
}

/* One pass over the group's samples: of runs if there are any, else of bilinear taps. */
typedef struct gather_step {
    group_values *const *out;
    const group_source *from;
    element_shape element;
    const group_runs *runs;
    const group_footprints *prints;
    tap_index tap;
} gather_step;

MATH_FN void gather_elements(const gather_step *step, element_shape element)
{
    if (step->runs)
        gather_runs(step->out, &step->from->plane, element, step->runs);
    else if (step->prints)
        gather_taps(step->out, step->from, element, step->prints, step->tap);
    else
        gather_taps(step->out, step->from, element, NULL, step->tap);
}

MATH_FN void gather(void *context, int index, int worker)
{
    (void)index;
    (void)worker;
    const gather_step *step = context;
    const int count = step->element.channels;
    if (step->element.size == 1 && count == 1)
        gather_elements(step, (element_shape){1, 1});
    else if (step->element.size == 1 && count == 2)
        gather_elements(step, (element_shape){1, 2});
    else if (count == 3)
        gather_elements(step, (element_shape){1, 3});
    else if (step->element.size == 1)
        gather_elements(step, (element_shape){1, 4});
    else if (count == 1)
        gather_elements(step, (element_shape){2, 1});
    else if (count == 2)
        gather_elements(step, (element_shape){2, 2});
    else
        gather_elements(step, (element_shape){2, 4});
}

VECTOR_TASK(gather_task, gather)

/* Cubic or Lanczos at its own width, whose weights serve every row. */
MATH_FN void filter_plainly(gather_step step, sst_filter filter)
{
    const int taps = 2 * half_taps(filter);
    const pixel_box box = step.from->plane.box;
    group_values across[2 * RUN_TAPS];
    group_values down[MOST_FILTER_TAPS];
    int column[GROUP_SIZE];
    int row[GROUP_SIZE];
    for (int n = 0; n < GROUP_SIZE; n++) {
        float fraction;
        float weight[2][MOST_FILTER_TAPS];
        column[n] = first_tap(filter, step.from->u.at[n], box.left, box.right, &fraction);
        plain_weights(filter, fraction, weight[0]);
        row[n] = first_tap(filter, step.from->v.at[n], box.top, box.bottom, &fraction);
        plain_weights(filter, fraction, weight[1]);
        /* Lanczos's second run starts two taps into its first, so that it ends on the last tap. */
        UNROLL
        for (int k = 0; k < taps; k++) {
            across[k < RUN_TAPS ? k : k + 2].at[n] = weight[0][k];
            down[k].at[n] = weight[1][k];
        }
        across[RUN_TAPS].at[n] = across[RUN_TAPS + 1].at[n] = 0;
    }
    group_runs runs;
    step.runs = &runs;
    for (int j = 0; j < taps; j++) {
        for (int start = 0; start < taps; start += RUN_TAPS) {
            for (int n = 0; n < GROUP_SIZE; n++) {
                runs.column[n] = column[n] + start / 2;
                runs.row[n] = row[n] + j;
            }
            runs.row_weight = down[j];
            runs.weight = &across[start];
            gather_task(&step, 0, 0);
        }
    }
}

/* Run number `run` of row number `line` of each sample's filter. Weights past a filter's end are 0. */
MATH_FN void find_stretched_runs(group_runs *restrict runs, group_values *restrict weight,
                                 group_values *restrict total, const group_source *from, sst_filter filter,
                                 const group_footprints *prints, int line, int run)
{
    for (int first = 0; first < GROUP_SIZE; first += GROUP_COLUMNS) {
        INDEPENDENT_ITERATIONS
        for (int i = 0; i < GROUP_COLUMNS; i++) {
            const int n = first + i;
            const tap_span rows = span_round(filter, from->v.at[n], prints->height[i]);
            runs->row[n] = rows.first + line * rows.step;
            const float down = (float)runs->row[n] - from->v.at[n];
            runs->row_weight.at[n] = filter_weight(filter, down * rows.unit);
            const float center = from->u.at[n] + prints->shear[i] * down;
            const tap_span columns = span_round(filter, center, prints->width[i]);
            runs->column[n] = columns.first + run * RUN_TAPS * columns.step;
            UNROLL
            for (int k = 0; k < RUN_TAPS; k++) {
                weight[k].at[n] =
                    filter_weight(filter, ((float)(runs->column[n] + k) - center) * columns.unit);
                total->at[n] += weight[k].at[n] * runs->row_weight.at[n];
            }
        }
    }
}

MATH_FN void filter_stretched(gather_step step, sst_filter filter, const group_footprints *prints)
{
    int lines = 0;
    int run_count = 0;
    for (int i = 0; i < GROUP_COLUMNS; i++) {
        lines = max_int(lines, most_span_taps(filter, prints->height[i]));
        run_count = max_int(run_count, divide_up(most_span_taps(filter, prints->width[i]), RUN_TAPS));
    }
    group_values weight[RUN_TAPS];
    group_values total = {{0}};
    group_runs runs;
    runs.weight = weight;
    step.runs = &runs;
    for (int line = 0; line < lines; line++) {
        for (int run = 0; run < run_count; run++) {
            find_stretched_runs(&runs, weight, &total, step.from, filter, prints, line, run);
            gather_task(&step, 0, 0);
        }
    }
    for (int c = 0; c < step.element.channels; c++)
        for (int n = 0; n < GROUP_SIZE; n++)
            step.out[c]->at[n] /= max_float(total.at[n], 0.125F);
}

MATH_FN void filter_group(gather_step step, sst_filter filter, const group_footprints *prints)
{
    if (half_taps(filter) == 1 && prints->plain) {
        gather_task(&step, 0, 0);
        return;
    }
    for (int c = 0; c < step.element.channels; c++)
        for (int n = 0; n < GROUP_SIZE; n++)
            step.out[c]->at[n] = 0;
    if (filter == SST_FILTER_CUBIC && prints->plain) {
        filter_plainly(step, SST_FILTER_CUBIC);
    } else if (filter == SST_FILTER_CUBIC) {
        filter_stretched(step, SST_FILTER_CUBIC, prints);
    } else if (filter == SST_FILTER_LANCZOS && prints->plain) {
        filter_plainly(step, SST_FILTER_LANCZOS);
    } else if (filter == SST_FILTER_LANCZOS) {
        filter_stretched(step, SST_FILTER_LANCZOS, prints);
    } else {
        step.prints = prints;
        FOR_EACH_TAP (tap, prints->most) {
            step.tap = tap;
            gather_task(&step, 0, 0);
        }
    }
}

MATH_FN void mark_misses(int32_t *restrict missed, const group_source *from, sst_filter filter,
                         group_footprints *prints)
{
    for (int i = 0; i < (prints->plain ? GROUP_COLUMNS : 0); i++)
        prints->reach_x[i] = prints->reach_y[i] = (float)half_taps(filter) - 1;
    const pixel_box box = from->plane.box;
    for (int n = 0; n < GROUP_SIZE; n += GROUP_COLUMNS)
        for (int i = 0; i < GROUP_COLUMNS; i++)
            missed[n + i] |=
                !box_holds(box, from->u.at[n + i], from->v.at[n + i], prints->reach_x[i], prints->reach_y[i]);
}

MATH_FN void read_plane(void *context, int index, int worker)
{
    (void)worker;
    const group_read *read = context;
    const cell_plane *where = read->where;
    const sst_filter filter = read->job->filter;
    group_source from;
    from.plane = where->plane;
    from.permutes = can_permute_taps();
    for (int n = 0; n < GROUP_SIZE; n++) {
        from.u.at[n] = read->at->x.at[n] * from.plane.scale_x + from.plane.offset_x;
        from.v.at[n] = read->at->y.at[n] * from.plane.scale_y + from.plane.offset_y;
    }
    for (int n = 0; n < (filter == SST_FILTER_NEAREST ? GROUP_SIZE : 0); n++) {
        from.u.at[n] = nearest_center(from.u.at[n]);
        from.v.at[n] = nearest_center(from.v.at[n]);
    }
    group_footprints prints;
    prints.plain = true;
    prints.most = single_tap();
    if (where->stretched && filter == SST_FILTER_LINEAR)
        find_taps(&prints, &read->at->steps, growth_in_plane(read->grid, &from.plane));
    else if (where->stretched)
        find_stretches(&prints, &read->at->steps, growth_in_plane(read->grid, &from.plane), filter);
    if (where->crosses_x || where->crosses_y)
        mark_misses(read->missed, &from, filter, &prints);
    const sst_format_info *format = &read->job->source;
    const element_shape element = {format->sample_size, format->plane[index].channels};
    filter_group((gather_step){.out = read->channel, .from = &from, .element = element}, filter, &prints);
}

VECTOR_TASK(read_task, read_plane)

void gather_group(group_read *read, int plane)
{
    read_task(read, plane, 0);
}
