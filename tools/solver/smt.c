/* Asks Z3. One context keeps the encoded terms, and each question is bit-blasted afresh. Z3 counts
 * its own work, though not all of it, so the wall clock stands far behind that count. */
#include "solver/encode.h"
#include "solver/problem.h"
#include "solver/work.h"

enum {
    MOST_MEGABYTES = 1024,
    CONTEXT_WORK = 2000000,
    QUESTION_WORK = 200000,
    WORK_PER_RESOURCE = 40, /* Z3's unit */
    SLOWEST = 8,            /* times as long as its work should take */
};

struct lw_smt {
    Z3_context z3;
    Z3_tactic integers, floats;
    LW_VECTOR(Z3_ast) encodings; /* by term id */
    lw_walk walk;
    lw_term_list terms; /* of the question */
    unsigned resources; /* that the context has used */
};

static Z3_tactic pipeline(Z3_context z3, const char *const *names)
{
    Z3_tactic first = Z3_mk_tactic(z3, names[0]);
    Z3_tactic_inc_ref(z3, first);
    if (!names[1])
        return first;
    Z3_tactic rest = pipeline(z3, names + 1), whole = Z3_tactic_and_then(z3, first, rest);
    Z3_tactic_inc_ref(z3, whole);
    Z3_tactic_dec_ref(z3, first);
    Z3_tactic_dec_ref(z3, rest);
    return whole;
}

lw_smt *lw_smt_new(void)
{
    lw_smt *smt = LW_NEW(lw_smt, 1);
    smt->z3 = Z3_mk_context(NULL);
    Z3_set_error_handler(smt->z3, NULL); /* the default one exits */
    smt->integers =
        pipeline(smt->z3, (const char *[]){"simplify", "solve-eqs", "bit-blast", "sat", NULL});
    smt->walk.stop_at_reads = true;
    lw_work += CONTEXT_WORK;
    return smt;
}

void lw_smt_free(lw_smt *smt)
{
    if (!smt)
        return;
    Z3_tactic_dec_ref(smt->z3, smt->integers);
    if (smt->floats)
        Z3_tactic_dec_ref(smt->z3, smt->floats);
    Z3_del_context(smt->z3);
    free((void *)smt->encodings.items);
    lw_walk_free(&smt->walk);
    free((void *)smt->terms.items);
    free(smt);
}

static bool encode(lw_smt *smt, lw_term *condition)
{
    LW_EXTEND(smt->encodings, condition->id + 1);
    Z3_ast *encodings = smt->encodings.items;
    lw_walk_from(&smt->walk, condition);
    LW_EACH (next, smt->walk.order) {
        lw_term *term = *next;
        LW_PUSH(smt->terms, term);
        Z3_ast operands[LW_MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
            operands[i] = encodings[term->operands[i]->id];
        if (!encodings[term->id])
            encodings[term->id] = lw_encode(smt->z3, term, operands);
        if (!encodings[term->id])
            return false;
    }
    return true;
}

static Z3_tactic tactic_for_question(lw_smt *smt)
{
    LW_EACH (term, smt->terms) {
        if ((*term)->op < LW_OP_FADD)
            continue;
        if (!smt->floats)
            smt->floats = pipeline(smt->z3, (const char *[]){"qffpbv", NULL});
        return smt->floats;
    }
    return smt->integers;
}

static void set_limits(Z3_context z3, Z3_solver solver, int64_t work, double wall_seconds)
{
    double seconds = LW_MIN(SLOWEST * lw_work_seconds(work), wall_seconds);
    unsigned resources = (unsigned)LW_MIN(LW_MAX(work / WORK_PER_RESOURCE, 1), INT32_MAX);
    Z3_params limits = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limits);
    unsigned milliseconds = (unsigned)LW_MIN(LW_MAX(1000 * seconds, 1), INT32_MAX);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "rlimit"), resources);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "timeout"), milliseconds);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "max_memory"), MOST_MEGABYTES);
    Z3_params_set_bool(z3, limits, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, limits);
    Z3_params_dec_ref(z3, limits);
}

static void assert_range(lw_smt *smt, Z3_solver solver, lw_term *symbol)
{
    Z3_context z3 = smt->z3;
    Z3_ast value = smt->encodings.items[symbol->id];
    lw_range range = symbol->range;
    unsigned width = symbol->width;
    Z3_ast above = Z3_mk_bvsub(z3, value, lw_encode_number(z3, range.low, width));
    Z3_ast known = Z3_mk_bvand(z3, value, lw_encode_number(z3, range.zeros | range.ones, width));
    Z3_solver_assert(z3, solver, Z3_mk_bvule(z3, above, lw_encode_number(z3, range.span, width)));
    Z3_solver_assert(z3, solver, Z3_mk_eq(z3, known, lw_encode_number(z3, range.ones, width)));
}

static void read_model(lw_smt *smt, Z3_model model, lw_problem *problem)
{
    Z3_model_inc_ref(smt->z3, model);
    LW_EACH (unknown, problem->unknowns) {
        lw_vertex *vertex = &problem->vertices.items[*unknown];
        Z3_ast value;
        if (lw_walk_visited(&smt->walk, vertex->term) &&
            Z3_model_eval(smt->z3, model, smt->encodings.items[vertex->term->id], true, &value))
            Z3_get_numeral_uint64(smt->z3, value, &vertex->value);
    }
    Z3_model_dec_ref(smt->z3, model);
}

static void count_work(lw_smt *smt, Z3_solver solver)
{
    Z3_stats statistics = Z3_solver_get_statistics(smt->z3, solver);
    Z3_stats_inc_ref(smt->z3, statistics);
    unsigned before = smt->resources;
    for (unsigned i = 0; i < Z3_stats_size(smt->z3, statistics); i++)
        if (strcmp(Z3_stats_get_key(smt->z3, statistics, i), "rlimit count") == 0 &&
            Z3_stats_is_uint(smt->z3, statistics, i))
            smt->resources = Z3_stats_get_uint_value(smt->z3, statistics, i);
    Z3_stats_dec_ref(smt->z3, statistics);
    lw_work += QUESTION_WORK + (int64_t)(smt->resources - before) * WORK_PER_RESOURCE;
}

lw_verdict lw_smt_solve(lw_smt *smt, lw_problem *problem, int64_t limit, double wall_seconds)
{
    Z3_context z3 = smt->z3;
    smt->terms.count = 0;
    lw_walk_restart(&smt->walk);
    LW_EACH (vertex, problem->vertices)
        if (vertex->contested && !encode(smt, vertex->term))
            return LW_UNDECIDED;

    Z3_solver solver = Z3_mk_solver_from_tactic(z3, tactic_for_question(smt));
    Z3_solver_inc_ref(z3, solver);
    set_limits(z3, solver, limit - lw_work, wall_seconds);
    LW_EACH (vertex, problem->vertices)
        if (vertex->contested)
            Z3_solver_assert(z3, solver,
                             lw_encode_truth(z3, smt->encodings.items[vertex->term->id]));
    LW_EACH (term, smt->terms)
        if ((*term)->op == LW_OP_SYMBOL && (*term)->symbol->range)
            assert_range(smt, solver, *term);

    Z3_lbool answer = Z3_solver_check(z3, solver);
    Z3_model model = answer == Z3_L_TRUE ? Z3_solver_get_model(z3, solver) : NULL;
    if (model)
        read_model(smt, model, problem);
    count_work(smt, solver);
    Z3_solver_dec_ref(z3, solver);
    if (answer == Z3_L_UNDEF) /* the same, whichever limit it met */
        lw_work = limit;
    if (answer == Z3_L_FALSE)
        return LW_UNSATISFIABLE;
    return model ? LW_SATISFIABLE : LW_UNDECIDED;
}
