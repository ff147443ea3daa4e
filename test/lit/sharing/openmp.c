// OpenMP's regions and barriers order threads, and C11's threads are seen too.
//
// REQUIRES: debian-12
// RUN: %python %S/Inputs/libomp.py %root/test/real > %t.libomp
// RUN: %linewise cc --mode=sharing -O2 -g -fopenmp -c %s -o %t.o
// RUN: %linewise cc --mode=sharing %t.o @%t.libomp -o %t
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log \
// RUN:   | FileCheck %s --implicit-check-not='sharing in'
#include <threads.h>

int omp_get_thread_num(void);

enum {
    THREADS = 4,
    ROUNDS = 100000
};

static void count(volatile long *counter, long rounds)
{
    for (long i = 0; i < rounds; i++)
        ++*counter;
}

static int count_in_c11(void *counter)
{
    count(counter, ROUNDS);
    return 0;
}

int main(void)
{
    // CHECK: false sharing in sums in main (stack
    _Alignas(64) long sums[THREADS] = {0}, by_turns[THREADS] = {0}, by_region[THREADS] = {0};
#pragma omp parallel num_threads(THREADS)
    {
        int id = omp_get_thread_num();
        count(&sums[id], ROUNDS);
        for (int turn = 0; turn < THREADS; turn++) {
            count(&by_turns[id], turn == id ? ROUNDS : 0);
#pragma omp barrier
        }
    }
    for (int turn = 0; turn < THREADS; turn++) {
#pragma omp parallel num_threads(THREADS)
        count(&by_region[turn], turn == omp_get_thread_num() ? ROUNDS : 0);
    }
    _Alignas(64) long in_order[THREADS] = {0};
#pragma omp parallel for ordered num_threads(THREADS)
    for (int turn = 0; turn < THREADS; turn++) {
#pragma omp ordered
        count(&in_order[turn], ROUNDS);
    }

    // CHECK: false sharing in pair in main (stack
    _Alignas(64) long pair[2] = {0};
    thrd_t other;
    thrd_create(&other, count_in_c11, &pair[1]);
    count(&pair[0], ROUNDS);
    thrd_join(other, NULL);
}
