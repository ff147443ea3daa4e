/* One pass up the terms finds what each is made of, and one down what each is used for. A loop's
 * variable passes its roles on to the values that it is given, which may take more passes. */
#include "project/state.h"

#include "support/bits.h"

enum {
    MOST_LOW_BITS = 21 /* the alignment of a huge page; more is a look at the number as a whole */
};

static void find_makings(const lw_terms *terms, lw_term_use *uses, bool *has_several)
{
    for (size_t id = 0; id < lw_terms_count(terms); id++) {
        lw_term *term = lw_terms_at(terms, id);
        uses[id].roles = lw_is_loop_symbol(term) ? LW_ROLE_MOVES : 0;
        for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++) {
            const lw_term_use *operand = &uses[term->operands[i]->id];
            uses[id].roles |= operand->roles;
            has_several[id] |=
                has_several[term->operands[i]->id] ||
                (operand->unknown && uses[id].unknown && operand->unknown != uses[id].unknown);
            uses[id].unknown = operand->unknown ? operand->unknown : uses[id].unknown;
        }
        has_several[id] &= !lw_is_unknown(term);
        if (lw_is_unknown(term) || has_several[id])
            uses[id].unknown = has_several[id] ? NULL : term;
    }
}

static void give_role(lw_term_use *uses, lw_term *term, lw_role role)
{
    if (term)
        uses[term->id].roles |= role;
}

/* That pointers are valid and apart is for whoever places them to see to. */
static void give_first_roles(const lw_distillate *distillate, lw_term_use *uses,
                             const bool *has_several)
{
    LW_EACH (access, distillate->accesses) {
        give_role(uses, access->part, LW_ROLE_ADDRESS);
        give_role(uses, access->base, LW_ROLE_BASE);
    }
    LW_EACH (node, distillate->nodes)
        if (node->condition && has_several[node->condition->id])
            give_role(uses, node->condition, LW_ROLE_TIED);
    LW_EACH (rule, distillate->preconditions)
        if (has_several[rule->condition->id] && rule->reason != LW_ASSUME_VALID_POINTER &&
            rule->reason != LW_ASSUME_DISJOINT)
            give_role(uses, rule->condition, LW_ROLE_TIED);
    LW_EACH (repeat, distillate->repeats)
        for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++)
            for (size_t i = 0; i < lap->condition_count; i++)
                give_role(uses, lap->conditions[i], LW_ROLE_TIED);
}

/* Of its operands, given that `own` of its result's are. */
static unsigned low_bits_needed(lw_term *term, unsigned own)
{
    switch (term->op) {
    case LW_OP_AND: {
        uint64_t mask = lw_is_const(term->operands[1]) ? term->operands[1]->value : 0;
        bool rounds = mask & lw_sign_bit(term->width);
        return LW_MAX(own, lw_bit_length(rounds ? ~mask & lw_mask(term->width) : mask));
    }
    case LW_OP_EXTRACT:
        return term->immediate + (own ? own : term->width);
    case LW_OP_ADD:
    case LW_OP_MUL:
    case LW_OP_OR:
    case LW_OP_XOR:
    case LW_OP_ITE:
    case LW_OP_ZEXT:
        return own;
    default:
        return 0;
    }
}

/* True if that is news. */
static bool pass_on(lw_term_use *to, unsigned roles, unsigned low_bits)
{
    lw_term_use before = *to;
    to->roles |= roles & ~LW_ROLE_MOVES;
    if (low_bits <= MOST_LOW_BITS)
        to->low_bits = (uint8_t)LW_MAX(to->low_bits, low_bits);
    return to->roles != before.roles || to->low_bits != before.low_bits;
}

static void pass_down(const lw_terms *terms, lw_term_use *uses)
{
    for (size_t id = lw_terms_count(terms); id-- > 0;) {
        lw_term *term = lw_terms_at(terms, id);
        unsigned low_bits = low_bits_needed(term, uses[id].low_bits);
        for (unsigned i = 0; term->op != LW_OP_READ && i < LW_MAX_OPERANDS && term->operands[i];
             i++)
            pass_on(&uses[term->operands[i]->id], uses[id].roles, low_bits);
    }
}

static bool pass_through_variables(const lw_distillate *distillate, lw_term_use *uses)
{
    bool is_news = false;
    LW_EACH (repeat, distillate->repeats) {
        for (size_t i = 0; i < repeat->variable_count; i++) {
            lw_term_use use = uses[repeat->variables[i].symbol->id];
            is_news |= pass_on(&uses[repeat->variables[i].initial->id], use.roles, use.low_bits);
            for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++)
                is_news |= pass_on(&uses[lap->next[i]->id], use.roles, use.low_bits);
        }
    }
    return is_news;
}

lw_term_use *lw_term_uses(const lw_distillate *distillate)
{
    size_t count = lw_terms_count(distillate->terms);
    lw_term_use *uses = LW_NEW(lw_term_use, count);
    bool *has_several = LW_NEW(bool, count);
    find_makings(distillate->terms, uses, has_several);
    give_first_roles(distillate, uses, has_several);
    do
        pass_down(distillate->terms, uses);
    while (pass_through_variables(distillate, uses));
    free(has_several);
    return uses;
}
