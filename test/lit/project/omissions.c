// Every projector says what a distillate lacks: the accesses of code that was not recorded, and the
// calls that were dropped.
//
// RUN: %linewise cc --mode=record --entry=touch -O2 -g %s -o %t
// RUN: %linewise run -o %t.lwlog -- %t
// RUN: %linewise distill %t.lwlog --function touch -o %t.distillate
// RUN: %linewise scale %t.distillate --symbol item | FileCheck %s
// RUN: %linewise hitmiss %t.distillate | FileCheck %s
// RUN: %linewise layout %t.distillate --type item | FileCheck %s
// RUN: %linewise diff %t.distillate %t.distillate --budget 0 | FileCheck %s
// CHECK: Not counted: what getpid touched, which was not recorded.
//
// RUN: %linewise run -o %t.lwlog -- %t with a long call
// RUN: %exits 3 %linewise scale %t.lwlog --function touch --symbol item \
// RUN:   | FileCheck %s --check-prefix=DROPPED
// DROPPED: Incomplete: 1 call was dropped
#include <unistd.h>

struct item {
    long owner, uses;
};

__attribute__((noinline)) void touch(volatile struct item *item, long count)
{
    item->owner = getpid();
    while (count--)
        item->uses++;
}

int main(int argc, char **argv)
{
    static struct item item;
    touch(&item, 1);
    if (argc > 1)
        touch(&item, 1 << 22);
    return 0;
}
