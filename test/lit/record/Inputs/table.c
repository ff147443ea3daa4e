/* Looks up the keys from argv[1] up to argv[2] in a table that holds 0 to 19. */
#include <stdio.h>
#include <stdlib.h>

struct item {
    int key, hits;
    struct item *next;
};

struct item *buckets[16];
static struct item items[20];

static int lookup(int key)
{
    for (struct item *item = buckets[key & 15]; item; item = item->next)
        if (item->key == key)
            return ++item->hits;
    if (key == 1234567)
        puts("magic");
    return 0;
}

LINEWISE_ENTRY static void insert(struct item *item, int key)
{
    *item = (struct item){key, 0, buckets[key & 15]};
    buckets[key & 15] = item;
}

int main(int argc, char **argv)
{
    for (int key = 0; key < 20; key++)
        insert(&items[key], key);
    for (int key = atoi(argv[1]); key < atoi(argv[2]); key++)
        lookup(key);
    return 0;
}
