// Brief turns look to samples much like running side by side, and a table that all threads use
// shows each at other bytes. Neither is called false sharing.
//
// REQUIRES: sampling
// RUN: %clang -O2 -g -I%cases/sharing %s -o %t
// RUN: %python %S/Inputs/play.py %linewise %t --doubtful \
// RUN:   | FileCheck %s --implicit-check-not=bad-fs
//
// CHECK: yielding: good
// CHECK: posting: good, incomplete
// CHECK: table: good
// CHECK: sparse: good, incomplete

#include "scenario.h"

#include <sched.h>
#include <semaphore.h>

enum {
    TURN = 500000,
    CELLS = 1 << 22,
};

static alignas(128) volatile long counts[16];
static atomic_long baton;
static sem_t turns[2];
static volatile int cells[CELLS];

/* Turns vary, so that no speed of a machine puts them in time with the timers. */
static void take_turn(long number)
{
    for (long i = TURN / 2 + random() % TURN; i > 0; i--)
        counts[number]++;
}

static void *yield_between(void *number)
{
    for (long turn = (long)number; turn < rounds / TURN; turn += 2) {
        while (atomic_load(&baton) != turn)
            sched_yield();
        take_turn((long)number);
        atomic_store(&baton, turn + 1);
    }
    return NULL;
}

static void yielding(void)
{
    together(2, yield_between);
}

static void *post_between(void *number)
{
    for (long turn = 0; turn < rounds / TURN; turn++) {
        sem_wait(&turns[(long)number]);
        take_turn((long)number);
        sem_post(&turns[!number]);
    }
    return NULL;
}

static void posting(void)
{
    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    together(2, post_between);
}

static void *count_at_random(void *number)
{
    unsigned long state = (unsigned long)number;
    EACH_ROUND {
        state = state * 6364136223846793005 + 1442695040888963407;
        cells[state >> 57]++;
    }
    return NULL;
}

static void table(void)
{
    together(2, count_at_random);
}

static void *fill_by_turns(void *number)
{
    EACH_ROUND
        cells[(2 * round + (long)number) % CELLS]++;
    return NULL;
}

static void sparse(void)
{
    together(2, fill_by_turns);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"yielding", yielding}, {"posting", posting}, {"table", table},
        {"sparse", sparse},     {NULL, NULL},
    };
    return play(scenarios, argc, argv);
}
