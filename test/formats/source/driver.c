/* Runs the sample library: `driver ROUNDS`. With -1, both threads call `lookup` instead. */
#include <pthread.h>
#include <stdlib.h>

void work(void);
long lookup(unsigned slot);
void bump(int side, long rounds);

static long rounds;

long audit(long bytes)
{
    return bytes;
}

void absent(void)
{
}

static void *other_side(void *unused)
{
    for (unsigned slot = 0; rounds < 0 && slot < 10; slot++)
        lookup(slot);
    bump(1, rounds);
    return unused;
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    work();
    pthread_t thread;
    if (pthread_create(&thread, NULL, other_side, NULL) != 0)
        return 1;
    bump(0, rounds);
    return pthread_join(thread, NULL);
}
