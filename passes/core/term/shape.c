/* Which widths each operation takes: the check on terms that come from a file. */
#include "term/rules.h"

static bool is_float(unsigned width)
{
    return width == 32 || width == 64;
}

static bool operands_have_width(lw_term *shape, unsigned first, unsigned width)
{
    for (unsigned i = first; i < lw_ops[shape->op].arity; i++)
        if (shape->operands[i]->width != width)
            return false;
    return true;
}

static bool widths_suit(lw_term *shape, unsigned from, unsigned to)
{
    switch (shape->op) {
    case LW_OP_CONST:
        return shape->value <= lw_mask(to);
    case LW_OP_SYMBOL:
        return true;
    case LW_OP_READ:
    case LW_OP_LOOKUP:
        return to % 8 == 0 && operands_have_width(shape, 0, 64);
    case LW_OP_BSWAP:
        return to % 8 == 0 && from == to;
    case LW_OP_EQ:
    case LW_OP_ULT:
    case LW_OP_SLT:
        return to == 1 && operands_have_width(shape, 0, from);
    case LW_OP_ITE:
        return from == 1 && operands_have_width(shape, 1, to);
    case LW_OP_ZEXT:
    case LW_OP_SEXT:
        return from <= to;
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
        return shape->immediate + to <= from;
    case LW_OP_CONCAT:
        return from + shape->operands[1]->width == to;
    case LW_OP_FEQ:
    case LW_OP_FLT:
        return to == 1 && is_float(from) && operands_have_width(shape, 0, from);
    case LW_OP_FCONVERT:
        return is_float(from) && is_float(to);
    case LW_OP_FROM_SIGNED:
        return is_float(to);
    case LW_OP_TO_SIGNED:
        return is_float(from);
    default:
        return operands_have_width(shape, 0, to) && (shape->op < LW_OP_FADD || is_float(to));
    }
}

bool lw_term_is_well_formed(const struct lw_term *shape)
{
    static const uint8_t largest_immediate[LW_OP_COUNT] = {
        [LW_OP_ADD] = LW_SUM_CLOSED,
        [LW_OP_EXTRACT] = 63,
        [LW_OP_FROUND] = LW_ROUND_TO_ZERO,
    };
    if (shape->op >= LW_OP_COUNT || shape->width < 1 || shape->width > 64 ||
        shape->immediate > largest_immediate[shape->op])
        return false;
    unsigned arity = lw_ops[shape->op].arity;
    for (unsigned i = 0; i < arity; i++)
        if (!shape->operands[i])
            return false;
    return widths_suit(shape, arity ? shape->operands[0]->width : 0, shape->width);
}
