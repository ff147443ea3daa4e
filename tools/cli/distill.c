/* `linewise distill`: explores a function, saves the distillate and sums it up. */
#include "host/host.h"
#include "show/show.h"
#include "subject.h"

#include <ctype.h>
#include <libgen.h>
#include <unistd.h>

typedef struct {
    lw_subject subject;
    lw_output_format format;
    const char *output;
} arguments;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->subject;
        state->child_inputs[1] = &given->format;
        return 0;
    case 'o':
        given->output = value;
        return 0;
    case ARGP_KEY_END:
        if (!given->subject.load.function)
            argp_error(state, "name the function to explore with --function");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* F.distillate, with what is awkward in a file's name replaced. */
static char *default_output(const char *function)
{
    const int longest = 200;
    char *name = lw_format("%.*s.distillate", longest, function);
    for (unsigned char *next = (unsigned char *)name; *next; next++)
        if (isascii(*next) && !isalnum(*next) && *next != '.')
            *next = '_';
    return name;
}

/* Before the exploration, so that a slip costs neither an input nor a minute's work. */
static bool check_output(const lw_subject *subject, const char *output, lw_error *error)
{
    LW_EACH (input, subject->inputs)
        if (lw_is_same_file(*input, output))
            return LW_FAIL(error, "%s is an input; name another file with -o", output);
    LW_EACH (guide, subject->guides)
        if (lw_is_same_file(*guide, output))
            return LW_FAIL(error, "%s is a guide; name another file with -o", output);
    char *copy = lw_format("%s", output);
    bool can_write = access(output, W_OK) == 0 || access(dirname(copy), W_OK) == 0 ||
                     LW_FAIL(error, "cannot write %s: %m", output);
    free(copy);
    return can_write;
}

static lw_status distill(arguments *given, const char *output)
{
    lw_error error;
    if (!check_output(&given->subject, output, &error) ||
        !lw_subject_open(&given->subject, &error) ||
        !lw_distillate_save(given->subject.distillate, output, &error))
        return lw_cli_fail(&error);
    const lw_distillate *distillate = given->subject.distillate;
    if (given->format == LW_FORMAT_JSON)
        lw_show_summary_json(distillate, output, stdout);
    else
        lw_show_summary(distillate, output, stdout, lw_cli_use_colour(stdout));
    return lw_distillate_is_complete(distillate) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

int lw_command_distill(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "Where to save the distillate (default: F.distillate)", 0},
        {0},
    };
    static const struct argp_child children[] = {
        {.argp = &lw_subject_parser}, {.argp = &lw_format_parser}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "INPUT... --function F",
        .doc =
            "Finds every path through a function, with each memory access as a symbolic address. "
            "An INPUT is C or C++ source, an object, an archive, a shared library, an "
            "executable, or LLVM IR. Exits with 3 if a path is incomplete."
            "\vExample:\n"
            "  linewise distill libz.a --function adler32 --assume 'len <= 64'",
        .children = children,
    };
    arguments given = {0};
    lw_cli_parse(&parser, argc, argv, &given);

    char *fallback = default_output(given.subject.load.function);
    lw_status status = distill(&given, given.output ? given.output : fallback);
    free(fallback);
    lw_subject_close(&given.subject);
    return status;
}
