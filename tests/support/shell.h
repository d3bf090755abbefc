/* Other programs as oracles, and the real pictures. */
#pragma once

#include <stdio.h>

/* Returns the command's output, for pclose. Pass names through the environment, so they need no quoting. */
FILE *run_shell(const char *command);

/* Skips the case unless the program is installed. */
void need_program(const char *name);

/* The path of a file in the folder that SST_TEST_DATA names, until the next call. Skips the case without it.
 */
const char *data_path(const char *name);
