/* Hashes and pseudo-random numbers that are the same on every run. */
#ifndef LINEWISE_SUPPORT_HASH_H
#define LINEWISE_SUPPORT_HASH_H

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t lw_hash_bytes(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

/* Folds `value` into `hash`. */
static inline uint64_t lw_hash_mix(uint64_t hash, uint64_t value)
{
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

/* The next number of the sequence that `*seed` stands for. */
static inline uint64_t lw_random(uint64_t *seed)
{
    return lw_hash_mix(0, ++*seed);
}

#endif
