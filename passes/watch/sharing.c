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
static LLVMValueRef index_for(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef tag)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef halves = with_constant(watcher, LLVMLShr, address, LW_LINE_BITS - 1);
    LLVMValueRef twice = LLVMBuildAdd(builder, LLVMBuildTrunc(builder, halves, LLVMTypeOf(tag), ""),
                                      with_constant(watcher, LLVMMul, tag, 2 * LW_TAG_SKEW), "");
    LLVMValueRef last = load(watcher, LLVMTypeOf(tag),
                             field(watcher, watcher->view, offsetof(lw_sharing_view, last_word)));
    return lw_as_word(watcher, LLVMBuildAnd(builder, twice, last, ""));
}

static LLVMValueRef in_entry(const lw_watcher *watcher, const lw_probed_access *probe,
                             LLVMValueRef index, uint64_t offset)
{
    return in_view(watcher, offsetof(lw_sharing_view, entries[probe->writes]) + offset, index);
}

static LLVMValueRef offset_in_line(const lw_watcher *watcher, LLVMValueRef address)
{
    return with_constant(watcher, LLVMAnd, address, LW_LINE_SIZE - 1);
}

/* Returns whether the budget is spent. */
static LLVMValueRef add_access(const lw_watcher *watcher, const lw_probed_access *probe,
                               LLVMValueRef index, LLVMValueRef address)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef bytes = LLVMBuildShl(builder, word(watcher, lw_mask(probe->size)),
                                      offset_in_line(watcher, address), "");
    LLVMValueRef seen = in_entry(watcher, probe, index, offsetof(lw_sharing_entry, bytes));
    LLVMBuildStore(builder,
                   LLVMBuildOr(builder, load(watcher, watcher->unit->word, seen), bytes, ""), seen);
    LLVMValueRef left =
        take_one(watcher, LLVMInt16TypeInContext(watcher->unit->context),
                 in_entry(watcher, probe, index, offsetof(lw_sharing_entry, budget)));
    return compare(watcher, LLVMIntSLT, left, 0);
}

static const char *handler_of(const lw_probed_access *probe)
{
    if (probe->may_cross)
        return "lw_sharing_unaligned";
    return probe->writes ? "lw_sharing_write" : "lw_sharing_read";
}

static void probe_sharing(const lw_watcher *watcher, LLVMValueRef before,
                          const lw_probed_access *probe)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMPositionBuilderBefore(builder, before);
    LLVMValueRef address = lw_as_word(watcher, probe->address);
    const lw_unit_writer *unit = watcher->unit;
    LLVMBasicBlockRef start = LLVMGetInstructionParent(before), rest = lw_llvm_split_before(before);
    LLVMBasicBlockRef rare = LLVMInsertBasicBlockInContext(unit->context, rest, "");
    LLVMPositionBuilderAtEnd(builder, rare);
    lw_emit_runtime_call(unit, handler_of(probe), NULL, (LLVMValueRef[]){address, probe->site}, 2);
    LLVMBuildBr(builder, rest);

    LLVMPositionBuilderAtEnd(builder, start);
    if (probe->may_cross)
        leave_if(watcher,
                 compare(watcher, LLVMIntUGT, offset_in_line(watcher, address),
                         LW_LINE_SIZE - probe->size),
                 rare);
    LLVMTypeRef half = LLVMInt32TypeInContext(unit->context);
    LLVMValueRef tag =
        LLVMBuildTrunc(builder, with_constant(watcher, LLVMLShr, address, LW_TAG_SHIFT), half, "");
    LLVMValueRef index = index_for(watcher, address, tag);
    LLVMValueRef held =
        load(watcher, half, in_entry(watcher, probe, index, offsetof(lw_sharing_entry, tag)));
    leave_if(watcher, LLVMBuildICmp(builder, LLVMIntNE, held, tag, ""), rare);
    lw_llvm_mark_unlikely(
        LLVMBuildCondBr(builder, add_access(watcher, probe, index, address), rare, rest));
}

static void probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                        LLVMValueRef site)
{
    lw_call_with_range(watcher, "lw_sharing_range", address, size, site);
}

const lw_probe_methods lw_sharing_prober = {enter_sharing, probe_sharing, probe_range};
