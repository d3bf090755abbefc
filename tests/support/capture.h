/* Records the calls on the test's stream into a CUDA graph. For ON_GPU cases only. */
#pragma once

typedef struct captured {
    struct CUgraphExec_st *graph;
    int nodes; /* Launches and copies. */
} captured;

/* Until capture_end, a call that waits, allocates or uses the default stream fails. */
void capture_begin(void);
captured capture_end(void);

/* Queues the recorded work on the test's stream. */
void capture_replay(const captured *work);
void capture_free(captured *work);
