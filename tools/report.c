#include "tools/report.h"

#include <libavutil/time.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static bool quiet, line_drawn;
static double started, drawn;
static atomic_int stop_signal;

void report_quietly(void)
{
    quiet = true;
}

static double now(void)
{
    return (double)av_gettime_relative() / 1e6;
}

/* Names come from users and their files, and must not be able to steer the terminal. */
static void print_line(const char *text)
{
    char line[2048];
    (void)snprintf(line, sizeof line, "%s", text);
    for (char *letter = line; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            *letter = '?';
    (void)fprintf(stderr, "%sstitchstage: %s\n", line_drawn ? "\r\x1b[K" : "", line);
    line_drawn = false;
}

void report_note(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!quiet)
        print_line(text);
}

void report_error(const char *sentence)
{
    print_line(sentence);
}

void report_progress(long frames, double done, double total)
{
    const double time = now();
    if (frames == 1)
        started = drawn = time;
    if (quiet || time - drawn < 0.25)
        return;
    drawn = time;
    if (!isatty(STDERR_FILENO))
        return;
    const double speed = done / (time - started);
    (void)fprintf(stderr, "\rframe %ld, %.1f a second, %.2fx real time", frames,
                  (double)frames / (time - started), speed);
    if (total > 0 && speed > 0) {
        const long left = lrint(fmax(total - done, 0) / speed);
        (void)fprintf(stderr, ", %.0f%%, %ld:%02ld:%02ld left", fmin(100 * done / total, 100), left / 3600,
                      left / 60 % 60, left % 60);
    }
    (void)fputs("\x1b[K", stderr);
    line_drawn = true;
}

void report_done(long frames)
{
    const double seconds = now() - started;
    if (line_drawn)
        report_note("%ld frames in %.1f s, %.1f a second", frames, seconds, (double)frames / seconds);
}

static void note_signal(int number)
{
    stop_signal = number;
}

void catch_stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            (void)sigaction(numbers[i], &action, NULL);
    }
}

bool stop_requested(void)
{
    return stop_signal;
}

void obey_stop_signal(void)
{
    if (stop_signal)
        (void)raise(stop_signal);
}
