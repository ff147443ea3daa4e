/* An operation without a rule here makes every bit secret if any is. */
#include "leaks/spread.h"

#include "support/bits.h"
#include "support/memory.h"

static bool is_known(leak_bits bits)
{
    return bits.possible == bits.ones;
}

static leak_bits tidy(uint64_t possible, uint64_t ones, uint64_t secret)
{
    return (leak_bits){possible, ones, secret & possible & ~ones};
}

static uint64_t from_bit(unsigned position)
{
    return ~lw_mask(position);
}

/* The greatest operands make every carry that any can, and a secret goes up only with a carry. */
leak_bits leak_spread_sum(leak_bits a, leak_bits b, unsigned width)
{
    uint64_t carries = (a.possible + b.possible) ^ a.possible ^ b.possible;
    uint64_t secret = a.secret | b.secret, passes = carries >> 1;
    return tidy((a.possible | b.possible | carries) & lw_mask(width),
                ((a.ones & ~b.possible) | (b.ones & ~a.possible)) & ~carries,
                secret | (((secret & passes) + passes) ^ passes));
}

/* For an operation that only moves or copies the bits of its first operand, or of both. */
static leak_bits move(lw_operation operation, leak_bits a, leak_bits b)
{
    return (leak_bits){lw_op_compute(operation, a.possible, b.possible, 0),
                       lw_op_compute(operation, a.ones, b.ones, 0),
                       lw_op_compute(operation, a.secret, b.secret, 0)};
}

static leak_bits shift(lw_operation operation, leak_bits a, uint64_t count)
{
    return move(operation, a, (leak_bits){count, count, count});
}

static leak_bits product(lw_operation operation, leak_bits a, leak_bits b)
{
    if (is_known(b) && lw_is_power_of_two(b.ones))
        return shift(operation, a, b.ones);
    unsigned a_zeros = lw_trailing_zeros(a.possible), b_zeros = lw_trailing_zeros(b.possible);
    unsigned length =
        LW_MIN(lw_bit_length(a.possible) + lw_bit_length(b.possible), operation.width);
    return tidy(lw_mask(length) & from_bit(a_zeros + b_zeros), 0,
                from_bit(lw_trailing_zeros(a.secret) + b_zeros) |
                    from_bit(lw_trailing_zeros(b.secret) + a_zeros));
}

static leak_bits choice(leak_bits condition, leak_bits a, leak_bits b)
{
    if (is_known(condition))
        return condition.ones ? a : b;
    return tidy(a.possible | b.possible, a.ones & b.ones,
                condition.secret ? UINT64_MAX : a.secret | b.secret);
}

/* How many bits a result can need, where no more than that is known of it. */
static unsigned longest(lw_operation operation, leak_bits a, leak_bits b)
{
    switch (operation.op) {
    case LW_OP_UREM:
        return lw_bit_length(b.ones ? LW_MIN(a.possible, b.possible) : a.possible);
    case LW_OP_UDIV:
    case LW_OP_LSHR:
        return lw_bit_length(a.possible);
    case LW_OP_POPCOUNT:
    case LW_OP_CLZ:
    case LW_OP_CTZ:
        return lw_bit_length(operation.width);
    default:
        return operation.width;
    }
}

leak_bits leak_spread(lw_operation operation, const leak_bits operands[LW_MAX_OPERANDS])
{
    leak_bits a = operands[0], b = operands[1];
    switch (operation.op) {
    case LW_OP_ADD:
        return leak_spread_sum(a, b, operation.width);
    case LW_OP_MUL:
        return product(operation, a, b);
    case LW_OP_AND:
        return tidy(a.possible & b.possible, a.ones & b.ones, a.secret | b.secret);
    case LW_OP_OR:
        return tidy(a.possible | b.possible, a.ones | b.ones, a.secret | b.secret);
    case LW_OP_XOR:
        return tidy((a.possible | b.possible) & ~(a.ones & b.ones),
                    (a.ones & ~b.possible) | (b.ones & ~a.possible), a.secret | b.secret);
    case LW_OP_ITE:
        return choice(a, b, operands[2]);
    case LW_OP_BSWAP:
    case LW_OP_ZEXT:
    case LW_OP_SEXT:
    case LW_OP_EXTRACT:
    case LW_OP_NARROW:
    case LW_OP_CONCAT:
        return move(operation, a, b);
    case LW_OP_SHL:
    case LW_OP_LSHR:
    case LW_OP_ASHR:
    case LW_OP_ROTL:
        if (is_known(b))
            return shift(operation, a, b.ones);
        break;
    case LW_OP_EQ:
        if ((a.ones & ~b.possible) | (b.ones & ~a.possible))
            return leak_bits_exactly(0);
        break;
    case LW_OP_ULT:
        if (a.possible < b.ones || a.ones >= b.possible)
            return leak_bits_exactly(a.possible < b.ones);
    }
    return tidy(lw_mask(longest(operation, a, b)), 0,
                a.secret | b.secret | operands[2].secret ? UINT64_MAX : 0);
}
