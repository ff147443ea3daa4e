/* `mini PROGRAM VARIANT SIZE THREADS STEPS` runs one mini-program for about STEPS steps. With no
 * arguments it lists the runs to train on, each as its class and then the first four of those. */
#include "mini.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    /* Scattered accesses do harm only in an array that outgrows the first cache and TLB. */
    LEAST_SCATTERED_SIZE = 1 << 18
};

static const program *const families[] = {sequential_programs, parallel_programs,
                                          cooperating_programs};
static const char *const variant_names[VARIANTS] = {"plain", "packed", "random", "strided", "both"};
static const char *const classes[VARIANTS] = {"good", "bad-fs", "bad-ma", "bad-ma", "bad-fs"};
static const size_t sizes[] = {1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 19, 1 << 20};
static const size_t thread_counts[] = {1, 2, 3, 6, 12};

static _Alignas(LINE_PAIR) volatile long slots[MOST_THREADS * LINE_PAIR / sizeof(long)];
static _Alignas(LINE_PAIR) pthread_barrier_t barrier;
static const program *chosen;

static bool is_packed(variant way)
{
    return way == PACKED || way == BOTH;
}

volatile long *own_slot(const job *my)
{
    return &slots[is_packed(my->variant) ? my->id : my->id * LINE_PAIR / sizeof(long)];
}

void meet(void)
{
    pthread_barrier_wait(&barrier);
}

size_t side_of(const job *my)
{
    size_t side = 1;
    while (4 * side * side <= my->size)
        side *= 2;
    return side;
}

static void list_runs(const program *one, variant way)
{
    for (const size_t *size = sizes; size < sizes + COUNT(sizes); size++) {
        for (size_t i = 0; i < COUNT(thread_counts); i++) {
            size_t threads = thread_counts[i];
            if (threads >= one->least_threads && threads <= one->most_threads &&
                (!is_packed(way) || threads > 1) && (way < RANDOM || *size >= LEAST_SCATTERED_SIZE))
                printf("%s %s %s %zu %zu\n", classes[way], one->name, variant_names[way], *size,
                       threads);
        }
    }
}

static int list_all(void)
{
    for (size_t i = 0; i < COUNT(families); i++)
        for (const program *one = families[i]; one->name; one++)
            for (variant way = PLAIN; way < VARIANTS; way++)
                if (way == PLAIN || one->variants & WITH(way))
                    list_runs(one, way);
    return EXIT_SUCCESS;
}

static const program *program_named(const char *name)
{
    for (size_t i = 0; i < COUNT(families); i++)
        for (const program *one = families[i]; one->name; one++)
            if (strcmp(one->name, name) == 0)
                return one;
    return NULL;
}

static int *new_array(size_t size)
{
    int *array = aligned_alloc(LINE_PAIR, size * sizeof *array);
    if (!array)
        abort();
    for (size_t i = 0; i < size; i++)
        array[i] = (int)(i & 7);
    return array;
}

static void *start(void *given)
{
    job my = *(const job *)given;
    chosen->work(&my);
    return NULL;
}

static void run_threads(job all)
{
    pthread_t threads[MOST_THREADS];
    job jobs[MOST_THREADS];
    pthread_barrier_init(&barrier, NULL, (unsigned)all.threads);
    for (size_t id = 0; id < all.threads; id++) {
        jobs[id] = all;
        jobs[id].id = id;
        jobs[id].begin = all.size * id / all.threads;
        jobs[id].end = all.size * (id + 1) / all.threads;
        if (all.threads == 1)
            start(&jobs[id]);
        else if (pthread_create(&threads[id], NULL, start, &jobs[id]) != 0)
            abort();
    }
    for (size_t id = 0; all.threads > 1 && id < all.threads; id++)
        pthread_join(threads[id], NULL);
}

static int usage(void)
{
    fputs("usage: mini [PROGRAM VARIANT SIZE THREADS STEPS]\n", stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return list_all();
    if (argc != 6 || !(chosen = program_named(argv[1])))
        return usage();
    job all = {.size = strtoul(argv[3], NULL, 10), .threads = strtoul(argv[4], NULL, 10)};
    while (all.variant < VARIANTS && strcmp(argv[2], variant_names[all.variant]) != 0)
        all.variant++;
    if (all.variant == VARIANTS || all.size < sizes[0] || all.size & (all.size - 1) ||
        all.threads < chosen->least_threads || all.threads > chosen->most_threads)
        return usage();
    size_t steps = strtoul(argv[5], NULL, 10) / chosen->step_cost;
    all.passes = steps > all.size ? steps / all.size : 1;
    all.a = chosen->arrays > 0 ? new_array(all.size) : NULL;
    all.b = chosen->arrays > 1 ? new_array(all.size) : NULL;
    all.c = chosen->arrays > 2 ? new_array(all.size) : NULL;
    run_threads(all);
    return EXIT_SUCCESS;
}
