/* What an operation does, whether it is followed or summarised. */
#include "prune/model.h"

#include "bridge/values.h"
#include "ir/value.h"

static pr_value load(pr_machine *machine, const pr_op *op)
{
    pr_value pointer = pr_operand(machine, 0);
    if (!op->width || op->code == PR_UPDATE)
        return pr_join(&machine->job->sets, pr_any_result(op),
                       pr_pointers_in(machine, pointer, op->size));
    pr_value value = pr_load(machine, pointer, op->size, op->tag);
    return (pr_value){value.zeros & lw_mask(op->width), value.ones & lw_mask(op->width), value.set};
}

static void store(pr_machine *machine, const pr_op *op)
{
    pr_value value = pr_operand(machine, 1);
    unsigned width = pr_operand_width(machine, 1);
    if (width && pr_has_number(value))
        value.zeros |= ~lw_mask(width) & pr_byte_mask(op->size);
    if (op->source)
        pr_copy_piece(machine, pr_operand(machine, 0), pr_value_at(machine, *op->source->operands));
    if (width)
        pr_store(machine, pr_operand(machine, 0), op->size, op->tag, value);
    else if (op->size)
        pr_may_store(machine, pr_operand(machine, 0),
                     (pr_cell){{.size = op->size}, {UINT64_MAX, UINT64_MAX, value.set}});
}

static pr_value update(pr_machine *machine, const pr_op *op)
{
    pr_sets *sets = &machine->job->sets;
    pr_value before = load(machine, op), after = pr_any_number(64);
    after.set = pr_operand(machine, op->count - 1).set;
    if (LLVMIsAAtomicRMWInst(op->origin) &&
        LLVMGetAtomicRMWBinOp(op->origin) != LLVMAtomicRMWBinOpXchg)
        pr_add(sets, &after, pr_moved(sets, pr_join(sets, before, after), 0, 1));
    pr_may_store(machine, pr_operand(machine, 0), (pr_cell){{.size = op->size}, after});
    return before;
}

/* A followed frame's locals are named by its depth, so that calls in turn use the same objects. */
static pr_value add_local(pr_machine *machine, uint64_t name, uint64_t size, unsigned alignment)
{
    pr_object model = {PR_LOCAL, LW_MIN(size, PR_ENDLESS), alignment,
                       .origin = machine->op->origin};
    uint64_t frame = machine->state ? machine->function->active : machine->context;
    return pr_allocate(machine, lw_hash_mix(frame, name), model, (pr_value){0});
}

static pr_value allocate_local(pr_machine *machine, const pr_op *op)
{
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(op->origin, 0));
    uint64_t size = LLVMABISizeOfType(machine->job->layout, LLVMGetAllocatedType(op->origin));
    return add_local(machine, 0, count ? size * LLVMConstIntGetZExtValue(count) : PR_ENDLESS,
                     LLVMGetAlignment(op->origin));
}

bool pr_execute(pr_machine *machine, pr_value *result)
{
    const pr_op *op = machine->op;
    *result = (pr_value){0};
    if (op->code < PR_LOAD)
        *result = pr_compute(machine);
    else if (op->code == PR_ALLOCATE)
        *result = allocate_local(machine, op);
    else if (op->code == PR_FOREIGN)
        *result = pr_run_foreign(machine, op->count);
    else if (!pr_operand(machine, 0).set)
        return false;
    else if (op->code == PR_STORE)
        store(machine, op);
    else
        *result = op->code == PR_LOAD ? load(machine, op) : update(machine, op);
    return true;
}

static pr_value matches_case(const pr_machine *machine, unsigned edge)
{
    return pr_compare(machine, LLVMIntEQ, pr_operand(machine, 0), pr_operand(machine, edge),
                      pr_operand_width(machine, 0));
}

/* A branch on what was never written has no meaning. The summary may yet see it written. */
bool pr_may_take(const pr_machine *machine, unsigned edge)
{
    const pr_op *op = machine->op;
    if (op->code == PR_ANY_WAY)
        return true;
    pr_value condition = pr_operand(machine, 0);
    if (pr_is_nothing(condition))
        return false;
    if (op->code == PR_BRANCH)
        return edge ? condition.zeros : condition.ones;
    for (unsigned i = 1; !edge && i < op->count; i++)
        if (!matches_case(machine, i).zeros)
            return false;
    return !edge || matches_case(machine, edge).ones;
}

static LLVMTypeRef by_value_type(const pr_machine *machine, unsigned index, uint64_t *alignment)
{
    return pr_operand(machine, index).set
               ? lw_llvm_by_value_type(machine->op->origin, index, alignment)
               : NULL;
}

static pr_value pass_fixed(pr_machine *machine, unsigned index)
{
    uint64_t alignment;
    LLVMTypeRef type = by_value_type(machine, index, &alignment);
    if (!type)
        return pr_operand(machine, index);
    uint64_t size = LLVMABISizeOfType(machine->job->layout, type);
    pr_value copy = add_local(machine, index + 1, size, 1);
    pr_copy(machine, copy, pr_operand(machine, index), size);
    return copy;
}

/* One object stands for the registers that the callee saves, and after them for the stack. */
static pr_value pass_variadic(pr_machine *machine, const pr_function *callee)
{
    pr_job *job = machine->job;
    unsigned fixed = callee->parameter_count;
    pr_machine in_callee = {job, .op = callee->ops}; /* the summary has one for all the calls */
    pr_value area = add_local(machine->state ? machine : &in_callee, UINT32_MAX, PR_ENDLESS, 16);
    lw_argument_cursor cursor = LW_FIRST_ARGUMENT;
    for (unsigned i = 0; i + 1 < machine->op->count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(machine->op->origin, i));
        uint64_t alignment = LLVMABIAlignmentOfType(job->layout, type);
        LLVMTypeRef copied = by_value_type(machine, i, &alignment);
        uint64_t size = LLVMStoreSizeOfType(job->layout, copied ? copied : type);
        int64_t offset = (int64_t)lw_place_argument(&cursor, copied ? NULL : type, size, alignment);
        pr_value slot = pr_moved(&job->sets, area, offset, 0);
        if (i >= fixed && copied)
            pr_copy(machine, slot, pr_operand(machine, i), size);
        else if (i >= fixed)
            pr_store(machine, slot, size, NULL, pr_operand(machine, i));
        if (i >= fixed && size < 8)
            pr_fill(machine, pr_moved(&job->sets, slot, (int64_t)size, 0), pr_any_number(8),
                    8 - size);
    }
    return area;
}

void pr_pass_arguments(pr_machine *machine, const pr_function *callee, pr_value *parameters)
{
    unsigned count = callee->parameter_count;
    for (unsigned i = 0; i < count; i++) {
        unsigned width = callee->widths.items[i];
        if (i + 1 < machine->op->count && pr_operand_width(machine, i) == width)
            parameters[i] = pass_fixed(machine, i);
        else
            parameters[i] = pr_any_number(width ? width : 64);
    }
    parameters[count] = callee->is_variadic ? pass_variadic(machine, callee) : (pr_value){0};
}

void pr_mark_arenas(pr_job *job, pr_value pointer)
{
    PR_EACH_TARGET (target, pointer.set) {
        pr_object *arena = pr_object_at(job, target->object);
        if (!arena->is_arena && !arena->is_fresh)
            job->last_upheaval = job->last_news = ++job->now;
        arena->is_arena = true;
    }
}

pr_value pr_result_of_call(pr_machine *machine, const pr_function *callee, pr_value result)
{
    const pr_op *op = machine->op;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(callee->origin));
    if (lw_ir_scalar_width(machine->job->layout, type) != op->width)
        return pr_join(&machine->job->sets, pr_any_result(op), (pr_value){.set = result.set});
    if (!callee->allocator || !result.set)
        return result;
    pr_mark_arenas(machine->job, result);
    pr_object model = {PR_HEAP, PR_ENDLESS, 1, .is_carved = true, .origin = op->origin};
    pr_value filling = callee->allocator == PR_ZEROING_ALLOCATOR ? pr_number(0, 64) : (pr_value){0};
    /* Start-up is taken to have the memory that it needs. */
    return pr_join(&machine->job->sets, pr_allocate(machine, machine->context, model, filling),
                   machine->state ? (pr_value){0} : pr_number(0, 64));
}
