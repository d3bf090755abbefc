/* Records why a call failed, for sst_last_error: the library's own short names for what status.h offers. */
#pragma once

#include "kernels/math/portable.h"
#include <stitchstage/status.h>

#define record_failure sst_set_error
#define FAIL SST_FAIL
#define TRY SST_TRY
