// --expand finds the paths next to the recorded ones, and its inputs do take them: a run with those
// inputs records every one.
//
// RUN: rm -rf %t && mkdir %t && cd %t && %record -O2 -g %s -o route
// RUN: echo 80 100 | %linewise run ./route
// RUN: %paths run.lwlog --expand | FileCheck %s
// CHECK: route: 4 paths from 1 recorded call
// CHECK-DAG: never taken
// CHECK-DAG: for example port = 443
// CHECK-DAG: w 4 counts + 12
//
// RUN: %linewise show shown.distillate --format json > expanded.json
// RUN: %python %S/Inputs/inputs.py port length < expanded.json | %linewise run ./route
// RUN: %linewise distill run.lwlog && %linewise merge route.distillate shown.distillate
// RUN: %linewise show merged.distillate | FileCheck %s --check-prefix=TAKEN --implicit-check-not=never
// TAKEN: route: 4 paths from 5 recorded calls

// A neighbour need not stay in a loop for as long as its first inputs would have it.
// RUN: %linewise run ./route 1000000 < /dev/null && %linewise distill run.lwlog --expand

#include <stdio.h>
#include <stdlib.h>

volatile int counts[4];

LINEWISE_ENTRY void route(unsigned port, unsigned length)
{
    if (port == 443) {
        counts[0] = 1;
        return;
    }
    if (length * 7 + port == 9999) {
        counts[1] = counts[0];
        return;
    }
    if (length > 1500)
        counts[3] = counts[2];
}

LINEWISE_ENTRY void drain(int is_open, unsigned left)
{
    for (; is_open && left; left -= 1 + counts[0] % 2)
        counts[1] = 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        drain(0, (unsigned)atoi(argv[1]));
    for (unsigned port, length; scanf("%u %u", &port, &length) == 2;)
        route(port, length);
    return 0;
}
