#include "tests/support/capture.h"

#include "tests/support/runner.h"

#if SST_HAVE_CUDA
#include <cuda_runtime_api.h>
#define assert_cuda(call) ck_assert_str_eq(cudaGetErrorName(call), "cudaSuccess")
#else
#define assert_cuda(call) ck_abort_msg("this build has no CUDA")
#endif

void capture_begin(void)
{
    assert_cuda(cudaStreamBeginCapture(test_stream, cudaStreamCaptureModeGlobal));
}

captured capture_end(void)
{
    captured work = {0};
    struct CUgraph_st *recording __attribute__((unused));
    size_t nodes = 0;
    assert_cuda(cudaStreamEndCapture(test_stream, &recording));
    assert_cuda(cudaGraphGetNodes(recording, NULL, &nodes));
    assert_cuda(cudaGraphInstantiate(&work.graph, recording, 0));
    assert_cuda(cudaGraphDestroy(recording));
    work.nodes = (int)nodes;
    return work;
}

void capture_replay(const captured *work)
{
    ck_assert_ptr_nonnull(work->graph);
    assert_cuda(cudaGraphLaunch(work->graph, test_stream));
}

void capture_free(captured *work)
{
    assert_cuda(cudaGraphExecDestroy(work->graph));
    *work = (captured){0};
}
