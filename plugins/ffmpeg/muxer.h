/* Puts encoded packets where they belong: in a container, or each in an image file of its own. */
#pragma once

#include "plugins/ffmpeg/compat.h"
#include "plugins/ffmpeg/destination.h"

typedef struct muxer {
    char *name;
    const AVOutputFormat *container;
    sst_av_guard guard;
    sst_av_sphere sphere;
    const AVCodecContext *encoder;

    bool images, sequence; /* Image files; and more than one of them. */
    int images_written;

    AVFormatContext *format; /* The video is its stream 0. */
    destination file;
    bool has_header, keep;
} muxer;

/* Finds the container, and refuses a name that must not be written. Close it even if that fails. */
sst_status muxer_open(muxer *output, const char *name, const sst_av_writer_params *params);

/* How messages name the output. */
const char *muxer_label(const muxer *output);

sst_status muxer_add_video(muxer *output, const AVCodecContext *encoder, const AVFrame *tags,
                           const AVDictionary *metadata);
bool muxer_holds_audio(const muxer *output);
bool muxer_holds_sphere(const muxer *output);

/* Gives the new stream's index. */
sst_status muxer_add_audio(muxer *output, const AVStream *source, int *index);

/* The packet's own time_base counts. Leaves it blank. */
sst_status muxer_write(muxer *output, AVPacket *packet);

/* Without `complete`, a file keeps its partial name. */
sst_status muxer_finish(muxer *output, bool complete, const char **path);
void muxer_close(muxer *output);
