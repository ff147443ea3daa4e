/* Instructions that test, count, find and gather bits. */
#include "x86/flags.h"

static const uint32_t crc32c_polynomial = 0x82f63b78; /* with its bits reversed */

static lw_term *clear_bits(lw_terms *t, lw_term *value, lw_term *bits)
{
    return x86_and_not(t, bits, value);
}

/* A bit number in a register is signed, and may reach beyond the operand in memory. */
static void access_word_of_bit(x86_lifter *x, lw_term *number)
{
    lw_terms *t = x->terms;
    lw_term *word =
        lw_binary_const(t, LW_OP_ASHR, lw_sext(t, number, 64), lw_trailing_zeros(number->width));
    x86_access_at(x, 0, x86_address(x, 0, lw_binary_const(t, LW_OP_MUL, word, number->width / 8)));
}

/* The rule's combiner, if any, changes the bit. */
static void lift_test_bit(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *number = x86_read(x, 1);
    if (x86_is_memory(x, 0) && x86_operand(x, 1)->type == ZYDIS_OPERAND_TYPE_REGISTER)
        access_word_of_bit(x, number);
    lw_term *value = x86_read(x, 0);
    lw_term *place = lw_binary_const(t, LW_OP_AND, number, value->width - 1);
    lw_block_set(x->block, LW_X86_CARRY,
                 lw_extract(t, lw_binary(t, LW_OP_LSHR, value, place), 0, 1));
    if (x->rule->combine)
        x86_write(
            x, 0,
            x->rule->combine(t, value, lw_binary(t, LW_OP_SHL, x86_like(t, value, 1), place)));
}

/* Every processor leaves the whole destination alone when there is no bit to find. */
static void lift_scan(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *value = x86_read(x, 1), *none = x86_is_zero(t, value);
    lw_term *place = lw_unary(t, x->rule->op, value);
    if (x->rule->op == LW_OP_CLZ)
        place = lw_sub(t, x86_like(t, value, value->width - 1), place);
    x86_set_register_if(x, x86_operand(x, 0)->reg.value, lw_not(t, none), place);
    lw_block_set(x->block, LW_X86_ZERO, none);
}

static void lift_count_zeros(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *value = x86_read(x, 1), *count = lw_unary(t, x->rule->op, value);
    x86_write(x, 0, count);
    x86_set_flags(x, (x86_flags){.carry = x86_is_zero(t, value), .zero = x86_is_zero(t, count)});
}

static void lift_count_ones(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *value = x86_read(x, 1);
    x86_write(x, 0, lw_unary(t, LW_OP_POPCOUNT, value));
    x86_set_flags(x, x86_plain_flags(t, lw_const(t, 0, 1), x86_is_zero(t, value)));
}

static void finish(x86_lifter *x, lw_term *result, lw_term *carry)
{
    x86_flags flags = x86_result_flags(x->terms, result);
    flags.carry = carry;
    x86_write(x, 0, result);
    x86_set_flags(x, flags);
}

/* The rule combines the value with one less. */
static void lift_change_lowest(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *value = x86_read(x, 1);
    finish(x, x->rule->combine(t, value, x86_plus(t, value, -1)), x86_is_zero(t, value));
}

static void lift_isolate_lowest(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *value = x86_read(x, 1);
    finish(x, lw_and(t, value, lw_neg(t, value)), lw_not(t, x86_is_zero(t, value)));
}

static lw_term *control_byte(x86_lifter *x, unsigned index)
{
    return lw_zext(x->terms, lw_extract(x->terms, x86_read(x, 2), 8 * index, 8), x86_width(x, 0));
}

static lw_term *keep_low_bits(lw_terms *t, lw_term *value, lw_term *count)
{
    return clear_bits(t, value, lw_binary(t, LW_OP_SHL, x86_like(t, value, UINT64_MAX), count));
}

static void lift_zero_high_bits(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *count = control_byte(x, 0);
    finish(x, keep_low_bits(t, x86_read(x, 1), count),
           lw_ule(t, x86_like(t, count, count->width), count));
}

static void lift_extract_field(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *shifted = lw_binary(t, LW_OP_LSHR, x86_read(x, 1), control_byte(x, 0));
    finish(x, keep_low_bits(t, shifted, control_byte(x, 1)), lw_const(t, 0, 1));
}

/* How many places pext moves bit `bit` down, and pdep up: the number of zeros below it. */
static lw_term *gaps_below(lw_terms *t, lw_term *mask, unsigned bit)
{
    return lw_unary(t, LW_OP_POPCOUNT,
                    lw_binary_const(t, LW_OP_AND, lw_not(t, mask), lw_mask(bit)));
}

static lw_term *deposit_bits(lw_terms *t, lw_term *value, lw_term *mask)
{
    lw_term *result = x86_like(t, value, 0);
    for (unsigned bit = 0; bit < value->width; bit++) {
        lw_term *moved = lw_binary(t, LW_OP_SHL, value, gaps_below(t, mask, bit));
        result = lw_or(t, result, lw_binary_const(t, LW_OP_AND, moved, UINT64_C(1) << bit));
    }
    return lw_and(t, result, mask);
}

static lw_term *extract_bits(lw_terms *t, lw_term *value, lw_term *mask)
{
    lw_term *result = x86_like(t, value, 0);
    for (unsigned bit = 0; bit < value->width; bit++) {
        lw_term *kept = lw_binary_const(t, LW_OP_AND, lw_and(t, value, mask), UINT64_C(1) << bit);
        result = lw_or(t, result, lw_binary(t, LW_OP_LSHR, kept, gaps_below(t, mask, bit)));
    }
    return result;
}

static void lift_move_bits(x86_lifter *x)
{
    x86_write(x, 0, x->rule->combine(x->terms, x86_read(x, 1), x86_read(x, 2)));
}

/* The checksum is linear, so each bit of the input adds a constant. This keeps the term shallow. */
static void lift_checksum(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *data = x86_read(x, 1);
    lw_term *old = lw_zext(t, lw_zext(t, x86_read(x, 0), 32), 64);
    lw_term *input = lw_xor(t, old, lw_zext(t, data, 64));
    lw_term *sum = lw_zext(t, lw_binary_const(t, LW_OP_LSHR, old, data->width), 32);
    uint32_t share = crc32c_polynomial;
    for (unsigned bit = data->width; bit-- > 0;) {
        lw_term *is_set = lw_extract(t, input, bit, 1);
        sum = lw_xor(t, sum, lw_ite(t, is_set, lw_const(t, share, 32), lw_const(t, 0, 32)));
        share = share >> 1 ^ (share & 1 ? crc32c_polynomial : 0);
    }
    x86_write(x, 0, lw_zext(t, sum, x86_width(x, 0)));
}

const x86_rule x86_bit_rules[] = {
    X86_RULE(BT, lift_test_bit),
    X86_RULE(BTS, lift_test_bit, .combine = lw_or),
    X86_RULE(BTR, lift_test_bit, .combine = clear_bits),
    X86_RULE(BTC, lift_test_bit, .combine = lw_xor),
    X86_RULE(BSF, lift_scan, .op = LW_OP_CTZ),
    X86_RULE(BSR, lift_scan, .op = LW_OP_CLZ),
    X86_RULE(TZCNT, lift_count_zeros, .op = LW_OP_CTZ),
    X86_RULE(LZCNT, lift_count_zeros, .op = LW_OP_CLZ),
    X86_RULE(POPCNT, lift_count_ones),
    X86_RULE(BLSR, lift_change_lowest, .combine = lw_and),
    X86_RULE(BLSMSK, lift_change_lowest, .combine = lw_xor),
    X86_RULE(BLSI, lift_isolate_lowest),
    X86_RULE(BZHI, lift_zero_high_bits),
    X86_RULE(BEXTR, lift_extract_field),
    X86_RULE(PDEP, lift_move_bits, .combine = deposit_bits),
    X86_RULE(PEXT, lift_move_bits, .combine = extract_bits),
    X86_RULE(CRC32, lift_checksum),
    {0},
};
