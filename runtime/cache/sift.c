/* LRU with vectors and no branch. Which way hits is the one thing about a stream of accesses that a
 * processor cannot predict. Each way up to the one that has the line takes the tag of the way
 * before it. */
#include "sift.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2")))
#define WITH_AVX512 __attribute__((target("avx512f,avx512dq")))
#define ALWAYS_INLINE __attribute__((always_inline)) inline

enum {
    MOST_WAYS = 16,
    FEW_SETS = 256, /* whose tags stay in the host's own first level */
    LINE_SIZE = LW_SIFTED_LINE_SIZE,
};

/* Makes a line the most recently used of a set, and returns 0 if it was not there. `count` is a
 * constant multiple of four. */
typedef uint8_t set_use(uint64_t *ways, uint32_t count, uint64_t tag);

WITH_AVX2 static inline uint8_t use_by_fours(uint64_t *ways, uint32_t count, uint64_t tag)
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

/* The next use of the set waits for this one, so the masks never leave their own registers. */
WITH_AVX512 static inline uint8_t use_by_eights(uint64_t *ways, uint32_t count, uint64_t tag)
{
    if (count % 8)
        return use_by_fours(ways, count, tag);
    __m512i *eights = (__m512i *)ways, wanted = _mm512_set1_epi64((int64_t)tag), before = wanted;
    __mmask8 found = 0;
    for (uint32_t i = 0; i < count / 8 && !found; i++) {
        __m512i held = eights[i];
        found = _mm512_cmpeq_epi64_mask(held, wanted);
        __mmask8 moved = _kxor_mask8(found, _kadd_mask8(found, UINT8_MAX));
        eights[i] = _mm512_mask_alignr_epi64(held, moved, held, before, 7);
        before = held;
    }
    return found;
}

static ALWAYS_INLINE uint64_t *set_for(const lw_cache_level *level, uint64_t address, uint32_t ways)
{
    uint64_t set_bytes = (address & (level->sets - 1) * (uint64_t)LINE_SIZE) * ways / 8;
    return (uint64_t *)((char *)level->tags + set_bytes);
}

static ALWAYS_INLINE uint8_t use_line(const lw_cache_level *level, uint64_t address, uint32_t ways,
                                      set_use *use)
{
    return use(set_for(level, address, ways), ways, address | (LINE_SIZE - 1));
}

static ALWAYS_INLINE bool sift_ways(lw_cache_level level, const lw_cache_request *requests,
                                    size_t count, uint8_t *hits, uint32_t ways, set_use *use)
{
    if (level.ways != ways)
        return false;
    for (size_t i = 0; i < count && level.sets > FEW_SETS; i++)
        __builtin_prefetch(set_for(&level, requests[i].address, ways), 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t first = requests[i].address, last = first + (uint8_t)requests[i].detail - 1;
        hits[i] = use_line(&level, first, ways, use);
        if (__builtin_expect((first ^ last) >= LINE_SIZE, 0) && !use_line(&level, last, ways, use))
            hits[i] = 0;
    }
    return true;
}

static ALWAYS_INLINE bool sift(const lw_cache_level *level, const lw_cache_request *requests,
                               size_t count, uint8_t *hits, set_use *use)
{
    return sift_ways(*level, requests, count, hits, 8, use) ||
           sift_ways(*level, requests, count, hits, 12, use) ||
           sift_ways(*level, requests, count, hits, MOST_WAYS, use);
}

WITH_AVX2 static bool sift_by_fours(const lw_cache_level *level, const lw_cache_request *requests,
                                    size_t count, uint8_t *hits)
{
    return sift(level, requests, count, hits, use_by_fours);
}

WITH_AVX512 static bool sift_by_eights(const lw_cache_level *level,
                                       const lw_cache_request *requests, size_t count,
                                       uint8_t *hits)
{
    return sift(level, requests, count, hits, use_by_eights);
}
#endif

bool lw_sift_level(const lw_cache_level *level, const lw_cache_request *requests, size_t count,
                   uint8_t *hits)
{
#ifdef __x86_64__
    if (level->sets & (level->sets - 1))
        return false;
    if (__builtin_cpu_supports("avx512dq"))
        return sift_by_eights(level, requests, count, hits);
    return __builtin_cpu_supports("avx2") && sift_by_fours(level, requests, count, hits);
#else
    (void)level, (void)requests, (void)count, (void)hits;
    return false;
#endif
}
