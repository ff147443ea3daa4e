/* Which accesses are watched, and whether inline or by the runtime. */
#include "watch/watcher.h"

#include "bridge/values.h"
#include "ir/ir.h"
#include "support/text.h"

enum {
    WIDEST_MOVE = 32, /* a longer copy is several accesses */
    NEAREST = 16      /* instructions within which a load and a store make one update */
};

/* Operands of intrinsics. */
enum {
    X86_GATHER_MASK = 3,
    X86_OTHER_MASK = 1
};

/* Another thread cannot write it, or reach it. */
static bool cannot_be_shared(lw_watcher *watcher, LLVMValueRef address)
{
    LLVMValueRef base = lw_base_of(address);
    if (LLVMIsAAllocaInst(base))
        return !lw_escapes(watcher, base);
    return LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base);
}

/* Such a variable is beside the return address and the spills, which are not seen either. */
static bool is_always_cached(lw_watcher *watcher, LLVMValueRef address)
{
    return LLVMIsAAllocaInst(address) && !lw_escapes(watcher, address) &&
           lw_llvm_has_fixed_size(LLVMGetAllocatedType(address)) &&
           LLVMABISizeOfType(watcher->unit->layout, LLVMGetAllocatedType(address)) <=
               sizeof(uint64_t);
}

static bool is_plain(LLVMValueRef access)
{
    return LLVMIsALoadInst(access) || LLVMIsAStoreInst(access);
}

/* Whether a load is followed by a store to the same bytes, which says all that it would. */
static bool is_stored_back(LLVMValueRef load)
{
    LLVMValueRef next = load;
    for (int i = 0; i < NEAREST && (next = LLVMGetNextInstruction(next)) && !lw_ir_is_call(next);
         i++)
        if (LLVMIsAStoreInst(next) && LLVMGetOperand(next, 1) == LLVMGetOperand(load, 0))
            return LLVMTypeOf(LLVMGetOperand(next, 0)) == LLVMTypeOf(load);
    return false;
}

static lw_watch_kind kind_of(const lw_ir_access *access)
{
    if (access->kind == LW_EMBED_READ_WRITE)
        return LW_WATCH_UPDATE;
    return access->kind == LW_EMBED_WRITE ? LW_WATCH_WRITE : LW_WATCH_READ;
}

static bool is_vector(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

/* The vector that is loaded or stored; NULL if its length is not fixed. */
static LLVMValueRef find_data(const lw_watcher *watcher, LLVMValueRef call,
                              const lw_ir_access *access)
{
    if (access->kind == LW_EMBED_READ)
        return is_vector(call) ? call : NULL;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (is_vector(operand) && operand != access->indices &&
            LLVMStoreSizeOfType(watcher->unit->layout, LLVMTypeOf(operand)) == access->size)
            return operand;
    }
    return NULL;
}

/* A lane is on if its element of the mask has its highest bit set. */
static LLVMValueRef find_mask(const lw_watcher *watcher, LLVMValueRef call,
                              const lw_ir_access *access, unsigned lanes)
{
    if (lw_starts_with(lw_ir_intrinsic(call), "x86.")) {
        bool gathers = access->indices && access->kind == LW_EMBED_READ;
        return LLVMGetOperand(call, gathers ? X86_GATHER_MASK : X86_OTHER_MASK);
    }
    LLVMTypeRef type = LLVMVectorType(LLVMInt1TypeInContext(watcher->unit->context), lanes);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMTypeOf(LLVMGetOperand(call, i)) == type)
            return LLVMGetOperand(call, i);
    return LLVMConstAllOnes(type);
}

static LLVMValueRef is_lane_on(const lw_watcher *watcher, LLVMValueRef mask, unsigned lane)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef element = LLVMBuildExtractElement(builder, mask, lw_emit_word(unit, lane), "");
    LLVMTypeRef bits = LLVMIntTypeInContext(
        unit->context, (unsigned)LLVMSizeOfTypeInBits(unit->layout, LLVMTypeOf(element)));
    return LLVMBuildICmp(builder, LLVMIntSLT, LLVMBuildBitCast(builder, element, bits, ""),
                         LLVMConstNull(bits), "");
}

/* Whether the lanes that are on lie side by side in memory. */
static bool is_packed(LLVMValueRef call)
{
    const char *name = lw_ir_intrinsic(call);
    return strcmp(name, "masked.compressstore") == 0 || strcmp(name, "masked.expandload") == 0;
}

/* `offset` is for an access whose lanes have no addresses or indices of their own. */
static LLVMValueRef lane_address(const lw_watcher *watcher, const lw_ir_access *access,
                                 unsigned lane, LLVMValueRef offset)
{
    LLVMBuilderRef builder = watcher->builder;
    const lw_unit_writer *unit = watcher->unit;
    LLVMValueRef number = lw_emit_word(unit, lane);
    if (is_vector(access->address))
        return LLVMBuildExtractElement(builder, access->address, number, "");
    if (access->indices) {
        LLVMValueRef index = LLVMBuildExtractElement(builder, access->indices, number, "");
        offset = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, index, unit->word, true, ""),
                              lw_emit_word(unit, access->scale), "");
    }
    return LLVMBuildGEP2(builder, unit->byte, access->address, &offset, 1, "");
}

/* A lane that is masked off has no bytes. */
static void watch_lanes(lw_watcher *watcher, LLVMValueRef call, const lw_ir_access *access)
{
    LLVMValueRef data = find_data(watcher, call, access);
    if (!data)
        return;
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(data));
    uint64_t size = access->size / lanes;
    LLVMValueRef mask = find_mask(watcher, call, access, lanes);
    LLVMValueRef site = lw_access_site(watcher, call, kind_of(access), access->address, 0);
    if (access->indices)
        lanes = LW_MIN(lanes, LLVMGetVectorSize(LLVMTypeOf(access->indices)));
    LLVMBuilderRef builder = watcher->builder;
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef none = lw_emit_word(watcher->unit, 0), whole = lw_emit_word(watcher->unit, size);
    LLVMValueRef offset = none;
    for (unsigned lane = 0; lane < lanes; lane++) {
        LLVMValueRef bytes =
            LLVMBuildSelect(builder, is_lane_on(watcher, mask, lane), whole, none, "");
        lw_probe_range(watcher, lane_address(watcher, access, lane, offset), bytes, site);
        offset = LLVMBuildAdd(builder, offset, is_packed(call) ? bytes : whole, "");
    }
}

static void watch_range(lw_watcher *watcher, LLVMValueRef instruction, const lw_ir_access *access)
{
    LLVMValueRef site = lw_access_site(watcher, instruction, kind_of(access), access->address, 0);
    LLVMPositionBuilderBefore(watcher->builder, instruction);
    lw_probe_range(watcher, access->address,
                   access->length ? access->length : lw_emit_word(watcher->unit, access->size),
                   site);
}

static void watch_inline(lw_watcher *watcher, LLVMValueRef instruction, const lw_ir_access *access,
                         unsigned size)
{
    if (watcher->mode == LW_MODE_SHARING && LLVMIsALoadInst(instruction) &&
        is_stored_back(instruction))
        return;
    lw_watch_kind kind = kind_of(access);
    bool has_alignment = is_plain(instruction) || kind == LW_WATCH_UPDATE;
    lw_probed_access probe = {
        .address = access->address,
        .site = lw_access_site(watcher, instruction, kind, access->address, size),
        .writes = kind != LW_WATCH_READ,
        .size = size,
        .may_cross = size > (has_alignment ? LLVMGetAlignment(instruction) : 1),
    };
    if (!is_always_cached(watcher, access->address))
        lw_probe_access(watcher, instruction, &probe);
}

static void watch_access(lw_watcher *watcher, LLVMValueRef instruction, const lw_ir_access *access)
{
    LLVMValueRef constant = access->length ? LLVMIsAConstantInt(access->length) : NULL;
    uint64_t size = constant ? LLVMConstIntGetZExtValue(constant) : access->size;
    if (access->masked)
        watch_lanes(watcher, instruction, access);
    else if (size && size <= (access->length ? WIDEST_MOVE : LW_LINE_SIZE))
        watch_inline(watcher, instruction, access, (unsigned)size);
    else if (size || access->length)
        watch_range(watcher, instruction, access);
}

/* Atomics that order memory are how threads take turns without a library's help. */
static void watch_ordering(const lw_watcher *watcher, LLVMValueRef instruction,
                           LLVMValueRef address)
{
    LLVMAtomicOrdering ordering = LLVMIsAAtomicCmpXchgInst(instruction)
                                      ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                      : LLVMGetOrdering(instruction);
    if (ordering <= LLVMAtomicOrderingMonotonic)
        return;
    bool is_load = LLVMIsALoadInst(instruction);
    LLVMPositionBuilderBefore(watcher->builder,
                              is_load ? LLVMGetNextInstruction(instruction) : instruction);
    lw_call_notice(watcher, is_load ? LW_EVENT_POLLED : LW_EVENT_RELEASE, address);
    if (LLVMIsAAtomicCmpXchgInst(instruction)) {
        LLVMPositionBuilderBefore(watcher->builder, LLVMGetNextInstruction(instruction));
        lw_call_notice(watcher, LW_EVENT_EXCHANGED, address);
    }
}

void lw_watch_accesses(lw_watcher *watcher, LLVMValueRef instruction)
{
    lw_ir_access accesses[LW_MAX_ACCESSES];
    unsigned count = lw_ir_accesses(watcher->unit->layout, instruction, accesses);
    for (const lw_ir_access *access = accesses; access < accesses + count; access++) {
        if (access->kind == LW_EMBED_PREFETCH ||
            LLVMGetPointerAddressSpace(LLVMTypeOf(lw_base_of(access->address))) ||
            (watcher->mode == LW_MODE_SHARING && cannot_be_shared(watcher, access->address)))
            continue;
        watch_access(watcher, instruction, access);
        if (!lw_ir_is_call(instruction) && !LLVMIsAVAArgInst(instruction))
            watch_ordering(watcher, instruction, access->address);
        if (lw_map_get(watcher->polls, (uintptr_t)instruction)) {
            LLVMPositionBuilderBefore(watcher->builder, instruction);
            lw_call_notice(watcher, LW_EVENT_LOOK, access->address);
        }
    }
}
