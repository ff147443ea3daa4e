/* The slow way to a lock: it spins for a while, and then naps between tries. */
#include "spin.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SPINS = 2000,
    NAP_NANOSECONDS = 50000
};

void lw_nap(void)
{
    int saved = errno;
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, NAP_NANOSECONDS}, NULL);
    errno = saved;
}

/* A signal handler that ends in longjmp() can abandon a lock, so in the end we take it anyway. */
void lw_spin_wait(lw_spin *lock)
{
    for (unsigned turn = 0; turn < SPINS + LW_NAPS_OF_PATIENCE; turn++) {
        if (!__atomic_load_n(&lock->is_held, __ATOMIC_RELAXED) && lw_spin_try(lock))
            return;
        if (turn >= SPINS)
            lw_nap();
    }
}
