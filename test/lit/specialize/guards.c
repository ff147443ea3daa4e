// Known data that is not constant is checked on entry, and again wherever something may have changed
// it. A check that fails goes on in the original code, from the middle of a call inside a loop.

// RUN: %same -f apply --known steps=program --opaque observe | FileCheck %s
// CHECK: left {{.*}}, with {{[1-9][0-9]*}} guards
// CHECK: checked {{[0-9]+}} bytes of program
// CHECK: guards.c:[[#@LINE+34]]: observe is not followed; it may change program, which is checked
// CHECK-NEXT: Try --pure observe

// A string may be the very memory that the function writes.
// RUN: env FLAGS=-fsanitize=address %same -f shift --known 'from="abcd"'

// Zero is not minus zero, and a variadic function keeps its arguments.
// RUN: %same -f reciprocal --known x=0.0
// RUN: %same -f sum --known count=2

// A known global, and a known number behind a pointer.
// RUN: %same -f scaled --known factor=3 --known '*offset=-2' --format json | \
// RUN:   FileCheck %s --check-prefix=JSON
// JSON: "checked": [{"bytes": 4, "name": "factor"}, {"bytes": 2, "name": "*offset"}]

#include <stdarg.h>
#include <stdio.h>

int program[] = {1, 2, 1, 2, 0};
int factor = 3;

void observe(int value)
{
    if (value == 12)
        program[2] = 2;
}

static int step(const int *place, int value)
{
    return *place == 1 ? value + 5 : 2 * value;
}

static int logged(int value)
{
    observe(value);
    return value;
}

int apply(const int *steps, int value)
{
    for (; *steps; steps++)
        value = logged(step(steps, value));
    return value;
}

void shift(char *to, const char *from)
{
    for (int i = 0; from && i < 4 && from[i]; i++)
        to[i] = (char)(from[i] + 1);
}

double reciprocal(double x)
{
    return 1 / x;
}

double sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--)
        total += va_arg(list, double);
    va_end(list);
    return total;
}

int scaled(const short *offset, int value)
{
    return offset ? factor * value + *offset : 0;
}

int main(void)
{
    for (int value = 0; value < 3; value++)
        printf("%d\n", apply(program, value));
    char text[8] = "abcd", apart[8] = "";
    shift(apart, text);
    shift(apart, NULL);
    shift(apart + 4, "a");
    shift(text + 1, text);
    printf("%s %s %f %f %f %f\n", apart, text, reciprocal(0.0), reciprocal(-0.0), sum(2, 1.5, 2.5),
           sum(1, 7.0));
    for (short offset = -3; offset < 0; offset++)
        for (factor = 2; factor < 4; factor++)
            printf("%d %d\n", scaled(&offset, 10), scaled(NULL, 1));
    return 0;
}
