/* Finds the model of a library function, and has what the models share. */
#include "specialize/model.h"

#include "bridge/rewrite.h"
#include "bridge/values.h"
#include "ir/instruction.h"
#include "ir/recorded.h"
#include "specialize/surroundings.h"

static char letter_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return 'v';
    case LLVMPointerTypeKind:
        return 'p';
    case LLVMDoubleTypeKind:
        return 'd';
    case LLVMIntegerTypeKind:
        return LLVMGetIntTypeWidth(type) == 32 ? 'i' : LLVMGetIntTypeWidth(type) == 64 ? 'l' : '?';
    default:
        return '?';
    }
}

static bool has_signature(LLVMValueRef call, const char *signature)
{
    if (*signature++ != letter_of(LLVMTypeOf(call)))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call) && *signature != '.'; i++)
        if (*signature++ != letter_of(LLVMTypeOf(LLVMGetOperand(call, i))))
            return false;
    return !*signature || *signature == '.';
}

/* Under -fno-builtin, or if the inputs define it, a name need not mean what the standard says. A
 * header's copy for inlining does. */
static bool is_the_librarys(LLVMValueRef call, LLVMValueRef callee)
{
    LLVMValueRef caller = lw_ir_function_of(call);
    return !lw_is_defined(callee) && !lw_ir_has_attribute(caller, "no-builtins") &&
           (!lw_llvm_has_call_attribute(call, "nobuiltin") ||
            lw_llvm_has_call_attribute(call, "builtin"));
}

const pe_model *pe_find_model(LLVMValueRef call, LLVMValueRef callee)
{
    static const pe_model *const families[] = {
        pe_memory_models, pe_string_models, pe_heap_models,    pe_conversion_models,
        pe_vararg_models, pe_file_models,   pe_program_models, pe_scanning_models};
    bool is_intrinsic = lw_ir_intrinsic(call);
    if (!is_intrinsic && !is_the_librarys(call, callee))
        return NULL;
    const char *name = is_intrinsic ? lw_llvm_operation(call) : lw_ir_name_of(callee);
    for (size_t i = 0; i < LW_COUNT(families); i++)
        for (const pe_model *model = families[i]; model->name; model++)
            if (strcmp(model->name, name) == 0)
                return is_intrinsic || has_signature(call, model->signature) ? model : NULL;
    return NULL;
}

bool pe_read_byte(pe_job *job, pe_value address, uint64_t index, uint8_t *byte)
{
    pe_value value;
    job->attempt.steps++;
    if (!pe_read(job, pe_moved(address, index), 1, &value))
        return false;
    *byte = value.bits;
    return true;
}

bool pe_read_string(pe_job *job, pe_value address, uint64_t limit, pe_text *text)
{
    uint8_t byte = 1;
    for (uint64_t i = 0; i < limit && byte; i++) {
        if (!pe_read_byte(job, address, i, &byte))
            return false;
        if (byte)
            LW_PUSH(*text, (char)byte);
    }
    LW_PUSH(*text, '\0');
    text->count--;
    return true;
}

bool pe_is_ascii(const pe_text *text)
{
    LW_EACH (character, *text)
        if (*character & 0x80)
            return false;
    return true;
}

void pe_write_bytes(pe_job *job, pe_value address, const char *bytes, uint64_t size)
{
    if (pe_is_inside(job, address, size)) {
        for (uint64_t i = 0; i < size; i++)
            pe_store(job, address, i, 1, pe_number((uint8_t)bytes[i]));
        return;
    }
    pe_before_write(job, address, size);
    pe_step *step = pe_add_step(job, PE_STEP_DATA, &address, 1);
    step->size = size;
    step->data = lw_arena_copy(&job->attempt.arena, bytes, size);
}

void pe_keep_and_check(pe_job *job, pe_step_kind guard, pe_value expected, const char *what)
{
    pe_op *op = job->machine.op;
    LLVMValueRef allocator = LLVMGetNamedFunction(job->module, "malloc");
    job->machine.is_contained = !allocator || LLVMIsDeclaration(allocator);
    pe_keep_call(job);
    job->machine.is_contained = false;
    job->machine.spared = 0;
    pe_value result = op->result->value;
    pe_start start = {op->result, result, .edge = op->edges};
    start.refusal = job->request->configuration.is_exclusive ? what : NULL;
    pe_trace *exit = pe_add_exit(job, start);
    pe_add_step(job, guard, (pe_value[]){result, expected}, 2)->exit = exit;
}

void pe_expect(pe_job *job, pe_value address, unsigned size, pe_value value, const char *what)
{
    if (pe_predict(job, address, size, value) && job->request->configuration.is_exclusive &&
        pe_read(job, address, size, &value))
        job->machine.trace->last->exit->start.refusal = what;
}

pe_value pe_add_foreign(pe_job *job, const char *name, LLVMValueRef contents)
{
    pe_object model = {.size = LLVMABISizeOfType(job->layout, LLVMTypeOf(contents)),
                       .alias_class = PE_GLOBALS + job->objects.count,
                       .kind = PE_PARAMETER,
                       .origin = job->machine.op->origin,
                       .initial = contents,
                       .has_slot = true,
                       .name = name};
    return pe_address(pe_named_object(job, name, job->machine.allocations++, model), 0);
}

void pe_take_foreign(pe_job *job, pe_value start)
{
    pe_add_step(job, PE_STEP_BIND, (pe_value[]){start, job->machine.op->result->value}, 2);
    pe_set_contents(job, start.object, pe_initial_contents(job, start.object));
    job->machine.forgotten = 0;
    job->machine.writer = PE_UNALIASED;
    pe_give(job, start);
}

bool pe_give(pe_job *job, pe_value result)
{
    pe_register *destination = job->machine.op->result;
    if (!destination)
        return true;
    if (pe_is_number(result))
        result.bits &= lw_mask(lw_ir_scalar_width(job->layout, destination->type));
    destination->value = result;
    return true;
}

void pe_end_object(pe_job *job, uint32_t object)
{
    pe_contents *freed = LW_ARENA_NEW(&job->attempt.arena, pe_contents, 1);
    *freed = (pe_contents){.epoch = job->machine.epoch, .is_freed = true};
    freed->has_escaped = pe_has_escaped(job, object);
    pe_set_contents(job, object, freed);
}
