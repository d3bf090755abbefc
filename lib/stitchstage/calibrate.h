/* Calibration: fits a rig and its seams to what its cameras filmed. It runs on the CPU and takes host frames
 * of any format. The calls keep no state and are thread-safe. */
#ifndef STITCHSTAGE_CALIBRATE_H
#define STITCHSTAGE_CALIBRATE_H

#include <stitchstage/frame.h>
#include <stitchstage/pool.h>
#include <stitchstage/rig.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SST_MAX_MOMENTS 16

/* What a rig saw at a few moments. One is enough; moments with different scenery make the fit surer. */
typedef struct sst_footage {
    /* The rig's frames of the first moment, then those of the second, and so on. Each input keeps its size.
     */
    const sst_frame *frames;
    int frame_count; /* Of one moment. */
    int moments;     /* 0 means 1. */
    sst_pool *pool;  /* Threads to work on, or NULL. The result does not depend on them. */
} sst_footage;

typedef struct sst_calibration {
    bool fitted;                      /* Otherwise the rig is unchanged. */
    char reason[200];                 /* Why not, as a sentence to show the user; "" if it was fitted. */
    double error_before, error_after; /* As from sst_rig_overlap_error; equal unless it was fitted. */
    int circles;                      /* The image circles that were found. */
    int points;                       /* The details that two cameras show and that the fit rests on. */
    double misfit; /* The median degrees by which they still miss each other: noise and parallax. */
} sst_calibration;

/* Finds the image circles of circular lenses, then fits poses, centres, fields of view and radial distortion
 * so that the overlaps agree. `rig` is the starting point: each camera within about 30 degrees of its place
 * among its neighbours, and its field of view within a third (circular lenses: a sixth). A fitted rig has the
 * frames' sizes and faces the way it did on average; it keeps its masks, photometry and output.
 *
 * Footage with too little detail is no error: the call gives SST_OK, keeps the rig and says why in `result`.
 * A build without cminpack gives SST_ERR_UNSUPPORTED. */
sst_status sst_rig_calibrate(sst_rig *rig, const sst_footage *footage, sst_calibration *result);

/* How badly the cameras disagree along their seams: one less the correlation of small tiles of luma, averaged
 * over those that have detail. It is 0 for identical pictures whatever their exposure, and about 1 for
 * unrelated ones or if nothing overlaps. Noise and parallax keep it above 0, so compare rigs on the same
 * footage only. */
sst_status sst_rig_overlap_error(const sst_rig *rig, const sst_footage *footage, double *error);

/* The first step of calibration alone, which needs no cminpack. For each circular lens, it looks for a lit
 * circle on a dark ground, from 0.75 to 1.2 times as large as the largest that fits the lens's crop, and
 * moves the lens's centre and crop there. `found` counts those circles. The rig gets the frames' sizes. */
sst_status sst_rig_find_circles(sst_rig *rig, const sst_footage *footage, int *found);

/* Leads the seams round what the cameras disagree on, such as near or moving things, along the paths of least
 * difference over all moments. It needs no cminpack. The rig gets the frames' sizes, and masks that leave its
 * cameras an overlap of about 3 degrees along each seam; together they cover what they did before.
 *
 * The seams suit the multi-band blend of that scene from that place, and the masks slow a stitch down.
 * Calibrate first, as that needs the whole overlaps. A rig with no room for the masks is refused. */
sst_status sst_rig_find_seams(sst_rig *rig, const sst_footage *footage);

#ifdef __cplusplus
}
#endif

#endif
