// Calls are counted over all threads and processes, signals reach the program as usual, and nothing
// of it is left afterwards.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -g %s -o program

// No call is missed or counted twice while threads race.
// RUN: %linewise distill --function mark --snapshot --call 1000 -- ./program threads
// RUN: %exits 2 %linewise distill --function mark --snapshot --call 1001 -- ./program threads \
// RUN:   2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: ./program exited with status 0 after 1000 calls of mark, so there is no call 1001

// In a signal handler, behind a shell and env, and in a daemon whose parent has gone.
// RUN: %linewise distill --function mark --snapshot --assume 'number == 10' -- ./program signal
// RUN: %linewise distill --function mark --snapshot --assume 'number == 5' --call 2 \
// RUN:   -- sh -c 'true | env A=1 ./program signal; exit 1'
// RUN: %linewise distill --function mark --snapshot -- ./program daemon > /dev/null 2> ids
// RUN: count 2 < ids
// RUN: not xargs ls -d < ids 2>&1 | grep -c 'cannot access' | grep -x 2

// The same when the time is up, and when Linewise is killed.
// RUN: %clang -shared -fPIC %S/../Inputs/held_clock.c -o clock.so
// RUN: %exits 2 env LD_PRELOAD=./clock.so %linewise distill --function mark --snapshot --call 2 \
// RUN:   --timeout 0.5 -- ./program daemon 2> err
// RUN: FileCheck %s --check-prefix=LATE < err
// LATE: ./program ran into the --timeout of 0.5 s after 1 call of mark
// RUN: grep ^/proc err | not xargs ls -d 2>&1 | grep -c 'cannot access' | grep -x 2
// RUN: %python %S/Inputs/abandon.py %linewise distill --function mark --snapshot --call 2 \
// RUN:   -- ./program daemon

// A jump to the function's first instruction is no call.
// RUN: %exits 2 %linewise distill --function spin --snapshot --call 9 -- ./program spin 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SPIN
// SPIN: after 3 calls of spin
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

volatile int last;

__attribute__((noinline)) void mark(int number)
{
    last = number;
}

void spin(int trips);
__asm__(".globl spin; .type spin, @function; spin: dec %edi; jnz spin; ret; .size spin, .-spin");

static void *race(void *unused)
{
    for (int i = 0; i < 250; i++)
        mark(i);
    return NULL;
}

static void become_daemon(void)
{
    if (fork())
        _exit(0);
    setsid();
    pid_t helper = fork();
    if (helper) {
        fprintf(stderr, "/proc/%d\n/proc/%d\n", getpid(), helper);
        mark(1);
        close(creat("hanging", 0600));
    }
    sleep(100);
}

int main(int count, char **words)
{
    pthread_t threads[4];
    if (strcmp(words[1], "threads") == 0) {
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, race, NULL);
        pthread_exit(NULL);
    } else if (strcmp(words[1], "signal") == 0) {
        signal(SIGUSR1, mark);
        signal(SIGTRAP, mark);
        raise(SIGUSR1);
        raise(SIGTRAP);
    } else if (strcmp(words[1], "daemon") == 0) {
        become_daemon();
    } else {
        for (int i = 0; i < count + 1; i++)
            spin(4);
    }
    return 0;
}
