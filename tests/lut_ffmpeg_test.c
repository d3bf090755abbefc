/* Compares sst_lut_apply with FFmpeg's lut3d filter, on the same .cube file. */
#include "tests/support/lut_reference.h"
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 128, HEIGHT = 48, RGB_FORMATS = 3, YUV_FORMATS = 2 };

/* FFmpeg's default converter is 0.4% off in 16-bit RGB, so YUV goes through zimg. */
#define TO_RGB "zscale=min=709:rin=limited,format=gbrp16"
#define TO_YUV "zscale=m=709:r=limited"

extern char **environ;

/* FFmpeg truncates where we round, so codes may differ by 1. */
static const struct {
    sst_format format;
    char *name;
    const char *before, *after;
} formats[] = {
    {SST_FORMAT_RGBA, "rgba", "null", "null"},           {SST_FORMAT_BGR, "bgr24", "null", "null"},
    {SST_FORMAT_RGBA64, "rgba64", "null", "null"},       {SST_FORMAT_YUV444P, "yuv444p", TO_RGB, TO_YUV},
    {SST_FORMAT_YUV444P10, "yuv444p10", TO_RGB, TO_YUV},
};

/* Runs FFmpeg with files as its standard input and output. */
static bool run_ffmpeg(char *const arguments[], FILE *input, FILE *output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(output), STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], &files, NULL, arguments, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&files);
    return status == 0;
}

static void transfer_rows(const sst_frame *frame, FILE *file, bool writing)
{
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        for (int y = 0; y < sst_frame_rows(frame, p); y++) {
            char *row = (char *)frame->plane[p].data + y * frame->plane[p].pitch;
            const size_t size = sst_frame_row_size(frame, p);
            ck_assert_uint_eq(writing ? fwrite(row, 1, size, file) : fread(row, 1, size, file), size);
        }
    }
    ck_assert(fflush(file) == 0 && lseek(fileno(file), 0, SEEK_SET) == 0);
}

static void grade_with_ffmpeg(const picture *dst, const picture *src, int format, const char *cube,
                              sst_interpolation interpolation)
{
    char size[32], filters[512];
    (void)snprintf(size, sizeof size, "%dx%d", WIDTH, HEIGHT);
    (void)snprintf(filters, sizeof filters, "%s,lut3d=%s:interp=%s,%s,format=%s", formats[format].before,
                   cube, sst_name_of(SST_ENUM_INTERPOLATION, interpolation), formats[format].after,
                   formats[format].name);
    char *const arguments[] = {"ffmpeg",   "-v", "error", "-f", "rawvideo", "-pix_fmt", formats[format].name,
                               "-s",       size, "-i",    "-",  "-vf",      filters,    "-f",
                               "rawvideo", "-",  NULL};
    FILE *input = tmpfile();
    FILE *output = tmpfile();
    ck_assert(input && output);
    transfer_rows(&src->host, input, true);
    ck_assert(run_ffmpeg(arguments, input, output));
    transfer_rows(&dst->host, output, false);
    ck_assert(fclose(input) == 0 && fclose(output) == 0);
}

static void compare_in_format(int format)
{
    char path[] = "lut_ffmpeg_test_XXXXXX.cube";
    reference_lut tables = {.cube = random_cube(9, 0, 1)};
    write_cube(path, &tables.cube);
    picture src = picture_new(formats[format].format, WIDTH, HEIGHT, PLACED_ALIGNED);
    picture ours = picture_new(formats[format].format, WIDTH, HEIGHT, PLACED_ALIGNED);
    picture theirs = picture_new(formats[format].format, WIDTH, HEIGHT, PLACED_ALIGNED);
    picture_fill_noise(&src);
    for (sst_interpolation interpolation = 0; interpolation < 2; interpolation++) {
        sst_lut *lut;
        assert_ok(sst_lut_load(&lut, path, &(sst_lut_params){test_memory, interpolation}));
        assert_ok(sst_lut_apply(lut, &ours.frame, &src.frame, NULL, test_stream));
        picture_fetch(&ours);
        sst_lut_destroy(lut);
        grade_with_ffmpeg(&theirs, &src, format, path, interpolation);
        double worst = 0;
        for (int c = 0; c < 4 && picture_has(&src, c); c++)
            for (int y = 0; y < HEIGHT; y++)
                for (int x = 0; x < WIDTH; x++)
                    worst = fmax(worst, fabs(picture_get(&ours, c, x, y) - picture_get(&theirs, c, x, y)));
        ck_assert_double_le(worst, 1);
    }
    ck_assert_int_eq(remove(path), 0);
    reference_lut_free(&tables);
    picture_free(&src);
    picture_free(&ours);
    picture_free(&theirs);
}

static bool ffmpeg_has(char *filter)
{
    char *const arguments[] = {
        "ffmpeg", "-nostdin", "-v", "quiet", "-f", "lavfi", "-i", "nullsrc=16x16:d=0.04",
        "-vf",    filter,     "-f", "null",  "-",  NULL};
    return run_ffmpeg(arguments, stdin, stdout);
}

START_TEST(rgb_matches_lut3d)
{
    if (!ffmpeg_has("lut3d"))
        skip_case("there is no ffmpeg with lut3d");
    compare_in_format(_i);
}
END_TEST

START_TEST(yuv_matches_lut3d)
{
    if (!ffmpeg_has("lut3d") || !ffmpeg_has("zscale"))
        skip_case("there is no ffmpeg with lut3d and zscale");
    compare_in_format(RGB_FORMATS + _i);
}
END_TEST

int main(void)
{
    const test_case cases[] = {
        {rgb_matches_lut3d, ON_BOTH, RGB_FORMATS},
        {yuv_matches_lut3d, ON_BOTH, YUV_FORMATS},
    };
    return RUN_CASES(cases);
}
