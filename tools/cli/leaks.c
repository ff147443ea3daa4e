/* The `leaks` command: the branches, addresses and divisions that depend on a secret. */
#include "output.h"
#include "subject.h"

#include "leaks/report.h"

#include <signal.h>

enum {
    OPTION_SECRET = 0x100,
    OPTION_PUBLIC,
    OPTION_OBSERVER,
};

typedef struct options {
    lw_subject subject;
    LW_VECTOR(const char *) secrets, publics;
    lw_policy policy;
    lw_output output;
} options;

static lw_observer read_observer(struct argp_state *state, const char *text)
{
    static const char *const names[LW_OBSERVER_COUNT] = {"byte", "line", "page"};
    for (lw_observer observer = 0; observer < LW_OBSERVER_COUNT; observer++)
        if (strcmp(text, names[observer]) == 0)
            return observer;
    argp_error(state, "--observer takes byte, line or page, not '%s'", text);
    return LW_OBSERVER_BYTE;
}

static void check_options(const options *options, struct argp_state *state)
{
    const lw_subject *subject = &options->subject;
    if (subject->is_recorded || subject->is_snapshot)
        argp_error(state,
                   "a proof is about every input, so it cannot start from a run log or a snapshot");
    if (!subject->load.function)
        argp_error(state,
                   "give the code and not a distillate, and name the function with --function");
    if (!options->secrets.count)
        argp_error(state,
                   "--secret is missing: name a parameter or some memory, as in 'key[0:16]'");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *options = state->input;
    switch (key) {
    case OPTION_SECRET:
        LW_PUSH(options->secrets, value);
        return 0;
    case OPTION_PUBLIC:
        LW_PUSH(options->publics, value);
        return 0;
    case OPTION_OBSERVER:
        options->policy.observer = read_observer(state, value);
        return 0;
    case ARGP_KEY_END:
        check_options(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"secret", OPTION_SECRET, "DATA", 0,
             "A parameter, a field, a global, or elements such as 'key[0:16]'; may be repeated", 0},
            {"public", OPTION_PUBLIC, "WHAT", 0,
             "A part of a secret, the result of 'function()', or what file.c:LINE shows; may be "
             "repeated",
             0},
            {"observer", OPTION_OBSERVER, "byte|line|page", 0,
             "What is seen of an address: its byte (the default), cache line or page", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "INPUT... --function NAME --secret DATA",
    .doc =
        "Finds the branches, addresses and divisions in machine code that depend on a secret, and "
        "shows each with two inputs that it has run. Exits with 0 only if it proves that there are "
        "none."
        "\vExample:\n"
        "  linewise leaks aes.c --function aes_encrypt --secret 'key[0:16]'",
};

/* An exploration of no steps loads the program, and checks that the assumptions can hold. */
static bool open_program(lw_subject *subject, lw_error *error)
{
    uint64_t steps = subject->explore.budgets.steps;
    subject->explore.budgets.steps = 0;
    bool is_open = lw_subject_open(subject, error);
    subject->explore.budgets.steps = steps;
    return is_open && (subject->program->level == LW_LEVEL_MACHINE ||
                       LW_FAIL(error, "leaks are in machine code, since the back end adds branches "
                                      "to IR: give a source or an object, without --level ir"));
}

static bool read_policy(options *options, lw_error *error)
{
    lw_subject *subject = &options->subject;
    LW_EACH (text, options->secrets)
        if (!lw_policy_add_secret(&options->policy, subject->guide, *text, error))
            return false;
    LW_EACH (text, options->publics)
        if (!lw_policy_add_public(&options->policy, subject->guide, subject->program, *text, error))
            return false;
    return true;
}

static lw_status report(const lw_leaks *leaks, const lw_output *output)
{
    lw_output_format format = output->format;
    if (format == LW_FORMAT_TEXT)
        lw_leaks_write_text(leaks, &(lw_page){stdout, lw_cli_use_colour(stdout)});
    else if (format == LW_FORMAT_JSON)
        lw_leaks_write_json(leaks, stdout);
    else if (output->html)
        lw_leaks_write_html(leaks, output->html);
    else
        lw_leaks_write_sarif(leaks, LW_VERSION, stdout);
    if (leaks->leaks.count)
        return LW_STATUS_FINDING;
    return lw_leaks_is_complete(leaks) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

static lw_status search(options *options)
{
    lw_subject *subject = &options->subject;
    lw_explore_options settings = subject->explore;
    struct sigaction old;
    settings.interrupted = lw_subject_catch_interrupt(&old);
    lw_leaks leaks;
    lw_error error;
    bool is_done = lw_find_leaks(subject->program, &options->policy, &settings, &leaks, &error);
    sigaction(SIGINT, &old, NULL);
    lw_status status = is_done ? report(&leaks, &options->output) : lw_cli_fail(&error);
    lw_leaks_free(&leaks);
    return status;
}

int lw_command_leaks(int argc, char **argv)
{
    options options = {0};
    LW_CLI_PARSE(&parser, argc, argv, &options, {&lw_subject_parser, &options.subject},
                 LW_OUTPUT_PARTS(&options.output, LW_FORMAT_SARIF));
    lw_output_open(&options.output, options.subject.inputs.items, options.subject.inputs.count);
    lw_error error;
    lw_status status = open_program(&options.subject, &error) && read_policy(&options, &error)
                           ? search(&options)
                           : lw_cli_fail(&error);
    lw_output_close(&options.output);
    lw_policy_free(&options.policy);
    free((void *)options.secrets.items);
    free((void *)options.publics.items);
    lw_subject_close(&options.subject);
    return status;
}
