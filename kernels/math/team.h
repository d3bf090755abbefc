/* Lets one piece of code be run by a warp of GPU threads together, or by one CPU thread alone.
 *
 * All members take the same path. A loop over members runs once on the GPU and TEAM_SIZE times on the CPU;
 * what it gathers into a variable is complete only after team_any, team_least or the like. */
#pragma once

#include "kernels/math/portable.h"

enum { TEAM_SIZE = 32 };
#define WHOLE_WARP 0xFFFFFFFFU

#ifdef __CUDA_ARCH__
/* Volatile, or all that follows from it would be moved out of the long outer loops, and spilled. */
DEVICE_FN int rank_in_warp(void)
{
    int rank;
    asm volatile("mov.s32 %0, %%laneid;" : "=r"(rank));
    return rank;
}

#define TEAM_RANK rank_in_warp()
#define TEAM_STRIDE TEAM_SIZE
#define TEAM_SLOTS 1
#define SLOT(member) ((void)(member), 0)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared. */
#define FOR_EACH_MEMBER(member) for (int member = TEAM_RANK, once = 1; once; once = 0)
#else
#define TEAM_RANK 0
#define TEAM_STRIDE 1
#define TEAM_SLOTS TEAM_SIZE /* The length of an array that has a value for each member. */
#define SLOT(member) (member)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared. */
#define FOR_EACH_MEMBER(member) for (int member = 0; (member) < TEAM_SIZE; (member)++)
#endif

/* Shares out the indices below `count`. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared. */
#define FOR_TEAM(index, count) for (int index = TEAM_RANK; (index) < (count); (index) += TEAM_STRIDE)

/* Lets every member read what the others have written. */
MATH_FN void team_sync(void)
{
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

MATH_FN bool team_any(bool value)
{
#ifdef __CUDA_ARCH__
    return __any_sync(WHOLE_WARP, value);
#else
    return value;
#endif
}

/* From values in which each member has set no bit but that of its own rank. */
MATH_FN uint32_t team_bits(uint32_t own)
{
#ifdef __CUDA_ARCH__
    own = __ballot_sync(WHOLE_WARP, own != 0);
#endif
    return own;
}

MATH_FN int team_least(int value)
{
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 800
    value = __reduce_min_sync(WHOLE_WARP, value);
#elif defined __CUDA_ARCH__
    for (int step = 1; step < TEAM_SIZE; step *= 2)
        value = min_int(value, __shfl_xor_sync(WHOLE_WARP, value, step));
#endif
    return value;
}

MATH_FN int team_most(int value)
{
    return ~team_least(~value);
}

/* For values that are not negative, whose bits sort as they do. */
MATH_FN float team_largest(float value)
{
#ifdef __CUDA_ARCH__
    value = __int_as_float(team_most(__float_as_int(value)));
#endif
    return value;
}

MATH_FN float team_sum(float value)
{
#ifdef __CUDA_ARCH__
    for (int step = 1; step < TEAM_SIZE; step *= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, step);
#endif
    return value;
}

/* What `member` has in an array of TEAM_SLOTS values. */
MATH_FN float team_value(const float *slots, int member)
{
#ifdef __CUDA_ARCH__
    return __shfl_sync(WHOLE_WARP, slots[0], member);
#else
    return slots[member];
#endif
}
