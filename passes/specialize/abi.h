/* How x86-64 passes variadic arguments, for the evaluator and for pruning. */
#ifndef LINEWISE_SPECIALIZE_ABI_H
#define LINEWISE_SPECIALIZE_ABI_H

#include <llvm-c/Core.h>
#include <stdint.h>

/* Where the next variadic argument of each kind goes on x86-64: offsets into the ABI's register
 * save area, which we follow with the stack. */
typedef struct lw_argument_cursor {
    uint64_t integers, floats, stack;
} lw_argument_cursor;

enum {
    LW_FLOAT_REGISTERS = 6 * 8,
    LW_STACK_ARGUMENTS = LW_FLOAT_REGISTERS + 8 * 16,
};

#define LW_FIRST_ARGUMENT ((lw_argument_cursor){0, LW_FLOAT_REGISTERS, LW_STACK_ARGUMENTS})

/* The type is NULL for an argument that is copied to the stack. */
uint64_t lw_place_argument(lw_argument_cursor *cursor, LLVMTypeRef type, uint64_t size,
                           uint64_t alignment);

#endif
