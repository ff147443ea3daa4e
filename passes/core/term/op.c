/* The meaning of each operation on concrete values. */
#include "term/op.h"

#include "support/bits.h"
#include "term/float.h"

const lw_op_info lw_ops[LW_OP_COUNT] = {
    [LW_OP_CONST] = {"const", 0, false},
    [LW_OP_SYMBOL] = {"symbol", 0, false},
    [LW_OP_READ] = {"read", 2, false},
    [LW_OP_LOOKUP] = {"lookup", 1, false},
    [LW_OP_ADD] = {"add", 2, true},
    [LW_OP_MUL] = {"mul", 2, true},
    [LW_OP_UMUL_HIGH] = {"umul_high", 2, true},
    [LW_OP_SMUL_HIGH] = {"smul_high", 2, true},
    [LW_OP_UDIV] = {"udiv", 2, false},
    [LW_OP_UREM] = {"urem", 2, false},
    [LW_OP_SDIV] = {"sdiv", 2, false},
    [LW_OP_SREM] = {"srem", 2, false},
    [LW_OP_UDIV_WIDE] = {"udiv_wide", 3, false},
    [LW_OP_UREM_WIDE] = {"urem_wide", 3, false},
    [LW_OP_AND] = {"and", 2, true},
    [LW_OP_OR] = {"or", 2, true},
    [LW_OP_XOR] = {"xor", 2, true},
    [LW_OP_SHL] = {"shl", 2, false},
    [LW_OP_LSHR] = {"lshr", 2, false},
    [LW_OP_ASHR] = {"ashr", 2, false},
    [LW_OP_ROTL] = {"rotl", 2, false},
    [LW_OP_POPCOUNT] = {"popcount", 1, false},
    [LW_OP_CLZ] = {"clz", 1, false},
    [LW_OP_CTZ] = {"ctz", 1, false},
    [LW_OP_BSWAP] = {"bswap", 1, false},
    [LW_OP_EQ] = {"eq", 2, true},
    [LW_OP_ULT] = {"ult", 2, false},
    [LW_OP_SLT] = {"slt", 2, false},
    [LW_OP_ITE] = {"ite", 3, false},
    [LW_OP_ZEXT] = {"zext", 1, false},
    [LW_OP_SEXT] = {"sext", 1, false},
    [LW_OP_EXTRACT] = {"extract", 1, false},
    [LW_OP_NARROW] = {"narrow", 1, false},
    [LW_OP_CONCAT] = {"concat", 2, false},
    [LW_OP_FADD] = {"fadd", 2, false},
    [LW_OP_FSUB] = {"fsub", 2, false},
    [LW_OP_FMUL] = {"fmul", 2, false},
    [LW_OP_FDIV] = {"fdiv", 2, false},
    [LW_OP_FSQRT] = {"fsqrt", 1, false},
    [LW_OP_FMA] = {"fma", 3, false},
    [LW_OP_FROUND] = {"fround", 1, false},
    [LW_OP_FEQ] = {"feq", 2, true},
    [LW_OP_FLT] = {"flt", 2, false},
    [LW_OP_FCONVERT] = {"fconvert", 1, false},
    [LW_OP_FROM_SIGNED] = {"from_signed", 1, false},
    [LW_OP_TO_SIGNED] = {"to_signed", 1, false},
};

static uint64_t signed_quotient(int64_t a, int64_t b)
{
    if (b == -1)
        return -(uint64_t)a;
    return b ? (uint64_t)(a / b) : 0;
}

static uint64_t rotate_left(uint64_t a, uint64_t count, unsigned width)
{
    count %= width;
    return count ? a << count | a >> (width - count) : a;
}

/* The result, with anything above its width. */
static uint64_t compute(lw_operation operation, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned width = operation.operand_width;
    switch (operation.op) {
    case LW_OP_ADD:
        return a + b;
    case LW_OP_MUL:
        return a * b;
    case LW_OP_UMUL_HIGH:
        return (uint64_t)((__uint128_t)a * b >> width);
    case LW_OP_SMUL_HIGH:
        return (uint64_t)((__int128_t)lw_signed(a, width) * lw_signed(b, width) >> width);
    case LW_OP_UDIV:
        return b ? a / b : 0;
    case LW_OP_UREM:
        return b ? a % b : a;
    case LW_OP_SDIV:
        return signed_quotient(lw_signed(a, width), lw_signed(b, width));
    case LW_OP_SREM:
        return a - b * signed_quotient(lw_signed(a, width), lw_signed(b, width));
    case LW_OP_UDIV_WIDE:
        return c ? (uint64_t)(((__uint128_t)a << width | b) / c) : 0;
    case LW_OP_UREM_WIDE:
        return c ? (uint64_t)(((__uint128_t)a << width | b) % c) : b;
    case LW_OP_AND:
        return a & b;
    case LW_OP_OR:
        return a | b;
    case LW_OP_XOR:
        return a ^ b;
    case LW_OP_SHL:
        return b < width ? a << b : 0;
    case LW_OP_LSHR:
        return b < width ? a >> b : 0;
    case LW_OP_ASHR:
        return (uint64_t)(lw_signed(a, width) >> (b < width ? b : 63));
    case LW_OP_ROTL:
        return rotate_left(a, b, width);
    case LW_OP_POPCOUNT:
        return (uint64_t)__builtin_popcountll(a);
    case LW_OP_CLZ:
        return width - lw_bit_length(a);
    case LW_OP_CTZ:
        return a ? lw_trailing_zeros(a) : width;
    case LW_OP_BSWAP:
        return __builtin_bswap64(a) >> (64 - width);
    case LW_OP_EQ:
        return a == b;
    case LW_OP_ULT:
        return a < b;
    case LW_OP_SLT:
        return lw_signed(a, width) < lw_signed(b, width);
    case LW_OP_ITE:
        return a ? b : c;
    case LW_OP_ZEXT:
    case LW_OP_NARROW:
        return a;
    case LW_OP_SEXT:
        return (uint64_t)lw_signed(a, width);
    case LW_OP_EXTRACT:
        return a >> operation.immediate;
    case LW_OP_CONCAT:
        return a << (operation.width - width) | b;
    default:
        return lw_float_compute(operation, a, b, c);
    }
}

uint64_t lw_op_compute(lw_operation operation, uint64_t a, uint64_t b, uint64_t c)
{
    return compute(operation, a, b, c) & UINT64_MAX >> (64 - operation.width);
}
