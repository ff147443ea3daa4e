/* Calls of the runtime, and the choice between the two modes' inline code. */
#include "watch/probe.h"

LLVMValueRef lw_as_word(const lw_watcher *watcher, LLVMValueRef value)
{
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(watcher->builder, value, watcher->unit->word, "");
    return LLVMBuildIntCast2(watcher->builder, value, watcher->unit->word, false, "");
}

void lw_call_with_range(const lw_watcher *watcher, const char *name, LLVMValueRef address,
                        LLVMValueRef size, LLVMValueRef site)
{
    LLVMValueRef arguments[] = {lw_as_word(watcher, address), lw_as_word(watcher, size), site};
    lw_emit_runtime_call(watcher->unit, name, NULL, arguments, LW_COUNT(arguments));
}

void lw_call_notice(const lw_watcher *watcher, lw_watch_event event, LLVMValueRef object)
{
    LLVMValueRef arguments[] = {
        LLVMConstInt(LLVMInt32TypeInContext(watcher->unit->context), event, false),
        lw_as_word(watcher, object)};
    lw_emit_runtime_call(watcher->unit, "lw_watch_notice", NULL, arguments, LW_COUNT(arguments));
}

static const lw_probe_methods *prober_of(const lw_watcher *watcher)
{
    return watcher->mode == LW_MODE_CACHE ? &lw_cache_prober : &lw_sharing_prober;
}

void lw_probe_entry(lw_watcher *watcher, LLVMValueRef before)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    prober_of(watcher)->enter(watcher, before);
}

void lw_probe_access(const lw_watcher *watcher, LLVMValueRef before, const lw_probed_access *probe)
{
    prober_of(watcher)->access(watcher, before, probe);
}

void lw_probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                    LLVMValueRef site)
{
    prober_of(watcher)->range(watcher, address, size, site);
}
