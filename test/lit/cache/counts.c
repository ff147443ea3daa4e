// Counts that can be worked out by hand, by line, function, object and field.
//
// RUN: %linewise cc --mode=cache -O2 -g %s -o %t
// RUN: %linewise run --cache L1d=32K:8,LL=1M:16 -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
// RUN: %linewise report %t.log --format cachegrind > %t.out && cg_annotate %t.out \
// RUN:   | FileCheck %s --check-prefix=ANNOTATED
// RUN: %exits 2 %linewise run --cache L1d=33K:8 -- %t
#include <stddef.h>
#include <sys/mman.h>

enum {
    NODES = 4096, // 256 KB: more than L1d, and less than LL
    SIZE = NODES * 64,
    ACCESS = PROT_READ | PROT_WRITE,
    PASSES = 10
};

struct node {
    volatile long key, value;
    char rest[48];
};

static _Alignas(64) volatile char small[4096];

// CHECK: Cache: {{.*}}L1d=32K:8,LL=1M:16
// CHECK: 122,880 41,024 33.4% 4,160 in all, in 1 thread
// CHECK: source line
// CHECK-NEXT: 40,960 40,960 100.0% 4,096 counts.c:[[#@LINE+5]] in walk
// ANNOTATED: 40,960{{.*}} 40,960{{.*}} 4,096{{.*}}counts.c:walk
__attribute__((noinline)) static void walk(struct node *nodes)
{
    for (int i = 0; i < NODES; i++) {
        long key = nodes[i].key;
        nodes[i].value = key;
    }
}

int main(void)
{
    // CHECK: function
    // CHECK-NEXT: 81,920 40,960 50.0% 4,096 walk
    // CHECK-NEXT: 40,960 64 0.2% 64 main
    // CHECK: object
    // CHECK-NEXT: 81,920 40,960 50.0% 4,096 mmap at counts.c:[[#@LINE+5]]
    // CHECK-NEXT: 40,960 64 0.2% 64 small
    // CHECK: field
    // CHECK-NEXT: 40,960 40,960 100.0% 4,096 struct node.key
    // CHECK-NEXT: 40,960 0 0.0% 0 struct node.value
    struct node *nodes = mmap(NULL, SIZE, ACCESS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int pass = 0; pass < PASSES; pass++)
        walk(nodes);
    for (int i = 0; i < PASSES * (int)sizeof small; i++)
        small[i % sizeof small] = 1;
}
