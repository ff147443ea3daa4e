// Computed jumps and computed pointers to constants, in an object, a library and a fixed executable.
//
// RUN: %clang -O2 -g -fPIC -c %s -o %t.o
// RUN: %clang -O2 -g -fPIC -shared -nostdlib %s -o %t.so
// RUN: %clang -O2 -g -fno-pie -no-pie -nostdlib -Wl,-e,cases %s -o %t.exe
// DEFINE: %{f} =
// DEFINE: %{in} = %linewise distill --function %{f} -o %t.d
// DEFINE: %{then} = > /dev/null && %linewise verify %t.d && %linewise show %t.d \
// DEFINE:   | FileCheck %s --check-prefix=%{f}
// DEFINE: %{check} = %{in} %t.o %{then} && %{in} %t.so %{then} && %{in} %t.exe %{then}

static volatile int counters[8];

// Cases with one target are one path.
// REDEFINE: %{f} = cases
// RUN: %{check}
// cases: 6 paths, complete
// cases: if op == 3
int cases(int op, int *p)
{
    switch (op) {
    case 0:
        return p[0];
    case 1:
    case 5:
        return p[3] + 1;
    case 2:
        return counters[0];
    case 3:
        p[9] = 1;
        return 2;
    case 4:
        return counters[2] * 3;
    default:
        return 0;
    }
}

static int first(void)
{
    return counters[1];
}

static int second(void)
{
    return counters[2];
}

// REDEFINE: %{f} = dispatch
// RUN: %{check}
// dispatch: 2 paths, complete
// dispatch: assume i < 3 /* in bounds */
// dispatch: if i == 1
int dispatch(unsigned i)
{
    static int (*const handlers[])(void) = {first, second, first};
    return handlers[i]();
}

// REDEFINE: %{f} = compared
// RUN: %{check}
// compared: 2 paths, complete
// compared: counters[2]
int compared(int (*volatile handler)(void))
{
    return handler == second ? handler() : 0;
}

// Position-independent code keeps these strings in a table of offsets from the table.
// REDEFINE: %{f} = initial
// RUN: %{check}
// initial: paths, complete
// initial: if x >= 4
// initial-NOT: in bounds
int initial(unsigned x)
{
    const char *word = "e";
    switch (x) {
    case 0:
        word = "a";
        break;
    case 1:
        word = "bb";
        break;
    case 2:
        word = "cc";
        break;
    case 3:
        word = "dd";
        break;
    default:
        break;
    }
    return *(const volatile char *)word;
}

// REDEFINE: %{f} = divide
// RUN: %{check}
// divide: 3 paths, complete
// divide: if b == 0
// divide-NEXT: trap
// divide-NEXT: division
int divide(int a, int b)
{
    return a / b;
}

// REDEFINE: %{f} = real
// RUN: %{check}
// real: 2 paths, complete
// real: x * 2.5
int real(double x, float y)
{
    return x * 2.5 > y + 1 ? counters[0] : 0;
}
