/* common.py puts hostile bytes into each name that ends as these do, and into the comments. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct record {
    volatile long first_NAME, second_NAME;
#ifndef WIDER
    char unused_NAME[200];
#endif
    long last_NAME;
} shared_NAME __attribute__((aligned(64)));

unsigned char table_NAME[256];
void *volatile kept;

int missing_NAME(void);

__attribute__((noinline)) static int callee_NAME(struct record *record, unsigned char key)
{
    record->last_NAME += record->first_NAME; /* LINE */
    return table_NAME[key];                  /* LINE */
}

int entry(struct record *record, unsigned char key)
{
    return record->second_NAME ? missing_NAME() : callee_NAME(record, key); /* LINE */
}

#ifdef MAIN
int missing_NAME(void)
{
    kept = malloc(1); /* LINE */
    return close(-1);
}

static void *worker_NAME(void *counter)
{
    for (int i = 0; i < 100000; i++)
        ++*(volatile long *)counter; /* LINE */
    return NULL;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, worker_NAME, (void *)&shared_NAME.first_NAME);
    worker_NAME((void *)&shared_NAME.second_NAME);
    pthread_join(other, NULL);
    shared_NAME.first_NAME = 0;
    return missing_NAME() == 0;
}
#endif
