/* Filters one plane at the positions of a group, in loops that compilers turn into vector gathers. */
#include "kernels/cpu/warp_permute.h"

typedef uint32_t loose_word __attribute__((aligned(1), may_alias));

/* Sample `index` of the `count` that start `offset` bytes into the plane, from loads of whole words. None
 * reaches past the last sample, except that a run of two bytes also takes the two after it, or if `backwards`
 * before it. */
MATH_FN float run_sample(const unsigned char *data, int offset, element_shape element, int count,
                         bool backwards, int index)
{
    const int size = element.size;
    const int bytes = size * count;
    const int wanted = index * size;
    const int start = bytes >= 4 || backwards ? min_int(wanted / 4 * 4, bytes - 4) : 0;
    const uint32_t word = *(const loose_word *)(data + (offset + start));
    const int shift =
        8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 - size - (wanted - start) : wanted - start);
    if (element.floats)
        return size == 2 ? float_from_half((uint16_t)(word >> shift)) : float_from_bits(word);
    return (float)(int32_t)(word >> shift & (size == 1 ? 0xFFU : 0xFFFFU));
}

/* A tap without weight must not spread a float that is not finite. */
MATH_FN float weighted(element_shape element, float value, float weight)
{
    return (element.floats && weight == 0 ? 0 : value) * weight;
}

MATH_FN float between(element_shape element, float first, float second, float share)
{
    return element.floats ? first * (1 - share) + weighted(element, second, share)
                          : first + (second - first) * share;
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
        prints->unit[i] = tap_unit(taps);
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
        prints->reach_x[i] = stretch_reach_x(filter, shape) - 1;
        prints->reach_y[i] = stretch_reach_y(filter, shape) - 1;
        stretched |= shape.width * shape.height > 1.0001F;
    }
    int lines = 0;
    int columns = 0;
    for (int i = 0; i < GROUP_COLUMNS; i++) {
        lines = max_int(lines, most_span_taps(filter, prints->height[i]));
        columns = max_int(columns, most_span_taps(filter, prints->width[i]));
    }
    prints->lines = lines;
    prints->runs = divide_up(columns, RUN_TAPS);
    prints->plain = !stretched;
}

/* Mixes the pair of taps at offset `upper` with the pair below it, which is read backwards if need be. */
MATH_FN channels mix_taps(const layer_plane *plane, int upper, element_shape element, float right, float down)
{
    channels found = {{0}};
    UNROLL
    for (int c = 0; c < element.channels; c++) {
        float line[2];
        UNROLL
        for (int j = 0; j < 2; j++) {
            const int count = 2 * element.channels;
            const int offset = upper + j * plane->pitch;
            const float first = run_sample(plane->data, offset, element, count, j, c);
            const float second = run_sample(plane->data, offset, element, count, j, element.channels + c);
            line[j] = between(element, first, second, right);
        }
        found.value[c] = between(element, line[0], line[1], down);
    }
    return found;
}

/* Adds one bilinear tap to each sum or, with no `taps`, sets it to the sample at its own position. */
MATH_FN void gather_taps(group_values *const out[4], const group_source *from, element_shape element,
                         const column_taps *taps, int count)
{
    const layer_plane plane = from->plane;
    group_values *const to[4] = {out[0], out[1], out[2], out[3]};
    for (int first = 0; first < count; first += GROUP_COLUMNS) {
        INDEPENDENT_ITERATIONS
        for (int i = 0; i < GROUP_COLUMNS; i++) {
            const int n = first + i;
            const float u = taps ? from->u.at[n] + taps->x[i] : from->u.at[n];
            const float v = taps ? from->v.at[n] + taps->y[i] : from->v.at[n];
            float right;
            float down;
            const int column = first_tap(SST_FILTER_LINEAR, u, plane.box.left, plane.box.right, &right);
            const int row = first_tap(SST_FILTER_LINEAR, v, 0, plane.box.bottom, &down);
            const channels tap = mix_taps(
                &plane, row * plane.pitch + column * element.size * element.channels, element, right, down);
            UNROLL
            for (int c = 0; c < element.channels; c++)
                to[c]->at[n] =
                    taps ? to[c]->at[n] + weighted(element, tap.value[c], taps->share[i]) : tap.value[c];
        }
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
                line += weighted(element,
                                 run_sample(plane.data, first, element, RUN_TAPS * element.channels, false,
                                            k * element.channels + c),
                                 weight[k].at[n]);
            to[c]->at[n] += weighted(element, line, runs->row_weight.at[n]);
        }
    }
}

/* One pass over the group's samples: of runs if there are any, else of bilinear taps. */
typedef struct gather_step {
    group_values *const *out;
    const group_source *from;
    const group_runs *runs;
    const column_taps *taps;
    int count; /* Of samples, where there are neither. */
} gather_step;

MATH_FN void gather_elements(const gather_step *step, element_shape element)
{
    if (step->runs)
        gather_runs(step->out, &step->from->plane, element, step->runs);
    else if (step->taps)
        gather_taps(step->out, step->from, element, step->taps, GROUP_SIZE);
    else
        gather_taps(step->out, step->from, element, NULL, step->count);
}

MATH_FN void gather(void *context, int index, int worker)
{
    (void)index;
    (void)worker;
    const gather_step *step = context;
    const int count = step->from->element.channels;
    if (step->from->element.size == 4)
        gather_elements(step, (element_shape){4, 1, true});
    else if (step->from->element.floats)
        gather_elements(step, (element_shape){2, 1, true});
    else if (step->from->element.size == 1 && count == 1)
        gather_elements(step, (element_shape){1, 1, false});
    else if (step->from->element.size == 1 && count == 2)
        gather_elements(step, (element_shape){1, 2, false});
    else if (count == 3)
        gather_elements(step, (element_shape){1, 3, false});
    else if (step->from->element.size == 1)
        gather_elements(step, (element_shape){1, 4, false});
    else if (count == 1)
        gather_elements(step, (element_shape){2, 1, false});
    else if (count == 2)
        gather_elements(step, (element_shape){2, 2, false});
    else
        gather_elements(step, (element_shape){2, 4, false});
}

VECTOR_TASK(gather_task, gather)

void gather_bilinear(group_values *const out[4], const group_source *from, int count)
{
    gather_task(&(gather_step){.out = out, .from = from, .count = count}, 0, 0);
}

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

MATH_FN void find_stretched_runs(group_runs *restrict runs, group_values *restrict weight,
                                 group_values *restrict total, const group_source *from, sst_filter filter,
                                 int line, int run)
{
    const group_footprints *prints = &from->prints;
    for (int first = 0; first < GROUP_SIZE; first += GROUP_COLUMNS) {
        INDEPENDENT_ITERATIONS
        for (int i = 0; i < GROUP_COLUMNS; i++) {
            const int n = first + i;
            const stretch shape = {prints->width[i], prints->height[i], prints->shear[i]};
            const tap_run found = stretched_run(filter, shape, from->u.at[n], from->v.at[n], line, run);
            runs->column[n] = found.column;
            runs->row[n] = found.row;
            runs->row_weight.at[n] = found.row_weight;
            UNROLL
            for (int k = 0; k < RUN_TAPS; k++) {
                weight[k].at[n] = found.weight[k];
                total->at[n] += found.weight[k] * found.row_weight;
            }
        }
    }
}

MATH_FN void filter_stretched(gather_step step, sst_filter filter)
{
    group_values weight[RUN_TAPS];
    group_values total = {{0}};
    group_runs runs;
    runs.weight = weight;
    step.runs = &runs;
    for (int line = 0; line < step.from->prints.lines; line++) {
        for (int run = 0; run < step.from->prints.runs; run++) {
            find_stretched_runs(&runs, weight, &total, step.from, filter, line, run);
            gather_task(&step, 0, 0);
        }
    }
    for (int c = 0; c < step.from->element.channels; c++)
        for (int n = 0; n < GROUP_SIZE; n++)
            step.out[c]->at[n] /= max_float(total.at[n], LEAST_TOTAL_WEIGHT);
}

MATH_FN void filter_by_gathers(gather_step step)
{
    const sst_filter filter = step.from->filter;
    const group_footprints *prints = &step.from->prints;
    if (half_taps(filter) == 1 && prints->plain) {
        gather_bilinear(step.out, step.from, GROUP_SIZE);
        return;
    }
    for (int c = 0; c < step.from->element.channels; c++)
        for (int n = 0; n < GROUP_SIZE; n++)
            step.out[c]->at[n] = 0;
    if (filter == SST_FILTER_CUBIC && prints->plain) {
        filter_plainly(step, SST_FILTER_CUBIC);
    } else if (filter == SST_FILTER_CUBIC) {
        filter_stretched(step, SST_FILTER_CUBIC);
    } else if (filter == SST_FILTER_LANCZOS && prints->plain) {
        filter_plainly(step, SST_FILTER_LANCZOS);
    } else if (filter == SST_FILTER_LANCZOS) {
        filter_stretched(step, SST_FILTER_LANCZOS);
    } else {
        column_taps taps;
        step.taps = &taps;
        FOR_EACH_TAP (tap, prints->most) {
            find_column_taps(&taps, prints, tap);
            gather_task(&step, 0, 0);
        }
    }
}

MATH_FN void mark_misses(int32_t *restrict missed, const group_source *from)
{
    const group_footprints *prints = &from->prints;
    /* The last run of a stretched filter may end past it. */
    const float spare = half_taps(from->filter) > 1 && !prints->plain ? RUN_TAPS + 1 : 0;
    const pixel_box box = from->plane.box;
    for (int n = 0; n < GROUP_SIZE; n += GROUP_COLUMNS)
        for (int i = 0; i < GROUP_COLUMNS; i++)
            missed[n + i] |= !box_holds(box, from->u.at[n + i], from->v.at[n + i], prints->reach_x[i] + spare,
                                        prints->reach_y[i]);
}

MATH_FN void find_footprints(group_source *from, const group_read *read)
{
    group_footprints *prints = &from->prints;
    const jacobian growth = growth_in_plane(read->grid, &from->plane);
    prints->plain = true;
    prints->most = single_tap();
    if (read->where->stretched && from->filter == SST_FILTER_LINEAR)
        find_taps(prints, &read->at->steps, growth);
    else if (read->where->stretched && from->filter == SST_FILTER_CUBIC)
        find_stretches(prints, &read->at->steps, growth, SST_FILTER_CUBIC);
    else if (read->where->stretched && from->filter == SST_FILTER_LANCZOS)
        find_stretches(prints, &read->at->steps, growth, SST_FILTER_LANCZOS);
    const float plain_reach = (float)half_taps(from->filter) - 1;
    if (prints->plain)
        for (int i = 0; i < GROUP_COLUMNS; i++)
            prints->reach_x[i] = prints->reach_y[i] = plain_reach;
}

MATH_FN void read_plane(void *context, int index, int worker)
{
    (void)worker;
    const group_read *read = context;
    const cell_plane *where = read->where;
    const sst_filter filter = read->job->filter;
    group_source from;
    from.plane = where->plane;
    from.filter = filter;
    from.columns = read->at->columns;
    from.rows = read->at->rows;
    from.element = element_of(&read->job->source, index);
    for (int n = 0; n < GROUP_SIZE; n++) {
        from.u.at[n] = read->at->x.at[n] * from.plane.scale_x + from.plane.offset_x;
        from.v.at[n] = read->at->y.at[n] * from.plane.scale_y + from.plane.offset_y;
    }
    for (int n = 0; n < (filter == SST_FILTER_NEAREST ? GROUP_SIZE : 0); n++) {
        from.u.at[n] = nearest_center(from.u.at[n]);
        from.v.at[n] = nearest_center(from.v.at[n]);
    }
    find_footprints(&from, read);
    if (where->crosses_x || where->crosses_y)
        mark_misses(read->missed, &from);
    if (!can_permute(from.element) || !filter_by_permutes(read->channel, &from))
        filter_by_gathers((gather_step){.out = read->channel, .from = &from});
}

VECTOR_TASK(read_task, read_plane)

void gather_group(group_read *read, int plane)
{
    read_task(read, plane, 0);
}
