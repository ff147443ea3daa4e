/* Tries a pair of inputs in a child process, and keeps what that shows. */
#include "leaks/pair.h"

#include "host/host.h"
#include "verify/workers.h"

bool leak_is_over(const leak_search *search)
{
    const atomic_bool *interrupted = search->options->interrupted;
    return search->has_failed || lw_now() > search->deadline || (interrupted && *interrupted);
}

/* A search that has no finding yet tries much harder. */
bool leak_may_try(const leak_search *search)
{
    uint64_t steps = search->options->budgets.steps;
    return !leak_is_over(search) &&
           search->pair_steps <= (search->leak_count ? steps / 2 : 4 * steps);
}

leak_site *leak_site_at(leak_search *search, lw_location location, lw_leak_kind kind)
{
    leak_site *site = lw_map_get_pointer(&search->site_at, leak_site_key(location, kind));
    if (site)
        return site;
    site = LW_ARENA_NEW(&search->result->arena, leak_site, 1);
    site->report.kind = kind;
    site->report.instruction = lw_library_describe(&search->codes.library, location);
    lw_map_put_pointer(&search->site_at, leak_site_key(location, kind), site);
    LW_PUSH(search->sites, site);
    return site;
}

lw_term *leak_stub_result(const leak_search *search, size_t stub, uint32_t call)
{
    char *name = lw_format("%s#%u", search->codes.library.guidance->stubs.items[stub].name, call);
    lw_symbol symbol = {.kind = LW_SYMBOL_RESULT, .index = (uint32_t)stub, .name = name};
    lw_term *result = lw_symbol_term(search->program->terms, &symbol, 64);
    free(name);
    return result;
}

static void set_memory(const leak_trial *trial, lw_native_space *space, unsigned run)
{
    const lw_pair *pair = trial->pair;
    for (size_t i = 0; i < pair->setting_count; i++) {
        const lw_setting *setting = &pair->settings[i];
        unsigned size = setting->unknown->width / 8U;
        if (setting->unknown->op == LW_OP_READ &&
            !lw_space_is_constant(space, setting->address, size))
            lw_space_set(space, setting->address, size, setting->value);
    }
    for (size_t i = 0; i < trial->search->policy->secrets.count; i++) {
        const lw_secret_bytes *secret = &pair->secrets[i];
        for (size_t byte = 0; secret->address && byte < secret->size; byte++)
            lw_space_set(space, secret->address + byte, 1, secret->bytes[run][byte]);
    }
}

void leak_set_scene(const leak_trial *trial, lw_scene *scene, unsigned run)
{
    const lw_pair *pair = trial->pair;
    const lw_policy *policy = trial->search->policy;
    LW_VECTOR(lw_binding) bindings = {0};
    for (size_t i = 0; i < pair->setting_count; i++)
        if (pair->settings[i].unknown->op == LW_OP_SYMBOL)
            LW_PUSH(bindings, {pair->settings[i].unknown, pair->settings[i].value});
    for (size_t i = 0; i < policy->secrets.count; i++) {
        lw_binding binding = {policy->secrets.items[i].input, 0};
        if (!binding.unknown)
            continue;
        memcpy(&binding.value, pair->secrets[i].bytes[run], pair->secrets[i].size);
        LW_PUSH(bindings, binding);
    }
    lw_scene_set(scene, &(lw_witness){bindings.items, bindings.count, 0}, 0);
    free(bindings.items);
    set_memory(trial, &scene->space, run);
    lw_evaluator_restart(&scene->evaluator);
}

static bool meets_assumptions(const leak_trial *trial, lw_scene *scene)
{
    LW_EACH (assumption, trial->search->codes.library.guidance->assumptions)
        if (!lw_scene_value(scene, *assumption))
            return false;
    return !scene->space.obstacle;
}

static void run_trial(void *context, void *result)
{
    leak_trial *trial = context;
    lw_program *program = trial->search->program;
    trial->outcome = result;
    trial->terms =
        (lw_distillate){.terms = program->terms, .stack_pointer = program->stack_pointer};
    for (unsigned run = 0; run < 2; run++) {
        lw_scene *scene = &trial->scenes[run];
        lw_scene_open(scene, &trial->terms, program);
        scene->space.is_blank = true;
        leak_set_scene(trial, scene, run);
        if (!meets_assumptions(trial, scene))
            return;
    }
    leak_interpret_pair(trial);
    leak_replay_pair(trial);
}

static void lose_trial(void *context, void *result, bool hung)
{
    (void)context;
    leak_outcome *outcome = result;
    outcome->obstacle = hung ? "it ran out of time" : "it crashed";
    for (size_t i = 0; i < outcome->count; i++)
        outcome->sightings[i].shown = 0;
}

static void record(leak_search *search, const lw_pair *pair, const leak_sighting *sighting,
                   const char *obstacle)
{
    leak_site *site = leak_site_at(search, sighting->location, sighting->kind);
    site->is_tainted |= sighting->is_tainted;
    if (sighting->expected && !sighting->shown &&
        leak_counts(search->policy, sighting->kind, sighting->expected))
        site->obstacle = obstacle ? obstacle : "the processor did not do the same";
    if (sighting->shown <= site->report.shown)
        return;
    search->leak_count -= leak_is_shown(search, site);
    site->report.shown = sighting->shown;
    site->report.pair = pair;
    memcpy(site->report.sights, sighting->sights, sizeof sighting->sights);
    search->leak_count += leak_is_shown(search, site);
}

void leak_try(leak_search *search, const lw_pair *pair, bool taints)
{
    const double least_patience = 1, most_patience = 1e6;
    double seconds = LW_MIN(LW_MAX(search->deadline - lw_now(), least_patience), most_patience);
    leak_trial trial = {.search = search, .pair = pair, .taints = taints};
    leak_outcome *outcome = LW_NEW(leak_outcome, 1);
    lw_tasks task = {1,         outcome,    sizeof *outcome, (unsigned)(1000 * seconds),
                     run_trial, lose_trial, &trial};
    search->has_failed = search->has_failed || !lw_workers_run(&task, 1, search->error);
    search->result->pairs++;
    search->pair_steps += outcome->steps;
    for (size_t i = 0; i < outcome->count; i++)
        record(search, pair, &outcome->sightings[i], outcome->obstacle);
    free(outcome);
}
