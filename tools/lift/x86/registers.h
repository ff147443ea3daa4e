/* The slots that hold the state of an x86-64 processor. Every one needs a value on entry. */
#ifndef LINEWISE_X86_REGISTERS_H
#define LINEWISE_X86_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LW_X86_GENERAL_COUNT = 16,
    LW_X86_VECTOR_COUNT = 16,
    LW_X86_VECTOR_LIMBS = 4,
    LW_X86_STACK_DEPTH = 8,             /* of the x87 */
    LW_X86_DEFAULT_X87_CONTROL = 0x37f, /* 64-bit precision, rounding to nearest, no exceptions */
};

typedef enum lw_x86_slot {
    /* 64 bits each, in the order of their encodings. */
    LW_X86_RAX,
    LW_X86_RCX,
    LW_X86_RDX,
    LW_X86_RBX,
    LW_X86_RSP,
    LW_X86_RBP,
    LW_X86_RSI,
    LW_X86_RDI,
    LW_X86_R8,
    LW_X86_R9,
    LW_X86_R10,
    LW_X86_R11,
    LW_X86_R12,
    LW_X86_R13,
    LW_X86_R14,
    LW_X86_R15,

    /* The status flags. After `cmp a, b`, each condition is then a plain comparison of a and b. */
    LW_X86_CARRY,
    LW_X86_ZERO,
    LW_X86_SIGN,
    LW_X86_LESS,   /* SF xor OF */
    LW_X86_PARITY, /* a byte that has an even number of ones when PF is set */
    LW_X86_ADJUST,

    LW_X86_DIRECTION,
    LW_X86_FS_BASE,
    LW_X86_GS_BASE,

    LW_X86_VECTORS, /* see lw_x86_vector_slot() */

    LW_X86_X87_CONTROL = LW_X86_VECTORS + LW_X86_VECTOR_COUNT * LW_X86_VECTOR_LIMBS,
    LW_X86_X87_CONDITION, /* C0 to C3, where the status word has them */
    LW_X86_SIGNIFICANDS,  /* of st0 to st7; a push or a pop moves them all */
    LW_X86_EXPONENTS = LW_X86_SIGNIFICANDS + LW_X86_STACK_DEPTH, /* 16 bits, with the sign */

    LW_X86_SLOT_COUNT = LW_X86_EXPONENTS + LW_X86_STACK_DEPTH
} lw_x86_slot;

/* Bits 64 * limb and up of ymm`number`. */
static inline lw_x86_slot lw_x86_vector_slot(unsigned number, unsigned limb)
{
    return (lw_x86_slot)(LW_X86_VECTORS + number * LW_X86_VECTOR_LIMBS + limb);
}

typedef struct lw_x86_slot_info {
    char name[16]; /* a C identifier: rax, cf, fs_base, xmm3, xmm3_1, ymm3_2, ymm3_3 */
    unsigned width;
    bool fixed; /* the ABI says that it holds `value` on entry, or that it is empty */
    uint64_t value;
} lw_x86_slot_info;

lw_x86_slot_info lw_x86_describe_slot(lw_x86_slot slot);

/* Converts between RFLAGS and the slots from LW_X86_CARRY to LW_X86_DIRECTION of `slots`. */
uint64_t lw_x86_pack_flags(const uint64_t slots[LW_X86_SLOT_COUNT]);
void lw_x86_unpack_flags(uint64_t rflags, uint64_t slots[LW_X86_SLOT_COUNT]);

#endif
