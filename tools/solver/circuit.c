/* A gate is a new variable, and clauses that tie it to its inputs. It starts with the value that
 * theirs give it, so a circuit starts out as the witness that it was made from. */
#include "solver/circuit.h"

#include "solver/work.h"
#include "support/bits.h"

typedef enum {
    AND,
    XOR,
    MAJORITY,
    CHOICE,
} gate_kind;

enum {
    KEY_BITS = 20 /* for each input */
};

/* Sets `*gate` to the gate with these inputs. True if it is new, and still needs its clauses. */
static bool is_new(lw_circuit *circuit, gate_kind kind, const lw_literal inputs[3], bool value,
                   lw_literal *gate)
{
    uint64_t key = kind, unshared = 0;
    for (unsigned i = 0; i < 3; i++)
        key = key << KEY_BITS | inputs[i];
    bool fits = !((inputs[0] | inputs[1] | inputs[2]) >> KEY_BITS);
    uint64_t *known = fits ? lw_map_at(&circuit->gates, key) : &unshared;
    bool is_missing = !*known;
    if (is_missing)
        *known = lw_sat_variable(circuit->sat, value);
    *gate = (lw_literal)*known;
    lw_work += 8;
    return is_missing;
}

static void sort_pair(lw_literal *a, lw_literal *b)
{
    lw_literal least = LW_MIN(*a, *b);
    *b ^= *a ^ least;
    *a = least;
}

lw_literal lw_gate_and(lw_circuit *circuit, lw_literal a, lw_literal b)
{
    sort_pair(&a, &b);
    if (a == LW_TRUE || a == b)
        return b;
    if (a == LW_FALSE || a == (b ^ 1))
        return LW_FALSE;
    lw_sat *sat = circuit->sat;
    lw_literal gate;
    if (is_new(circuit, AND, (lw_literal[]){a, b, 0}, lw_sat_value(sat, a) && lw_sat_value(sat, b),
               &gate)) {
        lw_sat_add(sat, gate ^ 1, a, LW_FALSE);
        lw_sat_add(sat, gate ^ 1, b, LW_FALSE);
        lw_sat_add(sat, gate, a ^ 1, b ^ 1);
    }
    return gate;
}

lw_literal lw_gate_or(lw_circuit *circuit, lw_literal a, lw_literal b)
{
    return lw_gate_and(circuit, a ^ 1, b ^ 1) ^ 1;
}

lw_literal lw_gate_xor(lw_circuit *circuit, lw_literal a, lw_literal b)
{
    lw_literal sign = (a ^ b) & 1, gate;
    a &= ~1U;
    b &= ~1U;
    sort_pair(&a, &b);
    if (a == b || a == LW_TRUE)
        return (a == b ? LW_FALSE : b ^ 1) ^ sign;
    lw_sat *sat = circuit->sat;
    if (is_new(circuit, XOR, (lw_literal[]){a, b, 0}, lw_sat_value(sat, a) != lw_sat_value(sat, b),
               &gate))
        for (unsigned row = 0; row < 4; row++)
            lw_sat_add(sat, gate ^ (row % 2 == row / 2), a ^ row % 2, b ^ row / 2);
    return gate ^ sign;
}

lw_literal lw_gate_majority(lw_circuit *circuit, lw_literal a, lw_literal b, lw_literal c)
{
    sort_pair(&a, &b);
    sort_pair(&b, &c);
    sort_pair(&a, &b);
    if (a / 2 == b / 2 || b / 2 == c / 2)
        return a == b || b == c ? b : a / 2 == b / 2 ? c : a;
    if (a <= LW_FALSE)
        return (a == LW_TRUE ? lw_gate_or : lw_gate_and)(circuit, b, c);
    lw_sat *sat = circuit->sat;
    lw_literal sign = a & 1, inputs[] = {a ^ sign, b ^ sign, c ^ sign}, gate;
    bool value = lw_sat_value(sat, a) + lw_sat_value(sat, b) + lw_sat_value(sat, c) > 1;
    if (is_new(circuit, MAJORITY, inputs, value != sign, &gate))
        for (unsigned i = 0; i < 6; i++)
            lw_sat_add(sat, gate ^ 1 ^ i % 2, inputs[i % 3] ^ i % 2, inputs[(i + 1) % 3] ^ i % 2);
    return gate ^ sign;
}

lw_literal lw_gate_choice(lw_circuit *circuit, lw_literal test, lw_literal then,
                          lw_literal otherwise)
{
    if (test <= LW_FALSE || then == otherwise)
        return test == LW_TRUE ? then : otherwise;
    if (then == (otherwise ^ 1))
        return lw_gate_xor(circuit, test, otherwise);
    if (LW_MIN(then, otherwise) <= LW_FALSE || then / 2 == test / 2 || otherwise / 2 == test / 2)
        return lw_gate_or(circuit, lw_gate_and(circuit, test, then),
                          lw_gate_and(circuit, test ^ 1, otherwise));
    lw_sat *sat = circuit->sat;
    lw_literal gate;
    if (!is_new(circuit, CHOICE, (lw_literal[]){test, then, otherwise},
                lw_sat_value(sat, lw_sat_value(sat, test) ? then : otherwise), &gate))
        return gate;
    for (lw_literal sign = 0; sign < 2; sign++) {
        lw_sat_add(sat, gate ^ 1 ^ sign, test ^ 1, then ^ sign);
        lw_sat_add(sat, gate ^ 1 ^ sign, test, otherwise ^ sign);
        lw_sat_add(sat, gate ^ 1 ^ sign, then ^ sign, otherwise ^ sign);
    }
    return gate;
}

lw_word lw_word_of(uint64_t value, unsigned width)
{
    lw_word word;
    word.width = width;
    for (unsigned i = 0; i < width; i++)
        word.bits[i] = i < 64 && value >> i & 1 ? LW_TRUE : LW_FALSE;
    return word;
}

lw_word lw_word_slice(const lw_word *a, int first, unsigned width, lw_literal fill)
{
    lw_word word;
    word.width = width;
    for (int i = 0; i < (int)width; i++)
        word.bits[i] = first + i < 0               ? LW_FALSE
                       : first + i < (int)a->width ? a->bits[first + i]
                                                   : fill;
    return word;
}

lw_literal lw_word_equal(lw_circuit *circuit, const lw_word *a, const lw_word *b)
{
    lw_literal equal = LW_TRUE;
    for (unsigned i = 0; i < a->width; i++)
        equal = lw_gate_and(circuit, equal, lw_gate_xor(circuit, a->bits[i], b->bits[i]) ^ 1);
    return equal;
}

lw_literal lw_word_below(lw_circuit *circuit, const lw_word *a, const lw_word *b)
{
    lw_literal below = LW_FALSE;
    for (unsigned i = 0; i < a->width; i++)
        below = lw_gate_majority(circuit, a->bits[i] ^ 1, b->bits[i], below);
    return below;
}

void lw_word_replace(lw_circuit *circuit, lw_word *a, lw_literal test, const lw_word *b)
{
    for (unsigned i = 0; i < a->width; i++)
        a->bits[i] = lw_gate_choice(circuit, test, b->bits[i], a->bits[i]);
}

lw_literal lw_word_add(lw_circuit *circuit, lw_word *sum, const lw_word *b, lw_literal minus)
{
    lw_literal carry = minus;
    for (unsigned i = 0; i < sum->width; i++) {
        lw_literal first = sum->bits[i], second = lw_gate_xor(circuit, b->bits[i], minus);
        sum->bits[i] = lw_gate_xor(circuit, lw_gate_xor(circuit, first, second), carry);
        carry = lw_gate_majority(circuit, first, second, carry);
    }
    return carry;
}

/* A run of ones in `b` is one subtraction and one addition, so times -1 is one subtraction. */
void lw_word_add_product(lw_circuit *circuit, lw_word *sum, const lw_word *a, const lw_word *b)
{
    lw_word rest = *b;
    for (unsigned i = 0; i < sum->width; i++) {
        if (rest.bits[i] == LW_FALSE)
            continue;
        unsigned end = i;
        while (end < sum->width && rest.bits[end] == LW_TRUE)
            end++;
        bool is_run = end > i + 2 && (end == sum->width || rest.bits[end] == LW_FALSE);
        lw_word row = lw_word_slice(a, -(int)i, sum->width, LW_FALSE);
        for (unsigned j = i; j < sum->width; j++)
            row.bits[j] = lw_gate_and(circuit, row.bits[j], rest.bits[i]);
        lw_word_add(circuit, sum, &row, is_run ? LW_TRUE : LW_FALSE);
        if (is_run && end < sum->width)
            rest.bits[end] = LW_TRUE;
        i = is_run ? end - 1 : i;
    }
}

/* Long division. What is left over is less than the divisor, and so needs no more bits. */
void lw_word_divide(lw_circuit *circuit, const lw_word *dividend, const lw_word *divisor,
                    lw_word *quotient, lw_word *remainder)
{
    unsigned width = divisor->width;
    while (width && divisor->bits[width - 1] == LW_FALSE)
        width--;
    lw_word step = lw_word_slice(divisor, 0, width + 1, LW_FALSE), left = lw_word_of(0, width + 1);
    lw_literal by_zero = lw_word_equal(circuit, &step, &left);
    quotient->width = dividend->width;
    for (unsigned i = dividend->width; i-- > 0;) {
        left = lw_word_slice(&left, -1, width + 1, LW_FALSE);
        left.bits[0] = dividend->bits[i];
        lw_word less = left;
        lw_literal goes = lw_word_add(circuit, &less, &step, LW_TRUE);
        left.width = width;
        lw_word_replace(circuit, &left, goes, &less);
        quotient->bits[i] = lw_gate_and(circuit, goes, by_zero ^ 1);
    }
    *remainder = lw_word_slice(&left, 0, dividend->width, LW_FALSE);
    lw_word_replace(circuit, remainder, by_zero, dividend);
}
