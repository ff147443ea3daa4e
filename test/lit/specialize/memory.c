// Memory is followed through pointer arithmetic, integers, bytes, joins, the heap and the C library,
// and what nothing reads is neither stored nor allocated.

// RUN: env FLAGS=-fsanitize=address %same -f known_all --known n=5 | FileCheck %s
// CHECK: removed {{.*}} 7 allocations
// CHECK: left 1 instruction in 1 function

// A write through an unknown pointer forgets only what has escaped.
// RUN: %same -f partly_known --known n=5 | FileCheck %s --check-prefix=PART
// RUN: %residual partly_known | FileCheck %s --check-prefix=RESIDUAL \
// RUN:   --implicit-check-not='{{alloca .64|@abort}}'
// PART: a write through a pointer may change leaked
// RESIDUAL: @malloc(

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    struct node *next;
    union {
        double number;
        unsigned char bytes[8];
    };
} node;

typedef struct triple {
    long a, b, c;
} triple;

static long spoil(triple copy)
{
    copy.a += copy.b * copy.c;
    return copy.a;
}

static double total(int count, ...)
{
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    double sum = va_arg(again, int);
    for (int i = 0; i < count; i++) {
        sum += va_arg(list, int);
        sum *= va_arg(list, double);
    }
    va_end(again);
    va_end(list);
    return sum;
}

static int is_odd(int n);

static int is_even(int n)
{
    return !n || is_odd(n - 1);
}

static int is_odd(int n)
{
    return n && is_even(n - 1);
}

static long with_text(int n)
{
    char text[64], *end;
    snprintf(text, sizeof text, "%-3d|%#06x|%.2s|%c%%", n, 255 * n, "abc", 'z');
    char *copy = strdup(strchr(text, '|') + 1);
    long result = strtol(copy, &end, 0) + (long)strcspn(end + 1, "|") + (end - copy);
    result += (strcmp(text, copy) > 0) + strrchr(text, 'z')[1] + (strstr(text, "ab") - text);
    free(copy);
    return result;
}

long known_all(int n)
{
    node *list = NULL;
    for (int i = 0; i < n; i++) {
        node *added = malloc(sizeof *added);
        if (!added)
            abort();
        *added = (node){list, {1.0 / (i + 3)}};
        list = (node *)(((uintptr_t)added | 1) & ~(uintptr_t)1);
    }
    long *sums = calloc(2, sizeof *sums);
    for (node *next; list; list = next) {
        next = list->next;
        sums[list->bytes[0] & 1] += list->bytes[6];
        free(list);
    }
    int (*const tests[])(int) = {is_even, is_odd};
    triple numbers = {sums[0], sums[1], tests[n % 2](n)};
    free(sums);
    return spoil(numbers) + numbers.a + with_text(n) + (long)((__int128)n << 70 >> 68) +
           (long)total(9, 1, .5, 2, 1.5, 3, .25, 4, 2., 5, 3., 6, .1, 7, 7., 8, 1., n, 9.5);
}

int *leaked;
long *kept;

long partly_known(int n, int **somewhere, int flag)
{
    int hidden[64], shown = n, choice = flag ? 3 : 5;
    for (int i = 0; i < 64; i++)
        hidden[i] = i * n;
    leaked = &shown;
    **somewhere = 9;
    if (choice > 7)
        abort();
    kept = malloc(sizeof *kept);
    if (kept)
        *kept = hidden[n];
    leaked = NULL;
    return hidden[7] + shown;
}

int main(void)
{
    int other, *pointer = &other;
    for (int n = 4; n <= 5; n++) {
        printf("%ld %ld", known_all(n), partly_known(n, &pointer, 0));
        free(kept);
        printf(" %ld", partly_known(n, &leaked, 1));
        printf(" %ld\n", *kept);
        free(kept);
    }
    return 0;
}
