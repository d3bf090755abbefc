/* Frames of a real picture, for work whose speed depends on the content. */
#include "bench/harness.h"

#include <stdio.h>
#include <stdlib.h>

bool bench_has_photo(void)
{
    return getenv("SST_BENCH_PHOTO") != NULL;
}

/* Keeps the latest picture, since cases that share one follow each other. */
static const sst_frame *decoded_photo(sst_format format, int width, int height)
{
    static sst_frame photo;
    if (photo.format == format && photo.width == width && photo.height == height)
        return &photo;
    sst_frame_free(&photo);
    BENCH_REQUIRE(sst_frame_alloc(&photo, format, width, height, SST_MEMORY_HOST));
    char command[256];
    (void)snprintf(
        command, sizeof command,
        "ffmpeg -v error -nostdin -i \"$SST_BENCH_PHOTO\" -vf scale=%d:%d,format=%s,loop=3:1,tile=2x2 "
        "-frames:v 1 -f rawvideo -",
        width / 2, height / 2, sst_format_describe(format)->name);
    FILE *ffmpeg =
        popen(command, "r"); /* NOLINT(*-env33-c,*-command-processor): the path stays a variable. */
    if (!ffmpeg)
        abort();
    for (int p = 0; p < SST_MAX_PLANES; p++)
        for (int y = 0; y < sst_frame_rows(&photo, p); y++)
            BENCH_REQUIRE(!fread((char *)photo.plane[p].data + y * photo.plane[p].pitch,
                                 sst_frame_row_size(&photo, p), 1, ffmpeg));
    BENCH_REQUIRE(pclose(ffmpeg));
    return &photo;
}

bench_frames *bench_photo(sst_format format, int width, int height)
{
    bench_frames *frames = bench_noise(format, width, height);
    const sst_frame *photo = decoded_photo(format, width, height);
    if (bench_memory() == SST_MEMORY_CUDA)
        BENCH_REQUIRE(sst_frame_upload(&frames->frame[0], photo, bench_stream()));
    else
        BENCH_REQUIRE(sst_crop(&frames->frame[0], photo, NULL, NULL));
    for (int set = 1; set < set_count(); set++)
        BENCH_REQUIRE(sst_crop(&frames->frame[set], &frames->frame[0], NULL, bench_stream()));
    return frames;
}
