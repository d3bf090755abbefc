/* What an sst_lut holds. */
#pragma once

#include "kernels/math/lut.h"
#include <stitchstage/device.h>

struct sst_lut {
    sst_memory memory;
    lut_view view; /* Points into `tables`. */
    void *tables;
};
