/* What the inputs show and how it moves: one camera or a rig, and keyframes. Zero it before use. */
#pragma once

#include "tools/recording.h"

typedef struct scene {
    const options *given;
    sst_rig *rig;
    sst_path *path;
    sst_geometry source;
    sst_size sizes[MAX_INPUTS]; /* Of the rig's frames; 0 for its own. */

    job *work; /* The rest is for rendering. */
    char *pictures[MAX_INPUTS];
    sst_warp *warp;

    bool needs_rig;     /* Set it to refuse inputs that neither come with a rig nor are recognised. */
    const char *layout; /* As in a recording. */
    samples samples;
} scene;

/* Whether each eye is near enough to 2:1 to be taken as a whole sphere without being told. */
bool has_equirect_shape(sst_size size, sst_stereo stereo);

/* Reads the rig and the keyframes. `frames` is as for sst_rig_open. */
sst_status scene_read(scene *self, const options *given, int frames);

/* Settles the source from the options and from a picture's size and tags. */
sst_status scene_set_source(scene *self, const char *name, sst_size size, const sst_av_sphere *tags);

/* Does both for a job, and adds and opens its inputs. */
sst_status scene_open_inputs(scene *self, job *work);

/* Goes on to calibrate a preset, and to plan the rendering. */
sst_status scene_open(scene *self, job *work);

/* The view that the options ask for, as it is at time 0. */
sst_status scene_view(const scene *self, sst_camera *view, sst_size *size);

/* Moves the views along the keyframes, and renders them. */
sst_status scene_render(scene *self, const moment *now, sst_view *views, int count);

void scene_close(scene *self);
