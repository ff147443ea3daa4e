/* Vector operands, as lanes of any width up to 64 bits. */
#ifndef LINEWISE_X86_VECTOR_H
#define LINEWISE_X86_VECTOR_H

#include "x86/lifter.h"

enum {
    X86_XMM_BITS = 128,
    X86_MAX_LANES = 32,
};

typedef struct x86_vector {
    unsigned count;
    lw_term *lanes[X86_MAX_LANES]; /* the lowest first */
} x86_vector;

static inline bool x86_is_vex(const x86_lifter *x)
{
    return x->instruction.info.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
}

/* The number of the last operand that is written out and is no immediate. SSE and AVX both have
 * their sources there and just before it. */
unsigned x86_last_source(const x86_lifter *x);

/* The whole of an xmm or ymm register. Anything narrower is extended with zeros to 128 bits. */
x86_vector x86_read_vector(x86_lifter *x, unsigned operand, unsigned lane_width);

/* The last source and the one before it, in lanes of the rule's width. */
x86_vector x86_second_source(x86_lifter *x);
x86_vector x86_first_source(x86_lifter *x);

/* Cuts `value` to the size of the operand, or extends it with zeros. Writing an xmm register clears
 * the rest of its ymm register in AVX, and keeps it in SSE. */
void x86_write_vector(x86_lifter *x, unsigned operand, x86_vector value);

/* The same for a register that no operand names. */
x86_vector x86_get_vector(x86_lifter *x, ZydisRegister name, unsigned lane_width);
void x86_set_vector(x86_lifter *x, ZydisRegister name, x86_vector value);

/* The width of a register, or of the bytes in memory. */
unsigned x86_vector_width(const x86_lifter *x, unsigned operand);

/* The same bits in lanes of another width. */
x86_vector x86_regroup(lw_terms *terms, x86_vector value, unsigned lane_width);

/* How many lanes of `value` the instruction computes. */
static inline unsigned x86_active_lanes(const x86_lifter *x, const x86_vector *value)
{
    return x->rule->scalar ? 1 : value->count;
}

/* These apply the rule's combiner, or else its operation: to the lanes of the same number in the
 * two sources, and to neighbours in one source. */
void x86_lift_lanewise(x86_lifter *x);
void x86_lift_horizontal(x86_lifter *x);

/* The signed `value`, clamped to the signed or the unsigned numbers of `width` bits. */
lw_term *x86_saturate_signed(lw_terms *terms, lw_term *value, unsigned width);
lw_term *x86_saturate_unsigned(lw_terms *terms, lw_term *value, unsigned width);

/* The rounding that the immediate asks for. MXCSR's is always the default. */
static inline lw_rounding x86_immediate_rounding(const x86_lifter *x)
{
    unsigned control = x86_immediate_byte(x);
    return control & 4 ? LW_ROUND_NEAREST_EVEN : (lw_rounding)(control & 3);
}

static inline lw_term *x86_round(lw_terms *terms, lw_term *a, lw_rounding rounding)
{
    lw_operation operation = {.op = LW_OP_FROUND, .width = a->width, .immediate = rounding};
    return lw_apply(terms, operation, a, NULL, NULL);
}

#endif
