/* Arithmetic on values. A result is a term while that is shallow, so that what cancels is gone, and
 * otherwise a blur. A pointer always keeps its base. */
#include "leaks/prover.h"

enum {
    LEAST_DEPTH = 8, /* that is kept however many terms there are */
    LARGEST_ALIGNMENT = 4096,
    LARGEST_TESTED_ALIGNMENT = 256, /* a wider mask looks for the end of a page */
};

leak_bits leak_bits_of(leak_prover *prover, leak_value value, unsigned width)
{
    leak_bits bits = leak_bits_exactly(value.constant);
    if (value.part) {
        const lw_range *range = lw_facts_about(&prover->facts, value.part);
        leak_bits part = {~range->zeros & lw_mask(width), range->ones,
                          leak_note_of(prover, value.part).secret & ~(range->zeros | range->ones)};
        bits = value.constant ? leak_spread_sum(part, bits, width) : part;
    } else if (!(value.constant & value.blur)) {
        return (leak_bits){value.constant | value.blur, value.constant, value.secret};
    }
    return value.blur ? leak_spread_sum(bits, (leak_bits){value.blur, 0, value.secret}, width)
                      : bits;
}

static lw_range range_of_blur(uint64_t blur, unsigned width)
{
    return lw_range_with_bits(~blur & lw_mask(width), 0, width);
}

static lw_range range_of_sum(lw_range a, lw_range b, unsigned width)
{
    return lw_range_compute((lw_operation){LW_OP_ADD, width, width, 0}, (lw_range[]){a, b, a});
}

lw_range leak_range_of(leak_prover *prover, leak_value value, unsigned width)
{
    lw_range range = lw_range_exactly(value.constant, width);
    if (value.part) {
        lw_range part = lw_facts_range(&prover->facts, value.part);
        prover->work += 32;
        range = value.constant ? range_of_sum(part, range, width) : part;
    }
    return value.blur ? range_of_sum(range, range_of_blur(value.blur, width), width) : range;
}

lw_term *leak_term_of(leak_prover *prover, leak_value value, unsigned width)
{
    lw_term *term = lw_join_constant(prover->terms, value.part, value.constant, width);
    if (!value.blur)
        return term;
    leak_note note = {value.secret, .evidence = value.part ? LEAK_NO_POINTER : LEAK_OPAQUE};
    return lw_add(prover->terms, term,
                  leak_symbol(prover, range_of_blur(value.blur, width), width, note));
}

static leak_value blur_of(leak_bits bits)
{
    return (leak_value){NULL, bits.ones, bits.possible & ~bits.ones, bits.secret};
}

static unsigned operand_width(lw_operation operation, unsigned index)
{
    if (!index || index >= lw_ops[operation.op].arity)
        return operation.operand_width;
    if (operation.op == LW_OP_CONCAT)
        return operation.width - operation.operand_width;
    return operation.op == LW_OP_ITE ? operation.width : operation.operand_width;
}

static leak_value blur(leak_prover *prover, lw_operation operation,
                       const leak_value values[LW_MAX_OPERANDS])
{
    leak_bits bits[LW_MAX_OPERANDS];
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        bits[i] = i < lw_ops[operation.op].arity
                      ? leak_bits_of(prover, values[i], operand_width(operation, i))
                      : bits[0];
    return blur_of(leak_spread(operation, bits));
}

static bool is_too_deep(leak_prover *prover, leak_value value)
{
    if (value.blur || !value.part)
        return value.blur;
    uint32_t depth = leak_note_of(prover, value.part).depth;
    return depth >= prover->effort.depth ||
           (depth >= LEAST_DEPTH && lw_terms_count(prover->terms) > prover->most_terms);
}

static bool is_pointer(leak_prover *prover, leak_value value, unsigned width)
{
    return width == 64 && (value.part || value.constant >= LW_ADDRESS_LOW) &&
           leak_base_of(prover, value).evidence == LEAK_POINTER;
}

/* A pointer that the facts fix stays one, unless it is null. */
static leak_value pin(leak_prover *prover, leak_value value, unsigned width)
{
    const lw_range *range = value.part ? lw_facts_about(&prover->facts, value.part) : NULL;
    if (!range || range->span || (range->low >= LW_ADDRESS_LOW && is_pointer(prover, value, width)))
        return value;
    value.part = NULL;
    value.constant = (value.constant + range->low) & lw_mask(width);
    return value;
}

static leak_value apply(leak_prover *prover, lw_operation operation,
                        const leak_value values[LW_MAX_OPERANDS])
{
    lw_term *terms[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < lw_ops[operation.op].arity; i++)
        terms[i] = leak_term_of(prover, values[i], operand_width(operation, i));
    prover->work += 8;
    return leak_value_of(lw_apply(prover->terms, operation, terms[0], terms[1], terms[2]));
}

static leak_value add(leak_prover *prover, lw_operation operation, const leak_value values[])
{
    bool first = is_pointer(prover, values[0], operation.width);
    bool second = is_pointer(prover, values[1], operation.width);
    if (!first && !second)
        return blur(prover, operation, values);
    leak_value pointer = values[!first], offset = values[first];
    if (offset.part)
        return apply(prover, operation, values);
    leak_bits sum = leak_spread_sum((leak_bits){pointer.blur, 0, pointer.secret},
                                    (leak_bits){offset.blur, 0, offset.secret}, 64);
    return (leak_value){pointer.part, pointer.constant + offset.constant, sum.possible, sum.secret};
}

/* The pass is run once for each value of the low bits of the stack pointer that the code uses, so
 * that a frame that is aligned again has known offsets. */
static leak_value settle_low_bits(leak_prover *prover, leak_value bits, unsigned width,
                                  uint64_t limit)
{
    if (!bits.part || bits.blur || !leak_note_of(prover, bits.part).is_stack_only)
        return bits;
    lw_range range = leak_range_of(prover, bits, width);
    uint64_t most = lw_range_umax(range, width);
    if (range.span && most < limit && most > prover->stack_mask) {
        prover->stack_mask = lw_mask(lw_bit_length(most));
        prover->is_outdated = true;
    }
    return range.span ? bits : leak_number(range.low);
}

/* p & -16 is p - (p & 15), and p | 15 is 15 more. */
static leak_value round_pointer(leak_prover *prover, lw_op op, leak_value pointer,
                                uint64_t low_bits)
{
    lw_term *whole = leak_term_of(prover, pointer, 64);
    leak_value excess = leak_value_of(lw_binary_const(prover->terms, LW_OP_AND, whole, low_bits));
    excess = settle_low_bits(prover, excess, 64, LARGEST_ALIGNMENT);
    leak_value rounded =
        leak_value_of(lw_sub(prover->terms, whole, leak_term_of(prover, excess, 64)));
    rounded.constant += op == LW_OP_OR ? low_bits : 0;
    return rounded;
}

leak_value leak_compute(leak_prover *prover, lw_operation operation, leak_value a, leak_value b,
                        leak_value c)
{
    leak_value values[] = {a, b, c};
    bool is_exact = true, are_numbers = true;
    for (unsigned i = 0; i < lw_ops[operation.op].arity; i++) {
        if (values[i].part)
            values[i] = pin(prover, values[i], operand_width(operation, i));
        are_numbers &= leak_is_number(values[i]);
        is_exact &= !is_too_deep(prover, values[i]);
    }
    a = values[0], b = values[1];
    if (are_numbers)
        return leak_number(lw_op_compute(operation, a.constant, b.constant, values[2].constant));

    unsigned width = operation.width;
    if (operation.op == LW_OP_ITE) {
        lw_range truth = a.part ? leak_range_of(prover, a, 1) : lw_range_any(1);
        return leak_choose(prover, truth.span ? a : leak_number(truth.low), b, values[2], width);
    }
    if (operation.op == LW_OP_ADD && (leak_is_number(a) || leak_is_number(b))) {
        leak_value sum = leak_is_number(a) ? b : a;
        sum.constant = (a.constant + b.constant) & lw_mask(width);
        return sum;
    }
    if ((operation.op == LW_OP_AND || operation.op == LW_OP_OR) && leak_is_number(b)) {
        uint64_t low_bits = operation.op == LW_OP_AND ? ~b.constant : b.constant;
        if (low_bits < LARGEST_ALIGNMENT && is_pointer(prover, a, width))
            return round_pointer(prover, operation.op, a, low_bits);
    }
    if (!is_exact && operation.op == LW_OP_ADD)
        return add(prover, operation, values);
    if (!is_exact && !(operation.op == LW_OP_MUL && is_pointer(prover, a, width)))
        return blur(prover, operation, values);
    leak_value result = apply(prover, operation, values);
    return operation.op == LW_OP_AND
               ? settle_low_bits(prover, result, width, LARGEST_TESTED_ALIGNMENT)
               : result;
}

/* What two pointers into one variable have in common, or NULL. */
static lw_term *common_start(leak_prover *prover, leak_value a, leak_value b)
{
    lw_term *base = leak_base_of(prover, a).term;
    if (!base || base != leak_base_of(prover, b).term ||
        leak_variable_at(prover, base, (int64_t)a.constant).low !=
            leak_variable_at(prover, base, (int64_t)b.constant).low)
        return NULL;
    return lw_join_constant(prover->terms, a.part == b.part ? a.part : base, a.constant, 64);
}

leak_value leak_choose(leak_prover *prover, leak_value condition, leak_value then,
                       leak_value otherwise, unsigned width)
{
    if (leak_is_number(condition))
        return condition.constant ? then : otherwise;
    if (!then.blur && leak_looks_same(then, otherwise))
        return then;
    lw_operation operation = {LW_OP_ITE, width, 1, 0};
    const leak_value values[] = {condition, then, otherwise};
    if (!is_pointer(prover, then, width) && !is_pointer(prover, otherwise, width)) {
        bool is_deep = is_too_deep(prover, condition) || is_too_deep(prover, then) ||
                       is_too_deep(prover, otherwise);
        return (is_deep ? blur : apply)(prover, operation, values);
    }
    lw_terms *terms = prover->terms;
    lw_term *start = then.part && otherwise.part ? common_start(prover, then, otherwise) : NULL;
    if (!start)
        return apply(prover, operation, values);
    lw_term *first = lw_sub(terms, leak_term_of(prover, then, 64), start);
    lw_term *second = lw_sub(terms, leak_term_of(prover, otherwise, 64), start);
    return leak_value_of(
        lw_add(terms, start, lw_ite(terms, leak_term_of(prover, condition, 1), first, second)));
}

leak_value leak_look_up(leak_prover *prover, const lw_table *table, leak_value offset,
                        unsigned width)
{
    if (leak_is_number(offset))
        return leak_number(lw_table_read(table, offset.constant, width));
    if (is_too_deep(prover, offset))
        return leak_anything(width, leak_bits_of(prover, offset, 64).secret);
    return leak_value_of(lw_lookup(prover->terms, table, leak_term_of(prover, offset, 64), width));
}

leak_value leak_extract(leak_prover *prover, leak_value value, unsigned value_width, unsigned low,
                        unsigned width)
{
    lw_operation extract = {LW_OP_EXTRACT, width, value_width, low};
    return width == value_width ? value : leak_compute(prover, extract, value, value, value);
}

/* Both runs get the one symbol, and the guard says that it is what each computed. */
leak_value leak_publish(leak_prover *prover, leak_state *state, leak_value value, unsigned width)
{
    if (!leak_bits_of(prover, value, width).secret)
        return value;
    lw_term *symbol = leak_symbol(prover, leak_range_of(prover, value, width), width,
                                  (leak_note){.evidence = LEAK_OPAQUE});
    if (!value.blur) {
        lw_term *definition = lw_eq(prover->terms, symbol, leak_term_of(prover, value, width));
        state->guard = leak_guard_with(prover, state->guard, definition);
        leak_focus(prover, state->guard);
    }
    return leak_value_of(symbol);
}
