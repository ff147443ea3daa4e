/* Arithmetic on integers of any width, limb by limb. On a single limb each function gives just the
 * term that one would write for it. Operands have equal widths. */
#ifndef LINEWISE_IR_WIDE_H
#define LINEWISE_IR_WIDE_H

#include "ir/value.h"

lw_ir_value lw_wide_const(const lw_ir_reader *reader, uint64_t value, unsigned width);

/* The least signed value. */
lw_ir_value lw_wide_least(const lw_ir_reader *reader, unsigned width);

/* To any width: these truncate when it is the smaller. */
lw_ir_value lw_wide_zext(const lw_ir_reader *reader, lw_ir_value a, unsigned width);
lw_ir_value lw_wide_sext(const lw_ir_reader *reader, lw_ir_value a, unsigned width);

/* The top bit, and `a` with another one. */
lw_term *lw_wide_sign(const lw_ir_reader *reader, lw_ir_value a);
lw_ir_value lw_wide_with_sign(const lw_ir_reader *reader, lw_ir_value a, lw_term *sign);

/* `op` is ADD, MUL, a division or remainder, AND, OR, XOR or a shift. As in LLVM, only counts up to
 * the width mean anything to a shift. */
lw_ir_value lw_wide_binary(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_ir_value b);
lw_ir_value lw_wide_sub(const lw_ir_reader *reader, lw_ir_value a, lw_ir_value b);
lw_ir_value lw_wide_not(const lw_ir_reader *reader, lw_ir_value a);
lw_ir_value lw_wide_negate_if(const lw_ir_reader *reader, lw_term *condition, lw_ir_value a);

/* `op` is POPCOUNT, CLZ or CTZ. The count is 64 bits wide. */
lw_term *lw_wide_count(const lw_ir_reader *reader, lw_op op, lw_ir_value a);

/* `op` is EQ, ULT or SLT. */
lw_term *lw_wide_compare(const lw_ir_reader *reader, lw_op op, lw_ir_value a, lw_ir_value b);
lw_term *lw_wide_is(const lw_ir_reader *reader, lw_ir_value a, uint64_t value);

/* Of values of any type. */
lw_ir_value lw_wide_ite(const lw_ir_reader *reader, lw_term *condition, lw_ir_value then,
                        lw_ir_value otherwise);

#endif
