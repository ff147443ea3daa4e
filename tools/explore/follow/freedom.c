/* Memory that is not free is read from the process. So is a small table with a free index, whole:
 * the solver then finds the entries that matter, and need not try each. */
#include "explore/follow/freedom.h"

#include "support/bits.h"

enum {
    LARGEST_TABLE = 1 << 16, /* bytes */
    SIZE_BITS = 4,           /* of a scalar's key */
};

static size_t add_value(lw_freedom *freedom, lw_change real, unsigned width, const lw_type *type)
{
    lw_terms *terms = freedom->terms;
    bool is_pointer = type && type->kind == LW_TYPE_POINTER && width == 64;
    lw_range truth = lw_range_between(0, 1, width);
    lw_symbol symbol = {LW_SYMBOL_LOCAL, (uint32_t)freedom->values.count, "free",
                        type && type->kind == LW_TYPE_BOOL && real.value <= 1 ? &truth : NULL, 0};
    lw_free_value value = {real, lw_symbol_term(terms, &symbol, is_pointer ? 1 : width), NULL};
    value.term = is_pointer ? lw_ite(terms, value.symbol, lw_const(terms, real.value, width),
                                     lw_const(terms, 0, width))
                            : value.symbol;
    LW_PUSH(freedom->values, value);
    return freedom->values.count;
}

static uint64_t value_in(const lw_state *state, const lw_free_value *value)
{
    for (size_t i = 0; i < state->change_count; i++)
        if (state->changes[i].place == value->real.place &&
            state->changes[i].size == value->real.size)
            return state->changes[i].value;
    return value->real.value;
}

static uint64_t symbol_value(void *context, lw_term *symbol, uint64_t address)
{
    (void)address;
    const lw_freedom *freedom = context;
    const lw_free_value *value = &freedom->values.items[symbol->symbol->index];
    uint64_t now = value_in(freedom->state, value);
    return value->term == symbol ? now : now == value->real.value;
}

static void add_datum(lw_freedom *freedom, const lw_datum *datum, lw_evaluator *real)
{
    lw_term *input = datum->input;
    if (!input) {
        LW_PUSH(freedom->ranges,
                {lw_evaluate(real, datum->address), lw_evaluate(real, datum->size), datum->type});
    } else if (!lw_map_get(&freedom->inputs, input->symbol->index)) {
        lw_change value = {.place = input->symbol->index, .value = lw_evaluate(real, input)};
        size_t number = add_value(freedom, value, input->width, datum->type);
        *lw_map_at(&freedom->inputs, value.place) = number;
    }
}

void lw_freedom_open(lw_freedom *freedom, const lw_real *real, const lw_data *freed)
{
    *freedom = (lw_freedom){.real = {.real = real},
                            .terms = lw_terms_new(),
                            .evaluator = {.unknown = symbol_value, .context = freedom}};
    lw_evaluator evaluator = {.unknown = lw_state_unknown, .context = &freedom->real};
    LW_EACH (datum, *freed)
        add_datum(freedom, datum, &evaluator);
    lw_evaluator_free(&evaluator);
}

void lw_freedom_close(lw_freedom *freedom)
{
    lw_terms_free(freedom->terms);
    free(freedom->ranges.items);
    free(freedom->values.items);
    lw_map_free(&freedom->inputs);
    lw_map_free(&freedom->scalars);
    lw_evaluator_free(&freedom->evaluator);
    lw_walk_free(&freedom->walk);
    free((void *)freedom->copies.items);
}

void lw_freedom_start(lw_freedom *freedom, const lw_state *state)
{
    freedom->state = state;
    lw_evaluator_restart(&freedom->evaluator);
    lw_walk_restart(&freedom->walk);
}

static const lw_free_range *range_over(const lw_freedom *freedom, uint64_t address, uint64_t size)
{
    LW_EACH (range, freedom->ranges)
        if (address - range->start < range->size || range->start - address < size)
            return range;
    return NULL;
}

static uint64_t real_bytes(const lw_freedom *freedom, uint64_t address, unsigned size)
{
    const lw_real *real = freedom->real.real;
    uint64_t value = 0;
    return real->read(real->context, address, &value, size) ? value : 0;
}

/* Whether these bytes of a range are all of one scalar, and no earlier range has any of them. */
static bool is_scalar(const lw_freedom *freedom, const lw_free_range *range, uint64_t offset,
                      const lw_type *type)
{
    if (type->size > range->size - offset ||
        range_over(freedom, range->start + offset, type->size) != range)
        return false;
    for (uint64_t i = 0; i < type->size; i++)
        if (lw_type_scalar_at(range->type, offset + i) != type)
            return false;
    return true;
}

/* The free value that a byte of a range is in. Where the types are unclear, each byte is one. */
static const lw_free_value *value_around(lw_freedom *freedom, const lw_free_range *range,
                                         uint64_t address)
{
    uint64_t offset = address - range->start;
    const lw_type *type = lw_type_scalar_at(range->type, offset);
    if (type && (type->size > sizeof address || !lw_is_power_of_two(type->size) ||
                 !is_scalar(freedom, range, offset & -type->size, type)))
        type = NULL;
    unsigned size = type ? (unsigned)type->size : 1;
    uint64_t start = range->start + (offset & -(uint64_t)size);
    uint64_t *number = lw_map_at(&freedom->scalars, start << SIZE_BITS | size);
    if (!*number)
        *number = add_value(freedom, (lw_change){start, size, real_bytes(freedom, start, size)},
                            8 * size, type);
    return &freedom->values.items[*number - 1];
}

/* As many of `size` bytes as are in one free value, or else one byte. */
static lw_term *piece_at(lw_freedom *freedom, uint64_t address, unsigned size)
{
    const lw_free_range *range = range_over(freedom, address, 1);
    if (!range)
        return lw_const(freedom->terms, real_bytes(freedom, address, 1), 8);
    const lw_free_value *value = value_around(freedom, range, address);
    unsigned skipped = (unsigned)(address - value->real.place);
    return lw_extract(freedom->terms, value->term, 8 * skipped,
                      8 * LW_MIN(size, value->real.size - skipped));
}

static lw_term *read_at(lw_freedom *freedom, uint64_t address, unsigned size)
{
    if (!range_over(freedom, address, size))
        return lw_const(freedom->terms, real_bytes(freedom, address, size), 8 * size);
    lw_term *value = piece_at(freedom, address, size);
    while (value->width < 8 * size)
        value = lw_concat(freedom->terms,
                          piece_at(freedom, address + value->width / 8, size - value->width / 8U),
                          value);
    return value;
}

/* NULL unless all that the read can touch is a small table that is not free. */
static lw_term *look_up(lw_freedom *freedom, lw_term *address, unsigned size)
{
    const lw_real *real = freedom->real.real;
    uint64_t start = address->range.low, length = address->range.span + size;
    if (address->range.span > LARGEST_TABLE || range_over(freedom, start, length))
        return NULL;
    uint8_t *bytes = LW_NEW(uint8_t, length);
    lw_term *value = NULL;
    if (real->read(real->context, start, bytes, length))
        value = lw_lookup(freedom->terms, lw_table_new(freedom->terms, bytes, length),
                          lw_binary_const(freedom->terms, LW_OP_ADD, address, -start), 8 * size);
    free(bytes);
    return value;
}

static lw_term *reduce_read(lw_freedom *freedom, lw_term *address, unsigned size,
                            lw_term_list *provisos)
{
    if (lw_is_const(address))
        return read_at(freedom, address->value, size);
    lw_term *entry = look_up(freedom, address, size);
    if (entry)
        return entry;
    uint64_t now = lw_freedom_value(freedom, address);
    LW_PUSH(*provisos, lw_binary_const(freedom->terms, LW_OP_EQ, address, now));
    return read_at(freedom, now, size);
}

static lw_term *reduce_symbol(lw_freedom *freedom, lw_term *symbol)
{
    uint64_t number = symbol->symbol->kind == LW_SYMBOL_INPUT
                          ? lw_map_get(&freedom->inputs, symbol->symbol->index)
                          : 0;
    return number ? freedom->values.items[number - 1].term
                  : lw_const(freedom->terms, lw_state_unknown(&freedom->real, symbol, 0),
                             symbol->width);
}

static lw_term *reduce_one(lw_freedom *freedom, lw_term *term, lw_term_list *provisos)
{
    if (term->op == LW_OP_SYMBOL)
        return reduce_symbol(freedom, term);
    lw_term **copies = freedom->copies.items, *operands[LW_MAX_OPERANDS] = {0};
    if (term->op == LW_OP_READ)
        return reduce_read(freedom, copies[term->operands[0]->id], term->width / 8U, provisos);
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        operands[i] = copies[term->operands[i]->id];
    return lw_rebuild(freedom->terms, term, operands);
}

lw_term *lw_freedom_reduce(lw_freedom *freedom, lw_term *term, lw_term_list *provisos)
{
    LW_EXTEND(freedom->copies, term->id + 1);
    lw_walk_from(&freedom->walk, term);
    LW_EACH (next, freedom->walk.order)
        freedom->copies.items[(*next)->id] = reduce_one(freedom, *next, provisos);
    return freedom->copies.items[term->id];
}
