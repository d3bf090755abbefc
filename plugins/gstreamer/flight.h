/* Frames in flight: input buffers stay referenced until the GPU has read them.
 *
 * A thread of its own lets go of them as soon as their work has run. Were that left to the next frame, an
 * upstream pool with few buffers could never deliver it. */
#pragma once

#include "plugins/gstreamer/plugin.h"

/* The GPU may be this many frames behind, or more if they are small. */
enum { PANO_FLIGHT_DEPTH = 3 };

typedef struct PanoFlight PanoFlight;

/* `context` must be current for all three, and outlive the object. */
PanoFlight *pano_flight_new(GstObject *context);
void pano_flight_free(PanoFlight *flight);

/* Consumes `buffers`, and keeps them until the work now queued on `stream` has run. `*done` marks that point
 * until the next call. Blocks only while the GPU is too many frames behind. */
sst_status pano_flight_add(PanoFlight *flight, GstBufferList *buffers, sst_stream stream, sst_event *done);

/* Blocks until no frame is in flight. */
void pano_flight_drain(PanoFlight *flight);
