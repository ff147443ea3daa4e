// A snapshot follows the path of one real call, with addresses symbolic and function pointers taken
// from the process, however the program was linked.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -g %s -o pie
// RUN: %clang -O2 -g -no-pie -fno-pic %s -o fixed
// RUN: %clang -O2 -g -static %s -o static
// RUN: %gcc -O1 -g -static-pie %s -o static-pie
// DEFINE: %{program} =
// DEFINE: %{check} = %linewise distill --function deliver --snapshot -- ./%{program} && \
// DEFINE:   %linewise verify deliver.distillate && \
// DEFINE:   %linewise show deliver.distillate --format json | FileCheck %s
// REDEFINE: %{program} = static-pie
// RUN: %{check}
// REDEFINE: %{program} = static
// RUN: %{check}
// REDEFINE: %{program} = fixed
// RUN: %{check}
// REDEFINE: %{program} = pie
// RUN: %{check}
// CHECK:      "complete": true
// CHECK-SAME: "exhaustive": false
// CHECK:      "condition": "{{.*}}session->handle == count_bytes
// CHECK-DAG:  "address": "session + 72"
// CHECK-DAG:  "address": "session->totals + 8*{{.*}}kind
// CHECK-NOT:  "condition"

// The same state gives the same path.
// RUN: %linewise show deliver.distillate | grep -v 'for example' > first
// RUN: %linewise distill --function deliver --snapshot --call 1 -- ./pie
// RUN: %linewise show deliver.distillate | grep -v 'for example' | diff first -

// The program's output stays out of the result.
// RUN: %linewise distill --function deliver --snapshot --call 2 --format json -- ./pie 2> err \
// RUN:   | %python -m json.tool > /dev/null
// RUN: grep -x 'between the calls' err
// RUN: %linewise show deliver.distillate | FileCheck %s --check-prefix=SECOND
// SECOND: when session->handle == count_calls
// SECOND: session->calls

// A projector takes the same arguments.
// RUN: %linewise scale --function deliver --symbol session --assume '(long)session % 64 == 0' \
// RUN:   --snapshot -- ./pie | FileCheck %s --check-prefix=SCALE
// SCALE: 3 to 4 cache lines change with session

// Parameters of every class have their real values: otherwise the path would end in the trap.
// RUN: %linewise distill --function classes --snapshot -- ./pie
// RUN: %linewise show classes.distillate | FileCheck %s --check-prefix=CLASSES
// RUN: %linewise verify classes.distillate
// RUN: %linewise distill --function classes --snapshot -- ./static-pie
// RUN: %linewise show classes.distillate | FileCheck %s --check-prefix=CLASSES
// CLASSES: path 1: return

// Without debug info, too.
// RUN: %clang -O2 %s -o bare
// RUN: %linewise verify --function deliver --snapshot -- ./bare
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct session {
    void (*handle)(struct session *, long);
    long *totals;
    long calls;
    char other[48];
    long bytes;
};

static void count_bytes(struct session *session, long size)
{
    session->bytes += size;
}

static void count_calls(struct session *session, long size)
{
    session->calls++;
}

__attribute__((noinline)) static void deliver(struct session *session, unsigned long kind)
{
    session->handle(session, 100);
    session->totals[kind]++;
}

struct pair {
    short low;
    signed char high;
    float weight;
};

__attribute__((noinline)) void classes(signed char a, bool b, struct pair c, double d, long e,
                                       unsigned short f, int g, int h, short i)
{
    if (a != -3 || !b || c.low != -2 || c.high != 7 || c.weight != 1.5F || d != 0.25 ||
        e != 1L << 40 || f != 65535 || g != -1 || h != 8 || i != -9)
        __builtin_trap();
}

int main(int count, char **words)
{
    struct session *session = aligned_alloc(64, 128);
    *session = (struct session){count_bytes, calloc(8, sizeof(long))};
    deliver(session, count);
    puts("between the calls");
    fflush(stdout);
    session->handle = count_calls;
    deliver(session, count + 1);
    classes(-3, true, (struct pair){-2, 7, 1.5F}, 0.25, 1L << 40, 65535, -1, 8, -9);
    free(session->totals);
    free(session);
    return 0;
}
