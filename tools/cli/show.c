/* `linewise show`: prints a distillate as a tree, as JSON, as a page or as a Python program. */
#include "output.h"

#include "show/show.h"

#include <ctype.h>

enum {
    OPTION_ALL = 0x100,
    OPTION_INSTRUCTIONS,
    OPTION_PATH,
};

typedef struct request {
    const char *file;
    lw_output output;
    lw_show_options options;
} request;

static void check(const request *request, struct argp_state *state)
{
    if (!request->file)
        argp_error(state, "name a distillate; `linewise distill` makes one");
    if (request->options.path && request->output.format == LW_FORMAT_PYTHON)
        argp_error(state, "--path is for text, JSON and HTML: the Python program has every path");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    request *request = state->input;
    char *end;
    switch (key) {
    case OPTION_ALL:
        request->options.all = true;
        return 0;
    case OPTION_INSTRUCTIONS:
        request->options.instructions = true;
        return 0;
    case OPTION_PATH:
        request->options.path = strtoul(value, &end, 10);
        if (!isdigit((unsigned char)*value) || *end || !request->options.path)
            argp_error(state, "--path takes the number of a path, from 1, not '%s'", value);
        return 0;
    case ARGP_KEY_ARG:
        if (request->file)
            argp_error(state, "it shows one distillate at a time");
        request->file = value;
        return 0;
    case ARGP_KEY_END:
        check(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"path", OPTION_PATH, "N", 0, "Show only path number N", 0},
            {"all", OPTION_ALL, NULL, 0, "Do not shorten a long tree", 0},
            {"instructions", OPTION_INSTRUCTIONS, NULL, 0, "List instructions in the tree too", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "DISTILLATE",
    .doc = "Prints a function's paths and their memory accesses: as a tree, as JSON, as a page, or "
           "as a stand-alone Python program that gives the accesses for any inputs."
           "\vExample:\n"
           "  linewise show lookup.distillate\n"
           "  linewise show lookup.distillate --format python > lookup.py",
};

static lw_status show(const lw_distillate *distillate, const request *request)
{
    size_t paths = 0;
    LW_EACH (node, distillate->nodes)
        paths += lw_node_is_path(node);
    if (request->options.path > paths) {
        lw_error error;
        lw_error_set(&error, "%s has no path %zu: its last is %zu", request->file,
                     request->options.path, paths);
        return lw_cli_fail(&error);
    }
    if (request->output.format == LW_FORMAT_PYTHON)
        lw_show_python(distillate, stdout);
    else if (request->output.format == LW_FORMAT_JSON)
        lw_show_json(distillate, &request->options, stdout);
    else if (request->output.html)
        lw_html_show(request->output.html, distillate, &request->options);
    else
        lw_show_tree(distillate, &request->options, stdout);
    return lw_distillate_is_complete(distillate) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

int lw_command_show(int argc, char **argv)
{
    request request = {.options.colour = lw_cli_use_colour(stdout)};
    LW_CLI_PARSE(&parser, argc, argv, &request, LW_OUTPUT_PARTS(&request.output, LW_FORMAT_PYTHON));

    lw_output_open(&request.output, &request.file, 1);
    lw_error error;
    lw_distillate *distillate = lw_distillate_load(request.file, &error);
    lw_status status = distillate ? show(distillate, &request) : lw_cli_fail(&error);
    lw_output_close(&request.output);
    lw_distillate_free(distillate);
    return status;
}
