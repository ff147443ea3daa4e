/* Cuckoo lookup: two buckets of four ways, from the halves of a 64-bit mix. */
#include <stdint.h>
uint64_t buckets[512][4];

int cuckoo(uint64_t key)
{
    uint64_t hash = (key ^ key >> 31) * 0x9e3779b97f4a7c15u;
    for (int choice = 0; choice < 2; choice++, hash <<= 32)
        for (int way = 0; way < 4; way++)
            if (buckets[hash >> 55][way] == key)
                return 4 * choice + way;
    return -1;
}
