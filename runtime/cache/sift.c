/* LRU with AVX2 and no branch. Which way hits is the one thing about a stream of accesses that a
 * processor cannot predict. */
#include "sift.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2")))

enum {
    MOST_WAYS = 16,
    LINE_SIZE = 64,
};

/* `count` is a constant multiple of four, and `ways` is aligned for vectors. Each way up to the one
 * that has the line takes the tag of the way before it. Returns whether one had it. */
WITH_AVX2 __attribute__((always_inline)) static inline bool
use_without_branches(uint64_t *ways, uint32_t count, uint64_t tag)
{
    static const int64_t moves[2 * MOST_WAYS + 1] = {[0 ... MOST_WAYS] = -1};
    __m256d *fours = (__m256d *)ways;
    __m256i wanted = _mm256_set1_epi64x((int64_t)tag);
    uint32_t found = 1U << count;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count / 4; i++)
        found |=
            (uint32_t)_mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64((__m256i)fours[i], wanted))
            << 4 * i;
    const double *mask = (const double *)&moves[MOST_WAYS - __builtin_ctz(found)];
    __m256d before = (__m256d)wanted;
#pragma GCC unroll 4
    for (size_t i = 0; i < count / 4; i++) {
        __m256d turned = _mm256_permute4x64_pd(fours[i], _MM_SHUFFLE(2, 1, 0, 3));
        fours[i] = _mm256_blendv_pd(fours[i], _mm256_blend_pd(turned, before, 1),
                                    _mm256_loadu_pd(mask + 4 * i));
        before = turned;
    }
    return found != 1U << count;
}

WITH_AVX2 __attribute__((always_inline)) static inline lw_cache_request *
sift_ways(const lw_cache *cache, lw_cache_request *next, const lw_cache_request *end,
          lw_cache_request **missed, uint32_t ways)
{
    const lw_cache_level first = cache->levels[LW_CACHE_L1D];
    lw_cache_request *kept = *missed;
    for (; next < end && next->address % LINE_SIZE + (uint8_t)next->detail <= LINE_SIZE; next++) {
        lw_cache_request request = *next;
        uint64_t tag = request.address | (LINE_SIZE - 1), set = tag / LINE_SIZE & (first.sets - 1);
        first.recent[set] = tag;
        *kept = request;
        kept += !use_without_branches(first.tags + set * ways, ways, tag);
    }
    *missed = kept;
    return next;
}

WITH_AVX2 static lw_cache_request *sift(lw_cache *cache, lw_cache_request *next,
                                        const lw_cache_request *end, lw_cache_request **missed)
{
    lw_cache_level *first = &cache->levels[LW_CACHE_L1D];
    first->filled_count = first->sets;
    if (first->ways == 8)
        return sift_ways(cache, next, end, missed, 8);
    return first->ways == 12 ? sift_ways(cache, next, end, missed, 12) : next;
}
#endif

lw_cache_request *lw_sift_first_level(lw_cache *cache, lw_cache_request *next,
                                      const lw_cache_request *end, lw_cache_request **missed)
{
#ifdef __x86_64__
    uint32_t sets = cache->levels[LW_CACHE_L1D].sets;
    if (cache->is_plain && cache->geometry.line_size == LINE_SIZE && !(sets & (sets - 1)) &&
        __builtin_cpu_supports("avx2"))
        return sift(cache, next, end, missed);
#else
    (void)cache, (void)end, (void)missed;
#endif
    return next;
}
