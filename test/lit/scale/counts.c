// The least and the most lines, for each way in which an address can depend on a symbol.
//
// RUN: %clang -O2 -g -c %s -o %t.o
// RUN: %clang -O2 -g -c -emit-llvm %s -o %t.bc
// DEFINE: %{ask} =
// DEFINE: %{want} =
// DEFINE: %{check} = %linewise scale %t.o %{ask} | grep -F ': %{want} with ' && \
// DEFINE:   %linewise scale %t.bc --level ir %{ask} | grep -F ': %{want} with '
#include <stdint.h>

// The two bytes share a line for some x, and the global has nothing to do with it.
// REDEFINE: %{ask} = --function two_bytes --symbol x
// REDEFINE: %{want} = 1 to 2 cache lines change
// RUN: %{check}
char fixed;
int two_bytes(const char *x)
{
    return fixed + x[16] + x[72];
}

// Each field may cross a line, unless the alignment is known.
// REDEFINE: %{ask} = --function far_fields --symbol p
// REDEFINE: %{want} = 2 to 4 cache lines change
// RUN: %{check}
// REDEFINE: %{ask} = --function far_fields --symbol p --assume '(uintptr_t)p % 8 == 0'
// REDEFINE: %{want} = 2 cache lines change
// RUN: %{check}
long far_fields(const long *p)
{
    return p[0] + p[32];
}

// What is loaded from a place that changes can change too. The load itself can be the symbol.
// REDEFINE: %{ask} = --function through --symbol slot
// REDEFINE: %{want} = 2 cache lines change
// RUN: %{check}
// REDEFINE: %{ask} = --function through --symbol 'owners[slot]'
// REDEFINE: %{want} = 1 cache line changes
// RUN: %{check}
const char *owners[1024];
char through(unsigned long slot)
{
    return *owners[slot];
}

// A path that allows one value has nothing that changes, even through a load.
// REDEFINE: %{ask} = --function through --symbol slot --assume 'slot * 3 == 21'
// REDEFINE: %{want} = no cache line changes
// RUN: %{check}

// An address can change and stay in its line.
// REDEFINE: %{ask} = --function within_a_line --symbol i
// REDEFINE: %{want} = no cache line changes
// RUN: %{check}
_Alignas(64) int small[16];
int within_a_line(unsigned i)
{
    return small[i & 15];
}

// Two indices into one table may meet.
// REDEFINE: %{ask} = --function two_indices --symbol key
// REDEFINE: %{want} = 1 to 2 cache lines change
// RUN: %{check}
int table[256];
int two_indices(unsigned key)
{
    return table[key & 255] + table[key >> 24];
}

// Each of these pairs crosses a line for some i, but never both for the same one.
// REDEFINE: %{ask} = --function out_of_step --symbol i
// REDEFINE: %{want} = 2 to 3 cache lines change
// RUN: %{check}
_Alignas(64) volatile int left[1024], right[1024];
int out_of_step(uint8_t i)
{
    return left[i] + left[i + 1] + right[i + 4] + right[i + 5];
}

// A global is a symbol; an array stands for its place too.
// REDEFINE: %{ask} = --function of_current --symbol current
// REDEFINE: %{want} = 1 cache line changes
// RUN: %{check}
// REDEFINE: %{ask} = --function of_current --symbol table
// RUN: %{check}
unsigned current;
int of_current(void)
{
    return table[current];
}

// A value that the path ties to another input still has many values.
// REDEFINE: %{ask} = --function of_current --symbol current --assume 'current == table[0]'
// RUN: %{check}
