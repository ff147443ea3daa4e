/* The trip count of a counted loop: guessed from a comparison that is linear in the counter, and
 * then proved, since the arithmetic may wrap. */
#include "explore/summary.h"

enum {
    MOST_COUNTDOWNS = 3
};

/* A condition for going on, as `distance` less `step` for each trip. */
typedef struct {
    lw_term *condition, *distance;
    uint64_t step;
} countdown;

static bool is_counter(const lw_summary *summary, lw_term *atom)
{
    return atom == summary->counter ||
           (atom->op == LW_OP_EXTRACT && !atom->immediate && atom->operands[0] == summary->counter);
}

static bool as_countdown(lw_run *run, const lw_summary *summary, lw_term *condition, countdown *found)
{
    lw_terms *terms = run->terms;
    lw_term *inverse = lw_negated(condition), *test = inverse ? inverse : condition;
    if (test->op != LW_OP_ULT && test->op != LW_OP_SLT && (test->op != LW_OP_EQ || !inverse))
        return false;
    lw_term *difference = lw_sub(terms, test->operands[0], test->operands[1]);
    lw_linear sum = lw_linear_of(difference);
    for (const lw_summand *part = sum.summands; part < sum.summands + sum.count; part++) {
        if (!is_counter(summary, part->atom))
            continue;
        lw_term *rest =
            lw_sub(terms, difference, lw_binary_const(terms, LW_OP_MUL, part->atom, part->coefficient));
        int64_t step = lw_signed(part->coefficient, sum.width);
        *found = (countdown){condition, step > 0 ? lw_neg(terms, rest) : rest,
                             step > 0 ? (uint64_t)step : -(uint64_t)step};
        /* Round up for <, and add a trip for <=. */
        if (test->op != LW_OP_EQ)
            found->distance = lw_binary_const(terms, LW_OP_ADD, found->distance,
                                              found->step - (inverse ? 0 : 1));
        return lw_taint(run, rest) < summary->number;
    }
    return false;
}

/* The distance divided term by term, which reads better but is right only if nothing wraps. */
static lw_term *divide_summands(lw_terms *terms, countdown count)
{
    lw_linear sum = lw_linear_of(count.distance);
    int64_t step = (int64_t)count.step, constant = lw_signed(sum.constant, sum.width);
    if (step <= 0)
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

static lw_term *quotient(lw_terms *terms, countdown count)
{
    return lw_zext(terms, lw_binary_const(terms, LW_OP_UDIV, count.distance, count.step), 64);
}

static bool is_impossible(lw_run *run, lw_term *a, lw_term *b)
{
    return lw_consider(run, lw_and(run->terms, a, b)) == LW_UNSATISFIABLE &&
           !lw_path_was_restricted(run->space.path);
}

/* Whether `condition` holds on every trip before `bound`, and no lap is taken there. */
static bool proves(lw_run *run, const lw_summary *summary, lw_term *bound, lw_term *condition)
{
    lw_terms *terms = run->terms;
    return is_impossible(run, lw_ult(terms, summary->counter, bound), lw_not(terms, condition)) &&
           is_impossible(run, lw_eq(terms, summary->counter, bound), summary->goes_on);
}

static lw_term *proved_bound(lw_run *run, const lw_summary *summary, countdown count,
                             lw_term *condition)
{
    lw_term *neat = divide_summands(run->terms, count), *exact = quotient(run->terms, count);
    neat = neat ? lw_zext(run->terms, neat, 64) : exact;
    if (proves(run, summary, neat, condition))
        return neat;
    return exact != neat && proves(run, summary, exact, condition) ? exact : NULL;
}

static lw_term *zero_for_counter(void *run, lw_term *unknown)
{
    lw_run *self = run;
    bool is_counter = unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_LOOP &&
                      lw_taint(self, unknown) > self->at.summary_count;
    return is_counter ? lw_const(self->terms, 0, 64) : NULL;
}

/* The condition on the first trip, unless the facts decide it. */
static lw_term *open_at_first(lw_run *run, lw_term *condition)
{
    lw_copier first = {.to = run->terms, .replace = zero_for_counter, .context = run};
    condition = lw_copy(&first, condition);
    lw_copier_free(&first);
    return lw_facts_range(&run->facts, condition).span ? condition : NULL;
}

static size_t find_countdowns(lw_run *run, const lw_summary *summary, countdown *found)
{
    size_t count = 0;
    const lw_lap *lap = &summary->laps[0];
    for (size_t i = 0; i < lap->condition_count && count < MOST_COUNTDOWNS; i++)
        count += as_countdown(run, summary, lap->conditions[i], &found[count]);
    return count;
}

bool lw_fixed_bound(lw_run *run, const lw_summary *summary, uint64_t *trips)
{
    countdown counts[MOST_COUNTDOWNS];
    size_t count = find_countdowns(run, summary, counts);
    *trips = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        lw_range range = lw_facts_range(&run->facts, quotient(run->terms, counts[i]));
        *trips = range.span ? *trips : LW_MIN(*trips, range.low);
    }
    return *trips != UINT64_MAX;
}

/* A loop that waits for equality never ends if it steps over it. */
static lw_term *open_divisibility(lw_run *run, countdown count)
{
    lw_term *inverse = lw_negated(count.condition);
    if (!inverse || inverse->op != LW_OP_EQ)
        return NULL;
    lw_term *divides = lw_binary_const(
        run->terms, LW_OP_EQ, lw_binary_const(run->terms, LW_OP_UREM, count.distance, count.step), 0);
    bool is_open = lw_facts_range(&run->facts, divides).span &&
                   lw_consider(run, divides) == LW_SATISFIABLE;
    return is_open ? divides : NULL;
}

void lw_find_bound(lw_run *run, lw_summary *summary)
{
    countdown counts[MOST_COUNTDOWNS];
    size_t count = find_countdowns(run, summary, counts);
    for (size_t i = 0; i < count; i++) {
        summary->bound = proved_bound(run, summary, counts[i], summary->goes_on);
        if (summary->bound) {
            summary->exhausted = lw_const(run->terms, 1, 1);
            return;
        }
    }
    for (size_t i = 0; i < count && !summary->bound; i++)
        summary->bound = proved_bound(run, summary, counts[i], counts[i].condition);
    if (summary->bound)
        summary->exhausted = lw_eq(run->terms, summary->counter, summary->bound);
    if (count <= (summary->bound ? 1 : 0))
        return;
    summary->prerequisite = open_divisibility(run, counts[0]);
    summary->assumes_prerequisite = summary->prerequisite;
    if (!summary->prerequisite) /* a guess is often wrong only for a loop that is never entered */
        summary->prerequisite = open_at_first(run, counts[0].condition);
}
