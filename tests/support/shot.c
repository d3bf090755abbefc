#include "tests/support/shot.h"

#include <math.h>

#define WAVE_PIXELS 24
#define WAVE_AMPLITUDE 0.2

shot shot_new(sst_format format, int width, int height, placement place, sst_camera camera)
{
    return (shot){.image = picture_new(format, width, height, place), .camera = camera};
}

shot shot_noise(sst_format format, int width, int height, placement place, sst_camera camera)
{
    return (shot){.image = picture_noise(format, width, height, place), .camera = camera};
}

void shot_free(shot *taken)
{
    picture_free(&taken->image);
}

sst_view shot_view(const shot *taken)
{
    return (sst_view){taken->image.frame, taken->camera};
}

shot shot_shaped(sst_format format, int side, sst_camera camera)
{
    static const struct {
        int columns, rows;
    } shapes[PROJECTION_COUNT + 1] = {
        [SST_PROJECTION_AUTO] = {4, 2},          [SST_PROJECTION_EQUIRECT] = {4, 2},
        [SST_PROJECTION_HALF_EQUIRECT] = {2, 2}, [SST_PROJECTION_FLAT] = {3, 2},
        [SST_PROJECTION_FISHEYE] = {2, 2},       [SST_PROJECTION_EQUISOLID] = {2, 2},
        [SST_PROJECTION_ORTHOGRAPHIC] = {2, 2},  [SST_PROJECTION_STEREOGRAPHIC] = {2, 2},
        [SST_PROJECTION_DUAL_FISHEYE] = {4, 2},  [SST_PROJECTION_CYLINDRICAL] = {4, 2},
        [SST_PROJECTION_MERCATOR] = {3, 3},      [SST_PROJECTION_PANNINI] = {3, 2},
        [SST_PROJECTION_CUBE_3X2] = {3, 2},      [SST_PROJECTION_CUBE_6X1] = {6, 1},
        [SST_PROJECTION_CUBE_1X6] = {1, 6},      [SST_PROJECTION_EAC] = {3, 2},
        [SST_PROJECTION_BARREL] = {5, 2},
    };
    return shot_new(format, shapes[camera.projection].columns * side, shapes[camera.projection].rows * side,
                    PLACED_ALIGNED, camera);
}

sst_camera camera_anywhere(sst_projection projection)
{
    sst_camera camera = {.projection = projection};
    camera.yaw = random_real(-180, 180);
    camera.pitch = random_real(-90, 90);
    camera.roll = random_real(-180, 180);
    return camera;
}

picture shot_eye(const shot *taken, int eye)
{
    picture part = taken->image;
    sst_rect rect = {0, 0, part.host.width, part.host.height};
    if (taken->camera.stereo == SST_STEREO_SIDE_BY_SIDE)
        rect = (sst_rect){eye * rect.width / 2, 0, rect.width / 2, rect.height};
    if (taken->camera.stereo == SST_STEREO_TOP_BOTTOM)
        rect = (sst_rect){0, eye * rect.height / 2, rect.width, rect.height / 2};
    assert_ok(sst_frame_view(&part.host, &taken->image.host, rect));
    return part;
}

static void paint_plane(const shot *taken, const sst_plane_info *plane, scene *paint, const void *details)
{
    const sst_view view = shot_view(taken);
    const optics lens = optics_of_input(&view);
    const lattice columns = lattice_of(&taken->image, plane->component[0], false);
    const lattice rows = lattice_of(&taken->image, plane->component[0], true);
    for (int y = 0; y < rows.count; y++) {
        for (int x = 0; x < columns.count; x++) {
            const spot at =
                optics_spot(&lens, columns.first + x * columns.spacing, rows.first + y * rows.spacing);
            double codes[4] = {0};
            ray direction;
            if (optics_ray(&lens, at, &direction))
                paint(direction, details, codes);
            for (int c = 0; c < plane->channels; c++)
                picture_set(&taken->image, plane->component[c], x, y, codes[plane->component[c]]);
        }
    }
}

void shot_paint(const shot *taken, scene *paint, const void *details)
{
    const sst_format_info *format = sst_format_describe(taken->image.host.format);
    for (int p = 0; p < format->planes; p++)
        paint_plane(taken, &format->plane[p], paint, details);
    picture_send(&taken->image);
}

void shot_fill(const shot *taken, const double codes[4])
{
    for (int c = 0; c < 4; c++) {
        const int width = picture_width(&taken->image, c);
        for (int y = picture_height(&taken->image, c) - 1; y >= 0; y--)
            for (int x = 0; x < width; x++)
                picture_set(&taken->image, c, x, y, codes[c]);
    }
    picture_send(&taken->image);
}

/* Two waves whose axes are at right angles, so that their slopes add up to at most sqrt(2) times one. */
double waves_code(const shot *taken, ray direction, int component)
{
    const double first = sin(taken->frequency * ray_dot(direction, (ray){0.48, 0.6, 0.64}) + component);
    const double second = sin(taken->frequency * ray_dot(direction, (ray){0.8, 0, -0.6}) - 2 * component);
    return picture_peak(&taken->image) * (0.5 + WAVE_AMPLITUDE * (first + second));
}

double waves_slope(const shot *taken)
{
    return picture_peak(&taken->image) * WAVE_AMPLITUDE * M_SQRT2 * 2 * M_PI / WAVE_PIXELS;
}

static void waves(ray direction, const void *details, double codes[4])
{
    const shot *taken = details;
    for (int c = 0; c < 4 && picture_has(&taken->image, c); c++)
        codes[c] = waves_code(taken, direction, c);
}

void shot_paint_waves(shot *taken)
{
    const sst_view view = shot_view(taken);
    const optics lens = optics_of_input(&view);
    taken->frequency = 2 * M_PI / (WAVE_PIXELS * optics_pixel_angle(&lens));
    shot_paint(taken, waves, taken);
}

void assert_rows_hold(const picture *image, int component, int top, int bottom, double code)
{
    const int width = picture_width(image, component);
    for (int y = top; y < bottom; y++)
        for (int x = 0; x < width; x++)
            if (picture_get(image, component, x, y) != code)
                ck_abort_msg("component %d at %d, %d is %g, not %g", component, x, y,
                             picture_get(image, component, x, y), code);
}

void assert_filled(const picture *image, const double codes[4])
{
    for (int c = 0; c < 4 && picture_holds(image, c); c++)
        assert_rows_hold(image, c, 0, picture_height(image, c), codes[c]);
}

void queue_warp(sst_warp *warp, const shot *output, const shot *input)
{
    const sst_view to = shot_view(output);
    const sst_view from = shot_view(input);
    assert_ok(sst_warp_run(warp, &to, 1, &from, test_stream));
}

void run_warp(const shot *output, const shot *input, const sst_warp_params *params)
{
    sst_warp *warp = NULL;
    assert_ok(sst_warp_create(&warp, params));
    queue_warp(warp, output, input);
    picture_fetch(&output->image);
    sst_warp_destroy(warp);
}

void assert_same_as_fresh_warp(const shot *output, const shot *input, const sst_warp_params *params)
{
    const sst_frame *frame = &output->image.frame;
    shot fresh = shot_new(frame->format, frame->width, frame->height, PLACED_ALIGNED, output->camera);
    run_warp(&fresh, input, params);
    ck_assert_double_eq(largest_difference(&output->image, &fresh.image), 0);
    shot_free(&fresh);
}
