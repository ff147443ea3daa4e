/* Errors, options and terminal habits that all commands share. */
#include "cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_FORMAT = 0x1000
};

lw_status lw_cli_fail(const lw_error *error)
{
    fprintf(stderr, "linewise: %s\n", error->message);
    return LW_STATUS_BAD_INPUT;
}

void lw_cli_parse(const struct argp *parser, int argc, char **argv, void *input)
{
    if (argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, input))
        exit(LW_STATUS_BAD_INPUT);
}

uint64_t lw_cli_count(struct argp_state *state, const char *option, const char *text, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t count = strtoull(text, &end, 10);
    if (errno || *end || strchr(text, '-') || count < 1 || count > most)
        argp_error(state, "%s takes a whole number from 1 to %" PRIu64 ", not '%s'", option, most,
                   text);
    return count;
}

error_t lw_cli_parse_program(int key, struct argp_state *state, char ***command)
{
    switch (key) {
    case ARGP_KEY_ARG:
        *command = state->argv + state->next - 1;
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the program to run, after --");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

bool lw_cli_use_colour(FILE *stream)
{
    const char *declined = getenv("NO_COLOR");
    return !(declined && *declined) && isatty(fileno(stream));
}

static bool read_format(const char *name, lw_output_format last, lw_output_format *format)
{
    static const char *const names[] = {
        [LW_FORMAT_TEXT] = "text", [LW_FORMAT_JSON] = "json", [LW_FORMAT_PYTHON] = "python"};
    for (lw_output_format candidate = LW_FORMAT_TEXT; candidate <= last; candidate++) {
        if (strcmp(name, names[candidate]) == 0) {
            *format = candidate;
            return true;
        }
    }
    return false;
}

static error_t parse_format(int key, char *value, struct argp_state *state)
{
    if (key != OPTION_FORMAT)
        return ARGP_ERR_UNKNOWN;
    if (!read_format(value, LW_FORMAT_JSON, state->input))
        argp_error(state, "unknown format '%s': use text or json", value);
    return 0;
}

static error_t parse_format_with_python(int key, char *value, struct argp_state *state)
{
    if (key != OPTION_FORMAT)
        return ARGP_ERR_UNKNOWN;
    if (!read_format(value, LW_FORMAT_PYTHON, state->input))
        argp_error(state, "unknown format '%s': use text, json or python", value);
    return 0;
}

const struct argp lw_format_parser = {
    .options =
        (const struct argp_option[]){
            {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0}, {0}},
    .parser = parse_format,
};

const struct argp lw_format_parser_with_python = {
    .options =
        (const struct argp_option[]){
            {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json or python", 0}, {0}},
    .parser = parse_format_with_python,
};

double lw_cli_seconds(struct argp_state *state, const char *option, const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0))
        argp_error(state, "%s takes a positive number of seconds, not '%s'", option, text);
    return seconds;
}
