#include "tests/support/take.h"

#include <math.h>
#include <stdlib.h>

sst_rig *rig_named(const char *file_or_preset)
{
    sst_rig *rig = NULL;
    assert_ok(sst_rig_open(&rig, file_or_preset, 0));
    return rig;
}

sst_rig *rig_of(const sst_rig_camera *cameras, int count)
{
    sst_rig *rig = NULL;
    assert_ok(sst_rig_create(&rig));
    for (int i = 0; i < count; i++)
        assert_ok(sst_rig_add_camera(rig, &cameras[i]));
    return rig;
}

take take_new(sst_rig *rig, sst_format format, sst_size size, placement place)
{
    take taken = {.rig = rig, .frames = sst_rig_frame_count(rig)};
    for (int i = 0; i < sst_rig_camera_count(rig); i++) {
        sst_rig_camera camera;
        assert_ok(sst_rig_get_camera(rig, i, &camera));
        taken.size[camera.frame] = size.width ? size : (sst_size){camera.width, camera.height};
    }
    for (int i = 0; i < taken.frames; i++)
        taken.image[i] = picture_new(format, taken.size[i].width, taken.size[i].height, place);
    return taken;
}

void take_free(take *taken)
{
    for (int i = 0; i < taken->frames; i++)
        picture_free(&taken->image[i]);
    sst_rig_destroy(taken->rig);
}

sst_rig_camera take_camera(const take *taken, int index)
{
    sst_rig *sized = NULL;
    sst_rig_camera camera;
    assert_ok(sst_rig_copy(&sized, taken->rig));
    assert_ok(sst_rig_resize(sized, taken->size, taken->frames));
    assert_ok(sst_rig_get_camera(sized, index, &camera));
    sst_rig_destroy(sized);
    if (camera.crop_right == 0) {
        camera.crop_right = camera.width;
        camera.crop_bottom = camera.height;
    }
    return camera;
}

sst_geometry take_geometry(const take *taken, int camera)
{
    sst_rig_camera fields;
    assert_ok(sst_rig_get_camera(taken->rig, camera, &fields));
    const sst_size size = taken->size[fields.frame];
    return (sst_geometry){
        .width = size.width, .height = size.height, .rig = taken->rig, .rig_camera = camera};
}

static void paint_component(const take *taken, int camera, int component, scene *paint, const void *details)
{
    const sst_rig_camera fields = take_camera(taken, camera);
    const sst_geometry geometry = take_geometry(taken, camera);
    const picture *image = &taken->image[fields.frame];
    const lattice columns = lattice_of(image, component, false);
    const lattice rows = lattice_of(image, component, true);
    const int count = columns.count * rows.count;
    sst_point *points = calloc((size_t)count, sizeof *points);
    sst_ray *rays = calloc((size_t)count, sizeof *rays);
    ck_assert(points && rays);
    for (int y = 0; y < rows.count; y++)
        for (int x = 0; x < columns.count; x++)
            points[y * columns.count + x] =
                (sst_point){.x = columns.first + x * columns.spacing, .y = rows.first + y * rows.spacing};
    assert_ok(sst_map_to_rays(&geometry, rays, points, count));
    for (int i = 0; i < count; i++) {
        if (points[i].x < fields.crop_left || points[i].x > fields.crop_right)
            continue;
        double codes[4] = {0};
        if (!isnan(rays[i].x))
            paint((ray){rays[i].x, rays[i].y, rays[i].z}, details, codes);
        picture_set(image, component, i % columns.count, i / columns.count, codes[component]);
    }
    free(points);
    free(rays);
}

void take_paint_camera(const take *taken, int camera, scene *paint, const void *details)
{
    const picture *image = &taken->image[take_camera(taken, camera).frame];
    for (int c = 0; c < 4 && picture_has(image, c); c++)
        paint_component(taken, camera, c, paint, details);
    picture_send(image);
}

void take_paint(const take *taken, scene *paint, const void *details)
{
    for (int i = 0; i < sst_rig_camera_count(taken->rig); i++)
        take_paint_camera(taken, i, paint, details);
}

void plain_scene(ray direction, const void *details, double codes[4])
{
    (void)direction;
    memcpy(codes, details, 4 * sizeof *codes);
}

void gentle_scene(ray direction, const void *details, double codes[4])
{
    (void)details;
    codes[0] = 120 + 25 * sin(4 * direction.x + 1) + 25 * sin(3 * direction.y - 2 * direction.z);
    codes[1] = 128 + 15 * sin(2 * direction.y + direction.x);
    codes[2] = 128 + 15 * cos(2 * direction.z - direction.y);
    codes[3] = 255;
}

double distance_from_scene(const shot *output, scene *paint, const void *details)
{
    const sst_frame *frame = &output->image.frame;
    shot truth = shot_new(frame->format, frame->width, frame->height, PLACED_ALIGNED, output->camera);
    shot_paint(&truth, paint, details);
    const double distance = largest_difference(&output->image, &truth.image);
    shot_free(&truth);
    return distance;
}

sst_stitch_params take_params(const take *taken, sst_stitch_params stitch)
{
    stitch.rig = taken->rig;
    stitch.sizes = taken->size;
    stitch.frames = taken->frames;
    stitch.memory = test_memory;
    return stitch;
}

sst_warp *stitch_plan(const take *taken, const sst_warp_params *params, sst_stitch_params stitch)
{
    const sst_stitch_params whole = take_params(taken, stitch);
    sst_warp *plan = NULL;
    assert_ok(sst_warp_create_stitch(&plan, params, &whole));
    return plan;
}

void take_frames(const take *taken, sst_frame frames[SST_MAX_RIG_CAMERAS])
{
    for (int i = 0; i < taken->frames; i++)
        frames[i] = taken->missing[i] ? (sst_frame){0} : taken->image[i].frame;
}

void queue_stitch(sst_warp *plan, const shot *output, const take *taken)
{
    sst_frame frames[SST_MAX_RIG_CAMERAS];
    take_frames(taken, frames);
    const sst_view view = output ? shot_view(output) : (sst_view){0};
    assert_ok(
        sst_warp_stitch(plan, output ? &view : NULL, output != NULL, frames, taken->frames, test_stream));
}

void run_stitch(const shot *output, const take *taken, const sst_warp_params *params,
                sst_stitch_params stitch)
{
    sst_warp *plan = stitch_plan(taken, params, stitch);
    queue_stitch(plan, output, taken);
    picture_fetch(&output->image);
    sst_warp_destroy(plan);
}
