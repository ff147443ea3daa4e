// A loop that is summarised is no reason to give up, however many paths come after it.
//
// RUN: %clang -O2 -g -c %s -o %t.o
// RUN: %linewise distill %t.o --function mark_last -o %t.distillate | FileCheck %s
// CHECK: mark_last: 131,072 paths, complete

struct node {
    struct node *next;
    volatile long marks[17];
};

void mark_last(struct node *node, unsigned flags)
{
    while (node->next)
        node = node->next;
#pragma clang loop unroll(full)
    for (int i = 0; i < 17; i++)
        if (flags >> i & 1)
            node->marks[i]++;
}
