/* linewise verify: checks a distillate against native execution. */
#include "subject.h"

#include "verify/report.h"

enum {
    OPTION_PATH = 0x2000,
    OPTION_SPREAD,
    OPTION_SAMPLES,
    OPTION_DUMP,
};

typedef struct request {
    lw_subject subject;
    lw_output_format format;
    size_t path;   /* 0 for all */
    size_t spread; /* 0 for all */
    unsigned samples;
    bool dump;
} request;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    request *request = state->input;
    switch (key) {
    case OPTION_PATH:
        request->path = lw_cli_count(state, "--path", value, UINT32_MAX);
        return 0;
    case OPTION_SPREAD:
        request->spread = lw_cli_count(state, "--spread", value, UINT32_MAX);
        return 0;
    case OPTION_SAMPLES:
        request->samples = (unsigned)lw_cli_count(state, "--samples", value, UINT32_MAX);
        return 0;
    case OPTION_DUMP:
        request->dump = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"path", OPTION_PATH, "N", 0, "Check only this path, numbered as by show", 0},
            {"spread", OPTION_SPREAD, "N", 0, "Check only N complete paths, evenly spread", 0},
            {"samples", OPTION_SAMPLES, "N", 0, "Also try N random inputs near each path", 0},
            {"dump", OPTION_DUMP, 0, 0, "Print the native runs, as lines of JSON", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "DISTILLATE\nINPUT... --function F",
    .doc = "Runs each complete path on this processor, twice and at different addresses, and "
           "compares every instruction and access with the distillate. Exits with 1 if any "
           "differs, or else with 3 if a path is incomplete or not verifiable."
           "\vExample:\n"
           "  linewise verify lookup.distillate",
};

/* If no path is complete, all stay, and the report says so. */
static void thin_out(const lw_distillate *distillate, lw_checks *checks, size_t most)
{
    size_t complete = 0;
    LW_EACH (check, *checks)
        if (lw_end_is_complete(distillate->nodes.items[check->leaf].end))
            checks->items[complete++] = *check;
    if (!complete)
        return;
    checks->count = LW_MIN(complete, most);
    for (size_t i = 0; i < checks->count; i++)
        checks->items[i] = checks->items[(2 * i + 1) * complete / (2 * checks->count)];
}

static bool choose_paths(const request *request, lw_checks *checks, lw_error *error)
{
    const lw_distillate *distillate = request->subject.distillate;
    lw_node_list leaves = {0};
    lw_distillate_paths(distillate, &leaves);
    for (size_t path = 1; path <= leaves.count; path++)
        if (!request->path || request->path == path)
            LW_PUSH(*checks, (lw_check){.path = path, .leaf = leaves.items[path - 1]});
    free(leaves.items);
    if (request->spread)
        thin_out(distillate, checks, request->spread);
    return checks->count || LW_FAIL(error, "there is no path %zu: the last of %s is %zu",
                                    request->path, distillate->function, leaves.count);
}

/* A distillate holds no code, so that is read again from where it came. */
static bool find_program(lw_subject *subject, lw_error *error)
{
    const lw_distillate *distillate = subject->distillate;
    if (subject->program || distillate->level == LW_LEVEL_IR)
        return true;
    subject->program = lw_program_reload(distillate->origins.items, distillate->origins.count,
                                         distillate->function, error);
    if (subject->program)
        LW_EACH (name, distillate->enabled)
            subject->program->methods->enable(subject->program, *name);
    return subject->program;
}

static lw_status status_of(const lw_checks *checks)
{
    const lw_check_tally tally = lw_checks_tally(checks);
    if (tally.paths[LW_VERDICT_DIFFERENT])
        return LW_STATUS_FINDING;
    return tally.paths[LW_VERDICT_VERIFIED] == checks->count ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

static lw_status verify(request *request, lw_checks *checks)
{
    lw_subject *subject = &request->subject;
    lw_error error;
    if (!lw_subject_open(subject, &error) || !choose_paths(request, checks, &error) ||
        !find_program(subject, &error))
        return lw_cli_fail(&error);

    const lw_verify_options options = {subject->explore.jobs, request->samples,
                                       request->dump ? stdout : NULL};
    if (!lw_verify(subject->distillate, subject->program, &options, checks, &error))
        return lw_cli_fail(&error);
    (request->format == LW_FORMAT_JSON ? lw_report_json : lw_report_text)(
        request->dump ? stderr : stdout, subject->distillate, checks);
    return status_of(checks);
}

int lw_command_verify(int argc, char **argv)
{
    request request = {0};
    LW_CLI_PARSE(&parser, argc, argv, &request, {&lw_subject_parser, &request.subject},
                 LW_FORMAT_PART(&request.format, LW_FORMAT_JSON));
    lw_checks checks = {0};
    lw_status status = verify(&request, &checks);
    free(checks.items);
    lw_subject_close(&request.subject);
    return status;
}
