/* Exceptions in the frames that we follow, which the residual code has as one. A kept call unwinds
 * to a copy of the nearest landing pad, which takes on the clauses of those further out; a `resume`
 * then jumps into the next of them. This is what LLVM's inliner does. */
#include "specialize/job.h"

const pe_edge *pe_unwind(pe_job *job)
{
    const pe_op *call = job->machine.op;
    while (call->edge_count < 2)
        call = pe_pop_frame(job);
    return &call->edges[1];
}

const pe_edge *pe_resume_unwinding(pe_job *job)
{
    job->machine.exception = pe_operand(job, 0);
    job->machine.is_resuming = true;
    return pe_unwind(job);
}

void pe_land(pe_job *job)
{
    pe_machine *machine = &job->machine;
    if (machine->is_resuming) {
        machine->op->result->value = machine->exception;
        machine->is_resuming = false;
        return;
    }
    pe_step *pad = pe_keep(job, PE_STEP_COPY);
    pad->outer_pads = LW_ARENA_NEW(&job->attempt.arena, LLVMValueRef, machine->frames.count);
    for (size_t i = machine->frames.count; i-- > 1;) {
        const pe_op *call = pe_terminator(machine->frames.items[i].caller);
        if (call->edge_count > 1)
            pad->outer_pads[pad->size++] = call->edges[1].to->ops->origin;
    }
}
