/* Cameras: how a picture's pixels relate to directions. Inputs and outputs are both cameras. */
#ifndef STITCHSTAGE_CAMERA_H
#define STITCHSTAGE_CAMERA_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sst_projection {
    SST_PROJECTION_AUTO, /* Equirect, except that an output with a field of view is flat. */
    SST_PROJECTION_EQUIRECT,
    SST_PROJECTION_HALF_EQUIRECT,
    SST_PROJECTION_FLAT,
    SST_PROJECTION_FISHEYE, /* Equidistant; with `lens`, OpenCV's model. */
    SST_PROJECTION_EQUISOLID,
    SST_PROJECTION_ORTHOGRAPHIC,
    SST_PROJECTION_STEREOGRAPHIC,
    SST_PROJECTION_DUAL_FISHEYE,
    SST_PROJECTION_CYLINDRICAL,
    SST_PROJECTION_MERCATOR,
    SST_PROJECTION_PANNINI,
    SST_PROJECTION_CUBE_3X2,
    SST_PROJECTION_CUBE_6X1,
    SST_PROJECTION_CUBE_1X6,
    SST_PROJECTION_EAC,
    SST_PROJECTION_BARREL,
} sst_projection;

typedef enum sst_stereo { SST_STEREO_MONO, SST_STEREO_SIDE_BY_SIDE, SST_STEREO_TOP_BOTTOM } sst_stereo;
typedef enum sst_mount { SST_MOUNT_WALL, SST_MOUNT_CEILING, SST_MOUNT_FLOOR } sst_mount;

/* A zeroed camera is a level, full equirectangular panorama. Angles are degrees, absolute and valid at any
 * magnitude. The picture's size comes from the frame that the camera is used with. */
typedef struct sst_camera {
    sst_projection projection;
    double yaw, pitch, roll; /* Positive looks right, looks up, and turns the camera clockwise. */
    double fov, vfov;        /* Edge to edge. With one of them 0, pixels are square. */
    sst_stereo stereo;
    sst_mount mount;
    double center_x, center_y, radius; /* A fisheye's image circle, in pixels; 0 fits it to the picture. */
    double lens[4];                    /* OpenCV's fisheye k1..k4. */
} sst_camera;

#ifdef __cplusplus
}
#endif

#endif
