/* Each way of passing and returning, across two files: compile it with and without -DCALLEES. The
 * program prints the same whether it is recorded or not. */
#include <stdarg.h>
#include <stdio.h>

struct pair {
    long a, b;
};

struct mixed {
    double a;
    int b;
};

struct large {
    long items[5];
};

struct pair make_pair(long a);
struct mixed make_mixed(float a, signed char b);
struct large make_large(struct large from, int i);
long double halve(long double x);
long many(long a, long b, long c, long d, long e, long f, long g, long h);
int variadic(int count, ...);
__attribute__((ms_abi)) int foreign(int a, double b);
int overridden(void);
int wrapped(void);
int ignores_result(void);

#ifdef CALLEES

volatile int marks[16];

struct pair make_pair(long a)
{
    return (struct pair){a, marks[0]};
}

struct mixed make_mixed(float a, signed char b)
{
    return (struct mixed){a, b + marks[1]};
}

struct large make_large(struct large from, int i)
{
    from.items[i] += marks[2] + 1;
    return from;
}

long double halve(long double x)
{
    return x / 2 + marks[3];
}

long many(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a - b + c - d + e - f + g * h + marks[4];
}

__attribute__((ms_abi)) int foreign(int a, double b)
{
    return a + (int)b + marks[5];
}

int unprototyped(int a)
{
    return a + marks[6];
}

int overridden(void)
{
    return 100 + marks[7];
}

int wrapped(void)
{
    return 1 + marks[8];
}

int ignores_result(void)
{
    return marks[9];
}

int variadic(int count, ...)
{
    va_list rest;
    va_start(rest, count);
    int first = va_arg(rest, int);
    va_end(rest);
    return first + marks[10];
}

#else

extern volatile int marks[16];
int unprototyped(), __real_wrapped(void);

__attribute__((weak)) int overridden(void)
{
    return 0;
}

int __wrap_wrapped(void)
{
    return 1000 * __real_wrapped() + marks[11];
}

static void (*volatile miscast)(void) = (void (*)(void))ignores_result;

LINEWISE_ENTRY long call_all(int i)
{
    long sum = make_pair(i).a;
    sum += make_mixed(1, -2).b;
    sum += make_large((struct large){{1, 2, 3, 4, 5}}, i).items[1];
    sum += (long)halve(i + 7);
    sum += many(1, 2, 3, 4, 5, 6, 7, i);
    sum += foreign(i, 2.5);
    sum += unprototyped(i);
    sum += overridden();
    sum += wrapped();
    miscast();
    return sum + variadic(1, i);
}

int main(int argc, char **argv)
{
    printf("%ld\n", call_all(argc));
    return 0;
}

#endif
