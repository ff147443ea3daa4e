/* Threads that use one line, or neighbouring ones, and do not share it falsely. */
#include "scenario.h"

#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    TURNS = 6
};

static alignas(64) volatile long counts[8];

static void *count(void *number)
{
    EACH_ROUND
        counts[(long)number]++;
    return NULL;
}

static void joined(void)
{
    for (long i = 0; i < TURNS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count, (void *)i);
        pthread_join(thread, NULL);
        count((void *)7);
    }
}

static pthread_barrier_t gate;

static void *count_between_barriers(void *number)
{
    for (long turn = 0; turn < TURNS; turn++) {
        if (turn % 2 == (long)number)
            count(number);
        pthread_barrier_wait(&gate);
    }
    return NULL;
}

static void barrier(void)
{
    pthread_barrier_init(&gate, NULL, 2);
    together(2, count_between_barriers);
}

static alignas(128) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long whose_turn, waiting;

/* A turn is handed only to a thread that waits for it. */
static void *count_when_signalled(void *number)
{
    pthread_mutex_lock(&mutex);
    for (long turn = (long)number; turn < TURNS; turn += 2) {
        for (waiting++; whose_turn != turn;)
            pthread_cond_wait(&changed, &mutex);
        waiting--;
        pthread_mutex_unlock(&mutex);
        count(number);
        for (pthread_mutex_lock(&mutex); !waiting && turn + 1 < TURNS; pthread_mutex_lock(&mutex))
            pthread_mutex_unlock(&mutex), sched_yield();
        whose_turn++;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void condition(void)
{
    together(2, count_when_signalled);
}

typedef struct relay {
    pthread_mutex_t mutex;
    pthread_cond_t passed;
    long holder;
} relay;

__attribute__((noinline)) static void count_in_relay(relay *shared, long number)
{
    usleep(number * 20000); /* so that it has passed by now, and nobody waits */
    pthread_mutex_lock(&shared->mutex);
    while (shared->holder != number)
        pthread_cond_wait(&shared->passed, &shared->mutex);
    pthread_mutex_unlock(&shared->mutex);
    count((void *)number);
    pthread_mutex_lock(&shared->mutex);
    shared->holder++;
    pthread_cond_broadcast(&shared->passed);
    pthread_mutex_unlock(&shared->mutex);
}

static relay *volatile race = &(relay){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void *count_late(void *number)
{
    count_in_relay(race, (long)number);
    return NULL;
}

static void late(void)
{
    together(3, count_late);
}

static sem_t turns[2];

static void *count_when_posted(void *number)
{
    for (long turn = 0; turn < TURNS / 2; turn++) {
        sem_wait(&turns[(long)number]);
        count(number);
        sem_post(&turns[!number]);
    }
    return NULL;
}

static void semaphore(void)
{
    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    together(2, count_when_posted);
}

static void *count_under_lock(void *number)
{
    for (long turn = 0; turn < TURNS / 2; turn++) {
        pthread_mutex_lock(&mutex);
        count(number);
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

static void locked(void)
{
    together(2, count_under_lock);
}

static alignas(128) atomic_long baton;

static void *count_with_baton(void *number)
{
    for (long turn = (long)number; turn < TURNS; turn += 2) {
        while (atomic_load(&baton) != turn)
            sched_yield();
        count(number);
        atomic_store(&baton, turn + 1);
    }
    return NULL;
}

static void spinning(void)
{
    together(2, count_with_baton);
}

/* Nothing but the allocator orders the two uses of the block. */
static void *use_and_free(void *number)
{
    static void *_Atomic handed;
    static atomic_long done;
    if (!number) {
        volatile long *block = malloc(64);
        EACH_ROUND
            block[2]++;
        atomic_store_explicit(&handed, (void *)block, memory_order_relaxed);
        while (!atomic_load_explicit(&done, memory_order_relaxed))
            sched_yield();
        return NULL;
    }
    void *old;
    while (!(old = atomic_load_explicit(&handed, memory_order_relaxed)))
        sched_yield();
    free(malloc(1)); /* so that this thread has a cache of free blocks */
    volatile long address = (long)old;
    free(old);
    volatile long *block = malloc(64);
    if ((long)block != address)
        abort();
    EACH_ROUND
        block[3]++;
    free((void *)block);
    atomic_store_explicit(&done, 1, memory_order_relaxed);
    return NULL;
}

static void reused(void)
{
    together(2, use_and_free);
}

static void *read_own(void *number)
{
    long sum = 0;
    EACH_ROUND
        sum += counts[(long)number];
    return (void *)sum;
}

static void readers(void)
{
    together(4, read_own);
}

static void *count_privately(void *number)
{
    volatile long own = 0;
    EACH_ROUND
        if (++own % 10000 == 0)
            counts[(long)number] = own;
    return NULL;
}

static void seldom(void)
{
    together(4, count_privately);
}

static void *fill_part(void *number)
{
    static volatile int parts[4][20001];
    for (long pass = 0; pass < rounds / 20001; pass++)
        for (int i = 0; i < 20001; i++)
            parts[(long)number][i]++;
    return NULL;
}

static void partitioned(void)
{
    rounds *= 5;
    together(4, fill_part);
}

static alignas(64) struct {
    atomic_long total;
    long limit;
} common;

static void *add_to_total(void *unused)
{
    EACH_ROUND
        atomic_fetch_add(&common.total, 1 + *(volatile long *)&common.limit);
    return unused;
}

static void truly(void)
{
    together(3, add_to_total);
}

/* The block of two is aligned only by luck. */
struct sums {
    volatile long first, others[6], last;
};

static struct sums *halves;

static void *sum_up(void *number)
{
    struct sums *own = &halves[(long)number];
    EACH_ROUND {
        own->first++;
        own->last++;
    }
    return NULL;
}

static void lucky(void)
{
    do
        halves = malloc(2 * sizeof *halves);
    while ((long)halves % 64);
    together(2, sum_up);
}

static alignas(128) struct {
    alignas(64) volatile long value;
} padded[2];

static void *count_padded(void *number)
{
    EACH_ROUND
        padded[(long)number].value++;
    return NULL;
}

static void pairs(void)
{
    together(2, count_padded);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"joined", joined},
        {"barrier", barrier},
        {"condition", condition},
        {"semaphore", semaphore},
        {"locked", locked},
        {"spinning", spinning},
        {"reused", reused},
        {"readers", readers},
        {"seldom", seldom},
        {"partitioned", partitioned},
        {"truly", truly},
        {"lucky", lucky},
        {"pairs", pairs},
        {"late", late},
        {NULL, NULL},
    };
    return play(scenarios, argc, argv);
}
