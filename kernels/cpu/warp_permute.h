/* Fetches the taps of the linear filter without gathers, on processors that can permute the bytes of a
 * vector. */
#pragma once

#include "kernels/cpu/warp_group.h"

/* Where each sample of a group finds its two taps in a row, and the two below them. */
typedef struct __attribute__((aligned(64))) group_taps {
    int offset[GROUP_SIZE], row[GROUP_SIZE]; /* The offset is in bytes. */
    uint32_t upper[GROUP_SIZE], lower[GROUP_SIZE];
} group_taps;

bool can_permute_taps(void);

/* Sets the first `size` bytes, at most 4, of each upper and lower word. No tap is past byte `end` of its row.
 */
void permute_taps(group_taps *taps, const unsigned char *data, int pitch, int size, int end);
