/* Variadic calls on x86-64. The arguments go into an object that is laid out as the ABI's register
 * save area, followed by the stack, so a `va_list` is real and can be given to the C library. */
#include "specialize/model.h"

#include "bridge/values.h"

enum {
    LIST_SIZE = 24
};

static bool is_float(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind ||
           LLVMGetTypeKind(type) == LLVMFloatTypeKind;
}

bool pe_can_pass_varargs(pe_job *job, const pe_function *callee)
{
    const pe_op *call = job->machine.op;
    if (!job->is_x86_64 || LLVMGetFunctionCallConv(callee->origin) != LLVMCCallConv)
        return false;
    for (unsigned i = 0; i < call->operands.count; i++) {
        LLVMTypeRef type = call->operands.items[i]->type;
        bool is_integer =
            LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
            (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64);
        uint64_t alignment;
        if ((!is_integer && !is_float(type)) || lw_llvm_by_value_type(call->origin, i, &alignment))
            return false;
    }
    return true;
}

void pe_pass_varargs(pe_job *job, pe_function *callee, pe_frame *frame)
{
    const pe_op *call = job->machine.op;
    lw_argument_cursor cursor = LW_FIRST_ARGUMENT;
    for (unsigned i = 0; i < callee->parameter_count; i++)
        lw_place_argument(&cursor, call->operands.items[i]->type, 8, 8);
    frame->cursor = cursor;
    pe_value area = pe_add_local(job, callee, call->origin,
                                 LW_STACK_ARGUMENTS + 8 * (uint64_t)call->operands.count, 16);
    frame->varargs = area.object;
    for (unsigned i = callee->parameter_count; i < call->operands.count; i++) {
        LLVMTypeRef type = call->operands.items[i]->type;
        pe_store(job, area, lw_place_argument(&cursor, type, 8, 8),
                 LLVMStoreSizeOfType(job->layout, type), pe_operand(job, i));
    }
}

static bool start(pe_job *job, unsigned variant)
{
    (void)variant;
    const pe_frame *frame = pe_top(job);
    if (!frame->varargs)
        return false;
    pe_value list = pe_operand(job, 0);
    pe_store(job, list, 0, 4, pe_number(frame->cursor.integers));
    pe_store(job, list, 4, 4, pe_number(frame->cursor.floats));
    pe_store(job, list, 8, 8, pe_address(frame->varargs, frame->cursor.stack));
    pe_store(job, list, 16, 8, pe_address(frame->varargs, 0));
    return true;
}

static bool has_our_lists(const pe_job *job)
{
    return job->is_x86_64 &&
           LLVMGetFunctionCallConv(pe_top(job)->function->origin) != LLVMWin64CallConv;
}

static bool copy(pe_job *job, unsigned variant)
{
    (void)variant;
    if (has_our_lists(job))
        pe_move_bytes(job, pe_operand(job, 0), pe_operand(job, 1), LIST_SIZE);
    return has_our_lists(job);
}

static bool end(pe_job *job, unsigned variant)
{
    (void)variant;
    return has_our_lists(job);
}

const pe_model pe_vararg_models[] = {
    {"llvm.va_start", NULL, start, 0},
    {"llvm.va_copy", NULL, copy, 0},
    {"llvm.va_end", NULL, end, 0},
    {0},
};
