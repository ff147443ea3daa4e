// Between the verdicts `bad-fs` and `good` lies a band that is incomplete, so that a slower run
// cannot turn one into the other. The arguments are the accesses between two shared stores, and the
// CPU time that the runtime is told of, in milliseconds.
//
// DEFINE: %{run} = %linewise run -o %t.log -- %t
// DEFINE: %{report} = %linewise report %t.log --fail-on bad-fs
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
//
// RUN: %{run} 1200 0 && %exits 1 %{report}
// RUN: %{run} 1200 75 && %exits 1 %{report}
// RUN: %{run} 1200 90 && %exits 3 %{report}
// RUN: %{run} 1200 165 && %exits 3 %{report}
// RUN: %{run} 1200 220 && %{report}
// RUN: %{run} 2000 0 && %exits 3 %{report} 2>&1 | FileCheck %s
// RUN: %{run} 4000 0 && %{report}
//
// CHECK: false sharing in counts is near the threshold
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

static _Alignas(128) volatile long counts[2];
static _Alignas(128) volatile long own[2][16];
static _Alignas(128) long distance, milliseconds;

int getrusage(int who, struct rusage *usage)
{
    (void)who;
    *usage = (struct rusage){.ru_utime.tv_usec = 1000 * milliseconds};
    return 0;
}

static void *count(void *number)
{
    for (long done = 0, step = distance; done < 24000000; done += step) {
        counts[(long)number] = done;
        for (long i = 0; i < step; i++)
            own[(long)number][0] = i;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    distance = strtol(argv[1], NULL, 10);
    milliseconds = strtol(argv[argc - 1], NULL, 10);
    pthread_t thread;
    pthread_create(&thread, NULL, count, (void *)1);
    count(NULL);
    return pthread_join(thread, NULL);
}
