/* Decodes a panoramic video, cuts a window across its seam, and encodes that with the audio. With a GPU, only
 * the window ever reaches host memory.
 *
 *     cc crop_video.c $(pkg-config --cflags --libs stitchstage-av) && ./a.out IN OUT */
#include <math.h>
#include <stdio.h>
#include <stitchstage/av_writer.h>
#include <stitchstage/stitchstage.h>

typedef struct program {
    AVBufferRef *gpu; /* NULL works on the CPU. */
    sst_stream stream;
    sst_av_reader *reader;
    sst_av_writer *writer;
    sst_av_picture picture;
    sst_frame window;
    sst_scale *converter; /* From the decoder's pixel format to the encoder's. */
} program;

static sst_status crop_picture(program *self)
{
    const sst_frame *panorama = &self->picture.frame;
    const sst_crop_params place = {.x = -panorama->width / 4, .y = panorama->height / 4};
    self->window.color = panorama->color;
    SST_TRY(sst_crop(&self->window, panorama, &place, self->stream));

    sst_frame output;
    SST_TRY(sst_av_writer_frame(self->writer, &output));
    SST_TRY(sst_scale_run(self->converter, &output, &self->window, NULL, self->stream));
    return sst_av_write(self->writer, self->picture.time, self->picture.duration);
}

static sst_status crop_file(program *self, const char *from, const char *to)
{
    SST_TRY(
        sst_av_reader_open(&self->reader, from, &(sst_av_reader_params){.device = self->gpu, .audio = true}));
    const sst_av_info *info = sst_av_reader_info(self->reader);
    const sst_av_writer_params params = {
        .source = self->reader, .width = info->width / 2, .height = info->height / 2};
    SST_TRY(sst_av_writer_open(&self->writer, to, &params));
    SST_TRY(sst_av_writer_copy_audio(self->writer, self->reader, 0));
    SST_TRY(sst_frame_alloc(&self->window, info->format, params.width, params.height,
                            self->gpu ? SST_MEMORY_CUDA : SST_MEMORY_HOST));
    SST_TRY(sst_scale_create(&self->converter, &(sst_scale_params){.no_wrap = true}));

    for (;;) {
        SST_TRY(sst_av_read(self->reader, &self->picture));
        if (!self->picture.owner)
            break;
        SST_TRY(crop_picture(self));
        sst_av_picture_release(&self->picture); /* The stream keeps the order, so there is no need to wait. */
    }
    SST_TRY(sst_av_reader_check(self->reader, INFINITY));
    return sst_av_writer_finish(self->writer, SST_AV_ENDING_WHOLE, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fprintf(stderr, "usage: %s IN OUT\n", argv[0]);
        return 2;
    }
    program self = {0};
    if (sst_av_device_create(&self.gpu, 0) != SST_OK)
        (void)fprintf(stderr, "using the CPU: %s\n", sst_last_error());
    sst_status status = sst_av_enter(self.gpu, &self.stream);
    if (status == SST_OK)
        status = crop_file(&self, argv[1], argv[2]);
    if (status != SST_OK)
        (void)fprintf(stderr, "%s\n", sst_last_error());

    sst_av_writer_close(self.writer); /* This waits for the stream. */
    sst_av_picture_release(&self.picture);
    sst_av_reader_close(self.reader);
    sst_scale_destroy(self.converter);
    sst_frame_free(&self.window);
    sst_av_leave(self.gpu);
    av_buffer_unref(&self.gpu);
    return status != SST_OK;
}
