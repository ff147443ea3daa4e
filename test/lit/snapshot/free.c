// --free gives the paths that the process would take with other values in the named places, and
// --expand those next to its own, whatever has to change.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -g %s -o program
// DEFINE: %{distill} = %linewise distill --snapshot -o out

// The program tries every value itself, and prints how many different paths it saw.
// RUN: ./program > seen
// RUN: %{distill} --function route --free 'packet->bytes[0:2]' -- ./program >> seen
// RUN: FileCheck %s --check-prefix=ALL < seen
// RUN: %linewise verify out
// ALL: natively: [[#COUNT:]] paths
// ALL: route: [[#COUNT]] paths, not exhaustive

// The handlers are those in the heap.
// RUN: %linewise show out | FileCheck %s --check-prefix=TARGETS
// TARGETS-DAG: == accept_it
// TARGETS-DAG: == drop_it

// What is not free stays: with the first byte as it is, only the class of the second matters.
// RUN: %{distill} --function route --free 'packet->bytes[1]' -- ./program \
// RUN:   | FileCheck %s -DCOUNT=2
// RUN: %{distill} --function route --free 'packet->bytes[1]' --assume 'packet->bytes[1] < 48' \
// RUN:   -- ./program | FileCheck %s -DCOUNT=1
// CHECK: : [[COUNT]] path{{s?}}, not exhaustive

// A pointer is null or what it was.
// RUN: %{distill} --function route --free packet -- ./program | FileCheck %s -DCOUNT=2
// RUN: %{distill} --function route --free 'packet->trace' -- ./program | FileCheck %s -DCOUNT=2
// RUN: %linewise verify out

// A state that the solver makes up keeps its index inside the array.
// RUN: %{distill} --function pick --free index -- ./program | FileCheck %s -DCOUNT=3
// RUN: %linewise verify out

// Too many values to try is not complete.
// RUN: %exits 3 %{distill} --function count_up --free limit --max-trips 8 --loops unroll \
// RUN:   -- ./program | FileCheck %s --check-prefix=MANY
// MANY: incomplete: the freed values have too many trips
// RUN: %{distill} --function count_up --free limit --assume 'limit <= 5' --loops unroll \
// RUN:   -- ./program | FileCheck %s -DCOUNT=6

// RUN: %{distill} --function route --expand -- ./program
// RUN: %linewise verify out
// RUN: %linewise show out --format json | FileCheck %s --check-prefix=EXPAND
// EXPAND-DAG: "condition": "packet == NULL"
// EXPAND-DAG: packet->trace == NULL
// EXPAND-DAG: packet->trace != NULL

// What a neighbour need not change is as it was, so its calls still have their targets.
// RUN: %linewise show out --format json | FileCheck %s --check-prefix=NEAR
// NEAR: "condition": "{{.*}}trace == NULL{{.*}}handle == accept_it"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

struct packet {
    unsigned char bytes[2];
    volatile int *trace;
};

struct rule {
    struct rule *next;
    int port;
    void (*handle)(void);
};

/* Each step of a path leaves its mark. */
static volatile unsigned signature;
#define STEP(number) (signature = signature * 31 + (number))

static void accept_it(void)
{
    STEP(1);
}

static void drop_it(void)
{
    STEP(2);
}

__attribute__((noinline)) void route(struct rule **buckets, const struct packet *packet)
{
    if (!packet)
        return;
    if (packet->trace)
        *packet->trace = 1;
    if (isdigit(packet->bytes[1]))
        STEP(3);
    struct rule *rule = buckets[packet->bytes[0] % 8];
    if (rule && (STEP(4), rule->port != packet->bytes[0]))
        rule = (STEP(5), rule->next);
    if (rule)
        rule->handle();
}

int table[20] = {[17] = 1};

__attribute__((noinline)) void pick(unsigned long index)
{
    if (index * 2654435761U >> 3 > 5000000000 && table[index])
        STEP(6);
}

__attribute__((noinline)) void count_up(unsigned long limit)
{
    for (unsigned long i = 0; i < limit; i++)
        STEP(7);
}

int main(void)
{
    static struct rule *buckets[8], rules[12];
    for (int i = 0; i < 12; i++) {
        int port = 7 * i * i % 250;
        rules[i] = (struct rule){buckets[port % 8], port, i % 3 ? accept_it : drop_it};
        buckets[port % 8] = &rules[i];
    }
    unsigned seen[64], count = 0;
    for (int value = 0; value < 1 << 16; value++) {
        int trace;
        signature = 0;
        route(buckets, &(struct packet){{value, value >> 8}, &trace});
        unsigned place = 0;
        while (place < count && seen[place] != signature)
            place++;
        seen[place] = signature;
        count += place == count;
        if (!value) {
            pick(count);
            count_up(count);
        }
    }
    printf("natively: %u paths\n", count);
    return 0;
}
