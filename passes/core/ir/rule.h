/* The tables that give operations their meaning. Each family of operations has one, in a file of
 * its own. */
#ifndef LINEWISE_IR_RULE_H
#define LINEWISE_IR_RULE_H

#include "ir/wide.h"

/* An operation on known operands, or one lane of it. */
typedef struct lw_ir_operation {
    const lw_ir_reader *reader;
    const struct lw_ir_rule *rule;
    LLVMValueRef user; /* the instruction or constant expression; NULL under lw_ir_combine() */
    LLVMTypeRef type, operand_type; /* of the result, and of the first operand */
    const lw_ir_value *operands;
    unsigned operand_count;
} lw_ir_operation;

typedef lw_ir_value lw_ir_function(const lw_ir_operation *operation);

typedef struct lw_ir_rule {
    const char *name;      /* as lw_llvm_operation() gives it; NULL ends a table */
    lw_ir_function *lane;  /* sees one lane at a time, with scalar operands in every lane */
    lw_ir_function *whole; /* or else, sees vectors whole */
    /* Or else, the same as `lane` for lanes of `float` or `double`, with a result of one part. */
    lw_term *(*floating)(const lw_ir_operation *lane);
    unsigned variant;  /* tells apart the rules that share a function: often an lw_op */
    const char *inner; /* the rule that this one builds on, if any */
} lw_ir_rule;

extern const lw_ir_rule lw_ir_integer_rules[], lw_ir_conversion_rules[], lw_ir_composite_rules[],
    lw_ir_arithmetic_rules[], lw_ir_float_rules[];

/* These come first where the result or the first operand is an x86_fp80. */
extern const lw_ir_rule lw_ir_extended_rules[];

/* Computes a result of `type` by applying `lane` to each lane of the operands. */
lw_ir_value lw_ir_map(const lw_ir_operation *operation, LLVMTypeRef type, lw_ir_function *lane);

/* The lane rule `name`, on two operands and a result that are all of `type`. */
lw_ir_value lw_ir_combine(const lw_ir_reader *reader, const char *name, LLVMTypeRef type,
                          lw_ir_value a, lw_ir_value b);

/* The width of a lane's result. */
unsigned lw_ir_result_width(const lw_ir_operation *lane);

/* Whether terms can compute with the type: it is `float` or `double`. */
bool lw_ir_is_float(LLVMTypeRef type);

/* Whether the predicate of an `fcmp` holds, given how its operands are ordered. */
lw_term *lw_ir_predicate(const lw_ir_operation *lane, lw_term *less, lw_term *equal,
                         lw_term *greater);

typedef struct lw_ir_format {
    unsigned fraction_bits, exponent_bits, bias;
} lw_ir_format;

lw_ir_format lw_ir_format_of(unsigned width);

#endif
