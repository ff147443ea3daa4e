/* `linewise faults`: fails each fault site that a program reaches, in turn. */
#include "cli.h"

#include "runtime/hooks/rules.h"
#include "sweep/sweep.h"

#include <math.h>
#include <unistd.h>

enum {
    OPTION_TIMEOUT = 0x100,
    OPTION_INPUT,
    OPTION_RULE,
};

typedef struct {
    lw_sweep sweep;
    lw_output_format format;
} arguments;

static void check_rule(const char *text, struct argp_state *state)
{
    lw_fault_rules *rules = LW_NEW(lw_fault_rules, 1);
    bool is_valid = lw_fault_rules_parse(rules, text);
    if (!is_valid || rules->count != 1 || text[strlen(text) - 1] == ';')
        argp_error(state, "--rule: %s", is_valid ? "give one rule, with no ';'" : rules->fault);
    free(rules);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    char *rest;
    switch (key) {
    case OPTION_TIMEOUT:
        given->sweep.timeout = strtod(value, &rest);
        if (*rest || !isfinite(given->sweep.timeout) || given->sweep.timeout <= 0)
            argp_error(state, "--timeout takes a number of seconds above 0, not '%s'", value);
        return 0;
    case OPTION_INPUT:
        given->sweep.input = value;
        return 0;
    case OPTION_RULE:
        check_rule(value, state);
        given->sweep.rule = value;
        return 0;
    default:
        return lw_cli_parse_program(key, state, &given->sweep.command);
    }
}

static void show_progress(size_t done, size_t total)
{
    fprintf(stderr, "\r\033[Kfailing site %zu of %zu", done + 1, total);
}

static int write_results(const arguments *given)
{
    const lw_sweep *sweep = &given->sweep;
    (given->format == LW_FORMAT_JSON ? lw_sweep_write_json : lw_sweep_write_text)(stdout, sweep);
    if (lw_sweep_count(sweep, LW_OUTCOME_CRASH) || lw_sweep_count(sweep, LW_OUTCOME_HANG))
        return LW_STATUS_FINDING;
    return lw_sweep_is_complete(sweep) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

int lw_command_faults(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"timeout", OPTION_TIMEOUT, "SECONDS", 0,
         "A longer run is a hang (default: ten times the run with no fault, and at least 2)", 0},
        {"input", OPTION_INPUT, "FILE", 0, "The standard input of each run (default: none)", 0},
        {"rule", OPTION_RULE, "SETTINGS", 0,
         "Which sites to try and how, as in " LW_FAULT_VARIABLE ": callee=read,errno=EINTR,always",
         0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "-- PROGRAM [ARGUMENT...]",
        .doc = "Runs a program that was built with --with=fault:FUNCTIONS, once for each site that "
               "it reaches, with the first call there failing. Lists the crashes and the hangs."
               "\vExample:\n"
               "  linewise cc --with=fault:malloc,read -o parse parse.c\n"
               "  linewise faults -- ./parse input.txt",
    };
    arguments given = {.sweep.progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    LW_CLI_PARSE(&parser, argc, argv, &given, LW_FORMAT_PART(&given.format, LW_FORMAT_JSON));
    /* A sanitizer's finding is a crash too, but not its leaks on the way out of an error. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:detect_leaks=0", 0);
    lw_error error;
    bool has_run = lw_sweep_run(&given.sweep, &error);
    if (given.sweep.progress)
        fputs("\r\033[K", stderr);
    int status = has_run ? write_results(&given) : (int)lw_cli_fail(&error);
    lw_sweep_free(&given.sweep);
    return status;
}
