/* The memory that this process holds. */
#pragma once

typedef struct usage {
    double heap, resident, device; /* Bytes. The last counts every process on the GPU, and is 0 on the CPU. */
} usage;

usage usage_now(void);

/* Prints the growth since `before`, and asserts that it is within the allocators' own slack. The heap's
 * figure includes a cache for each thread, so `heap_slack` depends on how many there are. */
void assert_flat_since(usage before, double heap_slack);
