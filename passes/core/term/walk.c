/* Traversal, evaluation and copying of whole terms. */
#include "term/walk.h"

#include "support/bits.h"

bool lw_walk_visited(const lw_walk *walk, lw_term *term)
{
    return term->id < walk->marks.count && walk->marks.items[term->id] == walk->pass + 1;
}

static lw_term *unvisited_operand(const lw_walk *walk, lw_term *term)
{
    if (term->op == LW_OP_READ && walk->stop_at_reads)
        return NULL;
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        if (walk->marks.items[term->operands[i]->id] != walk->pass + 1)
            return term->operands[i];
    return NULL;
}

void lw_walk_from(lw_walk *walk, lw_term *root)
{
    walk->order.count = 0;
    if (lw_walk_visited(walk, root))
        return;
    LW_EXTEND(walk->marks, root->id + 1);
    LW_PUSH(walk->stack, root);
    while (walk->stack.count) {
        lw_term *operand = unvisited_operand(walk, LW_LAST(walk->stack));
        if (operand) {
            LW_PUSH(walk->stack, operand);
        } else {
            walk->marks.items[LW_LAST(walk->stack)->id] = walk->pass + 1;
            LW_PUSH(walk->order, LW_POP(walk->stack));
        }
    }
}

void lw_walk_forget(lw_walk *walk, lw_term *visited)
{
    walk->marks.items[visited->id] = 0;
}

void lw_walk_restart(lw_walk *walk)
{
    if (++walk->pass == UINT32_MAX)
        walk->pass = walk->marks.count = 0;
}

void lw_walk_free(lw_walk *walk)
{
    free((void *)walk->order.items);
    free((void *)walk->stack.items);
    free(walk->marks.items);
}

uint64_t lw_term_compute(lw_term *term, const uint64_t operands[LW_MAX_OPERANDS])
{
    if (term->op == LW_OP_CONST)
        return term->value;
    if (term->op == LW_OP_LOOKUP)
        return lw_table_read(term->table, operands[0], term->width);
    return lw_op_compute(term->operation, operands[0], operands[1], operands[2]);
}

static uint64_t evaluate_one(lw_evaluator *evaluator, lw_term *term)
{
    uint64_t operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        operands[i] = evaluator->values.items[term->operands[i]->id];
    if (lw_is_unknown(term))
        return evaluator->unknown(evaluator->context, term, operands[0]) & lw_mask(term->width);
    return lw_term_compute(term, operands);
}

uint64_t lw_evaluate(lw_evaluator *evaluator, lw_term *term)
{
    LW_EXTEND(evaluator->values, term->id + 1);
    lw_walk_from(&evaluator->walk, term);
    LW_EACH (next, evaluator->walk.order)
        evaluator->values.items[(*next)->id] = evaluate_one(evaluator, *next);
    return evaluator->values.items[term->id];
}

void lw_evaluator_restart(lw_evaluator *evaluator)
{
    lw_walk_restart(&evaluator->walk);
}

void lw_evaluator_free(lw_evaluator *evaluator)
{
    lw_walk_free(&evaluator->walk);
    free(evaluator->values.items);
}

static lw_term *copy_one(lw_copier *copier, lw_term *term)
{
    struct lw_term shape = *term;
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        shape.operands[i] = copier->copies.items[term->operands[i]->id];
    if (!copier->replace)
        return lw_intern(copier->to, &shape);
    lw_term *replacement = lw_is_unknown(term) ? copier->replace(copier->context, term) : NULL;
    return replacement ? replacement : lw_rebuild(copier->to, term, shape.operands);
}

lw_term *lw_copy(lw_copier *copier, lw_term *term)
{
    LW_EXTEND(copier->copies, term->id + 1);
    lw_walk_from(&copier->walk, term);
    LW_EACH (next, copier->walk.order)
        copier->copies.items[(*next)->id] = copy_one(copier, *next);
    return copier->copies.items[term->id];
}

void lw_copier_free(lw_copier *copier)
{
    lw_walk_free(&copier->walk);
    free((void *)copier->copies.items);
}
