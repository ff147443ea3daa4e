/* What the rules are written with: the instruction being lifted, and its scalar operands.
 *
 * Operands are numbered as in Intel syntax, with the hidden ones after those that are written. */
#ifndef LINEWISE_X86_LIFTER_H
#define LINEWISE_X86_LIFTER_H

#include "lift/block.h"
#include "support/bits.h"
#include "x86/registers.h"
#include "x86/rules.h"

struct x86_lifter {
    lw_program *program;
    lw_block_builder *block;
    lw_terms *terms;
    bool ended; /* the block has its terminator */

    x86_instruction instruction;
    const x86_rule *rule;
    unsigned accessed; /* a bit for each memory operand whose access is recorded */

    /* CF and ZF from the latest floating-point comparison, and the simple form of their OR. */
    struct {
        lw_term *carry, *zero, *not_above;
    } ordering;
};

static inline const ZydisDecodedOperand *x86_operand(const x86_lifter *x, unsigned operand)
{
    return &x->instruction.operands[operand];
}

static inline unsigned x86_width(const x86_lifter *x, unsigned operand)
{
    return x86_operand(x, operand)->size;
}

static inline bool x86_is_memory(const x86_lifter *x, unsigned operand)
{
    return x86_operand(x, operand)->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static inline bool x86_is_general(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15;
}

/* The low `width` bits of a general register. Writing 32 of them clears the rest. */
lw_term *x86_get(x86_lifter *x, lw_x86_slot slot, unsigned width);
void x86_set(x86_lifter *x, lw_x86_slot slot, lw_term *value);

/* The same by name. Control, debug and segment registers read as fresh values. */
lw_term *x86_get_register(x86_lifter *x, ZydisRegister name);
void x86_set_register(x86_lifter *x, ZydisRegister name, lw_term *value);

/* Unless `condition` holds, all 64 bits stay as they are. */
void x86_set_register_if(x86_lifter *x, ZydisRegister name, lw_term *condition, lw_term *value);

lw_term *x86_location_address(x86_lifter *x, lw_location location);

/* The address of a memory operand, without and with its segment's base. `extra` is a 64-bit term
 * to add to it, or NULL. A vector of indices is left to the caller. */
lw_term *x86_effective_address(x86_lifter *x, unsigned operand, lw_term *extra);
lw_term *x86_address(x86_lifter *x, unsigned operand, lw_term *extra);

/* Records the one access of a memory operand, unless that is done. */
void x86_access(x86_lifter *x, unsigned operand);
void x86_access_at(x86_lifter *x, unsigned operand, lw_term *address);

/* A general register, up to 8 bytes of memory, or an immediate of the instruction's width. */
lw_term *x86_read(x86_lifter *x, unsigned operand);
void x86_write(x86_lifter *x, unsigned operand, lw_term *value);

/* An immediate that selects or counts. */
static inline unsigned x86_immediate_byte(const x86_lifter *x)
{
    return x->instruction.info.raw.imm[0].value.u & UINT8_MAX;
}

void x86_push(x86_lifter *x, lw_term *value);
lw_term *x86_pop(x86_lifter *x, unsigned width);

/* Terminators. They drop the flags that are dead where they lead. */
void x86_jump(x86_lifter *x, lw_location target);
void x86_branch(x86_lifter *x, lw_term *condition, lw_location taken);
void x86_stop(x86_lifter *x, lw_end end, const char *detail);

/* watch.c: probes, which only a watched program gets. The first is for an operand on which the
 * instruction's time depends, and the second for an instruction that may be a marker. */
void x86_watch_operand(x86_lifter *x, lw_term *value);
void x86_watch_marker(x86_lifter *x);

/* Terms that many families need. */

static inline lw_term *x86_like(lw_terms *terms, lw_term *model, uint64_t value)
{
    return lw_const(terms, value, model->width);
}

static inline lw_term *x86_is_zero(lw_terms *terms, lw_term *a)
{
    return lw_binary_const(terms, LW_OP_EQ, a, 0);
}

static inline lw_term *x86_is_negative(lw_terms *terms, lw_term *a)
{
    return lw_binary_const(terms, LW_OP_SLT, a, 0);
}

static inline lw_term *x86_plus(lw_terms *terms, lw_term *a, uint64_t b)
{
    return lw_binary_const(terms, LW_OP_ADD, a, b);
}

static inline lw_term *x86_and_not(lw_terms *terms, lw_term *a, lw_term *b)
{
    return lw_and(terms, lw_not(terms, a), b);
}

static inline lw_term *x86_is_bit_set(lw_terms *terms, lw_term *a, unsigned bit)
{
    return lw_extract(terms, a, bit, 1);
}

static inline lw_term *x86_negate_if(lw_terms *terms, lw_term *condition, lw_term *a)
{
    return lw_ite(terms, condition, lw_neg(terms, a), a);
}

/* A new unknown, named after the instruction. */
static inline lw_term *x86_fresh(x86_lifter *x, unsigned width)
{
    return lw_block_fresh(x->block, ZydisMnemonicGetString(x->instruction.info.mnemonic), width);
}

#endif
