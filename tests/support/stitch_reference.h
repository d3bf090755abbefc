/* Feathering without anti-aliasing or exposure matching, in plain double precision and sample by sample. */
#pragma once

#include "tests/support/take.h"

/* Stitches, and asserts that `samples` random samples of each component are within one code of the exact
 * filter, photometry and blend, at positions within 1/32 of a source pixel of the true ones. The rig has at
 * most four cameras, all flat or equidistant, and the output has the frames' format. Returns how many of the
 * samples a camera covers. */
int check_feathered(const shot *output, const take *taken, sst_filter filter, int samples);
