// Scattered accesses make a thread's table grow, and waits make it shrink. No access is lost or
// counted twice meanwhile, and false sharing among them is still found.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t && %linewise run -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
//
// CHECK: Sharing: bad-fs, by the findings (16,000,00{{[0-9]}} accesses
// CHECK: false sharing in counts
#include <pthread.h>

static _Alignas(128) volatile char scattered[2][1 << 21];
static _Alignas(128) volatile long counts[2];
static pthread_barrier_t gate;

static void *scatter(void *number)
{
    unsigned noise = 1;
    for (int phase = 0; phase < 2; phase++) {
        for (int i = 0; i < 2000000; i++) {
            noise = noise * 1103515245 + 12345;
            scattered[(long)number][noise >> 11] = 1;
            counts[(long)number] = i;
        }
        for (int i = 0; i < 10; i++)
            pthread_barrier_wait(&gate);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&gate, NULL, 2);
    pthread_create(&thread, NULL, scatter, (void *)1);
    scatter(NULL);
    return pthread_join(thread, NULL);
}
