/* The main() of a set of threaded scenarios: PROGRAM SCENARIO [ROUNDS]. */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 512
};

typedef struct scenario {
    const char *name;
    void (*run)(void);
} scenario;

static long rounds = 200000;

#define EACH_ROUND for (long round = 0, last = rounds; round < last; round++)

/* Each thread gets its number, from 0. */
static void together(long count, void *(*work)(void *))
{
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
            abort();
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static int play(const scenario *scenarios, int argc, char **argv)
{
    if (argc > 2)
        rounds = strtol(argv[2], NULL, 10);
    for (; scenarios->name; scenarios++) {
        if (argc < 2) {
            puts(scenarios->name);
        } else if (strcmp(argv[1], scenarios->name) == 0) {
            scenarios->run();
            return 0;
        }
    }
    return argc > 1;
}
