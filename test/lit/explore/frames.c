// A write with an unknown index can reach each element of the local array that it is for.
//
// DEFINE: %{f} =
// DEFINE: %{one} = %linewise distill %t.o --function %{f} -o %t.d > /dev/null && \
// DEFINE:   %linewise verify %t.d && %linewise show %t.d --all | FileCheck %s
// CHECK: &reached
//
// RUN: %clang -O2 -g -c %s -o %t.o
// REDEFINE: %{f} = either
// RUN: %{one}
// REDEFINE: %{f} = after_call
// RUN: %{one}
//
// RUN: %gcc -O2 -g -c %s -o %t.o
// REDEFINE: %{f} = downwards
// RUN: %{one}
// REDEFINE: %{f} = variable_length
// RUN: %{one}

volatile int reached;

__attribute__((noinline)) void set(volatile int *array, long i)
{
    array[i] = 1;
}

static void check(const volatile int *element)
{
    if (*element)
        reached = 1;
}

void either(int which, long i)
{
    volatile int first[8], second[8];
    first[3] = second[3] = 0;
    set(which ? first : second, i);
    if (second[3])
        return;
    check(&first[3]);
}

void after_call(long i)
{
    volatile int array[16];
    set(array, 0);
    array[3] = 0;
    array[i - 5] = 1;
    check(&array[3]);
}

void downwards(int count)
{
    int array[16], other[16];
    set(other, 0);
    array[3] = 0;
    for (int i = count; i > 0; i--)
        ((volatile int *)array)[i - 1] = 1;
    check(&array[3]);
}

void variable_length(unsigned count, unsigned i)
{
    volatile int array[count % 64 + 8];
    array[3] = 0;
    set(array, i % 8);
    check(&array[3]);
}
