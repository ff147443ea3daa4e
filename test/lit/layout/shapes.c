// Declarations survive at both levels and from GCC; arrays, lists and embedded structs are counted.
#include <stddef.h>
#include <stdint.h>

// RUN: %linewise layout %s -f use --type odd_t > %t.machine
// RUN: FileCheck %s --check-prefixes=CHECK,ENDS < %t.machine
// RUN: %linewise layout %s -f use --type odd_t --level ir | FileCheck %s
// RUN: %gcc -O2 -g -c %s -o %t.o && %linewise layout %t.o -f use --type odd_t | FileCheck %s
// CHECK:     typedef struct {
// CHECK-NEXT: line 0
// CHECK-NEXT: struct base base;
// CHECK-DAG: volatile uint32_t grid[16][2];
// CHECK-DAG: int (*call)(void *, const char *const *, ...);
// CHECK-DAG: _Atomic int shared;
// CHECK-DAG: enum { BELOW = -1, ABOVE = 200, } side;
// CHECK-DAG: union { int whole; struct { char low : 3; char high : 5; } parts; };
// CHECK-DAG: void (*(*chain[2])(int))(void);
// CHECK-DAG: char apart __attribute__((aligned(16)));
// CHECK:     char tail[];
// CHECK-NEXT: } odd_t;
// ENDS:      Over all the places that its alignment of 16 allows
struct base {
    int kind;
};

typedef struct {
    struct base base;
    volatile uint32_t grid[16][2];
    int (*call)(void *, const char *const *, ...);
    _Atomic int shared;
    enum {
        BELOW = -1,
        ABOVE = 200
    } side;
    union {
        int whole;
        struct {
            char low : 3, high : 5;
        } parts;
    };
    void (*(*chain[2])(int))(void);
    _Alignas(16) char apart;
    char tail[];
} odd_t;

int use(const odd_t *odd)
{
    return odd->base.kind + odd->side + odd->apart;
}

struct ring {
    struct ring *next;
    struct {
        long key, value;
    } slots[64];
    long count;
};

// One slot is one line, whichever it is; a loop can reach them all.
// RUN: %linewise layout %s -f one_slot --type ring | FileCheck %s --check-prefix=ONE
// ONE: a call touches 2.
// RUN: %linewise layout %s -f sweep --type ring --loops summarise --mix 2 \
// RUN:   | FileCheck %s --check-prefix=SWEEP
// SWEEP: a call touches 16.
long one_slot(const volatile struct ring *ring, uint8_t i)
{
    return ring->slots[i % 32].key + ring->slots[i % 32].value + ring->count;
}

long sweep(const struct ring *ring, size_t count)
{
    long sum = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t i = 0; i < count; i++)
        sum += ring->slots[i].key;
    return sum;
}

// Each object on a path counts, and those of a loop count for one trip.
// RUN: %linewise layout %s -f two --type ring | FileCheck %s --check-prefix=TWO
// TWO: In this order a call touches 2 lines instead of 3
// RUN: %linewise layout %s -f total --type ring --loops summarise --mix 2 \
// RUN:   | FileCheck %s --check-prefix=LIST
// LIST: a call touches 2, if each loop makes one trip.
// LIST: In this order a call touches 1 line instead of 2
long two(const struct ring *ring)
{
    return ring->count + ring->next->count;
}

long total(const struct ring *ring)
{
    long sum = 0;
    for (; ring; ring = ring->next)
        sum += ring->count;
    return sum;
}

// Only at the end may an array of one element stand for a longer one.
// RUN: %linewise layout %s -f inner --type single | FileCheck %s --check-prefix=SINGLE
// SINGLE: 0 4 first[] 1
// SINGLE: 4 4+ rest[] 1
struct single {
    int first[1], rest[1];
};

int inner(const struct single *single, size_t i, size_t j)
{
    return single->first[i] + single->rest[j];
}

struct message {
    long id;
    long words[];
};

// A flexible array has no size of ours. Its index finds a line of its own.
// RUN: %linewise layout %s -f one_word --type message | FileCheck %s --check-prefix=OPEN
// OPEN:     a call touches 2.
// OPEN:     8 8+ words[]
// OPEN-NOT: line {{[0-9][0-9]}}
long one_word(const struct message *message, size_t i)
{
    return message->id + message->words[i];
}
