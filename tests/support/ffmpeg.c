#include "tests/support/ffmpeg.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static void transfer_rows(const sst_frame *frame, FILE *file, bool writing)
{
    bool whole = fseek(file, 0, SEEK_SET) == 0;
    for (int p = 0; p < SST_MAX_PLANES; p++) {
        for (int y = 0; whole && y < sst_frame_rows(frame, p); y++) {
            char *row = (char *)frame->plane[p].data + y * frame->plane[p].pitch;
            const size_t size = sst_frame_row_size(frame, p);
            whole = (writing ? fwrite(row, 1, size, file) : fread(row, 1, size, file)) == size;
        }
    }
    ck_assert(whole && fflush(file) == 0 && lseek(fileno(file), 0, SEEK_SET) == 0);
}

/* `src` is the command's standard input and `dst` its output; either may be NULL. */
static bool run_ffmpeg(const char *const arguments[], const picture *dst, const picture *src)
{
    FILE *input = tmpfile();
    FILE *output = tmpfile();
    ck_assert(input && output);
    if (src)
        transfer_rows(&src->host, input, true);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(output), STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], &files, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&files);
    if (dst && status == 0)
        transfer_rows(&dst->host, output, false);
    ck_assert(fclose(input) == 0 && fclose(output) == 0);
    return status == 0;
}

void need_ffmpeg(const char *filters)
{
    const char *const arguments[] = {
        "ffmpeg", "-v",    "quiet", "-f",   "lavfi", "-i", "nullsrc=64x32:d=0.04",
        "-vf",    filters, "-f",    "null", "-",     NULL};
    if (run_ffmpeg(arguments, NULL, NULL))
        return;
    char reason[128];
    (void)snprintf(reason, sizeof reason, "no ffmpeg runs the filters %s", filters);
    skip_case(reason);
}

void ffmpeg_filter(const picture *dst, const picture *src, const char *format, const char *filters)
{
    char size[32];
    (void)snprintf(size, sizeof size, "%dx%d", src->host.width, src->host.height);
    const char *const arguments[] = {"ffmpeg", "-v", "error",    "-f", "rawvideo", "-pix_fmt", format,
                                     "-s",     size, "-i",       "-",  "-vf",      filters,    "-pix_fmt",
                                     format,   "-f", "rawvideo", "-",  NULL};
    ck_assert_msg(run_ffmpeg(arguments, dst, src), "ffmpeg failed on %s", filters);
}

void ffmpeg_decode(const picture *dst, const char *format, const char *path)
{
    const char *const arguments[] = {"ffmpeg", "-v", "error",    "-i", path, "-pix_fmt",
                                     format,   "-f", "rawvideo", "-",  NULL};
    ck_assert_msg(run_ffmpeg(arguments, dst, NULL), "ffmpeg cannot decode %s", path);
}
