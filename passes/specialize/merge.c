/* Decides where traces merge, and joins their states there.
 *
 * A *point* is a join in the original code, with the calls that lead to it and the values of the
 * keys. The first trace to come runs straight through it, as often as it likes, which peels a loop.
 * When a second comes, the point gets a merge, and the first is run again so that it stops there.
 *
 * No other trace can be in a call that began in this one, so there visits are only listed, and are
 * looked up in nothing. That keeps hashing out of code whose control is known. */
#include "specialize/job.h"

typedef struct point {
    pe_trace *merge;
    bool is_marked;
    bool is_rolled; /* marked because peeling its loop made too much code */
    pe_trace *passer;
    uint64_t run, serial;
    uint64_t last_size, growth; /* since a trip that made no code */
} point;

static point *point_at(pe_job *job, const pe_frame *frame, const pe_block *block, uint64_t keys)
{
    uint64_t name = pe_mix(pe_mix(frame->path, (uintptr_t)block), keys);
    point **found = (point **)lw_map_at(&job->attempt.points, name);
    if (!*found)
        *found = LW_ARENA_NEW(&job->attempt.arena, point, 1);
    return *found;
}

static void pass(const pe_job *job, point *place)
{
    place->passer = job->machine.trace;
    place->run = place->passer->run;
}

void pe_publish_visits(pe_job *job)
{
    pe_machine *machine = &job->machine;
    if (machine->trace->ending == PE_UNFINISHED)
        machine->visits.count = 0;
    LW_EACH (frame, machine->frames)
        if (!frame->is_shared)
            *lw_map_at(&job->attempt.shared_frames, pe_mix(frame->path, frame->keys)) = true;
    LW_EACH (visit, machine->visits) {
        const pe_frame *frame = &machine->frames.items[visit->frame];
        pass(job, point_at(job, frame, visit->block, frame->keys));
    }
}

static void roll(pe_job *job, point *place)
{
    place->is_marked = place->is_rolled = true;
    pe_run_again(job, job->machine.trace);
}

void pe_roll_loop(pe_job *job)
{
    roll(job, point_at(job, pe_top(job), job->machine.block, pe_top(job)->keys));
}

/* Each unknown becomes a phi. */
static pe_trace *start_merge(pe_job *job, pe_state state)
{
    state.values =
        lw_arena_copy(&job->attempt.arena, state.values, state.value_count * sizeof *state.values);
    for (pe_value *value = state.values; value < state.values + state.value_count; value++) {
        if (!pe_is_unknown(*value))
            continue;
        value->unknown = lw_arena_copy(&job->attempt.arena, value->unknown, sizeof(pe_unknown));
        value->unknown->built = NULL;
        value->unknown->zeros = value->unknown->ones = 0;
    }
    return pe_add_trace(job, job->machine.trace->variant, state, true);
}

static void list_lost_addresses(pe_value_list *lost, pe_value value, pe_value widened)
{
    for (unsigned i = 0; value.kind == PE_BUNDLE && i < value.bundle->count; i++)
        LW_PUSH(*lost, value.bundle->parts[i]);
    if (value.object != widened.object)
        LW_PUSH(*lost, value);
}

static bool join_registers(pe_job *job, const point *place, const pe_state *incoming,
                           pe_value_list *lost)
{
    pe_state *state = &place->merge->state;
    pe_register **registers = pe_registers_of(job, state);
    bool changes = false;
    for (size_t i = 0; i < state->value_count; i++) {
        pe_value old = state->values[i], new = incoming->values[i];
        if (pe_is_same(old, new))
            continue;
        pe_value widened = pe_widen(job, old, new, registers[i]->variable,
                                    !state->block->is_header && !state->is_generic);
        widened.unknown->cause.is_mixed |= place->is_rolled;
        list_lost_addresses(lost, old, widened);
        list_lost_addresses(lost, new, widened);
        changes |= !pe_is_same(old, widened);
        state->values[i] = widened;
    }
    return changes;
}

static void join(pe_job *job, const point *place, const pe_state *incoming)
{
    pe_trace *merge = place->merge;
    pe_value_list lost = {0};
    bool changes = join_registers(job, place, incoming, &lost);
    pe_join_memory(job, &incoming->memory, &merge->state.memory, &lost);
    free(lost.items);
    if (pe_is_weaker_than(job, &merge->state.memory)) {
        merge->state.memory = pe_take_snapshot(job);
        changes = true;
    }
    if (changes)
        pe_run_again(job, merge);
}

static void jump(pe_job *job, point *place)
{
    pe_trace *trace = job->machine.trace;
    if (place->is_rolled)
        pe_add_note(job, PE_NOTE_ROLLED);
    trace->exit = pe_capture(job);
    trace->ending = PE_ENDS_IN_JUMP;
    job->attempt.steps += trace->exit.value_count + trace->exit.memory.count;
    if (place->merge) {
        trace->target = place->merge;
        join(job, place, &trace->exit);
    } else {
        trace->target = place->merge = start_merge(job, trace->exit);
    }
}

void pe_share_exit(pe_job *job)
{
    jump(job, point_at(job, pe_top(job), job->machine.block, (uintptr_t)job->machine.op));
}

/* With keys a loop of the source stands for many, and we cannot tell when one is entered. */
static bool has_grown_too_much(pe_job *job, point *place)
{
    uint64_t size = job->machine.trace->size, serial = pe_top(job)->serial;
    bool goes_on = place->serial == serial && size > place->last_size;
    place->growth = goes_on ? place->growth + size - place->last_size : 0;
    place->last_size = size;
    place->serial = serial;
    const pe_block *block = job->machine.block;
    return block->is_header && place->growth > block->function->peeled_size;
}

static bool arrive_at(pe_job *job, point *place)
{
    pe_trace *trace = job->machine.trace, *passer = place->passer;
    if (!place->is_marked && passer && passer != trace && passer->run == place->run) {
        place->is_marked = true;
        pe_run_again(job, passer);
        if (trace->is_dead)
            return false;
    }
    if (place->is_marked || job->machine.is_generic) {
        jump(job, place);
        return false;
    }
    pass(job, place);
    if (!has_grown_too_much(job, place))
        return true;
    roll(job, place);
    return false;
}

bool pe_arrive(pe_job *job)
{
    pe_machine *machine = &job->machine;
    pe_block *block = machine->block;
    const pe_frame *frame = pe_top(job);
    const uint64_t generic = 1;
    if (machine->is_generic)
        return arrive_at(job, point_at(job, frame, block, generic));
    if (block->function->has_keys || job->key_cells.count) {
        uint64_t keys = pe_mix(pe_hash_keys(job, block->live), pe_hash_key_cells(job));
        return arrive_at(job, point_at(job, frame, block, pe_mix(frame->keys, keys)));
    }
    block->visitor = frame->serial;
    block->residual_before = machine->trace->size;
    if (frame->is_shared)
        return arrive_at(job, point_at(job, frame, block, frame->keys));
    LW_PUSH(machine->visits, {block, machine->frames.count - 1});
    return true;
}
