/* A register machine, in the style that a macro chooses. `machine FILE` runs the program in the file
 * on a number from its input; given a second number, it also runs so many mutants of the program. */
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 64,
    REGISTERS = 4,
    FUEL = 5000,
};

#define OPCODES(X) X(HALT) X(ADD) X(SCALE) X(LOOP) X(SKIP) X(CALL) X(POKE) X(FIND) X(DIVIDE) X(TICK)
#define NAME(opcode) opcode,
enum {
    OPCODES(NAME) OPCODE_COUNT
};

struct machine {
    uint64_t registers[REGISTERS];
    uint64_t ticks;
    uint32_t *code;
    const uint32_t *next;
    jmp_buf failure;
};

static uint64_t fold(uint64_t value)
{
    return value ^ value >> 23;
}

static uint64_t invert(uint64_t value)
{
    return ~value;
}

uint64_t (*builtins[])(uint64_t) = {fold, invert};
uint8_t keys[8] = {3, 1, 4, 0, 5, 2, 6, 7};

static uint64_t divide(struct machine *machine, uint64_t a, uint64_t b)
{
#ifdef __cplusplus
    if (!b)
        throw machine->registers[0];
#else
    if (!b)
        longjmp(machine->failure, 1);
#endif
    return a / b;
}

#if defined(IN_MEMORY)
static uint32_t fetch(struct machine *machine)
{
    return *machine->next++;
}
#define FETCH() fetch(machine)
#define JUMP(to) (machine->next = machine->code + (to))
#elif defined(INDEXED)
#define FETCH() code[index++]
#define JUMP(to) (index = (to))
#else
#define FETCH() (*next++)
#define JUMP(to) (next = code + (to))
#endif

#ifdef THREADED
#define LABEL(opcode) &&do_##opcode,
#define CASE(opcode) do_##opcode
#define NEXT goto *labels[FETCH() % OPCODE_COUNT]
#else
#define CASE(opcode) case opcode
#define NEXT continue
#endif

#define REGISTER() machine->registers[FETCH() % REGISTERS]

#ifdef __cplusplus
struct tally {
    uint64_t *total, amount;
    ~tally()
    {
        *total += amount;
    }
};
#endif

/* The code is followed by zeros, which halt. */
uint64_t run(struct machine *machine)
{
    uint32_t *code = machine->code, operand;
    const uint32_t *next = machine->next = code;
    uint64_t *target, index = 0, fuel = FUEL;
#ifdef __cplusplus
    const tally on_leaving = {&machine->registers[3], 7};
#endif
#ifdef THREADED
    static const void *const labels[] = {OPCODES(LABEL)};
    NEXT;
#else
    for (;;)
        switch (FETCH() % OPCODE_COUNT)
#endif
    /* clang-format off */
    {
    CASE(HALT):
        return fuel;
    CASE(ADD):
        target = &REGISTER();
        *target += REGISTER();
        NEXT;
    CASE(SCALE):
        target = &REGISTER();
        *target *= FETCH();
        NEXT;
    CASE(LOOP):
        target = &REGISTER();
        operand = FETCH() % CELLS;
        if (!--fuel)
            return 0;
        if (--*target)
            JUMP(operand);
        NEXT;
    CASE(SKIP):
        target = &REGISTER();
        operand = FETCH() % CELLS;
        if (*target & 64 && fuel > 1 && fuel--)
            JUMP(operand);
        NEXT;
    CASE(CALL):
        target = &REGISTER();
        *target = builtins[FETCH() % 2](*target);
        NEXT;
    CASE(POKE):
        target = &REGISTER();
        code[FETCH() % CELLS] += *target == 500;
        NEXT;
    CASE(FIND):
        target = &REGISTER();
        for (operand = 0; keys[operand] != *target % 8;)
            operand++;
        *target += operand;
        NEXT;
    CASE(DIVIDE):
        target = &REGISTER();
        *target += divide(machine, 1000000, REGISTER() ^ 700);
        NEXT;
    CASE(TICK):
        if (++machine->ticks % 1024 == 0)
            puts("tock");
        NEXT;
    }
    /* clang-format on */
}

static void try_program(const uint32_t *program, uint64_t input)
{
    static struct machine machine;
    static uint32_t code[CELLS + 4];
    const uint64_t registers[REGISTERS] = {input, 1, 2, 3};
    machine.code = (uint32_t *)memcpy(code, program, CELLS * sizeof *code);
    memcpy(machine.registers, registers, sizeof registers);
#ifdef __cplusplus
    try {
        printf("halted with %lu:", run(&machine));
    } catch (uint64_t count) {
        printf("failed at %lu:", count);
    }
#else
    if (setjmp(machine.failure))
        printf("failed at %lu:", machine.registers[0]);
    else
        printf("halted with %lu:", run(&machine));
#endif
    for (int i = 0; i < REGISTERS; i++)
        printf(" %lu", machine.registers[i]);
    putchar('\n');
}

int main(int count, char **words)
{
    FILE *file = count > 1 ? fopen(words[1], "r") : NULL;
    if (!file) {
        fputs("no program\n", stderr);
        return 1;
    }
    uint32_t program[CELLS] = {0}, mutant[CELLS];
    unsigned size = 0, input = 1, mutants = 0, seed = 1;
    while (size < CELLS && fscanf(file, "%u", &program[size]) == 1)
        size++;
    fclose(file);
    if (scanf("%u %u", &input, &mutants) < 1)
        return 1;
    try_program(program, input);
    while (size && mutants--) {
        memcpy(mutant, program, sizeof program);
        for (int changes = rand_r(&seed) % 3; changes--;) {
            unsigned place = rand_r(&seed) % size;
            mutant[place] = rand_r(&seed) % CELLS;
        }
        try_program(mutant, rand_r(&seed) % 1000);
    }
    return 0;
}
