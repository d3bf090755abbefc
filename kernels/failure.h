/* Records why a call failed, for sst_last_error. */
#pragma once

#include "kernels/math/portable.h"
#include <stitchstage/status.h>

BEGIN_C

/* The arguments may include sst_last_error(), to put an inner failure in context. */
void record_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));

END_C

/* Evaluates to `status`; a macro, so that compilers and analysers see that value. */
#define FAIL(status, ...) (record_failure(__VA_ARGS__), (status))

/* Returns from the calling function unless `call` gives SST_OK. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const sst_status tried = (call);                                                                     \
        if (tried != SST_OK)                                                                                 \
            return tried;                                                                                    \
    } while (0)
