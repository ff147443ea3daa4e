/* Decides what is kept apart and what is merged, by trial.
 *
 * The first attempt merges everything. If a branch is then unknown only because the values of some
 * variable were merged, that variable becomes a *key* and we start again. One that indexes known
 * data, as a program counter does, is preferred, and may have as many values as the data has bytes.
 * A key that takes too many values, or makes too much code, is rejected. None of this bears on
 * correctness: any choice of keys gives a residual program that behaves as the original does. */
#include "specialize/job.h"

#include "ir/instruction.h"

enum {
    STEPS_BETWEEN_CHECKS = 1 << 14,
    MOST_ATTEMPTS = 100,
    MOST_PARDONS = 3,
    FEWEST_INDEX_VALUES = 256,
    LARGEST_VIRTUAL = 4 << 10, /* of a heap block that becomes a local */
    FRAME_ALLOWANCE = 32 << 10,
};

pe_variable *pe_cell_variable(pe_job *job, pe_value address, unsigned size)
{
    uint64_t name = pe_mix(pe_mix(address.object, address.bits), size);
    pe_variable **cell = (pe_variable **)lw_map_at(&job->cells, name);
    if (!*cell) {
        *cell = LW_ARENA_NEW(&job->arena, pe_variable, 1);
        **cell = (pe_variable){.cell = address, .cell_size = size};
    }
    return *cell;
}

static void reject(pe_job *job, pe_variable *key)
{
    key->role = PE_REJECTED;
    job->attempt.is_stale = true;
}

uint64_t pe_hash_key(pe_job *job, pe_variable *variable, pe_value value)
{
    if (value.kind != PE_SCALAR)
        return 0;
    uint64_t hash = pe_mix(pe_mix((uintptr_t)variable, value.object), value.bits);
    if ((*lw_map_at(&job->attempt.key_values, hash))++ || variable->role != PE_KEY)
        return hash;
    const pe_object *object = pe_object_at(job, value.object);
    bool is_bounded = object->initial && value.bits <= object->size;
    if (++variable->values > variable->most && !is_bounded) {
        variable->has_overflowed = true;
        reject(job, variable);
    }
    return hash;
}

uint64_t pe_hash_keys(pe_job *job, pe_registers live)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < live.count; i++)
        if (live.items[i]->variable->role == PE_KEY)
            hash = pe_mix(hash, pe_hash_key(job, live.items[i]->variable, live.items[i]->value));
    return hash;
}

uint64_t pe_hash_key_cells(pe_job *job)
{
    uint64_t hash = 0;
    LW_EACH (key, job->key_cells) {
        pe_value value;
        if ((*key)->role == PE_KEY && pe_peek(job, (*key)->cell, (*key)->cell_size, &value))
            hash = pe_mix(hash, pe_hash_key(job, *key, value));
    }
    return hash;
}

void pe_make_real(pe_job *job, uint32_t object)
{
    *lw_map_at(&job->real_sites, (uintptr_t)pe_object_at(job, object)->origin) = true;
    job->attempt.is_invalid = true;
}

/* A key that decides a switch or a callee is what an interpreter is specialised for. */
static bool is_dispensable(const pe_variable *key, bool is_index)
{
    return key->role == PE_KEY && key->is_index == is_index &&
           (!is_index || (LLVMIsABranchInst(key->culprit) && key->values > PE_PEELED_TRIPS));
}

static bool reject_largest_keys(pe_job *job, bool are_indexes)
{
    uint64_t most = 0;
    LW_EACH (key, job->keys)
        if (is_dispensable(*key, are_indexes))
            most = LW_MAX(most, (*key)->values);
    LW_EACH (key, job->keys)
        if (most && is_dispensable(*key, are_indexes) &&
            (2 * (*key)->values > most || job->is_settled))
            reject(job, *key);
    return most;
}

/* Of the functions that were copied many times over, those that made much of the code. */
static bool stop_copying(pe_job *job)
{
    uint64_t most = 0;
    bool changes = false;
    for (int pass = 0; pass < 2; pass++)
        LW_EACH (next, job->functions) {
            pe_function *function = *next;
            if (function->treatment == PE_KEEP || function->calls < 2 ||
                function->residual < 2 * (uint64_t)function->size)
                continue;
            most = LW_MAX(most, function->residual);
            if (pass && 4 * function->residual >= most) {
                function->treatment++;
                changes = true;
            }
        }
    return changes;
}

static const char *spent_budget(const pe_job *job)
{
    if (job->attempt.steps >= job->budgets.steps)
        return "steps";
    if (job->attempt.arena.size + job->objects.count * sizeof(pe_object) >= job->budgets.memory)
        return "memory";
    if (job->budgets.seconds > 0 && lw_processor_seconds() - job->started >= job->budgets.seconds)
        return "time";
    return NULL;
}

static bool shrinks(pe_job *job)
{
    if ((job->attempt.own_size > job->size_limit || job->attempt.size > job->budgets.growth) &&
        ((job->attempt.is_stale && !job->is_settled) || reject_largest_keys(job, false)))
        return true;
    return job->attempt.size > job->budgets.growth && job->attempts < 2 * (uint64_t)MOST_ATTEMPTS &&
           (reject_largest_keys(job, true) || stop_copying(job));
}

bool pe_check_budgets(pe_job *job)
{
    pe_attempt *attempt = &job->attempt;
    attempt->next_check = attempt->steps + STEPS_BETWEEN_CHECKS;
    if (!attempt->exhausted) {
        attempt->is_abandoned = shrinks(job);
        if (attempt->is_abandoned)
            return false;
        attempt->exhausted = attempt->size > job->budgets.growth ? "growth" : spent_budget(job);
    }
    if (attempt->exhausted && !job->machine.is_generic) {
        pe_add_note(job, PE_NOTE_EXHAUSTED);
        job->machine.is_generic = true;
        LW_EACH (frame, job->machine.frames)
            frame->serial = ++job->serial;
    }
    return true;
}

static void make_key(pe_job *job, const pe_note *note)
{
    pe_variable *key = note->cause.variable;
    pe_function *function =
        key->function ? key->function : pe_object_at(job, key->cell.object)->function;
    /* A block may have escaped only for want of this key. */
    lw_map_clear(&job->real_sites);
    key->role = PE_KEY;
    key->is_index = note->cause.table_size;
    key->culprit = note->op->origin;
    key->most = 1 + (function ? function->trip_bound : PE_PEELED_TRIPS);
    if (key->is_index)
        key->most += LW_MAX(note->cause.table_size, FEWEST_INDEX_VALUES);
    LW_PUSH(job->keys, key);
    if (key->function) {
        key->function->has_keys = true;
        return;
    }
    LW_PUSH(job->key_cells, key);
    pe_object_at(job, key->cell.object)->is_precious |= key->is_index;
}

static bool add_keys(pe_job *job, bool are_indexes)
{
    size_t before = job->keys.count;
    LW_EACH (trace, job->attempt.reached)
        for (const pe_note *note = (*trace)->notes; note; note = note->next) {
            pe_cause cause = note->cause;
            if (cause.variable && cause.variable->role == PE_MERGED &&
                !(*trace)->state.is_generic && (are_indexes ? cause.table_size : !cause.is_mixed))
                make_key(job, note);
        }
    return job->keys.count > before;
}

static bool is_dispatch(const pe_note *note)
{
    const unsigned fewest_cases = 4;
    return note->kind == PE_NOTE_UNDECIDED &&
           (note->op->code == PE_CALL || note->op->edge_count >= fewest_cases);
}

/* With an interpreter's state in memory, losing one part loses the rest: a push through a merged
 * stack pointer may overwrite the program counter, and then nothing is left to blame. So we scout:
 * we pretend that such writes change nothing, only to find the keys. */
static bool starts_scouting(pe_job *job)
{
    if (job->has_scouted || !job->attempt.has_forgotten)
        return false;
    LW_EACH (trace, job->attempt.reached)
        for (const pe_note *note = (*trace)->notes; note; note = note->next)
            job->is_scouting |= is_dispatch(note) && !(*trace)->state.is_generic;
    job->has_scouted = job->is_scouting;
    return job->is_scouting;
}

/* An index may have run off its table only because a test of another variable was not known. */
static void pardon_indexes(pe_job *job)
{
    bool is_tried = false, has_help = false;
    for (size_t i = 0, count = job->keys.count; i < count; i++) {
        pe_variable *key = job->keys.items[i];
        if (!key->has_overflowed || !key->is_index || key->pardons >= MOST_PARDONS)
            continue;
        if (!is_tried) {
            pe_find_reachable(job);
            has_help = add_keys(job, true) || add_keys(job, false);
            is_tried = true;
        }
        key->pardons++;
        key->role = has_help ? PE_KEY : PE_REJECTED;
    }
}

/* Keys that are not indexes only save a test or two, so they may not cost much code. */
static bool learn_keys(pe_job *job)
{
    if (add_keys(job, true)) {
        job->size_limit = job->budgets.growth;
        return true;
    }
    if (job->is_scouting) {
        job->is_scouting = false;
        return true;
    }
    if (starts_scouting(job))
        return true;
    if (!add_keys(job, false))
        return false;
    if (job->size_limit == job->budgets.growth && !job->has_bounds)
        job->size_limit = LW_MIN(job->budgets.growth - 1,
                                 2 * job->attempt.own_size + 2 * (uint64_t)PE_PEELED_SIZE);
    return true;
}

/* A copy cannot jump to the original's labels, and comparing with each would be slower. */
static void review_indirect_branches(pe_job *job)
{
    LW_EACH (next, job->attempt.reached) {
        const pe_trace *trace = *next;
        if (trace->ending != PE_ENDS_IN_CHOICE || trace->chooser->code != PE_INDIRECT ||
            trace->state.is_generic || trace->arm_count <= 2 || job->attempt.exhausted)
            continue;
        pe_function *function = pe_function_of(job, lw_ir_function_of(trace->chooser->origin));
        if (function == job->root)
            job->refusal = "it has a computed goto that does not follow from what is known";
        job->attempt.is_stale |= function->treatment != PE_KEEP && !job->refusal;
        function->treatment = PE_KEEP;
    }
}

static void count_in_frame(pe_job *job, pe_variant *variant, pe_value value, lw_map *counted)
{
    for (unsigned i = 0; value.kind == PE_BUNDLE && i < value.bundle->count; i++)
        count_in_frame(job, variant, value.bundle->parts[i], counted);
    const pe_object *object = pe_object_at(job, value.object);
    if ((object->kind != PE_LOCAL && object->kind != PE_VIRTUAL) ||
        (*lw_map_at(counted, pe_mix((uintptr_t)variant, value.object)))++ ||
        (object->function == variant->function && !object->is_recursive))
        return;
    bool fits = variant->frame_size + object->size <= FRAME_ALLOWANCE;
    if (object->kind == PE_VIRTUAL && (!fits || object->size > LARGEST_VIRTUAL)) {
        pe_make_real(job, value.object);
    } else if (!fits) {
        object->function->treatment = LW_MAX(object->function->treatment, PE_OUTLINE);
        job->attempt.is_invalid = true;
    } else {
        variant->frame_size += object->size;
    }
}

/* A residual frame must not be so much larger than the original that the stack overflows. */
static void review_frames(pe_job *job)
{
    lw_map counted = {0};
    LW_EACH (next, job->attempt.reached) {
        const pe_trace *trace = *next;
        for (const pe_step *step = trace->first; step; step = step->next)
            for (unsigned i = 0; i < step->operand_count; i++)
                count_in_frame(job, trace->variant, step->operands[i], &counted);
    }
    lw_map_free(&counted);
}

static void flush_jumps(pe_job *job)
{
    LW_EACH (trace, job->attempt.reached) {
        if ((*trace)->ending != PE_ENDS_IN_JUMP)
            continue;
        job->machine.trace = *trace;
        pe_resume(job, &(*trace)->exit);
        pe_flush_for(job, &(*trace)->target->state.memory);
    }
}

bool pe_review(pe_job *job)
{
    pe_attempt *attempt = &job->attempt;
    job->spent_steps += attempt->steps;
    job->is_settled |= job->attempts >= MOST_ATTEMPTS || job->spent_steps >= job->budgets.steps ||
                       spent_budget(job);
    job->is_heap_real |= job->is_settled && attempt->is_invalid;
    if (job->is_scouting && job->is_settled) {
        job->is_scouting = false;
        return true;
    }
    if (!attempt->is_abandoned && !job->is_settled)
        pardon_indexes(job);
    if (attempt->is_abandoned || (attempt->is_stale && !job->is_settled))
        return true;
    pe_find_reachable(job);
    if (!job->is_settled && learn_keys(job))
        return true;
    attempt->is_stale = false;
    flush_jumps(job);
    review_frames(job);
    review_indirect_branches(job);
    return attempt->is_stale || attempt->is_invalid;
}
