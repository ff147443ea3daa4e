/* The traces that are waiting to be run, and the steps of the one that is running.
 *
 * Arms go first, in order, so that both sides of a branch reach their join before either runs far
 * beyond it. Of the merges the oldest goes first, which is upstream of the others. */
#include "specialize/job.h"

static void swap_merges(pe_trace **heap, size_t a, size_t b)
{
    pe_trace *first = heap[a];
    heap[a] = heap[b];
    heap[b] = first;
}

static void enqueue(pe_attempt *attempt, pe_trace *trace)
{
    if (trace->is_queued)
        return;
    trace->is_queued = true;
    if (!trace->is_merge) {
        LW_PUSH(attempt->arms, trace);
        return;
    }
    LW_PUSH(attempt->merges, trace);
    pe_trace **heap = attempt->merges.items;
    for (size_t at = attempt->merges.count - 1; at && heap[(at - 1) / 2]->number > trace->number;
         at = (at - 1) / 2)
        swap_merges(heap, at, (at - 1) / 2);
}

static pe_trace *oldest_merge(pe_attempt *attempt)
{
    pe_trace **heap = attempt->merges.items;
    size_t count = --attempt->merges.count;
    swap_merges(heap, 0, count);
    for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->number < heap[child]->number;
        if (heap[at]->number < heap[child]->number)
            break;
        swap_merges(heap, at, child);
    }
    return heap[count];
}

pe_trace *pe_next_trace(pe_job *job)
{
    pe_attempt *attempt = &job->attempt;
    pe_trace *next = NULL;
    while (!next || next->is_dead) {
        if (attempt->next_arm < attempt->arms.count)
            next = attempt->arms.items[attempt->next_arm++];
        else if (attempt->merges.count)
            next = oldest_merge(attempt);
        else
            return NULL;
    }
    next->is_queued = false;
    return next;
}

pe_trace *pe_add_trace(pe_job *job, pe_variant *variant, pe_state state, bool is_merge)
{
    pe_trace *trace = LW_ARENA_NEW(&job->attempt.arena, pe_trace, 1);
    trace->state = state;
    trace->variant = variant;
    trace->number = ++job->attempt.traces;
    trace->is_merge = is_merge;
    job->attempt.size++;
    enqueue(&job->attempt, trace);
    return trace;
}

pe_trace *pe_add_exit(pe_job *job, pe_start start)
{
    pe_trace *exit = pe_add_trace(job, job->machine.trace->variant, pe_capture(job), false);
    exit->state.is_generic = true;
    exit->start = start;
    return exit;
}

static void add_arms(const pe_trace *trace, pe_trace_list *list)
{
    for (const pe_step *step = trace->first; step; step = step->next)
        if (step->exit)
            LW_PUSH(*list, step->exit);
    for (unsigned i = 0; i < trace->arm_count; i++)
        LW_PUSH(*list, trace->arms[i]);
}

static void discard_steps(pe_job *job, pe_trace *trace)
{
    for (const pe_step *step = trace->first; step; step = step->next)
        step->function->residual--;
    job->attempt.size -= trace->size;
    job->attempt.own_size -= trace->state.is_generic ? 0 : trace->size;
    trace->run++;
    trace->first = trace->last = NULL;
    trace->size = trace->arm_count = 0;
    trace->notes = NULL;
    trace->removed = (lw_removals){0};
    trace->ending = PE_UNFINISHED;
}

void pe_run_again(pe_job *job, pe_trace *trace)
{
    pe_trace_list doomed = {0};
    add_arms(trace, &doomed);
    discard_steps(job, trace);
    while (doomed.count) {
        pe_trace *arm = LW_POP(doomed);
        add_arms(arm, &doomed);
        discard_steps(job, arm);
        arm->is_dead = true;
        job->attempt.size--;
    }
    free((void *)doomed.items);
    enqueue(&job->attempt, trace);
}

static void reach(pe_trace *trace, pe_trace_list *list)
{
    if (!trace->is_reached)
        LW_PUSH(*list, trace);
    trace->is_reached = true;
}

void pe_find_reachable(pe_job *job)
{
    pe_trace_list *reached = &job->attempt.reached;
    reach(job->attempt.root->entry, reached);
    for (size_t i = 0; i < reached->count; i++) {
        const pe_trace *trace = reached->items[i];
        add_arms(trace, reached);
        if (trace->ending == PE_ENDS_IN_JUMP)
            reach(trace->target, reached);
        for (const pe_step *step = trace->first; step; step = step->next)
            if (step->variant)
                reach(step->variant->entry, reached);
    }
}

pe_step *pe_add_step(pe_job *job, pe_step_kind kind, const pe_value *operands, unsigned count)
{
    pe_trace *trace = job->machine.trace;
    pe_step *step = LW_ARENA_NEW(&job->attempt.arena, pe_step, 1);
    *step = (pe_step){kind, count, job->machine.op, .function = job->machine.block->function};
    step->operands = LW_ARENA_NEW(&job->attempt.arena, pe_value, count);
    if (operands)
        memcpy(step->operands, operands, count * sizeof *operands);
    *(trace->last ? &trace->last->next : &trace->first) = step;
    trace->last = step;
    trace->size++;
    job->attempt.size++;
    job->attempt.own_size += !trace->state.is_generic;
    step->function->residual++;
    return step;
}

pe_step *pe_keep(pe_job *job, pe_step_kind kind)
{
    const pe_op *op = job->machine.op;
    pe_step *step = pe_add_step(job, kind, NULL, op->operands.count + (kind == PE_STEP_CALL));
    for (unsigned i = 0; i < step->operand_count; i++)
        step->operands[i] = (i < op->operands.count ? op->operands.items[i] : op->a)->value;
    if (op->result) {
        op->result->value = pe_new_unknown(job, 0, (pe_cause){0});
        step->result = op->result->value.unknown;
    }
    return step;
}

pe_note *pe_add_note(pe_job *job, pe_note_kind kind)
{
    pe_note *note = LW_ARENA_NEW(&job->attempt.arena, pe_note, 1);
    *note = (pe_note){kind, job->machine.op, .next = job->machine.trace->notes};
    return job->machine.trace->notes = note;
}
