/* The mini-programs that `linewise train` builds and runs. Each does one job in several ways. */
#ifndef LINEWISE_TRAIN_PROGRAMS_MINI_H
#define LINEWISE_TRAIN_PROGRAMS_MINI_H

#include <stddef.h>

enum {
    MOST_THREADS = 16,
    STRIDE = 64,     /* elements: a few lines, and a 16th of a page */
    LINE_PAIR = 128, /* some processors fetch lines in pairs */
};

typedef enum variant {
    PLAIN,   /* good */
    PACKED,  /* bad-fs: what one thread writes shares a line with what another uses */
    RANDOM,  /* bad-ma */
    STRIDED, /* bad-ma */
    BOTH,    /* PACKED and RANDOM, which is bad-fs: that fault is the easier to mend */
    VARIANTS
} variant;

#define WITH(variant) (1U << (variant))

/* What a thread is told. */
typedef struct job {
    variant variant;
    size_t size; /* the elements of an array, or the steps of a pass: a power of two */
    size_t passes;
    size_t threads, id;
    size_t begin, end; /* its block of the elements */
    int *a, *b, *c;    /* as many arrays as the program asks for, filled with small numbers */
} job;

typedef struct program {
    const char *name;
    void (*work)(const job *my); /* in each thread */
    unsigned arrays;
    unsigned variants; /* besides PLAIN */
    size_t least_threads, most_threads;
    size_t step_cost; /* if a step is much slower than an addition, it takes fewer by this factor */
} program;

/* Each ends with a program that has no name. */
extern const program sequential_programs[], parallel_programs[], cooperating_programs[];

/* The thread's own number: next to the others' if PACKED or BOTH, and else alone in its lines. It
 * is volatile so that it stays in memory at every level of optimisation. */
volatile long *own_slot(const job *my);

/* Waits for all the threads. */
void meet(void);

/* The side of the largest square matrix that an array holds. */
size_t side_of(const job *my);

/* The element that a pass which is out of order visits at step i. It visits each once. */
static inline size_t scattered(const job *my, size_t i)
{
    if (my->variant != STRIDED)
        return i * 2654435761U & (my->size - 1);
    return (i * STRIDE & (my->size - 1)) + (i * STRIDE >> __builtin_ctzl(my->size));
}

/* For an index into a table: the whole array if out of order, else a 32nd of it, which at the most
 * outgrows the first cache but not the second. */
static inline size_t table_mask(const job *my)
{
    return (my->variant >= RANDOM ? my->size : my->size / 32) - 1;
}

/* A step of a hash: work that touches no memory. */
#define MIX(hash) (((hash) ^ (hash) >> 31) * 0x94d049bb133111eb)

#define EACH_PASS(my) for (size_t pass = 0; pass < (my)->passes; pass++)
#define EACH_OWN(i, my) for (size_t i = (my)->begin, end_ = (my)->end; i < end_; i++)

#endif
