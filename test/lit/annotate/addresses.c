// Addresses are sums over arguments, globals, earlier loads and loop counters, in the source's names.
// RUN: %clang -fplugin=%plugin -O1 -g -S -emit-llvm %s -o - | FileCheck %s

struct node {
    long key;
    struct node *next;
    char name[16];
};

struct node pool[64];
_Thread_local int counters[8];
int *allocate(void);

// CHECK: !{!"global", i32 0, !"r", !"pool + 32*i + 8", !"8"}
struct node *global(unsigned long i)
{
    return pool[i].next;
}

// CHECK: !{!"signed_index", i32 0, !"w", !"p + 4*i - 8", !"4"}
void signed_index(int *p, int i)
{
    (p + i)[-2] = 1;
}

// CHECK: !{!"chase", i32 0, !"r", !"node + 8", !"8"}
// CHECK: !{!"chase", i32 1, !"r", !"load0(node + 8) + 8", !"8"}
// CHECK: !{!"chase", i32 2, !"r", !"load1(load0(node + 8) + 8) + 19", !"1"}
char chase(struct node *node)
{
    return node->next->next->name[3];
}

// CHECK: !{!"masked", i32 0, !"r", !"pool + 32*(hash & 0x3f)", !"8"}
long masked(unsigned long hash)
{
    return pool[hash % 64].key;
}

// CHECK: !{!"gather", i32 0, !"r", !"index + 2*i", !"2"}
// CHECK: !{!"gather", i32 1, !"r", !"table + 8*load0(index + 2*i)", !"8"}
long gather(const long *table, const unsigned short *index, int n)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += table[index[i]];
    return sum;
}

// A list has no closed form, so the address is the variable that walks it.
// CHECK: !{!"walk", i32 0, !"r", !"at", !"8"}
// CHECK: !{!"walk", i32 1, !"r", !"at + 8", !"8"}
long walk(struct node *head)
{
    long sum = 0;
    for (struct node *at = head; at; at = at->next)
        sum += at->key;
    return sum;
}

// CHECK: !{!"per_thread", i32 0, !"r", !"counters + 4*i", !"4"}
int per_thread(unsigned long i)
{
    return counters[i];
}

// CHECK: !{!"result", i32 0, !"w", !"allocate() + 12", !"4"}
void result(void)
{
    allocate()[3] = 1;
}
