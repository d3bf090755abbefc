#include "tools/rotation.h"

#include <math.h>
#include <stitchstage/views.h>

static sst_status pose_of(sst_pinhole *pose, const sst_camera *camera)
{
    const sst_camera flat = {.projection = SST_PROJECTION_FLAT,
                             .yaw = camera->yaw,
                             .pitch = camera->pitch,
                             .roll = camera->roll,
                             .mount = camera->mount};
    return sst_view_pinhole(pose, &flat, 2, 2);
}

sst_status rotation_between(double matrix[3][3], const sst_camera *from, const sst_camera *to)
{
    sst_pinhole first, second;
    SST_TRY(pose_of(&first, from));
    SST_TRY(pose_of(&second, to));
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            matrix[row][column] = 0;
            for (int k = 0; k < 3; k++)
                matrix[row][column] += second.rotation[k][row] * first.rotation[k][column];
        }
    return SST_OK;
}

sst_status pose_relative_to(sst_camera *camera, const sst_camera *reference)
{
    double m[3][3];
    SST_TRY(rotation_between(m, camera, reference));
    /* Straight up or down, yaw and roll are the same turn, so yaw takes it all. */
    const double level = hypot(m[0][2], m[2][2]), degrees = 180 / M_PI;
    const bool vertical = level < 1e-9;
    camera->yaw = degrees * (vertical ? atan2(-m[2][0], m[0][0]) : atan2(m[0][2], m[2][2]));
    camera->pitch = degrees * atan2(-m[1][2], level);
    camera->roll = vertical ? 0 : degrees * atan2(m[1][0], m[1][1]);
    camera->mount = SST_MOUNT_WALL;
    return SST_OK;
}
