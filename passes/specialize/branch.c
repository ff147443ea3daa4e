/* Ends a trace at a choice that is not known, or where it leaves the function. */
#include "specialize/job.h"

#include "support/search.h"

const pe_edge *pe_edge_for(const pe_op *op, pe_value value)
{
    if (op->code == PE_INDIRECT) {
        for (unsigned i = 0; i < op->edge_count; i++)
            if (pe_is_same(op->edges[i].label, value))
                return &op->edges[i];
        return NULL;
    }
    if (!pe_is_number(value))
        return NULL;
    if (op->code == PE_BRANCH)
        return &op->edges[!value.bits];
    const pe_edge *cases = op->edges + 1;
    size_t count = op->edge_count - 1, at = count ? value.bits - cases->label.bits : 0;
    if (at >= count || cases[at].label.bits != value.bits)
        LW_PARTITION(at, count, cases[at].label.bits < value.bits);
    return at < count && cases[at].label.bits == value.bits ? &cases[at] : op->edges;
}

typedef struct parting {
    pe_job *job;
    pe_trace *trace;
    pe_state state;
} parting;

static parting part(pe_job *job, const pe_register *chosen, unsigned most_labels)
{
    pe_trace *trace = job->machine.trace;
    if (pe_is_unknown(chosen->value))
        pe_add_note(job, PE_NOTE_UNDECIDED)->cause = chosen->value.unknown->cause;
    trace->ending = PE_ENDS_IN_CHOICE;
    trace->chooser = job->machine.op;
    trace->choice = chosen->value;
    trace->choice_type = chosen->type;
    trace->arms = LW_ARENA_NEW(&job->attempt.arena, pe_trace *, most_labels);
    trace->cases = LW_ARENA_NEW(&job->attempt.arena, pe_case, most_labels);
    trace->case_count = 0;
    return (parting){job, trace, pe_capture(job)};
}

static pe_trace *arm_for(const parting *fork, pe_start start)
{
    pe_trace *trace = fork->trace;
    for (unsigned i = 0; start.edge && i < trace->arm_count; i++)
        if (trace->arms[i]->start.edge->to == start.edge->to)
            return trace->arms[i];
    pe_trace *arm = pe_add_trace(fork->job, trace->variant, fork->state, false);
    arm->start = start;
    return trace->arms[trace->arm_count++] = arm;
}

static void add_case(const parting *fork, pe_value label, pe_start start)
{
    fork->trace->cases[fork->trace->case_count++] = (pe_case){arm_for(fork, start), label};
}

static bool choices_have_edges(const pe_op *op, pe_value value)
{
    unsigned count = pe_is_unknown(value) ? value.unknown->choice_count : 0;
    for (unsigned i = 0; i < count; i++)
        if (!pe_edge_for(op, value.unknown->choices[i]))
            return false;
    return count;
}

void pe_fork(pe_job *job)
{
    const pe_op *op = job->machine.op;
    pe_value value = op->a->value;
    parting fork = part(job, op->a, op->edge_count + PE_MOST_CHOICES);
    if (op->code == PE_BRANCH) {
        add_case(&fork, pe_number(0), (pe_start){.edge = &op->edges[1]});
        add_case(&fork, pe_number(1), (pe_start){.edge = &op->edges[0]});
    } else if (choices_have_edges(op, value)) {
        for (const pe_value *choice = value.unknown->choices;
             choice < value.unknown->choices + value.unknown->choice_count; choice++)
            add_case(&fork, *choice, (pe_start){.edge = pe_edge_for(op, *choice)});
    } else {
        for (const pe_edge *edge = op->edges; edge < op->edges + op->edge_count; edge++)
            add_case(&fork, edge->label, (pe_start){.edge = edge});
    }
}

void pe_fork_select(pe_job *job)
{
    const pe_op *op = job->machine.op;
    parting fork = part(job, op->operands.items[0], 2);
    add_case(&fork, pe_number(0), (pe_start){op->result, op->b->value, .skips_op = true});
    add_case(&fork, pe_number(1), (pe_start){op->result, op->a->value, .skips_op = true});
}

void pe_fork_choices(pe_job *job, pe_register *chosen)
{
    const pe_unknown *unknown = chosen->value.unknown;
    parting fork = part(job, chosen, unknown->choice_count);
    for (unsigned i = 0; i < unknown->choice_count; i++)
        add_case(&fork, unknown->choices[i],
                 (pe_start){.assigned = chosen, .value = unknown->choices[i]});
}

/* The frames go first, so that nothing is stored in them on the way out. */
void pe_leave(pe_job *job)
{
    const pe_op *op = job->machine.op;
    pe_value result = op->a ? op->a->value : pe_number(0);
    if (!LLVMIsAUnreachableInst(op->origin)) {
        LW_EACH (local, job->machine.locals)
            pe_set_contents(job, *local, NULL);
        pe_escape(job, result);
        pe_flush_shared(job, PE_BY_CALL);
    }
    pe_keep(job, PE_STEP_COPY);
    job->machine.trace->ending = PE_ENDS_IN_STEP;
}
