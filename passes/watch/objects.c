/* Tells the runtime where heap blocks and stack variables begin. Doing so here, and not with
 * call-site wrappers, adds no variable among the program's own. */
#include "watch/watcher.h"

#include "bridge/values.h"
#include "ir/ir.h"
#include "ir/marks.h"
#include "support/text.h"

static bool starts_lifetime(LLVMValueRef instruction)
{
    const char *intrinsic = lw_ir_intrinsic(instruction);
    return intrinsic && strcmp(intrinsic, "lifetime.start") == 0;
}

static bool is_handed_on(LLVMTargetDataRef layout, LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        lw_ir_access accesses[LW_MAX_ACCESSES];
        if (LLVMIsAGetElementPtrInst(user)) {
            if (is_handed_on(layout, user))
                return true;
        } else if (LLVMIsAStoreInst(user)) {
            if (LLVMGetOperand(user, 0) == pointer)
                return true;
        } else if (!LLVMIsALoadInst(user) && !lw_ir_marks_lifetime(user) &&
                   !(lw_ir_intrinsic(user) && lw_ir_accesses(layout, user, accesses))) {
            return true;
        }
    }
    return false;
}

bool lw_escapes(lw_watcher *watcher, LLVMValueRef alloca)
{
    uint64_t *known = lw_map_at(&watcher->escapes, (uintptr_t)alloca);
    if (!*known)
        *known = 1 + is_handed_on(watcher->unit->layout, alloca);
    return *known - 1;
}

/* Frames that threads share last long, so a function that is called often stops announcing. */
static void announce_variable(lw_watcher *watcher, LLVMValueRef alloca, LLVMValueRef before)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMBuilderRef builder = watcher->builder;
    if (!lw_llvm_has_fixed_size(LLVMGetAllocatedType(alloca)))
        return;
    uint64_t element = LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(alloca));
    bool is_large = watcher->mode == LW_MODE_CACHE && element > sizeof(uint64_t);
    if (!is_large && !lw_escapes(watcher, alloca))
        return;
    LLVMPositionBuilderBefore(builder, before);
    LLVMTypeRef half = LLVMInt32TypeInContext(unit->context);
    LLVMValueRef offset = lw_emit_word(unit, offsetof(lw_watch_state, variables));
    LLVMValueRef count =
        LLVMBuildLoad2(builder, half, LLVMConstGEP2(unit->byte, watcher->state, &offset, 1), "");
    LLVMValueRef limit = LLVMConstInt(half, LW_NAMED_VARIABLES, false);
    lw_detour detour =
        lw_emit_detour(unit, LLVMBuildICmp(builder, LLVMIntULT, count, limit, ""), before);
    LLVMValueRef size = LLVMBuildMul(builder, lw_as_word(watcher, LLVMGetOperand(alloca, 0)),
                                     lw_emit_word(unit, element), "");
    lw_call_with_range(watcher, "lw_watch_object", alloca, size, lw_stack_site(watcher, alloca));
    lw_emit_rejoin(unit, detour, NULL, NULL);
}

static bool has_lifetime(LLVMValueRef alloca)
{
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use))
        if (starts_lifetime(LLVMGetUser(use)))
            return true;
    return false;
}

enum {
    NO_OPERAND = -1
};

/* Which operands give a new block's size. */
typedef struct allocator {
    const char *name;
    int size, count;
    bool stores_result; /* through its first operand */
} allocator;

/* Others have the attribute alloc_size. These lack it, at least under -fno-builtin. */
static const allocator allocators[] = {
    {"posix_memalign", 2, NO_OPERAND, true}, {"mmap", 1, NO_OPERAND, false},
    {"mmap64", 1, NO_OPERAND, false},        {"_Znwm", 0, NO_OPERAND, false},
    {"_Znam", 0, NO_OPERAND, false},
};

static bool find_allocator(LLVMValueRef call, allocator *found)
{
    for (size_t i = 0; i < LW_COUNT(allocators); i++) {
        *found = allocators[i];
        if (strcmp(lw_callee_name(call), found->name) == 0)
            return (unsigned)found->size < LLVMGetNumArgOperands(call);
    }
    /* A call that the optimiser made, as it makes calloc of malloc and memset, has no attributes.
     */
    unsigned kind = lw_ir_attribute_kind("allocsize");
    LLVMAttributeRef attribute =
        LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind);
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (!attribute && callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(call))
        attribute = LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, kind);
    uint64_t operands = attribute ? LLVMGetEnumAttributeValue(attribute) : 0;
    *found = (allocator){.size = (int)(operands >> 32), .count = (int)(uint32_t)operands};
    return attribute;
}

/* An allocator keeps its books in the words around a block's ends, and those miss as any others. */
static void watch_allocator(lw_watcher *watcher, LLVMValueRef call, LLVMValueRef address)
{
    if (watcher->mode != LW_MODE_CACHE)
        return;
    const uint64_t word = sizeof(uint64_t);
    LLVMValueRef before =
        LLVMBuildSub(watcher->builder, address, lw_emit_word(watcher->unit, word), "");
    lw_probe_range(watcher, before, lw_emit_word(watcher->unit, 3 * word),
                   lw_access_site(watcher, call, LW_WATCH_WRITE, address, 0));
}

/* Only a block that is a mapping of its own is announced. It starts a page, or follows a header. */
void lw_watch_free(lw_watcher *watcher, LLVMValueRef call, LLVMValueRef block)
{
    const uint64_t page = 4096, header = 16;
    const lw_unit_writer *unit = watcher->unit;
    LLVMPositionBuilderBefore(watcher->builder, call);
    LLVMValueRef address = lw_as_word(watcher, block);
    watch_allocator(watcher, call, address);
    if (watcher->mode != LW_MODE_SHARING)
        return;
    LLVMValueRef rest =
        LLVMBuildAnd(watcher->builder, address, lw_emit_word(unit, page - 1 - header), "");
    lw_detour detour = lw_emit_detour(unit, LLVMBuildIsNull(watcher->builder, rest, ""), call);
    lw_emit_runtime_call(unit, "lw_sharing_release", NULL, &address, 1);
    lw_emit_rejoin(unit, detour, NULL, NULL);
}

static void announce_block(lw_watcher *watcher, LLVMValueRef call, const allocator *kind)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef after = lw_after_call(call), block = call;
    if (!after || LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
        return;
    LLVMPositionBuilderBefore(builder, after);
    if (kind->stores_result) {
        LLVMTypeRef pointer = watcher->unit->pointer;
        block = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, call, ""),
                                LLVMBuildLoad2(builder, pointer, LLVMGetOperand(call, 0), ""),
                                LLVMConstNull(pointer), "");
    }
    LLVMValueRef size = lw_as_word(watcher, LLVMGetOperand(call, kind->size));
    if (kind->count != NO_OPERAND)
        size =
            LLVMBuildMul(builder, size, lw_as_word(watcher, LLVMGetOperand(call, kind->count)), "");
    lw_call_with_range(watcher, "lw_watch_object", block, size, lw_heap_site(watcher, call));
    if (lw_starts_with(lw_callee_name(call), "mmap"))
        return;
    LLVMValueRef start = lw_as_word(watcher, block);
    watch_allocator(watcher, call, start);
    watch_allocator(watcher, call, LLVMBuildAdd(builder, start, size, ""));
}

void lw_watch_objects(lw_watcher *watcher, LLVMValueRef instruction, LLVMValueRef body)
{
    allocator kind;
    if (LLVMIsAAllocaInst(instruction) && !has_lifetime(instruction)) {
        bool is_in_frame = watcher->block == 0 && LLVMIsConstant(LLVMGetOperand(instruction, 0));
        announce_variable(watcher, instruction,
                          is_in_frame ? body : LLVMGetNextInstruction(instruction));
    } else if (starts_lifetime(instruction)) {
        LLVMValueRef variable = LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1);
        if (LLVMIsAAllocaInst(variable))
            announce_variable(watcher, variable, LLVMGetNextInstruction(instruction));
    } else if (lw_ir_is_call(instruction) && find_allocator(instruction, &kind)) {
        announce_block(watcher, instruction, &kind);
    }
}
