/* What each mode's inline code offers, and the small pieces that both are made of. They work on
 * runtime/watch/abi.h. Private to this folder. */
#ifndef LINEWISE_WATCH_PROBE_H
#define LINEWISE_WATCH_PROBE_H

#include "watch/watcher.h"

/* As lw_probe_entry(), lw_probe_access() and lw_probe_range(). */
typedef struct lw_probe_methods {
    void (*enter)(lw_watcher *watcher, LLVMValueRef before);
    void (*access)(const lw_watcher *watcher, LLVMValueRef before, const lw_probed_access *probe);
    void (*range)(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                  LLVMValueRef site);
} lw_probe_methods;

extern const lw_probe_methods lw_cache_prober, lw_sharing_prober;

static inline LLVMValueRef word(const lw_watcher *watcher, uint64_t value)
{
    return lw_emit_word(watcher->unit, value);
}

static inline LLVMValueRef with_constant(const lw_watcher *watcher, LLVMOpcode operation,
                                         LLVMValueRef value, uint64_t constant)
{
    return LLVMBuildBinOp(watcher->builder, operation, value,
                          LLVMConstInt(LLVMTypeOf(value), constant, false), "");
}

static inline LLVMValueRef compare(const lw_watcher *watcher, LLVMIntPredicate predicate,
                                   LLVMValueRef value, uint64_t constant)
{
    return LLVMBuildICmp(watcher->builder, predicate, value,
                         LLVMConstInt(LLVMTypeOf(value), constant, false), "");
}

static inline LLVMValueRef field(const lw_watcher *watcher, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef index = word(watcher, offset);
    return LLVMBuildInBoundsGEP2(watcher->builder, watcher->unit->byte, base, &index, 1, "");
}

/* The address of word number `index`, counting from `offset` bytes into the view. */
static inline LLVMValueRef in_view(const lw_watcher *watcher, uint64_t offset, LLVMValueRef index)
{
    LLVMValueRef moved =
        LLVMBuildInBoundsGEP2(watcher->builder, watcher->unit->word, watcher->view, &index, 1, "");
    return field(watcher, moved, offset);
}

static inline LLVMValueRef load(const lw_watcher *watcher, LLVMTypeRef type, LLVMValueRef address)
{
    return LLVMBuildLoad2(watcher->builder, type, address, "");
}

/* Returns the new value. */
static inline LLVMValueRef take_one(const lw_watcher *watcher, LLVMTypeRef type,
                                    LLVMValueRef address)
{
    LLVMValueRef less = with_constant(watcher, LLVMSub, load(watcher, type, address), 1);
    LLVMBuildStore(watcher->builder, less, address);
    return less;
}

static inline LLVMValueRef load_view(const lw_watcher *watcher, const char *name)
{
    return load(watcher, watcher->unit->pointer, lw_emit_thread_local(watcher->unit, name));
}

/* `found`, or if that is NULL what the runtime's function `name` returns. */
static inline LLVMValueRef or_ask(const lw_watcher *watcher, LLVMValueRef before,
                                  LLVMValueRef found, const char *name, LLVMValueRef argument)
{
    const lw_unit_writer *unit = watcher->unit;
    lw_detour detour = lw_emit_detour(unit, LLVMBuildIsNull(watcher->builder, found, ""), before);
    LLVMValueRef made = lw_emit_runtime_call(unit, name, unit->pointer, &argument, !!argument);
    return lw_emit_rejoin(unit, detour, found, made);
}

#endif
