/* Writes the results of a sweep. */
#include "sweep/sweep.h"

#include "show/escape.h"

static const char *const outcome_names[LW_OUTCOMES] = {"crash", "hang", "survived", "missed"};

static void write_result_text(FILE *file, const lw_sweep *sweep, const lw_sweep_result *result)
{
    if (result->outcome == LW_OUTCOME_CRASH)
        fprintf(file, "crash (%s): ", strsignal(result->trial.code));
    else if (result->outcome == LW_OUTCOME_HANG)
        fprintf(file, "hang (over %.3g s): ", sweep->timeout);
    else
        fputs("missed (that call was not made this time): ", file);
    lw_write_site(file, result->site);
    fputs("\n  ", file);
    lw_write_visible(file, result->command);
    fputc('\n', file);
}

void lw_sweep_write_text(FILE *file, const lw_sweep *sweep)
{
    for (lw_sweep_outcome outcome = 0; outcome < LW_OUTCOMES; outcome++)
        LW_EACH (result, sweep->results)
            if (result->outcome == outcome && outcome != LW_OUTCOME_SURVIVED)
                write_result_text(file, sweep, result);
    fprintf(file, "Sites: %zu, of which %zu reached. Crashed: %zu, hung: %zu, survived: %zu",
            sweep->report.sites[LW_SITE_FAULT].count, sweep->reached,
            lw_sweep_count(sweep, LW_OUTCOME_CRASH), lw_sweep_count(sweep, LW_OUTCOME_HANG),
            lw_sweep_count(sweep, LW_OUTCOME_SURVIVED));
    if (lw_sweep_count(sweep, LW_OUTCOME_MISSED))
        fprintf(file, ", missed: %zu", lw_sweep_count(sweep, LW_OUTCOME_MISSED));
    if (sweep->results.count < sweep->reached)
        fprintf(file, ", not tried before the interruption: %zu",
                sweep->reached - sweep->results.count);
    fputs(".\n", file);
}

void lw_sweep_write_json(FILE *file, const lw_sweep *sweep)
{
    fprintf(file, "{\"sites\": %zu, \"reached\": %zu, \"complete\": %s, \"results\": [",
            sweep->report.sites[LW_SITE_FAULT].count, sweep->reached,
            lw_sweep_is_complete(sweep) ? "true" : "false");
    LW_EACH (result, sweep->results) {
        fputs(result == sweep->results.items ? "\n  {" : ",\n  {", file);
        lw_write_site_members(file, result->site);
        fprintf(file, ", \"outcome\": \"%s\"", outcome_names[result->outcome]);
        if (result->trial.ending != LW_TRIAL_TIMEOUT)
            fprintf(file, ", \"%s\": %d",
                    result->trial.ending == LW_TRIAL_EXIT ? "status" : "signal",
                    result->trial.code);
        fputs(", \"command\": ", file);
        lw_write_quoted(file, result->command);
        fputc('}', file);
    }
    fputs("]}\n", file);
}
