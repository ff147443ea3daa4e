/* Finds the loops in which a thread polls under a lock: they come round to the lock again with
 * nothing stored, and nothing counted unless they also rest. The thread whose turn has come does
 * not go round at all, so only the code can say that it would have waited. */
#include "ir/ir.h"
#include "watch/watcher.h"

/* What an instruction does, or anything in the function that it calls. */
enum {
    COUNTS = 1,
    RESTS = 2,
    LOCKS = 4,
    UNLOCKS = 8,
    WORKS = 16,
    KNOWN = 32,
};

#define STD "_ZN?(K)St?(3__1)"
#define GUARDS STD "@(10lock_guard|11unique_lock|11scoped_lock|11shared_lock)I*"

/* Where they have not been inlined, the C++ library's functions store to their objects. */
static const struct habit {
    const char *pattern;
    unsigned deeds;
} habits[] = {
    {"@(@(sched|pthread|thrd)_yield|?(u|nano|clock_nano|thrd_)sleep|select|poll)", RESTS},
    {"@(time|clock_gettime|gettimeofday|__errno_location|llvm.x86.sse2.pause)", RESTS},
    {STD "@(11this_thread|6chrono)*", RESTS},
    {GUARDS "@(C[12]|4lock)*", LOCKS},
    {GUARDS "@(D[12]|6unlock)*", UNLOCKS},
};

typedef struct finder {
    lw_watcher *watcher;
    lw_map deeds;  /* by function */
    lw_map marked; /* functions whose loads are polls */
} finder;

/* The places that a search has still to go on from. Each has what was done on the way there. */
typedef struct step {
    LLVMValueRef next;
    unsigned deeds;
} step;

typedef struct search {
    LW_VECTOR(step) steps;
    lw_map visited; /* by block: a bit for each set of deeds */
} search;

static unsigned deeds_of(finder *find, LLVMValueRef instruction);

static bool is_local(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(lw_base_of(address));
}

static LLVMValueRef body_called(LLVMValueRef instruction)
{
    LLVMValueRef callee =
        lw_ir_is_call(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

/* Blocks that report a failure and never return do not count. */
static unsigned deeds_in(finder *find, LLVMValueRef function)
{
    unsigned deeds = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        if (!LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at && !(deeds & WORKS);
                 at = LLVMGetNextInstruction(at))
                deeds |= deeds_of(find, at);
    return deeds;
}

static unsigned deeds_by_name(finder *find, LLVMValueRef call)
{
    if (lw_causes(find->watcher, call, LW_EVENT_LOCKED) ||
        lw_causes(find->watcher, call, LW_EVENT_READ_LOCKED))
        return LOCKS;
    if (lw_causes(find->watcher, call, LW_EVENT_UNLOCK))
        return UNLOCKS;
    for (size_t i = 0; i < LW_COUNT(habits); i++)
        if (lw_calls(call, habits[i].pattern))
            return habits[i].deeds;
    return 0;
}

static unsigned deeds_of_call(finder *find, LLVMValueRef call)
{
    uint64_t key = (uintptr_t)LLVMGetCalledValue(call);
    if (!lw_map_get(&find->deeds, key)) {
        *lw_map_at(&find->deeds, key) = KNOWN | WORKS; /* if it is recursive */
        unsigned deeds = deeds_by_name(find, call);
        if (!deeds && body_called(call))
            deeds = deeds_in(find, body_called(call));
        else if (!deeds && !lw_ir_intrinsic(call))
            deeds = LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ? RESTS : WORKS;
        *lw_map_at(&find->deeds, key) = KNOWN | deeds;
    }
    return (unsigned)lw_map_get(&find->deeds, key) & ~KNOWN;
}

static bool is_counted(LLVMValueRef sum)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(sum);
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(sum); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == sum))
            return true;
    }
    return false;
}

static unsigned deeds_of(finder *find, LLVMValueRef instruction)
{
    lw_ir_access accesses[LW_MAX_ACCESSES];
    unsigned count = lw_ir_accesses(find->watcher->unit->layout, instruction, accesses);
    for (const lw_ir_access *access = accesses; access < accesses + count; access++)
        if (access->kind != LW_EMBED_READ && !is_local(access->address))
            return WORKS;
    if (lw_ir_is_call(instruction))
        return deeds_of_call(find, instruction);
    return is_counted(instruction) ? COUNTS : 0;
}

static void go_past(search *onward, LLVMValueRef instruction, unsigned deeds)
{
    if (!LLVMIsATerminatorInst(instruction)) {
        LW_PUSH(onward->steps, {LLVMGetNextInstruction(instruction), deeds});
        return;
    }
    for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(instruction, i);
        uint64_t *visited = lw_map_at(&onward->visited, (uintptr_t)block);
        if (!(*visited >> deeds & 1))
            LW_PUSH(onward->steps, {LLVMGetFirstInstruction(block), deeds});
        *visited |= UINT64_C(1) << deeds;
    }
}

static void end_search(search *onward)
{
    free(onward->steps.items);
    lw_map_free(&onward->visited);
}

/* Whether a thread can get from one lock to another, or the same again, by merely waiting. */
static bool waits_for(finder *find, LLVMValueRef from, const lw_map *goals)
{
    search onward = {0};
    bool is_found = false;
    go_past(&onward, from, deeds_of(find, from) & (COUNTS | RESTS));
    while (onward.steps.count && !is_found) {
        step at = onward.steps.items[--onward.steps.count];
        is_found =
            at.deeds != COUNTS && (goals ? lw_map_get(goals, (uintptr_t)at.next) : at.next == from);
        unsigned deeds = deeds_of(find, at.next);
        if (!(deeds & WORKS))
            go_past(&onward, at.next, at.deeds | (deeds & (COUNTS | RESTS)));
    }
    end_search(&onward);
    return is_found;
}

static void mark_loads(finder *find, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) && !is_local(LLVMGetOperand(instruction, 0)))
        *lw_map_at(find->watcher->polls, (uintptr_t)instruction) = true;
    LLVMValueRef callee = body_called(instruction);
    if (!callee || deeds_by_name(find, instruction) || deeds_of(find, instruction) & WORKS ||
        (*lw_map_at(&find->marked, (uintptr_t)callee))++)
        return;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(callee); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            mark_loads(find, at);
}

static void mark_section(finder *find, LLVMValueRef lock)
{
    search onward = {0};
    LW_PUSH(onward.steps, {.next = lock});
    while (onward.steps.count) {
        LLVMValueRef at = onward.steps.items[--onward.steps.count].next;
        mark_loads(find, at);
        if (!(deeds_of(find, at) & (UNLOCKS | WORKS)))
            go_past(&onward, at, 0);
    }
    end_search(&onward);
}

/* The first look often has a lock of its own, before the loop. */
static void find_in(finder *find, LLVMValueRef function)
{
    lw_value_list locks = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (lw_ir_is_call(at) && (deeds_of(find, at) & (LOCKS | WORKS)) == LOCKS)
                LW_PUSH(locks, at);
    lw_map in_loops = {0};
    LW_EACH (lock, locks)
        if (waits_for(find, *lock, NULL))
            *lw_map_at(&in_loops, (uintptr_t)*lock) = true;
    LW_EACH (lock, locks)
        if (in_loops.count && waits_for(find, *lock, &in_loops))
            mark_section(find, *lock);
    lw_map_free(&in_loops);
    free((void *)locks.items);
}

void lw_find_polls(lw_watcher *watcher, const lw_value_list *functions)
{
    finder find = {.watcher = watcher};
    LW_EACH (function, *functions)
        find_in(&find, *function);
    lw_map_free(&find.deeds);
    lw_map_free(&find.marked);
}
