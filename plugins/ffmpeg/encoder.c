#include "plugins/ffmpeg/encoder.h"

#include "plugins/ffmpeg/pixels.h"
#include "plugins/ffmpeg/reader.h"
#include <libavutil/avstring.h>

/* The encoders for each codec that is made for delivery, best first, with settings that look like the source.
 * Where the caller sets a rate or a quality, `quality` is left out. */
static const struct {
    enum AVCodecID codec;
    const char *name, *settings, *quality;
} presets[] = {
    {AV_CODEC_ID_H264, "h264_nvenc", "preset=p5", "rc=vbr,cq=20,b=0"},
    {AV_CODEC_ID_H264, "libx264", "preset=fast", "crf=18"},
    {AV_CODEC_ID_HEVC, "hevc_nvenc", "preset=p5", "rc=vbr,cq=22,b=0"},
    {AV_CODEC_ID_HEVC, "libx265", "preset=fast,x265-params=log-level=none", "crf=20"},
    {AV_CODEC_ID_AV1, "av1_nvenc", "preset=p5", "rc=vbr,cq=26,b=0"},
    {AV_CODEC_ID_AV1, "libsvtav1", "preset=8", "crf=26"},
    {AV_CODEC_ID_AV1, "libaom-av1", "cpu-used=6,row-mt=1", "crf=26,b=0"},
    {AV_CODEC_ID_VP9, "libvpx-vp9", "cpu-used=4,row-mt=1", "crf=24,b=0"},
    {AV_CODEC_ID_MPEG4, "mpeg4", "", "flags=+qscale,global_quality=236"},
    {AV_CODEC_ID_MPEG2VIDEO, "mpeg2video", "", "flags=+qscale,global_quality=236"},
};
static const char JPEG_QUALITY[] = "flags=+qscale,global_quality=236"; /* FFmpeg's -q 2. */

typedef struct request {
    const AVOutputFormat *container;
    const char *name;
    const sst_av_writer_params *params;
    AVFrame *tags;
} request;

static bool is_for_delivery(enum AVCodecID codec)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(presets); i++)
        if (presets[i].codec == codec)
            return true;
    return false;
}

/* Players expect 4:2:0 video; photos and RGB have no video layout of their own to keep. */
static bool needs_video_layout(const sst_av_reader *source, const AVCodec *codec)
{
    return is_for_delivery(codec->id) && !av_match_name(codec->name, "libx264rgb") &&
           (source->input.pictures || !is_yuv(source->tags->format));
}

static enum AVPixelFormat wanted_format(const request *job, const AVCodec *codec)
{
    const sst_av_reader *source = job->params->source;
    enum AVPixelFormat format = source->tags->format;
    if (av_pix_fmt_desc_get(format)->flags &
        (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER))
        format = nearest_working_format(format);
    const bool deep = bit_depth(format) > 8;
    if (needs_video_layout(source, codec))
        format = deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
    /* These codecs store subsampled pictures only in whole chroma samples. */
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    if ((codec->id == AV_CODEC_ID_H264 || codec->id == AV_CODEC_ID_HEVC) &&
        (job->params->width % (1 << layout->log2_chroma_w) ||
         job->params->height % (1 << layout->log2_chroma_h)))
        format = deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
    return format;
}

static const enum AVPixelFormat *possible_formats(const request *job, const AVCodec *codec)
{
    static const enum AVPixelFormat y4m[] = {
        AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV422P,   AV_PIX_FMT_YUV444P,   AV_PIX_FMT_YUV420P10,
        AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV422P12,
        AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV420P16, AV_PIX_FMT_YUV422P16, AV_PIX_FMT_YUV444P16,
        AV_PIX_FMT_GRAY8,     AV_PIX_FMT_GRAY10,    AV_PIX_FMT_GRAY16,    AV_PIX_FMT_NONE};
    static const enum AVPixelFormat jpeg[] = {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUVJ444P,
                                              AV_PIX_FMT_NONE};
    /* TIFF can hold YUV, but few programs read that, and it has no tags for the matrix. */
    static const enum AVPixelFormat tiff[] = {AV_PIX_FMT_RGB24,    AV_PIX_FMT_RGBA,  AV_PIX_FMT_RGB48LE,
                                              AV_PIX_FMT_RGBA64LE, AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY16LE,
                                              AV_PIX_FMT_NONE};
    if (strcmp(job->container->name, "yuv4mpegpipe") == 0)
        return y4m;
    if (codec->id == AV_CODEC_ID_MJPEG)
        return jpeg;
    return codec->id == AV_CODEC_ID_TIFF ? tiff : encoder_formats(codec);
}

static sst_status choose_format(const request *job, const AVCodec *codec, enum AVPixelFormat *chosen)
{
    enum AVPixelFormat wanted = wanted_format(job, codec);
    if (job->params->format)
        SST_TRY(parse_pixel_format(job->params->format, &wanted));
    const enum AVPixelFormat *possible = possible_formats(job, codec);
    const bool alpha = av_pix_fmt_desc_get(wanted)->flags & AV_PIX_FMT_FLAG_ALPHA;
    *chosen = possible ? AV_PIX_FMT_NONE : wanted;
    for (; possible && *possible != AV_PIX_FMT_NONE; possible++) {
        if (*possible == wanted || (codec->id == AV_CODEC_ID_MJPEG && without_range(*possible) == wanted)) {
            *chosen = *possible;
            return SST_OK;
        }
        if (codec->id == AV_CODEC_ID_MJPEG || without_range(*possible) == *possible)
            *chosen = av_find_best_pix_fmt_of_2(*chosen, *possible, wanted, alpha, NULL);
    }
    if (job->params->format && *chosen != wanted &&
        (*chosen == AV_PIX_FMT_NONE || av_get_pix_fmt_loss(*chosen, wanted, alpha) ||
         av_get_pix_fmt_loss(wanted, *chosen, alpha)))
        return SST_FAIL(SST_ERR_UNSUPPORTED, "%s cannot hold the format %s as %s; the nearest is %s",
                        job->name, job->params->format, codec->name,
                        av_get_pix_fmt_name(without_range(*chosen)));
    return *chosen == AV_PIX_FMT_NONE
               ? SST_FAIL(SST_ERR_UNSUPPORTED, "%s takes no frames from memory; choose another codec",
                          codec->name)
               : SST_OK;
}

static void choose_color(AVFrame *tags, const sst_av_reader *source, const AVCodec *codec)
{
    copy_color_tags(tags, source->tags);
    if (!is_yuv(tags->format)) {
        const bool stays_gray =
            !is_rgb(tags->format) && !is_rgb(source->tags->format) && !is_yuv(source->tags->format);
        tags->color_range = stays_gray ? tags->color_range : AVCOL_RANGE_JPEG;
        tags->colorspace = is_rgb(tags->format) ? AVCOL_SPC_RGB : AVCOL_SPC_UNSPECIFIED;
        tags->chroma_location = AVCHROMA_LOC_UNSPECIFIED;
    } else if (codec->id == AV_CODEC_ID_MJPEG || codec->id == AV_CODEC_ID_WEBP) {
        tags->color_range = codec->id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
        tags->colorspace = AVCOL_SPC_BT470BG;
        tags->chroma_location = AVCHROMA_LOC_CENTER;
    } else if (!is_yuv(source->tags->format) || needs_video_layout(source, codec)) {
        tags->color_range = AVCOL_RANGE_MPEG;
        tags->colorspace = tags->color_primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
        tags->chroma_location = AVCHROMA_LOC_LEFT;
    } else if (tags->chroma_location == AVCHROMA_LOC_UNSPECIFIED) {
        tags->chroma_location = AVCHROMA_LOC_LEFT; /* Y4M would call it centred. */
    }
    if (without_range(tags->format) != tags->format)
        tags->color_range = AVCOL_RANGE_JPEG;
}

static sst_status copy_light_tags(AVCodecContext *encoder, AVFrame *tags, const AVFrame *source)
{
    for (const light_tag *tag = light_tags; tag < light_tags + LIGHT_TAGS; tag++) {
        const AVFrameSideData *data = av_frame_get_side_data(source, tag->on_frame);
        if (!data)
            continue;
        const AVFrameSideData *copy = av_frame_new_side_data(tags, tag->on_frame, data->size);
        if (!copy || !give_encoder_side_data(encoder, data))
            return OUT_OF_MEMORY;
        memcpy(copy->data, data->data, data->size);
    }
    return SST_OK;
}

/* Some containers and codecs take the time base for the frame rate. */
static AVRational choose_time_base(const request *job, const AVCodec *codec, AVRational rate)
{
    const bool counts_frames = job->container->flags & AVFMT_NOTIMESTAMPS ||
                               av_match_name(job->container->name, "yuv4mpegpipe,avi,mxf") ||
                               codec->id == AV_CODEC_ID_MPEG2VIDEO || codec->id == AV_CODEC_ID_MPEG4;
    return job->params->rate.num || counts_frames ? av_inv_q(rate)
                                                  : job->params->source->input.video->time_base;
}

static sst_status configure(AVCodecContext *encoder, const request *job, const AVCodec *codec)
{
    const sst_av_writer_params *params = job->params;
    AVFrame *tags = job->tags;
    av_frame_unref(tags);
    SST_TRY(choose_format(job, codec, &encoder->pix_fmt));
    tags->format = encoder->pix_fmt;
    tags->width = encoder->width = params->width;
    tags->height = encoder->height = params->height;
    tags->sample_aspect_ratio = encoder->sample_aspect_ratio =
        params->sample_aspect.num ? params->sample_aspect : (AVRational){1, 1};
    choose_color(tags, params->source, codec);
    encoder->color_range = tags->color_range;
    encoder->colorspace = tags->colorspace;
    encoder->chroma_sample_location = tags->chroma_location;
    encoder->color_trc = tags->color_trc;
    encoder->color_primaries = tags->color_primaries;
    encoder->framerate = params->rate.num ? params->rate : params->source->info.rate;
    encoder->time_base = choose_time_base(job, codec, encoder->framerate);
    encoder->thread_count = params->threads;
    encoder->field_order = AV_FIELD_PROGRESSIVE;
#ifdef AV_CODEC_FLAG_FRAME_DURATION
    encoder->flags |= AV_CODEC_FLAG_FRAME_DURATION;
#endif
    if (job->container->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (params->source->device && strstr(codec->name, "nvenc"))
        encoder->hw_device_ctx = av_buffer_ref(params->source->device);
    return copy_light_tags(encoder, tags, params->source->tags);
}

static sst_status choose_options(AVDictionary **options, const AVCodec *codec, const AVDictionary *given)
{
    bool rate_given = false;
    for (const AVDictionaryEntry *option = NULL;
         (option = av_dict_get(given, "", option, AV_DICT_IGNORE_SUFFIX));)
        rate_given |= av_match_name(option->key, "b,qp,crf,cq,rc,lossless");
    const char *settings = "", *quality = codec->id == AV_CODEC_ID_MJPEG ? JPEG_QUALITY : "";
    for (size_t i = 0; i < FF_ARRAY_ELEMS(presets); i++)
        if (strcmp(presets[i].name, codec->name) == 0) {
            settings = presets[i].settings;
            quality = presets[i].quality;
        }
    if (av_dict_parse_string(options, settings, "=", ",", 0) >= 0 &&
        av_dict_parse_string(options, rate_given ? "" : quality, "=", ",", 0) >= 0 &&
        av_dict_copy(options, given, 0) >= 0)
        return SST_OK;
    av_dict_free(options);
    return OUT_OF_MEMORY;
}

static sst_status start(AVCodecContext *encoder, const request *job, const AVCodec *codec)
{
    SST_TRY(configure(encoder, job, codec));
    const AVDictionary *given = job->params->codec_options;
    AVDictionary *options = NULL;
    SST_TRY(choose_options(&options, codec, given));
    const int code = avcodec_open2(encoder, codec, &options);
    sst_status status = SST_OK;
    if (code < 0)
        status = SST_FAIL(SST_ERR_UNSUPPORTED,
                          "%s cannot encode %s at %dx%d in %s%s (%s); choose another codec", codec->name,
                          job->name, encoder->width, encoder->height, av_get_pix_fmt_name(encoder->pix_fmt),
                          given ? " with these options" : "", av_err2str(code));
    for (const AVDictionaryEntry *left = NULL;
         code >= 0 && (left = av_dict_get(options, "", left, AV_DICT_IGNORE_SUFFIX));)
        if (av_dict_get(given, left->key, NULL, 0))
            status = SST_FAIL(SST_ERR_ARGUMENT, "%s has no option '%s'; `ffmpeg -h encoder=%s` lists them",
                              codec->name, left->key, codec->name);
    av_dict_free(&options);
    job->tags->quality = encoder->global_quality;
    return status;
}

static sst_status try_encoder(AVCodecContext **encoder, const request *job, const AVCodec *codec)
{
    if (!may_hold(job->container, codec->id))
        return SST_FAIL(SST_ERR_UNSUPPORTED, "%s cannot hold %s; choose another codec, or a .mkv file",
                        job->name, avcodec_get_name(codec->id));
    *encoder = avcodec_alloc_context3(codec);
    const sst_status status = *encoder ? start(*encoder, job, codec) : OUT_OF_MEMORY;
    if (status != SST_OK)
        avcodec_free_context(encoder);
    return status;
}

/* A passing lack of memory must not decide which encoder a file gets. */
static bool is_final(sst_status status)
{
    return status == SST_OK || status == SST_ERR_MEMORY;
}

static sst_status try_codec(AVCodecContext **encoder, const request *job, enum AVCodecID id)
{
    sst_status status =
        SST_FAIL(SST_ERR_UNSUPPORTED, "this FFmpeg cannot encode %s for %s; choose another codec",
                 avcodec_get_name(id), job->name);
    bool tried_software = false;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(presets) && !is_final(status); i++) {
        const bool nvenc = strstr(presets[i].name, "nvenc");
        if (presets[i].codec != id || (nvenc && !job->params->source->device))
            continue;
        const AVCodec *codec = avcodec_find_encoder_by_name(presets[i].name);
        if (codec)
            status = try_encoder(encoder, job, codec);
        tried_software |= codec && !nvenc;
    }
    const AVCodec *any = is_final(status) || tried_software ? NULL : avcodec_find_encoder(id);
    return any ? try_encoder(encoder, job, any) : status;
}

/* Level 5.2, which is as far as hardware players take H.264, and they take it only at 8 bits. */
static bool suits_h264(const sst_av_writer_params *params)
{
    enum AVPixelFormat format = params->source->tags->format;
    if (params->format && parse_pixel_format(params->format, &format) != SST_OK)
        return true;
    return FFMAX(params->width, params->height) <= 4096 && params->width * params->height <= 4096 * 2304 &&
           bit_depth(format) <= 8;
}

static sst_status try_defaults(AVCodecContext **encoder, const request *job)
{
    if (!av_match_name(job->container->name, "mp4,mov,matroska,mpegts,nut,rtsp,ipod")) {
        const enum AVCodecID usual =
            av_guess_codec(job->container, NULL, job->name, NULL, AVMEDIA_TYPE_VIDEO);
        if (usual == AV_CODEC_ID_NONE)
            return SST_FAIL(SST_ERR_UNSUPPORTED, "%s cannot hold video; try .mp4, .mkv or .jpg", job->name);
        return try_codec(encoder, job, av_match_name(job->container->name, "flv") ? AV_CODEC_ID_H264 : usual);
    }
    const sst_status hevc =
        suits_h264(job->params) ? SST_ERR_UNSUPPORTED : try_codec(encoder, job, AV_CODEC_ID_HEVC);
    if (is_final(hevc))
        return hevc;
    return try_codec(encoder, job,
                     avcodec_find_encoder(AV_CODEC_ID_H264) ? AV_CODEC_ID_H264 : AV_CODEC_ID_MPEG4);
}

sst_status encoder_open(AVCodecContext **encoder, AVFrame *tags, const AVOutputFormat *container,
                        const char *name, const sst_av_writer_params *params)
{
    const request job = {container, name, params, tags};
    if (!params->codec)
        return try_defaults(encoder, &job);
    const AVCodec *codec = avcodec_find_encoder_by_name(params->codec);
    if (codec && codec->type == AVMEDIA_TYPE_VIDEO)
        return try_encoder(encoder, &job, codec);
    const AVCodecDescriptor *kind =
        avcodec_descriptor_get_by_name(strcmp(params->codec, "h265") == 0 ? "hevc" : params->codec);
    if (kind && kind->type == AVMEDIA_TYPE_VIDEO)
        return try_codec(encoder, &job, kind->id);
    return SST_FAIL(SST_ERR_ARGUMENT, "'%s' is no video codec or encoder; try h264, hevc, prores or ffv1",
                    params->codec);
}
