/* The subcommands. To add one, give it a bit in command_set and a row in main.c. */
#pragma once

#include "tools/job.h"

sst_status run_crop(job *work);
sst_status run_scale(job *work);
sst_status run_warp(job *work);
sst_status run_views(job *work);
sst_status run_stitch(job *work);
sst_status run_calibrate(job *work);

/* These write no files. */
sst_status run_map(const options *given);
sst_status run_info(const options *given);
