// A child does not copy its parent's paths, and still counts those that it takes itself.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %linewise cc --mode=record -O1 -g %s -o program && %linewise run -- ./program
// RUN: find . -name 'run.lwlog*' -size +400k | count 1
// RUN: %linewise distill run.lwlog.* | FileCheck %s
// CHECK: sum: 2 paths from 3 recorded calls

#include <sys/wait.h>
#include <unistd.h>

volatile int numbers[1000];

LINEWISE_ENTRY int sum(int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += numbers[i];
    return total;
}

int main(void)
{
    for (int count = 0; count < 1000; count++)
        sum(count);
    if (fork() == 0)
        return sum(999) + sum(999) + sum(2);
    int status;
    return wait(&status) < 0 || status;
}
