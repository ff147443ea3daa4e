/* The floating-point operations. SMT-LIB has a single NaN with no bits, so NaNs are spelt out. */
#include "solver/encode.h"
#include "term/float.h"

static Z3_sort float_sort(Z3_context z3, unsigned width)
{
    return width == 32 ? Z3_mk_fpa_sort_single(z3) : Z3_mk_fpa_sort_double(z3);
}

static Z3_ast quieted(Z3_context z3, Z3_ast nan, unsigned from, unsigned to)
{
    unsigned had = lw_fraction_bits(from), has = lw_fraction_bits(to);
    Z3_ast payload = Z3_mk_extract(z3, had - 1, had > has ? had - has : 0, nan);
    if (has > had)
        payload = Z3_mk_concat(z3, payload, lw_encode_number(z3, 0, has - had));
    Z3_ast bare = Z3_mk_concat(z3, Z3_mk_extract(z3, from - 1, from - 1, nan),
                               Z3_mk_zero_ext(z3, to - 1 - has, payload));
    return Z3_mk_bvor(z3, bare, lw_encode_number(z3, lw_infinity(to) | lw_quiet_bit(to), to));
}

static Z3_ast to_signed(Z3_context z3, Z3_ast x, unsigned from, unsigned to)
{
    Z3_ast limit = Z3_mk_fpa_numeral_double(z3, (double)lw_sign_bit(to), float_sort(z3, from));
    return Z3_mk_ite(z3, Z3_mk_fpa_lt(z3, Z3_mk_fpa_abs(z3, x), limit),
                     Z3_mk_fpa_to_sbv(z3, Z3_mk_fpa_rtz(z3), x, to),
                     lw_encode_number(z3, lw_sign_bit(to), to));
}

static Z3_ast arithmetic(Z3_context z3, lw_term *term, const Z3_ast *x)
{
    static Z3_ast (*const roundings[])(Z3_context) = {
        [LW_ROUND_NEAREST_EVEN] = Z3_mk_fpa_rne,
        [LW_ROUND_DOWN] = Z3_mk_fpa_rtn,
        [LW_ROUND_UP] = Z3_mk_fpa_rtp,
        [LW_ROUND_TO_ZERO] = Z3_mk_fpa_rtz,
    };
    Z3_ast mode = roundings[term->immediate](z3);
    switch (term->op) {
    case LW_OP_FADD:
        return Z3_mk_fpa_add(z3, mode, x[0], x[1]);
    case LW_OP_FSUB:
        return Z3_mk_fpa_sub(z3, mode, x[0], x[1]);
    case LW_OP_FMUL:
        return Z3_mk_fpa_mul(z3, mode, x[0], x[1]);
    case LW_OP_FDIV:
        return Z3_mk_fpa_div(z3, mode, x[0], x[1]);
    case LW_OP_FSQRT:
        return Z3_mk_fpa_sqrt(z3, mode, x[0]);
    case LW_OP_FMA:
        return Z3_mk_fpa_fma(z3, mode, x[0], x[1], x[2]);
    case LW_OP_FROUND:
        return Z3_mk_fpa_round_to_integral(z3, mode, x[0]);
    default:
        return Z3_mk_fpa_to_fp_float(z3, mode, x[0], float_sort(z3, term->width));
    }
}

Z3_ast lw_encode_float(Z3_context z3, lw_term *term, const Z3_ast operands[LW_MAX_OPERANDS])
{
    unsigned from = term->operand_width, to = term->width, arity = lw_ops[term->op].arity;
    if (term->op == LW_OP_FROM_SIGNED)
        return Z3_mk_fpa_to_ieee_bv(
            z3,
            Z3_mk_fpa_to_fp_signed(z3, Z3_mk_fpa_rne(z3),
                                   Z3_mk_sign_ext(z3, 64 - from, operands[0]), float_sort(z3, to)));

    Z3_ast x[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < arity; i++)
        x[i] = Z3_mk_fpa_to_fp_bv(z3, operands[i], float_sort(z3, from));
    if (term->op == LW_OP_FEQ)
        return lw_encode_bit(z3, Z3_mk_fpa_eq(z3, x[0], x[1]));
    if (term->op == LW_OP_FLT)
        return lw_encode_bit(z3, Z3_mk_fpa_lt(z3, x[0], x[1]));
    if (term->op == LW_OP_TO_SIGNED)
        return to_signed(z3, x[0], from, to);

    Z3_ast result = arithmetic(z3, term, x);
    Z3_ast bits =
        Z3_mk_ite(z3, Z3_mk_fpa_is_nan(z3, result), lw_encode_number(z3, lw_default_nan(to), to),
                  Z3_mk_fpa_to_ieee_bv(z3, result));
    for (unsigned i = arity; i-- > 0;)
        bits = Z3_mk_ite(z3, Z3_mk_fpa_is_nan(z3, x[i]), quieted(z3, operands[i], from, to), bits);
    return bits;
}
