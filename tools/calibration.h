/* Fits a scene's rig to its inputs. */
#pragma once

#include "tools/scene.h"

/* What stitching does by itself with a rig that is no Hugin project: calibrates it unless told not to, says
 * how that went, and crops its output to what it covers. */
sst_status prepare_preset(scene *self);

/* Leads the seams round near things if --seams asks for it, and by default in a multi-band blend of stills.
 */
sst_status place_seams(scene *self);
