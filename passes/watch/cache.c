/* The inline code of --mode=cache: it counts blocks, and queues what the filters let through. */
#include "watch/probe.h"

#include "runtime/cache/format.h"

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

static void write_enqueue(const lw_watcher *watcher, const lw_probed_access *probe,
                          LLVMValueRef end)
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
static LLVMValueRef enqueuer(const lw_watcher *caller, const lw_probed_access *probe)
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

/* The first byte chooses the place and the last one the line, so an access that crosses fails. */
static void probe_cache(const lw_watcher *watcher, LLVMValueRef before,
                        const lw_probed_access *probe)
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

    lw_emit_call(builder, enqueue, (LLVMValueRef[]){address, detail_of(watcher, probe->size)}, 2);
    lw_emit_rejoin(watcher->unit, detour, NULL, NULL);
}

static void probe_range(const lw_watcher *watcher, LLVMValueRef address, LLVMValueRef size,
                        LLVMValueRef site)
{
    (void)site;
    lw_call_with_range(watcher, "lw_cache_range", address, size, detail_of(watcher, 0));
}

const lw_probe_methods lw_cache_prober = {enter_cache, probe_cache, probe_range};
