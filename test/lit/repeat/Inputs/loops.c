/* The kinds of loop that become a repeat, as people write them. */
#include <stddef.h>
#include <stdint.h>

struct node {
    long key, value;
    struct node *next;
};

struct tree {
    long key, mark;
    struct tree *left, *right;
};

struct item {
    int flags;
    char name[60];
    long weight;
};

long table[4096];
struct node *buckets[256];

long sum(const long *a, size_t n)
{
    long total = 0;
    for (size_t i = 0; i < n; i++)
        total += a[i];
    return total;
}

int sum_int(const int *a, int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
        total += a[i];
    return total;
}

long sum_global(unsigned n)
{
    long total = 0;
    for (unsigned i = 0; i < n; i++)
        total += table[i];
    return total;
}

long backwards(const long *a, int n)
{
    long total = 0;
    while (n-- > 0)
        total = total * 3 + a[n];
    return total;
}

long between(const long *begin, const long *end)
{
    long total = 0;
    for (const long *p = begin; p != end; p++)
        total ^= *p;
    return total;
}

long fields(const struct item *items, int n)
{
    long total = 0;
    for (int i = 0; i < n; i++)
        total += items[i].weight;
    return total;
}

long every_third(const long *a, size_t n)
{
    long total = 0;
    for (size_t i = 0; i < n; i += 3)
        total += a[i];
    return total;
}

long column(const long *a, size_t rows, size_t stride)
{
    long total = 0;
    for (size_t i = 0; i < rows; i++)
        total += a[i * stride];
    return total;
}

long gather(const long *a, const uint32_t *index, size_t n)
{
    long total = 0;
    for (size_t i = 0; i < n; i++)
        total += a[index[i]];
    return total;
}

void histogram(unsigned *counts, const uint8_t *bytes, size_t n)
{
    for (size_t i = 0; i < n; i++)
        counts[bytes[i]]++;
}

void fill(int *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = i;
}

void add(int *to, const int *source, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] += source[i];
}

void copy(uint8_t *to, const uint8_t *source, size_t n)
{
    while (n--)
        *to++ = *source++;
}

uint32_t fnv(const uint8_t *bytes, size_t n)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < n; i++)
        hash = (hash ^ bytes[i]) * 16777619U;
    return hash;
}

int find(const int *a, int n, int key)
{
    for (int i = 0; i < n; i++)
        if (a[i] == key)
            return i;
    return -1;
}

int differ(const uint8_t *a, const uint8_t *b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t length(const char *text)
{
    size_t n = 0;
    while (text[n])
        n++;
    return n;
}

int compare(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a - *b;
}

long flagged(const struct item *items, size_t n)
{
    long total = 0;
    for (size_t i = 0; i < n; i++)
        if (items[i].flags & 1)
            total += items[i].weight;
    return total;
}

size_t keep_positive(int *to, const int *source, size_t n)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++)
        if (source[i] > 0)
            to[kept++] = source[i];
    return kept;
}

long list_sum(const struct node *node)
{
    long total = 0;
    for (; node; node = node->next)
        total += node->value;
    return total;
}

long list_find(const struct node *node, long key)
{
    for (; node; node = node->next)
        if (node->key == key)
            return node->value;
    return -1;
}

void list_clear(struct node *node)
{
    for (; node; node = node->next)
        node->value = 0;
}

void list_append(struct node **link, struct node *last)
{
    while (*link)
        link = &(*link)->next;
    *link = last;
}

void list_remove(struct node **link, long key)
{
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
}

struct node *list_reverse(struct node *node)
{
    struct node *reversed = NULL;
    while (node) {
        struct node *next = node->next;
        node->next = reversed;
        reversed = node;
        node = next;
    }
    return reversed;
}

struct node *move_to_front(long key)
{
    struct node **head = &buckets[key & 255], *before = NULL;
    for (struct node *node = *head; node; before = node, node = node->next) {
        if (node->key != key)
            continue;
        if (before) {
            before->next = node->next;
            node->next = *head;
            *head = node;
        }
        return node;
    }
    return NULL;
}

const struct tree *descend(const struct tree *tree, long key)
{
    while (tree && tree->key != key)
        tree = key < tree->key ? tree->left : tree->right;
    return tree;
}

void tree_insert(struct tree **link, struct tree *leaf)
{
    while (*link)
        link = leaf->key < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = leaf;
}

long probe(const long *slots, size_t mask, long key)
{
    size_t i = (size_t)key & mask;
    while (slots[i] && slots[i] != key)
        i = (i + 1) & mask;
    return (long)i;
}

long matrix(const long *a, size_t rows, size_t columns)
{
    long total = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            total = 3 * total + a[i * columns + j];
    return total;
}

void mark_path(struct tree *tree, long key)
{
    for (long depth = 0; tree; tree = key < tree->key ? tree->left : tree->right)
        if (tree->right->key & 1)
            tree->mark = depth++;
}

void touch_all(struct node **nodes, int n)
{
    for (int i = 0; i < n; i++)
        nodes[i]->value++;
}
