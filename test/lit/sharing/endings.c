// In both modes the program's output and status are its own, and a crash or a kill leaves a report.
// A child process has a log of its own, without its parent's counts.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %exits 7 %linewise run -o %t.log -- %t 0 | FileCheck %s --check-prefix=OUTPUT
// RUN: %exits 137 %linewise run -o %t.log -- %t 9 && %linewise report %t.log | FileCheck %s
// RUN: %exits 139 %linewise run -o %t.log -- %t 11 && %linewise report %t.log | FileCheck %s
// RUN: rm -f %t.log.* && %exits 7 %linewise run -o %t.log -- %t 0 fork
// RUN: %linewise report %t.log.* | FileCheck %s --check-prefix=CHILD
// RUN: %linewise cc --mode=sharing -O2 -g -static %s -o %t
// RUN: %exits 137 %linewise run -o %t.log -- %t 9 && %linewise report %t.log | FileCheck %s
//
// RUN: %linewise cc --mode=cache -O2 -g %s -o %t
// RUN: %exits 7 %linewise run -o %t.log -- %t 0 | FileCheck %s --check-prefix=OUTPUT
// RUN: %exits 137 %linewise run -o %t.log -- %t 9
// RUN: %linewise report %t.log | FileCheck %s --check-prefix=CACHE
// RUN: rm -f %t.log.* && %exits 7 %linewise run -o %t.log -- %t 0 fork
// RUN: %linewise report %t.log.* | not grep counts
//
// OUTPUT: errno 0, 200000
// CHECK: false sharing in counts
// CHILD: Sharing: good
// CACHE: {{[0-9,]+}} counts
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static _Alignas(64) volatile long counts[2];
static _Alignas(128) volatile long alarms;

static void *count_for_ever(void *unused)
{
    for (;;)
        counts[1]++;
    return unused;
}

static void count_alarm(int number)
{
    alarms += number;
}

int main(int argc, char **argv)
{
    signal(SIGALRM, count_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, count_for_ever, NULL);
    errno = 0;
    while (counts[0] < 200000)
        counts[0]++;
    printf("errno %d, %ld\n", errno, counts[0]);
    fflush(stdout);
    while (counts[1] < 2000000)
        usleep(1000);
    if (argc > 2 && fork() == 0)
        return 0;
    wait(NULL);
    raise((int)strtol(argv[1], NULL, 10));
    return 7;
}
