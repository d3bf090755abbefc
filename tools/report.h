/* What the command tells its user on standard error, and how the user stops it. */
#pragma once

#include <stdbool.h>

/* Turns off all but errors. */
void report_quietly(void);

/* Each prints one line, after the program's name. */
void report_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_error(const char *sentence);

/* Redraws the progress line, if there is a terminal and it is due. The times are seconds of video, and the
 * total is 0 if unknown. */
void report_progress(long frames, double done, double total);

/* Replaces the progress line, if there was one, by the totals. */
void report_done(long frames);

/* After this, Ctrl-C and its kin only ask to stop, once; a second one kills. */
void catch_stop_signals(void);
bool stop_requested(void);

/* Ends the process by the signal that was caught, if any, so that a shell's loop stops too. */
void obey_stop_signal(void);
