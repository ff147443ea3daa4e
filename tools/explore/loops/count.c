/* The trip count of a counted loop, from a comparison that is linear in the counter.
 *
 * Dividing the distance by the step is right only if nothing wraps. The solver is slow to prove a
 * division, so it is asked only the side conditions of the algebra, which are comparisons. */
#include "explore/loops/summary.h"

enum {
    MOST_COUNTDOWNS = 4
};

/* A condition for going on, which holds for `distance` / `step` trips. */
typedef struct countdown {
    lw_term *condition, *distance;
    uint64_t step;
    bool is_only_exit;
    /* For an inequality, that the counter starts on the near side of its limit, and that its last
     * step does not wrap. NULL if the loop waits for equality. */
    lw_term *starts_near, *stops_short;
} countdown;

/* What `term` gains on each trip, or 0 if that is no number. */
static int64_t step_of(lw_run *run, const lw_summary *summary, lw_term *term)
{
    lw_term *stride = lw_repeat_stride(run->terms, &summary->repeat, term);
    int64_t step = stride && lw_is_const(stride) ? lw_signed(stride->value, stride->width) : 0;
    return step == INT64_MIN ? 0 : step;
}

static lw_term *at_first(lw_run *run, const lw_summary *summary, lw_term *term)
{
    return lw_on_trip(run, summary, term, lw_const(run->terms, 0, 64));
}

static bool count_to_equality(lw_run *run, const lw_summary *summary, lw_term *test,
                              countdown *found)
{
    lw_term *difference = lw_sub(run->terms, test->operands[0], test->operands[1]);
    int64_t step = step_of(run, summary, difference);
    lw_term *first = at_first(run, summary, difference);
    found->distance = step > 0 ? lw_neg(run->terms, first) : first;
    found->step = (uint64_t)llabs(step);
    return step;
}

static bool count_to_limit(lw_run *run, const lw_summary *summary, lw_term *test, countdown *found)
{
    lw_terms *terms = run->terms;
    bool is_strict = test == found->condition, is_signed = test->op == LW_OP_SLT;
    lw_term *lesser = test->operands[!is_strict], *greater = test->operands[is_strict];
    bool rises = lw_taint(run, greater) < summary->number;
    int64_t step = rises ? step_of(run, summary, lesser) : -step_of(run, summary, greater);
    if (step <= 0 || (!rises && lw_taint(run, lesser) >= summary->number))
        return false;

    lesser = at_first(run, summary, lesser);
    greater = at_first(run, summary, greater);
    uint64_t overshoot = (uint64_t)step - is_strict;
    uint64_t least = is_signed ? lw_sign_bit(lesser->width) : 0;
    uint64_t most = (least - 1) & lw_mask(lesser->width);
    found->distance = lw_binary_const(terms, LW_OP_ADD, lw_sub(terms, greater, lesser), overshoot);
    found->step = (uint64_t)step;
    found->starts_near = (is_signed ? lw_sle : lw_ule)(terms, lesser, greater);
    found->stops_short = rises ? lw_within(terms, greater, least, most - overshoot)
                               : lw_within(terms, lesser, least + overshoot, most);
    return true;
}

static bool as_countdown(lw_run *run, const lw_summary *summary, lw_term *condition,
                         countdown *found)
{
    lw_term *test = lw_negated(condition) ? lw_negated(condition) : condition;
    const lw_term_list *exits = &summary->exit_conditions;
    *found = (countdown){
        .condition = condition,
        .is_only_exit = lw_is_among(lw_not(run->terms, condition), exits->items, exits->count)};
    if (test->op == LW_OP_EQ)
        return test != condition && count_to_equality(run, summary, test, found);
    return (test->op == LW_OP_ULT || test->op == LW_OP_SLT) &&
           count_to_limit(run, summary, test, found);
}

bool lw_is_in_every_lap(const lw_summary *summary, lw_term *condition)
{
    for (size_t i = 0; i < summary->lap_count; i++)
        if (!lw_is_among(condition, summary->laps[i].conditions, summary->laps[i].condition_count))
            return false;
    return true;
}

typedef struct countdowns {
    countdown items[MOST_COUNTDOWNS];
    size_t count;
} countdowns;

/* One branch may test several things, as IR does for `&&`. */
static void add_countdowns(lw_run *run, const lw_summary *summary, lw_term *condition,
                           countdowns *found)
{
    if (condition->op == LW_OP_AND) {
        add_countdowns(run, summary, condition->operands[0], found);
        add_countdowns(run, summary, condition->operands[1], found);
    } else if (found->count < MOST_COUNTDOWNS) {
        found->count += as_countdown(run, summary, condition, &found->items[found->count]);
    }
}

static countdowns find_countdowns(lw_run *run, const lw_summary *summary)
{
    countdowns found = {0};
    const lw_lap *lap = &summary->laps[0];
    for (size_t i = 0; i < lap->condition_count; i++)
        if (lw_is_in_every_lap(summary, lap->conditions[i]))
            add_countdowns(run, summary, lap->conditions[i], &found);
    return found;
}

static lw_term *quotient(lw_terms *terms, const countdown *count)
{
    return lw_binary_const(terms, LW_OP_UDIV, count->distance, count->step);
}

lw_estimate lw_estimate_trips(lw_run *run, const lw_summary *summary)
{
    countdowns found = find_countdowns(run, summary);
    lw_estimate estimate = {UINT64_MAX, UINT64_MAX, found.count, false};
    LW_EACH (count, found) {
        lw_range range = lw_facts_range(&run->facts, quotient(run->terms, count));
        estimate.fixed = range.span ? estimate.fixed : LW_MIN(estimate.fixed, range.low);
        estimate.most = LW_MIN(estimate.most, lw_range_umax(range, count->distance->width));
        estimate.only_counts |= count->is_only_exit;
    }
    return estimate;
}

/* The distance divided summand by summand, which reads better: `n`, and not `8*n / 8`. NULL unless
 * the step divides them all, or all but the constant of an inequality. */
static lw_term *divide_summands(lw_terms *terms, const countdown *count)
{
    lw_linear sum = lw_linear_of(count->distance);
    int64_t step = (int64_t)count->step, constant = lw_signed(sum.constant, sum.width);
    if (!sum.count || (constant % step && !count->starts_near))
        return NULL;
    sum.constant = (uint64_t)(constant / step - (constant % step < 0)) & lw_mask(sum.width);
    for (lw_summand *part = sum.summands; part < sum.summands + sum.count; part++) {
        int64_t coefficient = lw_signed(part->coefficient, sum.width);
        if (coefficient % step)
            return NULL;
        part->coefficient = (uint64_t)(coefficient / step) & lw_mask(sum.width);
    }
    return lw_linear_term(terms, &sum);
}

/* Whether the path implies `condition`. If it only allows it, `remedy` becomes the prerequisite,
 * unless that is NULL. */
static bool establish(lw_run *run, lw_summary *summary, lw_term *condition, lw_term *remedy)
{
    lw_range truth = lw_facts_range(&run->facts, condition);
    if (!truth.span || summary->prerequisite)
        return truth.ones;
    lw_verdict fails = lw_consider(run, lw_not(run->terms, condition));
    if (fails == LW_UNSATISFIABLE)
        return !lw_path_was_restricted(run->space.path);
    if (fails == LW_SATISFIABLE && remedy && lw_facts_range(&run->facts, remedy).span &&
        lw_consider(run, remedy) == LW_SATISFIABLE)
        summary->prerequisite = remedy;
    return false;
}

/* A loop with no other way out would wrap around, and run past any limit on trips. So what rules
 * that out is assumed, except for a narrow counter, which might come to an end after all. */
static bool assume(lw_run *run, lw_summary *summary, const countdown *count, lw_term *condition,
                   lw_term *remedy)
{
    bool may_assume = count->is_only_exit && count->distance->width >= 32;
    bool holds = establish(run, summary, condition, may_assume ? remedy : NULL);
    summary->assumes_prerequisite = summary->prerequisite;
    return holds;
}

static lw_term *divided(lw_run *run, lw_summary *summary, const countdown *count)
{
    lw_terms *terms = run->terms;
    lw_term *neat = divide_summands(terms, count);
    if (count->step == 1)
        return count->distance;
    if (neat) {
        uint64_t most = lw_mask(neat->width) / count->step - 1;
        lw_term *few = lw_within(terms, neat, 0, LW_MOST_TRIPS);
        bool may_narrow = neat->width == 64 && most >= LW_MOST_TRIPS;
        if (assume(run, summary, count, lw_within(terms, neat, 0, most), may_narrow ? few : NULL))
            return neat;
    }
    lw_term *rest = lw_binary_const(terms, LW_OP_UREM, count->distance, count->step);
    lw_term *divides = lw_binary_const(terms, LW_OP_EQ, rest, 0);
    bool arrives = count->starts_near || assume(run, summary, count, divides, divides);
    return arrives && !summary->prerequisite ? quotient(terms, count) : NULL;
}

static lw_term *trips_of(lw_run *run, lw_summary *summary, const countdown *count)
{
    if (count->starts_near &&
        (!establish(run, summary, count->starts_near, at_first(run, summary, count->condition)) ||
         !assume(run, summary, count, count->stops_short, count->stops_short)))
        return NULL;
    return divided(run, summary, count);
}

void lw_find_bound(lw_run *run, lw_summary *summary)
{
    lw_terms *terms = run->terms;
    lw_repeat *repeat = &summary->repeat;
    countdowns found = find_countdowns(run, summary);
    LW_EACH (count, found) {
        lw_term *trips =
            repeat->bound && !count->is_only_exit ? NULL : trips_of(run, summary, count);
        if (summary->prerequisite)
            return;
        if (!trips)
            continue;
        summary->countdown = count->condition;
        repeat->bound = lw_zext(terms, trips, 64);
        repeat->exhausted = count->is_only_exit ? lw_const(terms, 1, 1)
                                                : lw_eq(terms, repeat->counter, repeat->bound);
    }
}
