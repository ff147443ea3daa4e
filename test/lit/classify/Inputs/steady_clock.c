/* A clock that moves only when it is read. The runtime reads it after so much work, so the phases of
 * a run keep their shares of the time, whatever the machine. */
#include <stdatomic.h>
#include <time.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static atomic_long readings;
    (void)clock;
    long milliseconds = ++readings;
    *time = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
    return 0;
}
