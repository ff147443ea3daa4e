// Every projector weighs paths by how often a recorded run took them.
//
// RUN: %linewise cc --mode=record --entry=touch -O2 -g %s -o %t
// RUN: %linewise run -o %t.lwlog -- %t
// RUN: %linewise distill %t.lwlog --function touch -o %t.distillate
//
// RUN: %linewise hitmiss %t.distillate | FileCheck %s --check-prefixes=CHECK,HITMISS
// CHECK:   touch (ir level): 2 paths, weighted as recorded
// HITMISS: mean 2.2 1.1
// RUN: %linewise layout %t.lwlog --function touch --type item | FileCheck %s --check-prefixes=CHECK,LAYOUT
// LAYOUT:  line 1 for rare (8 bytes, recorded.c:{{[0-9]+}}), in 10% of calls
// LAYOUT:  1 line instead of 1.1
// RUN: %linewise diff %t.distillate %t.distillate | FileCheck %s --check-prefixes=CHECK,DIFF
// DIFF:    lines 1.1 1.1 0
// RUN: echo 'def project(path): return path.count' > %t.py
// RUN: %linewise project %t.py %t.distillate | FileCheck %s --check-prefixes=CHECK,PROJECT
// PROJECT-DAG: 90% 90
// PROJECT-DAG: 10% 10
// PROJECT:     mean 82
//
// One call can touch a line of several objects.
// RUN: %linewise layout %s --function touch_both --type item | FileCheck %s --check-prefix=BOTH
// BOTH: line 1 for rare (8 bytes, recorded.c:{{[0-9]+}}), in 2.00 objects a call
struct item {
    long common, unused[8], rare;
};

__attribute__((noinline)) void touch(struct item *item, int is_rare)
{
    item->common++;
    if (is_rare)
        item->rare++;
}

void touch_both(struct item *first, struct item *second)
{
    touch(first, 1);
    touch(second, 1);
}

int main(void)
{
    static struct item items[100];
    for (int i = 0; i < 100; i++)
        touch(&items[i], i % 10 == 0);
    return 0;
}
