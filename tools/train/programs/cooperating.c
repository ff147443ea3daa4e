/* Programs whose threads truly share data, or hand it over. Lines move between their caches, but
 * no padding would stop that, so the plain runs are good. Without them a tree takes any traffic
 * between caches for false sharing. */
#include "mini.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    BLOCK = 1024, /* the elements that are handed over at a time */
    SLOTS = 4,    /* the blocks that may wait */
};

static _Alignas(LINE_PAIR) pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* These take so long over a step that the size sets only how much work lies between two. */
static size_t own_steps(const job *my)
{
    return my->passes * 1024 / my->threads + 4096;
}

static unsigned long work_alone(const job *my, unsigned long hash)
{
    for (size_t left = my->size >> 14; left; left /= 2)
        hash = MIX(hash) + 1;
    return hash;
}

static void count_under_mutex(const job *my)
{
    static _Alignas(LINE_PAIR) volatile unsigned long count, sum;
    for (size_t i = own_steps(my); i; i--) {
        unsigned long hash = work_alone(my, i);
        pthread_mutex_lock(&mutex);
        count++;
        sum += hash;
        pthread_mutex_unlock(&mutex);
    }
}

static void add_under_spinlock(unsigned long number)
{
    static _Alignas(LINE_PAIR) atomic_flag lock = ATOMIC_FLAG_INIT;
    static _Alignas(LINE_PAIR) volatile unsigned long bins[32];
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
        sched_yield();
    bins[number % 32]++;
    atomic_flag_clear_explicit(&lock, memory_order_release);
}

static void count_under_spinlock(const job *my)
{
    for (size_t i = own_steps(my); i; i--)
        add_under_spinlock(work_alone(my, i));
}

/* True sharing beside accesses that may be bad. */
static void count_table_entries(const job *my)
{
    size_t mask = table_mask(my);
    unsigned long sum = 0;
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            sum += (unsigned long)my->a[(i * 69069 + pass) & mask];
            if (i % 2 == 0)
                add_under_spinlock(sum);
        }
    }
}

/* The first thread keeps changing a record that the others read. */
static unsigned long use_record(const job *my, unsigned long number)
{
    static _Alignas(LINE_PAIR) pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    static _Alignas(LINE_PAIR) volatile unsigned long record[4];
    if (my->id == 0)
        pthread_rwlock_wrlock(&lock);
    else
        pthread_rwlock_rdlock(&lock);
    for (size_t field = 0; field < 4; field++)
        number = my->id == 0 ? (record[field] = number) : number + record[field];
    pthread_rwlock_unlock(&lock);
    return number;
}

static void read_under_rwlock(const job *my)
{
    for (size_t i = own_steps(my); i; i--)
        use_record(my, work_alone(my, i));
}

static void publish_table_entries(const job *my)
{
    size_t mask = table_mask(my);
    unsigned long sum = 0;
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            sum += (unsigned long)my->a[(i * 48271 + pass) & mask];
            if (i % 4 == 0)
                sum = use_record(my, sum);
        }
    }
}

/* The lock is a compare-and-swap in the line of the stack that it guards. */
static void push_and_pop(const job *my)
{
    static _Alignas(LINE_PAIR) struct {
        atomic_int is_held;
        unsigned depth, items[MOST_THREADS];
    } stack;
    for (size_t i = own_steps(my) & ~(size_t)1; i; i--) {
        unsigned long hash = work_alone(my, i);
        for (int was = 0; !atomic_compare_exchange_weak(&stack.is_held, &was, 1); was = 0)
            sched_yield();
        if (i % 2 == 0)
            stack.items[stack.depth++] = (unsigned)hash;
        else
            *own_slot(my) = stack.items[--stack.depth];
        atomic_store_explicit(&stack.is_held, 0, memory_order_release);
    }
}

static void take_tickets(const job *my)
{
    static _Alignas(LINE_PAIR) atomic_ulong next;
    unsigned long sum = 0;
    for (size_t i = own_steps(my); i; i--)
        sum += work_alone(my, atomic_fetch_add_explicit(&next, 1, memory_order_relaxed));
    *own_slot(my) = (long)sum;
}

static void add_by_exchange(const job *my)
{
    static _Alignas(LINE_PAIR) atomic_ulong total;
    for (size_t i = own_steps(my); i; i--) {
        unsigned long hash = work_alone(my, i), seen = atomic_load(&total);
        while (!atomic_compare_exchange_weak(&total, &seen, seen + hash))
            continue;
    }
}

/* Each thread is a stage that changes a block in place and passes it on. */
static void pass_blocks(const job *my)
{
    static pthread_cond_t moved = PTHREAD_COND_INITIALIZER;
    static size_t done[MOST_THREADS];
    size_t before = (my->id + my->threads - 1) % my->threads, lead = my->id == 0 ? SLOTS : 0;
    for (size_t block = 0; block < my->passes * my->size / BLOCK / my->threads; block++) {
        pthread_mutex_lock(&mutex);
        while (done[before] + lead <= block)
            pthread_cond_wait(&moved, &mutex);
        pthread_mutex_unlock(&mutex);
        int *items = my->a + block * BLOCK % my->size;
        for (size_t i = 0; i < BLOCK; i++)
            items[i] ^= (int)block;
        pthread_mutex_lock(&mutex);
        done[my->id]++;
        pthread_cond_broadcast(&moved);
        pthread_mutex_unlock(&mutex);
    }
}

/* A producer and a consumer, with a ring and no lock. */
static void pass_items(const job *my, size_t capacity, size_t count)
{
    static struct {
        _Alignas(LINE_PAIR) atomic_size_t count;
    } done[2];
    size_t lead = my->id == 0 ? capacity : 0, limit = lead;
    long sum = 0;
    for (size_t i = 0; i < count; i++) {
        while (i == limit && i == (limit = atomic_load(&done[!my->id].count) + lead))
            sched_yield();
        if (my->id == 0)
            my->a[i & (capacity - 1)] = (int)i;
        else
            sum += my->a[i & (capacity - 1)];
        atomic_store_explicit(&done[my->id].count, i + 1, memory_order_release);
    }
    *own_slot(my) = sum;
}

static void pass_by_long_ring(const job *my)
{
    pass_items(my, my->size, my->passes * my->size);
}

/* Both threads stay on the same few lines. */
static void pass_by_short_ring(const job *my)
{
    pass_items(my, 32, my->passes * my->size / 4);
}

/* One item at a time, through a slot that both threads keep returning to. */
static void pass_by_mailbox(const job *my)
{
    static _Alignas(LINE_PAIR) atomic_size_t turn;
    static _Alignas(LINE_PAIR) unsigned long letter[2];
    for (size_t i = 0; i < 2048; i++) {
        unsigned long hash = work_alone(my, i);
        while (atomic_load_explicit(&turn, memory_order_acquire) % 2 != my->id)
            sched_yield();
        letter[my->id] = letter[!my->id] + hash;
        atomic_store_explicit(&turn, my->id + 1, memory_order_release);
    }
}

/* Threads draw blocks from a common counter. Synchronising does not excuse false sharing. */
static void draw_blocks(const job *my)
{
    static _Alignas(LINE_PAIR) atomic_size_t next;
    volatile long *sum = own_slot(my);
    for (size_t left = my->passes * my->size / BLOCK / my->threads; left; left--) {
        const int *items = my->a + atomic_fetch_add(&next, BLOCK) % my->size;
        for (size_t i = 0; i < BLOCK; i++)
            *sum += items[i];
    }
}

/* Each thread writes its block, and after a barrier reads its neighbour's. */
static void exchange_blocks(const job *my)
{
    job next = *my;
    next.begin = my->end % my->size;
    next.end = my->size * ((my->id + 1) % my->threads + 1) / my->threads;
    EACH_PASS (my) {
        EACH_OWN (i, my)
            my->a[i] = (int)pass;
        meet();
        int sum = 0;
        EACH_OWN (i, &next)
            sum ^= my->a[i];
        *own_slot(my) = sum;
        meet();
    }
}

/* Only the lines at the ends of a block are shared. */
static void relax_stencil(const job *my)
{
    EACH_PASS (my) {
        const int *from = pass % 2 ? my->b : my->a;
        int *to = pass % 2 ? my->a : my->b;
        size_t end = my->end - (my->end == my->size);
        for (size_t i = my->begin + !my->begin; i < end; i++)
            to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
        meet();
    }
}

/* The counters are neighbours, but only one thread works at a time. */
static void take_turns(const job *my)
{
    static _Alignas(LINE_PAIR) volatile long counts[MOST_THREADS];
    for (size_t turn = 0; turn < my->threads; turn++) {
        if (turn == my->id)
            EACH_PASS (my)
                EACH_OWN (i, my)
                    counts[my->id]++;
        meet();
    }
}

/* All read one table, which none writes. */
static void look_up(const job *my)
{
    size_t mask = table_mask(my);
    long sum = 0;
    EACH_PASS (my)
        EACH_OWN (i, my)
            sum += my->a[(i * 2654435761U + pass) & mask];
    *own_slot(my) = sum;
}

const program cooperating_programs[] = {
    {"mutex", count_under_mutex, 0, 0, 2, 6, 16},
    {"spinlock", count_under_spinlock, 0, 0, 2, 6, 16},
    {"entries", count_table_entries, 1, WITH(RANDOM), 2, 6, 2},
    {"rwlock", read_under_rwlock, 0, 0, 2, 6, 16},
    {"publish", publish_table_entries, 1, WITH(RANDOM), 2, 3, 2},
    {"stack", push_and_pop, 0, 0, 2, 6, 16},
    {"tickets", take_tickets, 0, 0, 2, 6, 16},
    {"exchange", add_by_exchange, 0, 0, 2, 6, 16},
    {"pipeline", pass_blocks, 1, 0, 2, 6, 1},
    {"ring", pass_by_long_ring, 1, 0, 2, 2, 4},
    {"queue", pass_by_short_ring, 1, 0, 2, 2, 4},
    {"mailbox", pass_by_mailbox, 0, 0, 2, 2, 1},
    {"dynamic", draw_blocks, 1, WITH(PACKED), 2, 6, 1},
    {"handover", exchange_blocks, 1, 0, 2, 6, 2},
    {"stencil", relax_stencil, 2, 0, 2, 6, 2},
    {"turns", take_turns, 0, 0, 2, 6, 1},
    {"lookup", look_up, 1, WITH(RANDOM), 2, 6, 1},
    {0},
};
