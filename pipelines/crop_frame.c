/* Crops across the seam with the library alone, on the GPU if there is one, and prints the window's top row.
 *
 *   cc crop_frame.c $(pkg-config --cflags --libs stitchstage) && ./a.out
 */
#include <stdio.h>
#include <stdlib.h>
#include <stitchstage/stitchstage.h>

static void check(sst_status status)
{
    if (status == SST_OK)
        return;
    (void)fprintf(stderr, "%s\n", sst_last_error());
    exit(EXIT_FAILURE);
}

static void crop_on_gpu(const sst_frame *window, const sst_frame *panorama, const sst_crop_params *params)
{
    sst_frame source, target;
    sst_stream stream;
    check(sst_stream_create(&stream));
    check(sst_frame_alloc(&source, panorama->format, panorama->width, panorama->height, SST_MEMORY_CUDA));
    check(sst_frame_alloc(&target, window->format, window->width, window->height, SST_MEMORY_CUDA));
    check(sst_frame_upload(&source, panorama, stream));
    check(sst_crop(&target, &source, params, stream));
    check(sst_frame_download(window, &target, stream));
    check(sst_stream_wait(stream));
    sst_frame_free(&target);
    sst_frame_free(&source);
    sst_stream_destroy(stream);
}

int main(void)
{
    enum { WIDTH = 256, HEIGHT = 128, SIDE = 8 };
    static unsigned char columns[HEIGHT][WIDTH], result[SIDE][SIDE];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            columns[y][x] = (unsigned char)x;

    const sst_frame panorama = {
        .format = SST_FORMAT_GRAY8, .width = WIDTH, .height = HEIGHT, .plane = {{columns, WIDTH}}};
    const sst_frame window = {
        .format = SST_FORMAT_GRAY8, .width = SIDE, .height = SIDE, .plane = {{result, SIDE}}};
    const sst_crop_params params = {.x = -3, .y = 60};
    const bool on_gpu = sst_cuda_probe() == SST_OK;
    if (on_gpu)
        crop_on_gpu(&window, &panorama, &params);
    else
        check(sst_crop(&window, &panorama, &params, NULL));

    printf("%s:", on_gpu ? "GPU" : "CPU");
    for (int x = 0; x < SIDE; x++)
        printf(" %d", result[0][x]);
    printf("\n");
    return EXIT_SUCCESS;
}
