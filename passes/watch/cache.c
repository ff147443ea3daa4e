/* The inline code of --mode=cache: it counts blocks, and deals with most hits in L1d. */
#include "watch/probe.h"

#include "bridge/rewrite.h"
#include "ir/ir.h"
#include "ir/marks.h"
#include "runtime/cache/format.h"

static LLVMValueRef clock_in_view(const lw_watcher *watcher)
{
    return field(watcher, watcher->view, offsetof(lw_cache_view, clock));
}

static void take_clock(const lw_watcher *watcher, LLVMValueRef before)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    LLVMBuildStore(watcher->builder, load(watcher, watcher->unit->word, clock_in_view(watcher)),
                   watcher->clock);
}

static void leave_clock(const lw_watcher *watcher, LLVMValueRef before)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    LLVMValueRef time = load(watcher, watcher->unit->word, watcher->clock);
    LLVMBuildStore(watcher->builder, time, clock_in_view(watcher));
}

void lw_share_clock(lw_watcher *watcher, const lw_value_list *instructions)
{
    LLVMValueRef after = NULL; /* the latest call */
    LW_EACH (next, *instructions) {
        if (lw_ir_is_call(*next) && !lw_ir_intrinsic(*next)) {
            leave_clock(watcher, *next);
            /* Nothing comes between a call and a return, so that it can still be a jump. */
            after =
                lw_ir_is_must_tail(*next) ? LLVMGetNextInstruction(*next) : lw_after_call(*next);
            if (after && !LLVMIsAReturnInst(after))
                take_clock(watcher, after);
        } else if (LLVMIsALandingPadInst(*next)) {
            take_clock(watcher, LLVMGetNextInstruction(*next));
        } else if (LLVMIsAResumeInst(*next) || (LLVMIsAReturnInst(*next) && *next != after)) {
            leave_clock(watcher, *next);
        }
    }
    lw_llvm_promote(&watcher->clock, 1);
}

/* A thread's first view has no counters, and the runtime replaces it on being asked for some. */
static void enter_cache(lw_watcher *watcher, LLVMValueRef before)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMValueRef number = load(watcher, LLVMInt32TypeInContext(unit->context),
                               field(watcher, watcher->state, offsetof(lw_watch_state, number)));
    watcher->view = load_view(watcher, "lw_cache_self");
    LLVMValueRef counters =
        load(watcher, unit->pointer,
             in_view(watcher, offsetof(lw_cache_view, counters), lw_as_word(watcher, number)));
    watcher->counters = or_ask(watcher, before, counters, "lw_cache_enter", watcher->description);
    watcher->view = load_view(watcher, "lw_cache_self");
    LLVMPositionBuilderBefore(watcher->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(watcher->function)));
    watcher->clock = LLVMBuildAlloca(watcher->builder, unit->word, "");
    take_clock(watcher, before);
}

static void call_if(const lw_watcher *watcher, LLVMValueRef before, LLVMValueRef condition,
                    const char *name, LLVMValueRef *arguments, unsigned count)
{
    lw_detour detour = lw_emit_detour(watcher->unit, condition, before);
    lw_emit_runtime_call(watcher->unit, name, NULL, arguments, count);
    lw_emit_rejoin(watcher->unit, detour, NULL, NULL);
}

void lw_probe_block(const lw_watcher *watcher, LLVMValueRef before, bool is_head)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    LLVMValueRef left =
        take_one(watcher, watcher->unit->word,
                 field(watcher, watcher->counters, watcher->block * sizeof(int64_t)));
    if (is_head)
        call_if(watcher, before, compare(watcher, LLVMIntSLT, left, 0), "lw_cache_tick",
                (LLVMValueRef[]){watcher->counters, word(watcher, watcher->block)}, 2);
}

/* For a request of the latest site. */
static LLVMValueRef detail_of(const lw_watcher *watcher, unsigned size)
{
    size_t site = watcher->sites.count - 1;
    uint64_t counts = lw_counts_offset(watcher->block_count, site);
    bool writes = watcher->sites.items[site].kind != LW_WATCH_READ;
    return with_constant(watcher, LLVMAdd,
                         with_constant(watcher, LLVMShl, lw_as_word(watcher, watcher->counters),
                                       LW_REQUEST_COUNTS_SHIFT),
                         counts << LW_REQUEST_COUNTS_SHIFT | (writes ? LW_REQUEST_WRITES : 0) |
                             size);
}

static LLVMValueRef next_time(const lw_watcher *watcher)
{
    return with_constant(watcher, LLVMAdd, load(watcher, watcher->unit->word, watcher->clock),
                         LW_CLOCK_STEP);
}

/* Calls the view's `fetch`, or with one more argument its `range`. */
static void call_fetch(const lw_watcher *watcher, size_t member, LLVMValueRef *arguments,
                       unsigned count)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMTypeRef types[] = {unit->pointer, unit->word, unit->word, unit->word, unit->word};
    LLVMValueRef callee = load(watcher, unit->pointer, field(watcher, watcher->view, member));
    LLVMValueRef call =
        LLVMBuildCall2(watcher->builder, LLVMFunctionType(unit->word, types, count, false), callee,
                       arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
    LLVMBuildStore(watcher->builder, call, watcher->clock);
}

static LLVMValueRef line_of(const lw_watcher *watcher, LLVMValueRef address)
{
    return with_constant(watcher, LLVMLShr, address, LW_LINE_BITS);
}

static LLVMValueRef slot_for(const lw_watcher *watcher, bool writes, LLVMValueRef line)
{
    LLVMTypeRef type = LLVMInt16TypeInContext(watcher->unit->context);
    LLVMValueRef place = with_constant(watcher, LLVMAnd, line, LW_FILTER_SIZE - 1);
    LLVMValueRef moved =
        LLVMBuildInBoundsGEP2(watcher->builder, type, watcher->view, &place, 1, "");
    LLVMValueRef filter = field(watcher, moved, offsetof(lw_cache_view, filters[writes]));
    return lw_as_word(watcher, load(watcher, type, filter));
}

/* The first byte chooses the slot and the last one the line, so an access that crosses fails. */
static void probe_cache(const lw_watcher *watcher, LLVMValueRef before,
                        const lw_probed_access *probe)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMBuilderRef builder = watcher->builder;
    LLVMPositionBuilderBefore(builder, before);
    LLVMValueRef address = lw_as_word(watcher, probe->address), line = line_of(watcher, address);
    LLVMValueRef slot = slot_for(watcher, probe->writes, line), now = next_time(watcher);
    LLVMBuildStore(builder, now, watcher->clock);
    LLVMValueRef held =
        load(watcher, unit->word, in_view(watcher, offsetof(lw_cache_view, lines), slot));
    if (probe->may_cross)
        line = line_of(watcher, with_constant(watcher, LLVMAdd, address, probe->size - 1));
    lw_detour detour =
        lw_emit_detour(unit, LLVMBuildICmp(builder, LLVMIntNE, line, held, ""), before);

    LLVMValueRef arguments[] = {watcher->view, address, detail_of(watcher, probe->size), now};
    call_fetch(watcher, offsetof(lw_cache_view, fetch), arguments, LW_COUNT(arguments));
    slot = lw_emit_rejoin(unit, detour, slot, word(watcher, 0));

    LLVMPositionBuilderBefore(builder, before);
    now = load(watcher, unit->word, watcher->clock);
    LLVMBuildStore(builder, now, in_view(watcher, offsetof(lw_cache_view, times), slot));
}

static void probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                        LLVMValueRef site)
{
    (void)site;
    LLVMValueRef arguments[] = {watcher->view, lw_as_word(watcher, address), detail_of(watcher, 0),
                                next_time(watcher), lw_as_word(watcher, size)};
    call_fetch(watcher, offsetof(lw_cache_view, range), arguments, LW_COUNT(arguments));
}

const lw_probe_methods lw_cache_prober = {enter_cache, probe_cache, probe_range};
