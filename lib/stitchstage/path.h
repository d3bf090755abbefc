/* Keyframed paths: the angles and the field of view over time. */
#ifndef STITCHSTAGE_PATH_H
#define STITCHSTAGE_PATH_H

#include <stddef.h>
#include <stitchstage/camera.h>
#include <stitchstage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A path never changes, so threads may share it. */
typedef struct sst_path sst_path;

/* Reads a CSV file of at most 256 MB, as a spreadsheet saves it: commas, semicolons or tabs, quotes, decimal
 * commas, and titles above the header. The header names `time` and any of the other columns, in any order and
 * letter case:
 *
 *   time         Seconds, or [hours:]minutes:seconds. Rows may come in any order.
 *   yaw, pitch,  The view's angles. They move as written: 170 to 190 passes through 180, 170 to -170
 *   roll         through 0, and 0 to 360 is a full turn.
 *   fov, vfov    The view's field of view.
 *   in-yaw, in-pitch, in-roll
 *                The input's pose, as a stabiliser measured it. These take the shorter way round.
 *   ease         How values leave this row: smooth (the default), linear or hold.
 *
 * An empty cell sets no key for its column. Smooth motion starts and ends at rest, has no jump in speed, and
 * never overshoots a key. Other columns are ignored if they hold text or count rows, or if their name starts
 * with #; any other column of numbers is an error, so that a misspelt name cannot go unnoticed. */
sst_status sst_path_read(sst_path **path, const char *file);

/* The same for `size` bytes of text. */
sst_status sst_path_parse(sst_path **path, const char *text, size_t size);

/* Sets the fields that the path has keys for to their values at `seconds`, and leaves the others. Before its
 * first key and after its last, a value holds. Either camera may be NULL. */
sst_status sst_path_apply(const sst_path *path, double seconds, sst_camera *view, sst_camera *input);

/* The time of the last key, after which nothing moves; 0 if that is earlier, or for NULL. */
double sst_path_end(const sst_path *path);

/* NULL is ignored. */
void sst_path_destroy(sst_path *path);

#ifdef __cplusplus
}
#endif

#endif
