// What a read sees of earlier writes, and what is assumed about pointers and indices.
//
// RUN: %clang -O2 -g -c %s -o %t.o
// DEFINE: %{f} =
// DEFINE: %{check} = %linewise distill %t.o --function %{f} -o %t.d > /dev/null && \
// DEFINE:   %linewise verify %t.d && %linewise show %t.d | FileCheck %s --check-prefix=%{f}

int yes, no, table[16];
static const int constants[4] = {1, 2, 3, 4};

static int choose(int condition)
{
    return condition ? *(volatile int *)&yes : *(volatile int *)&no + 1;
}

// Two indices into one object may be equal.
// REDEFINE: %{f} = indices
// RUN: %{check}
// indices: 2 paths, complete
// indices: assume i < 16 /* in bounds */
// indices: if {{i == j|j == i|i != j|j != i}}
int indices(unsigned i, unsigned j)
{
    table[i] = 1;
    table[j] = 2;
    return choose(table[i] == 1);
}

// Different fields of any two elements never are.
// REDEFINE: %{f} = fields
// RUN: %{check}
// fields: 1 path, complete
int fields(volatile struct { int a, b, c; } * items, unsigned i, unsigned j)
{
    items[i].a = 1;
    items[j].b = 2;
    return choose(items[i].a == 1);
}

// Two reads of one address agree, however it was spelt.
// REDEFINE: %{f} = agree
// RUN: %{check}
// agree: 2 paths, complete
// agree-NOT: &yes
int agree(volatile int *p, unsigned i, unsigned j)
{
    int first = p[i], second = p[j];
    if (i != j)
        return 0;
    __asm__ volatile("");
    return choose(first != second);
}

// Pointers that the path makes equal are one object.
// REDEFINE: %{f} = same
// RUN: %{check}
// same: 2 paths, complete
// same: may overlap
// same-NOT: &no
int same(int *p, int *volatile q)
{
    if (p != q)
        return 0;
    *p = 5;
    return choose(*q == 5);
}

// Otherwise they are assumed to be apart, and a branch that this rules out is a precondition.
// REDEFINE: %{f} = apart
// RUN: %{check}
// apart: 1 path, complete
// apart: assume {{. != .}} /* no overlap */
int apart(int *p, int *q)
{
    *p = 1;
    *q = 2;
    return choose(p == q);
}

// A pointer that equals a constant's address sees the constant.
// REDEFINE: %{f} = known
// RUN: %{check}
// known: 2 paths, complete
// known: r 4 p + 4
// known-NOT: &no
int known(const int *volatile p)
{
    return p == constants ? choose(p[1] == 2) : 0;
}

// A choice of pointers is a fork, even where the code does not branch.
// REDEFINE: %{f} = either
// RUN: %{check}
// either: 2 paths, complete
// either-DAG: a[0]
// either-DAG: b[0]
int either(int c, const int *a, const int *b)
{
    return *(c ? a : b);
}

// The constant in an address can lie outside the object.
// REDEFINE: %{f} = before
// RUN: %{check}
// before: assume 1 <= i && i <= 16 /* in bounds */
// before: table[i - 1]
int before(long i)
{
    return table[i - 1];
}

// A table that the function fills is looked up.
// REDEFINE: %{f} = filled
// RUN: %{check}
// filled: 1 path, complete
// filled: assume i < 16 /* in bounds */
// filled-NOT: &yes
int filled(unsigned i)
{
    volatile int squares[16];
    for (int k = 0; k < 16; k++)
        squares[k] = k * k;
    return choose(squares[i] == 50);
}

// REDEFINE: %{f} = null
// RUN: %{check}
// null: 2 paths, complete
// null: fault
// null-NEXT: an invalid address
int null(int *volatile p)
{
    return p ? 0 : *p;
}

// REDEFINE: %{f} = allocated
// RUN: %{check}
// allocated: 1 path, complete
int allocated(unsigned n, unsigned i)
{
    volatile char buffer[n];
    buffer[i] = 1;
    return buffer[0];
}

// An address that the code spells out is taken to be memory, however low. Only a kernel can run it.
// RUN: %linewise scale %t.o --function literal --symbol x | FileCheck %s --check-prefix=literal
// literal: 1 to 2 cache lines change with x
int literal(const volatile char *x)
{
    return *(const volatile char *)500 + x[16] + x[72];
}
