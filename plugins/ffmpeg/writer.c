/* The caller's thread hands out frames, queues their downloads and picks the audio that goes with them. The
 * writer's own waits for each download, encodes and muxes. */
#include "plugins/ffmpeg/encoder.h"
#include "plugins/ffmpeg/muxer.h"
#include "plugins/ffmpeg/pixels.h"
#include "plugins/ffmpeg/reader.h"
#include <math.h>
#include <stdlib.h>

/* Parcels on their way to the encoder. Besides those, one is being packed and one unpacked. */
enum { QUEUED = 6, EVENTS = QUEUED + 2 };

/* Audio goes with a frame, so that the queue's length counts frames; the last audio comes alone. */
typedef struct parcel {
    AVFrame *frame;
    sst_event downloaded;
    AVFifo *audio; /* Of AVPacket *, or NULL. */
} parcel;

struct sst_av_writer {
    const sst_av_reader *source;
    sst_av_output_info info;
    bool trimmed, finished;
    int64_t frames, latest_timestamp;
    double shift;      /* From the source's clock to the file's. */
    double first, end; /* Of the frames so far, on the source's clock. */

    AVFrame *tags, *next; /* The encoder's idea of a frame; the one being rendered, or to download it into. */
    sst_frame on_gpu;
    frame_pool host_frames;
    sst_event events[EVENTS];

    sst_av_reader *audio;
    double audio_offset;
    int *audio_streams, audio_stream_count; /* Ours for each of its streams, or 0. */

    worker thread; /* It has the rest. */
    AVCodecContext *encoder;
    AVPacket *packet;
    int64_t duration;
    frame_pool repacked;
    struct SwsContext *repacker;
    muxer output;
};

static void release_parcel(void *message)
{
    parcel *contents = message;
    av_frame_free(&contents->frame);
    for (AVPacket *packet; contents->audio && av_fifo_read(contents->audio, (void *)&packet, 1) >= 0;)
        av_packet_free(&packet);
    av_fifo_freep2(&contents->audio);
}

static sst_status new_frame(AVFrame **frame, const AVFrame *tags, enum AVPixelFormat format, frame_pool *pool)
{
    *frame = av_frame_alloc();
    if (!*frame || av_frame_copy_props(*frame, tags) < 0)
        return OUT_OF_MEMORY;
    (*frame)->format = format;
    (*frame)->width = tags->width;
    (*frame)->height = tags->height;
    return pool_get_host_frame(pool, *frame, tags->width, tags->height);
}

/* NULL drains the encoder. */
static sst_status encode(sst_av_writer *writer, const AVFrame *frame)
{
    AVPacket *packet = writer->packet;
    int code = avcodec_send_frame(writer->encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(writer->encoder, packet)) >= 0) {
        packet->stream_index = 0;
        packet->time_base = writer->encoder->time_base;
        if (!packet->duration)
            packet->duration = writer->duration;
        SST_TRY(muxer_write(&writer->output, packet));
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF
               ? SST_OK
               : FAIL_AV(SST_ERR_WRITE, code, "%s cannot encode %s", writer->info.encoder,
                         muxer_label(&writer->output));
}

static sst_status encode_rendered(sst_av_writer *writer, AVFrame *rendered)
{
    writer->duration = *frame_duration(rendered);
    if (rendered->format == writer->tags->format)
        return encode(writer, rendered);
    AVFrame *repacked = NULL;
    sst_status status = new_frame(&repacked, rendered, writer->tags->format, &writer->repacked);
    if (status == SST_OK)
        status = repack(&writer->repacker, repacked, rendered);
    if (status == SST_OK)
        status = encode(writer, repacked);
    av_frame_free(&repacked);
    return status;
}

static sst_status unpack(sst_av_writer *writer, const parcel *contents)
{
    for (AVPacket *packet; contents->audio && av_fifo_read(contents->audio, (void *)&packet, 1) >= 0;) {
        const sst_status status = muxer_write(&writer->output, packet);
        av_packet_free(&packet);
        SST_TRY(status);
    }
    if (contents->downloaded)
        SST_TRY(sst_event_wait(contents->downloaded));
    return contents->frame ? encode_rendered(writer, contents->frame) : SST_OK;
}

static sst_status encode_parcels(void *opaque, sst_stream stream)
{
    (void)stream;
    sst_av_writer *writer = opaque;
    parcel contents;
    while (av_thread_message_queue_recv(writer->thread.input, &contents, 0) >= 0) {
        const sst_status status = unpack(writer, &contents);
        release_parcel(&contents);
        SST_TRY(status);
    }
    return encode(writer, NULL);
}

static sst_status prepare_gpu(sst_av_writer *writer)
{
    const AVFrame *tags = writer->tags;
    const enum AVPixelFormat format = nearest_working_format(tags->format);
    SST_TRY(
        sst_frame_alloc(&writer->on_gpu, library_format(format), tags->width, tags->height, SST_MEMORY_CUDA));
    writer->on_gpu.color = color_of(tags, format);
    for (int i = 0; i < EVENTS; i++)
        SST_TRY(sst_event_create(&writer->events[i]));
    return SST_OK;
}

static sst_status open_writer(sst_av_writer *writer, const char *name, const sst_av_writer_params *params)
{
    AVBufferRef *device = params->source->device;
    writer->source = params->source;
    writer->trimmed = params->trimmed;
    writer->host_frames = FRAME_POOL(device);
    writer->repacked = FRAME_POOL(NULL);
    writer->thread = (worker){.work = encode_parcels, .self = writer, .device = device};
    writer->tags = av_frame_alloc();
    writer->packet = av_packet_alloc();
    if (!writer->tags || !writer->packet)
        return OUT_OF_MEMORY;

    muxer *output = &writer->output;
    SST_TRY(muxer_open(output, name, params));
    SST_TRY(encoder_open(&writer->encoder, writer->tags, output->container, muxer_label(output), params));
    SST_TRY(muxer_add_video(output, writer->encoder, writer->tags, params->source->metadata));
    writer->info = (sst_av_output_info){
        .encoder = writer->encoder->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME ? "rawvideo"
                                                                            : writer->encoder->codec->name,
        .pixel_format = av_get_pix_fmt_name(without_range(writer->tags->format)),
        .still = output->images && !output->sequence,
        .holds_audio = muxer_holds_audio(output),
        .holds_sphere = muxer_holds_sphere(output)};
    if (device) {
        SST_TRY(sst_av_enter(device, NULL));
        const sst_status status = prepare_gpu(writer);
        sst_av_leave(device);
        SST_TRY(status);
    }
    SST_TRY(queue_create(&writer->thread.input, QUEUED, sizeof(parcel), release_parcel));
    return worker_start(&writer->thread);
}

static sst_status check_params(const sst_av_writer_params *params)
{
    if (!params || !params->source)
        return SST_FAIL(SST_ERR_ARGUMENT, "the writer's params or their source is NULL");
    if (FFMIN(params->width, params->height) < 1 || FFMAX(params->width, params->height) > SST_MAX_SIDE)
        return SST_FAIL(SST_ERR_ARGUMENT, "the output's size %dx%d is not in 1..%d", params->width,
                        params->height, SST_MAX_SIDE);
    if (params->rate.num < 0 || (params->rate.num && params->rate.den < 1))
        return SST_FAIL(SST_ERR_ARGUMENT, "%d/%d is no frame rate", params->rate.num, params->rate.den);
    return SST_OK;
}

sst_status sst_av_writer_open(sst_av_writer **writer, const char *name, const sst_av_writer_params *params)
{
    if (!writer || !name)
        return SST_FAIL(SST_ERR_ARGUMENT, "the name or the place for the writer is NULL");
    *writer = NULL;
    SST_TRY(check_params(params));
    sst_av_writer *made = calloc(1, sizeof *made);
    if (!made)
        return OUT_OF_MEMORY;
    const sst_status status = open_writer(made, name, params);
    if (status == SST_OK)
        *writer = made;
    else
        sst_av_writer_close(made);
    return status;
}

const sst_av_output_info *sst_av_writer_info(const sst_av_writer *writer)
{
    return writer ? &writer->info : NULL;
}

sst_status sst_av_writer_copy_audio(sst_av_writer *writer, sst_av_reader *reader, double offset)
{
    if (!writer || !reader || writer->frames || writer->audio || reader->lanes.started || !isfinite(offset))
        return SST_FAIL(SST_ERR_ARGUMENT,
                        "copying audio needs a finite offset, and a writer and a reader yet unused");
    writer->audio = reader;
    writer->audio_offset = offset;
    if (!writer->info.holds_audio)
        return SST_OK;
    writer->audio_stream_count = (int)reader->input.format->nb_streams;
    writer->audio_streams = calloc((size_t)writer->audio_stream_count, sizeof *writer->audio_streams);
    if (!writer->audio_streams)
        return OUT_OF_MEMORY;
    for (int i = 0; i < writer->audio_stream_count; i++) {
        const AVStream *stream = reader->input.format->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            SST_TRY(muxer_add_audio(&writer->output, stream, &writer->audio_streams[i]));
    }
    return SST_OK;
}

/* Takes the packet, and moves it to the file's clock and stream unless it has no place there. */
static sst_status pack_audio(const sst_av_writer *writer, parcel *contents, AVPacket *packet)
{
    const demuxer *input = &writer->audio->input;
    const int index = packet->stream_index;
    if (index >= writer->audio_stream_count || !writer->audio_streams[index] ||
        (writer->trimmed && demuxer_packet_time(input, packet) < writer->first + writer->audio_offset)) {
        av_packet_free(&packet);
        return SST_OK;
    }
    const int64_t shift =
        llrint((writer->shift - writer->audio_offset - input->origin) / av_q2d(packet->time_base));
    packet->pts += packet->pts == AV_NOPTS_VALUE ? 0 : shift;
    packet->dts += packet->dts == AV_NOPTS_VALUE ? 0 : shift;
    packet->stream_index = writer->audio_streams[index];
    if (!contents->audio)
        contents->audio = packet_list();
    if (contents->audio && av_fifo_write(contents->audio, (void *)&packet, 1) >= 0)
        return SST_OK;
    av_packet_free(&packet);
    return OUT_OF_MEMORY;
}

/* Empties the parcel either way. Only a thread that has failed refuses it. */
static sst_status post(sst_av_writer *writer, parcel *contents, sst_status packed)
{
    if (packed == SST_OK && av_thread_message_queue_send(writer->thread.input, contents, 0) >= 0)
        return SST_OK;
    release_parcel(contents);
    return packed == SST_OK ? worker_join(&writer->thread) : packed;
}

sst_status sst_av_writer_frame(sst_av_writer *writer, sst_frame *frame)
{
    if (!writer || !frame || writer->finished)
        return SST_FAIL(SST_ERR_ARGUMENT,
                        "the writer is NULL or finished, or the place for the frame is NULL");
    if (writer->info.still && writer->frames)
        return SST_FAIL(SST_ERR_ARGUMENT, "%s holds only one picture", muxer_label(&writer->output));
    av_frame_free(&writer->next);
    const sst_status status = new_frame(&writer->next, writer->tags,
                                        nearest_working_format(writer->tags->format), &writer->host_frames);
    if (status != SST_OK)
        av_frame_free(&writer->next);
    SST_TRY(status);
    *frame = writer->on_gpu;
    return writer->source->device ? SST_OK : sst_av_wrap(frame, writer->next);
}

static sst_status download(sst_av_writer *writer, parcel *contents)
{
    const AVBufferRef *device = writer->source->device;
    if (!device)
        return SST_OK;
    sst_frame host;
    SST_TRY(sst_av_wrap(&host, contents->frame));
    contents->downloaded = writer->events[writer->frames % EVENTS];
    sst_stream stream = NULL;
    SST_TRY(sst_av_enter(device, &stream));
    sst_status status = sst_frame_download(&host, &writer->on_gpu, stream);
    if (status == SST_OK)
        status = sst_event_record(contents->downloaded, stream);
    sst_av_leave(device);
    return status;
}

static void stamp(sst_av_writer *writer, AVFrame *frame, double time, double duration)
{
    if (!writer->frames) {
        writer->first = time;
        writer->shift = writer->trimmed ? -time : fmax(writer->source->input.lead, -time);
        writer->latest_timestamp = -1;
    }
    const double tick = av_q2d(writer->encoder->time_base);
    const int64_t timestamp = llrint((time + writer->shift) / tick), ticks = llrint(duration / tick);
    frame->pts = writer->latest_timestamp = FFMAX(timestamp, writer->latest_timestamp + 1);
    *frame_duration(frame) = FFMAX(ticks, 1);
    writer->end = time + duration;
    writer->frames++;
}

sst_status sst_av_write(sst_av_writer *writer, double time, double duration)
{
    if (!writer || !writer->next)
        return SST_FAIL(SST_ERR_ARGUMENT, "there is no frame to write: call sst_av_writer_frame first");
    if (!(fabs(time) < 1e9 && duration >= 0 && duration < 1e9))
        return SST_FAIL(SST_ERR_ARGUMENT, "a frame cannot last %g s from %g s", duration, time);
    parcel contents = {.frame = writer->next};
    writer->next = NULL;
    stamp(writer, contents.frame, time, duration);
    sst_status status = download(writer, &contents);
    for (AVPacket *packet; status == SST_OK && writer->audio &&
                           (packet = demuxer_take_audio(&writer->audio->input, time + writer->audio_offset));)
        status = pack_audio(writer, &contents, packet);
    return post(writer, &contents, status);
}

static sst_status post_last_audio(sst_av_writer *writer, double until)
{
    if (!writer->audio_streams)
        return SST_OK;
    lanes_stop(&writer->audio->lanes);
    for (AVPacket *packet;
         (packet = demuxer_read_audio(&writer->audio->input, until + writer->audio_offset));) {
        parcel contents = {0};
        SST_TRY(post(writer, &contents, pack_audio(writer, &contents, packet)));
    }
    return SST_OK;
}

sst_status sst_av_writer_finish(sst_av_writer *writer, sst_av_ending ending, const char **path)
{
    if (!writer || writer->finished)
        return SST_FAIL(SST_ERR_ARGUMENT, "the writer is NULL or already finished");
    if (!writer->frames)
        return SST_FAIL(SST_ERR_ARGUMENT, "there is no frame for %s", muxer_label(&writer->output));
    writer->finished = true;
    av_frame_free(&writer->next);
    SST_TRY(post_last_audio(writer, ending == SST_AV_ENDING_WHOLE ? INFINITY : writer->end));
    queue_close(writer->thread.input);
    SST_TRY(worker_join(&writer->thread));
    return muxer_finish(&writer->output, ending != SST_AV_ENDING_DAMAGED,
                        path ? path : &(const char *){NULL});
}

void sst_av_writer_close(sst_av_writer *writer)
{
    if (!writer)
        return;
    if (writer->thread.input)
        av_thread_message_flush(writer->thread.input);
    queue_close(writer->thread.input);
    worker_wait(&writer->thread);
    av_thread_message_queue_free(&writer->thread.input);

    const AVBufferRef *device = writer->source->device;
    sst_stream stream = NULL;
    if (device && sst_av_enter(device, &stream) == SST_OK) {
        (void)sst_stream_wait(stream);
        sst_frame_free(&writer->on_gpu);
        for (int i = 0; i < EVENTS; i++)
            sst_event_destroy(writer->events[i]);
        sst_av_leave(device);
    }
    muxer_close(&writer->output);
    avcodec_free_context(&writer->encoder);
    av_packet_free(&writer->packet);
    av_frame_free(&writer->tags);
    av_frame_free(&writer->next);
    sws_freeContext(writer->repacker);
    pool_release(&writer->host_frames);
    pool_release(&writer->repacked);
    free(writer->audio_streams);
    free(writer);
}
