/* The integer operations. Where SMT-LIB gives a division by zero another value, ours is spelt out.
 */
#include "solver/encode.h"

#include "support/bits.h"
#include "support/memory.h"

enum {
    MOST_TABLE_ENTRIES = 1 << 16
};

Z3_ast lw_encode_number(Z3_context z3, uint64_t value, unsigned width)
{
    return Z3_mk_unsigned_int64(z3, value, Z3_mk_bv_sort(z3, width));
}

Z3_ast lw_encode_bit(Z3_context z3, Z3_ast truth)
{
    return Z3_mk_ite(z3, truth, lw_encode_number(z3, 1, 1), lw_encode_number(z3, 0, 1));
}

Z3_ast lw_encode_truth(Z3_context z3, Z3_ast bit)
{
    return Z3_mk_eq(z3, bit, lw_encode_number(z3, 1, 1));
}

static Z3_ast is_set(Z3_context z3, Z3_ast a, unsigned bit)
{
    return lw_encode_truth(z3, Z3_mk_extract(z3, bit, bit, a));
}

static Z3_ast unless_zero(Z3_context z3, Z3_ast divisor, unsigned width, Z3_ast quotient)
{
    Z3_ast zero = lw_encode_number(z3, 0, width);
    return Z3_mk_ite(z3, Z3_mk_eq(z3, divisor, zero), zero, quotient);
}

/* The entries whose offsets differ from `offset` in the `free` bits alone, as a decision tree. */
static Z3_ast select_entry(Z3_context z3, lw_term *lookup, Z3_ast a, uint64_t offset, uint64_t free)
{
    if (!free || offset >= lookup->table->size)
        return lw_encode_number(z3, lw_table_read(lookup->table, offset, lookup->width),
                                lookup->width);
    unsigned bit = lw_bit_length(free) - 1;
    uint64_t rest = free & lw_mask(bit);
    Z3_ast clear = select_entry(z3, lookup, a, offset, rest);
    Z3_ast set = select_entry(z3, lookup, a, offset | (free ^ rest), rest);
    return clear == set ? set : Z3_mk_ite(z3, is_set(z3, a, bit), set, clear);
}

static Z3_ast encode_lookup(Z3_context z3, lw_term *lookup, Z3_ast a)
{
    lw_range offsets = lookup->operands[0]->range;
    if (LW_MIN(lookup->table->size, offsets.span) / lw_range_stride(offsets) > MOST_TABLE_ENTRIES)
        return NULL;
    return select_entry(z3, lookup, a, offsets.ones, ~(offsets.zeros | offsets.ones));
}

static Z3_ast encode_count(Z3_context z3, lw_op op, Z3_ast a, unsigned width)
{
    Z3_ast count = lw_encode_number(z3, op == LW_OP_POPCOUNT ? 0 : width, width);
    for (unsigned i = 0; i < width; i++) {
        Z3_ast set = is_set(z3, a, op == LW_OP_CTZ ? width - 1 - i : i);
        if (op == LW_OP_POPCOUNT)
            count = Z3_mk_bvadd(z3, count, Z3_mk_zero_ext(z3, width - 1, lw_encode_bit(z3, set)));
        else
            count = Z3_mk_ite(z3, set, lw_encode_number(z3, width - 1 - i, width), count);
    }
    return count;
}

static Z3_ast encode_swap(Z3_context z3, Z3_ast a, unsigned width)
{
    Z3_ast swapped = Z3_mk_extract(z3, 7, 0, a);
    for (unsigned low = 8; low < width; low += 8)
        swapped = Z3_mk_concat(z3, swapped, Z3_mk_extract(z3, low + 7, low, a));
    return swapped;
}

static Z3_ast encode_rotation(Z3_context z3, Z3_ast a, Z3_ast b, unsigned width)
{
    Z3_ast whole = lw_encode_number(z3, width, width), count = Z3_mk_bvurem(z3, b, whole);
    return Z3_mk_bvor(z3, Z3_mk_bvshl(z3, a, count),
                      Z3_mk_bvlshr(z3, a, Z3_mk_bvsub(z3, whole, count)));
}

static Z3_ast encode_wide(Z3_context z3, lw_op op, const Z3_ast *operands, unsigned width)
{
    if (op == LW_OP_UMUL_HIGH || op == LW_OP_SMUL_HIGH) {
        __auto_type extend = op == LW_OP_UMUL_HIGH ? Z3_mk_zero_ext : Z3_mk_sign_ext;
        return Z3_mk_extract(
            z3, 2 * width - 1, width,
            Z3_mk_bvmul(z3, extend(z3, width, operands[0]), extend(z3, width, operands[1])));
    }
    __auto_type divide = op == LW_OP_UDIV_WIDE ? Z3_mk_bvudiv : Z3_mk_bvurem;
    Z3_ast result = Z3_mk_extract(z3, width - 1, 0,
                                  divide(z3, Z3_mk_concat(z3, operands[0], operands[1]),
                                         Z3_mk_zero_ext(z3, width, operands[2])));
    return op == LW_OP_UDIV_WIDE ? unless_zero(z3, operands[2], width, result) : result;
}

Z3_ast lw_encode(Z3_context z3, lw_term *term, const Z3_ast operands[LW_MAX_OPERANDS])
{
    static Z3_ast (*const binary[LW_OP_COUNT])(Z3_context, Z3_ast, Z3_ast) = {
        [LW_OP_ADD] = Z3_mk_bvadd,   [LW_OP_MUL] = Z3_mk_bvmul,     [LW_OP_UDIV] = Z3_mk_bvudiv,
        [LW_OP_UREM] = Z3_mk_bvurem, [LW_OP_SDIV] = Z3_mk_bvsdiv,   [LW_OP_SREM] = Z3_mk_bvsrem,
        [LW_OP_AND] = Z3_mk_bvand,   [LW_OP_OR] = Z3_mk_bvor,       [LW_OP_XOR] = Z3_mk_bvxor,
        [LW_OP_SHL] = Z3_mk_bvshl,   [LW_OP_LSHR] = Z3_mk_bvlshr,   [LW_OP_ASHR] = Z3_mk_bvashr,
        [LW_OP_EQ] = Z3_mk_eq,       [LW_OP_CONCAT] = Z3_mk_concat, [LW_OP_ULT] = Z3_mk_bvult,
        [LW_OP_SLT] = Z3_mk_bvslt,
    };
    Z3_ast a = operands[0], b = operands[1];
    unsigned width = term->width;
    switch (term->op) {
    case LW_OP_CONST:
        return lw_encode_number(z3, term->value, width);
    case LW_OP_SYMBOL:
    case LW_OP_READ:
        return Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)term->id), Z3_mk_bv_sort(z3, width));
    case LW_OP_LOOKUP:
        return encode_lookup(z3, term, a);
    case LW_OP_UMUL_HIGH:
    case LW_OP_SMUL_HIGH:
    case LW_OP_UDIV_WIDE:
    case LW_OP_UREM_WIDE:
        return encode_wide(z3, term->op, operands, width);
    case LW_OP_UDIV:
    case LW_OP_SDIV:
        return unless_zero(z3, b, width, binary[term->op](z3, a, b));
    case LW_OP_ROTL:
        return encode_rotation(z3, a, b, width);
    case LW_OP_POPCOUNT:
    case LW_OP_CLZ:
    case LW_OP_CTZ:
        return encode_count(z3, term->op, a, width);
    case LW_OP_BSWAP:
        return encode_swap(z3, a, width);
    case LW_OP_EQ:
    case LW_OP_ULT:
    case LW_OP_SLT:
        return lw_encode_bit(z3, binary[term->op](z3, a, b));
    case LW_OP_ITE:
        return Z3_mk_ite(z3, lw_encode_truth(z3, a), b, operands[2]);
    case LW_OP_ZEXT:
        return Z3_mk_zero_ext(z3, width - term->operand_width, a);
    case LW_OP_SEXT:
        return Z3_mk_sign_ext(z3, width - term->operand_width, a);
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
        return Z3_mk_extract(z3, term->immediate + width - 1, term->immediate, a);
    default:
        return binary[term->op] ? binary[term->op](z3, a, b) : lw_encode_float(z3, term, operands);
    }
}
