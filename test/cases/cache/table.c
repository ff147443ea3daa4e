/* A server's table of connections in two forms, and a driver for Cachegrind and for the clock.
 *
 *     table FORM POPULARITY CONNECTIONS CALLS
 *
 * touches every connection once, settles, makes CALLS more calls, and prints their nanoseconds. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST = 1 << 21
};

struct connection {
    uint64_t sequence;
    char peer[64];
    uint64_t bytes;
    char certificate[112];
    uint64_t packets;
};

struct connection in_array[MOST];
struct connection *on_heap[MOST];

static inline uint64_t receive(struct connection *connection, uint64_t length)
{
    connection->bytes += length;
    connection->packets++;
    return connection->sequence += length;
}

__attribute__((noinline)) uint64_t array(uint32_t id, uint64_t length)
{
    return receive(&in_array[id % MOST], length);
}

__attribute__((noinline)) uint64_t heap(uint32_t id, uint64_t length)
{
    return receive(on_heap[id % MOST], length);
}

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Zipf's law with an exponent of 1, by rejection from a continuous curve: no table to cache. */
static uint32_t next_popular(uint32_t count)
{
    for (;;) {
        double rank = floor(pow(count + 1.0, (double)(next_random() >> 11) * 0x1p-53));
        if ((double)(next_random() >> 11) * 0x1p-53 * rank * log1p(1 / rank) <= M_LN2)
            return (uint32_t)rank - 1;
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* Each id waits for the call before it, so that misses do not overlap. */
static void run(uint64_t (*call)(uint32_t, uint64_t), char popularity, uint32_t count, long calls)
{
    uint64_t last = 0;
    for (long i = 0; i < calls; i++) {
        uint32_t id = popularity == 'z'   ? next_popular(count)
                      : popularity == 'c' ? (uint32_t)(i % count)
                                          : (uint32_t)((next_random() >> 32) * count >> 32);
        last = call(id + (uint32_t)(last >> 63), 1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    uint64_t (*call)(uint32_t, uint64_t) = strcmp(argv[1], "heap") == 0 ? heap : array;
    uint32_t count = (uint32_t)strtoul(argv[3], NULL, 10);
    long calls = strtol(argv[4], NULL, 10);
    for (uint32_t id = 0; call == heap && id < count; id++)
        on_heap[id] = calloc(1, sizeof **on_heap);
    run(call, 'c', count, count);
    run(call, *argv[2], count, 4L * count);
    double start = now();
    run(call, *argv[2], count, calls);
    printf("%.0f\n", now() - start);
    return 0;
}
