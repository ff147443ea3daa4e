// Every mention has a tag of its own, in C and C++, however the file is built.
// RUN: %{cc} -Werror -pedantic -O0 -g %s -o %t && %{check}
// RUN: %{cc} -Werror -O2 %s -o %t && %{check}
// RUN: %{cxx} -Werror -pedantic -O2 -g %s -o %t && %{check}
// RUN: %{cc} -Werror -O2 -flto -fuse-ld=lld %s -o %t && %{check}
// RUN: %{cc} -Werror -O2 -flto=thin -fuse-ld=lld %s -o %t && %{check}
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %{cc} -Werror -O2 -save-temps %s -o %t && %{check}
// RUN: %linewise cc -Werror -O2 -save-temps -I%root/runtime/include %s -o %t && %{check}
//
// RUN: export CCACHE_DIR=%t.d/cache
// RUN: ccache %{cc} -Werror -c %s -o first.o && ccache %{cc} -Werror -c %s -o second.o
// RUN: ccache --print-stats | grep -x 'direct_cache_hit.1\|preprocessed_cache_hit.1'
// RUN: %clang second.o -o %t && %{check}
//
// The attribute leaves nothing in the IR.
// RUN: %{cc} -S -emit-llvm %s -o - | not grep annotations
//
// Without the plugin the same source builds, and nothing is counted.
// DEFINE: %{plain} = -Wall -Wextra -Werror -pedantic -I%root/runtime/include %s -o %t && %t | count 0
// RUN: %gcc %{plain}
// RUN: %gcc -x c++ %{plain}
// RUN: %clang %{plain}
#include <linewise/callsite.h>
#include <stdio.h>
#include <string.h>

typedef struct tag {
    const char *file;
    int line;
    int column;
    int calls;
} tag;

static tag *reached[8];
static int reached_count;

static void count_call(tag *site)
{
    if (!site->calls++)
        reached[reached_count++] = site;
}

__callsite_wrapper
static inline __callsite_ReturnT counted(__callsite_Args args)
{
    static tag site = {__callsite_FILE, __callsite_LINE, __callsite_COLUMN, 0};
    count_call(&site);
    return __callsite_Callee(args...);
}

__attribute__((callsite_wrapped_by(counted)))
int square(int x)
{
    return x * x;
}

int main(void)
{
    // CHECK: counters.c:[[@LINE+1]]:28 3
    int (*pointer)(int) = &square;
    int sum = pointer(1) + pointer(2) + pointer(3);
    for (int i = 0; i < 5; i++)
        // CHECK: counters.c:[[@LINE+2]]:16 5
        // CHECK: counters.c:[[@LINE+1]]:28 5
        sum += square(i) + square(i + 1);
    for (int i = 0; i < reached_count; i++)
        printf("%s:%d:%d %d\n", strrchr(reached[i]->file, '/') + 1, reached[i]->line,
               reached[i]->column, reached[i]->calls);
    return sum != 99;
}
