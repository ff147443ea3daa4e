// Seeded random allocations, checked against the program's own books. With one thread every figure
// is exact. With four, which free each other's blocks, the peak may be 16 KiB a thread too high.
//
// RUN: %linewise cc --with=alloc -O2 %s -o %t
// DEFINE: %{compare} = %python %S/Inputs/books.py %linewise %t.log %t.books
// RUN: %linewise run -o %t.log -- %t 1 >%t.books && %{compare} 0
// RUN: %linewise run -o %t.log -- %t 4 >%t.books && %{compare} 65536
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SLOTS = 3000,
    SITES = 3,
};

static struct {
    void *block;
    long size;
    int site;
} slots[SLOTS];
static struct {
    long calls, bytes, live, blocks, peak;
} books[SITES];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void step(unsigned *seed)
{
    __typeof__(*slots) *slot = &slots[rand_r(seed) % SLOTS];
    if (slot->block) {
        books[slot->site].live -= slot->size;
        books[slot->site].blocks--;
    }
    int site = rand_r(seed) % (SITES + 1);
    long size = 1 + rand_r(seed) % (rand_r(seed) % 200 ? 100 : 200000);
    if (site != 2)
        free(slot->block);
    slot->block = site == 0   ? malloc(size)
                  : site == 1 ? calloc(size, 1)
                  : site == 2 ? realloc(slot->block, size)
                              : NULL;
    if (!slot->block)
        return;
    slot->site = site;
    slot->size = size;
    books[site].calls++;
    books[site].blocks++;
    books[site].bytes += size;
    if ((books[site].live += size) > books[site].peak)
        books[site].peak = books[site].live;
}

static void *work(void *start)
{
    unsigned seed = (unsigned)(size_t)start;
    for (int i = 0; i < 100000; i++) {
        pthread_mutex_lock(&mutex);
        step(&seed);
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"malloc", "calloc", "realloc"};
    pthread_t threads[4];
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < count; i++)
            pthread_create(&threads[i], NULL, work, (void *)(4 * round + i));
        for (size_t i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
    for (int site = 0; site < SITES; site++)
        printf("%s %ld %ld %ld %ld %ld\n", names[site], books[site].calls, books[site].bytes,
               books[site].live, books[site].blocks, books[site].peak);
}
