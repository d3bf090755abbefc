/* The ffmpeg command, as an oracle and to read pictures. */
#pragma once

#include "tests/support/picture.h"

/* Skips the case unless there is an ffmpeg with this chain of filters. */
void need_ffmpeg(const char *filters);

/* Filters one host copy into another. `format` is FFmpeg's name for the format of both. */
void ffmpeg_filter(const picture *dst, const picture *src, const char *format, const char *filters);

/* Decodes a picture of that size into the host copy. */
void ffmpeg_decode(const picture *dst, const char *format, const char *path);
