/* One trip of a loop, explored down every side and then undone. */
#include "explore/loops/summary.h"
#include "explore/memory/log.h"

enum {
    MOST_ENDS = 40,    /* laps and exits */
    MOST_FORKS = 12,   /* in one trip */
    MOST_STEPS = 2000, /* instructions in one trip */
    MOST_CARRIED = 1000,
};

static void fail(lw_run *run, lw_refusal refusal)
{
    lw_refuse(run->trial->summary, refusal);
    run->ended = true;
}

static void carry(lw_summary *summary, lw_carried place)
{
    LW_EACH (known, summary->carried) {
        if (known->lane == place.lane && known->offset == place.offset &&
            (!place.lane || known->width == place.width)) {
            known->is_written = true;
            if (known->width != place.width && known->kind != LW_CARRIED_LOST) {
                known->kind = LW_CARRIED_LOST; /* a slot of some callee, which is dead */
                summary->has_grown = true;
            }
            return;
        }
    }
    place.is_written = summary->has_grown = true;
    /* On the first trial no pointer moves yet, so all of a trip's share of an array comes here. */
    if (summary->carried.count < MOST_CARRIED)
        LW_PUSH(summary->carried, place);
    else if (summary->carried.items->symbol)
        lw_refuse(summary, LW_REFUSAL_TANGLED);
}

static void note_slots(lw_run *run)
{
    lw_trial *trial = run->trial;
    LW_EXTEND(trial->slots, run->slots.count);
    for (size_t i = 0; i < run->slots.count; i++) {
        lw_value now = run->slots.items[i], before = trial->slots.items[i];
        unsigned width = (unsigned)lw_map_get(&trial->widths, i);
        if (width && (now.part != before.part || now.constant != before.constant))
            carry(trial->summary, (lw_carried){.offset = (int64_t)i, .width = width});
    }
}

static void note_smear(lw_summary *summary, lw_smear smear)
{
    LW_EACH (known, summary->found_smears) {
        if (known->area == smear.area) {
            known->bytes = lw_interval_hull(known->bytes, smear.bytes);
            return;
        }
    }
    LW_PUSH(summary->found_smears, smear);
}

void lw_note_bytes(lw_smear_list *list, lw_smear smear)
{
    LW_EACH (known, *list)
        if (known->area == smear.area && lw_interval_holds(known->bytes, smear.bytes))
            return;
    LW_PUSH(*list, smear);
}

/* What is written through a base that moves is out of reach on the next trip: see kin.c. */
static void note_writes(lw_run *run)
{
    lw_summary *summary = run->trial->summary;
    for (size_t i = run->trial->writes_start; i < run->store.log.count; i++) {
        const lw_write *write = &run->store.log.items[i];
        lw_lane *lane = write->lane;
        lw_smear smear = {lane->span.area,
                          lw_reach(run, lane, lw_bytes_at(write->offset, write->size))};
        lw_note_bytes(&summary->writes, smear);
        if (!lane->span.part || lw_taint(run, lane->span.part) < summary->number)
            carry(summary, (lw_carried){.lane = lane,
                                        .offset = write->offset,
                                        .width = 8 * write->size,
                                        .extent = lane->extent});
        else if (lw_taint(run, smear.area->base) < summary->number)
            note_smear(summary, smear);
    }
}

static void note_next(lw_run *run, lw_carried *carried, size_t lap)
{
    const lw_area *area = lw_map_get_pointer(&run->space.areas, carried->symbol->id);
    carried->is_base |= area && area->live;
    carried->next[lap] = lw_carried_now(run, carried);
    lw_range range = lw_facts_range(&run->facts, carried->next[lap]);
    carried->next_range = lap ? lw_range_join(carried->next_range, range, carried->width) : range;
}

static void note_lap(lw_run *run)
{
    const lw_trial *trial = run->trial;
    lw_summary *summary = trial->summary;
    lw_arena *arena = &run->outcome->arena;
    size_t size = run->outcome->trace.count - trial->trace_start;
    size_t forks = run->at.depth - trial->start.depth;
    note_slots(run);
    note_writes(run);
    LW_EACH (carried, summary->carried)
        if (carried->start && carried->kind != LW_CARRIED_LOST)
            note_next(run, carried, summary->lap_count);
    summary->effects |= run->at.effects;
    summary->laps[summary->lap_count++] = (lw_lap){
        .conditions = (lw_term **)lw_arena_copy(arena, (void *)trial->conditions.items,
                                                forks * sizeof(lw_term *)),
        .condition_count = forks,
        .trace = {lw_arena_copy(arena, run->outcome->trace.items + trial->trace_start, size), size},
    };
}

bool lw_trial_at_head(lw_run *run)
{
    lw_trial *trial = run->trial;
    if (run->at.code != trial->start.code || run->at.time == trial->start.time)
        return true;
    if (trial->summary->lap_count == LW_MOST_LAPS || run->at.window != trial->start.window)
        fail(run, LW_REFUSAL_TANGLED);
    else if (run->at.fresh_count != trial->start.fresh_count ||
             run->at.system_calls != trial->start.system_calls)
        fail(run, LW_REFUSAL_OUTSIDE);
    else
        note_lap(run);
    run->ended = true;
    return false;
}

void lw_trial_enter(lw_run *run)
{
    lw_trial *trial = run->trial;
    const lw_code *code = run->at.code;
    if (code->instruction_count && lw_loop_excludes(trial->summary->loop, code->first))
        run->ended = true;
    else if (run->at.steps - trial->start.steps > MOST_STEPS)
        fail(run, LW_REFUSAL_TANGLED);

    for (size_t i = 0; i < code->block->uop_count && !run->ended; i++) {
        const lw_uop *uop = &code->block->uops[i];
        trial->summary->branches |= uop->operation.op == LW_UOP_BRANCH;
        if (uop->operation.op == LW_UOP_MOVE && lw_operand_bank(uop->result) == LW_BANK_SLOT)
            *lw_map_at(&trial->widths, run->at.window + lw_operand_index(uop->result)) =
                uop->operation.width;
    }
}

void lw_trial_ask(lw_run *run)
{
    run->trial->summary->asks = true;
}

void lw_trial_fork(lw_run *run, lw_term *taken)
{
    lw_trial *trial = run->trial;
    trial->conditions.count = run->at.depth - trial->start.depth - 1;
    LW_PUSH(trial->conditions, taken);
    if (trial->conditions.count > MOST_FORKS)
        fail(run, LW_REFUSAL_TANGLED);
}

/* The next side that some input takes. False if there is none. */
static bool next_side(lw_run *run, size_t floor)
{
    while (run->checkpoints.count > floor && !run->trial->summary->refusal) {
        lw_checkpoint fork = lw_restore(run);
        run->outcome->trace.count = fork.trace;
        lw_verdict verdict = lw_solve(run, fork.condition);
        if (verdict == LW_UNDECIDED)
            lw_refuse(run->trial->summary, LW_REFUSAL_UNSOLVED);
        if (verdict == LW_SATISFIABLE) {
            run->ended = false;
            lw_facts_learn(&run->facts, fork.condition);
            lw_trial_fork(run, fork.condition);
            return true;
        }
    }
    return false;
}

static void note_exit(lw_run *run)
{
    const lw_trial *trial = run->trial;
    lw_term_list *shared = &trial->summary->exit_conditions;
    size_t forks = run->at.depth - trial->start.depth, kept = 0;
    for (size_t i = 0; i < forks && !trial->summary->exit_count; i++)
        LW_PUSH(*shared, trial->conditions.items[i]);
    LW_EACH (condition, *shared)
        if (lw_is_among(*condition, trial->conditions.items, forks))
            shared->items[kept++] = *condition;
    shared->count = kept;
    trial->summary->exit_count++;
}

static void explore_trip(lw_run *run)
{
    lw_summary *summary = run->trial->summary;
    size_t floor = run->checkpoints.count;
    lw_trial_enter(run);
    do {
        size_t laps = summary->lap_count;
        lw_execute(run);
        if (summary->lap_count == laps)
            note_exit(run);
        if (summary->lap_count + summary->exit_count > MOST_ENDS)
            lw_refuse(summary, LW_REFUSAL_TANGLED);
    } while (next_side(run, floor));
    while (run->checkpoints.count > floor)
        lw_restore(run);
}

void lw_try_trip(lw_run *run, lw_summary *summary)
{
    lw_trial trial = {.summary = summary, .trace_start = run->outcome->trace.count};
    size_t aliases = run->outcome->aliases.count, sealed = run->store.sealed;
    summary->lap_count = summary->exit_count = summary->exit_conditions.count = 0;
    summary->found_smears.count = summary->reads.count = summary->writes.count = 0;
    summary->has_grown = false;
    lw_save(run, (lw_open_fork){0}, NULL);
    lw_generalise(run, summary, summary->repeat.counter);
    trial.start = run->at;
    trial.writes_start = lw_store_seal(&run->store);
    LW_EACH (slot, run->slots)
        LW_PUSH(trial.slots, *slot);

    run->trial = &trial;
    explore_trip(run);
    run->trial = NULL;
    if (run->space.lost)
        lw_refuse(summary, LW_REFUSAL_LOST);
    else if (run->outcome->aliases.count != aliases)
        lw_refuse(summary, LW_REFUSAL_KIN);
    else if (run->outcome->stop || !summary->lap_count)
        lw_refuse(summary, LW_REFUSAL_DECIDED);

    lw_restore(run);
    run->outcome->trace.count = trial.trace_start;
    run->store.sealed = sealed; /* so that what was written can still be overwritten in place */
    run->space.lost = NULL;
    run->ended = false;
    free(trial.slots.items);
    lw_map_free(&trial.widths);
    free((void *)trial.conditions.items);
}
