/* C's operators. Signed arithmetic wraps, as the machine's does. */
#include "guide/value.h"

#include "support/bits.h"

typedef enum family {
    LOGICAL,
    BITWISE, /* integers only */
    EQUALITY,
    ORDERING,
    SHIFT,
    ADDITIVE,
    MULTIPLICATIVE,
} family;

typedef struct binary {
    const char *sign;
    unsigned precedence;
    family family;
    lw_op on_signed, on_unsigned, on_float;
    bool swapped, negated; /* a > b is b < a; a >= b is !(a < b); a - b is a + -b */
} binary;

static const binary binaries[] = {
    {"||", 1, LOGICAL, LW_OP_OR, LW_OP_OR, 0, false, false},
    {"&&", 2, LOGICAL, LW_OP_AND, LW_OP_AND, 0, false, false},
    {"|", 3, BITWISE, LW_OP_OR, LW_OP_OR, 0, false, false},
    {"^", 4, BITWISE, LW_OP_XOR, LW_OP_XOR, 0, false, false},
    {"&", 5, BITWISE, LW_OP_AND, LW_OP_AND, 0, false, false},
    {"==", 6, EQUALITY, LW_OP_EQ, LW_OP_EQ, LW_OP_FEQ, false, false},
    {"!=", 6, EQUALITY, LW_OP_EQ, LW_OP_EQ, LW_OP_FEQ, false, true},
    {"<", 7, ORDERING, LW_OP_SLT, LW_OP_ULT, LW_OP_FLT, false, false},
    {">", 7, ORDERING, LW_OP_SLT, LW_OP_ULT, LW_OP_FLT, true, false},
    {"<=", 7, ORDERING, LW_OP_SLT, LW_OP_ULT, LW_OP_FLT, true, true},
    {">=", 7, ORDERING, LW_OP_SLT, LW_OP_ULT, LW_OP_FLT, false, true},
    {"<<", 8, SHIFT, LW_OP_SHL, LW_OP_SHL, 0, false, false},
    {">>", 8, SHIFT, LW_OP_ASHR, LW_OP_LSHR, 0, false, false},
    {"+", 9, ADDITIVE, LW_OP_ADD, LW_OP_ADD, LW_OP_FADD, false, false},
    {"-", 9, ADDITIVE, LW_OP_ADD, LW_OP_ADD, LW_OP_FSUB, false, true},
    {"*", 10, MULTIPLICATIVE, LW_OP_MUL, LW_OP_MUL, LW_OP_FMUL, false, false},
    {"/", 10, MULTIPLICATIVE, LW_OP_SDIV, LW_OP_UDIV, LW_OP_FDIV, false, false},
    {"%", 10, BITWISE, LW_OP_SREM, LW_OP_UREM, 0, false, false},
};

/* `a[i]` adds, too. */
static const binary *binary_of(const char *sign)
{
    for (size_t i = 0; i < LW_COUNT(binaries); i++)
        if (strcmp(binaries[i].sign, *sign == '[' ? "+" : sign) == 0)
            return &binaries[i];
    return NULL;
}

unsigned lw_c_precedence(const lw_token *token)
{
    const binary *operation = binary_of(token->text);
    return operation && *token->text != '[' ? operation->precedence : 0;
}

bool lw_c_is_ordering(const lw_token *token)
{
    return lw_c_precedence(token) && binary_of(token->text)->family == ORDERING;
}

static lw_op op_for(const binary *operation, const lw_type *type)
{
    if (type->kind == LW_TYPE_FLOAT)
        return operation->on_float;
    return type->kind == LW_TYPE_SIGNED ? operation->on_signed : operation->on_unsigned;
}

static bool is_pointer(const lw_guide_value *value)
{
    return value->type->kind == LW_TYPE_POINTER;
}

static bool refuse(lw_guide *guide, const lw_token *sign, const lw_guide_value *operand)
{
    return LW_FAIL_AT(&guide->source, sign, "'%s' cannot take %s here%s", sign->text,
                      lw_c_describe(operand->type),
                      is_pointer(operand) ? "; cast it, as in (uintptr_t)p" : "");
}

/* Pointers and floats convert to every scalar but each other. */
static bool are_compatible(lw_guide *guide, const lw_token *at, const lw_type *a, const lw_type *b)
{
    if (a->kind == b->kind || lw_c_is_integer(a) || lw_c_is_integer(b))
        return true;
    return LW_FAIL_AT(&guide->source, at, "a pointer and a floating-point number do not mix");
}

static bool compare(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                    const lw_guide_value *right)
{
    if (!are_compatible(guide, sign, value->type, right->type))
        return false;
    const binary *operation = binary_of(sign->text);
    const lw_type *type = lw_c_common_type(value, right);
    lw_terms *terms = guide->terms;
    lw_term *a = lw_c_converted(guide, operation->swapped ? right : value, type).term;
    lw_term *b = lw_c_converted(guide, operation->swapped ? value : right, type).term;
    lw_term *truth = lw_binary(terms, op_for(operation, type), a, b);
    if (operation->negated && operation->family == ORDERING && type->kind == LW_TYPE_FLOAT)
        /* A NaN is neither less nor greater or equal. */
        truth = lw_or(terms, lw_binary(terms, LW_OP_FLT, b, a), lw_binary(terms, LW_OP_FEQ, a, b));
    else if (operation->negated)
        truth = lw_not(terms, truth);
    *value = lw_c_from_truth(guide, truth);
    return true;
}

static bool shift(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                  const lw_guide_value *right)
{
    lw_terms *terms = guide->terms;
    *value = lw_c_converted(guide, value, lw_c_promoted(value));
    unsigned width = value->term->width;
    lw_term *count = lw_c_converted(guide, right, lw_c_integer(LW_TYPE_UNSIGNED, 8)).term;
    if (lw_is_const(count) && count->value >= width)
        return LW_FAIL_AT(&guide->source, sign, "a value of %u bits shifts by 0 to %u", width,
                          width - 1);
    lw_op op = op_for(binary_of(sign->text), value->type);
    value->term = lw_binary(terms, op, value->term, lw_zext(terms, count, width));
    value->provenance = NULL;
    return true;
}

/* As in GNU C, `void *` and pointers to functions step by bytes. */
static bool stride_of(lw_guide *guide, const lw_token *sign, const lw_guide_value *pointer,
                      uint64_t *stride)
{
    const lw_type *target = pointer->type->target;
    *stride = target && target->kind != LW_TYPE_FUNCTION ? target->size : 1;
    return *stride || LW_FAIL_AT(&guide->source, sign, "this points at %s, whose size is not known",
                                 lw_c_describe(target));
}

static bool pointer_difference(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                               const lw_guide_value *right)
{
    uint64_t stride, other;
    if (!stride_of(guide, sign, value, &stride) || !stride_of(guide, sign, right, &other))
        return false;
    if (stride != other)
        return LW_FAIL_AT(&guide->source, sign,
                          "these point at types of different sizes; cast both to char *");
    lw_term *bytes = lw_sub(guide->terms, value->term, right->term);
    *value = (lw_guide_value){.type = lw_c_integer(LW_TYPE_SIGNED, 8),
                              .term = lw_binary_const(guide->terms, LW_OP_SDIV, bytes, stride)};
    return true;
}

static bool pointer_arithmetic(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                               const lw_guide_value *right)
{
    bool subtracts = binary_of(sign->text)->negated;
    if (subtracts && is_pointer(right))
        return is_pointer(value) ? pointer_difference(guide, sign, value, right)
                                 : refuse(guide, sign, right);
    const lw_guide_value *pointer = is_pointer(value) ? value : right;
    const lw_guide_value *index = is_pointer(value) ? right : value;
    uint64_t stride;
    if (!lw_c_is_integer(index->type))
        return refuse(guide, sign, index);
    if (!stride_of(guide, sign, pointer, &stride))
        return false;
    lw_term *offset = lw_c_converted(guide, index, pointer->type).term;
    offset = lw_binary_const(guide->terms, LW_OP_MUL, offset, subtracts ? -stride : stride);
    *value = (lw_guide_value){.type = pointer->type,
                              .term = lw_add(guide->terms, pointer->term, offset),
                              .provenance = lw_c_provenance(guide, pointer)};
    return true;
}

/* An integer that is an address stays in its object when it is moved or masked: `rdi + 8`. */
static const lw_provenance *inherited(lw_guide *guide, lw_op op, const lw_guide_value *a,
                                      const lw_guide_value *b)
{
    if (op != LW_OP_ADD && op != LW_OP_AND && op != LW_OP_OR)
        return NULL;
    const lw_provenance *first = lw_c_provenance(guide, a), *second = lw_c_provenance(guide, b);
    return !first || (second && second->global && !first->global) ? second : first;
}

static bool arithmetic(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                       const lw_guide_value *right)
{
    const binary *operation = binary_of(sign->text);
    const lw_type *type = lw_c_common_type(value, right);
    lw_op op = op_for(operation, type);
    lw_guide_value a = lw_c_converted(guide, value, type), b = lw_c_converted(guide, right, type);
    bool divides = op == LW_OP_SDIV || op == LW_OP_UDIV || op == LW_OP_SREM || op == LW_OP_UREM;
    if (divides && lw_is_value(b.term, 0))
        return LW_FAIL_AT(&guide->source, sign, "this divides by zero");
    if (op == LW_OP_ADD && operation->negated)
        b = (lw_guide_value){.type = type, .term = lw_neg(guide->terms, b.term)};
    *value = (lw_guide_value){.type = type,
                              .term = lw_binary(guide->terms, op, a.term, b.term),
                              .provenance = inherited(guide, op, &a, &b)};
    return true;
}

static bool suits(family family, const lw_guide_value *operand)
{
    if (family == BITWISE || family == SHIFT)
        return lw_c_is_integer(operand->type);
    return family != MULTIPLICATIVE || !is_pointer(operand);
}

/* Whether a variable is zero does not depend on its type. */
static void allow_zero_test(family family, lw_guide_value *operand, const lw_guide_value *other)
{
    if (family == LOGICAL ||
        (family == EQUALITY && !other->in_memory && lw_is_value(other->term, 0)))
        lw_c_take_as(operand, operand->type);
}

bool lw_c_binary(lw_guide *guide, const lw_token *sign, lw_guide_value *value, lw_guide_value right)
{
    const binary *operation = binary_of(sign->text);
    allow_zero_test(operation->family, value, &right);
    allow_zero_test(operation->family, &right, value);
    if (!lw_c_load(guide, sign, value) || !lw_c_load(guide, sign, &right))
        return false;
    if (!suits(operation->family, value) || !suits(operation->family, &right))
        return refuse(guide, sign, suits(operation->family, value) ? &right : value);
    switch (operation->family) {
    case LOGICAL:
        *value =
            lw_c_from_truth(guide, lw_binary(guide->terms, operation->on_signed,
                                             lw_c_truth(guide, value), lw_c_truth(guide, &right)));
        return true;
    case EQUALITY:
    case ORDERING:
        return compare(guide, sign, value, &right);
    case SHIFT:
        return shift(guide, sign, value, &right);
    default:
        return is_pointer(value) || is_pointer(&right)
                   ? pointer_arithmetic(guide, sign, value, &right)
                   : arithmetic(guide, sign, value, &right);
    }
}

bool lw_c_unary(lw_guide *guide, const lw_token *sign, lw_guide_value *value)
{
    lw_terms *terms = guide->terms;
    if (*sign->text == '!')
        lw_c_take_as(value, value->type);
    if (!lw_c_load(guide, sign, value))
        return false;
    if (*sign->text == '!') {
        *value = lw_c_from_truth(guide, lw_not(terms, lw_c_truth(guide, value)));
        return true;
    }
    if (!suits(*sign->text == '~' ? BITWISE : MULTIPLICATIVE, value))
        return refuse(guide, sign, value);
    lw_guide_value operand = lw_c_converted(guide, value, lw_c_promoted(value));
    *value = (lw_guide_value){.type = operand.type, .term = operand.term};
    if (*sign->text == '~')
        value->term = lw_not(terms, operand.term);
    else if (*sign->text == '-' && operand.type->kind == LW_TYPE_FLOAT)
        value->term =
            lw_binary_const(terms, LW_OP_XOR, operand.term, lw_sign_bit(operand.term->width));
    else if (*sign->text == '-')
        value->term = lw_neg(terms, operand.term);
    return true;
}

bool lw_c_cast(lw_guide *guide, const lw_token *at, const lw_type *type, lw_guide_value *value)
{
    if (!lw_c_is_scalar(type))
        return LW_FAIL_AT(&guide->source, at,
                          "a cast is to a pointer, an integer of up to 64 bits, float or double");
    lw_c_take_as(value, type);
    if (!lw_c_load(guide, at, value) || !are_compatible(guide, at, value->type, type))
        return false;
    *value = lw_c_converted(guide, value, type);
    return true;
}

bool lw_c_choice(lw_guide *guide, const lw_token *at, lw_guide_value *value, lw_guide_value then,
                 lw_guide_value otherwise)
{
    if (!lw_c_load(guide, at, value) || !lw_c_load(guide, at, &then) ||
        !lw_c_load(guide, at, &otherwise) || !are_compatible(guide, at, then.type, otherwise.type))
        return false;
    lw_term *condition = lw_c_truth(guide, value);
    const lw_type *type = lw_c_common_type(&then, &otherwise);
    then = lw_c_converted(guide, &then, type);
    otherwise = lw_c_converted(guide, &otherwise, type);
    *value = (lw_guide_value){.type = type,
                              .term = lw_ite(guide->terms, condition, then.term, otherwise.term),
                              .provenance = lw_c_either(guide, condition, &then, &otherwise)};
    return true;
}
