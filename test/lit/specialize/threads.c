// Another thread changes the specialised setting in the middle of a run. The residual code notices
// after the lock or the atomic operation, and has no race that the original lacked.

// RUN: env FLAGS='-O1 -fsanitize=thread' %same -f by_lock --known setting=3 | FileCheck %s
// RUN: env FLAGS='-O1 -fsanitize=thread' %same -f by_atomic --known setting=3 | FileCheck %s
// CHECK: with {{[1-9]}} guard
// CHECK: another thread or a signal handler may change setting, which is checked at each read
// CHECK-NEXT: Try --private setting

// RUN: env FLAGS='-O1 -fsanitize=thread' %same -f if_asked --known setting=3 | \
// RUN:   FileCheck %s --check-prefix=ASKED
// ASKED: in a copy for use among threads

// RUN: %linewise specialize %s -f by_atomic --known setting=3 --private setting -o %t.o | \
// RUN:   FileCheck %s --check-prefix=PRIVATE
// PRIVATE: with 0 guards

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

int setting = 3;
static atomic_int turn;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *change(void *value)
{
    while (atomic_load(&turn) != 1)
        sched_yield();
    pthread_mutex_lock(&lock);
    setting = *(int *)value;
    pthread_mutex_unlock(&lock);
    atomic_store(&turn, 2);
    return NULL;
}

static void let_change(void)
{
    atomic_store(&turn, 1);
    while (atomic_load(&turn) != 2)
        continue;
}

long by_atomic(long rounds)
{
    long sum = 0;
    for (long i = 0; i < rounds; i++) {
        sum += i % setting;
        if (i == rounds / 2)
            let_change();
    }
    return sum;
}

/* The change may come at any time, so the guard on entry must not read the setting. */
long by_lock(long rounds)
{
    for (int seen = 3; seen == 3;) {
        pthread_mutex_lock(&lock);
        seen = setting;
        pthread_mutex_unlock(&lock);
        rounds += seen == 3 ? 0 : seen;
    }
    return rounds;
}

/* Its callers ask only while nothing writes the setting, so the guard on entry must not read it. */
long if_asked(long number)
{
    return number ? 100 / setting + number : 0;
}

static void *change_at_once(void *unused)
{
    setting = 4;
    atomic_store_explicit(&turn, 3, memory_order_relaxed);
    return unused;
}

int main(void)
{
    printf("%ld\n", if_asked(1));
    pthread_t writer;
    pthread_create(&writer, NULL, change_at_once, NULL);
    while (atomic_load_explicit(&turn, memory_order_relaxed) != 3)
        sched_yield();
    printf("%ld\n", if_asked(0));
    pthread_join(writer, NULL);
    printf("%ld\n", if_asked(1));
    for (int first = 1; first >= 0; first--) {
        pthread_t thread;
        int value = 5;
        setting = 3;
        atomic_store(&turn, first);
        pthread_create(&thread, NULL, change, &value);
        printf("%ld\n", first ? by_lock(100) : by_atomic(100));
        pthread_join(thread, NULL);
    }
    return 0;
}
