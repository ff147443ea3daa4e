// Joining a thread that was never seen does not make the program look single-threaded. Unlocking a
// read lock does not end the critical section around it, in which the line changes hands only once.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log | FileCheck %s --check-prefix=JOINED
// RUN: %linewise run -o %t.log -- %t locks && %linewise report %t.log | FileCheck %s --check-prefix=LOCKED
//
// JOINED: false sharing in counts
// LOCKED: Sharing: good
#include <pthread.h>
#include <stdlib.h>

static _Alignas(64) volatile long counts[8];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

/* A call through a pointer is as unseen as a library's. */
static __typeof__(pthread_create) *volatile create_unseen = pthread_create;

static void *count(void *own)
{
    for (int i = 0; i < 200000; i++)
        ++*(volatile long *)own;
    return NULL;
}

static void *count_locked(void *own)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_rdlock(&table);
    pthread_rwlock_unlock(&table);
    count(own);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(int argc, char **argv)
{
    void *(*work)(void *) = argc > 1 && argv[1] ? count_locked : count;
    pthread_t thread;
    if (create_unseen(&thread, NULL, (void *(*)(void *))getenv, "HOME") ||
        pthread_join(thread, NULL) || pthread_create(&thread, NULL, work, (void *)&counts[1]))
        return 1;
    work((void *)&counts[0]);
    return pthread_join(thread, NULL);
}
