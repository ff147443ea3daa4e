// The program's output and status are its own, and a crash or a kill still leaves the report, also
// of a process that a script has started. What the samples cannot establish is called incomplete.
//
// REQUIRES: sampling
// DEFINE: %{run} = %linewise run --sample -o %t.lwlog --
// DEFINE: %{report} = %linewise report %t.lwlog 2>&1 | FileCheck %s
// RUN: %clang -O2 -g -Wl,--build-id %s -o %t
//
// RUN: %exits 7 %{run} %t 0 0 > %t.output 2>&1
// RUN: echo done | diff - %t.output
// RUN: stat -c %%a %t.lwlog | grep -x 600
// RUN: %{report} --check-prefixes=OPEN,BRIEF
// RUN: %exits 139 %{run} %t 150 11
// RUN: %{report}
// RUN: %exits 137 %{run} sh -c '"$0" 150 9; exit $?' %t
// RUN: %{report}
// RUN: %clang -O1 -g -Wl,--build-id %s -o %t
// RUN: %{report} --check-prefixes=OPEN,REBUILT
//
// A program that is not there does not cost the last log.
// RUN: cp %t.lwlog %t.last
// RUN: %exits 2 %{run} %t.missing
// RUN: cmp %t.lwlog %t.last
//
// CHECK: false sharing in counts (global
// OPEN-DAG: Sharing: good but incomplete
// BRIEF-DAG: the verdict is incomplete: the threads ran too briefly
// REBUILT-DAG: the verdict is incomplete: {{.*}} rebuilt

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static _Alignas(64) volatile long counts[2];
static _Alignas(128) long milliseconds;

static void *count(void *number)
{
    while (milliseconds)
        counts[(long)number]++;
    return NULL;
}

/* PROGRAM MILLISECONDS SIGNAL */
int main(int argc, char **argv)
{
    milliseconds = strtol(argv[1], NULL, 10);
    pthread_t thread;
    for (long i = 0; i < 2; i++)
        pthread_create(&thread, NULL, count, (void *)i);
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    puts("done");
    raise((int)strtol(argv[argc - 1], NULL, 10));
    return 7;
}
