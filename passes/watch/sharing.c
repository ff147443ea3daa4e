/* The inline code of --mode=sharing: it adds an access to its line's entry in the thread's table.
 */
#include "watch/probe.h"

#include "support/bits.h"

static void enter_sharing(lw_watcher *watcher, LLVMValueRef before)
{
    watcher->view =
        or_ask(watcher, before, load_view(watcher, "lw_sharing_self"), "lw_sharing_enter", NULL);
}

/* Goes on in a new block, unless `condition` sends control to `rare`. */
static void leave_if(const lw_watcher *watcher, LLVMValueRef condition, LLVMBasicBlockRef rare)
{
    LLVMBasicBlockRef next = LLVMInsertBasicBlockInContext(watcher->unit->context, rare, "");
    lw_llvm_mark_unlikely(LLVMBuildCondBr(watcher->builder, condition, rare, next));
    LLVMPositionBuilderAtEnd(watcher->builder, next);
}

/* An entry is two words, and an index that counts words suits the processor's scaling. */
static LLVMValueRef sharing_entry(const lw_watcher *watcher, const lw_probed_access *probe,
                                  LLVMValueRef address, LLVMValueRef tag)
{
    LLVMValueRef twice =
        LLVMBuildAdd(watcher->builder, with_constant(watcher, LLVMLShr, address, LW_LINE_BITS - 1),
                     with_constant(watcher, LLVMMul, tag, 2 * LW_TAG_SKEW), "");
    return in_view(watcher, offsetof(lw_sharing_view, entries[probe->writes]),
                   with_constant(watcher, LLVMAnd, twice, 2 * (LW_ENTRIES - 1)));
}

static void probe_sharing(const lw_watcher *watcher, LLVMValueRef before,
                          const lw_probed_access *probe)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    LLVMValueRef address = lw_as_word(watcher, probe->address);
    const lw_unit_writer *unit = watcher->unit;
    LLVMBuilderRef builder = watcher->builder;
    LLVMTypeRef half = LLVMInt32TypeInContext(unit->context);
    LLVMBasicBlockRef start = LLVMGetInstructionParent(before), rest = lw_llvm_split_before(before);
    LLVMBasicBlockRef rare = LLVMInsertBasicBlockInContext(unit->context, rest, "");
    LLVMPositionBuilderAtEnd(builder, rare);
    lw_emit_runtime_call(unit, "lw_sharing_access", NULL, (LLVMValueRef[]){address, probe->site},
                         2);
    LLVMBuildBr(builder, rest);

    LLVMPositionBuilderAtEnd(builder, start);
    if (probe->may_cross)
        leave_if(watcher,
                 compare(watcher, LLVMIntUGT,
                         with_constant(watcher, LLVMAnd, address, LW_LINE_SIZE - 1),
                         LW_LINE_SIZE - probe->size),
                 rare);
    LLVMValueRef tag = with_constant(watcher, LLVMLShr, address, LW_TAG_SHIFT);
    LLVMValueRef entry = sharing_entry(watcher, probe, address, tag);
    LLVMValueRef held = load(watcher, half, field(watcher, entry, offsetof(lw_sharing_entry, tag)));
    leave_if(watcher,
             LLVMBuildICmp(builder, LLVMIntNE, held, LLVMBuildTrunc(builder, tag, half, ""), ""),
             rare);

    LLVMValueRef bytes =
        LLVMBuildShl(builder, word(watcher, lw_mask(probe->size)),
                     with_constant(watcher, LLVMAnd, address, LW_LINE_SIZE - 1), "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, load(watcher, unit->word, entry), bytes, ""),
                   entry);
    LLVMValueRef left =
        take_one(watcher, half, field(watcher, entry, offsetof(lw_sharing_entry, budget)));
    lw_llvm_mark_unlikely(
        LLVMBuildCondBr(builder, compare(watcher, LLVMIntSLT, left, 0), rare, rest));
}

static void probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                        LLVMValueRef site)
{
    lw_call_with_range(watcher, "lw_sharing_range", address, size, site);
}

const lw_probe_methods lw_sharing_prober = {enter_sharing, probe_sharing, probe_range};
