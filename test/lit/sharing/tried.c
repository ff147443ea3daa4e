// What threads do under one mutex moves a line no more often than the mutex, however they took it.
// One that was only tried protects nothing.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t try && %linewise report %t.log --fail-on bad-fs
// RUN: %linewise run -o %t.log -- %t wait && %linewise report %t.log --fail-on bad-fs
// RUN: %linewise run -o %t.log -- %t fail && %exits 1 %linewise report %t.log --fail-on bad-fs
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

static _Alignas(128) volatile long counts[2];
static _Alignas(128) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char *manner;

static int take(void)
{
    if (strcmp(manner, "wait") == 0)
        return pthread_mutex_timedlock(&mutex, &(struct timespec){time(NULL) + 3600, 0});
    int failure;
    while ((failure = pthread_mutex_trylock(&mutex)) && strcmp(manner, "try") == 0)
        sched_yield();
    return failure;
}

static void *count(void *own)
{
    int failure = take();
    for (int i = 0; i < 200000; i++)
        ++*(volatile long *)own;
    if (!failure)
        pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(int argc, char **argv)
{
    manner = argv[argc - 1];
    if (strcmp(manner, "fail") == 0)
        pthread_mutex_lock(&mutex);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, count, (void *)&counts[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
