/* Linked in place of can_permute, so that a warp filters as on a processor without AVX-512 VBMI. */
#include "kernels/cpu/warp_permute.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for it. */
bool __wrap_can_permute(element_shape element)
{
    (void)element;
    return false;
}
