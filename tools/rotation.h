/* One camera's pose as another camera sees it. Only their angles and mounts count. */
#pragma once

#include <stitchstage/camera.h>
#include <stitchstage/status.h>

/* The matrix from the rays of `from` to those of `to`. */
sst_status rotation_between(double matrix[3][3], const sst_camera *from, const sst_camera *to);

/* Restates the angles of `camera` for a world in which `reference` is level and looks ahead. */
sst_status pose_relative_to(sst_camera *camera, const sst_camera *reference);
