/* Whole pipelines round each element, whose sink checks every sample of every frame.
 *
 * A frame's chroma is its number, and its luma a wave round the panorama. Each element keeps the whole
 * panorama, so whatever the sizes and filters, the wave can only be where its turning property may put it. */
#pragma once

#include "tests/support/element.h"

/* The turning property is 0 or this: degrees, or pixels of the input. */
enum { TURN = 30 };

typedef struct subject {
    const char *description;   /* Follows the source; its element is named "subject". */
    const char *turn;          /* The turning property, as a child proxy names it; or NULL. */
    const char *toggles[4][3]; /* Other properties, each with two values that keep the picture. */
} subject;

enum { SUBJECT_VIEWS, SUBJECT_STITCH, SUBJECT_MAP, SUBJECT_COUNT = 7 };
extern const subject subjects[SUBJECT_COUNT];

typedef struct pipeline {
    GstElement *bin;
    const subject *under_test;
    /* Atomic. What the main sink has seen: counts, and the latest frame. */
    int frames, turned_frames, latest_number, latest_width;
    int branch_frames;       /* At other sinks. */
    int next_number;         /* Or -1 after a new segment. */
    int input, wanted_input; /* Atomic. */
    char *fault;             /* The first. */
} pipeline;

pipeline *pipeline_new(int which);
void pipeline_free(pipeline *self);

/* Descriptions of a source and of a sink, for pipeline_add. */
char *source_description(void);
char *sink_description(void);

/* Adds a bin with one ghost pad, and paints or checks the frames of its source or sink. */
GstElement *pipeline_add(pipeline *self, const char *description);

/* From any thread. `path` is as in "subject::src_0::yaw". */
void pipeline_set(const pipeline *self, const char *path, const char *value);

/* Makes the main source 96 or 128 pixels wide, in NV12 or I420. From any thread. */
void pipeline_set_input(pipeline *self, bool wide, bool planar);

/* These wait for it, and assert that there has been no error and no wrong frame. */
void pipeline_change_state(pipeline *self, GstState state);
void pipeline_await(pipeline *self, const int *counter, int more);
