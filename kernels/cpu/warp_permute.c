/* Sixteen neighbouring samples mostly read short stretches of a few rows. One load and one permute for each
 * of those rows is several times faster than a gather. */
#include "kernels/cpu/warp_permute.h"

static inline void copy_taps(group_taps *taps, int n, const unsigned char *data, int pitch, int size)
{
    const unsigned char *first = data + (ptrdiff_t)taps->row[n] * pitch + taps->offset[n];
    if (size == 2) {
        memcpy(&taps->upper[n], first, 2);
        memcpy(&taps->lower[n], first + pitch, 2);
    } else {
        memcpy(&taps->upper[n], first, 4);
        memcpy(&taps->lower[n], first + pitch, 4);
    }
}

#ifdef __x86_64__
#include <immintrin.h>

#define PERMUTE_TARGET __attribute__((target("avx512f,avx512bw,avx512vbmi")))

bool can_permute_taps(void)
{
    return has_avx512() && __builtin_cpu_supports("avx512vbmi");
}

/* Serves the row of the group that starts at `n`, and returns a bit for each sample that lies too far off. */
PERMUTE_TARGET static inline unsigned permute_row(group_taps *taps, int n, const unsigned char *data,
                                                  int pitch, int end)
{
    enum { VECTOR_BYTES = 64, MOST_ROWS = 20, LAST = GROUP_COLUMNS - 1 };
    const int left = min_int(taps->offset[n], taps->offset[n + LAST]);
    const int top = min_int(taps->row[n], taps->row[n + LAST]);
    const int bottom = min_int(max_int(taps->row[n], taps->row[n + LAST]), top + MOST_ROWS);
    const __m512i rows = _mm512_load_si512(&taps->row[n]);
    const __m512i across = _mm512_sub_epi32(_mm512_load_si512(&taps->offset[n]), _mm512_set1_epi32(left));
    const __m512i bytes = _mm512_add_epi32(_mm512_mullo_epi32(across, _mm512_set1_epi32(0x01010101)),
                                           _mm512_set1_epi32(0x03020100));
    const __mmask64 inside = ~0ULL >> (VECTOR_BYTES - min_int(end - left, VECTOR_BYTES));

    const unsigned char *line = data + (ptrdiff_t)top * pitch + left;
    __m512i above = _mm512_permutexvar_epi8(bytes, _mm512_maskz_loadu_epi8(inside, line));
    __m512i upper = above;
    __m512i lower = above;
    for (int row = top; row <= bottom; row++) {
        line += pitch;
        const __m512i below = _mm512_permutexvar_epi8(bytes, _mm512_maskz_loadu_epi8(inside, line));
        const __mmask16 here = _mm512_cmpeq_epi32_mask(rows, _mm512_set1_epi32(row));
        upper = _mm512_mask_mov_epi32(upper, here, above);
        lower = _mm512_mask_mov_epi32(lower, here, below);
        above = below;
    }
    _mm512_store_si512(&taps->upper[n], upper);
    _mm512_store_si512(&taps->lower[n], lower);
    const __m512i down = _mm512_sub_epi32(rows, _mm512_set1_epi32(top));
    return _mm512_cmpgt_epu32_mask(across, _mm512_set1_epi32(VECTOR_BYTES - 4)) |
           _mm512_cmpgt_epu32_mask(down, _mm512_set1_epi32(bottom - top));
}

PERMUTE_TARGET void permute_taps(group_taps *taps, const unsigned char *data, int pitch, int size, int end)
{
    for (int n = 0; n < GROUP_SIZE; n += GROUP_COLUMNS)
        for (unsigned rest = permute_row(taps, n, data, pitch, end); rest; rest &= rest - 1)
            copy_taps(taps, n + lowest_bit(rest), data, pitch, size);
}
#else
bool can_permute_taps(void)
{
    return false;
}

void permute_taps(group_taps *taps, const unsigned char *data, int pitch, int size, int end)
{
    (void)end;
    for (int n = 0; n < GROUP_SIZE; n++)
        copy_taps(taps, n, data, pitch, size);
}
#endif
