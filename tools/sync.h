/* --offset auto: finds by their sound when the cameras started. */
#pragma once

#include "tools/inputs.h"

/* Gives the time in each input of the first one's time 0, and prints them. Fails rather than guess. */
sst_status measure_offsets(const inputs *all, number_list *offsets);
