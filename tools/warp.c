/* stitchstage warp and stitchstage stitch: one view of one camera, or of a rig. */
#include "tools/commands.h"
#include "tools/scene.h"

typedef struct reframing {
    scene scene;
    sst_camera view;
} reframing;

static sst_status render(void *opaque, const moment *now, const sst_frame *frames)
{
    reframing *self = opaque;
    return scene_render(&self->scene, now, &(sst_view){frames[0], self->view}, 1);
}

static sst_status reframe(reframing *self, job *work)
{
    SST_TRY(scene_open(&self->scene, work));
    product wanted = {.outputs = 1, .render = render, .self = self};
    SST_TRY(scene_view(&self->scene, &self->view, &wanted.size));
    wanted.sphere = sst_av_camera_sphere(&self->view, wanted.size.width, wanted.size.height);
    const sst_av_sphere *source = &work->inputs.leader->info->sphere;
    wanted.sphere.right_eye_first = source->right_eye_first;
    wanted.sphere.has_heading = source->has_heading && !self->scene.rig;
    wanted.sphere.heading = source->heading + self->view.yaw - self->scene.source.camera.yaw;
    return job_run(work, &wanted);
}

static sst_status run(job *work, bool needs_rig)
{
    reframing self = {.scene.needs_rig = needs_rig};
    const sst_status status = reframe(&self, work);
    scene_close(&self.scene);
    return status;
}

sst_status run_warp(job *work)
{
    return run(work, false);
}

sst_status run_stitch(job *work)
{
    return run(work, true);
}
