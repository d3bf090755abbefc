/* COLMAP's rig configuration, for its rig_configurator. */
#pragma once

#include "tools/options.h"
#include <libavutil/bprint.h>

/* The first view is the reference sensor. `pattern` is the output's name, with its placeholder. */
sst_status format_poses(AVBPrint *json, const view_list *views, sst_size size, const char *pattern);
