/* `linewise distill`: explores a function, saves the distillate and sums it up. */
#include "host/host.h"
#include "save.h"

typedef struct {
    lw_subject subject;
    lw_functions functions;
    lw_compiled compiled;
    lw_output_format format;
    const char *output;
    bool has_written;
} arguments;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case 'o':
        given->output = lw_cli_output(state, value);
        return 0;
    case ARGP_KEY_END:
        if (!given->subject.load.function && !given->subject.is_recorded && !given->functions.file)
            argp_error(state, "name the function to explore with --function");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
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
    return lw_check_distillate_path(output, error);
}

static lw_status distill_one(arguments *given, const char *function)
{
    lw_error error;
    lw_subject *subject = &given->subject;
    char *path = lw_distillate_path(given->output, given->functions.are_many, function);
    subject->load.function = function;
    lw_status status =
        check_output(subject, path, &error) && lw_subject_open(subject, &error)
            ? lw_cli_save(subject->distillate, path, given->format, !given->has_written)
            : lw_cli_fail(&error);
    given->has_written |= status != LW_STATUS_BAD_INPUT;
    lw_subject_reset(subject);
    free(path);
    return status;
}

/* One function's failure does not cost the others. */
static lw_status distill_all(arguments *given)
{
    lw_error error;
    const lw_functions *functions = &given->functions;
    if (!lw_functions_list(&given->functions, &given->subject, &error) ||
        (functions->are_many && !lw_functions_make_room(functions, given->output, &error)))
        return lw_cli_fail(&error);
    given->subject.load.compiled = functions->are_many ? &given->compiled : NULL;
    bool is_array = functions->are_many && given->format == LW_FORMAT_JSON;
    fputs(is_array ? "[" : "", stdout);
    lw_status worst = LW_STATUS_OK;
    LW_EACH (name, functions->names) {
        lw_status status =
            lw_subject_was_interrupted() ? LW_STATUS_INCOMPLETE : distill_one(given, *name);
        if (status && worst != LW_STATUS_BAD_INPUT)
            worst = status;
    }
    fputs(is_array ? "]\n" : "", stdout);
    return worst;
}

int lw_command_distill(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0,
         "Where to save the distillate (default: F.distillate); for many functions, the folder", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "INPUT... --function F\n--function F --snapshot -- PROGRAM [ARGUMENT...]",
        .doc =
            "Finds every path through a function, with each memory access as a symbolic address. "
            "An INPUT is C or C++ source, an object, an archive, a shared library, an "
            "executable, or LLVM IR. Given a run log, it follows the paths that were recorded. "
            "Exits with 3 if a path is incomplete."
            "\vExample:\n"
            "  linewise distill libz.a --function adler32 --assume 'len <= 64'",
    };
    arguments given = {.subject.takes_many = true};
    LW_CLI_PARSE(&parser, argc, argv, &given, {&lw_subject_parser, &given.subject},
                 {&lw_functions_parser, &given.functions},
                 LW_FORMAT_PART(&given.format, LW_FORMAT_JSON));

    lw_status status = distill_all(&given);
    lw_functions_free(&given.functions);
    lw_compiled_free(&given.compiled);
    lw_subject_close(&given.subject);
    return status;
}
