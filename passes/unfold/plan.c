/* Decides which copies to make, and how they lead to each other.
 *
 * The steps of a rehearsal are an automaton whose states are a block and a context. Nothing at run
 * time says what the context is, and two may have the same code so far, as when a function returns
 * to either of two like callers. So a copy stands for a set of contexts, which parts when they
 * fetch different words or take different branches: this is the subset construction.
 *
 * A rare way out of a block is left to the original code. That keeps the copies' paths from
 * meeting, so that the optimiser carries what one instruction has tested into the next. */
#include "unfold/job.h"

#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "support/hash.h"
#include "support/search.h"

#include <inttypes.h>

enum {
    FEWEST_RUNS = 4,  /* of an arm; it is raised until the plan fits */
    RAREST_ARM = 128, /* once in so many runs of its block */
};

typedef struct planner {
    uf_job *job;
    uf_plan *plan;
    uint64_t fewest_runs;
    lw_map copy_of;
    LW_VECTOR(lw_rehearsal_step) steps; /* out of the copy at hand */
    LW_VECTOR(uf_arm) arms;
} planner;

static bool is_same_copy(const uf_copy *a, const uf_copy *b)
{
    return a->block == b->block && a->restart == b->restart &&
           a->context_count == b->context_count &&
           memcmp(a->contexts, b->contexts, a->context_count * sizeof *a->contexts) == 0;
}

static uf_copy *add_copy(planner *planning, uf_copy model)
{
    uf_copy *copy = lw_arena_copy(&planning->plan->arena, &model, sizeof model);
    LW_PUSH(planning->plan->copies, copy);
    planning->plan->size += model.block->size;
    return copy;
}

static uf_copy *shared_copy(planner *planning, uf_copy model)
{
    uint64_t name = lw_hash_bytes(model.contexts, model.context_count * sizeof *model.contexts);
    name = lw_hash_mix(lw_hash_mix(name, (uintptr_t)model.block), (uintptr_t)model.restart);
    uf_copy *copy = lw_map_get_pointer(&planning->copy_of, name);
    if (!copy || !is_same_copy(copy, &model))
        lw_map_put_pointer(&planning->copy_of, name, copy = add_copy(planning, model));
    return copy;
}

static uf_copy *restart_after(uf_copy *from, const uf_block *to)
{
    if (!from || from->block->has_effects || to->fetch || to->role == LW_REHEARSAL_DISPATCH)
        return NULL;
    return from->block->role == LW_REHEARSAL_DISPATCH ? from : from->restart;
}

static bool is_same_arm(const lw_rehearsal_step *a, const lw_rehearsal_step *b)
{
    return a->to == b->to && a->value == b->value;
}

static int compare_steps(const void *a, const void *b)
{
    const lw_rehearsal_step *first = a, *second = b;
    if (first->to != second->to)
        return LW_COMPARE(first->to, second->to);
    if (first->value != second->value)
        return LW_COMPARE(first->value, second->value);
    return LW_COMPARE(first->next_context, second->next_context);
}

/* The block after a fetch is never shared, so that paths meet only at the dispatch. A loop of the
 * program then has one header, although the original code enters it too. */
static uf_copy *copy_after(planner *planning, uf_copy *from, const lw_rehearsal_step *steps,
                           size_t count)
{
    uint64_t *contexts = LW_ARENA_NEW(&planning->plan->arena, uint64_t, count);
    uf_copy model = {&planning->job->blocks.items[steps->to], .contexts = contexts};
    for (size_t i = 0; i < count; i++)
        if (!i || steps[i].next_context != steps[i - 1].next_context)
            contexts[model.context_count++] = steps[i].next_context;
    model.restart = restart_after(from, model.block);
    bool follows_fetch = planning->job->blocks.items[steps->from].fetch;
    return follows_fetch ? add_copy(planning, model) : shared_copy(planning, model);
}

static bool stays_in_search(const uf_block *from, const uf_block *to)
{
    return from->is_search && from->loop == to->loop;
}

/* How far a search goes is an accident of the data, such as a hash table's seed. So all of it is
 * copied, whatever the rehearsal saw. */
static void add_search_arms(planner *planning, uf_copy *from)
{
    for (unsigned i = 0; i < from->block->successor_count; i++) {
        const uf_block *to = from->block->successors[i];
        if (!stays_in_search(from->block, to))
            continue;
        uf_copy model = {to, from->contexts, from->context_count,
                         .restart = restart_after(from, to)};
        uf_arm arm = {shared_copy(planning, model), .count = from->count / 8 + 1};
        LW_EACH (step, planning->steps)
            arm.count += step->to == uf_index_of(planning->job, to) ? step->count : 0;
        LW_PUSH(planning->arms, arm);
    }
}

static bool is_worth_copying(const planner *planning, const uf_copy *from, const uf_block *to,
                             uint64_t count)
{
    if (lw_llvm_landing_pad(to->origin) || (from && stays_in_search(from->block, to)))
        return false;
    return count >= planning->fewest_runs && (!from || count >= from->count / RAREST_ARM);
}

/* Makes arms of the planner's steps. `from` is NULL for the original code. */
static uf_arms make_arms(planner *planning, uf_copy *from)
{
    lw_rehearsal_step *steps = planning->steps.items;
    planning->arms.count = 0;
    LW_SORT(planning->steps, compare_steps);
    for (size_t first = 0, end = 0; first < planning->steps.count; first = end) {
        uint64_t count = 0;
        while (end < planning->steps.count && is_same_arm(&steps[first], &steps[end]))
            count += steps[end++].count;
        if (is_worth_copying(planning, from, &planning->job->blocks.items[steps[first].to], count))
            LW_PUSH(planning->arms, {copy_after(planning, from, steps + first, end - first), count,
                                     steps[first].value});
    }
    if (from)
        add_search_arms(planning, from);
    size_t size = planning->arms.count * sizeof(uf_arm);
    return (uf_arms){lw_arena_copy(&planning->plan->arena, planning->arms.items, size),
                     planning->arms.count};
}

static void plan_copy(planner *planning, uf_copy *copy)
{
    const uf_job *job = planning->job;
    size_t block = uf_index_of(job, copy->block);
    planning->steps.count = 0;
    for (size_t i = 0; i < copy->context_count; i++)
        for (size_t at = uf_first_step(job, copy->contexts[i], block); at < job->steps.count;
             at++) {
            const lw_rehearsal_step *step = &job->steps.items[at];
            if (step->context != copy->contexts[i] || step->from != block)
                break;
            LW_PUSH(planning->steps, *step);
            copy->count += step->count;
        }
    copy->arms = make_arms(planning, copy);
}

/* The copies are entered where the function starts, and where the program goes back, as each of its
 * loops must. */
static void plan_entries(planner *planning)
{
    const uf_job *job = planning->job;
    planning->plan->entries = LW_ARENA_NEW(&planning->plan->arena, uf_arms, job->blocks.count);
    for (size_t block = 0; block < job->blocks.count; block++) {
        if (block && !job->blocks.items[block].fetch)
            continue;
        planning->steps.count = 0;
        LW_EACH (step, job->steps)
            if (step->from == block && (step->goes_back || !block))
                LW_PUSH(planning->steps, *step);
        planning->plan->entries[block] = make_arms(planning, NULL);
    }
}

static bool fits(uf_job *job, uint64_t fewest_runs, uint64_t budget)
{
    planner planning = {job, &job->plan, .fewest_runs = fewest_runs};
    uf_plan_free(&job->plan);
    plan_entries(&planning);
    for (size_t i = 0; i < job->plan.copies.count && job->plan.size <= budget; i++)
        plan_copy(&planning, job->plan.copies.items[i]);
    lw_map_free(&planning.copy_of);
    free(planning.steps.items);
    free(planning.arms.items);
    return job->plan.size <= budget;
}

void uf_make_plan(uf_job *job)
{
    uint64_t asked = job->request->specialization->budgets.growth, fewest_runs = FEWEST_RUNS;
    while (!fits(job, fewest_runs, asked ? asked : LW_DEFAULT_GROWTH))
        fewest_runs += fewest_runs / 2;
    if (fewest_runs == FEWEST_RUNS)
        return;
    lw_arena *arena = &job->report->arena;
    LW_PUSH(job->report->losses,
            {lw_arena_string(arena, lw_ir_name_of(job->function)),
             .reason = lw_arena_format(
                 arena, "there was no room for what ran fewer than %" PRIu64 " times", fewest_runs),
             LW_REMEDY_BUDGET, "growth"});
}

void uf_plan_free(uf_plan *plan)
{
    free((void *)plan->copies.items);
    lw_arena_free(&plan->arena);
    *plan = (uf_plan){0};
}
