/* `linewise distill`: explores a function, saves the distillate and sums it up. */
#include "functions.h"
#include "host/host.h"
#include "show/show.h"
#include "support/hash.h"

#include <libgen.h>
#include <unistd.h>

typedef struct {
    lw_subject subject;
    lw_functions functions;
    lw_output_format format;
    const char *output;
    size_t written;
} arguments;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->subject;
        state->child_inputs[1] = &given->format;
        state->child_inputs[2] = &given->functions;
        return 0;
    case 'o':
        given->output = value;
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
    if (lw_is_run_log(output))
        return LW_FAIL(error, "%s is a run log; name another file with -o", output);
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
    if (given->written++)
        fputs(given->format == LW_FORMAT_JSON ? "," : "\n", stdout);
    if (given->format == LW_FORMAT_JSON)
        lw_show_summary_json(distillate, output, stdout);
    else
        lw_show_summary(distillate, output, stdout, lw_cli_use_colour(stdout));
    return lw_distillate_is_complete(distillate) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

static lw_status distill_one(arguments *given, const char *function)
{
    char *name = lw_distillate_file_name(function);
    bool in_folder = given->output && (given->functions.are_many || lw_is_folder(given->output));
    char *path = in_folder ? lw_format("%s/%s", given->output, name) : NULL;
    given->subject.load.function = function;
    lw_status status = distill(given, path ? path : given->output ? given->output : name);
    lw_subject_reset(&given->subject);
    free(path);
    free(name);
    return status;
}

static bool have_own_files(const lw_functions *functions, lw_error *error)
{
    lw_map taken = {0};
    const char *rival = NULL;
    for (size_t i = 0; i < functions->names.count && !rival; i++) {
        char *name = lw_distillate_file_name(functions->names.items[i]);
        uint64_t key = lw_hash_bytes(name, strlen(name));
        if ((rival = lw_map_get_pointer(&taken, key)))
            lw_error_set(error, "'%s' and '%s' would both go to %s; distil one of them alone",
                         rival, functions->names.items[i], name);
        lw_map_put_pointer(&taken, key, functions->names.items[i]);
        free(name);
    }
    lw_map_free(&taken);
    return !rival;
}

/* One function's failure does not cost the others. */
static lw_status distill_all(arguments *given)
{
    lw_error error;
    const lw_functions *functions = &given->functions;
    if (!lw_functions_list(&given->functions, &given->subject, &error) ||
        !have_own_files(functions, &error) ||
        (functions->are_many && given->output && !lw_make_folder(given->output, &error)))
        return lw_cli_fail(&error);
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
    static const struct argp_child children[] = {{.argp = &lw_subject_parser},
                                                 {.argp = &lw_format_parser},
                                                 {.argp = &lw_functions_parser},
                                                 {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "INPUT... --function F",
        .doc =
            "Finds every path through a function, with each memory access as a symbolic address. "
            "An INPUT is C or C++ source, an object, an archive, a shared library, an "
            "executable, or LLVM IR. Given a run log, it follows the paths that were recorded. "
            "Exits with 3 if a path is incomplete."
            "\vExample:\n"
            "  linewise distill libz.a --function adler32 --assume 'len <= 64'",
        .children = children,
    };
    arguments given = {.subject.takes_many = true};
    lw_cli_parse(&parser, argc, argv, &given);

    lw_status status = distill_all(&given);
    lw_functions_free(&given.functions);
    lw_subject_close(&given.subject);
    return status;
}
