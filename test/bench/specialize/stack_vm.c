/* A stack machine that dispatches with a switch. Its program sums the Collatz steps of 1 to n. */
#include <stdint.h>

enum opcode {
    PUSH,
    LOAD,
    STORE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    AND,
    SHIFT_RIGHT,
    LESS,
    EQUAL,
    JUMP,
    JUMP_IF_ZERO,
    HALT,
};

enum variable {
    LIMIT,
    START,
    VALUE,
    STEPS,
};

enum label {
    OUTER = 8,
    INNER = 19,
    EVEN = 46,
    COUNT = 53,
    NEXT = 62,
    DONE = 71,
};

/* clang-format off */
const int32_t collatz[] = {
    PUSH, 0, STORE, STEPS, PUSH, 1, STORE, START,
    /* OUTER */ LOAD, START, LOAD, LIMIT, LESS, JUMP_IF_ZERO, DONE, LOAD, START, STORE, VALUE,
    /* INNER */ PUSH, 1, LOAD, VALUE, LESS, JUMP_IF_ZERO, NEXT,
    LOAD, VALUE, PUSH, 1, AND, JUMP_IF_ZERO, EVEN,
    LOAD, VALUE, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, VALUE, JUMP, COUNT, HALT,
    /* EVEN */ LOAD, VALUE, PUSH, 1, SHIFT_RIGHT, STORE, VALUE,
    /* COUNT */ LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS, JUMP, INNER,
    /* NEXT */ LOAD, START, PUSH, 1, ADD, STORE, START, JUMP, OUTER,
    /* DONE */ LOAD, STEPS, HALT,
};

/* Counts down from n. */
const int32_t other[] = {
    LOAD, LIMIT, JUMP_IF_ZERO, 13, LOAD, LIMIT, PUSH, 1, SUBTRACT, STORE, LIMIT, JUMP, 0,
    PUSH, 7, HALT,
};
/* clang-format on */

int64_t run(const int32_t *code, int64_t argument)
{
    int64_t stack[32], variables[8] = {argument};
    int top = 0;
    for (int pc = 0;;) {
        switch (code[pc++]) {
        case PUSH:
            stack[top++] = code[pc++];
            break;
        case LOAD:
            stack[top++] = variables[code[pc++]];
            break;
        case STORE:
            variables[code[pc++]] = stack[--top];
            break;
        case ADD:
            top--, stack[top - 1] += stack[top];
            break;
        case SUBTRACT:
            top--, stack[top - 1] -= stack[top];
            break;
        case MULTIPLY:
            top--, stack[top - 1] *= stack[top];
            break;
        case AND:
            top--, stack[top - 1] &= stack[top];
            break;
        case SHIFT_RIGHT:
            top--, stack[top - 1] >>= stack[top];
            break;
        case LESS:
            top--, stack[top - 1] = stack[top - 1] < stack[top];
            break;
        case EQUAL:
            top--, stack[top - 1] = stack[top - 1] == stack[top];
            break;
        case JUMP:
            pc = code[pc];
            break;
        case JUMP_IF_ZERO:
            pc = stack[--top] ? pc + 1 : code[pc];
            break;
        default:
            return stack[top - 1];
        }
    }
}

int64_t by_hand(int64_t limit)
{
    int64_t steps = 0;
    for (int64_t start = 1; start < limit; start++)
        for (int64_t value = start; value > 1; steps++)
            value = value & 1 ? 3 * value + 1 : value >> 1;
    return steps;
}
