/* The main() of a workload: PROGRAM THREADS ROUNDS. Each thread does all the rounds. With one
 * thread none is started, since glibc's malloc is faster in a process that has never had a second.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 64
};

static long work(long rounds);

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

static void *start(void *rounds)
{
    return (void *)work((long)rounds);
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: PROGRAM THREADS ROUNDS");
    long count = strtol(argv[1], NULL, 10), rounds = strtol(argv[2], NULL, 10);
    require(count >= 1 && count <= MAX_THREADS, "the number of threads is from 1 to 64");
    pthread_t threads[MAX_THREADS];
    for (long i = 1; i < count; i++)
        require(pthread_create(&threads[i], NULL, start, (void *)rounds) == 0, "no thread");
    long result = work(rounds);
    for (long i = 1; i < count; i++) {
        void *other;
        pthread_join(threads[i], &other);
        require((long)other == result, "the threads disagree");
    }
    printf("%ld\n", result);
    return 0;
}
