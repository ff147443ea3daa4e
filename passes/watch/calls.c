/* What library functions do that cannot be seen inside them: wait for threads, and touch memory.
 * Watching the calls needs no interposition, so it works in static programs too. */
#include "watch/watcher.h"

#include <fnmatch.h>

/* Where an event's object comes from, other than an operand. */
enum {
    NOTHING = -1,
    BEHIND_FIRST = -2, /* the word that the first operand points at */
};

static const struct waiting {
    const char *pattern;
    lw_watch_event before, after;
    int object;
} waitings[] = {
    {"pthread_create", LW_EVENT_SPAWN, LW_EVENT_SPAWNED, BEHIND_FIRST},
    {"thrd_create", LW_EVENT_SPAWN, LW_EVENT_SPAWNED, BEHIND_FIRST},
    {"_ZNSt6thread15_M_start_thread*", LW_EVENT_SPAWN, LW_EVENT_SPAWNED, BEHIND_FIRST},
    {"pthread_@(join|tryjoin_np|timedjoin_np|clockjoin_np)", LW_EVENT_JOIN, LW_EVENT_JOINED, 0},
    {"thrd_join", LW_EVENT_JOIN, LW_EVENT_JOINED, 0},
    {"_ZNSt?(3__1)6thread4joinEv", LW_EVENT_JOIN, LW_EVENT_JOINED, BEHIND_FIRST},

    {"pthread_barrier_wait", LW_EVENT_ARRIVE, LW_EVENT_PASSED, 0},
    {"__kmpc_@(barrier|cancel_barrier|end_reduce|copyprivate)", LW_EVENT_ARRIVE, LW_EVENT_PASSED,
     NOTHING},
    {"__kmpc_fork_call", LW_EVENT_FORK, LW_EVENT_FORKED, 2},

    {"@(pthread_cond|cnd)_?(timed|clock)wait", LW_EVENT_WAIT, LW_EVENT_WOKE, 0},
    {"_ZNSt?(3__1)18condition_variable@(4wait|15__do_timed_wait)ER*", LW_EVENT_WAIT, LW_EVENT_WOKE,
     0},
    /* Those with a predicate, where they have not been inlined. */
    {"_ZNSt?(3__1)18condition_variable@(4wait|8wait_for|10wait_until)I*", LW_EVENT_MAY_WAIT,
     LW_EVENT_NONE, 0},
    {"@(pthread_cond|cnd)_signal", LW_EVENT_SIGNAL, LW_EVENT_NONE, 0},
    {"_ZNSt?(3__1)18condition_variable10notify_oneEv", LW_EVENT_SIGNAL, LW_EVENT_NONE, 0},
    {"@(pthread_cond|cnd)_broadcast", LW_EVENT_BROADCAST, LW_EVENT_NONE, 0},
    {"_ZNSt?(3__1)18condition_variable10notify_allEv", LW_EVENT_BROADCAST, LW_EVENT_NONE, 0},
    {"sem_post", LW_EVENT_POST, LW_EVENT_NONE, 0},
    {"sem_?(try|timed|clock)wait", LW_EVENT_NONE, LW_EVENT_TOOK, 0},

    {"@(pthread_mutex|pthread_spin|mtx)_?(try|timed|clock)lock", LW_EVENT_NONE, LW_EVENT_LOCKED, 0},
    {"pthread_rwlock_?(try|timed|clock)wrlock", LW_EVENT_NONE, LW_EVENT_LOCKED, 0},
    {"pthread_rwlock_?(try|timed|clock)rdlock", LW_EVENT_NONE, LW_EVENT_READ_LOCKED, 0},
    {"@(pthread_mutex|pthread_spin|pthread_rwlock|mtx)_unlock", LW_EVENT_UNLOCK, LW_EVENT_NONE, 0},
    {"_ZNSt3__15mutex4lockEv", LW_EVENT_NONE, LW_EVENT_LOCKED, 0},
    {"_ZNSt3__15mutex6unlockEv", LW_EVENT_UNLOCK, LW_EVENT_NONE, 0},
    {"omp_set_lock", LW_EVENT_NONE, LW_EVENT_LOCKED, 0},
    {"omp_unset_lock", LW_EVENT_UNLOCK, LW_EVENT_NONE, 0},
    {"__kmpc_critical?(_with_hint)", LW_EVENT_NONE, LW_EVENT_LOCKED, 2},
    {"__kmpc_end_critical", LW_EVENT_UNLOCK, LW_EVENT_NONE, 2},
    {"__kmpc_ordered", LW_EVENT_NONE, LW_EVENT_LOCKED, NOTHING},
    {"__kmpc_end_ordered", LW_EVENT_UNLOCK, LW_EVENT_NONE, NOTHING},
};

/* These can come back without what they wait for, and then return something other than 0. */
#define MAY_GIVE_UP "@(*join*|sem_*wait|*_@(try|timed|clock)*lock)"

/* Where a length comes from, other than an operand. */
enum {
    STRING = -1,     /* up to the zero that ends it after the call */
    FIRST_BYTE = -2, /* how much more is read depends on the data */
    LOCK_WORD = -3,
};

#define FREES "@(free|realloc|reallocarray|_Zd[la]Pv*)"
#define COPIES "?(__)mem@(cpy|move|pcpy)?(_chk)"
#define COMPARES "@(memcmp|bcmp|str?(n)?(case)cmp|strcoll)"

/* A function has a row for each buffer. */
static const struct touching {
    const char *pattern;
    lw_watch_kind kind;
    int address, length;
} touchings[] = {
    {COPIES, LW_WATCH_READ, 1, 2},
    {COPIES, LW_WATCH_WRITE, 0, 2},
    {"?(__)memset?(_chk)", LW_WATCH_WRITE, 0, 2},
    {"?(explicit_)bzero", LW_WATCH_WRITE, 0, 1},
    {"?(__)st[rp]ncpy?(_chk)", LW_WATCH_READ, 1, FIRST_BYTE},
    {"?(__)st[rp]ncpy?(_chk)", LW_WATCH_WRITE, 0, 2},
    {"?(__)st@(rcpy|pcpy|rcat)?(_chk)", LW_WATCH_READ, 1, STRING},
    {"?(__)@(strcpy|stpcpy|strcat|sprintf)?(_chk)", LW_WATCH_WRITE, 0, STRING},
    {"str@(len|dup|rchr)", LW_WATCH_READ, 0, STRING},
    {"@(memchr|strchr|strstr|strnlen)", LW_WATCH_READ, 0, FIRST_BYTE},
    {COMPARES, LW_WATCH_READ, 0, FIRST_BYTE},
    {COMPARES, LW_WATCH_READ, 1, FIRST_BYTE},
    {"@(pthread_mutex|pthread_spin|pthread_rwlock|mtx)_*lock", LW_WATCH_UPDATE, 0, LOCK_WORD},
    {"_ZNSt3__15mutex@(4lock|6unlock)Ev", LW_WATCH_UPDATE, 0, LOCK_WORD},
};

const char *lw_callee_name(LLVMValueRef instruction)
{
    LLVMValueRef callee = lw_ir_is_call(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    return callee && LLVMIsAGlobalValue(callee) ? lw_ir_name_of(callee) : "";
}

bool lw_calls(LLVMValueRef call, const char *pattern)
{
    return fnmatch(pattern, lw_callee_name(call), FNM_EXTMATCH) == 0;
}

/* A function of the program's own can have a library's name and other parameters. */
static LLVMValueRef operand(LLVMValueRef call, int index)
{
    if (index < 0 || (unsigned)index >= LLVMGetNumArgOperands(call))
        return NULL;
    LLVMValueRef value = LLVMGetOperand(call, index);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMPointerTypeKind || kind == LLVMIntegerTypeKind ? value : NULL;
}

bool lw_is_parallel_region(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (lw_calls(LLVMGetUser(use), "__kmpc_fork_call"))
            return true;
    return false;
}

static void notice(const lw_watcher *watcher, LLVMValueRef call, LLVMValueRef before,
                   lw_watch_event event, int source)
{
    LLVMValueRef object = source == NOTHING ? lw_emit_word(watcher->unit, 0)
                                            : operand(call, source == BEHIND_FIRST ? 0 : source);
    if (!before || !object || event == LW_EVENT_NONE)
        return;
    LLVMPositionBuilderBefore(watcher->builder, before);
    if (source == BEHIND_FIRST && LLVMTypeOf(object) == watcher->unit->pointer)
        object = LLVMBuildLoad2(watcher->builder, watcher->unit->word, object, "");
    if (before == call || !lw_calls(call, MAY_GIVE_UP) ||
        LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMIntegerTypeKind) {
        lw_call_notice(watcher, event, object);
        return;
    }
    lw_detour success =
        lw_emit_detour(watcher->unit, LLVMBuildIsNull(watcher->builder, call, ""), before);
    lw_call_notice(watcher, event, object);
    lw_emit_rejoin(watcher->unit, success, NULL, NULL);
}

static void touch(lw_watcher *watcher, LLVMValueRef call, LLVMValueRef after,
                  const struct touching *row)
{
    LLVMValueRef address = operand(call, row->address), length = operand(call, row->length);
    if (!address || LLVMTypeOf(address) != watcher->unit->pointer ||
        (row->length >= 0 && !length) || (row->length == STRING && !after))
        return;
    unsigned size = row->length == FIRST_BYTE;
    LLVMValueRef site = lw_access_site(watcher, call, row->kind, address, size);
    if (size) {
        lw_probe_access(watcher, call, &(lw_probed_access){address, site, .size = size});
        return;
    }
    LLVMPositionBuilderBefore(watcher->builder, row->length == STRING ? after : call);
    if (row->length == STRING)
        length = lw_emit_runtime_call(watcher->unit, "lw_watch_string_size", watcher->unit->word,
                                      &address, 1);
    else if (row->length == LOCK_WORD)
        length = lw_emit_word(watcher->unit, sizeof(int));
    lw_probe_range(watcher, address, length, site);
}

/* Matching every pattern at every call would be slow, so each callee is tried once. */
bool lw_is_known_call(const lw_watcher *watcher, LLVMValueRef call)
{
    if (!*lw_callee_name(call))
        return false;
    uint64_t *answer = lw_map_at(watcher->callees, (uintptr_t)LLVMGetCalledValue(call));
    if (!*answer) {
        bool matches = lw_calls(call, FREES);
        for (size_t i = 0; i < LW_COUNT(waitings) && !matches; i++)
            matches = lw_calls(call, waitings[i].pattern);
        for (size_t i = 0; i < LW_COUNT(touchings) && !matches; i++)
            matches = lw_calls(call, touchings[i].pattern);
        *answer = 1 + matches;
    }
    return *answer - 1;
}

bool lw_causes(const lw_watcher *watcher, LLVMValueRef instruction, lw_watch_event event)
{
    if (!lw_is_known_call(watcher, instruction))
        return false;
    for (const struct waiting *row = waitings; row < waitings + LW_COUNT(waitings); row++)
        if ((row->before == event || row->after == event) && lw_calls(instruction, row->pattern))
            return true;
    return false;
}

void lw_watch_call(lw_watcher *watcher, LLVMValueRef call)
{
    if (!lw_is_known_call(watcher, call))
        return;
    LLVMValueRef after = lw_after_call(call);
    if (lw_calls(call, FREES) && operand(call, 0))
        lw_watch_free(watcher, call, operand(call, 0));
    for (const struct touching *row = touchings; row < touchings + LW_COUNT(touchings); row++)
        if (lw_calls(call, row->pattern))
            touch(watcher, call, after, row);
    for (const struct waiting *row = waitings; row < waitings + LW_COUNT(waitings); row++) {
        if (lw_calls(call, row->pattern)) {
            notice(watcher, call, call, row->before, row->object);
            notice(watcher, call, after, row->after, row->object);
            if (row->before == LW_EVENT_WAIT && operand(call, row->object))
                lw_announce_wait(watcher, call, operand(call, row->object));
        }
    }
}
