// An interpreter whose whole state is a struct: on the stack, on the heap or behind a parameter. Its
// program counter and return addresses are found in memory, and no dispatch is left. A store into
// one of the struct's arrays, and a call that could change anything, cost a guard.

// RUN: %same -f on_stack --known code=program
// RUN: %residual on_stack | FileCheck %s
// RUN: %same -f on_heap --known code=program
// RUN: %residual on_heap | FileCheck %s
// CHECK: define {{.*}}.specialized(
// CHECK-NOT: switch

// RUN: env FLAGS=-fsanitize=address %same -f run --known code=program | \
// RUN:   FileCheck %s --check-prefix=GUARDS
// GUARDS: with {{[3-9]}} guards
// GUARDS: may change *vm, which is checked at each read

// Brackets are matched by a scan, which stays inside the program only if its depth is known too.
// RUN: %same -f brackets --known 'code="[>++[>+<-]<-]"' | FileCheck %s --check-prefix=BRACKETS
// BRACKETS: left {{[0-9][0-9]}} instructions

#include <stdio.h>
#include <stdlib.h>

enum {
    PUSH,
    COPY,
    ADD,
    COUNT,
    PRINT,
    JUMP_UNLESS_ZERO,
    CALL,
    RETURN,
    HALT
};

/* clang-format off */
const int program[] = {
    CALL, 12, PRINT, CALL, 12, PUSH, 1, ADD, COPY, JUMP_UNLESS_ZERO, 0, HALT,
    COPY, COUNT, PUSH, -1, ADD, RETURN,
};
/* clang-format on */

typedef struct machine {
    int pc, top, depth;
    int counts[32], stack[8], returns[4];
} machine;

static machine *watched;

static void print(int value)
{
    printf("%d\n", value);
    if (watched && value == 2)
        watched->pc = 11;
}

static void (*volatile printer)(int) = print;

static int step(machine *vm, const int *code)
{
    int *top = &vm->stack[vm->top];
    switch (code[vm->pc++]) {
    case PUSH:
        vm->stack[++vm->top] = code[vm->pc++];
        return 1;
    case COPY:
        vm->stack[++vm->top] = *top;
        return 1;
    case ADD:
        vm->stack[--vm->top] += *top;
        return 1;
    case COUNT:
        vm->counts[*top]++;
        vm->top--;
        return 1;
    case PRINT:
        printer(*top);
        return 1;
    case JUMP_UNLESS_ZERO:
        vm->top--;
        vm->pc = *top ? code[vm->pc] : vm->pc + 1;
        return 1;
    case CALL:
        vm->returns[vm->depth++] = vm->pc + 1;
        vm->pc = code[vm->pc];
        return 1;
    case RETURN:
        vm->pc = vm->returns[--vm->depth];
        return 1;
    default:
        return 0;
    }
}

int run(machine *vm, const int *code, int argument)
{
    *vm = (machine){.stack = {argument}};
    while (step(vm, code))
        continue;
    return 10 * vm->counts[1] + vm->counts[3];
}

int on_stack(const int *code, int argument)
{
    machine vm;
    return run(&vm, code, argument);
}

int on_heap(const int *code, int argument)
{
    machine *vm = malloc(sizeof *vm);
    int result = vm ? run(vm, code, argument) : 0;
    free(vm);
    return result;
}

int brackets(const char *code, int first)
{
    int cells[8] = {first}, head = 0;
    for (int at = 0; code[at]; at++) {
        cells[head] += (code[at] == '+') - (code[at] == '-');
        head += (code[at] == '>') - (code[at] == '<');
        int way = code[at] == '[' && !cells[head] ? 1 : code[at] == ']' && cells[head] ? -1 : 0;
        for (int depth = way; depth;) {
            at += way;
            depth += (code[at] == '[') - (code[at] == ']');
        }
    }
    return cells[2];
}

int main(void)
{
    machine vm;
    for (int i = 1; i < 6; i++) {
        printf("%d %d %d\n", on_stack(program, i), on_heap(program, i), run(&vm, program, i));
        printf("%d\n", brackets("[>++[>+<-]<-]", i));
    }
    watched = &vm;
    printf("%d\n", run(&vm, program, 5));
    return 0;
}
