// What a repeat looks like, and which loops get one.
//
// RUN: %clang -O1 -fno-unroll-loops -g -c %s -o %t.o
// DEFINE: %{distill} = %linewise distill %t.o -o %t.d --function

struct node {
    long key;
    struct node *next;
};

// RUN: %{distill} sum && %linewise show %t.d | FileCheck %s --check-prefix=SUM
// SUM: sum: 2 paths, complete
// SUM-NEXT: without a repeat
// SUM-NEXT: {{[0-9]+}} + {{[0-9]+}}*n instructions and 1 + n accesses on path 2
// SUM: repeat n - 1 times
// SUM: r 8 a + 8*k a[k]
// RUN: %linewise verify %t.d | FileCheck %s --check-prefix=TRIPS
// TRIPS: verified at trip counts 0, 1, 2, 3, 17
long sum(const long *a, unsigned long n)
{
    long total = 0;
    for (unsigned long i = 0; i < n; i++)
        total += a[i];
    return total;
}

// A count that is known needs no repeat, and neither does a search of a few elements.
// RUN: %{distill} sum --assume 'n == 100' | FileCheck %s -DPATHS=1 --implicit-check-not='a repeat'
// RUN: %{distill} find --assume 'n <= 8' | FileCheck %s -DPATHS=17 --implicit-check-not='a repeat'
// RUN: %{distill} find --assume 'n <= 8' --loops always | FileCheck %s -DPATHS=4
// RUN: %{distill} find --assume 'n <= 100' | FileCheck %s -DPATHS=4
// RUN: %{distill} find --assume 'n <= 100' --loops unroll | FileCheck %s -DPATHS=201
// CHECK: : [[PATHS]] path{{s?}}, complete
long find(const long *a, unsigned long n, long key)
{
    for (unsigned long i = 0; i < n; i++)
        if (a[i] == key)
            return (long)i;
    return -1;
}

// The paths after a repeat are those that some input takes: a walk that stops at once has not moved.
// RUN: %{distill} stays && %linewise show %t.d | FileCheck %s --check-prefix=STAYS
// RUN: %linewise verify %t.d
// STAYS: repeat
// STAYS-NOT: trap
long stays(volatile struct node *head)
{
    volatile struct node *node = head;
    volatile long steps = 0;
    for (; node->key; node = node->next)
        steps++;
    if (!steps && node != head)
        __builtin_trap();
    return steps;
}

// The last node may be the first, whose key is then the one that was written. That case is kept.
// RUN: %{distill} last && %linewise show %t.d | FileCheck %s --check-prefix=LAST
// RUN: %linewise verify %t.d --samples 20
// LAST: if head->next == NULL
// LAST: repeat from k = 0, v = head->next
long last(struct node *head, const long *table)
{
    struct node *node = head;
    while (node->next)
        node = node->next;
    node->key = 7;
    return table[head->key];
}

// The same goes for an element that is read again.
// RUN: %exits 3 %{distill} again --max-trips 4 | FileCheck %s --check-prefix=AGAIN
// AGAIN: loop budget spent (not summarised: what it walks is written under another name)
long again(struct node **nodes, unsigned long n)
{
    for (unsigned long i = 0; i < n; i++)
        nodes[i]->key = 0;
    return nodes[3]->key;
}

// A path that only a longer run takes is found.
// RUN: %{distill} many_set && %linewise verify %t.d | FileCheck %s --check-prefix=MANY
// MANY: verified at trip count{{s?}} {{[1-9][0-9]}}
void many_set(const unsigned char *flags, unsigned long n, volatile int *alarm)
{
    unsigned long set = 0;
    for (unsigned long i = 0; i < n; i++)
        set += flags[i] & 1;
    if (set >= 12)
        *alarm = 1;
}

// Globals in two sections stay apart while trips are planned.
// RUN: %{distill} two_sections && %linewise verify %t.d | FileCheck %s --check-prefix=TRIPS
long in_bss, in_data = 1;

void two_sections(volatile char *bytes, unsigned long n)
{
    if (in_bss == 3 && in_data == 5)
        for (unsigned long i = 0; i < n; i++)
            bytes[i] = 0;
}

// Other loops are unrolled to the budget, and say why.
// DEFINE: %{stops} = %exits 3 %linewise distill %t.o -o %t.d --max-trips 4 --function
// RUN: %{stops} writes_then_tests | FileCheck %s --check-prefix=WRITES
// WRITES: loop budget spent (not summarised: what it writes decides a branch or an address)
long writes_then_tests(long *a, unsigned long n, const long *table)
{
    for (unsigned long i = 0; i < n; i++)
        a[i] = (long)i;
    return table[a[2]];
}

// RUN: %{stops} shifts | FileCheck %s --check-prefix=SHIFTS
// SHIFTS: loop budget spent (not summarised: only arithmetic ends it)
// RUN: %{distill} shifts | FileCheck %s -DPATHS=9
void shifts(unsigned char bits, volatile int *count)
{
    for (; bits; bits >>= 1)
        ++*count;
}

// RUN: %{stops} two_inside | FileCheck %s --check-prefix=INNER
// INNER: loop budget spent (not summarised: it has an inner loop, or too many branches)
//
// A bound on any line of its own body counts the trips of a loop that has no condition.
// RUN: echo 'bound show.c:%(line+11) to 2' > %t.guide
// RUN: %{distill} two_inside --guide %t.guide | FileCheck %s --check-prefix=BOUND
// BOUND: paths, complete
// RUN: %linewise verify %t.d
void two_inside(const volatile char *text, volatile int *words)
{
    for (;;) {
        while (*text == ' ')
            text++;
        if (!*text)
            return;
        ++*words;
        while (*text > ' ')
            text++;
    }
}

// RUN: %exits 2 %{distill} sum --loops some 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: --loops takes summarise, always or unroll, not 'some'
