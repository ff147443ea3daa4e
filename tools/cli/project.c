/* The `project` command: the user's own question, as a Python script. */
#include "projector.h"

#include "host/host.h"
#include "python/projection.h"

#include <errno.h>
#include <unistd.h>

typedef struct options {
    lw_projector projector;
    const char *script;
} options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *options = state->input;
    const char *suffix = key == ARGP_KEY_ARG ? strrchr(value, '.') : NULL;
    if (key == ARGP_KEY_SUCCESS && !options->script)
        argp_error(state, "no script was given: name a file that ends in .py");
    if (!suffix || strcasecmp(suffix, ".py") != 0 || options->script)
        return ARGP_ERR_UNKNOWN;
    if (access(value, R_OK) != 0 || (lw_is_folder(value) && (errno = EISDIR)))
        argp_failure(state, LW_STATUS_BAD_INPUT, errno, "cannot read %s", value);
    options->script = value;
    return 0;
}

static const struct argp parser = {
    .parser = parse_option,
    .args_doc = "SCRIPT.py DISTILLATE\nSCRIPT.py INPUT... --function NAME",
    .doc =
        "Calls the script's function project(path) for each path, and prints what it returns. "
        "A path's accesses have symbolic addresses, which can be subtracted, compared, evaluated "
        "and turned into SymPy."
        "\vExample:\n"
        "  echo 'def project(path): return len(path.accesses)' > count.py\n"
        "  linewise project count.py tcp.c --function tcp_receive",
};

/* The page begins only once the script has answered. */
static bool write_html(lw_projection *projection, lw_printout *report, lw_error *error)
{
    if (!(projection->answer = tmpfile()))
        return LW_FAIL(error, "cannot make a temporary file: %s", strerror(errno));
    bool is_answered = lw_projection_run(projection, error);
    if (is_answered) {
        lw_html_begin_words(report->html, "question");
        lw_say(report, "%s asks about %s", basename(projection->script),
               lw_subject_text(report, projection->mix));
        lw_html_begin_words(report->html, "doubts");
        lw_say_doubts(report, projection->mix);
        lw_html_begin_json(report->html, "result");
        fseek(projection->answer, 0, SEEK_SET);
        for (int byte; (byte = getc_unlocked(projection->answer)) != EOF;)
            putc_unlocked(byte, report->page.file);
    }
    fclose(projection->answer);
    return is_answered;
}

static lw_status answer(lw_projector *projector, lw_error *error)
{
    lw_printout *report = &projector->report;
    const lw_mix *mix = &projector->mix;
    bool is_text = projector->output.format == LW_FORMAT_TEXT;
    lw_projection projection = {((options *)projector)->script, mix,
                                is_text ? lw_subject_text(report, mix) : NULL,
                                .names = report->names};
    if (report->html ? !write_html(&projection, report, error)
                     : !lw_projection_run(&projection, error))
        return LW_STATUS_BAD_INPUT;
    if (is_text)
        lw_say_doubts(report, mix);
    return lw_mix_is_complete(mix) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

int lw_command_project(int argc, char **argv)
{
    options options = {0};
    LW_CLI_PARSE(&parser, argc, argv, &options, LW_PROJECTOR_PARTS(&options.projector),
                 {&lw_mix_parser, &options.projector});
    return lw_projector_run(&options.projector, answer);
}
