/* Conditions: forking on them, assuming them, and coming back for a fork's other side.
 *
 * The other side is solved only when the run comes back for it, from the witness of the path that
 * was just finished. One witness suits every fork along its path, so none has to be saved. */
#include "explore/follow/steer.h"

enum {
    FORK_WORK = 100, /* in instructions */
    MANY_TRIPS = 64, /* more than a loop over the bits of a word makes */
};

#define SAVE_VECTOR(bytes, vector)                                                                 \
    save_items(bytes, (vector).items, (vector).count, sizeof *(vector).items)
#define RESTORE_VECTOR(from, vector)                                                               \
    ((vector).count = restore_items(from, (vector).items, sizeof *(vector).items))

static void save_items(lw_bytes *bytes, const void *items, size_t count, size_t size)
{
    LW_RESERVE(*bytes, bytes->count + sizeof count + count * size);
    memcpy(bytes->items + bytes->count, &count, sizeof count);
    if (count)
        memcpy(bytes->items + bytes->count + sizeof count, items, count * size);
    bytes->count += sizeof count + count * size;
}

/* Vectors never shrink, so there is room. */
static size_t restore_items(const uint8_t **from, void *items, size_t size)
{
    size_t count;
    memcpy(&count, *from, sizeof count);
    if (count)
        memcpy(items, *from + sizeof count, count * size);
    *from += sizeof count + count * size;
    return count;
}

void lw_save(lw_run *run, lw_open_fork fork, lw_term *other_side)
{
    LW_PUSH(run->checkpoints, {.cursor = run->at,
                               .fork = fork,
                               .condition = other_side,
                               .path = lw_path_now(run->space.path),
                               .trail = lw_trail_mark(&run->trail),
                               .facts = run->facts.learned.count,
                               .writes = lw_store_seal(&run->store),
                               .trace = run->outcome->trace.count,
                               .choices = run->choices.count,
                               .saved = run->saved.count,
                               .pinned = run->facts.pinned});
    SAVE_VECTOR(&run->saved, run->slots);
    save_items(&run->saved, run->temporaries.items, run->at.code->block->temporary_count,
               sizeof(lw_value));
    SAVE_VECTOR(&run->saved, run->calls);
    SAVE_VECTOR(&run->saved, run->frames);
}

lw_checkpoint lw_restore(lw_run *run)
{
    const lw_checkpoint *checkpoint = &LW_POP(run->checkpoints);
    const uint8_t *from = run->saved.items + checkpoint->saved;
    RESTORE_VECTOR(&from, run->slots);
    RESTORE_VECTOR(&from, run->temporaries);
    RESTORE_VECTOR(&from, run->calls);
    RESTORE_VECTOR(&from, run->frames);
    run->saved.count = checkpoint->saved;
    run->at = checkpoint->cursor;
    run->choices.count = checkpoint->choices;
    run->facts.pinned = checkpoint->pinned;
    lw_path_undo(run->space.path, checkpoint->path);
    lw_trail_undo(&run->trail, checkpoint->trail);
    lw_facts_undo(&run->facts, checkpoint->facts);
    lw_store_undo(&run->store, checkpoint->writes);
    return *checkpoint;
}

/* Starts the twig for the side of `fork` on which `condition` holds. */
static void sprout(lw_run *run, lw_open_fork fork, lw_term *condition)
{
    LW_PUSH(run->outcome->twigs, {.node.parent = fork.twig,
                                  .side = !lw_negated(condition),
                                  .has_inherited_parent = fork.is_inherited});
}

static lw_node *close_twig(lw_run *run)
{
    lw_node *node = &LW_LAST(run->outcome->twigs).node;
    node->trace.size = run->outcome->trace.count - run->twig_start;
    run->twig_start = run->outcome->trace.count;
    return node;
}

/* The first dead end ends its task, so that what follows is done in a hurry. */
static void count_path(lw_run *run, lw_end end)
{
    run->outcome->paths++;
    run->outcome->is_open_ended |= run->at.is_open_ended;
    if (lw_is_dead_end(end) && run->campaign->options->persistence && !run->task->is_hurried)
        run->quantum = 0;
}

bool lw_end_path(lw_run *run, lw_end end, const char *detail)
{
    run->ended = true;
    if (run->trial || run->replaying) /* a replay ends early only when the whole task stops */
        return false;
    lw_node *leaf = close_twig(run);
    leaf->end = end;
    leaf->detail = detail;
    leaf->effects = run->at.effects;
    leaf->witness = lw_space_witness(&run->space, &run->outcome->arena);
    count_path(run, end);
    return false;
}

/* Saves the forks that the task is for, and stops at the last. */
static void pass_fork(lw_run *run, lw_term *other_side)
{
    const lw_route *route = &run->task->route;
    lw_open_fork next = route->forks.items[run->checkpoints.count];
    if (next.depth != run->at.depth - 1)
        return;
    lw_save(run, next, other_side);
    run->ended = run->checkpoints.count == route->forks.count;
}

/* Counts a trip, and ends the path if it is one too many. A branch whose other side is infeasible
 * is no fork, and never over the budget. */
static bool is_over_trips(lw_run *run, lw_term *other_side)
{
    lw_step *step = run->at.step;
    if (!step || run->following || run->trial || step->last_trip == run->at.time)
        return false;
    LW_SAVE(&run->trail, step->trips);
    LW_SAVE(&run->trail, step->last_trip);
    step->last_trip = run->at.time;
    uint32_t trips = ++step->trips;
    run->at.is_open_ended |= trips > MANY_TRIPS;
    const lw_loop_bound *bound = lw_count_bounded(run, &trips);
    if (trips <= (bound ? bound->trips : run->campaign->options->budgets.trips) || run->replaying)
        return false;
    if (lw_consider(run, other_side) == LW_UNSATISFIABLE)
        return false;
    lw_end_path(run, bound ? LW_END_RULED_OUT : LW_END_TRIP_BUDGET,
                bound ? bound->place : lw_name_refusal(run->at.stay.refusal));
    return true;
}

/* A neighbour of a recorded path needs only one way to its end, and its witness may stay in a loop
 * for ever. So now and then it tries the other side of a branch that it keeps coming to. */
static bool turns_aside(lw_run *run, lw_term *other_side)
{
    const uint32_t patience = 8;
    const lw_lead *lead = run->task->lead;
    return lead && !lead->state && !run->following && run->at.step &&
           run->at.step->trips % patience == 0 && lw_path_prefer(run->space.path, other_side);
}

static void fork_on(lw_run *run, lw_term *condition)
{
    lw_term *test = lw_negated(condition) ? lw_negated(condition) : condition;
    lw_term *sides[] = {lw_not(run->terms, test), test};
    bool side = lw_path_value(run->space.path, test);
    if (is_over_trips(run, sides[!side]) || !lw_heed(run, sides[side], true))
        return;
    side ^= turns_aside(run, sides[!side]);

    lw_open_fork fork = {run->at.depth++, (uint32_t)run->outcome->twigs.count - 1, false};
    lw_store_seal(&run->store);
    run->work += FORK_WORK;
    if (run->trial) {
        lw_save(run, fork, sides[!side]);
        lw_trial_fork(run, sides[side]);
    } else if (run->replaying) {
        pass_fork(run, sides[!side]);
    } else {
        close_twig(run)->condition = test;
        if (!run->task->lead)
            lw_save(run, fork, sides[!side]);
        else if (run->following)
            LW_PUSH(run->outcome->rest.forks, fork);
        sprout(run, fork, sides[side]);
    }
    lw_path_add(run->space.path, sides[side]);
    lw_facts_learn(&run->facts, sides[side]);
}

lw_answer lw_decide(lw_run *run, lw_term *condition)
{
    lw_range truth = lw_facts_range(&run->facts, condition);
    if (!truth.span)
        return truth.low ? LW_YES : LW_NO;
    fork_on(run, condition);
    return LW_NO_RESULT;
}

bool lw_backtrack(lw_run *run)
{
    lw_checkpoint checkpoint = lw_restore(run);
    if (run->state) /* each neighbour starts from the real values, and so stays near them */
        lw_space_reseed(&run->space);
    sprout(run, checkpoint.fork, checkpoint.condition);
    lw_twig *twig = &LW_LAST(run->outcome->twigs);
    lw_verdict verdict = lw_solve(run, checkpoint.condition);
    if (verdict == LW_SATISFIABLE) {
        lw_facts_learn(&run->facts, checkpoint.condition);
        run->ended = false;
    } else if (verdict == LW_UNSATISFIABLE) {
        twig->fate =
            lw_path_was_restricted(run->space.path) ? LW_TWIG_EXCLUDED : LW_TWIG_INFEASIBLE;
        twig->reason = LW_ASSUME_DISJOINT;
    } else {
        twig->node.end = lw_undecided_end(run);
        twig->node.effects = run->at.effects;
        count_path(run, twig->node.end);
    }
    return verdict == LW_SATISFIABLE;
}

static void record_precondition(lw_run *run, lw_term *condition, lw_assumption reason)
{
    lw_record(run, LW_EVENT_ASSUME, run->outcome->preconditions.count, 0);
    LW_PUSH(run->outcome->preconditions, {.reason = reason, .condition = condition});
}

lw_answer lw_insist(lw_run *run, lw_term *condition)
{
    lw_verdict verdict = lw_solve(run, condition);
    if (verdict == LW_SATISFIABLE)
        return LW_YES;
    if (verdict == LW_UNDECIDED) {
        lw_end_path(run, lw_undecided_end(run), NULL);
        return LW_NO_RESULT;
    }
    if (lw_path_was_restricted(run->space.path))
        record_precondition(run, lw_not(run->terms, condition), LW_ASSUME_DISJOINT);
    return LW_NO;
}

lw_answer lw_imply(lw_run *run, lw_term *condition)
{
    if (!lw_heed(run, condition, false))
        return LW_NO_RESULT;
    /* The witness of a replay meets all that could be assumed the first time. */
    lw_answer answer = lw_path_value(run->space.path, condition) ? LW_YES : LW_NO;
    if (answer == LW_YES)
        lw_path_add(run->space.path, condition);
    else if (!lw_is_steered(run))
        answer = lw_insist(run, condition);
    if (answer == LW_YES)
        lw_facts_learn(&run->facts, condition);
    return answer;
}

lw_answer lw_assume(lw_run *run, lw_term *condition, lw_assumption reason)
{
    lw_range truth = lw_facts_range(&run->facts, condition);
    if (!truth.span)
        return truth.low ? LW_YES : LW_NO;
    lw_answer answer = lw_imply(run, condition);
    if (answer == LW_YES)
        record_precondition(run, condition, reason);
    return answer;
}

uint64_t lw_choose(lw_run *run, uint64_t value)
{
    uint32_t occasion = run->at.occasions++;
    if (run->replaying && (!run->following || run->state)) {
        const lw_route *route = &run->task->route;
        size_t next = run->choices.count;
        bool logged =
            next < route->choices.count && route->choices.items[next].occasion == occasion;
        value = logged ? route->choices.items[next].value : 0;
    }
    if (value)
        LW_PUSH(run->choices, {occasion, value});
    return value;
}

bool lw_enumerate(lw_run *run, lw_term *term, uint64_t *value)
{
    lw_range range = lw_facts_range(&run->facts, term);
    *value = lw_range_umin(range, term->width);
    if (!range.span)
        return true;
    if (!lw_is_steered(run))
        lw_path_prefer(run->space.path, lw_binary_const(run->terms, LW_OP_EQ, term, *value));
    *value = lw_choose(run, lw_path_value(run->space.path, term));
    lw_term *chosen = lw_binary_const(run->terms, LW_OP_EQ, term, *value);
    lw_range truth = lw_facts_range(&run->facts, chosen);
    if (truth.ones)
        return true;
    run->at.time++; /* each value is a trip */
    fork_on(run, chosen);
    return false;
}
