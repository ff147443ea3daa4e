/* One dot product, three ways: `dot local`, `dot shared` and `dot permuted`. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifndef N
#define N 1000000
#endif
#ifndef THREADS
#define THREADS 4
#endif

static int v1[N], v2[N];
static volatile int psum[THREADS]; /* or the optimiser would mend the second way by itself */

#define EACH_OWN(i, id)                                                                            \
    for (long i = N * (long)(id) / THREADS; i < N * ((long)(id) + 1) / THREADS; i++)

static void *local(void *id)
{
    int sum = 0;
    EACH_OWN (i, id)
        sum += v1[i] * v2[i];
    psum[(long)id] = sum;
    return NULL;
}

static void *shared(void *id)
{
    EACH_OWN (i, id)
        psum[(long)id] += v1[i] * v2[i];
    return NULL;
}

static long permute(long i)
{
    return i * 7919 % N;
}

static void *permuted(void *id)
{
    int sum = 0;
    EACH_OWN (i, id)
        sum += v1[permute(i)] * v2[permute(i)];
    psum[(long)id] = sum;
    return NULL;
}

int main(int argc, char **argv)
{
    const char *way = argc == 2 ? argv[1] : "";
    void *(*work)(void *) = strcmp(way, "local") == 0      ? local
                            : strcmp(way, "shared") == 0   ? shared
                            : strcmp(way, "permuted") == 0 ? permuted
                                                           : NULL;
    if (!work) {
        fputs("usage: dot local|shared|permuted\n", stderr);
        return 2;
    }
    for (int i = 0; i < N; i++) {
        v1[i] = i % 7;
        v2[i] = i % 5;
    }
    pthread_t threads[THREADS];
    for (long id = 0; id < THREADS; id++)
        pthread_create(&threads[id], NULL, work, (void *)id);
    int total = 0;
    for (long id = 0; id < THREADS; id++) {
        pthread_join(threads[id], NULL);
        total += psum[id];
    }
    printf("%d\n", total);
    return 0;
}
