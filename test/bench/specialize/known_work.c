/* Work that is wholly known once `size` is, for measuring the evaluator against the processor. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

uint64_t hash(uint64_t size)
{
    uint64_t state = 88172645463325252, sum = 0;
    for (uint64_t i = 0; i < 100 * size; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        sum += state % 1000;
    }
    return sum;
}

uint64_t sieve(uint64_t size)
{
    enum {
        LIMIT = 8192
    };
    uint64_t primes = 0;
    for (uint64_t round = 0; round < size / 200; round++) {
        char is_composite[LIMIT];
        memset(is_composite, 0, sizeof is_composite);
        for (uint64_t i = 2; i < LIMIT - round % 2; i++) {
            if (is_composite[i])
                continue;
            primes++;
            for (uint64_t multiple = 2 * i; multiple < LIMIT; multiple += i)
                is_composite[multiple] = 1;
        }
    }
    return primes;
}

typedef struct node {
    struct node *children[2];
    uint32_t key;
} node;

static node *insert(node *tree, node *leaf)
{
    if (!tree)
        return leaf;
    node **child = &tree->children[leaf->key > tree->key];
    *child = insert(*child, leaf);
    return tree;
}

static uint64_t weigh(const node *tree, uint64_t depth)
{
    return tree ? depth + weigh(tree->children[0], depth + 1) + weigh(tree->children[1], depth + 1)
                : 0;
}

uint64_t trees(uint64_t size)
{
    enum {
        NODES = 500
    };
    uint64_t weight = 0;
    uint32_t key = 1;
    for (uint64_t round = 0; round < size / 100; round++) {
        node *nodes = calloc(NODES, sizeof *nodes), *tree = NULL;
        if (!nodes)
            return 0;
        for (int i = 0; i < NODES; i++) {
            nodes[i].key = key = key * 1664525 + 1013904223;
            tree = insert(tree, &nodes[i]);
        }
        weight += weigh(tree, 0);
        free(nodes);
    }
    return weight;
}
