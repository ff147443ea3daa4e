/* A little of everything that a report has a section for. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SLOTS = 1 << 16,
    REQUESTS = 1000
};

struct entry {
    uint32_t key, hits;
    char *name;
};

struct entry table[SLOTS];

__attribute__((noinline)) int look_up(uint32_t key, int creates)
{
    struct entry *entry = &table[key * 4099 % SLOTS];
    if (entry->key == key)
        return (int)++entry->hits;
    if (!creates)
        return -1;
    entry->key = key;
    entry->hits = 0;
    return 0;
}

int main(void)
{
    for (uint32_t i = 0; i < REQUESTS; i++) {
        look_up(i % 200 + 1, i % 4 != 0);
        table[i].name = malloc(i < 9 ? 1000 : 10);
        if (i % 100 == 0)
            table[SLOTS - 1 - i].name = calloc(1, 200);
        if (i >= 9)
            free(table[i].name);
    }
    return open("", O_RDONLY) >= 0 || close(-1) == 0;
}
