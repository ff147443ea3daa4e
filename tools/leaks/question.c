/* Questions about two runs at once. The second run's terms are twins of the first's: the same but
 * for the secret unknowns, so all that is public is shared and costs the solver nothing. */
#include "leaks/solver.h"

#include "host/host.h"
#include "solver/work.h"
#include "support/hash.h"

#define FIRST_HOME UINT64_C(0x200000000000)
#define STACK_HOME UINT64_C(0x300000000008)
#define RETURN_HOME UINT64_C(0x400000000000)

enum {
    HOME_BITS = 32,
    LARGEST_QUESTION = 20000, /* terms; a hash or a cipher is beyond any solver */
    LARGEST_AID = 2000,       /* a question whose answer would only help */
    MOST_TIME_OUTS = 2,       /* before every question gets no more time than an aid */
};

uint64_t leak_filling(leak_solver *solver, leak_fill fill)
{
    if (fill == LEAK_ZEROS || fill == LEAK_ONES)
        return fill == LEAK_ONES ? UINT64_MAX : 0;
    return lw_random(&solver->seed) & (fill == LEAK_SMALL ? UINT8_MAX : UINT64_MAX);
}

uint64_t leak_home_of(leak_solver *solver, lw_term *unknown)
{
    leak_prover *prover = solver->prover;
    if (unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_REGION)
        return solver->layout[unknown->symbol->index];
    if (unknown == prover->search->program->stack_pointer)
        return STACK_HOME;
    if (unknown == prover->search->program->return_address)
        return RETURN_HOME;
    if (leak_note_of(prover, unknown).evidence != LEAK_POINTER &&
        !lw_map_get(&prover->objects, unknown->id))
        return 0;
    uint64_t *home = lw_map_at(&solver->homes, unknown->id);
    if (!*home)
        *home = FIRST_HOME + (solver->homes.count << HOME_BITS);
    return *home;
}

static void meet(void *context, lw_term *unknown)
{
    leak_solver *solver = context;
    uint64_t home = leak_home_of(solver, unknown);
    uint64_t value = home ? home : leak_filling(solver, solver->fill) & lw_mask(unknown->width);
    lw_query_set(solver->query, unknown, lw_range_fit(unknown->range, value, unknown->width));
}

/* A question can take many rounds of solving, and they share its time. */
static void allow_rest(void *context)
{
    const double least = 0.02; /* Z3 can miss a time-out that comes as it starts */
    leak_solver *solver = context;
    lw_query_allow(solver->query, LW_MAX(lw_work_seconds(solver->limit - lw_work), least));
    lw_query_cut_off(solver->query, LW_MAX(solver->prover->search->deadline - lw_now(), least));
}

static leak_solver *solver_of(leak_prover *prover)
{
    if (prover->solver)
        return prover->solver;
    leak_solver *solver = prover->solver = LW_NEW(leak_solver, 1);
    solver->prover = prover;
    solver->query = lw_query_new(prover->terms, 1);
    solver->path =
        lw_path_new(prover->terms, solver->query, (lw_path_hooks){meet, allow_rest, solver});
    solver->start = lw_path_now(solver->path);
    solver->layout = lw_program_layout(prover->search->program, 0);
    return solver;
}

void leak_solver_free(leak_solver *solver)
{
    if (!solver)
        return;
    lw_path_free(solver->path);
    lw_query_free(solver->query);
    free(solver->layout);
    lw_map_free(&solver->homes);
    lw_walk_free(&solver->twinned);
    free((void *)solver->twins.items);
    lw_walk_free(&solver->cone);
    free(solver);
}

static lw_term *is_inside(lw_terms *terms, lw_term *address, const lw_datum *datum)
{
    return lw_ult(terms, lw_sub(terms, address, datum->address), datum->size);
}

/* Whether the byte at `address`, in an object, is secret. */
static lw_term *is_secret_byte(leak_prover *prover, const leak_object *object, lw_term *address)
{
    lw_terms *terms = prover->terms;
    lw_term *is_secret = lw_const(terms, 0, 1);
    LW_EACH (extent, prover->secrets)
        if (!object || extent->object == object || leak_may_overlap(extent->object, object))
            is_secret = lw_or(terms, is_secret, is_inside(terms, address, extent->datum));
    LW_EACH (extent, prover->publics)
        if (extent->object == object)
            is_secret =
                lw_and(terms, is_secret, lw_not(terms, is_inside(terms, address, extent->datum)));
    return is_secret;
}

static lw_term *blend(lw_terms *terms, lw_term *shared, lw_term *own, lw_term *mask)
{
    return lw_or(terms, lw_and(terms, shared, lw_not(terms, mask)), lw_and(terms, own, mask));
}

static lw_term *twin_read(leak_prover *prover, lw_term *read, lw_term *address)
{
    lw_terms *terms = prover->terms;
    const leak_object *object = leak_object_of(prover, leak_base_of_read(prover, read));
    lw_term *mask = NULL;
    for (unsigned i = 0; i < read->width / 8U; i++) {
        lw_term *at = lw_binary_const(terms, LW_OP_ADD, address, i);
        lw_term *byte = lw_sext(terms, is_secret_byte(prover, object, at), 8);
        mask = mask ? lw_concat(terms, byte, mask) : byte;
    }
    lw_term *shadow = lw_binary_const(terms, LW_OP_ADD, address, LEAK_SHADOW);
    return blend(terms, lw_read(terms, address, read->operands[1], read->width),
                 lw_read(terms, shadow, read->operands[1], read->width), mask);
}

static lw_term *make_twin(leak_solver *solver, lw_term *term)
{
    leak_prover *prover = solver->prover;
    uint64_t secret = leak_note_of(prover, term).secret;
    if (!secret)
        return term;
    if (term->op == LW_OP_SYMBOL)
        return blend(prover->terms, term,
                     leak_symbol(prover, term->range, term->width, (leak_note){0}),
                     lw_const(prover->terms, secret, term->width));
    lw_term *operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < lw_ops[term->op].arity; i++)
        operands[i] = solver->twins.items[term->operands[i]->id];
    return term->op == LW_OP_READ ? twin_read(prover, term, operands[0])
                                  : lw_rebuild(prover->terms, term, operands);
}

lw_term *leak_twin(leak_solver *solver, lw_term *term)
{
    LW_EXTEND(solver->twins, term->id + 1);
    lw_walk_from(&solver->twinned, term);
    LW_EACH (next, solver->twinned.order)
        solver->twins.items[(*next)->id] = make_twin(solver, *next);
    return solver->twins.items[term->id];
}

static size_t cone_of(leak_solver *solver, lw_term *term)
{
    lw_walk_from(&solver->cone, term);
    return solver->cone.order.count;
}

/* Starts a question with the conditions of a guard, less any that are too large: leaving one out
 * only adds runs. */
static void begin(leak_solver *solver, const leak_guard *guard, size_t run_count, bool is_aid)
{
    leak_search *search = solver->prover->search;
    const double patience = 0.25 / (1 + solver->time_outs);
    double seconds = search->options->budgets.solver_seconds;
    if (is_aid || search->leak_count || solver->time_outs >= MOST_TIME_OUTS)
        seconds = LW_MIN(seconds, patience);
    solver->limit = lw_work + lw_work_in(seconds);
    allow_rest(solver);
    search->result->questions++;
    solver->prover->next_check = 0;

    solver->fill = LEAK_ZEROS;
    lw_path_undo(solver->path, solver->start);
    lw_walk_restart(&solver->cone);
    lw_term_list conditions = {0};
    for (; guard; guard = guard->parent)
        LW_PUSH(conditions, guard->condition);
    for (size_t size = 0; conditions.count;) {
        lw_term *condition = LW_POP(conditions);
        if ((size += cone_of(solver, condition)) > (is_aid ? LARGEST_AID : LARGEST_QUESTION))
            break;
        for (size_t run = 0; run < run_count; run++)
            lw_path_add(solver->path, run ? leak_twin(solver, condition) : condition);
    }
    free((void *)conditions.items);
}

static lw_verdict conclude(leak_solver *solver, lw_term *condition)
{
    if (leak_is_over(solver->prover->search))
        return LW_UNDECIDED;
    int64_t before = lw_work;
    lw_verdict verdict = lw_path_require(solver->path, condition);
    solver->prover->work += lw_work - before;
    solver->time_outs += verdict == LW_UNDECIDED;
    return verdict;
}

lw_verdict leak_ask(leak_prover *prover, const leak_guard *guard, lw_term *term)
{
    leak_solver *solver = solver_of(prover);
    begin(solver, guard, 2, !term);
    if (term && cone_of(solver, term) > LARGEST_QUESTION)
        return LW_UNDECIDED;
    return conclude(solver, term ? lw_ne(prover->terms, term, leak_twin(solver, term))
                                 : lw_const(prover->terms, 1, 1));
}

bool leak_is_feasible(leak_prover *prover, const leak_guard *guard)
{
    leak_solver *solver = solver_of(prover);
    begin(solver, guard, 1, true);
    return conclude(solver, lw_const(prover->terms, 1, 1)) != LW_UNSATISFIABLE;
}
