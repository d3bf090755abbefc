#include "plugins/ffmpeg/muxer.h"

#include "plugins/ffmpeg/file_names.h"
#include "plugins/ffmpeg/reader.h"
#include "plugins/ffmpeg/sphere.h"
#include <libavutil/avstring.h>
#include <limits.h>

static bool is_piped(const char *name)
{
    return strcmp(name, "-") == 0;
}

static bool is_url(const char *name)
{
    return strstr(name, "://");
}

static bool is_a(const muxer *output, const char *containers)
{
    return av_match_name(output->container->name, containers);
}

const char *muxer_label(const muxer *output)
{
    return is_piped(output->name) ? "standard output" : output->name;
}

static const AVOutputFormat *find_container(const char *name, const char *asked)
{
    if (asked) {
        const AVOutputFormat *named =
            av_guess_format(strcmp(asked, "raw") == 0 ? "rawvideo" : asked, NULL, NULL);
        char example[32];
        (void)snprintf(example, sizeof example, "file.%s", asked);
        return named ? named : av_guess_format(NULL, example, NULL);
    }
    if (is_piped(name))
        return av_guess_format("yuv4mpegpipe", NULL, NULL);
    if (av_strstart(name, "rtmp", NULL) && is_url(name))
        return av_guess_format("flv", NULL, NULL);
    if (av_strstart(name, "rtsp://", NULL))
        return av_guess_format("rtsp", NULL, NULL);
    const AVOutputFormat *guessed = av_guess_format(NULL, name, NULL);
    return guessed || !is_url(name) ? guessed : av_guess_format("mpegts", NULL, NULL);
}

static bool takes_images(const AVOutputFormat *container, const char *name)
{
    return container && av_match_name(container->name, "image2") && !is_piped(name) && !is_url(name);
}

static bool is_sequence(const char *name)
{
    return sequence_pattern((char[PATH_MAX]){0}, name);
}

bool sst_av_names_still(const char *name, const char *container)
{
    if (!name)
        return false;
    name = without_file_scheme(name);
    return takes_images(find_container(name, container), name) && !is_sequence(name);
}

static const char *image_name(const muxer *output, char buffer[PATH_MAX], int number)
{
    return sequence_member(buffer, output->name, number) ? buffer : output->name;
}

/* Muxers that open files themselves, such as HLS with its segments, would get past the guard. */
static sst_status open_container(muxer *output)
{
    const bool is_file = !is_piped(output->name) && !is_url(output->name);
    const bool opens_itself = output->container->flags & AVFMT_NOFILE;
    if (opens_itself && !is_url(output->name) && !is_a(output, "null"))
        return SST_FAIL(SST_ERR_UNSUPPORTED,
                        "%s needs files of its own; write one file, or pipe nut to ffmpeg",
                        output->container->name);
    if (is_file && !opens_itself)
        SST_TRY(destination_claim(&output->file, &output->guard, output->name));
    char *url = output->file.path ? av_asprintf("file:%s", destination_name(&output->file))
                                  : av_strdup(is_piped(output->name) ? "pipe:1" : output->name);
    int code =
        url ? avformat_alloc_output_context2(&output->format, output->container, NULL, url) : AVERROR(ENOMEM);
    if (code >= 0 && !opens_itself)
        code = avio_open(&output->format->pb, url, AVIO_FLAG_WRITE);
    av_free(url);
    return code < 0 ? FAIL_AV(SST_ERR_WRITE, code, "cannot write %s", muxer_label(output)) : SST_OK;
}

sst_status muxer_open(muxer *output, const char *name, const sst_av_writer_params *params)
{
    *output = (muxer){
        .name = av_strdup(without_file_scheme(name)), .guard = params->guard, .sphere = params->sphere};
    if (!output->name)
        return OUT_OF_MEMORY;
    output->container = find_container(output->name, params->container);
    if (!output->container && params->container)
        return SST_FAIL(SST_ERR_ARGUMENT, "'%s' is no container; try mp4, mkv, y4m or raw",
                        params->container);
    if (!output->container)
        return SST_FAIL(SST_ERR_ARGUMENT, "the name %s tells no kind of file; end it in .mp4, .mkv or .jpg",
                        name);
    output->images = takes_images(output->container, output->name);
    if (!output->images)
        return open_container(output);
    output->sequence = is_sequence(output->name);
    output->guard.make_folders |= output->sequence;
    return sst_av_guard_check(&output->guard, image_name(output, (char[PATH_MAX]){0}, 1));
}

bool muxer_holds_audio(const muxer *output)
{
    return output->container->audio_codec != AV_CODEC_ID_NONE;
}

bool muxer_holds_sphere(const muxer *output)
{
    if (output->images)
        return output->encoder->codec_id == AV_CODEC_ID_MJPEG && gpano_describes(&output->sphere);
    return is_a(output, "mp4,matroska,webm");
}

/* These describe the source's container, not its content. */
static void drop_container_metadata(AVDictionary **metadata)
{
    static const char *const keys[] = {"major_brand", "minor_version", "compatible_brands",
                                       "encoder",     "duration",      "timecode"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(keys); i++)
        av_dict_set(metadata, keys[i], NULL, 0);
}

sst_status muxer_add_video(muxer *output, const AVCodecContext *encoder, const AVFrame *tags,
                           const AVDictionary *metadata)
{
    output->encoder = encoder;
    if (output->images)
        return SST_OK;
    AVStream *video = avformat_new_stream(output->format, NULL);
    if (!video || avcodec_parameters_from_context(video->codecpar, encoder) < 0 ||
        av_dict_copy(&output->format->metadata, metadata, 0) < 0)
        return OUT_OF_MEMORY;
    drop_container_metadata(&output->format->metadata);
    video->time_base = encoder->time_base;
    video->avg_frame_rate = encoder->framerate;
    video->sample_aspect_ratio = encoder->sample_aspect_ratio;
    video->disposition = AV_DISPOSITION_DEFAULT;
    if (encoder->codec_id == AV_CODEC_ID_HEVC && is_a(output, "mp4,mov"))
        video->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1'); /* Apple's players take no other. */
    /* Without this, MP4 drops the spherical tags and Y4M refuses more than 8 bits. */
    output->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;

    for (const light_tag *tag = light_tags; tag < light_tags + LIGHT_TAGS; tag++) {
        const AVFrameSideData *data = av_frame_get_side_data(tags, tag->on_frame);
        if (data)
            SST_TRY(set_stream_side_data(video, tag->on_stream, data->data, data->size));
    }
    return write_stream_sphere(video, &output->sphere);
}

sst_status muxer_add_audio(muxer *output, const AVStream *source, int *index)
{
    const enum AVCodecID codec = source->codecpar->codec_id;
    if (!may_hold(output->container, codec))
        return SST_FAIL(SST_ERR_UNSUPPORTED,
                        "%s cannot hold the %s audio as it is; write a .mkv or .mov file",
                        muxer_label(output), avcodec_get_name(codec));
    AVStream *audio = avformat_new_stream(output->format, NULL);
    if (!audio || avcodec_parameters_copy(audio->codecpar, source->codecpar) < 0 ||
        av_dict_copy(&audio->metadata, source->metadata, 0) < 0)
        return OUT_OF_MEMORY;
    drop_container_metadata(&audio->metadata);
    audio->codecpar->codec_tag = 0;
    audio->time_base = source->time_base;
    audio->disposition = source->disposition;
    *index = audio->index;
    return SST_OK;
}

static sst_status write_header(muxer *output)
{
    AVDictionary *options = NULL;
    const bool seekable = output->format->pb && output->format->pb->seekable;
    SST_TRY(set_options(&options, "movflags=+write_colr%s%s", seekable ? "" : "+frag_keyframe+empty_moov",
                        output->file.partial ? "+faststart" : ""));
    const int code = avformat_write_header(output->format, &options);
    av_dict_free(&options);
    output->has_header = code >= 0;
    return code < 0 ? FAIL_AV(SST_ERR_WRITE, code, "cannot start %s with these codecs", muxer_label(output))
                    : SST_OK;
}

static sst_status write_image(muxer *output, const AVPacket *packet)
{
    char buffer[PATH_MAX];
    const char *path = image_name(output, buffer, ++output->images_written);
    if (!muxer_holds_sphere(output))
        return sst_av_save(&output->guard, path, packet->data, (size_t)packet->size);
    AVBPrint file;
    av_bprint_init(&file, 0, AV_BPRINT_SIZE_UNLIMITED);
    write_gpano(&file, packet, &output->sphere, output->encoder->width, output->encoder->height);
    const sst_status status =
        av_bprint_is_complete(&file) ? sst_av_save(&output->guard, path, file.str, file.len) : OUT_OF_MEMORY;
    av_bprint_finalize(&file, NULL);
    return status;
}

static sst_status write_packet(muxer *output, AVPacket *packet)
{
    if (!output->has_header)
        SST_TRY(write_header(output));
    const AVRational time_base = output->format->streams[packet->stream_index]->time_base;
    av_packet_rescale_ts(packet, packet->time_base, time_base);
    packet->time_base = time_base;
    const int code = av_interleaved_write_frame(output->format, packet);
    return code < 0 ? FAIL_AV(SST_ERR_WRITE, code, "cannot write %s", muxer_label(output)) : SST_OK;
}

sst_status muxer_write(muxer *output, AVPacket *packet)
{
    const sst_status status = output->images ? write_image(output, packet) : write_packet(output, packet);
    av_packet_unref(packet);
    return status;
}

sst_status muxer_finish(muxer *output, bool complete, const char **path)
{
    *path = muxer_label(output);
    if (output->images)
        return SST_OK;
    if (!output->has_header)
        return SST_FAIL(SST_ERR_WRITE, "the encoder gave nothing for %s", *path);
    int code = av_write_trailer(output->format);
    if (code >= 0)
        code = avio_closep(&output->format->pb);
    if (code < 0)
        return FAIL_AV(SST_ERR_WRITE, code, "cannot write %s", *path);
    output->keep = true;
    if (!complete && output->file.partial)
        *path = output->file.partial;
    return complete ? destination_commit(&output->file) : SST_OK;
}

void muxer_close(muxer *output)
{
    if (output->format)
        avio_closep(&output->format->pb);
    avformat_free_context(output->format);
    destination_release(&output->file, output->keep);
    av_free(output->name);
}
