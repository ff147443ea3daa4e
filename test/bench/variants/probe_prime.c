/* Quadratic probing in a table of prime size, with an FNV-1a hash of the key's bytes. */
#include <stdint.h>
#define SLOTS 1021
uint32_t keys[SLOTS];

int probe_prime(uint32_t key)
{
    uint32_t hash = 2166136261u;
    for (int shift = 0; shift < 32; shift += 8)
        hash = (hash ^ (key >> shift & 255)) * 16777619u;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t slot = (hash + i * i) % SLOTS;
        if (keys[slot] == key)
            return (int)slot;
        if (keys[slot] == 0)
            break;
    }
    return -1;
}
