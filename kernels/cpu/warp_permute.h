/* Filters a group without gathers, on processors that can permute the bytes of a vector. */
#pragma once

#include "kernels/cpu/warp_source.h"

/* Sets each channel's values. False if the processor cannot do it or the group's taps lie
 * too far apart. */
bool filter_by_permutes(group_values *const out[4], const group_source *from);
