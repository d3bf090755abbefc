/* A few moments of the inputs, as host frames, to recognise and calibrate a camera by. Zero before use. */
#pragma once

#include "tools/job.h"

enum { SAMPLE_MOMENTS = 3 };

typedef struct samples {
    bool in_color; /* Set it before taking them, or they are grey. */
    sst_footage footage;
    sst_frame frame[SAMPLE_MOMENTS * MAX_INPUTS];
} samples;

/* Spreads the moments over the open inputs, whatever part of them is to be written. Of what cannot be read
 * twice, it takes the first picture, and leaves it to be read. */
sst_status samples_take(samples *taken, const job *work);
void samples_release(samples *taken);

/* Makes `copy` a grey host frame of that size from a frame on the machine. Free it even after a failure. */
sst_status gray_copy(sst_frame *copy, const sst_frame *frame, sst_size size, const machine *worker);
