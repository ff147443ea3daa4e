/* A program's arguments are a case and a number of calls. It prints the CPU nanoseconds that each
 * call took, and a checksum of their results. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* In main(): if `name` is the case, evaluates `call` for each number `i`. */
#define CASE(name, call)                                                                           \
    if (argc == 3 && strcmp(argv[1], name) == 0) {                                                 \
        uint64_t calls = strtoull(argv[2], NULL, 10), sum = 0;                                     \
        double start = cpu_nanoseconds();                                                          \
        for (uint64_t i = 0; i < calls; i++)                                                       \
            sum += (uint64_t)(call);                                                               \
        printf("%f %lu\n", (cpu_nanoseconds() - start) / (double)calls, sum);                      \
        return 0;                                                                                  \
    }
