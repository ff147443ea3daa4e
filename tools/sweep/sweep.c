/* Chooses the trials of a sweep, and judges them. */
#include "sweep/sweep.h"

#include "runtime/hooks/rules.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum {
    STATUS_SIGNALLED = 128, /* plus the signal: how a shell passes on its child's crash */
    LEAST_TIMEOUT = 2,
    TIMEOUT_FACTOR = 10,
};

static void write_rule_value(FILE *file, const char *key, const char *value)
{
    for (fputs(key, file); *value; value++)
        fprintf(file, strchr(",;\\", *value) ? "\\%c" : "%c", *value);
}

static void write_shell_word(FILE *file, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,./:@%";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    for (fputs(quote, file); *word; word++)
        fprintf(file, *word == '\'' ? "'\\%c'" : "%c", *word);
    fputs(quote, file);
}

static bool says_when(const char *rule)
{
    lw_fault_rules *rules = LW_NEW(lw_fault_rules, 1);
    bool says = rule && lw_fault_rules_parse(rules, rule) &&
                (rules->items->nth || rules->items->every || rules->items->probability < 1);
    free(rules);
    return says;
}

static char *rule_for(const lw_sweep *sweep, const lw_report_site *site)
{
    char *rule;
    size_t size;
    FILE *file = open_memstream(&rule, &size);
    if (sweep->rule)
        fprintf(file, "%s,", sweep->rule);
    write_rule_value(file, "file=", site->file);
    fprintf(file, ",line=%u,column=%u", site->line, site->column);
    write_rule_value(file, ",callee=", site->callee);
    fputs(says_when(sweep->rule) ? "" : ",once", file);
    fclose(file);
    return rule;
}

static const char *command_for(lw_sweep *sweep, const char *rule)
{
    char *command;
    size_t size;
    FILE *file = open_memstream(&command, &size);
    fputs(LW_FAULT_VARIABLE "=", file);
    write_shell_word(file, rule);
    for (char *const *word = sweep->command; *word; word++) {
        fputc(' ', file);
        write_shell_word(file, *word);
    }
    if (sweep->input) {
        fputs(" <", file);
        write_shell_word(file, sweep->input);
    }
    fclose(file);
    const char *kept = lw_arena_string(&sweep->report.arena, command);
    free(command);
    return kept;
}

static bool run_trial(const lw_sweep *sweep, const char *rule, lw_child_trial *trial,
                      lw_report *report, lw_error *error)
{
    lw_trial_setup setup = {sweep->command, sweep->input ? sweep->input : "/dev/null", rule,
                            sweep->timeout ? sweep->timeout : INFINITY};
    if (!lw_trial_run(&setup, trial, report, error))
        return false;
    static const int crashes[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < LW_COUNT(crashes); i++)
        if (trial->ending == LW_TRIAL_EXIT && trial->code == STATUS_SIGNALLED + crashes[i])
            *trial = (lw_child_trial){LW_TRIAL_SIGNAL, crashes[i], trial->seconds};
    return true;
}

static bool find_sites(lw_sweep *sweep, lw_error *error)
{
    const char *program = sweep->command[0];
    if (sweep->input && access(sweep->input, R_OK) != 0)
        return LW_FAIL(error, "cannot read %s: %m", sweep->input);
    char *rule = lw_format("%s,never", sweep->rule ? sweep->rule : "");
    lw_child_trial trial;
    bool has_run = run_trial(sweep, rule, &trial, &sweep->report, error);
    free(rule);
    if (!has_run)
        return false;
    if (trial.ending == LW_TRIAL_SIGNAL)
        return LW_FAIL(error, "%s crashes with no fault injected: %s", program,
                       strsignal(trial.code));
    if (trial.ending != LW_TRIAL_EXIT)
        return LW_FAIL(error, "%s, with no fault injected, %s", program,
                       trial.ending == LW_TRIAL_TIMEOUT ? "takes longer than --timeout"
                                                        : "was interrupted");
    if (!sweep->report.sites[LW_SITE_FAULT].count)
        return LW_FAIL(error,
                       "%s has no fault sites. Compile and link it with "
                       "`linewise cc --with=fault:malloc,read`, or with other functions",
                       program);
    lw_report_finish(&sweep->report);
    LW_EACH (site, sweep->report.sites[LW_SITE_FAULT])
        sweep->reached += (*site)->calls != 0;
    if (!sweep->timeout)
        sweep->timeout = LW_MAX(LEAST_TIMEOUT, TIMEOUT_FACTOR * trial.seconds);
    return sweep->reached ||
           LW_FAIL(error, "%s exited with status %d and reached no fault site%s", program,
                   trial.code, sweep->rule ? " that --rule chooses" : "");
}

static lw_sweep_outcome judge(const lw_child_trial *trial, const lw_report *report)
{
    uint64_t faults = 0;
    LW_EACH (site, report->sites[LW_SITE_FAULT])
        faults += (*site)->faults;
    return !faults                             ? LW_OUTCOME_MISSED
           : trial->ending == LW_TRIAL_SIGNAL  ? LW_OUTCOME_CRASH
           : trial->ending == LW_TRIAL_TIMEOUT ? LW_OUTCOME_HANG
                                               : LW_OUTCOME_SURVIVED;
}

static bool fail_site(lw_sweep *sweep, lw_sweep_result *result, lw_error *error)
{
    char *rule = rule_for(sweep, result->site);
    lw_report report = {0};
    bool has_run = run_trial(sweep, rule, &result->trial, &report, error);
    result->outcome = judge(&result->trial, &report);
    result->command = command_for(sweep, rule);
    lw_report_free(&report);
    free(rule);
    return has_run;
}

bool lw_sweep_run(lw_sweep *sweep, lw_error *error)
{
    if (!find_sites(sweep, error))
        return false;
    LW_EACH (site, sweep->report.sites[LW_SITE_FAULT]) {
        if (!(*site)->calls)
            continue;
        if (sweep->progress)
            sweep->progress(sweep->results.count, sweep->reached);
        lw_sweep_result result = {.site = *site};
        if (!fail_site(sweep, &result, error))
            return false;
        if (result.trial.ending == LW_TRIAL_INTERRUPTED)
            break;
        LW_PUSH(sweep->results, result);
    }
    return true;
}

size_t lw_sweep_count(const lw_sweep *sweep, lw_sweep_outcome outcome)
{
    size_t count = 0;
    LW_EACH (result, sweep->results)
        count += result->outcome == outcome;
    return count;
}

void lw_sweep_free(lw_sweep *sweep)
{
    lw_report_free(&sweep->report);
    free(sweep->results.items);
}

bool lw_sweep_is_complete(const lw_sweep *sweep)
{
    return sweep->results.count - lw_sweep_count(sweep, LW_OUTCOME_MISSED) == sweep->reached;
}
