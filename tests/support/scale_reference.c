#include "tests/support/scale_reference.h"

#include <math.h>
#include <stdlib.h>

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double kernel(sst_filter filter, double distance)
{
    const double x = fabs(distance);
    if (filter == SST_FILTER_LANCZOS)
        return x < 3 ? sinc(x) * sinc(x / 3) : 0;
    if (filter == SST_FILTER_LINEAR)
        return fmax(0, 1 - x);
    if (x < 1)
        return 1.5 * x * x * x - 2.5 * x * x + 1;
    return x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2 : 0;
}

/* Sample i of a component lies at first + i * spacing luma pixels. */
typedef struct lattice {
    int pixels, count, spacing;
    double first;
} lattice;

static lattice lattice_of(const picture *image, int component, bool vertical)
{
    const sst_format_info *format = sst_format_describe(image->host.format);
    const sst_plane_info *plane = &format->plane[component % 3 && format->planes > 1];
    const sst_siting siting = image->frame.color.siting;
    const bool between =
        siting == SST_SITING_CENTER || siting == (vertical ? SST_SITING_LEFT : SST_SITING_TOP);
    const int spacing = 1 << (vertical ? plane->shift_y : plane->shift_x);
    return (lattice){
        .pixels = vertical ? image->host.height : image->host.width,
        .count = vertical ? picture_height(image, component) : picture_width(image, component),
        .spacing = spacing,
        .first = between ? spacing / 2.0 : 0.5,
    };
}

/* Where output sample `index` lies, counted in source samples. A tie goes to the later sample. */
static double centre_of(int index, lattice to, lattice from, double origin, double ratio, bool wrap)
{
    double offset = origin + (to.first + index * to.spacing) * ratio - from.first + 1e-9;
    if (wrap)
        offset -= from.pixels * floor((offset + 0.5) / from.pixels);
    return offset / from.spacing;
}

/* Filters each row of `values` to `to.count` samples, frees it, and returns the result transposed. */
static double *filter_and_transpose(double *values, int rows, lattice to, lattice from, bool vertical,
                                    const scale_recipe *recipe)
{
    const sst_filter filter = recipe->params.filter;
    const bool wrap = !vertical && !recipe->params.no_wrap;
    const double extent = vertical ? recipe->window.height : recipe->window.width;
    const double ratio = (extent > 0 ? extent : from.pixels) / to.pixels;
    const double stretch = recipe->params.no_antialias ? 1 : fmax(1, ratio * to.spacing / from.spacing);
    double *result = calloc((size_t)rows * to.count, sizeof *result);
    ck_assert(result);
    for (int out = 0; out < to.count; out++) {
        const double centre =
            centre_of(out, to, from, vertical ? recipe->window.y : recipe->window.x, ratio, wrap);
        double total = 0;
        for (int i = (int)floor(centre - 3 * stretch); i <= centre + 3 * stretch; i++) {
            const double weight = filter == SST_FILTER_NEAREST ? i == (int)floor(centre + 0.5)
                                                               : kernel(filter, (i - centre) / stretch);
            const int in =
                wrap ? (i % from.count + from.count) % from.count : (int)fmin(fmax(i, 0), from.count - 1);
            for (int row = 0; weight != 0 && row < rows; row++)
                result[out * rows + row] += weight * values[row * from.count + in];
            total += weight;
        }
        for (int row = 0; row < rows; row++)
            result[out * rows + row] /= total;
    }
    free(values);
    return result;
}

/* The source's `component` at the positions of the destination's `grid_component`. */
static double *resampled(const picture *dst, int grid_component, const picture *src, int component,
                         const scale_recipe *recipe)
{
    const lattice columns = lattice_of(src, component, false);
    const lattice rows = lattice_of(src, component, true);
    const lattice out_columns = lattice_of(dst, grid_component, false);
    double *values = malloc(sizeof *values * columns.count * rows.count);
    ck_assert(values);
    for (int y = 0; y < rows.count; y++)
        for (int x = 0; x < columns.count; x++)
            values[y * columns.count + x] = picture_get(src, component, x, y);
    values = filter_and_transpose(values, rows.count, out_columns, columns, false, recipe);
    return filter_and_transpose(values, out_columns.count, lattice_of(dst, grid_component, true), rows, true,
                                recipe);
}

static bool is_float(const sst_format_info *format)
{
    return format->sample == SST_SAMPLE_F16 || format->sample == SST_SAMPLE_F32;
}

/* code = signal * span + zero, as in ITU-T H.273. */
typedef struct levels {
    double span, zero;
} levels;

static levels levels_of(const sst_frame *frame, int component)
{
    const sst_format_info *format = sst_format_describe(frame->format);
    if (is_float(format))
        return (levels){1, 0};
    const double unit = ldexp(1, format->depth - 8);
    const bool chroma = format->model == SST_MODEL_YUV && component % 3;
    if (frame->color.range == SST_RANGE_FULL || component == 3)
        return (levels){256 * unit - 1, chroma ? 128 * unit : 0};
    return chroma ? (levels){224 * unit, 128 * unit} : (levels){219 * unit, 16 * unit};
}

static const double red_share[] = {0, 0.299, 0.2126, 0.2627};
static const double blue_share[] = {0, 0.114, 0.0722, 0.0593};

static void to_rgb(double signal[3], sst_matrix matrix)
{
    const double kr = red_share[matrix];
    const double kb = blue_share[matrix];
    const double luma = signal[0];
    signal[0] = luma + 2 * (1 - kr) * signal[2];
    signal[2] = luma + 2 * (1 - kb) * signal[1];
    signal[1] = (luma - kr * signal[0] - kb * signal[2]) / (1 - kr - kb);
}

static void from_rgb(double signal[3], sst_matrix matrix)
{
    const double kr = red_share[matrix];
    const double kb = blue_share[matrix];
    const double luma = kr * signal[0] + (1 - kr - kb) * signal[1] + kb * signal[2];
    signal[1] = (signal[2] - luma) / (2 * (1 - kb));
    signal[2] = (signal[0] - luma) / (2 * (1 - kr));
    signal[0] = luma;
}

static double exact_code(double signal[4], int component, const sst_frame *dst, const sst_frame *src,
                         const scale_recipe *recipe)
{
    const sst_format_info *format = sst_format_describe(dst->format);
    if (sst_format_describe(src->format)->model != SST_MODEL_RGB)
        to_rgb(signal, src->color.matrix);
    if (recipe->lut)
        reference_look_up(recipe->lut, signal);
    if (format->model != SST_MODEL_RGB)
        from_rgb(signal, dst->color.matrix);
    if (is_float(format)) {
        const sst_conversion *conversion = &recipe->params.conversion;
        const double scale = conversion->scale[component] != 0 ? conversion->scale[component] : 1;
        return (fmin(fmax(signal[component], 0), 1) - conversion->mean[component]) * scale;
    }
    const levels out = levels_of(dst, component);
    return fmin(fmax(signal[component] * out.span + out.zero, 0), ldexp(1, format->depth) - 1);
}

static double tolerance(const sst_format_info *format, double exact, const scale_recipe *recipe)
{
    if (is_float(format))
        return 4e-5 + (format->sample == SST_SAMPLE_F16 ? fabs(exact) / 2048 : 0);
    if (recipe->tolerance > 0)
        return recipe->tolerance;
    return format->depth == 16 ? 1 : 0.6;
}

static bool holds(const picture *image, int component)
{
    return component == 3 ? sst_format_describe(image->host.format)->has_alpha
                          : picture_has(image, component);
}

static void assert_component(const picture *dst, int component, const picture *src,
                             const scale_recipe *recipe)
{
    const sst_format_info *format = sst_format_describe(dst->host.format);
    const int width = picture_width(dst, component);
    double *source[4] = {0};
    for (int c = 0; c < 4; c++)
        if (holds(src, c))
            source[c] = resampled(dst, component, src, c, recipe);
    for (int i = 0; i < width * picture_height(dst, component); i++) {
        double signal[4] = {0, 0, 0, 1};
        for (int c = 0; c < 4; c++)
            if (source[c])
                signal[c] = (source[c][i] - levels_of(&src->frame, c).zero) / levels_of(&src->frame, c).span;
        const double exact = exact_code(signal, component, &dst->frame, &src->frame, recipe);
        const double got = picture_get(dst, component, i % width, i / width);
        if (!(fabs(got - exact) <= tolerance(format, exact, recipe)))
            ck_abort_msg("%s %dx%d to %s %dx%d, %s: component %d at %d, %d is %g, not %g",
                         sst_format_describe(src->host.format)->name, src->host.width, src->host.height,
                         format->name, dst->host.width, dst->host.height,
                         sst_name_of(SST_ENUM_FILTER, recipe->params.filter), component, i % width, i / width,
                         got, exact);
    }
    for (int c = 0; c < 4; c++)
        free(source[c]);
}

void assert_scaled(const picture *dst, const picture *src, const scale_recipe *recipe)
{
    picture_fetch(dst);
    for (int c = 0; c < 4; c++)
        if (holds(dst, c))
            assert_component(dst, c, src, recipe);
}

void assert_graded(const picture *dst, const picture *src, const reference_lut *lut, double tolerance)
{
    assert_scaled(dst, src, &(scale_recipe){.params.no_wrap = true, .lut = lut, .tolerance = tolerance});
}

void run_scale(const picture *dst, const picture *src, const scale_recipe *recipe)
{
    sst_scale *scale = NULL;
    assert_ok(sst_scale_create(&scale, &recipe->params));
    assert_ok(sst_scale_run(scale, &dst->frame, &src->frame, &recipe->window, test_stream));
    picture_fetch(dst);
    sst_scale_destroy(scale);
}
