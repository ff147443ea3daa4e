// A thread's work ends after the destructors of its keys, and a join orders it only if it succeeds.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t keys && %linewise report %t.log | FileCheck %s --check-prefix=KEYS
// RUN: %linewise run -o %t.log -- %t timed && %linewise report %t.log | FileCheck %s --check-prefix=TIMED
// RUN: %linewise run -o %t.log -- %t failed && %linewise report %t.log | FileCheck %s --check-prefix=FAILED
//
// KEYS:   Sharing: good, {{.*}} in 3 threads
// TIMED:  Sharing: good, {{.*}} in 2 threads
// FAILED: false sharing in counts
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Alignas(64) volatile long counts[2];
static pthread_key_t key;
static int gate[2];

static void count(void *own)
{
    for (int i = 0; i < 200000; i++)
        ++*(volatile long *)own;
}

static void *count_at_end(void *own)
{
    pthread_setspecific(key, own);
    return NULL;
}

/* A pipe orders nothing that is watched. */
static void *count_when_told(void *own)
{
    char byte;
    if (read(gate[0], &byte, 1) == 1)
        count(own);
    return NULL;
}

static int take_turns(void)
{
    pthread_key_create(&key, count);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count_at_end, (void *)&counts[i]);
        pthread_join(thread, NULL);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "keys") == 0)
        return take_turns();
    pthread_t thread;
    if (pipe(gate) || pthread_create(&thread, NULL, count_when_told, (void *)&counts[1]))
        return 1;
    if (!pthread_tryjoin_np(thread, NULL) || !pthread_join(pthread_self(), NULL) ||
        write(gate[1], "", 1) != 1)
        return 1;
    int waits = strcmp(argv[1], "timed") == 0;
    if (waits && pthread_timedjoin_np(thread, NULL, &(struct timespec){time(NULL) + 3600, 0}))
        return 1;
    count((void *)&counts[0]);
    return waits ? 0 : pthread_join(thread, NULL);
}
