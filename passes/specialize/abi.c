/* Gives each variadic argument its register or its place on the stack. */
#include "specialize/abi.h"

#include "support/bits.h"
#include "support/vector.h"

uint64_t lw_place_argument(lw_argument_cursor *cursor, LLVMTypeRef type, uint64_t size,
                           uint64_t alignment)
{
    LLVMTypeKind kind = type ? LLVMGetTypeKind(type) : LLVMVoidTypeKind;
    bool is_integer = kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind;
    uint64_t *next = &cursor->stack, step = lw_align_up(size, 8);
    if (is_integer && cursor->integers + step <= LW_FLOAT_REGISTERS) {
        next = &cursor->integers;
    } else if (type && !is_integer && kind != LLVMX86_FP80TypeKind &&
               cursor->floats < LW_STACK_ARGUMENTS) {
        next = &cursor->floats;
        step = 16;
    } else {
        *next = lw_align_up(*next, LW_MAX(alignment, 8));
    }
    *next += step;
    return *next - step;
}
