// Addresses that a thread reserves and never uses take none of the runtime's memory either.
//
// RUN: %linewise cc --mode=sharing -O2 %s -o %t && %linewise run -o %t.log -- %t
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

static void *reserve(void *unused)
{
    return mmap(unused, (size_t)64 << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static long peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

int main(void)
{
    long before = peak_megabytes();
    pthread_t thread;
    void *reserved;
    pthread_create(&thread, NULL, reserve, NULL);
    pthread_join(thread, &reserved);
    return reserved == MAP_FAILED || peak_megabytes() - before > 100;
}
