/* Two threads, each with a counter of its own, in one cache line. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    PACKETS = 1000000
};

static struct stats {
    atomic_long sent, received;
} stats;

static void *receive(void *unused)
{
    for (int i = 0; i < PACKETS; i++)
        stats.received++;
    return unused;
}

int main(void)
{
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive, NULL);
    for (int i = 0; i < PACKETS; i++)
        stats.sent++;
    pthread_join(receiver, NULL);
    printf("%ld sent, %ld received\n", stats.sent, stats.received);
}
