/* Seeded random terms. Operands are often reused, since most rules need something to cancel. */
#include "generate.h"

#include "support/bits.h"

static unsigned random_width(generator *source, unsigned most)
{
    static const unsigned usual[] = {1, 8, 16, 32, 32, 64, 64};
    unsigned width = usual[random_below(&source->seed, LW_COUNT(usual))];
    return width > most || !random_below(&source->seed, 8) ? 1 + random_below(&source->seed, most)
                                                           : width;
}

generator generator_new(uint64_t seed, unsigned symbol_count, unsigned width, lw_op last_op)
{
    generator source = {.seed = seed << 32,
                        .terms = lw_terms_new(),
                        .last_op = last_op,
                        .symbol_count = symbol_count};
    for (unsigned i = 0; i < symbol_count; i++) {
        sampled *symbol = &source.symbols[i];
        symbol->term = lw_symbol_term(source.terms, &(lw_symbol){.index = i, .name = "x"},
                                      random_width(&source, width));
        for (unsigned s = 0; s < SAMPLES; s++)
            symbol->values[s] = random_operand(&source.seed, symbol->term->width);
    }
    return source;
}

void generator_free(generator *source)
{
    lw_terms_free(source->terms);
    free(source->made.items);
}

static sampled apply(generator *source, lw_operation operation,
                     const sampled operands[LW_MAX_OPERANDS])
{
    operation.operand_width = operands[0].term->width;
    sampled result = {
        lw_apply(source->terms, operation, operands[0].term, operands[1].term, operands[2].term),
        {0}};
    for (unsigned s = 0; s < SAMPLES; s++)
        result.values[s] = lw_op_compute(operation, operands[0].values[s], operands[1].values[s],
                                         operands[2].values[s]);
    LW_PUSH(source->made, result);
    return result;
}

static sampled leaf(generator *source, unsigned width)
{
    if (!random_below(&source->seed, 3)) {
        uint64_t value = random_below(&source->seed, 3) ? random_operand(&source->seed, width)
                                                        : random_below(&source->seed, width);
        sampled constant = {lw_const(source->terms, value, width), {0}};
        for (unsigned s = 0; s < SAMPLES; s++)
            constant.values[s] = constant.term->value;
        return constant;
    }
    sampled operands[LW_MAX_OPERANDS] = {
        source->symbols[random_below(&source->seed, source->symbol_count)]};
    if (source->made.count && random_below(&source->seed, 2))
        operands[0] =
            source->made.items[source->made.count - 1 -
                               random_below(&source->seed, LW_MIN(source->made.count, 6))];
    lw_op extension = random_below(&source->seed, 2) ? LW_OP_ZEXT : LW_OP_SEXT;
    lw_op op = operands[0].term->width > width ? LW_OP_EXTRACT : extension;
    return apply(source, (lw_operation){.op = op, .width = width}, operands);
}

/* Tries widths at random until the operation takes them. */
static bool pick_shape(generator *source, struct lw_term *shape,
                       struct lw_term dummies[LW_MAX_OPERANDS])
{
    for (unsigned tries = 0; tries < 20; tries++) {
        unsigned first = tries % 4 == 3 ? shape->width : random_width(source, 64);
        unsigned rest = shape->op == LW_OP_CONCAT ? shape->width - first : first;
        dummies[0].width = shape->op == LW_OP_ITE ? 1 : first;
        dummies[1].width = dummies[2].width = rest;
        bool has_immediate = shape->op == LW_OP_EXTRACT || shape->op == LW_OP_FROUND;
        shape->immediate =
            has_immediate ? random_width(source, 32) - random_below(&source->seed, 2) : 0;
        if (rest >= 1 && rest <= 64 && lw_term_is_well_formed(shape))
            return true;
    }
    return false;
}

sampled generate(generator *source, unsigned width, unsigned depth)
{
    static const lw_op common[] = {LW_OP_ADD, LW_OP_MUL, LW_OP_AND, LW_OP_OR,   LW_OP_XOR,
                                   LW_OP_EQ,  LW_OP_ULT, LW_OP_SLT, LW_OP_ZEXT, LW_OP_EXTRACT};
    struct lw_term dummies[LW_MAX_OPERANDS] = {0};
    struct lw_term shape = {.operation.width = width,
                            .operands = {&dummies[0], &dummies[1], &dummies[2]}};
    if (depth == 0 || !random_below(&source->seed, 5))
        return leaf(source, width);
    do {
        shape.op = random_below(&source->seed, 2)
                       ? common[random_below(&source->seed, LW_COUNT(common))]
                       : LW_OP_ADD + random_below(&source->seed, source->last_op - LW_OP_ADD + 1);
    } while (shape.op == LW_OP_NARROW || !pick_shape(source, &shape, dummies));

    sampled operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        if (i == 0 || i < lw_ops[shape.op].arity)
            operands[i] = generate(source, dummies[i].width,
                                   i && random_below(&source->seed, 2) ? 0 : depth - 1);
    return apply(source, shape.operation, operands);
}

static uint64_t input(void *inputs, lw_term *symbol, uint64_t address)
{
    (void)address;
    return (*(const uint64_t **)inputs)[symbol->symbol->index];
}

uint64_t evaluate_with(lw_term *term, const uint64_t *inputs)
{
    lw_evaluator evaluator = {.unknown = input, .context = (void *)&inputs};
    uint64_t value = lw_evaluate(&evaluator, term);
    lw_evaluator_free(&evaluator);
    return value;
}
