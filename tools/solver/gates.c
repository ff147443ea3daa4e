/* The operations by family, on the words of circuit.h. */
#include "solver/gates.h"

#include "solver/work.h"
#include "support/bits.h"
#include "term/float.h"

enum {
    MOST_TABLE_ENTRIES = 1 << 12
};

typedef lw_word family(lw_circuit *circuit, lw_term *term, lw_word *x);

static lw_word bit(lw_literal literal)
{
    lw_word word = lw_word_of(0, 1);
    word.bits[0] = literal;
    return word;
}

static lw_literal sign_of(const lw_word *a)
{
    return a->bits[a->width - 1];
}

static lw_word extended(const lw_word *a, unsigned width, bool is_signed)
{
    return lw_word_slice(a, 0, width, is_signed ? sign_of(a) : LW_FALSE);
}

static lw_word joined(const lw_word *high, const lw_word *low)
{
    lw_word word = lw_word_slice(high, -(int)low->width, high->width + low->width, LW_FALSE);
    memcpy(word.bits, low->bits, low->width * sizeof *low->bits);
    return word;
}

static lw_word negated_if(lw_circuit *circuit, const lw_word *a, lw_literal test)
{
    lw_word word = lw_word_of(0, a->width);
    lw_word_add(circuit, &word, a, test);
    return word;
}

/* The entries whose offsets differ from `offset` in the low `count` bits alone. */
static lw_word select_entry(lw_circuit *circuit, lw_term *lookup, const lw_word *a, uint64_t offset,
                            unsigned count)
{
    lw_work += lookup->width / 4;
    if (!count || offset >= lookup->table->size)
        return lw_word_of(lw_table_read(lookup->table, offset, lookup->width), lookup->width);
    lw_literal test = a->bits[--count];
    uint64_t upper = offset | UINT64_C(1) << count;
    lw_word entry = select_entry(circuit, lookup, a, test == LW_TRUE ? upper : offset, count);
    if (test > LW_FALSE) {
        lw_word other = select_entry(circuit, lookup, a, upper, count);
        lw_word_replace(circuit, &entry, test, &other);
    }
    return entry;
}

static lw_word look_up(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    return select_entry(circuit, term, x, 0, x->width);
}

static lw_word add(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    (void)term;
    lw_word_add(circuit, &x[0], &x[1], LW_FALSE);
    return x[0];
}

static lw_word multiply(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    unsigned width = term->op == LW_OP_MUL ? term->width : 2 * term->width;
    lw_word product = lw_word_of(0, width);
    for (unsigned i = 0; i < 2; i++)
        x[i] = extended(&x[i], width, term->op == LW_OP_SMUL_HIGH);
    lw_word_add_product(circuit, &product, &x[0], &x[1]);
    return lw_word_slice(&product, (int)(width - term->width), term->width, LW_FALSE);
}

static lw_word divide(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    lw_op op = term->op;
    if (op >= LW_OP_UDIV_WIDE) {
        x[0] = joined(&x[0], &x[1]);
        x[1] = x[2];
    }
    lw_literal signs[2];
    for (unsigned i = 0; i < 2; i++) {
        signs[i] = op == LW_OP_SDIV || op == LW_OP_SREM ? sign_of(&x[i]) : LW_FALSE;
        x[i] = negated_if(circuit, &x[i], signs[i]);
    }
    lw_word quotient, remainder;
    lw_word_divide(circuit, &x[0], &x[1], &quotient, &remainder);
    quotient.width = remainder.width = term->width;
    if (op == LW_OP_UDIV || op == LW_OP_SDIV || op == LW_OP_UDIV_WIDE)
        return negated_if(circuit, &quotient, lw_gate_xor(circuit, signs[0], signs[1]));
    return negated_if(circuit, &remainder, signs[0]);
}

static lw_word combine_bits(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    __auto_type gate = term->op == LW_OP_AND  ? lw_gate_and
                       : term->op == LW_OP_OR ? lw_gate_or
                                              : lw_gate_xor;
    for (unsigned i = 0; i < term->width; i++)
        x[0].bits[i] = gate(circuit, x[0].bits[i], x[1].bits[i]);
    return x[0];
}

static lw_word shifted_by(const lw_word *a, lw_op op, uint64_t count)
{
    int most = (int)LW_MIN(count, a->width);
    if (op != LW_OP_ROTL)
        return lw_word_slice(a, op == LW_OP_SHL ? -most : most, a->width,
                             op == LW_OP_ASHR ? sign_of(a) : LW_FALSE);
    lw_word twice = joined(a, a);
    return lw_word_slice(&twice, (int)(a->width - count % a->width), a->width, LW_FALSE);
}

/* A stage for each bit of the count; those that shift everything out share one. */
static lw_word shift(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    lw_literal test = LW_FALSE;
    for (unsigned i = 0; i < term->width; i++) {
        uint64_t count = UINT64_C(1) << i;
        test = lw_gate_or(circuit, test, x[1].bits[i]);
        if (test == LW_FALSE ||
            (term->op != LW_OP_ROTL && count >= term->width && i + 1 < term->width))
            continue;
        lw_word moved = shifted_by(&x[0], term->op, count);
        lw_word_replace(circuit, &x[0], test, &moved);
        test = LW_FALSE;
    }
    return x[0];
}

static lw_word count_bits(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    unsigned width = term->width;
    lw_word count = lw_word_of(term->op == LW_OP_POPCOUNT ? 0 : width, lw_bit_length(width));
    for (unsigned i = 0; i < width; i++) {
        lw_literal is_set = x->bits[term->op == LW_OP_CTZ ? width - 1 - i : i];
        lw_word other = lw_word_of(term->op == LW_OP_POPCOUNT ? 0 : width - 1 - i, count.width);
        if (term->op == LW_OP_POPCOUNT) {
            other.bits[0] = is_set;
            lw_word_add(circuit, &count, &other, LW_FALSE);
        } else {
            lw_word_replace(circuit, &count, is_set, &other);
        }
    }
    return extended(&count, width, false);
}

static lw_word compare(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    for (unsigned i = 0; i < 2; i++)
        x[i].bits[x->width - 1] ^= term->op == LW_OP_SLT;
    return bit((term->op == LW_OP_EQ ? lw_word_equal : lw_word_below)(circuit, &x[0], &x[1]));
}

/* But for NaNs, floats are in the order of their magnitudes with their signs, as integers. */
static lw_word compare_floats(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    lw_word infinity = lw_word_of(lw_infinity(x->width), x->width);
    lw_literal is_ordered = LW_TRUE;
    for (unsigned i = 0; i < 2; i++) {
        lw_literal sign = sign_of(&x[i]);
        x[i].bits[x->width - 1] = LW_FALSE;
        is_ordered = lw_gate_and(circuit, is_ordered, lw_word_below(circuit, &infinity, &x[i]) ^ 1);
        x[i] = negated_if(circuit, &x[i], sign);
        x[i].bits[x->width - 1] ^= 1;
    }
    __auto_type test = term->op == LW_OP_FEQ ? lw_word_equal : lw_word_below;
    return bit(lw_gate_and(circuit, is_ordered, test(circuit, &x[0], &x[1])));
}

static lw_word choose(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    (void)term;
    lw_word_replace(circuit, &x[2], x[0].bits[0], &x[1]);
    return x[2];
}

static lw_word rewire(lw_circuit *circuit, lw_term *term, lw_word *x)
{
    (void)circuit;
    if (term->op == LW_OP_CONCAT)
        return joined(&x[0], &x[1]);
    lw_word word = lw_word_slice(x, term->immediate, term->width,
                                 term->op == LW_OP_SEXT ? sign_of(x) : LW_FALSE);
    for (unsigned i = 0; term->op == LW_OP_BSWAP && i < term->width; i++)
        word.bits[i] = x->bits[term->width - 8 - i / 8 * 8 + i % 8];
    return word;
}

static family *const families[LW_OP_COUNT] = {
    [LW_OP_LOOKUP] = look_up,      [LW_OP_ADD] = add,
    [LW_OP_MUL] = multiply,        [LW_OP_UMUL_HIGH] = multiply,
    [LW_OP_SMUL_HIGH] = multiply,  [LW_OP_UDIV] = divide,
    [LW_OP_UREM] = divide,         [LW_OP_SDIV] = divide,
    [LW_OP_SREM] = divide,         [LW_OP_UDIV_WIDE] = divide,
    [LW_OP_UREM_WIDE] = divide,    [LW_OP_AND] = combine_bits,
    [LW_OP_OR] = combine_bits,     [LW_OP_XOR] = combine_bits,
    [LW_OP_SHL] = shift,           [LW_OP_LSHR] = shift,
    [LW_OP_ASHR] = shift,          [LW_OP_ROTL] = shift,
    [LW_OP_POPCOUNT] = count_bits, [LW_OP_CLZ] = count_bits,
    [LW_OP_CTZ] = count_bits,      [LW_OP_BSWAP] = rewire,
    [LW_OP_EQ] = compare,          [LW_OP_ULT] = compare,
    [LW_OP_SLT] = compare,         [LW_OP_ITE] = choose,
    [LW_OP_ZEXT] = rewire,         [LW_OP_SEXT] = rewire,
    [LW_OP_EXTRACT] = rewire,      [LW_OP_NARROW] = rewire,
    [LW_OP_CONCAT] = rewire,       [LW_OP_FEQ] = compare_floats,
    [LW_OP_FLT] = compare_floats,
};

bool lw_has_gates(lw_term *term)
{
    if (term->op != LW_OP_LOOKUP)
        return families[term->op];
    return term->table->size / lw_range_stride(term->operands[0]->range) <= MOST_TABLE_ENTRIES;
}

lw_word lw_gates_for(lw_circuit *circuit, lw_term *term, lw_word operands[LW_MAX_OPERANDS])
{
    return families[term->op](circuit, term, operands);
}
