// Globals and heap blocks lie in their lines as they do in the plain build.
//
// RUN: %clang -O2 %s -o %t && %t > %t.plain
// RUN: %linewise cc --mode=sharing -O2 %s -o %t && %linewise run -o %t.log -- %t | diff %t.plain -
// RUN: %linewise cc --mode=cache -O2 %s -o %t && %linewise run -o %t.log -- %t | diff %t.plain -
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int first = 1, second = 2;
static char flag;
static long zeroed[3];

static void show(const void *object)
{
    printf("%lu\n", (uintptr_t)object % 4096);
}

static void *allocate(void *unused)
{
    void *block = malloc(40);
    show(block);
    free(block);
    return unused;
}

int main(void)
{
    void *blocks[] = {malloc(8), malloc(8), calloc(3, 100), malloc(8)};
    for (int i = 0; i < 4; i++)
        show(blocks[i]);
    printf("%lu %lu %lu %lu\n", (uintptr_t)&first % 128, (uintptr_t)&second % 128,
           (uintptr_t)&flag % 128, (uintptr_t)zeroed % 128);
    pthread_t thread;
    pthread_create(&thread, NULL, allocate, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 4; i++)
        free(blocks[i]);
}
