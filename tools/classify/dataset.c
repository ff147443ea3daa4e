/* Gathers the runs to train on, and writes them for other learners. */
#include "classify/dataset.h"

#include "host/host.h"
#include "show/escape.h"

#include <math.h>

/* Gives each run that is there already the events from `known` on, as missing. */
static void widen(lw_dataset *dataset, size_t known)
{
    LW_EACH (run, dataset->runs) {
        double *rates = LW_ARENA_NEW(&dataset->arena, double, dataset->events.count);
        for (size_t event = 0; event < dataset->events.count; event++)
            rates[event] = event < known ? run->rates[event] : NAN;
        run->rates = rates;
    }
}

static bool admit(lw_dataset *dataset, const lw_profile *profile, const char *name, lw_error *error)
{
    const char *unit = dataset->unit ? dataset->unit : lw_profile_instructions(profile);
    if (!unit)
        return LW_FAIL(error,
                       "%s has no count of instructions to divide the other events by; "
                       "count them too, or name another event with --unit",
                       name);
    if (!(lw_span_count(profile, &profile->whole, unit) > 0))
        return LW_FAIL(error, "%s has no count of %s to divide the other events by", name, unit);
    if (!dataset->source) {
        dataset->source = lw_arena_string(&dataset->arena, profile->source);
        dataset->unit = lw_arena_string(&dataset->arena, unit);
    }
    return strcmp(dataset->source, profile->source) == 0 ||
           LW_FAIL(error, "%s is from %s, and the runs before it are from %s", name,
                   profile->source, dataset->source);
}

bool lw_dataset_add(lw_dataset *dataset, const lw_profile *profile, lw_class label,
                    const char *program, const char *name, lw_error *error)
{
    if (!admit(dataset, profile, name, error))
        return false;
    lw_arena *arena = &dataset->arena;
    size_t known = dataset->events.count;
    LW_EACH (event, profile->events)
        if (strcmp(*event, dataset->unit) != 0)
            lw_event_add(&dataset->events, *event, arena);
    if (dataset->events.count > known)
        widen(dataset, known);

    double *rates = LW_ARENA_NEW(arena, double, dataset->events.count);
    for (size_t event = 0; event < dataset->events.count; event++)
        rates[event] =
            lw_span_rate(profile, &profile->whole, dataset->events.items[event], dataset->unit);
    LW_PUSH(dataset->runs,
            (lw_labelled_run){label, lw_event_add(&dataset->programs, program, arena),
                              lw_arena_string(arena, name), rates});
    return true;
}

static void write_row(FILE *file, const lw_labelled_run *run, size_t events)
{
    for (size_t event = 0; event < events; event++) {
        if (isnan(run->rates[event]))
            fputs("?,", file);
        else
            fprintf(file, "%.17g,", run->rates[event] * (1e9 / LW_RATE_BASE));
    }
    fprintf(file, "%s %% ", lw_class_names[run->label]);
    lw_write_visible(file, run->name);
    fputc('\n', file);
}

static void write_arff(FILE *file, const void *context)
{
    const lw_dataset *dataset = context;
    fputs("@relation ", file);
    lw_write_quoted(file, dataset->source);
    LW_EACH (event, dataset->events) {
        fputs("\n@attribute ", file);
        lw_write_quoted(file, *event);
        fputs(" numeric", file);
    }
    fputs("\n@attribute class ", file);
    for (lw_class label = 0; label < LW_CLASSES; label++)
        fprintf(file, "%c%s", label ? ',' : '{', lw_class_names[label]);
    fputs("}\n@data\n", file);
    LW_EACH (run, dataset->runs)
        write_row(file, run, dataset->events.count);
}

bool lw_dataset_save_arff(const lw_dataset *dataset, const char *path, lw_error *error)
{
    return lw_write_whole(path, write_arff, dataset, error);
}

void lw_dataset_free(lw_dataset *dataset)
{
    free((void *)dataset->events.items);
    free((void *)dataset->programs.items);
    free(dataset->runs.items);
    lw_arena_free(&dataset->arena);
}
