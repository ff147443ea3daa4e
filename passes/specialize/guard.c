/* The guard on entry to the original function. Parameters are compared first, and then those bytes
 * of known data that the evaluation relied on. */
#include "specialize/build.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/each.h"
#include "ir/marks.h"
#include "ir/recorded.h"
#include "specialize/surroundings.h"

#include <llvm-c/Comdat.h>

enum {
    LONGEST_UNROLLED = 64 /* bytes */
};

typedef struct guard {
    pe_builder builder;
    LLVMBasicBlockRef otherwise;
} guard;

/* Were the optimiser to learn from the guard, it might delete labels that the residual code names.
 */
static void leave_if(guard *checking, LLVMValueRef condition)
{
    pe_builder *builder = &checking->builder;
    if (builder->job->root->has_labels) {
        LLVMTypeRef type = LLVMFunctionType(builder->byte, &builder->byte, 1, false);
        LLVMValueRef barrier = LLVMGetInlineAsm(type, "", 0, "=r,0", strlen("=r,0"), false, false,
                                                LLVMInlineAsmDialectATT, false);
        LLVMValueRef byte = LLVMBuildZExt(builder->at, condition, builder->byte, "");
        condition = LLVMBuildIsNotNull(
            builder->at, LLVMBuildCall2(builder->at, type, barrier, &byte, 1, ""), "");
    }
    pe_build_exit(builder, condition, checking->otherwise);
}

/* Floating-point numbers are compared by their bits: 0.0 is not -0.0. */
static void check_parameter(guard *checking, const lw_known *known)
{
    pe_builder *builder = &checking->builder;
    LLVMValueRef found = LLVMBuildFreeze(builder->at, known->subject, ""), wanted = known->value;
    if (known->is_contents) {
        leave_if(checking, LLVMBuildIsNull(builder->at, found, ""));
        return;
    }
    if (LLVMTypeOf(found) != builder->pointer) {
        LLVMTypeRef bits = LLVMIntTypeInContext(
            builder->job->context, LLVMSizeOfTypeInBits(builder->job->layout, LLVMTypeOf(found)));
        found = LLVMBuildBitCast(builder->at, found, bits, "");
        wanted = LLVMBuildBitCast(builder->at, wanted, bits, "");
    }
    leave_if(checking, LLVMBuildICmp(builder->at, LLVMIntNE, found, wanted, ""));
}

static const pe_page *page_at(const pe_object *object, uint64_t offset)
{
    return object->presumption->pages[offset / PE_PAGE];
}

static bool is_relied_on(const pe_object *object, uint64_t offset)
{
    return offset < object->size && object->relied_on[offset / PE_PAGE] >> offset % PE_PAGE & 1;
}

static bool is_address(const pe_object *object, uint64_t offset)
{
    return page_at(object, offset)->address >> offset % PE_PAGE & 1;
}

static LLVMValueRef load_element(pe_builder *builder, LLVMTypeRef type, LLVMValueRef array,
                                 LLVMValueRef index)
{
    LLVMValueRef element = LLVMBuildLoad2(
        builder->at, type, LLVMBuildGEP2(builder->at, type, array, &index, 1, ""), "");
    LLVMSetAlignment(element, 1);
    return LLVMBuildFreeze(builder->at, element, "");
}

static void check_in_loop(guard *checking, pe_value start, const uint8_t *bytes, uint64_t count,
                          unsigned unit)
{
    pe_builder *builder = &checking->builder;
    LLVMTypeRef type = LLVMIntTypeInContext(builder->job->context, 8 * unit);
    LLVMValueRef found = pe_build_value(builder, start, builder->pointer);
    LLVMValueRef wanted = pe_build_data(builder, bytes, count * unit);
    LLVMBasicBlockRef sources[2] = {LLVMGetInsertBlock(builder->at)}, loop = pe_add_block(builder);
    LLVMBuildBr(builder->at, loop);
    LLVMPositionBuilderAtEnd(builder->at, loop);
    LLVMValueRef index = LLVMBuildPhi(builder->at, builder->word, "");
    leave_if(checking,
             LLVMBuildICmp(builder->at, LLVMIntNE, load_element(builder, type, found, index),
                           load_element(builder, type, wanted, index), ""));
    LLVMValueRef values[] = {
        LLVMConstNull(builder->word),
        LLVMBuildAdd(builder->at, index, LLVMConstInt(builder->word, 1, false), "")};
    sources[1] = LLVMGetInsertBlock(builder->at);
    LLVMAddIncoming(index, values, sources, 2);
    pe_build_exit(builder,
                  LLVMBuildICmp(builder->at, LLVMIntNE, values[1],
                                LLVMConstInt(builder->word, count, false), ""),
                  loop);
}

static void check_numbers(guard *checking, pe_value start, uint64_t size, unsigned unit)
{
    const pe_object *object = pe_object_at(checking->builder.job, start.object);
    uint8_t *bytes = LW_NEW(uint8_t, size);
    for (uint64_t i = 0; i < size; i++)
        bytes[i] = page_at(object, start.bits + i)->bytes[(start.bits + i) % PE_PAGE];
    uint64_t at = size > LONGEST_UNROLLED ? size - size % unit : 0;
    if (at)
        check_in_loop(checking, start, bytes, at / unit, unit);
    for (; at < size; at += unit) {
        while (unit > size - at)
            unit /= 2;
        pe_value wanted = pe_number(0);
        memcpy(&wanted.bits, bytes + at, unit);
        leave_if(checking, pe_build_differs(&checking->builder, pe_moved(start, at), unit, wanted));
    }
    free(bytes);
}

static void check_global(guard *checking, uint32_t global)
{
    const pe_object *object = pe_object_at(checking->builder.job, global);
    for (uint64_t at = 0, end; at < object->size; at = end) {
        end = at + 1;
        if (!is_relied_on(object, at))
            continue;
        if (is_address(object, at)) {
            const pe_page *page = page_at(object, at);
            pe_value wanted =
                pe_address(page->targets[at % PE_PAGE / 8], pe_page_bits(page, at % PE_PAGE, 8));
            leave_if(checking,
                     pe_build_differs(&checking->builder, pe_address(global, at), 8, wanted));
            end = at + 8;
            continue;
        }
        while (is_relied_on(object, end) && !is_address(object, end))
            end++;
        check_numbers(checking, pe_address(global, at), end - at, 8);
    }
}

/* Linkers merge equal literals, so ours has the address of the caller's. */
static void check_literal(guard *checking, const pe_object *object)
{
    pe_builder *builder = &checking->builder;
    LLVMValueRef literal = lw_add_constant(builder->job->module, object->initial);
    LLVMSetAlignment(literal, 1);
    leave_if(checking, LLVMBuildICmp(builder->at, LLVMIntNE, object->origin, literal, ""));
}

/* A string is compared a byte at a time from its start, so a shorter one is not read beyond. */
static void check_pointee(guard *checking, uint32_t pointee)
{
    const pe_object *object = pe_object_at(checking->builder.job, pointee);
    uint64_t size = object->size;
    if (pointee == checking->builder.job->argv)
        return;
    if (object->has_slot)
        pe_build_loaded_binding(&checking->builder, pe_address(pointee, 0),
                                pe_argument_place(checking->builder.job, pointee));
    /* A program that serves one configuration must tell it from all others. */
    while (!checking->builder.job->request->configuration.is_exclusive && size &&
           !is_relied_on(object, size - 1))
        size--;
    if (object->is_literal)
        check_literal(checking, object);
    else if (pe_is_string(object->initial))
        check_numbers(checking, pe_address(pointee, 0), size, 1);
    else
        check_global(checking, pointee);
}

typedef LW_VECTOR(LLVMValueRef) value_list;

static void find_calls(LLVMValueRef function, LLVMValueRef root, value_list *pending, lw_map *seen,
                       value_list *calls)
{
    LW_EACH_INSTRUCTION (next, function) {
        LLVMValueRef callee =
            lw_ir_is_call(next) ? LLVMIsAFunction(LLVMGetCalledValue(next)) : NULL;
        if (callee == root && !LLVMGetComdat(function))
            LW_PUSH(*calls, next);
        else if (callee && !(*lw_map_at(seen, (uintptr_t)callee))++)
            LW_PUSH(*pending, callee);
    }
}

/* Recursive calls go to a copy without the guard, so that a call which fails it does so once. */
static void spare_recursion(const pe_function *root)
{
    value_list pending = {0}, calls = {0};
    lw_map seen = {0};
    *lw_map_at(&seen, (uintptr_t)root->origin) = true;
    LW_PUSH(pending, root->origin);
    while (pending.count)
        find_calls(LW_POP(pending), root->origin, &pending, &seen, &calls);
    if (calls.count && !root->has_labels && !lw_llvm_is_interposable(root->origin)) {
        LLVMValueRef copy = lw_llvm_copy_function(root->origin, ".original");
        find_calls(copy, root->origin, &pending, &seen, &calls);
        LW_EACH (call, calls)
            LLVMSetOperand(*call, LLVMGetNumOperands(*call) - 1, copy);
    }
    free((void *)pending.items);
    free((void *)calls.items);
    lw_map_free(&seen);
}

/* The allocas stay in the entry block, where they are part of the frame. */
static LLVMBasicBlockRef split_entry(pe_builder *builder)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(builder->function);
    value_list allocas = {0};
    LW_EACH_IN_BLOCK (next, entry)
        if (LLVMIsAAllocaInst(next) && LLVMIsAConstantInt(LLVMGetOperand(next, 0)))
            LW_PUSH(allocas, next);
    LLVMBasicBlockRef body = lw_llvm_split_before(LLVMGetFirstInstruction(entry));
    LLVMPositionBuilderAtEnd(builder->at, entry);
    LW_EACH (moved, allocas) {
        LLVMInstructionRemoveFromParent(*moved);
        LLVMInsertIntoBuilder(builder->at, *moved);
    }
    free((void *)allocas.items);
    return body;
}

static void call_residual(pe_builder *builder)
{
    LLVMValueRef residual = builder->job->residual;
    lw_llvm_forward_call(builder->at, residual);
    LLVMValueRef call =
        LLVMGetPreviousInstruction(LLVMGetLastInstruction(LLVMGetInsertBlock(builder->at)));
    if (builder->job->root->is_variadic)
        LLVMSetTailCallKind(call, LLVMTailCallKindMustTail);
    /* Inlining it would give the original its frame, and slow down the calls that fail. */
    lw_ir_add_attribute(residual, "noinline");
}

static void check_data(guard *checking)
{
    const pe_job *job = checking->builder.job;
    LW_EACH (object, job->presumed)
        (pe_object_at(job, *object)->kind == PE_PARAMETER ? check_pointee : check_global)(checking,
                                                                                          *object);
}

/* The guard may read what the function itself never does. */
static void allow_reading_parameters(LLVMValueRef function)
{
    static const char *const promises[] = {"readnone", "writeonly"};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        for (size_t j = 0; j < LW_COUNT(promises); j++)
            LLVMRemoveEnumAttributeAtIndex(function, i + 1, lw_ir_attribute_kind(promises[j]));
}

static LLVMBasicBlockRef add_refusal(pe_builder *builder)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(builder->at), refusal = pe_add_block(builder);
    LLVMPositionBuilderAtEnd(builder->at, refusal);
    pe_build_refusal(builder, "its command line, or its state at the start,");
    LLVMPositionBuilderAtEnd(builder->at, here);
    return refusal;
}

static void try_literals(pe_builder *builder, pe_job *for_literals)
{
    guard checking = {*builder, pe_add_block(builder)};
    checking.builder.job = for_literals;
    check_data(&checking);
    call_residual(&checking.builder);
    LLVMPositionBuilderAtEnd(builder->at, checking.otherwise);
}

bool pe_relies_on_shared_data(const pe_job *job)
{
    LW_EACH (presumed, job->presumed) {
        const pe_object *object = pe_object_at(job, *presumed);
        for (uint64_t i = 0; i < pe_page_count(object); i++)
            if (object->relied_on[i] && !object->is_literal && !object->is_thread_private)
                return true;
    }
    return false;
}

/* A C library that does not say may have threads. */
static void leave_if_threaded(guard *checking)
{
    pe_builder *builder = &checking->builder;
    const char *name = "__libc_single_threaded";
    LLVMValueRef flag = LLVMGetNamedGlobal(builder->job->module, name);
    if (!flag) {
        flag = LLVMAddGlobal(builder->job->module, builder->byte, name);
        LLVMSetLinkage(flag, LLVMExternalWeakLinkage);
    }
    leave_if(checking, LLVMBuildIsNull(builder->at, flag, ""));
    leave_if(checking, LLVMBuildIsNull(builder->at,
                                       LLVMBuildLoad2(builder->at, builder->byte, flag, ""), ""));
}

/* To read data before the original would, or where it would not, could race with another thread.
 * So then we go to a copy that checks at each read. */
static void avoid_races(guard *checking, pe_job *for_threads)
{
    pe_builder *builder = &checking->builder;
    guard threaded = {*builder, for_threads ? pe_add_block(builder) : checking->otherwise};
    leave_if_threaded(&threaded);
    if (!for_threads)
        return;
    LLVMBasicBlockRef alone = LLVMGetInsertBlock(builder->at);
    LLVMPositionBuilderAtEnd(builder->at, threaded.otherwise);
    threaded = (guard){*builder, checking->otherwise};
    threaded.builder.job = for_threads;
    check_data(&threaded);
    call_residual(&threaded.builder);
    LLVMPositionBuilderAtEnd(builder->at, alone);
}

void pe_guard_entry(pe_job *job, pe_job *for_literals, pe_job *for_threads)
{
    spare_recursion(job->root);
    guard checking = {.builder = pe_builder_new(job)};
    pe_builder *builder = &checking.builder;
    builder->function = job->root->origin;
    lw_llvm_forget_effects(builder->function);
    allow_reading_parameters(builder->function);
    allow_reading_parameters(job->residual);
    checking.otherwise = split_entry(builder);
    pe_build_from(builder, NULL);
    if (job->argv && lw_shares_arguments(job->module))
        leave_if_threaded(&checking);
    if (job->request->configuration.is_exclusive)
        checking.otherwise = add_refusal(builder);
    LW_EACH (known, job->request->known)
        if (LLVMIsAArgument(known->subject))
            check_parameter(&checking, known);
    bool literals_may_race = for_literals && pe_relies_on_shared_data(for_literals);
    if (for_literals && !literals_may_race)
        try_literals(builder, for_literals);
    if (pe_relies_on_shared_data(job) && !job->request->configuration.is_exclusive)
        avoid_races(&checking, for_threads);
    check_data(&checking);
    if (literals_may_race)
        try_literals(builder, for_literals);
    call_residual(builder);
    pe_builder_free(builder);
}
