#include "tests/support/lut_reference.h"

#include <math.h>
#include <stdlib.h>

static float *new_table(sst_lut_table *table, int size, int nodes)
{
    float *values = calloc((size_t)nodes, 3 * sizeof *values);
    ck_assert_ptr_nonnull(values);
    *table = (sst_lut_table){.size = size, .values = values, .domain_max = {1, 1, 1}};
    return values;
}

sst_lut_table identity_cube(int size)
{
    sst_lut_table cube;
    float *value = new_table(&cube, size, size * size * size);
    for (int node = 0; node < size * size * size; node++)
        for (int c = 0, rest = node; c < 3; c++, rest /= size)
            *value++ = (float)(rest % size) / (float)(size - 1);
    return cube;
}

static sst_lut_table random_table(int size, int nodes, double low, double high)
{
    sst_lut_table table;
    float *values = new_table(&table, size, nodes);
    for (int i = 0; i < 3 * nodes; i++)
        values[i] = (float)random_real(low, high);
    return table;
}

sst_lut_table random_cube(int size, double low, double high)
{
    return random_table(size, size * size * size, low, high);
}

sst_lut_table random_shaper(int size)
{
    return random_table(size, size, 0, 1);
}

void reference_lut_free(reference_lut *lut)
{
    free((void *)lut->cube.values);
    free((void *)lut->shaper.values);
}

sst_lut *library_lut(const reference_lut *lut)
{
    sst_lut *made;
    assert_ok(sst_lut_create(&made, lut->cube.size ? &lut->cube : NULL,
                             lut->shaper.size ? &lut->shaper : NULL,
                             &(sst_lut_params){test_memory, lut->interpolation}));
    return made;
}

static double limited_to(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* In nodes. */
static double place_in(const sst_lut_table *table, int c, double value)
{
    const double share =
        (value - table->domain_min[c]) / ((double)table->domain_max[c] - table->domain_min[c]);
    return limited_to(share, 0, 1) * (table->size - 1);
}

static double tent(double distance)
{
    return fmax(0, 1 - fabs(distance));
}

/* Each node's weight is a function of the colour's offset from it, so no cell is ever cut into tetrahedra. */
static double node_weight(sst_interpolation interpolation, const double d[3])
{
    if (interpolation == SST_INTERPOLATION_TRILINEAR)
        return tent(d[0]) * tent(d[1]) * tent(d[2]);
    return tent(fmax(fmax(d[0], d[1]), fmax(d[2], 0)) - fmin(fmin(d[0], d[1]), fmin(d[2], 0)));
}

static void through_cube(const reference_lut *lut, double rgb[3])
{
    const int size = lut->cube.size;
    double place[3];
    for (int c = 0; c < 3; c++) {
        place[c] = place_in(&lut->cube, c, rgb[c]);
        rgb[c] = 0;
    }
    for (int b = (int)place[2]; b <= (int)ceil(place[2]); b++) {
        for (int g = (int)place[1]; g <= (int)ceil(place[1]); g++) {
            for (int r = (int)place[0]; r <= (int)ceil(place[0]); r++) {
                const double weight =
                    node_weight(lut->interpolation, (double[]){place[0] - r, place[1] - g, place[2] - b});
                for (int c = 0; c < 3; c++)
                    rgb[c] += weight * lut->cube.values[3 * (r + size * (g + size * b)) + c];
            }
        }
    }
}

void reference_look_up(const reference_lut *lut, double rgb[3])
{
    for (int c = 0; lut->shaper.size && c < 3; c++) {
        const double place = place_in(&lut->shaper, c, rgb[c]);
        rgb[c] = 0;
        for (int node = (int)place; node <= (int)ceil(place); node++)
            rgb[c] += tent(place - node) * lut->shaper.values[3 * node + c];
    }
    if (lut->cube.size)
        through_cube(lut, rgb);
    for (int c = 0; c < 3; c++)
        rgb[c] = limited_to(rgb[c], 0, 1);
}

/* One component of a frame: where its samples lie, and the code of a signal, `signal * span + zero`. */
typedef struct component_layout {
    double first[2], spacing[2];
    double span, zero, largest;
} component_layout;

static component_layout layout_of(const sst_frame *frame, int component)
{
    const sst_format_info *format = sst_format_describe(frame->format);
    component_layout layout = {{0.5, 0.5}, {1, 1}, 1, 0, 1};
    if (format->sample == SST_SAMPLE_F16 || format->sample == SST_SAMPLE_F32)
        return layout;
    const double eight_bit_step = ldexp(1, format->depth - 8);
    const bool chroma = format->model == SST_MODEL_YUV && component > 0;
    layout.span = layout.largest = 256 * eight_bit_step - 1;
    if (frame->color.range == SST_RANGE_LIMITED && component < 3) {
        layout.span = (chroma ? 224 : 219) * eight_bit_step;
        layout.zero = 16 * eight_bit_step;
    }
    if (chroma) {
        const sst_siting siting = frame->color.siting;
        layout.zero = 128 * eight_bit_step;
        layout.spacing[0] = 1 << format->plane[1].shift_x;
        layout.spacing[1] = 1 << format->plane[1].shift_y;
        if (siting != SST_SITING_LEFT && siting != SST_SITING_TOP_LEFT)
            layout.first[0] = layout.spacing[0] / 2;
        if (siting != SST_SITING_TOP && siting != SST_SITING_TOP_LEFT)
            layout.first[1] = layout.spacing[1] / 2;
    }
    return layout;
}

/* The source's signal at sample (x, y) of the grid `to`, under a tent as wide as the coarser grid. */
static double signal_at(const picture *src, int component, const component_layout *to, int x, int y)
{
    if (!picture_has(src, component))
        return component == 3;
    const component_layout from = layout_of(&src->frame, component);
    double centre[2] = {x, y}, radius[2];
    for (int axis = 0; axis < 2; axis++) {
        centre[axis] =
            (to->first[axis] + centre[axis] * to->spacing[axis] - from.first[axis]) / from.spacing[axis];
        radius[axis] = fmax(1, to->spacing[axis] / from.spacing[axis]);
    }
    double sum = 0, total = 0;
    for (int row = (int)floor(centre[1] - radius[1]) + 1; row < centre[1] + radius[1]; row++) {
        for (int column = (int)floor(centre[0] - radius[0]) + 1; column < centre[0] + radius[0]; column++) {
            const double weight =
                tent((column - centre[0]) / radius[0]) * tent((row - centre[1]) / radius[1]);
            sum += weight * picture_get(src, component,
                                        (int)limited_to(column, 0, picture_width(src, component) - 1),
                                        (int)limited_to(row, 0, picture_height(src, component) - 1));
            total += weight;
        }
    }
    return (sum / total - from.zero) / from.span;
}

static const struct {
    double red, blue;
} luma_share[] = {
    [SST_MATRIX_BT601] = {0.299, 0.114},
    [SST_MATRIX_BT709] = {0.2126, 0.0722},
    [SST_MATRIX_BT2020] = {0.2627, 0.0593},
};

static double graded_signal(const picture *dst, const picture *src, const reference_lut *lut, int component,
                            int x, int y)
{
    const component_layout to = layout_of(&dst->frame, component);
    if (component == 3)
        return sst_format_describe(src->frame.format)->has_alpha ? signal_at(src, 3, &to, x, y) : 1;
    double color[3];
    for (int c = 0; c < 3; c++)
        color[c] = signal_at(src, c, &to, x, y);
    if (sst_format_describe(src->frame.format)->model != SST_MODEL_RGB) {
        const double kr = luma_share[src->frame.color.matrix].red,
                     kb = luma_share[src->frame.color.matrix].blue;
        const double luma = color[0];
        color[0] = luma + 2 * (1 - kr) * color[2];
        color[2] = luma + 2 * (1 - kb) * color[1];
        color[1] = (luma - kr * color[0] - kb * color[2]) / (1 - kr - kb);
    }
    reference_look_up(lut, color);
    if (sst_format_describe(dst->frame.format)->model == SST_MODEL_RGB)
        return color[component];
    const double kr = luma_share[dst->frame.color.matrix].red, kb = luma_share[dst->frame.color.matrix].blue;
    const double luma = kr * color[0] + (1 - kr - kb) * color[1] + kb * color[2];
    return (double[]){luma, (color[2] - luma) / (2 * (1 - kb)),
                      (color[0] - luma) / (2 * (1 - kr))}[component];
}

void assert_graded(const picture *dst, const picture *src, const reference_lut *lut, double tolerance)
{
    const sst_format_info *format = sst_format_describe(dst->frame.format);
    picture_fetch(dst);
    for (int c = 0; c < 3 + format->has_alpha && picture_has(dst, c); c++) {
        const component_layout to = layout_of(&dst->frame, c);
        const double allowed = to.largest == 1 ? tolerance / 1024 : tolerance;
        for (int y = 0; y < picture_height(dst, c); y++) {
            for (int x = 0; x < picture_width(dst, c); x++) {
                const double code = graded_signal(dst, src, lut, c, x, y) * to.span + to.zero;
                if (!(fabs(picture_get(dst, c, x, y) - limited_to(code, 0, to.largest)) <= allowed))
                    ck_abort_msg("%s to %s at %dx%d: component %d at %d,%d is %g, not %g",
                                 sst_format_describe(src->frame.format)->name, format->name, dst->frame.width,
                                 dst->frame.height, c, x, y, picture_get(dst, c, x, y), code);
            }
        }
    }
}
