#include "tests/support/signal.h"

#include <math.h>

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

double filter_weight(sst_filter filter, double distance)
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

lattice lattice_of(const picture *image, int component, bool vertical)
{
    const sst_format_info *format = sst_format_describe(image->host.format);
    const sst_plane_info *plane = &format->plane[component % 3 && format->planes > 1];
    const sst_siting siting = image->frame.color.siting ? image->frame.color.siting : SST_SITING_LEFT;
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

bool picture_holds(const picture *image, int component)
{
    return component == 3 ? sst_format_describe(image->host.format)->has_alpha
                          : picture_has(image, component);
}

bool format_is_float(const sst_format_info *format)
{
    return format->sample == SST_SAMPLE_F16 || format->sample == SST_SAMPLE_F32;
}

double picture_peak(const picture *image)
{
    const sst_format_info *format = sst_format_describe(image->host.format);
    return format_is_float(format) ? 1 : (1 << format->depth) - 1;
}

levels levels_of(const sst_frame *frame, int component)
{
    const sst_format_info *format = sst_format_describe(frame->format);
    if (format_is_float(format))
        return (levels){1, 0};
    const double unit = 1 << (format->depth - 8);
    const bool yuv = format->model == SST_MODEL_YUV;
    const bool chroma = yuv && component % 3;
    if ((frame->color.range ? frame->color.range == SST_RANGE_FULL : !yuv) || component == 3)
        return (levels){256 * unit - 1, chroma ? 128 * unit : 0};
    return chroma ? (levels){224 * unit, 128 * unit} : (levels){219 * unit, 16 * unit};
}

static const double red_share[] = {0.2126, 0.299, 0.2126, 0.2627};
static const double blue_share[] = {0.0722, 0.114, 0.0722, 0.0593};

static void to_rgb(double signal[3], const sst_frame *frame)
{
    if (sst_format_describe(frame->format)->model == SST_MODEL_RGB)
        return;
    const double kr = red_share[frame->color.matrix];
    const double kb = blue_share[frame->color.matrix];
    const double luma = signal[0];
    signal[0] = luma + 2 * (1 - kr) * signal[2];
    signal[2] = luma + 2 * (1 - kb) * signal[1];
    signal[1] = (luma - kr * signal[0] - kb * signal[2]) / (1 - kr - kb);
}

static void from_rgb(double signal[3], const sst_frame *frame)
{
    if (sst_format_describe(frame->format)->model == SST_MODEL_RGB)
        return;
    const double kr = red_share[frame->color.matrix];
    const double kb = blue_share[frame->color.matrix];
    const double luma = kr * signal[0] + (1 - kr - kb) * signal[1] + kb * signal[2];
    signal[1] = (signal[2] - luma) / (2 * (1 - kb));
    signal[2] = (signal[0] - luma) / (2 * (1 - kr));
    signal[0] = luma;
}

void convert_signal(double signal[3], const sst_frame *dst, const sst_frame *src, const reference_lut *lut)
{
    to_rgb(signal, src);
    if (lut)
        reference_look_up(lut, signal);
    from_rgb(signal, dst);
}

double code_of(double signal, const picture *dst, int component, const sst_conversion *conversion)
{
    const levels out = levels_of(&dst->frame, component);
    const double code = fmin(fmax(signal * out.span + out.zero, 0), picture_peak(dst));
    if (component >= 3 || !format_is_float(sst_format_describe(dst->frame.format)))
        return code;
    const double scale = conversion->scale[component] != 0 ? conversion->scale[component] : 1;
    return (code - conversion->mean[component]) * scale;
}

double largest_difference(const picture *one, const picture *other)
{
    double largest = 0;
    for (int c = 0; c < 4 && picture_holds(one, c); c++) {
        const int width = picture_width(one, c);
        for (int y = picture_height(one, c) - 1; y >= 0; y--)
            for (int x = 0; x < width; x++)
                largest = fmax(largest, fabs(picture_get(one, c, x, y) - picture_get(other, c, x, y)));
    }
    return largest;
}
