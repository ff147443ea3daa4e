/* Saves and restores the machine. Only the registers that may still be read are kept. */
#include "specialize/job.h"

static void list_registers(pe_job *job, pe_registers registers)
{
    for (unsigned i = 0; i < registers.count; i++)
        LW_PUSH(job->listed, registers.items[i]);
}

static void list_innermost(pe_job *job, const pe_block *block, const pe_op *position)
{
    list_registers(job, block->live);
    for (const pe_op *op = block->ops; op < position; op++)
        if (op->result)
            LW_PUSH(job->listed, op->result);
}

pe_register **pe_registers_of(pe_job *job, const pe_state *state)
{
    job->listed.count = 0;
    for (size_t i = 1; i < state->frame_count; i++)
        list_registers(job, state->frames[i].caller->saved);
    list_innermost(job, state->block, state->op);
    return job->listed.items;
}

pe_state pe_capture(pe_job *job)
{
    pe_machine *machine = &job->machine;
    lw_arena *arena = &job->attempt.arena;
    job->listed.count = 0;
    list_innermost(job, machine->block, machine->op);
    pe_state state = {
        .block = machine->block,
        .op = machine->op,
        .frames =
            lw_arena_copy(arena, machine->frames.items, machine->frames.count * sizeof(pe_frame)),
        .frame_count = machine->frames.count,
        .saved_count = machine->saved.count,
        .value_count = machine->saved.count + job->listed.count,
        .locals =
            lw_arena_copy(arena, machine->locals.items, machine->locals.count * sizeof(uint32_t)),
        .local_count = machine->locals.count,
        .memory = pe_take_snapshot(job),
        .is_generic = machine->is_generic,
    };
    state.values = LW_ARENA_NEW(arena, pe_value, state.value_count);
    for (size_t i = 0; i < state.value_count; i++)
        state.values[i] = i < state.saved_count ? machine->saved.items[i]
                                                : job->listed.items[i - state.saved_count]->value;
    return state;
}

static void resume_frames(pe_job *job, const pe_state *state)
{
    pe_machine *machine = &job->machine;
    LW_EACH (frame, machine->frames)
        frame->function->active = 0;
    machine->frames.count = machine->visits.count = 0;
    for (size_t i = 0; i < state->frame_count; i++) {
        pe_frame frame = state->frames[i];
        frame.serial = ++job->serial;
        frame.first_visit = 0;
        frame.is_shared = true;
        frame.function->active++;
        LW_PUSH(machine->frames, frame);
    }
    machine->old_frames = state->frame_count;
}

void pe_resume(pe_job *job, const pe_state *state)
{
    pe_machine *machine = &job->machine;
    machine->block = state->block;
    machine->op = state->op;
    machine->is_generic = state->is_generic;
    machine->is_resuming = false;
    resume_frames(job, state);
    machine->saved.count = machine->locals.count = job->listed.count = 0;
    for (size_t i = 0; i < state->saved_count; i++)
        LW_PUSH(machine->saved, state->values[i]);
    for (size_t i = 0; i < state->local_count; i++)
        LW_PUSH(machine->locals, state->locals[i]);
    list_innermost(job, state->block, state->op);
    for (size_t i = state->saved_count; i < state->value_count; i++)
        job->listed.items[i - state->saved_count]->value = state->values[i];
    pe_restore_snapshot(job, &state->memory);
}
