/* For each path: finds an input, and plays its script twice under each placement. */
#include "hitmiss/hitmiss.h"

#include "project/quantity.h"
#include "support/bits.h"
#include "support/hash.h"

#include <errno.h>
#include <inttypes.h>

typedef struct projector {
    lw_hitmiss *result;
    lw_examples examples;
    lw_scribe scribe;
    lw_meter meter;
    lw_script script;
    LW_VECTOR(uint64_t) shifts;
    lw_counts (*totals)[LW_TEMPERATURES]; /* by placement */
} projector;

uint64_t lw_placement_seed(const lw_hitmiss_question *question, unsigned placement)
{
    return lw_hash_mix(question->seed, placement);
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    text += strspn(text, " ");
    *number = *text == '-' ? (uint64_t)strtoll(text, &end, 0) : strtoull(text, &end, 0);
    return !errno && end != text && !*end;
}

static bool pin_all(lw_entry_state *state, const lw_quantity *quantity, uint64_t value,
                    lw_error *error)
{
    if (quantity->aggregate)
        return LW_FAIL(error, "--set: %s is not a number or a pointer; name a part of it",
                       quantity->name);
    for (size_t id = 0; id < state->term_count; id++) {
        lw_term *term = lw_terms_at(state->distillate->terms, id);
        if (lw_dependence_of(quantity, term) != LW_ITSELF)
            continue;
        uint64_t bits = value & lw_mask(term->width);
        if (bits != value && (uint64_t)lw_signed(bits, term->width) != value)
            return LW_FAIL(error, "--set: %s has only %u bits", quantity->name, term->width);
        if (!lw_range_contains(term->range, bits, term->width))
            return LW_FAIL(error,
                           "--set: %s is from %#" PRIx64 " to %#" PRIx64 ", in steps of %" PRIu64,
                           quantity->name, lw_range_umin(term->range, term->width),
                           lw_range_umax(term->range, term->width), lw_range_stride(term->range));
        lw_entry_state_pin(state, term, bits);
    }
    return true;
}

static bool apply_setting(lw_entry_state *state, lw_names *names, const char *setting,
                          lw_error *error)
{
    const char *equals = strrchr(setting, '=');
    uint64_t value;
    if (!equals || equals == setting || !read_number(equals + 1, &value))
        return LW_FAIL(error, "--set takes NAME=NUMBER, as in length=1500, not '%s'", setting);
    char *name = lw_format("%.*s", (int)(equals - setting), setting);
    lw_quantity quantity;
    bool is_set = lw_quantity_find(state->distillate, names, name, &quantity, error) &&
                  pin_all(state, &quantity, value, error);
    lw_quantity_free(&quantity);
    free(name);
    return is_set;
}

static lw_counts play(projector *projector, lw_site_counts *sites)
{
    LW_EXTEND(*sites, projector->scribe.sites.count);
    projector->meter.sites = sites;
    lw_meter_play(&projector->meter, &projector->script.references, projector->shifts.items);
    return lw_meter_take(&projector->meter);
}

static lw_path_misses measure_path(projector *projector, const lw_share *share)
{
    const lw_hitmiss_question *question = projector->result->question;
    lw_path_misses path = {0};
    bool varies = false;
    projector->meter.weight = share->weight / question->placements;
    for (unsigned i = 0; i < question->placements; i++) {
        uint64_t seed = lw_placement_seed(question, i);
        if (!i)
            varies = lw_write_script(&projector->scribe, share->leaf, seed, &projector->script);
        else if (varies)
            lw_rewrite_script(&projector->scribe, share->leaf, seed, &projector->script);
        LW_EXTEND(projector->shifts, projector->script.objects.count);
        lw_script_shifts(&projector->script, seed, projector->shifts.items);
        lw_cache_empty(projector->meter.cache);
        for (lw_temperature temperature = 0; temperature < LW_TEMPERATURES; temperature++) {
            lw_counts counts = play(projector, &projector->result->site_counts[temperature]);
            lw_outcome_add(&path.outcomes[temperature], i, question->placements, &counts);
            lw_counts_add(&projector->totals[i][temperature], &counts, share->weight);
        }
    }
    path.trips = projector->script.trips;
    return path;
}

/* The weights so far were those of the whole mix, of which some paths may have been left out. */
static void sum_up(projector *projector)
{
    lw_hitmiss *result = projector->result;
    unsigned placements = result->question->placements;
    double total = 0;
    LW_EACH (share, result->mix.paths)
        total += share->weight;
    for (lw_temperature temperature = 0; total > 0 && temperature < LW_TEMPERATURES;
         temperature++) {
        for (unsigned i = 0; i < placements; i++) {
            lw_counts mean = {0};
            lw_counts_add(&mean, &projector->totals[i][temperature], 1 / total);
            lw_outcome_add(&result->outcomes[temperature], i, placements, &mean);
        }
        LW_EACH (site, result->site_counts[temperature])
            lw_counts_add(site, site, 1 / total - 1);
    }
    lw_mix_normalise(&result->mix);
}

static bool measure_paths(projector *projector, lw_error *error)
{
    lw_hitmiss *result = projector->result;
    LW_EACH (share, result->asked->paths) {
        lw_verdict verdict = lw_find_example(&projector->examples, share->leaf);
        result->excluded += verdict == LW_UNSATISFIABLE;
        result->unsolved += verdict == LW_UNDECIDED;
        if (verdict == LW_SATISFIABLE) {
            LW_PUSH(result->mix.paths, *share);
            LW_PUSH(result->paths, measure_path(projector, share));
        }
    }
    sum_up(projector);
    return result->excluded < result->asked->paths.count ||
           LW_FAIL(error, "--set: none of the paths allows these values");
}

static bool project(projector *projector, lw_error *error)
{
    lw_hitmiss *result = projector->result;
    if (!projector->meter.cache)
        return LW_FAIL(error, "there is not enough memory for a cache of this size");
    LW_EACH (setting, result->question->settings)
        if (!apply_setting(projector->examples.state, result->fields.names, *setting, error))
            return false;
    return measure_paths(projector, error) &&
           (!result->question->workload.symbol ||
            lw_draw_curve(result, &projector->scribe, projector->meter.cache, error));
}

bool lw_hitmiss_of(const lw_mix *mix, const lw_hitmiss_question *question, lw_names *names,
                   lw_hitmiss *result, lw_error *error)
{
    *result = (lw_hitmiss){
        question, mix,
        .mix = {mix->distillate, .all_paths = mix->all_paths, .weighting = mix->weighting},
        .fields = lw_fields_new(mix->distillate, names)};
    projector projector = {result, lw_examples_new(mix, question->trips),
                           .scribe = {.examples = &projector.examples, .fields = &result->fields},
                           .meter.cache = lw_cache_new(&question->geometry),
                           .totals = lw_allocate(question->placements, sizeof *projector.totals)};
    bool is_answered = project(&projector, error);
    LW_EACH (site, projector.scribe.sites)
        LW_PUSH(result->sites, *site);
    free(projector.totals);
    free(projector.shifts.items);
    lw_script_free(&projector.script);
    lw_cache_free(projector.meter.cache);
    lw_scribe_free(&projector.scribe);
    lw_examples_free(&projector.examples);
    return is_answered;
}

void lw_hitmiss_free(lw_hitmiss *result)
{
    free(result->mix.paths.items);
    free(result->paths.items);
    lw_fields_free(&result->fields);
    free(result->sites.items);
    for (lw_temperature temperature = 0; temperature < LW_TEMPERATURES; temperature++)
        free(result->site_counts[temperature].items);
    free(result->curve.points.items);
    free(result->curve.sites.items);
}

bool lw_hitmiss_is_complete(const lw_hitmiss *result)
{
    return !result->unsolved && lw_mix_is_complete(&result->mix);
}

bool lw_hitmiss_has_gauge(const lw_hitmiss *result, const lw_gauge *gauge)
{
    return result->question->geometry.levels[gauge->place].size &&
           (gauge->kind == LW_REFERENCE_DATA || result->mix.distillate->level == LW_LEVEL_MACHINE);
}
