// Callees whose calls are out of the ordinary get their arguments intact.
// RUN: %{cc} -std=gnu17 -Wno-deprecated-non-prototype -Werror -g %s -o %t && %{check}
// RUN: %{cc} -std=gnu17 -Wno-deprecated-non-prototype -Werror -O2 %s -o %t && %{check}
#include "trace.h"

typedef union __attribute__((transparent_union)) { int *number; char *text; } either;
typedef struct { long words[4]; } large;

__callsite_wrapper static __callsite_ReturnT spoil(__callsite_Args args)
{
    __callsite_Arg(0).words[1] = 9;
    return __callsite_Callee(args...);
}

TRACED int old_style();
TRACED int corner(int n, int square[n][n]) { return square[n - 1][n - 1]; }
TRACED __attribute__((ms_abi)) int minus(int a, int b) { return a - b; }
TRACED int room(void *const p __attribute__((pass_object_size(0)))) { return __builtin_object_size(p, 0); }
TRACED int first(either e) { return *e.number; }
TRACED long consume(large value) { return value.words[0]++; }
__attribute__((callsite_wrapped_by(spoil))) long second(large value) { return value.words[1]; }
TRACED __SIZE_TYPE__ strlen(const char *);

// The compiler makes this call.
static int folded = strlen("abc");
static struct { long (*function)(large); } *literal = &(__typeof__(*literal)){consume};

int main(void)
{
    int square[2][2] = {{1, 2}, {3, 4}};
    char nine[9];
    large value = {{5, 6}};
    // CHECK: old_style from {{.*}}
    // CHECK: corner from {{.*}}
    // CHECK: minus from {{.*}}
    // CHECK: room from {{.*}}
    // CHECK: first from {{.*}}
    // CHECK: 3 4 3 9 1 3
    printf("%d %d %d %d %d %d\n", old_style(1, 2.0), corner(2, square), minus(5, 2), room(nine),
           first(square[0]), folded);
    // CHECK: consume from 'main' {{.*}}
    // CHECK: consume from '' {{.*}}
    // CHECK: 5 5 9 6
    long results[] = {consume(value), literal->function(value), second(value)};
    printf("%ld %ld %ld %ld\n", results[0], results[1], results[2], value.words[1]);
}

int old_style(a, b) char a; float b; { return a + b; }
