/* Search of a binary tree of 127 keys that is laid out by levels. */
#include <stdint.h>
uint64_t tree[128];

unsigned tree127(uint64_t key)
{
    for (unsigned node = 1; node < 128; node = 2 * node + (tree[node] < key))
        if (tree[node] == key)
            return node;
    return 0;
}
