/* Finds the registers that a function saves. Compilers mix the pushes with other work, and may put
 * them after an early return. */
#include "x86/decode.h"
#include "x86/registers.h"
#include "x86/x86.h"

enum {
    CALLEE_SAVED = 1 << LW_X86_RBX | 1 << LW_X86_RBP | 1 << LW_X86_R12 | 1 << LW_X86_R13 |
                   1 << LW_X86_R14 | 1 << LW_X86_R15
};

/* The bit of the register that the instruction pushes, or 0. */
static unsigned pushed_register(const x86_instruction *instruction)
{
    const ZydisDecodedOperand *operand = &instruction->operands[0];
    if (instruction->info.mnemonic != ZYDIS_MNEMONIC_PUSH ||
        operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        ZydisRegisterGetClass(operand->reg.value) != ZYDIS_REGCLASS_GPR64)
        return 0;
    return 1u << (operand->reg.value - ZYDIS_REGISTER_RAX);
}

static bool moves_stack(const x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->reg.value == ZYDIS_REGISTER_RSP &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            return true;
    }
    return false;
}

/* Any other push, such as Clang's `push rax`, makes room for a variable or passes an argument. */
uint64_t lw_x86_saved_bytes(const uint8_t *code, size_t size)
{
    unsigned saved = 0;
    x86_instruction instruction;
    for (size_t offset = 0; offset < size && x86_decode(code + offset, size - offset, &instruction);
         offset += instruction.info.length) {
        unsigned pushed = pushed_register(&instruction) & CALLEE_SAVED & ~saved;
        if (!pushed && moves_stack(&instruction) && instruction.info.mnemonic != ZYDIS_MNEMONIC_RET)
            break;
        saved |= pushed;
    }
    return sizeof(uint64_t) * (1 + (unsigned)__builtin_popcount(saved));
}
