#include "tests/support/usage.h"

#include "tests/support/runner.h"
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if SST_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static double resident_bytes(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    ck_assert(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    const char *second = text + strcspn(text, " ");
    return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE);
}

usage usage_now(void)
{
    size_t spare = 0, total = 0;
#if SST_HAVE_CUDA
    if (test_memory == SST_MEMORY_CUDA)
        ck_assert_int_eq(cudaMemGetInfo(&spare, &total), cudaSuccess);
#endif
    malloc_trim(0);
    const struct mallinfo2 heap = mallinfo2();
    return (usage){(double)(heap.uordblks + heap.hblkhd), resident_bytes(), (double)(total - spare)};
}

void assert_flat_since(usage before, double heap_slack)
{
    const usage now = usage_now();
    if (now.heap == 0)
        skip_case("a sanitizer has replaced malloc, and reports leaks itself");
    const usage growth = {now.heap - before.heap, now.resident - before.resident, now.device - before.device};
    printf("# growth in KiB: heap %.0f, resident %.0f, device %.0f\n", growth.heap / 1024,
           growth.resident / 1024, growth.device / 1024);
    (void)fflush(stdout);
    ck_assert_double_le(growth.heap, heap_slack);
    ck_assert_double_le(growth.resident, 4 << 20);
    ck_assert_double_le(growth.device, 0);
}
