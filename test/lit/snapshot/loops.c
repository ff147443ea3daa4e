// A loop on the path of a snapshot is one repeat, whatever its real length, unless the real state
// is one that the summary is not for.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -g %s -o program
// DEFINE: %{distill} = %linewise distill --snapshot
// RUN: %{distill} --function find -o short -- ./program 3
// RUN: %{distill} --function find -o long -- ./program 3000
// RUN: %linewise show short | FileCheck %s -DTRIPS=2
// RUN: %linewise show long | FileCheck %s -DTRIPS=2999
// RUN: %linewise verify long
// CHECK:     repeat from k = 0
// CHECK-NOT: repeat from
// CHECK:     when v->visit == visit
// CHECK:     for example {{.*}}k = [[TRIPS]],

// So the two are one path.
// RUN: %linewise merge short long -o both | grep 'find: 1 path'

// RUN: %linewise distill --loops unroll --snapshot --function find -- ./program 3
// RUN: %linewise show find.distillate | FileCheck %s --check-prefix=UNROLLED
// UNROLLED: list->next->next->visit

// The walk reads a key that was written through another pointer. A summary would miss that, and
// go on to the end of the list.
// RUN: %{distill} --function plant_and_find -- ./program 5
// RUN: %linewise show plant_and_find.distillate | FileCheck %s --check-prefix=PLANTED
// RUN: %linewise verify plant_and_find.distillate
// PLANTED-NOT: repeat from
// PLANTED:     when list->next->next->visit == visit

// What a loop has written decides a branch.
// RUN: %{distill} --function fill -- ./program 50
// RUN: %linewise show fill.distillate | FileCheck %s --check-prefix=FILLED
// FILLED: path 1: return

// A walk round a ring never ends.
// RUN: %exits 3 %{distill} --function find --max-steps 10000 -- ./program 3 ring \
// RUN:   | FileCheck %s --check-prefix=RING
// RING: instruction budget spent

// All the trip counts of a freed key share the repeat.
// RUN: %{distill} --function find --free key -- ./program 20 | FileCheck %s --check-prefix=FREE
// RUN: %linewise show find.distillate | grep -c 'repeat from' | grep -x 1
// RUN: %linewise verify find.distillate
// FREE: find: 2 paths

// The witness holds what each trip read, since no search would find a text with the right hash.
// RUN: %{distill} --function greet -- ./program 3
// RUN: %linewise show greet.distillate | FileCheck %s --check-prefix=HASHED
// RUN: %linewise verify greet.distillate | grep 'verified at trip count 4[0-9]'
// HASHED: repeat from
#include <stdlib.h>

struct node {
    struct node *next;
    long key;
    void (*visit)(struct node *);
};

static void visit(struct node *node)
{
    node->key++;
}

__attribute__((noinline)) void find(struct node *list, long key)
{
    for (; list; list = list->next) {
        if (list->key == key) {
            list->visit(list);
            return;
        }
    }
}

__attribute__((noinline)) void plant_and_find(struct node *list, long *place, long key)
{
    *place = key;
    find(list, key);
}

__attribute__((noinline)) void fill(volatile char *bytes, long count)
{
    for (long i = 0; i < count; i++)
        bytes[i] = (char)i;
    if (bytes[count - 1] != 49)
        __builtin_trap();
}

__attribute__((noinline)) unsigned long hash_of(const char *text)
{
    unsigned long hash = 1;
    for (; *text; text++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)*text) * 0x9e3779b97f4a7c15;
    return hash;
}

__attribute__((noinline)) void greet(const char *text)
{
    if (hash_of(text) != 0x9b54bcf4b3913016)
        __builtin_trap();
}

int main(int count, char **words)
{
    char text[] = "the quick brown fox jumps over the lazy dog";
    greet(text);
    long length = strtol(words[1], NULL, 10);
    struct node *nodes = calloc(length, sizeof *nodes);
    for (long i = 0; i < length; i++)
        nodes[i] = (struct node){i + 1 < length ? &nodes[i + 1] : NULL, 10 * i, visit};
    nodes[length - 1].next = count > 2 ? nodes : NULL;
    find(nodes, count > 2 ? -1 : 10 * (length - 1));
    plant_and_find(nodes, &nodes[2].key, -5);
    fill((char *)nodes, length);
    free(nodes);
    return 0;
}
