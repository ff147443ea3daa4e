/* Two loops whose lengths are not known. */
#include <stddef.h>

struct node {
    long key, value;
    struct node *next;
};

long list_find(const struct node *node, long key)
{
    for (; node; node = node->next)
        if (node->key == key)
            return node->value;
    return -1;
}

double sum(const double *numbers, size_t n)
{
    double total = 0;
#pragma nounroll
    for (size_t i = 0; i < n; i++)
        total += numbers[i];
    return total;
}
