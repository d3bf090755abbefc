#include "kernels/cpu/warp_permute.h"

#ifdef __x86_64__
#include "kernels/cpu/warp_blocks.h"
#include "kernels/cpu/warp_patches.h"

LANES_FN bool filter_elements(group_values *const out[4], const group_source *from, element_shape element)
{
    return filter_in_blocks(out, from, element) || filter_in_patches(out, from, element);
}

TARGET_FN bool permute_group(group_values *const out[4], const group_source *from)
{
    const element_shape element = from->element;
    if (element.size == 1 && element.channels == 1)
        return filter_elements(out, from, (element_shape){1, 1});
    if (element.size == 1 && element.channels == 2)
        return filter_elements(out, from, (element_shape){1, 2});
    if (element.size == 1 && element.channels == 4)
        return filter_elements(out, from, (element_shape){1, 4});
    if (element.size == 2 && element.channels == 1)
        return filter_elements(out, from, (element_shape){2, 1});
    return element.size == 2 && element.channels == 2 && filter_elements(out, from, (element_shape){2, 2});
}

bool filter_by_permutes(group_values *const out[4], const group_source *from)
{
    return has_avx512() && __builtin_cpu_supports("avx512vbmi") && permute_group(out, from);
}
#else
bool filter_by_permutes(group_values *const out[4], const group_source *from)
{
    (void)out;
    (void)from;
    return false;
}
#endif
