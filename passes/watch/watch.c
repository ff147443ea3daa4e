/* Goes through a module's functions, blocks and instructions. */
#include "watch/watch.h"

#include "bridge/flow.h"
#include "ir/ir.h"
#include "ir/marks.h"
#include "watch/watcher.h"

/* A block as the optimiser left it. Instrumenting splits it. */
typedef struct block {
    LLVMBasicBlockRef self;
    size_t first, end; /* in the function's instructions */
    bool is_head;      /* every cycle of blocks, and of calls, has one */
} block;

typedef struct body {
    LW_VECTOR(block) blocks;
    lw_value_list instructions;
    lw_map numbers; /* one more than each block's */
} body;

static void add_block(void *context, LLVMBasicBlockRef self)
{
    body *code = context;
    block added = {self, code->instructions.count, .is_head = !code->blocks.count};
    for (LLVMValueRef next = LLVMGetFirstInstruction(self); next;
         next = LLVMGetNextInstruction(next))
        LW_PUSH(code->instructions, next);
    added.end = code->instructions.count;
    LW_PUSH(code->blocks, added);
    *lw_map_at(&code->numbers, (uintptr_t)self) = code->blocks.count;

    LLVMValueRef last = LLVMGetBasicBlockTerminator(self);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
        uint64_t earlier = lw_map_get(&code->numbers, (uintptr_t)LLVMGetSuccessor(last, i));
        if (earlier)
            code->blocks.items[earlier - 1].is_head = true;
    }
}

/* Whether it usually takes a machine instruction of its own. */
static bool is_work(LLVMValueRef instruction)
{
    const char *intrinsic = lw_ir_intrinsic(instruction);
    if (intrinsic)
        return !lw_ir_marks_lifetime(instruction) && strcmp(intrinsic, "assume") != 0;
    return !LLVMIsAPHINode(instruction) && !LLVMIsAAllocaInst(instruction) &&
           !LLVMIsAGetElementPtrInst(instruction) && !LLVMIsACastInst(instruction);
}

static uint32_t count_work(const body *code, const block *counted)
{
    uint32_t count = 0;
    for (size_t i = counted->first; i < counted->end; i++)
        count += is_work(code->instructions.items[i]);
    return count;
}

/* An alloca is a part of the frame only in the entry block, which is about to be split. Returns the
 * first instruction after them. */
static LLVMValueRef gather_allocas(const lw_watcher *watcher)
{
    LLVMValueRef rest = NULL;
    for (LLVMValueRef next, at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(watcher->function));
         at; at = next) {
        next = LLVMGetNextInstruction(at);
        if (!LLVMIsAAllocaInst(at) || !LLVMIsConstant(LLVMGetOperand(at, 0))) {
            rest = rest ? rest : at;
        } else if (rest) {
            LLVMInstructionRemoveFromParent(at);
            LLVMPositionBuilderBefore(watcher->builder, rest);
            LLVMInsertIntoBuilder(watcher->builder, at);
        }
    }
    return rest;
}

static void watch_instruction(lw_watcher *watcher, LLVMValueRef instruction, LLVMValueRef first)
{
    if (lw_ir_is_call(instruction) && !lw_ir_intrinsic(instruction)) {
        lw_llvm_forget_effects(instruction);
        lw_watch_call(watcher, instruction);
    }
    lw_watch_accesses(watcher, instruction);
    lw_watch_objects(watcher, instruction, first);
}

static void watch_region(const lw_watcher *watcher, const body *code, LLVMValueRef first)
{
    LLVMPositionBuilderBefore(watcher->builder, first);
    lw_call_notice(watcher, LW_EVENT_ENTERED, watcher->function);
    LW_EACH (instruction, code->instructions) {
        if (LLVMIsAReturnInst(*instruction)) {
            LLVMPositionBuilderBefore(watcher->builder, *instruction);
            lw_call_notice(watcher, LW_EVENT_LEAVE, watcher->function);
        }
    }
}

static bool has_accesses(const lw_watcher *watcher, const body *code)
{
    lw_ir_access accesses[LW_MAX_ACCESSES];
    LW_EACH (instruction, code->instructions)
        if (lw_ir_accesses(watcher->unit->layout, *instruction, accesses) ||
            lw_is_known_call(watcher, *instruction))
            return true;
    return false;
}

static void watch_body(lw_watcher *watcher, const body *code, LLVMValueRef first)
{
    if (lw_is_parallel_region(watcher->function))
        watch_region(watcher, code, first);
    if (watcher->mode == LW_MODE_CACHE || has_accesses(watcher, code))
        lw_probe_entry(watcher, first);
    LW_EACH (next, code->blocks) {
        watcher->block = (uint32_t)(next - code->blocks.items);
        if (watcher->mode == LW_MODE_CACHE) {
            LW_PUSH(watcher->block_sizes, count_work(code, next));
            lw_probe_block(watcher, watcher->block ? lw_llvm_insertion_point(next->self) : first,
                           next->is_head);
        }
        for (size_t i = next->first; i < next->end; i++)
            watch_instruction(watcher, code->instructions.items[i], first);
    }
    if (watcher->mode == LW_MODE_CACHE)
        lw_share_clock(watcher, &code->instructions);
}

/* `watcher` has only what is the module's. */
static void watch_function(lw_watcher watcher, LLVMValueRef function)
{
    watcher.function = function;
    LLVMValueRef first = gather_allocas(&watcher);
    body code = {0};
    lw_llvm_each_block(function, add_block, &code);
    watcher.block_count = code.blocks.count;
    lw_find_variables(&watcher);
    /* Instrumenting gives every alloca more uses. */
    LW_EACH (instruction, code.instructions)
        if (LLVMIsAAllocaInst(*instruction))
            lw_escapes(&watcher, *instruction);

    lw_llvm_forget_effects(function);
    lw_begin_description(&watcher);
    watch_body(&watcher, &code, first);
    lw_end_description(&watcher);

    free(code.blocks.items);
    free((void *)code.instructions.items);
    lw_map_free(&code.numbers);
    lw_map_free(&watcher.variables);
    lw_map_free(&watcher.escapes);
    lw_arena_free(&watcher.arena);
}

/* An ifunc's resolver runs before the runtime has been relocated. */
static bool can_be_watched(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (LLVMIsAGlobalIFunc(LLVMGetUser(use)))
            return false;
    return !LLVMIsDeclaration(function) &&
           LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage && !lw_ir_is_naked(function);
}

static void announce(const lw_watcher *watcher)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMTypeRef pointer = unit->pointer;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), &pointer, 1, false);
    LLVMValueRef anchor = lw_emit_global(unit, lw_emit_word(unit, unit->hash), "linewise.unit");
    LLVMSetGlobalConstant(anchor, true);
    const char *start = watcher->mode == LW_MODE_CACHE ? "lw_cache_start"
                        : watcher->polls->count        ? "lw_sharing_start_polling"
                                                       : "lw_sharing_start";
    lw_llvm_call_on_load(lw_runtime_function(unit, start, type),
                         lw_runtime_function(unit, "lw_watch_unload", type), anchor);
}

void lw_watch_instrument(LLVMModuleRef module, lw_mode mode)
{
    lw_value_list functions = {0};
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
        if (can_be_watched(next))
            LW_PUSH(functions, next);
    lw_unit_writer unit = lw_begin_unit(module);
    lw_map callees = {0}, polls = {0};
    lw_watcher watcher = {&unit, unit.builder, mode, &callees, .polls = &polls};
    if (mode == LW_MODE_SHARING)
        lw_find_polls(&watcher, &functions);
    LW_EACH (function, functions)
        watch_function(watcher, *function);
    announce(&watcher);
    lw_end_unit(&unit);
    lw_map_free(&callees);
    lw_map_free(&polls);
    free((void *)functions.items);
}
