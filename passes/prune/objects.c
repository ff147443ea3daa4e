/* Objects, and the values of constants. */
#include "prune/job.h"

#include "bridge/values.h"
#include "ir/value.h"

uint32_t pr_named_object(pr_job *job, uint64_t name, pr_object model)
{
    uint64_t *number = lw_map_at(&job->object_of, name);
    if (!*number) {
        LW_PUSH(job->objects, lw_arena_copy(&job->arena, &model, sizeof model));
        *number = job->objects.count;
    }
    return *number - 1;
}

uint32_t pr_global_object(pr_job *job, LLVMValueRef global)
{
    pr_object model = {PR_FUNCTION, .alignment = 1, .origin = global};
    if (!LLVMIsAFunction(global)) {
        if (!LLVMIsAGlobalVariable(global) || !lw_is_defined(global))
            return PR_OUTSIDE;
        model.kind = LLVMIsGlobalConstant(global) ? PR_CONSTANT : PR_GLOBAL;
        model.size =
            LW_MIN(LLVMABISizeOfType(job->layout, LLVMGlobalGetValueType(global)), PR_ENDLESS);
        model.alignment = LW_MAX(LLVMGetAlignment(global), 1);
        model.summary.is_many = LLVMIsThreadLocal(global);
    }
    return pr_named_object(job, (uintptr_t)global, model);
}

unsigned pr_width_of(const pr_job *job, LLVMValueRef value)
{
    return lw_ir_scalar_width(job->layout, LLVMTypeOf(value));
}

pr_value pr_outside(pr_job *job)
{
    pr_value anything = pr_any_number(64);
    anything.set = pr_set_of(&job->sets, &(pr_target){PR_OUTSIDE, 1, 0}, 1);
    return anything;
}

static pr_value address_of(pr_job *job, LLVMValueRef global, int64_t offset)
{
    uint32_t object = pr_global_object(job, global);
    pr_value address =
        object == PR_OUTSIDE ? pr_outside(job) : pr_pointer(&job->sets, object, offset);
    if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage)
        address.zeros = UINT64_MAX;
    return address;
}

static pr_value mixture_of(pr_job *job, LLVMValueRef constant, unsigned width)
{
    pr_value value = pr_any_number(width ? width : 64);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        pr_add(&job->sets, &value,
               pr_moved(&job->sets, pr_constant(job, LLVMGetOperand(constant, i)), 0,
                        LLVMIsAConstantExpr(constant) != NULL));
    return value;
}

pr_value pr_constant(pr_job *job, LLVMValueRef constant)
{
    if (!LLVMIsAConstant(constant) || LLVMIsUndef(constant))
        return (pr_value){0};
    unsigned width = pr_width_of(job, constant);
    if (width && (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)))
        return pr_number(lw_llvm_constant_limb(constant, 0), width);
    if (LLVMIsAConstantPointerNull(constant))
        return pr_number(0, 64);
    if (LLVMIsABlockAddress(constant))
        return pr_any_number(64);
    LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMRet;
    if ((opcode == LLVMPtrToInt || opcode == LLVMIntToPtr) && width == 64 &&
        pr_width_of(job, LLVMGetOperand(constant, 0)) == 64)
        return pr_constant(job, LLVMGetOperand(constant, 0));
    int64_t offset = 0;
    LLVMValueRef base = LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMPointerTypeKind
                            ? lw_llvm_pointer_base(job->module, constant, &offset)
                            : constant;
    if (LLVMIsAGlobalValue(base) && !LLVMIsAGlobalAlias(base))
        return address_of(job, base, offset);
    pr_value mixture = mixture_of(job, base, width);
    mixture.set = pr_moved(&job->sets, mixture, offset, 0).set;
    return mixture;
}

static void write_data(pr_contents *contents, int64_t offset, LLVMValueRef constant)
{
    size_t size;
    const uint8_t *bytes = lw_llvm_constant_data(constant, &size);
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0, length = LW_MIN(size - done, 8);
        memcpy(&word, bytes + done, length);
        pr_replace(contents, (pr_cell){{offset + (int64_t)done, .size = length},
                                       pr_number(word, 8 * length)});
    }
}

static void write_constant(pr_job *job, pr_contents *contents, int64_t offset,
                           LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantDataSequential(constant)) {
        write_data(contents, offset, constant);
    } else if (LLVMIsAConstantStruct(constant) || LLVMIsAConstantArray(constant)) {
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            write_constant(job, contents,
                           offset + (int64_t)lw_ir_field_offset(job->layout, type, i),
                           LLVMGetOperand(constant, i));
    } else {
        uint64_t size = LLVMStoreSizeOfType(job->layout, type);
        pr_value value = pr_constant(job, constant);
        for (uint64_t done = 0; done < size; done += 8)
            pr_replace(contents,
                       (pr_cell){{offset + (int64_t)done, .size = LW_MIN(size - done, 8)}, value});
    }
}

static pr_cell filled_with(const pr_object *object, pr_value filling)
{
    return (pr_cell){{.size = object->size > 8 ? object->size : 9}, filling};
}

void pr_initialise(pr_job *job, LLVMValueRef global, pr_contents *contents)
{
    const pr_object *object = pr_object_at(job, pr_global_object(job, global));
    pr_add_behind(&job->sets, contents, filled_with(object, pr_number(0, 64)));
    write_constant(job, contents, 0, LLVMGetInitializer(global));
}

pr_contents *pr_summary_of(pr_job *job, uint32_t object)
{
    pr_object *described = pr_object_at(job, object);
    if (described->kind != PR_CONSTANT || described->is_initialised)
        return &described->summary;
    described->is_initialised = true;
    pr_contents initial = {0};
    pr_cells cells = {0};
    pr_initialise(job, described->origin, &initial);
    pr_list_cells(&initial, &cells);
    LW_EACH (cell, cells)
        pr_add_to_summary(&job->sets, &described->summary, *cell);
    pr_contents_free(&initial);
    free(cells.items);
    return &described->summary;
}

pr_value pr_allocate(pr_machine *machine, uint64_t name, pr_object model, pr_value filling)
{
    pr_job *job = machine->job;
    model.is_fresh = machine->state;
    model.maker = machine->context;
    if (machine->op && (machine->op->code == PR_ALLOCATE || model.kind == PR_HEAP))
        model.usage = machine->op->usage;
    model.summary.is_many = !machine->state;
    name = lw_hash_mix(lw_hash_mix(name, (uintptr_t)machine->op), 2 * model.kind + model.is_fresh);
    uint32_t object = pr_named_object(job, name, model);
    pr_value start = pr_pointer(&job->sets, object, 0);
    if (machine->state) {
        bool exists = pr_contents_in(machine->state, object);
        pr_own_contents(machine->state, object)->is_many |= exists;
    }
    if (!pr_is_nothing(filling))
        pr_may_store(machine, start, filled_with(&model, filling));
    return start;
}
