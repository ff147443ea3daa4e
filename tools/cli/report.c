/* `linewise report`: prints what run logs hold. */
#include "cli.h"

#include "report/report.h"

enum {
    OPTION_FORMAT = 0x100,
    OPTION_FAIL_ON,
    OPTION_TREE,
    OPTION_CPU,
};

typedef void writer(FILE *file, const lw_report *report);

typedef struct {
    LW_VECTOR(const char *) logs, findings;
    writer *write;
    const char *tree, *processor;
} arguments;

static void write_text(FILE *file, const lw_report *report)
{
    lw_report_write_text(&(lw_page){file, lw_cli_use_colour(file)}, report);
}

static void write_cachegrind(FILE *file, const lw_report *report)
{
    lw_misses_write_cachegrind(file, &report->misses);
}

static writer *writer_named(const char *name)
{
    static const struct {
        const char *name;
        writer *write;
    } formats[] = {{"text", write_text},
                   {"json", lw_report_write_json},
                   {"cachegrind", write_cachegrind},
                   {"allocinfo", lw_report_write_allocinfo}};
    for (size_t i = 0; i < LW_COUNT(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return formats[i].write;
    return NULL;
}

static bool is_finding(const char *name)
{
    for (size_t i = 0; lw_report_finding_name(i); i++)
        if (strcmp(name, lw_report_finding_name(i)) == 0)
            return true;
    return false;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case OPTION_FORMAT:
        if (!(given->write = writer_named(value)))
            argp_error(state, "unknown format '%s': use text, json, cachegrind or allocinfo",
                       value);
        return 0;
    case OPTION_FAIL_ON:
        if (!is_finding(value))
            argp_error(state, "--fail-on: there is no finding '%s'", value);
        LW_PUSH(given->findings, value);
        return 0;
    case OPTION_TREE:
        given->tree = value;
        return 0;
    case OPTION_CPU:
        given->processor = value;
        return 0;
    case ARGP_KEY_ARG:
        LW_PUSH(given->logs, value);
        return 0;
    case ARGP_KEY_NO_ARGS:
        LW_PUSH(given->logs, "run.lwlog");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static bool read_logs(const arguments *given, lw_report *report, lw_error *error)
{
    LW_EACH (path, given->logs)
        if (!lw_report_add_file(report, *path, error))
            return false;
    lw_report_finish(report);
    if (!lw_report_classify(report, error))
        return false;
    LW_EACH (warning, report->warnings)
        fprintf(stderr, "linewise: warning: %s\n", *warning);
    if (given->write == lw_report_write_allocinfo && !report->sites[LW_SITE_ALLOC].count)
        return LW_FAIL(error, "there are no allocation sites: build the program with --with=alloc");
    if (given->write == write_cachegrind && !report->misses.is_present)
        return LW_FAIL(error, "there are no cache counts: build the program with --mode=cache");
    if (lw_report_is_empty(report))
        fputs("linewise: there is nothing to report: build the program with --mode=cache, "
              "--mode=sharing or --with. Recorded paths are for `linewise distill`\n",
              stderr);
    return true;
}

/* Logs that are not whole, or hold nothing, cannot show that there is no finding. */
static int judge(const arguments *given, const lw_report *report)
{
    LW_EACH (name, given->findings)
        if (lw_report_has_finding(report, *name))
            return LW_STATUS_FINDING;
    bool is_incomplete = report->warnings.count || lw_report_is_empty(report);
    return given->findings.count && is_incomplete ? LW_STATUS_INCOMPLETE : LW_STATUS_OK;
}

int lw_command_report(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json, cachegrind or allocinfo",
         0},
        {"fail-on", OPTION_FAIL_ON, "FINDING", 0,
         "Exit with 1 if there is such a finding. bad-fs: false sharing; leaks: a block is still "
         "live; bad-ma: that verdict",
         0},
        {"tree", OPTION_TREE, "FILE", 0,
         "Judge by this tree from `linewise train`. A LOG may then be a file from `perf stat -x,`",
         0},
        {"cpu", OPTION_CPU, "NAME", 0, "The processor that such a file is from (default: this one)",
         0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "[LOG...]",
        .doc = "Prints cache misses, false sharing, and the allocations, faults, latencies and "
               "errors of each call site. The "
               "program may still be running. Several logs are added up; the default is run.lwlog."
               "\vExample:\n"
               "  linewise cc --with=alloc -o app app.c\n"
               "  linewise run -- ./app\n"
               "  linewise report run.lwlog",
    };
    arguments given = {.write = write_text};
    lw_cli_parse(&parser, argc, argv, &given);
    lw_report report = {.verdict = {.tree_path = given.tree, .processor = given.processor}};
    lw_error error;
    bool is_read = read_logs(&given, &report, &error);
    if (is_read)
        given.write(stdout, &report);
    int status = is_read ? judge(&given, &report) : (int)lw_cli_fail(&error);
    lw_report_free(&report);
    free((void *)given.logs.items);
    free((void *)given.findings.items);
    return status;
}
