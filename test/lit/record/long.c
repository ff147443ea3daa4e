// A long path with many writes at computed addresses stays in terms of the state on entry.
//
// RUN: rm -rf %t && mkdir %t && cd %t && %record -O1 -g %s -o count && %linewise run ./count
// RUN: %linewise distill run.lwlog --max-memory 200M
// RUN: %linewise show --all tally.distillate | FileCheck %s --implicit-check-not=changed
// CHECK: tally: 1 path from 1 recorded call, not exhaustive
// CHECK: w 2 counts + 2*{{.*}}text[2047]
// CHECK: a read sees the write that it saw in the recorded call

#include <string.h>

unsigned long copy[2048];
unsigned short counts[256];

LINEWISE_ENTRY void tally(const unsigned long *text)
{
    memcpy(copy, text, sizeof copy);
    for (size_t i = 0; i < sizeof copy / sizeof *copy; i++)
        counts[((volatile unsigned long *)copy)[i] % 256]++;
}

int main(void)
{
    static unsigned long text[sizeof copy / sizeof *copy];
    for (size_t i = 0; i < sizeof text / sizeof *text; i++)
        text[i] = i * i % 251;
    tally(text);
    return 0;
}
