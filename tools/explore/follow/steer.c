/* Where a state says more than a witness does, and where it says less. */
#include "explore/follow/steer.h"

#include <inttypes.h>

static uint64_t witness_value(lw_run *run, lw_value value)
{
    return (value.part ? lw_path_value(run->space.path, value.part) : 0) + value.constant;
}

static lw_memory_rights rights_at(const lw_run *run, uint64_t address)
{
    const lw_real *real = run->state->real;
    return real->rights(real->context, address);
}

bool lw_is_real_pointer(lw_run *run, lw_term *address)
{
    return run->state && !run->trial &&
           rights_at(run, lw_path_value(run->space.path, address)).is_readable;
}

static bool is_from_outside(lw_term *term)
{
    return term->op == LW_OP_SYMBOL &&
           (term->symbol->kind == LW_SYMBOL_FRESH || term->symbol->kind == LW_SYMBOL_RESULT);
}

/* The process runs what a guide stubs, so its system calls would be other ones. */
void lw_note_fresh(lw_run *run, lw_term *symbol)
{
    if (run->state && run->following && !run->state->change_count &&
        !run->library->guidance->stubs.count && strcmp(symbol->symbol->name, "syscall") == 0)
        *lw_map_at(run->state->real->outside, symbol->hash) = run->at.system_calls;
}

bool lw_heed(lw_run *run, lw_term *condition, bool is_fork)
{
    if (!run->state || !run->following)
        return true;
    if (run->at.fresh_count) {
        lw_walk_from(&run->heeded, condition);
        uint64_t value;
        LW_EACH (term, run->heeded.order)
            if (is_from_outside(*term) && !lw_state_value(run->state, *term, 0, &value))
                return lw_end_path(run, LW_END_UNFORESEEN, (*term)->symbol->name);
    }
    lw_lead *lead = run->task->lead;
    return !lead->heed || lead->heed(lead, run, condition, is_fork);
}

static bool crash(lw_run *run, const char *deed, uint64_t address)
{
    return lw_end_path(
        run, LW_END_CRASH,
        lw_arena_format(&run->outcome->arena, "it cannot %s %#" PRIx64, deed, address));
}

bool lw_check_memory(lw_run *run, lw_value address, uint64_t size, bool writes)
{
    if (!run->state || !run->following)
        return true;
    uint64_t first = witness_value(run, address);
    const uint64_t ends[] = {first, first + size - 1};
    for (size_t i = 0; i < LW_COUNT(ends); i++) {
        lw_memory_rights rights = rights_at(run, ends[i]);
        if (writes ? !rights.is_writable : !rights.is_readable)
            return crash(run, writes ? "write to" : "read", ends[i]);
    }
    return true;
}

/* How far the stack pointer is above where it was on entry. */
static int64_t stack_height(lw_run *run)
{
    lw_value stack = run->slots.items[run->program->convention->stack];
    return (int64_t)(witness_value(run, stack) -
                     lw_path_value(run->space.path, run->stack_pointer));
}

bool lw_check_frame(lw_run *run)
{
    return stack_height(run) <= 0 || lw_end_path(run, LW_END_LEFT, NULL);
}

/* After a caught exception, the stack pointer is what the unwinder has computed. */
static bool is_return(lw_run *run, uint64_t address)
{
    return stack_height(run) == sizeof address &&
           address == lw_path_value(run->space.path, run->return_address);
}

lw_answer lw_decide_equal(lw_run *run, lw_term *a, lw_term *b)
{
    size_t open_forks = run->outcome->rest.forks.count;
    lw_answer answer = lw_decide(run, lw_eq(run->terms, a, b));
    run->outcome->rest.forks.count = open_forks;
    return answer;
}

/* A pointer into a global, such as a pool, stays free to be any of its elements. */
bool lw_fix_distance(lw_run *run, const lw_area *a, const lw_area *b)
{
    if (!run->state || !run->following || a->kind == LW_AREA_REGION || b->kind == LW_AREA_REGION)
        return true;
    uint64_t distance = lw_path_value(run->space.path, lw_sub(run->terms, a->base, b->base));
    lw_term *there = lw_binary_const(run->terms, LW_OP_ADD, b->base, distance);
    return lw_decide_equal(run, a->base, there) != LW_NO_RESULT;
}

/* The code of the program that is at an address of the process, or NULL. */
static const lw_global *code_at(lw_run *run, uint64_t address, int64_t *offset)
{
    for (uint32_t i = 0; i < run->program->regions.count; i++) {
        uint64_t start = run->state->real->regions[i];
        *offset = (int64_t)(address - start);
        const lw_global *global = start || run->program->regions.items[i].fixed
                                      ? lw_library_global(run->library, i, *offset)
                                      : NULL;
        if (global && global->kind == LW_GLOBAL_CODE)
            return global;
    }
    return NULL;
}

static bool end_outside_program(lw_run *run, uint64_t address)
{
    lw_memory_rights rights = rights_at(run, address);
    if (!rights.is_executable)
        return crash(run, "run", address);
    return lw_end_path(run, LW_END_MISSING_CODE,
                       lw_arena_format(&run->outcome->arena, "code in %s",
                                       rights.name[0] ? rights.name : "anonymous memory"));
}

static bool fix_as(lw_run *run, lw_value *target, lw_term *fixed)
{
    lw_answer answer = lw_decide_equal(run, lw_value_term(run->terms, *target, 64), fixed);
    if (answer == LW_YES)
        *target = lw_value_of(fixed);
    return answer != LW_NO_RESULT;
}

/* Off the state's own path, the solver may have made the value up, so only a function will do. */
bool lw_fix_target(lw_run *run, lw_value *target)
{
    uint64_t address = witness_value(run, *target);
    if (is_return(run, address))
        return fix_as(run, target, run->return_address);
    int64_t offset;
    const lw_global *code = code_at(run, address, &offset);
    if (!run->following && (!code || code->offset != (uint64_t)offset))
        return true;
    if (code)
        return fix_as(run, target,
                      lw_region_address(run->terms, run->program, code->region, offset));
    return fix_as(run, target, lw_const(run->terms, address, 64)) &&
           (address < LW_ADDRESS_LOW || end_outside_program(run, address));
}
