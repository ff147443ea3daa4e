/* The search as a whole: a quick pass of the prover, pairs for what it suspects, and then slower
 * passes for as long as something is neither shown nor ruled out. */
#include "leaks/prover.h"

#include "host/host.h"
#include "support/hash.h"
#include "support/search.h"

enum {
    BLIND_PAIRS = 24,
    MOST_ANSWERS = 16, /* different public inputs that get all the recipes */
};

static const leak_recipe recipes[] = {
    {LEAK_ZEROS, {LEAK_RANDOM, LEAK_RANDOM}, .is_free = true},
    {LEAK_RANDOM, {LEAK_RANDOM, LEAK_RANDOM}, .is_free = false},
    {LEAK_RANDOM, {LEAK_ZEROS, LEAK_RANDOM}, .is_free = true},
    {LEAK_ZEROS, {LEAK_ZEROS, LEAK_ONES}, .is_free = false},
    {LEAK_ZEROS, {LEAK_ZEROS, LEAK_NEAR}, .is_free = false},
    {LEAK_RANDOM, {LEAK_RANDOM, LEAK_NEAR}, .is_free = true},
    {LEAK_RANDOM, {LEAK_RANDOM, LEAK_RANDOM}, .is_long = true},
};

/* What the best pass so far has established. */
typedef struct verdict {
    bool is_made;
    LW_VECTOR(const char *) provisos;
} verdict;

static bool is_open(const leak_search *search, const leak_site *site)
{
    return site->report.doubt && !leak_is_shown(search, site);
}

/* Each pass is sound by itself, so a later one is taken unless it got less far. */
static void adopt(leak_prover *prover, verdict *verdict)
{
    lw_leaks *result = prover->search->result;
    if (verdict->is_made && (prover->is_exhausted || prover->search->has_failed ||
                             (prover->gaps.count && !result->gaps.count)))
        return;
    verdict->is_made = true;
    result->gaps.count = verdict->provisos.count = 0;
    LW_EACH (gap, prover->gaps)
        LW_PUSH(result->gaps, gap->report);
    LW_EACH (proviso, prover->provisos)
        LW_PUSH(verdict->provisos, *proviso);
    LW_EACH (site, prover->search->sites) {
        (*site)->report.possible = (*site)->suspected;
        (*site)->report.doubt = (*site)->doubt;
    }
}

/* Whether another pair could change what is said of a site; NULL stands for a gap. */
static bool wants_pairs(const leak_search *search, const leak_site *site)
{
    if (!leak_may_try(search))
        return false;
    return !site || !leak_is_shown(search, site) ||
           (site->report.kind == LW_LEAK_ADDRESS &&
            site->report.shown < LW_MIN(site->suspected, LW_OBSERVER_PAGE));
}

static uint64_t hash_of(const leak_search *search, const lw_pair *pair)
{
    uint64_t hash = lw_hash_bytes(pair->settings, pair->setting_count * sizeof *pair->settings);
    for (size_t i = 0; i < search->policy->secrets.count; i++)
        hash = lw_hash_mix(hash, lw_hash_bytes(pair->secrets[i].bytes[0], pair->secrets[i].size));
    return hash;
}

/* Tries inputs that meet a guard, unless the same ones have been. */
static void try_guard(leak_prover *prover, const leak_guard *guard, const leak_site *site,
                      lw_map *tried)
{
    leak_search *search = prover->search;
    if (!wants_pairs(search, site) || (*lw_map_at(tried, (uintptr_t)guard))++ ||
        leak_ask(prover, guard, NULL) != LW_SATISFIABLE ||
        (*lw_map_at(tried, hash_of(search, leak_make_pair(prover, (leak_recipe){0}))))++)
        return;
    size_t count = tried->count > 2 * (size_t)MOST_ANSWERS ? 2 : LW_COUNT(recipes);
    for (size_t i = 0; i < count && wants_pairs(search, site); i++)
        leak_try(search, leak_make_pair(prover, recipes[i]), i == 0 && prover->gaps.count);
    if (site && !wants_pairs(search, site)) /* the rest of the recipes may show another site */
        lw_map_clear(tried);
}

static void try_suspects(leak_prover *prover)
{
    leak_search *search = prover->search;
    lw_map tried = {0};
    for (size_t i = 0; i < search->sites.count; i++)
        if (search->sites.items[i]->doubt)
            try_guard(prover, search->sites.items[i]->guard, search->sites.items[i], &tried);
    LW_EACH (gap, prover->gaps)
        try_guard(prover, gap->guard, NULL, &tried);
    lw_map_free(&tried);
}

/* The last resort, since the prover's guards may lead nowhere once it has lost its way. */
static void try_anything(leak_prover *prover)
{
    leak_search *search = prover->search;
    if (search->leak_count || leak_ask(prover, prover->assumed, NULL) != LW_SATISFIABLE)
        return;
    for (unsigned i = 0; i < BLIND_PAIRS && !search->leak_count && leak_may_try(search); i++)
        leak_try(search, leak_make_pair(prover, recipes[1]), false);
}

static bool is_settled(const leak_search *search)
{
    LW_EACH (site, search->sites)
        if (is_open(search, *site))
            return false;
    return !search->result->gaps.count;
}

/* Whether unrolling loops further could settle what the latest pass has left. */
static bool may_gain_by_unrolling(const leak_prover *prover)
{
    bool is_left = false;
    LW_EACH (site, prover->search->sites)
        is_left |= is_open(prover->search, *site);
    LW_EACH (gap, prover->gaps)
        is_left |=
            gap->report.end != LW_END_UNKNOWN_INSTRUCTION && gap->report.end != LW_END_MISSING_CODE;
    return is_left && prover->has_widened && !prover->is_exhausted;
}

static void run_passes(leak_prover *prover, verdict *verdict)
{
    leak_search *search = prover->search;
    uint64_t trips = search->options->budgets.trips;
    const leak_effort efforts[] = {
        {.depth = 24, .positions = 16, .undecided_trips = 1, .trips = 4096, .work = 30000000},
        {.depth = UINT32_MAX,
         .positions = 256,
         .undecided_trips = LW_MIN(4, trips),
         .trips = 1 << 20,
         .solves = true},
        {.depth = UINT32_MAX,
         .positions = 256,
         .undecided_trips = trips,
         .trips = 1 << 20,
         .solves = true},
    };
    const uint64_t work_after_a_leak = 5000000;
    for (size_t i = 0; i < LW_COUNT(efforts); i++) {
        leak_effort effort = efforts[i];
        if (search->leak_count)
            effort.work = work_after_a_leak;
        leak_prove(prover, effort);
        adopt(prover, verdict);
        if (!effort.solves || !prover->is_exhausted)
            try_suspects(prover);
        if (!effort.solves && !is_settled(search))
            try_anything(prover);
        if (is_settled(search) || leak_is_over(search) ||
            (effort.solves && !may_gain_by_unrolling(prover)))
            break;
    }
}

static int by_source(const void *a, const void *b)
{
    const lw_site_report *first = a, *second = b;
    const lw_instruction *x = &first->instruction, *y = &second->instruction;
    int files = strcmp(x->file ? x->file : "", y->file ? y->file : "");
    if (files || x->line != y->line)
        return files ? files : LW_COMPARE(x->line, y->line);
    return LW_COMPARE(leak_site_key(x->location, first->kind),
                      leak_site_key(y->location, second->kind));
}

/* Where the prover left a gap, it has ruled nothing out, and what a secret's bits reached in a real
 * run is suspect too. If it lost its way after a leak, its other suspicions are mostly noise. */
static void list_sites(leak_search *search)
{
    lw_leaks *result = search->result;
    LW_EACH (next, search->sites) {
        const leak_site *site = *next;
        lw_site_report report = site->report;
        report.possible =
            result->gaps.count ? LW_OBSERVER_COUNT : LW_MAX(report.possible, report.shown);
        if (result->gaps.count && search->leak_count)
            report.doubt = NULL;
        if (result->gaps.count && site->is_tainted && !report.doubt)
            report.doubt = "the secret reaches it, but no two inputs were found that show it";
        if (report.doubt && leak_is_over(search))
            report.doubt = "the search was cut short, by --timeout or Ctrl-C";
        if (site->obstacle)
            report.doubt = lw_arena_format(
                &result->arena, "two inputs seem to show it, but could not be replayed: %s",
                site->obstacle);
        if (leak_is_shown(search, site))
            LW_PUSH(result->leaks, report);
        else if (report.doubt)
            LW_PUSH(result->unproved, report);
    }
    LW_SORT(result->leaks, by_source);
    LW_SORT(result->unproved, by_source);
}

static void add_precondition(lw_leaks *result, const char *text)
{
    LW_EACH (known, result->preconditions)
        if (strcmp(*known, text) == 0)
            return;
    LW_PUSH(result->preconditions, text);
}

static void list_preconditions(const leak_search *search, const verdict *verdict)
{
    lw_leaks *result = search->result;
    LW_EACH (note, result->guidance.notes)
        add_precondition(result, *note);
    if (result->guidance.stubs.count)
        add_precondition(
            result, "a stub leaks nothing, and what it may return does not depend on the secret");
    LW_EACH (note, search->program->notes)
        add_precondition(result, *note);
    for (size_t i = 0; !result->gaps.count && i < verdict->provisos.count; i++)
        add_precondition(result, verdict->provisos.items[i]);
    add_precondition(result,
                     "each pointer that is followed is valid, and stays in an object of its own");
    add_precondition(result, "no other thread writes what the function reads");
}

static void open_prover(leak_prover *prover, leak_search *search)
{
    lw_program *program = search->program;
    *prover = (leak_prover){.search = search,
                            .library = &search->codes.library,
                            .terms = program->terms,
                            .facts.terms = program->terms};
    prover->regions = LW_ARENA_NEW(&prover->arena, lw_term *, program->regions.count);
    for (uint32_t region = 0; region < program->regions.count; region++)
        prover->regions[region] = lw_region_address(program->terms, program, region, 0);
    for (lw_x86_slot slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        prover->slot_widths[slot] = (uint8_t)lw_x86_describe_slot(slot).width;
}

static void close_prover(leak_prover *prover)
{
    void *vectors[] = {
        prover->notes.items,       prover->symbols.items,         prover->secrets.items,
        prover->publics.items,     (void *)prover->data.items,    prover->learned.items,
        prover->temporaries.items, prover->frames.items,          prover->stub_calls.items,
        prover->gaps.items,        (void *)prover->provisos.items};
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    lw_map *maps[] = {&prover->objects, &prover->tables, &prover->is_data, &prover->confined};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    leak_solver_free(prover->solver);
    lw_facts_free(&prover->facts);
    lw_walk_free(&prover->noted);
    lw_arena_free(&prover->arena);
}

static void copy_guidance(lw_guidance *copy, const lw_guidance *given)
{
    *copy = *given;
    memset(&copy->assumptions, 0, sizeof copy->assumptions);
    LW_EACH (assumption, given->assumptions)
        LW_PUSH(copy->assumptions, *assumption);
}

bool lw_find_leaks(lw_program *program, const lw_policy *policy, const lw_explore_options *options,
                   lw_leaks *leaks, lw_error *error)
{
    leak_search search = {leaks,
                          program,
                          policy,
                          options,
                          .codes.policy = policy,
                          .deadline = lw_now() + options->budgets.seconds,
                          .error = error};
    program->is_watched = true;
    lw_library_open(&search.codes.library, program);
    *leaks = (lw_leaks){.program = program, .policy = policy};
    if (options->guidance)
        copy_guidance(&leaks->guidance, options->guidance);
    search.codes.library.guidance = &leaks->guidance;

    leak_prover prover;
    verdict verdict = {0};
    open_prover(&prover, &search);
    search.has_failed = !leak_declare(&prover);
    if (!search.has_failed)
        run_passes(&prover, &verdict);
    list_sites(&search);
    list_preconditions(&search, &verdict);
    LW_EACH (gap, leaks->gaps)
        gap->detail = gap->detail ? lw_arena_string(&leaks->arena, gap->detail) : NULL;

    free((void *)verdict.provisos.items);
    close_prover(&prover);
    free((void *)search.sites.items);
    lw_map_free(&search.site_at);
    leak_codes_close(&search.codes);
    program->is_watched = false;
    return !search.has_failed;
}

void lw_leaks_free(lw_leaks *leaks)
{
    free((void *)leaks->guidance.assumptions.items);
    free(leaks->leaks.items);
    free(leaks->unproved.items);
    free(leaks->gaps.items);
    free((void *)leaks->preconditions.items);
    lw_arena_free(&leaks->arena);
}
