// Parameters, fields, enumerators and lines come from debug info, with and without optimisation.
//
// DEFINE: %{function} = find
// DEFINE: %{flags} = -O0 -g
// DEFINE: %{more} =
// DEFINE: %{show} = %linewise distill %s --level ir --cflags '%{flags}' --function %{function} \
// DEFINE:   %{more} -o %t && %linewise show %t --format json
// RUN: %{show} | FileCheck %s --check-prefix=FIND
// REDEFINE: %{flags} = -O2 -g --target=aarch64-linux-gnu
// RUN: %{show} | FileCheck %s --check-prefix=FIND
// REDEFINE: %{flags} = -O2 -g
// RUN: %{show} | FileCheck %s --check-prefix=FIND

struct file {
    long position;
    int references;
};
struct process {
    char name[64];
    struct file *files[24];
} processes[8];

// FIND: "level": "ir", "complete": true
// FIND: "address": "processes + 256*pid + 8*fd + 64", "size": 8, "field": "processes[pid].files[fd]", "source": "names.c:[[@LINE+4]]"
// FIND: "size": 4, "field": "processes[pid].files[fd]->references"
int find(long pid, long fd)
{
    return processes[pid].files[fd]->references;
}

struct span {
    short *start;
    long length;
};
struct large {
    long unused[3];
    char *text;
};

// REDEFINE: %{function} = last
// RUN: %{show} | FileCheck %s --check-prefix=PIECES
// REDEFINE: %{flags} = -O0 -g
// RUN: %{show} | FileCheck %s --check-prefix=PIECES
// PIECES-DAG: "address": "span.start + 2*span.length - 2"
// PIECES-DAG: "address": "large + 24", "size": 8, "field": "large->text"
// PIECES-DAG: "kind": "w", "address": "result
static struct large last(int unused, struct span span, struct large large)
{
    return (struct large){.text = large.text + span.start[span.length - 1]};
}

enum colour {
    RED = -3,
    GREEN
};

// REDEFINE: %{function} = paint
// REDEFINE: %{more} = --assume 'colour == GREEN && flag'
// RUN: %{show} | FileCheck %s --check-prefix=ASSUMED
// ASSUMED: "path_count": 1,
// ASSUMED: "kind": "w", "address": "canvas + 4"
void paint(enum colour colour, _Bool flag, int *canvas)
{
    if (colour == GREEN && flag)
        canvas[1] = 0;
}

// REDEFINE: %{more} =
// REDEFINE: %{function} = sum
// RUN: %{show} | FileCheck %s --check-prefix=VARIADIC
// VARIADIC: "path_count": 1,
// VARIADIC: "address": "varargs", "size": 4
// VARIADIC: "address": "varargs + 8", "size": 8
double sum(int first, ...)
{
    __builtin_va_list list;
    __builtin_va_start(list, first);
    first += __builtin_va_arg(list, int);
    return first + __builtin_va_arg(list, double);
}

// REDEFINE: %{function} = find
// REDEFINE: %{flags} = -O2 -g0
// RUN: %{show} | FileCheck %s --check-prefix=PLAIN
// PLAIN: "address": "processes + 256*arg0 + 8*arg1 + 64"
