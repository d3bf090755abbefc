#include "tests/support/shell.h"

#include "tests/support/runner.h"
#include <stdlib.h>

FILE *run_shell(const char *command)
{
    /* NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the commands are constants. */
    FILE *output = popen(command, "r");
    ck_assert_ptr_nonnull(output);
    return output;
}

void need_program(const char *name)
{
    ck_assert(setenv("PROGRAM", name, 1) == 0);
    char reason[128];
    (void)snprintf(reason, sizeof reason, "%s is not installed", name);
    if (pclose(run_shell("command -v \"$PROGRAM\" >/dev/null")) != 0)
        skip_case(reason);
}

const char *data_path(const char *name)
{
    static char path[4096];
    const char *folder = getenv("SST_TEST_DATA");
    if (!folder)
        skip_case("SST_TEST_DATA is not set");
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}
