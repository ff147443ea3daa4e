// One wrapper serves callees of every shape, and several can share a callee.
// RUN: %{cc} -Werror -pedantic -g %s -o %t && %{check}
// RUN: %{cc} -Werror -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %{check}
// RUN: %{cxx} -Werror -pedantic %s -o %t && %{check}
#include <stdarg.h>
#include <stdio.h>

static void say(const char *wrapper, const char *callee, int number)
{
    printf("%s %s %d\n", wrapper, callee, number);
}

// The keyword can stand anywhere among the specifiers.
static inline __callsite_wrapper __callsite_ReturnT after(__callsite_Args... args)
{
    __callsite_ReturnT result = __callsite_Callee(args...);
    say(__callsite_RETURNS_VOID ? "after void" : "after", __callsite_CALLEE_NAME,
        __callsite_ARG_COUNT);
    return result;
}

static __callsite_ReturnT __callsite_wrapper doubled(__callsite_Args values)
{
    __callsite_Arg(0) *= 2;
    say(__func__, __callsite_CALLEE_NAME, __callsite_LINE);
    return __callsite_Callee(values...);
}

static int sum(int count, ...)
{
    va_list numbers;
    va_start(numbers, count);
    int total = 0;
    while (count--)
        total += va_arg(numbers, int);
    va_end(numbers);
    return total;
}

__callsite_wrapper static __callsite_ReturnT summed(__callsite_Args args)
{
    say("summed", __callsite_CALLEE_NAME, sum(__callsite_ARG_COUNT, args...));
    return __callsite_Callee(args...);
}

static int again(int x);

// A wrapper does not apply inside itself.
__callsite_wrapper static __callsite_ReturnT twice(__callsite_Args args)
{
    return again(__callsite_Callee(args...));
}

#pragma pack(push, 2)
__callsite_wrapper static __callsite_ReturnT measured(__callsite_Args args)
{
    struct { char a; int b; } layout = {0, 0};
    say("size", __callsite_CALLEE_NAME, (int)sizeof layout + layout.a);
    return __callsite_Callee(args...);
}
#pragma pack(pop)

#define WRAP(...) __attribute__((callsite_wrapped_by(__VA_ARGS__)))
typedef struct big { long words[5]; } big;

WRAP(after) static void nothing(void) {}
WRAP(after) static big bump(big value, float step) { value.words[4] += (long)step; return value; }
WRAP(after) int (snprintf)(char *, size_t, const char *, ...);
WRAP(after, doubled) static int same(int x) { return x; }
WRAP(doubled) static int redeclared(int x);
WRAP(after) static int redeclared(int x) { return x; }
WRAP(summed) static int zero(void) { return 0; }
WRAP(summed) static int second(int a, int b) { return b + a * 0; }
WRAP(twice) static int again(int x) { return x + 1; }
WRAP(measured) static void packed(void) {}

int main(void)
{
    // CHECK-COUNT-2: after void nothing 0
    nothing();
    void (*pointer)(void) = nothing;
    pointer();
    // CHECK: after bump 2
    big value = {{1, 2, 3, 4, 5}};
    value = bump(value, 2);
    // CHECK: after snprintf 6
    // CHECK: 7 0.5 x
    char text[20];
    snprintf(text, sizeof text, "%ld %.1f %c", value.words[4], 0.5F, 'x');
    puts(text);
    // CHECK: doubled same [[@LINE+2]]
    // CHECK: after same 1
    int total = same(2);
    // CHECK: doubled redeclared [[@LINE+2]]
    // CHECK: after redeclared 1
    total += redeclared(1) + again(0);
    // CHECK: summed zero 0
    total += zero();
    // CHECK: summed second 8
    total += second(1, 7);
    // CHECK: size packed 6
#pragma pack(1)
    packed();
    return total != 15;
}
