/* The frames of the calls that we follow, and their local objects.
 *
 * All calls of a function at one depth of recursion share their objects, so the residual frame is
 * no larger than the sum of the functions' own. */
#include "specialize/job.h"

#include "bridge/rewrite.h"

pe_value pe_add_local(pe_job *job, pe_function *owner, LLVMValueRef site, uint64_t size,
                      uint64_t alignment)
{
    pe_object model = {.size = size, .kind = PE_LOCAL, .alignment = alignment, .origin = site};
    model.function = owner;
    model.is_recursive =
        owner->active > (owner == pe_top(job)->function && LLVMIsAAllocaInst(site));
    uint32_t object = pe_named_object(job, site, owner->active, model);
    pe_reset_contents(job, object);
    LW_PUSH(job->machine.locals, object);
    return pe_address(object, 0);
}

void pe_allocate_local(pe_job *job)
{
    const pe_op *op = job->machine.op;
    op->result->value =
        pe_add_local(job, pe_top(job)->function, op->origin, op->immediate, op->scale);
}

/* At either end of a lifetime the bytes are undefined. */
void pe_end_lifetime(pe_job *job)
{
    pe_value pointer = pe_operand(job, job->machine.op->operands.count - 1);
    const pe_object *object = pe_object_at(job, pointer.object);
    pe_value size = pe_operand(job, 0);
    bool is_whole = !pe_is_number(size) || size.bits >= object->size;
    if (pe_is_address(pointer) && !pointer.bits && object->kind == PE_LOCAL && object->contents &&
        is_whole)
        pe_reset_contents(job, pointer.object);
}

static pe_value pass_argument(pe_job *job, pe_function *callee, unsigned index)
{
    if (!callee->takes_copies)
        return pe_operand(job, index);
    LLVMValueRef parameter = LLVMGetParam(callee->origin, index);
    LLVMTypeRef type = lw_llvm_parameter_by_value(parameter);
    if (!type)
        return pe_operand(job, index);
    uint64_t size = LLVMABISizeOfType(job->layout, type);
    unsigned alignment = LW_MAX(LLVMABIAlignmentOfType(job->layout, type),
                                pe_parameter_alignment(callee->origin, index));
    pe_value copy = pe_add_local(job, callee, parameter, size, alignment);
    pe_move_bytes(job, copy, pe_operand(job, index), size);
    return copy;
}

static pe_frame frame_for(pe_job *job, pe_function *callee, uint64_t signature)
{
    const pe_machine *machine = &job->machine;
    const pe_frame *outer = pe_top(job);
    pe_frame frame = {
        .function = callee,
        .caller = machine->block,
        .first_saved = machine->saved.count,
        .first_local = machine->locals.count,
        .first_visit = machine->visits.count,
        .path = pe_mix(pe_mix(outer->path, (uintptr_t)machine->op), (uintptr_t)callee),
        .keys = outer->keys,
        .serial = ++job->serial,
        .signature = signature,
        .is_caught = outer->is_caught || machine->op->edge_count > 1,
    };
    if (outer->function->has_keys)
        frame.keys = pe_mix(frame.keys, pe_hash_keys(job, machine->block->saved));
    frame.is_shared =
        outer->is_shared && lw_map_get(&job->attempt.shared_frames, pe_mix(frame.path, frame.keys));
    return frame;
}

void pe_enter(pe_job *job, pe_function *callee, uint64_t signature)
{
    pe_machine *machine = &job->machine;
    pe_frame frame = frame_for(job, callee, signature);
    pe_value arguments[callee->parameter_count + 1];
    for (unsigned i = 0; i < callee->parameter_count; i++)
        arguments[i] = pass_argument(job, callee, i);
    if (callee->is_variadic)
        pe_pass_varargs(job, callee, &frame);

    pe_registers saved = machine->block->saved;
    LW_RESERVE(machine->saved, machine->saved.count + saved.count);
    for (unsigned i = 0; i < saved.count; i++)
        pe_assign(&machine->saved.items[machine->saved.count++], &saved.items[i]->value);
    LW_PUSH(machine->frames, frame);
    callee->active++;
    callee->calls++;
    for (unsigned i = 0; i < callee->parameter_count; i++)
        callee->registers[i].value = arguments[i];
}

static void end_local(pe_job *job, uint32_t local)
{
    pe_object *object = pe_object_at(job, local);
    if (object->contents && object->contents->epoch == job->machine.epoch) {
        object->spare = object->contents;
        object->spare_epoch = job->machine.epoch;
    }
    pe_set_contents(job, local, NULL);
}

pe_op *pe_pop_frame(pe_job *job)
{
    pe_machine *machine = &job->machine;
    const pe_frame *frame = &LW_POP(machine->frames);
    frame->function->active--;
    while (machine->locals.count > frame->first_local)
        end_local(job, LW_POP(machine->locals));
    pe_registers saved = frame->caller->saved;
    for (unsigned i = 0; i < saved.count; i++)
        pe_assign(&saved.items[i]->value, &machine->saved.items[frame->first_saved + i]);
    machine->saved.count = frame->first_saved;
    machine->visits.count = frame->first_visit;
    machine->old_frames = LW_MIN(machine->old_frames, machine->frames.count);
    return pe_terminator(frame->caller);
}
