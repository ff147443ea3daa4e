// Planted delays give the right percentiles at the right sites. The program has a clock of its
// own, which only the delays move, so the load on the machine does not matter. With the real clock,
// the percentiles must lie between the delays and what the program measures around the calls.
//
// RUN: %linewise cc --with=latency:delay -O2 -DPLANTED_CLOCK %s -o %t
// RUN: %linewise run -o %t.log -- %t >%t.times
// DEFINE: %{compare} = %python %S/Inputs/percentiles.py %linewise %t.log %t.times
// RUN: %{compare}
// RUN: %linewise report %t.log | FileCheck %s
// RUN: %linewise cc --with=latency:delay -O2 %s -o %t
// RUN: %linewise run -o %t.log -- %t >%t.times && %{compare}
//
// CHECK:      calls total min p50 p90 p99 p99.9 max site
// CHECK-NEXT: 1000 68.1 ms 20.0 us 20.2 us 20.2 us 1.01 ms 1.01 ms 5.00 ms {{.*}} delay in main
// CHECK-NEXT: 955 under 32.8 us ########################################
// CHECK-NEXT: 44 under 1.05 ms ##{{$}}
// CHECK-NEXT: 1 under 8.39 ms #{{$}}
#include <stdio.h>
#include <time.h>

#ifdef PLANTED_CLOCK
static long planted_time;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){planted_time / 1000000000, planted_time % 1000000000};
    return 0;
}
#endif

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void delay(long nanoseconds)
{
#ifdef PLANTED_CLOCK
    planted_time += nanoseconds;
#else
    for (long end = now() + nanoseconds; now() < end;)
        ;
#endif
}

#define DELAY(nanoseconds)                                                                         \
    do {                                                                                           \
        long start = now();                                                                        \
        delay(nanoseconds);                                                                        \
        printf("%d %ld %ld\n", __LINE__, (long)(nanoseconds), now() - start);                      \
    } while (0)

int main(void)
{
    for (int i = 0; i < 1000; i++) {
        DELAY(i == 500 ? 5000000 : i < 44 ? 1000000 : 20000);
        DELAY(i * 50);
    }
}
