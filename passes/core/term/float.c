/* Floating point on the host's own arithmetic, with NaNs chosen here so that neither the host nor
 * the compiler's operand order shows. binary32 is computed in binary64 and rounded again, which
 * is exact for + - * / and sqrt because binary64 has more than twice the precision. */
#include "term/float.h"

#include <math.h>

typedef union {
    float value;
    uint32_t bits;
} binary32;

typedef union {
    double value;
    uint64_t bits;
} binary64;

double lw_float_value(uint64_t bits, unsigned width)
{
    return width == 32 ? (binary32){.bits = (uint32_t)bits}.value : (binary64){.bits = bits}.value;
}

uint64_t lw_float_bits(double value, unsigned width)
{
    if (isnan(value))
        return lw_default_nan(width);
    return width == 32 ? (binary32){.value = (float)value}.bits : (binary64){.value = value}.bits;
}

static uint64_t quieted(uint64_t nan, unsigned from, unsigned to)
{
    uint64_t payload = nan << (64 - lw_fraction_bits(from)) >> (64 - lw_fraction_bits(to));
    uint64_t sign = nan & lw_sign_bit(from) ? lw_sign_bit(to) : 0;
    return sign | lw_infinity(to) | lw_quiet_bit(to) | payload;
}

static uint64_t to_signed(double value, unsigned width)
{
    double limit = (double)lw_sign_bit(width);
    value = trunc(value);
    return value >= -limit && value < limit ? (uint64_t)(int64_t)value : lw_sign_bit(width);
}

static double arithmetic(lw_operation operation, double x, double y, double z)
{
    static double (*const roundings[])(double) = {
        [LW_ROUND_NEAREST_EVEN] = nearbyint,
        [LW_ROUND_DOWN] = floor,
        [LW_ROUND_UP] = ceil,
        [LW_ROUND_TO_ZERO] = trunc,
    };
    switch (operation.op) {
    case LW_OP_FADD:
        return x + y;
    case LW_OP_FSUB:
        return x - y;
    case LW_OP_FMUL:
        return x * y;
    case LW_OP_FDIV:
        return x / y;
    case LW_OP_FSQRT:
        return sqrt(x);
    case LW_OP_FMA:
        return operation.width == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    case LW_OP_FROUND:
        return roundings[operation.immediate](x);
    default:
        return x;
    }
}

uint64_t lw_float_compute(lw_operation operation, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned from = operation.operand_width, to = operation.width;
    if (operation.op == LW_OP_FROM_SIGNED) {
        int64_t integer = lw_signed(a, from);
        return lw_float_bits(to == 32 ? (float)integer : (double)integer, to);
    }

    const uint64_t bits[] = {a, b, c};
    const double x[] = {lw_float_value(a, from), lw_float_value(b, from), lw_float_value(c, from)};
    if (operation.op == LW_OP_FEQ)
        return x[0] == x[1];
    if (operation.op == LW_OP_FLT)
        return x[0] < x[1];
    if (operation.op == LW_OP_TO_SIGNED)
        return to_signed(x[0], to);

    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        if (i < lw_ops[operation.op].arity && isnan(x[i]))
            return quieted(bits[i], from, to);
    return lw_float_bits(arithmetic(operation, x[0], x[1], x[2]), to);
}
