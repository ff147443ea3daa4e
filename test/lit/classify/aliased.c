// False sharing is seen beside another hot line that is a whole number of pages away.
//
// RUN: %linewise cc --mode=cache -O2 -pthread %s -o %t
// RUN: %linewise run -o %t.lwlog -- %t
// RUN: %exits 1 %linewise report %t.lwlog --fail-on bad-fs
#include <pthread.h>

static _Alignas(64) volatile long pages[2][4096 / sizeof(long)];

static void *count(void *id)
{
    for (int i = 0; i < 200000; i++)
        pages[0][(long)id] = pages[1][0];
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    for (long id = 0; id < 2; id++)
        pthread_create(&threads[id], NULL, count, (void *)id);
    for (long id = 0; id < 2; id++)
        pthread_join(threads[id], NULL);
    return 0;
}
