/* Threads that share lines falsely. -DFIXED makes the change that the report suggests for each. */
#include "scenario.h"

#ifdef FIXED
#define APART alignas(128)
#define ALLOCATE(size) aligned_alloc(128, ((size) + 127) / 128 * 128)
#else
#define APART
#define ALLOCATE(size) malloc(size)
#endif

#ifdef FIXED
static struct {
    APART volatile long value;
} counts[MOST_THREADS];
#define COUNT(i) counts[i].value
#else
static alignas(64) volatile long counts[MOST_THREADS];
#define COUNT(i) counts[i]
#endif

static void *count(void *number)
{
    EACH_ROUND
        COUNT((long)number)++;
    return NULL;
}

static void array(void)
{
    together(2, count);
}

static void crowd(void)
{
    rounds /= 50;
    together(300, count);
}

static struct traffic {
    volatile long sent;
    APART volatile long received;
} traffic __attribute__((aligned(64)));

static void *send_or_receive(void *receives)
{
    EACH_ROUND
        receives ? traffic.received++ : traffic.sent++;
    return NULL;
}

static void members(void)
{
    together(2, send_or_receive);
}

static struct service {
    volatile long limit;
    APART atomic_long served;
} service __attribute__((aligned(64)));

static void *serve_or_check(void *serves)
{
    long sum = 0;
    EACH_ROUND {
        if (serves)
            atomic_fetch_add(&service.served, 1);
        for (int i = 0; !serves && i < 8; i++)
            sum += service.limit;
    }
    return (void *)sum;
}

static void reader(void)
{
    together(2, serve_or_check);
}

/* Explicit values keep them in the order of the source. */
alignas(64) APART volatile long produced = 1;
APART volatile long consumed = 1;

static void *produce_or_consume(void *consumes)
{
    EACH_ROUND
        consumes ? consumed++ : produced++;
    return NULL;
}

static void globals(void)
{
    together(2, produce_or_consume);
}

typedef struct worker {
    APART volatile int hits;
    volatile int misses;
} worker;

static worker *workers[2];

static void *look_up(void *number)
{
    worker *self = workers[(long)number];
    EACH_ROUND {
        self->hits++;
        self->misses++;
    }
    return NULL;
}

static void heap(void)
{
    worker *both = ALLOCATE(2 * sizeof *both);
    workers[0] = both;
    workers[1] = both + 1;
    together(2, look_up);
    free(both);
}

/* Of three of malloc's smallest blocks, two are in one line. */
static void blocks(void)
{
    worker *three[3];
    for (int i = 0; i < 3; i++)
        three[i] = ALLOCATE(sizeof(worker));
    int first = (long)three[0] / 64 != (long)three[1] / 64;
    workers[0] = three[first];
    workers[1] = three[first + 1];
    together(2, look_up);
    for (int i = 0; i < 3; i++)
        free(three[i]);
}

static void stack(void)
{
    alignas(16) APART worker crew[2] = {{0}};
    workers[0] = &crew[0];
    workers[1] = &crew[1];
    together(2, look_up);
    workers[0] = workers[1] = NULL;
}

static struct mailbox {
    APART char text[24];
} mailboxes[2] __attribute__((aligned(64)));

static void *post(void *number)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    EACH_ROUND
        memcpy(mailboxes[(long)number].text, letters, 9 + round % 15);
    return (void *)(long)mailboxes[(long)number].text[0];
}

static void copies(void)
{
    together(2, post);
}

static struct bucket {
    APART pthread_spinlock_t lock;
} buckets[2] __attribute__((aligned(64)));

static void *lock_own(void *number)
{
    pthread_spinlock_t *own = &buckets[(long)number].lock;
    pthread_spin_init(own, PTHREAD_PROCESS_PRIVATE);
    EACH_ROUND {
        pthread_spin_lock(own);
        pthread_spin_unlock(own);
    }
    return NULL;
}

static void locks(void)
{
    together(2, lock_own);
}

enum {
    CELLS = 1024
};

static atomic_int cells[CELLS];

static void *update_cells(void *number)
{
    for (long pass = 0; pass < rounds / (CELLS / 2); pass++) {
#ifdef FIXED
        for (long i = (long)number * CELLS / 2; i < ((long)number + 1) * CELLS / 2; i++)
#else
        for (long i = (long)number; i < CELLS; i += 2)
#endif
            atomic_fetch_add_explicit(&cells[i], 1, memory_order_relaxed);
    }
    return NULL;
}

static void interleaved(void)
{
    together(2, update_cells);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        {"array", array},     {"crowd", crowd}, {"members", members},         {"reader", reader},
        {"globals", globals}, {"heap", heap},   {"blocks", blocks},           {"stack", stack},
        {"copies", copies},   {"locks", locks}, {"interleaved", interleaved}, {NULL, NULL},
    };
    return play(scenarios, argc, argv);
}
