/* A chained hash table, and a workload that mostly finds what it looks for. */
#include <stddef.h>

struct entry {
    int key, hits;
    struct entry *next;
};

struct entry *buckets[16];

__attribute__((noinline)) int lookup(int key)
{
    for (struct entry *entry = buckets[key & 15]; entry; entry = entry->next)
        if (entry->key == key)
            return ++entry->hits;
    return 0;
}

int main(void)
{
    static struct entry second = {.key = 19}, first = {.key = 3, .next = &second};
    buckets[3] = &first;
    int found = 0;
    for (int i = 0; i < 18; i++)
        found += lookup(i < 14 ? 3 : 19) > 0;
    return found != 18;
}
