/* Gives terms to phis: the term that all inputs share, or start + step * trips in a loop.
 *
 * A phi counts when each edge from a finished block brings `start`, and each other edge brings the
 * phi plus `step`. That needs no loop analysis. A value that uses the phi is dominated by it, so
 * those other edges are back edges; and a loop's blocks all follow its header in reverse postorder,
 * so a step made of finished values is the same on every trip. */
#include "annotate/values.h"

#include "ir/ir.h"

/* The most instructions between a phi and its next value. */
enum {
    LONGEST_STEP = 32
};

typedef struct recurrence {
    lw_values *values;
    LLVMValueRef phi;
    lw_term *start, *step; /* NULL if the edges disagree */
    lw_term *current;      /* stands for the phi */
    unsigned budget;
} recurrence;

static bool is_finished(const lw_values *values, LLVMBasicBlockRef block)
{
    return lw_map_get(&values->finished, (uintptr_t)block);
}

/* A value of the coming trip, if it depends on nothing in the loop but the phi. */
static lw_term *look_ahead(void *context, LLVMValueRef value)
{
    recurrence *self = context;
    lw_values *values = self->values;
    if (value == self->phi)
        return self->current;
    if (!LLVMIsAInstruction(value) || is_finished(values, LLVMGetInstructionParent(value)))
        return lw_values_get(values, value);
    if (!self->budget)
        return NULL;
    self->budget--;
    return lw_ir_scalar(values->symbols.terms, values->layout, value, look_ahead, self);
}

/* Whether `term` depends on `symbol`, or may. A term is newer than its operands. */
static bool mentions(lw_term *term, lw_term *symbol, unsigned *budget)
{
    if (!term || term->id < symbol->id)
        return false;
    if (term == symbol || !(*budget)--)
        return true;
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        if (mentions(term->operands[i], symbol, budget))
            return true;
    return false;
}

static lw_term *step_to(recurrence *self, LLVMValueRef next_value)
{
    lw_symbols *symbols = &self->values->symbols;
    if (!self->current)
        self->current =
            lw_symbols_add_value(symbols, self->phi, lw_values_width(self->values, self->phi));
    self->budget = LONGEST_STEP;
    lw_term *next = look_ahead(self, next_value);
    lw_term *step = next ? lw_sub(symbols->terms, next, self->current) : NULL;
    unsigned budget = LONGEST_STEP;
    return mentions(step, self->current, &budget) ? NULL : step;
}

/* False unless the phi is `start`, with no step, or a recurrence. */
static bool solve(recurrence *self)
{
    for (unsigned i = 0; i < LLVMCountIncoming(self->phi); i++) {
        LLVMValueRef input = LLVMGetIncomingValue(self->phi, i);
        bool enters = is_finished(self->values, LLVMGetIncomingBlock(self->phi, i));
        lw_term **agreed = enters ? &self->start : &self->step;
        lw_term *term = enters ? lw_values_get(self->values, input) : step_to(self, input);
        if (!term || (*agreed && *agreed != term))
            return false;
        *agreed = term;
    }
    return self->start;
}

static bool counts_trips(const recurrence *self)
{
    return self->step && lw_is_value(self->start, 0) && lw_is_value(self->step, 1) &&
           self->step->width == 64;
}

static lw_term *after_trips(const recurrence *self, lw_term *trips)
{
    lw_terms *terms = self->values->symbols.terms;
    lw_term *count = lw_zext(terms, trips, self->step->width);
    return lw_add(terms, self->start, lw_binary(terms, LW_OP_MUL, count, self->step));
}

void lw_values_enter(lw_values *values, LLVMBasicBlockRef block)
{
    LW_VECTOR(recurrence) solved = {0};
    LLVMValueRef namesake = NULL;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        recurrence candidate = {.values = values, .phi = phi};
        if (!lw_values_is_needed(values, phi) || !lw_values_width(values, phi) ||
            !solve(&candidate))
            continue;
        LW_PUSH(solved, candidate);
        if (!namesake && counts_trips(&candidate))
            namesake = phi;
    }

    lw_term *trips = NULL;
    LW_EACH (each, solved) {
        if (each->step && !trips)
            trips = lw_symbols_add_counter(&values->symbols, namesake);
        lw_values_set(values, each->phi, each->step ? after_trips(each, trips) : each->start);
    }
    free(solved.items);
}

void lw_values_leave(lw_values *values, LLVMBasicBlockRef block)
{
    *lw_map_at(&values->finished, (uintptr_t)block) = true;
}
