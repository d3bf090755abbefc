/* Chooses an encoder, its pixel format, colour and quality, and opens it. */
#pragma once

#include "plugins/ffmpeg/compat.h"
#include <stitchstage/av_writer.h>

/* `tags` gets the format, size, colour tags and side data that every frame for the encoder is to have. */
sst_status encoder_open(AVCodecContext **encoder, AVFrame *tags, const AVOutputFormat *container,
                        const char *name, const sst_av_writer_params *params);
