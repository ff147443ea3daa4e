/* Ten passes over nodes that do not fit in the first cache, with a tally that does. */
#include <stdio.h>

enum {
    NODES = 4096,
    PASSES = 10
};

struct node {
    long key, value;
    char name[48];
} __attribute__((aligned(64)));

struct node nodes[NODES];
long tally[512];

int main(void)
{
    for (int pass = 0; pass < PASSES; pass++)
        for (long i = 0; i < NODES; i++)
            tally[(nodes[i].key + i) % 512] += nodes[i].value;
    printf("%ld\n", tally[0]);
    return 0;
}
