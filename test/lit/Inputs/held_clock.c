/* A library to preload in tests of time-outs. The monotonic clock stands still until the file
 * `hanging` exists, so only a program that has said that it hangs can run out of time, however slow
 * the machine is. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    BILLION = 1000000000
};

/* The programs that this one starts keep the real clock. */
__attribute__((constructor)) static void begin(void)
{
    unsetenv("LD_PRELOAD");
    remove("hanging");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static long start;
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock != CLOCK_MONOTONIC)
        return status;
    long now = time->tv_sec * BILLION + time->tv_nsec;
    if (!start && access("hanging", F_OK) == 0)
        start = now;
    long passed = start ? now - start : 0;
    *time = (struct timespec){1 + passed / BILLION, passed % BILLION};
    return status;
}
