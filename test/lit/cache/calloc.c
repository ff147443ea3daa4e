// The optimiser turns malloc and memset into a call of calloc that has no attributes. Its block is
// still an object, or a thread that got the same memory later would seem to share it.
//
// RUN: %linewise cc --mode=cache -O2 -g %s -o %t
// RUN: %linewise run -o %t.lwlog -- %t
// RUN: %linewise report %t.lwlog | FileCheck %s
#include <stdlib.h>
#include <string.h>

int main(void)
{
    // CHECK: calloc at calloc.c:
    char *block = malloc(1 << 20);
    memset(block, 0, 1 << 20);
    for (int i = 0; i < 1 << 20; i++)
        ((volatile char *)block)[i]++;
    free(block);
    return 0;
}
