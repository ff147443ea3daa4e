// Assumptions speak of parameters, globals, fields and enumerators, and leave only the paths that
// they allow, at both levels.
//
// RUN: %clang -O2 -g -c %s -o %t.o
// RUN: %clang -O2 -g -c -emit-llvm %s -o %t.bc
// DEFINE: %{assume} =
// DEFINE: %{paths} =
// DEFINE: %{distill} = %linewise distill --function receive -o %t.distillate --format json
// DEFINE: %{check} = %{distill} %t.o %{assume} | grep '"path_count": %{paths},' && \
// DEFINE:   %{distill} %t.bc --level ir %{assume} | grep '"path_count": %{paths},'
//
// REDEFINE: %{paths} = 32
// RUN: %{check}
//
// REDEFINE: %{paths} = 16
// REDEFINE: %{assume} = --assume 'length < -5'
// RUN: %{check}
// REDEFINE: %{assume} = --assume 'socket->next == segment->sequence'
// RUN: %{check}
// REDEFINE: %{assume} = --assume 'socket->state == OPEN'
// RUN: %{check}
// REDEFINE: %{assume} = --assume 'segment->urgent'
// RUN: %{check}
// REDEFINE: %{assume} = --assume 'limits[length & 3] == 0'
// RUN: %{check}
//
// REDEFINE: %{paths} = 4
// REDEFINE: %{assume} = --assume 'length == 1 && !limits[1]' --assume '!segment->urgent'
// RUN: %{check}
//
// RUN: %exits 2 %{distill} %t.o --assume 'socket->nxet == 1' 2>&1 | FileCheck %s
// CHECK:      column 9: struct socket has no field 'nxet'; did you mean 'next'?
// CHECK-NEXT: socket->nxet == 1
//
// RUN: %exits 2 %{distill} %t.o --assume 'length > 1' --assume 'length < 1' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NEVER
// NEVER: can never hold
//
// Without debug info there are registers.
// RUN: %clang -O2 -c %s -o %t.plain.o
// RUN: %{distill} %t.plain.o --assume '(int)rdx < -5' | grep '"path_count": 16,'

struct socket {
    enum {
        CLOSED,
        OPEN
    } state;
    unsigned next;
};

struct segment {
    unsigned sequence;
    unsigned char kind : 3, urgent : 1;
};

short limits[4];
volatile int seen[5];

void receive(const struct socket *socket, const struct segment *segment, int length)
{
    if (length < 0)
        seen[0] = 1;
    if (socket->next == segment->sequence)
        seen[1] = 1;
    if (socket->state == OPEN)
        seen[2] = 1;
    if (segment->urgent)
        seen[3] = 1;
    if (limits[length & 3])
        seen[4] = 1;
}
