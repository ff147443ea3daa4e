/* Multiplicative hashing, for the runtime's tables. */
#ifndef LINEWISE_RUNTIME_SUPPORT_HASH_H
#define LINEWISE_RUNTIME_SUPPORT_HASH_H

#include <stdint.h>

/* The high bits are the good ones. The factor is 2^64 over the golden ratio. */
static inline uint64_t lw_scatter(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

/* A place in a table of `size`, which is a constant. */
static inline uint32_t lw_bucket(uint64_t key, uint32_t size)
{
    return (uint32_t)((lw_scatter(key) >> 32) * size >> 32);
}

/* Adds a part to a key. All of the result's bits are good. */
static inline uint64_t lw_mix_key(uint64_t key, uint64_t part)
{
    key = lw_scatter(key ^ part);
    return key ^ key >> 32;
}

#endif
