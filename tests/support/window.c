#include "tests/support/window.h"

#include <math.h>

enum { ALPHA = 3 };

/* How a component samples one direction of a picture. */
typedef struct sampling {
    int pixels, step;
    bool periodic;
} sampling;

static const sst_format_info *format_of(const picture *image)
{
    return sst_format_describe(image->host.format);
}

/* A plane that is subsampled as the component is. */
static sst_plane_info plane_of(const picture *image, int component)
{
    const sst_format_info *format = format_of(image);
    return format->plane[format->model == SST_MODEL_YUV && component > 0 ? 1 : 0];
}

static long long modulo(long long value, int period)
{
    return (value % period + period) % period;
}

/* The samples on both sides of a pixel, which are the same one if the pixel has its own. */
static void neighbours(sampling axis, int pixel, int sample[2])
{
    const double position = (double)pixel / axis.step;
    sample[0] = (int)floor(position);
    sample[1] = (int)ceil(position);
    if (sample[1] * axis.step >= axis.pixels)
        sample[1] = axis.periodic ? 0 : sample[0];
}

static double value_at_pixel(const picture *image, int component, int x, int y, bool periodic_x,
                             bool periodic_y)
{
    const sst_plane_info plane = plane_of(image, component);
    int column[2];
    int row[2];
    neighbours((sampling){image->host.width, 1 << plane.shift_x, periodic_x}, x, column);
    neighbours((sampling){image->host.height, 1 << plane.shift_y, periodic_y}, y, row);
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += picture_get(image, component, column[i % 2], row[i / 2]);
    return sum / 4;
}

static bool is_float(const picture *image)
{
    return format_of(image)->sample == SST_SAMPLE_F16 || format_of(image)->sample == SST_SAMPLE_F32;
}

static double black(const picture *image, int component)
{
    const bool is_yuv = format_of(image)->model == SST_MODEL_YUV;
    const sst_range range = image->frame.color.range;
    if (component == ALPHA || is_float(image))
        return 0;
    if (is_yuv && component > 0)
        return ldexp(128, format_of(image)->depth - 8);
    return range == SST_RANGE_LIMITED || (is_yuv && range == SST_RANGE_DEFAULT)
               ? ldexp(16, format_of(image)->depth - 8)
               : 0;
}

/* Either nearest code will do. A sample that should be a copy is whole, so it must still be exact. */
static double rounding_of_means(const picture *image)
{
    return format_of(image)->plane[1].shift_x ? 0.5 : 0;
}

typedef double expectation(const void *context, int component, int x, int y);

/* `expected` takes the pixel that a sample goes with. */
static void assert_samples(const picture *image, expectation *expected, const void *context, double tolerance)
{
    picture_fetch(image);
    for (int component = 0; component < 4; component++) {
        const sst_plane_info plane = plane_of(image, component);
        const int width = picture_width(image, component);
        for (int y = picture_height(image, component) - 1; y >= 0; y--) {
            for (int x = 0; x < width; x++) {
                const double found = picture_get(image, component, x, y);
                const double wanted = expected(context, component, x << plane.shift_x, y << plane.shift_y);
                if (!(fabs(found - wanted) <= tolerance))
                    ck_abort_msg("%s %dx%d: component %d at %d,%d is %g, not %g", format_of(image)->name,
                                 image->host.width, image->host.height, component, x, y, found, wanted);
            }
        }
    }
}

typedef struct crop {
    const picture *panorama;
    long long x, y;
    bool wraps;
} crop;

static double cropped(const void *context, int component, int x, int y)
{
    const crop *job = context;
    const sst_frame *panorama = &job->panorama->host;
    const long long column = job->wraps ? modulo(job->x + x, panorama->width) : job->x + x;
    const long long row = job->y + y;
    if (column < 0 || column >= panorama->width || row < 0 || row >= panorama->height)
        return black(job->panorama, component);
    return value_at_pixel(job->panorama, component, (int)column, (int)row, job->wraps, false);
}

void assert_cropped(const picture *window, const picture *panorama, long long x, long long y, bool wraps)
{
    assert_samples(window, cropped, &(crop){panorama, x, y, wraps}, rounding_of_means(window));
}

typedef struct insert {
    const picture *before, *window, *mask;
    const sst_insert_params *params;
} insert;

static double mean_mask(const picture *mask, sst_plane_info plane, int x, int y)
{
    double sum = 0;
    int count = 0;
    for (int row = y; row < y + (1 << plane.shift_y) && row < mask->host.height; row++)
        for (int column = x; column < x + (1 << plane.shift_x) && column < mask->host.width;
             column++, count++)
            sum += picture_get(mask, 0, column, row);
    return sum / count;
}

static double inserted(const void *context, int component, int x, int y)
{
    const insert *job = context;
    const sst_insert_params *params = job->params;
    const sst_frame *panorama = &job->before->host;
    const sst_frame *window = &job->window->host;
    const sst_plane_info plane = plane_of(job->before, component);
    const double under = picture_get(job->before, component, x >> plane.shift_x, y >> plane.shift_y);
    long long column = (long long)x - params->x;
    long long row = (long long)y - params->y;
    column = params->no_wrap ? column : modulo(column, panorama->width);
    row = params->wrap_vertically ? modulo(row, panorama->height) : row;
    if (column < 0 || column >= window->width || row < 0 || row >= window->height)
        return under;

    const double over = value_at_pixel(job->window, component, (int)column, (int)row,
                                       !params->no_wrap && window->width == panorama->width,
                                       params->wrap_vertically && window->height == panorama->height);
    const double m = job->mask ? mean_mask(job->mask, plane, (int)column, (int)row) : 255;
    const double mixed = (m * over + (255 - m) * under) / 255;
    if (!params->alpha_test)
        return job->mask ? mixed : over;
    const double opaque = ldexp(1, format_of(job->window)->depth) - 1;
    if (picture_get(job->window, ALPHA, (int)column, (int)row) < opaque / 2)
        return under;
    if (!job->mask || picture_get(job->before, ALPHA, x, y) == 0)
        return m > 0 ? over : under;
    return component == ALPHA ? opaque : floor(mixed);
}

void assert_inserted(const picture *after, const picture *before, const picture *window, const picture *mask,
                     const sst_insert_params *params)
{
    const double rounding = is_float(after) ? 1.0 / 2048 : 0.51;
    assert_samples(after, inserted, &(insert){before, window, mask, params},
                   rounding_of_means(after) + (mask && !params->alpha_test ? rounding : 0));
}
