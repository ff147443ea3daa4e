/* The inline code of both modes. runtime/watch/abi.h has what it works on. */
#include "watch/watcher.h"

#include "runtime/cache/format.h"
#include "support/bits.h"

static LLVMValueRef word(const lw_watcher *watcher, uint64_t value)
{
    return lw_emit_word(watcher->unit, value);
}

static LLVMValueRef with_constant(const lw_watcher *watcher, LLVMOpcode operation,
                                  LLVMValueRef value, uint64_t constant)
{
    return LLVMBuildBinOp(watcher->builder, operation, value,
                          LLVMConstInt(LLVMTypeOf(value), constant, false), "");
}

static LLVMValueRef compare(const lw_watcher *watcher, LLVMIntPredicate predicate,
                            LLVMValueRef value, uint64_t constant)
{
    return LLVMBuildICmp(watcher->builder, predicate, value,
                         LLVMConstInt(LLVMTypeOf(value), constant, false), "");
}

static LLVMValueRef field(const lw_watcher *watcher, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef index = word(watcher, offset);
    return LLVMBuildInBoundsGEP2(watcher->builder, watcher->unit->byte, base, &index, 1, "");
}

/* The address of word number `index`, counting from `offset` bytes into the view. */
static LLVMValueRef in_view(const lw_watcher *watcher, uint64_t offset, LLVMValueRef index)
{
    LLVMValueRef moved =
        LLVMBuildInBoundsGEP2(watcher->builder, watcher->unit->word, watcher->view, &index, 1, "");
    return field(watcher, moved, offset);
}

static LLVMValueRef load(const lw_watcher *watcher, LLVMTypeRef type, LLVMValueRef address)
{
    return LLVMBuildLoad2(watcher->builder, type, address, "");
}

/* Returns the new value. */
static LLVMValueRef take_one(const lw_watcher *watcher, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef less = with_constant(watcher, LLVMSub, load(watcher, type, address), 1);
    LLVMBuildStore(watcher->builder, less, address);
    return less;
}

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

static LLVMValueRef load_view(const lw_watcher *watcher, const char *name)
{
    return load(watcher, watcher->unit->pointer, lw_emit_thread_local(watcher->unit, name));
}

/* `found`, or if that is NULL what the runtime's function `name` returns. */
static LLVMValueRef or_ask(const lw_watcher *watcher, LLVMValueRef before, LLVMValueRef found,
                           const char *name, LLVMValueRef argument)
{
    const lw_unit_writer *unit = watcher->unit;
    lw_detour detour = lw_emit_detour(unit, LLVMBuildIsNull(watcher->builder, found, ""), before);
    LLVMValueRef made = lw_emit_runtime_call(unit, name, unit->pointer, &argument, !!argument);
    return lw_emit_rejoin(unit, detour, found, made);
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
}

void lw_probe_entry(lw_watcher *watcher, LLVMValueRef before)
{
    LLVMPositionBuilderBefore(watcher->builder, before);
    if (watcher->mode == LW_MODE_CACHE)
        enter_cache(watcher, before);
    else
        watcher->view = or_ask(watcher, before, load_view(watcher, "lw_sharing_self"),
                               "lw_sharing_enter", NULL);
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

static LLVMValueRef line_of(const lw_watcher *watcher, LLVMValueRef address)
{
    return with_constant(watcher, LLVMLShr, address, LW_LINE_BITS);
}

static LLVMValueRef filter_for(const lw_watcher *watcher, bool writes, LLVMValueRef line)
{
    return in_view(watcher, offsetof(lw_cache_view, filters[writes]),
                   with_constant(watcher, LLVMAnd, line, LW_FILTER_SIZE - 1));
}

static LLVMValueRef load_field(const lw_watcher *watcher, uint64_t offset)
{
    return load(watcher, watcher->unit->word, field(watcher, watcher->view, offset));
}

static void fill_filters(const lw_watcher *watcher, bool writes, LLVMValueRef address)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef line = line_of(watcher, address);
    LLVMBuildStore(builder, line, filter_for(watcher, false, line));
    LLVMBuildStore(builder,
                   writes
                       ? line
                       : LLVMBuildAnd(builder, line,
                                      load_field(watcher, offsetof(lw_cache_view, may_write)), ""),
                   filter_for(watcher, true, line));
}

static void write_enqueue(const lw_watcher *watcher, const lw_probe *probe, LLVMValueRef end)
{
    LLVMBuilderRef builder = watcher->builder;
    LLVMValueRef address = LLVMGetParam(watcher->function, 0),
                 detail = LLVMGetParam(watcher->function, 1);
    fill_filters(watcher, probe->writes, address);
    if (probe->may_cross) {
        LLVMValueRef past =
            LLVMBuildAdd(builder, address, with_constant(watcher, LLVMAnd, detail, UINT8_MAX), "");
        fill_filters(watcher, probe->writes, with_constant(watcher, LLVMSub, past, 1));
    }
    LLVMValueRef count = load_field(watcher, offsetof(lw_cache_view, count));
    LLVMValueRef index = with_constant(
        watcher, LLVMMul, with_constant(watcher, LLVMAnd, count, LW_QUEUE_SIZE - 1), 2);
    LLVMBuildStore(builder, address,
                   in_view(watcher, offsetof(lw_cache_view, queue[0].address), index));
    LLVMBuildStore(builder, detail,
                   in_view(watcher, offsetof(lw_cache_view, queue[0].detail), index));
    count = with_constant(watcher, LLVMAdd, count, 1);
    /* A signal handler that drains the queue must find the request whole. */
    LLVMBuildFence(builder, LLVMAtomicOrderingRelease, true, "");
    LLVMBuildStore(builder, count, field(watcher, watcher->view, offsetof(lw_cache_view, count)));
    call_if(watcher, end,
            LLVMBuildICmp(builder, LLVMIntUGE, count,
                          load_field(watcher, offsetof(lw_cache_view, limit)), ""),
            "lw_cache_drain", NULL, 0);
}

/* A function of the module's own, which saves only the few registers that it uses. */
static LLVMValueRef enqueuer(const lw_watcher *caller, const lw_probe *probe)
{
    static const char *const names[2][2] = {{"linewise.read", "linewise.read.across"},
                                            {"linewise.write", "linewise.write.across"}};
    const lw_unit_writer *unit = caller->unit;
    const char *name = names[probe->writes][probe->may_cross];
    lw_watcher watcher = {unit, unit->builder,
                          .function = LLVMGetNamedFunction(unit->module, name)};
    if (watcher.function)
        return watcher.function;
    LLVMTypeRef parameters[] = {unit->word, unit->word};
    watcher.function = lw_add_helper(
        unit, name, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), parameters, 2, false));
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, watcher.function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMValueRef end = LLVMBuildRetVoid(unit->builder);
    LLVMPositionBuilderBefore(unit->builder, end);
    watcher.view = load_view(&watcher, "lw_cache_self");
    write_enqueue(&watcher, probe, end);
    return watcher.function;
}

/* The first byte chooses the place and the last one the line, so an access that crosses fails. */
static void probe_cache(const lw_watcher *watcher, LLVMValueRef before, const lw_probe *probe)
{
    LLVMValueRef enqueue = enqueuer(watcher, probe);
    LLVMBuilderRef builder = watcher->builder;
    LLVMPositionBuilderBefore(builder, before);
    LLVMValueRef address = lw_as_word(watcher, probe->address), line = line_of(watcher, address);
    LLVMValueRef held =
        load(watcher, watcher->unit->word, filter_for(watcher, probe->writes, line));
    if (probe->may_cross)
        line = line_of(watcher, with_constant(watcher, LLVMAdd, address, probe->size - 1));
    lw_detour detour =
        lw_emit_detour(watcher->unit, LLVMBuildICmp(builder, LLVMIntNE, line, held, ""), before);

    uint64_t counts = lw_counts_offset(watcher->block_count, watcher->sites.count - 1);
    LLVMValueRef detail = with_constant(
        watcher, LLVMAdd,
        with_constant(watcher, LLVMShl, lw_as_word(watcher, watcher->counters),
                      LW_REQUEST_COUNTS_SHIFT),
        counts << LW_REQUEST_COUNTS_SHIFT | (probe->writes ? LW_REQUEST_WRITES : 0) | probe->size);
    lw_emit_call(builder, enqueue, (LLVMValueRef[]){address, detail}, 2);
    lw_emit_rejoin(watcher->unit, detour, NULL, NULL);
}

/* Goes on in a new block, unless `condition` sends control to `rare`. */
static void leave_if(const lw_watcher *watcher, LLVMValueRef condition, LLVMBasicBlockRef rare)
{
    LLVMBasicBlockRef next = LLVMInsertBasicBlockInContext(watcher->unit->context, rare, "");
    lw_llvm_mark_unlikely(LLVMBuildCondBr(watcher->builder, condition, rare, next));
    LLVMPositionBuilderAtEnd(watcher->builder, next);
}

/* An entry is two words, and an index that counts words suits the processor's scaling. */
static LLVMValueRef sharing_entry(const lw_watcher *watcher, const lw_probe *probe,
                                  LLVMValueRef address, LLVMValueRef tag)
{
    LLVMValueRef twice =
        LLVMBuildAdd(watcher->builder, with_constant(watcher, LLVMLShr, address, LW_LINE_BITS - 1),
                     with_constant(watcher, LLVMMul, tag, 2 * LW_TAG_SKEW), "");
    return in_view(watcher, offsetof(lw_sharing_view, entries[probe->writes]),
                   with_constant(watcher, LLVMAnd, twice, 2 * (LW_ENTRIES - 1)));
}

static void probe_sharing(const lw_watcher *watcher, LLVMValueRef before, const lw_probe *probe)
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

void lw_probe_access(const lw_watcher *watcher, LLVMValueRef before, const lw_probe *probe)
{
    (watcher->mode == LW_MODE_CACHE ? probe_cache : probe_sharing)(watcher, before, probe);
}
