// Every thread that uses a contended line is named, also when two others have kept each other busy.
// The threads run one after another, through a pipe that orders nothing that is watched.
//
// RUN: %linewise cc --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log | FileCheck %s
//
// CHECK:      false sharing in counts
// CHECK-NEXT: fields a, b, c
// CHECK:      up to {{29[0-9],[0-9]+|300,000}} transfers
// CHECK:      put alignas(128) on b, c.
#include <pthread.h>
#include <unistd.h>

static _Alignas(64) struct counts {
    volatile long a, b, c;
} counts;
static int token[2];

static void *count(void *own)
{
    char byte;
    if (read(token[0], &byte, 1) != 1)
        _exit(1);
    for (int i = 0; i < 100000; i++)
        ++*(volatile long *)own;
    if (write(token[1], "", 1) != 1)
        _exit(1);
    return NULL;
}

int main(void)
{
    volatile long *own[] = {&counts.a, &counts.b, &counts.c};
    pthread_t threads[3];
    if (pipe(token) || write(token[1], "", 1) != 1)
        return 1;
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, count, (void *)own[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}
