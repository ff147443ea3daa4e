// scale counts a short repeat as it does the unrolled loop, and gives a long one a rate.
//
// RUN: %clang -O1 -fno-unroll-loops -g -c %s -o %t.o
// DEFINE: %{scale} = %linewise scale %t.o --format json --function

struct node {
    long key;
    char name[120];
    struct node *next;
};

struct item {
    long weight;
    char rest[88];
};

// 20 longs are 160 bytes, which can touch 4 lines.
// RUN: %{scale} sum --symbol a --assume 'n <= 20' | FileCheck %s --check-prefix=SHORT
// RUN: %{scale} sum --symbol a --assume 'n <= 20' --loops unroll | FileCheck %s --check-prefix=SHORT
// SHORT: "min_lines": 0, "max_lines": 4, "exact": true
// SHORT: "grows": false
//
// RUN: %{scale} sum --symbol n --cache-size 1M | FileCheck %s --check-prefix=SUM
// SUM: "values_that_fit": null
// SUM: "grows": true, "lines_per_trip": 0.125, "trips_that_fit": 131072
// SUM: "repeats": [{"lines_per_trip": 0.125, "table_lines": 0, "trips": "n - 1"}]
// RUN: %linewise scale %t.o --function sum --symbol a --cache-size 1M | FileCheck %s --check-prefix=TEXT
// TEXT: holds {{[0-9]+}} values of a
// TEXT: Each trip of a loop adds up to 0.125 lines, so a 1M cache holds 131072 trips.
// TEXT: loops add up to 0.125*(n - 1)
// RUN: %linewise scale %t.o --function sum --symbol n | FileCheck %s --check-prefix=LENGTH
// LENGTH:      change with n outside its loops
// LENGTH-NEXT: Each trip
long sum(const long *a, unsigned long n)
{
    long total = 0;
    for (unsigned long i = 0; i < n; i++)
        total += a[i];
    return total;
}

// With a stride of 96, every other weight can cross a line. An aligned one cannot.
// RUN: %{scale} weigh --symbol items | FileCheck %s -DRATE=1.5
// RUN: %{scale} weigh --symbol items --assume '(uintptr_t)items %% 8 == 0' | FileCheck %s -DRATE=1
// CHECK: "grows": true, "lines_per_trip": [[RATE]],
long weigh(const struct item *items, unsigned long n)
{
    long total = 0;
    for (unsigned long i = 0; i < n; i++)
        total += items[i].weight;
    return total;
}

// The key decides how far the walk goes. A node has two fields, each of which can cross a line.
// RUN: %{scale} find --symbol key | FileCheck %s -DRATE=4
// RUN: %{scale} find --symbol node | FileCheck %s -DRATE=4
// RUN: %{scale} find --symbol v | FileCheck %s -DRATE=4
// RUN: %{scale} find --symbol unused | FileCheck %s --check-prefix=UNUSED
// UNUSED: "max_lines": 0
// UNUSED: "grows": false
const struct node *find(const struct node *node, long key, long unused)
{
    while (node && node->key != key)
        node = node->next;
    return node;
}

// However many bytes there are, the counts are 1,024 bytes.
// RUN: %{scale} tally --symbol bytes | FileCheck %s --check-prefix=TALLY
// TALLY: "repeats": [{"lines_per_trip": 0.015625, "table_lines": 17,
void tally(unsigned *counts, const unsigned char *bytes, unsigned long n)
{
    for (unsigned long i = 0; i < n; i++)
        counts[bytes[i]]++;
}
