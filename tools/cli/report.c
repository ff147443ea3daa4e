/* `linewise report`: prints what run logs hold. */
#include "output.h"

#include "report/report.h"

#include <unistd.h>

enum {
    OPTION_FAIL_ON = 0x100,
    OPTION_TREE,
    OPTION_CPU,
};

typedef struct {
    LW_VECTOR(const char *) logs, findings;
    lw_output output;
    const char *tree, *processor;
} arguments;

static void write_report(const lw_report *report, const arguments *given)
{
    const lw_output *output = &given->output;
    lw_output_format format = output->format;
    if (format == LW_FORMAT_JSON)
        lw_report_write_json(stdout, report);
    else if (format == LW_FORMAT_CACHEGRIND)
        lw_misses_write_cachegrind(stdout, &report->misses);
    else if (format == LW_FORMAT_ALLOCINFO)
        lw_report_write_allocinfo(stdout, report);
    else if (output->html)
        lw_report_write_html(output->html, report, given->logs.items, given->logs.count);
    else
        lw_report_write_text(&(lw_page){stdout, lw_cli_use_colour(stdout)}, report);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case OPTION_FAIL_ON:
        if (!lw_report_is_finding(value))
            argp_error(state, "--fail-on takes bad-fs, bad-ma or leaks, not '%s'", value);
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
        if (access("run.lwlog", F_OK) != 0)
            argp_error(state,
                       "there is no run.lwlog here: name a log, or make one with `linewise run`");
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
        lw_cli_say("warning: ", *warning);
    if (given->output.format == LW_FORMAT_ALLOCINFO && !report->sites[LW_SITE_ALLOC].count)
        return LW_FAIL(error, "there are no allocation sites: build the program with --with=alloc");
    if (given->output.format == LW_FORMAT_CACHEGRIND && !report->misses.is_present)
        return LW_FAIL(error, "there are no cache counts: build the program with --mode=cache");
    if (lw_report_is_empty(report))
        fputs("linewise: there is nothing to report: build the program with --mode=cache, "
              "--mode=sharing or --with for functions that it calls. Recorded paths are for "
              "`linewise distill`\n",
              stderr);
    return true;
}

/* Logs that are not whole, or are of runs that did not look, cannot show that there is no finding.
 */
static int judge(const arguments *given, const lw_report *report)
{
    LW_EACH (name, given->findings)
        if (lw_report_has_finding(report, *name))
            return LW_STATUS_FINDING;
    bool is_incomplete = report->warnings.count;
    LW_EACH (name, given->findings) {
        if (lw_report_can_tell(report, *name))
            continue;
        fprintf(stderr,
                "linewise: --fail-on %s: no run looked for that; see `linewise cc --help`\n",
                *name);
        is_incomplete = true;
    }
    return given->findings.count && is_incomplete ? LW_STATUS_INCOMPLETE : LW_STATUS_OK;
}

int lw_command_report(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"fail-on", OPTION_FAIL_ON, "bad-fs|bad-ma|leaks", 0,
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
               "errors of each call site. The program may still be running. Several logs are added "
               "up; the default is run.lwlog."
               "\vExample:\n"
               "  linewise cc --with=alloc -o app app.c\n"
               "  linewise run -- ./app\n"
               "  linewise report run.lwlog",
    };
    arguments given = {0};
    LW_CLI_PARSE(&parser, argc, argv, &given,
                 LW_OUTPUT_PARTS(&given.output, LW_FORMAT_CACHEGRIND | LW_FORMAT_ALLOCINFO));
    lw_output_open(&given.output, given.logs.items, given.logs.count);
    lw_report report = {.verdict = {.tree_path = given.tree, .processor = given.processor}};
    lw_error error;
    bool is_read = read_logs(&given, &report, &error);
    if (is_read)
        write_report(&report, &given);
    int status = is_read ? judge(&given, &report) : (int)lw_cli_fail(&error);
    lw_output_close(&given.output);
    lw_report_free(&report);
    free((void *)given.logs.items);
    free((void *)given.findings.items);
    return status;
}
