/* A malloc-bound program: a chained hash table of strings, in which each step adds an entry, with
 * two calls of malloc(), or removes one, with two of free(). */
#include "threads.h"

#include <stdint.h>
#include <string.h>

#ifndef KEYS
#define KEYS 100000
#endif

typedef struct entry {
    struct entry *next;
    char *key;
    long value;
} entry;

static size_t spell(char *key, uint32_t number)
{
    size_t length = 0;
    for (uint32_t rest = number; length < 8 + number % 32; rest /= 26)
        key[length++] = (char)('a' + rest % 26);
    key[length] = '\0';
    return length;
}

static entry **find(entry **buckets, const char *key)
{
    uint32_t hash = 2166136261;
    for (const char *letter = key; *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 16777619;
    entry **link = &buckets[hash % KEYS];
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static long remove_entry(entry **link)
{
    entry *old = *link;
    long value = old->value;
    *link = old->next;
    free(old->key);
    free(old);
    return value;
}

static void add_entry(entry **link, const char *key, size_t length, long value)
{
    *link = malloc(sizeof **link);
    char *copy = malloc(length + 1);
    require(*link && copy, "no memory");
    **link = (entry){NULL, memcpy(copy, key, length + 1), value};
}

static long work(long rounds)
{
    entry **buckets = (entry **)calloc(KEYS, sizeof *buckets);
    require(buckets != NULL, "no memory");
    uint64_t random = 1;
    long sum = 0;
    for (long step = 0; step < 10000 * rounds; step++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        char key[48];
        size_t length = spell(key, (uint32_t)(random >> 32) % KEYS);
        entry **link = find(buckets, key);
        if (*link)
            sum += remove_entry(link);
        else
            add_entry(link, key, length, step);
    }
    for (size_t i = 0; i < KEYS; i++)
        while (buckets[i])
            sum += remove_entry(&buckets[i]);
    free((void *)buckets);
    return sum;
}
