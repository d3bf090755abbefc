/* Tells from a 360 camera's file how its lenses are laid out. */
#pragma once

#include "tools/samples.h"

typedef struct recording {
    const char *layout; /* Completes "it holds ..."; NULL if the input is no such recording. */
    sst_rig *rig;       /* Where calibration starts. The caller destroys it. */
} recording;

/* Looks at the open inputs, and if their lenses lie in more tracks or in a partner file, opens those too. It
 * may take samples, which then are those of the inputs as it leaves them. */
sst_status recognise(recording *found, job *work, samples *taken);

/* The layout that a file would be recognised as, or NULL. */
const char *layout_of(const char *name);

/* Gives one open input a second: its next video track, or else the other lens's file of an Insta360
 * recording. The front lens then comes first. Open the inputs again if there are now two. */
sst_status add_second_lens(inputs *all);
