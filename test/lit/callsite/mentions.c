// What is evaluated is wrapped, wherever it stands, and nothing else is.
// RUN: %{cc} -Werror -g %s -o %t && %{check}
// RUN: %{cc} -Werror -O2 %s -o %t && %{check}
// RUN: %{cxx} -Werror -Wno-vla-cxx-extension %s -o %t && %{check}
#include "trace.h"

TRACED static int one(void) { return 1; }
TRACED static int next(int x) { return x + 1; }
TRACED static void release(int *held) { (void)held; }
TRACED int absent(void) __attribute__((weak));

// The checks give these lines by number.
static int (*const table[])(void) = {one, &one};
static inline int helper(void) { return one(); }
#define TWICE(x) (one() + one() + (x))

static void bounds(int rows[][one()]) { (void)rows; }

int main(void)
{
    // CHECK: one from '' line 13 #1
    // CHECK: one from '' line 13 #1
    // CHECK: one from '' line 13 #2
    table[0](), table[1](), table[0]();
    // CHECK: one from 'helper' line 14 #1
    helper();
    // CHECK: one from 'bounds' line 17 #1
    bounds(0);
    // CHECK-COUNT-2: one from 'main' line [[@LINE+1]] #1
    int sum = TWICE(0);
    // CHECK-COUNT-2: next from 'main' line [[@LINE+1]] #1
    sum += (*next)((&next)(1));
    // CHECK: one from 'main' line [[@LINE+1]] #1
    static int (*local)(void) = one;
    local();
    {
        // CHECK: release from 'main' line [[@LINE+1]] #1
        int held __attribute__((cleanup(release))) = 0;
    }
    // CHECK: next from 'main' line [[@LINE+1]] #1
    char (*row)[next(2)] = 0;
    // CHECK: next from 'main' line [[@LINE+1]] #1
    sum += sizeof *row + sizeof(char[next(0)]);
    // CHECK: one from 'main' line [[@LINE+1]] #1
    sum += ({ one() ?: 7; });
    // CHECK: next from 'main' line [[@LINE+1]] #1
    sum += _Generic(one(), int: next, default: one)(0);

    __typeof__(one()) quiet = sizeof(one()) + __builtin_constant_p(one());
    quiet += __builtin_choose_expr(0, one(), 0);
    if (absent)
        absent();
    if (!absent && absent == 0 && &absent == (int (*)(void))0)
        quiet++;

    // Only the name in the parentheses is unwrapped.
    // CHECK: one from 'main' line [[@LINE+1]] #1
    sum += __callsite_unwrapped(next)(one());
    int (*plain)(void) = &__callsite_unwrapped(one);
    sum += plain() + (plain == __callsite_unwrapped(one)) + (__callsite_unwrapped(one))();
    return sum != 16 || quiet != 5;
}
