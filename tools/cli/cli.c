/* Errors, options and terminal habits that all commands share. */
#include "cli.h"

#include "show/escape.h"
#include "support/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void lw_cli_say(const char *label, const char *message)
{
    char *copy = lw_format("linewise: %s%s", label, message), *escaped;
    size_t size;
    FILE *lines = open_memstream(&escaped, &size); /* for one write, which no other splits */
    for (char *rest = copy; rest;) {
        lw_write_visible(lines, strsep(&rest, "\n"));
        fputc('\n', lines);
    }
    fclose(lines);
    fputs(escaped, stderr);
    free(escaped);
    free(copy);
}

lw_status lw_cli_fail(const lw_error *error)
{
    lw_cli_say("", error->message);
    return LW_STATUS_BAD_INPUT;
}

void lw_cli_parse(const struct argp *parser, int argc, char **argv, void *input)
{
    if (argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, input))
        exit(LW_STATUS_BAD_INPUT);
}

static error_t hand_out_inputs(int key, char *value, struct argp_state *state)
{
    (void)value;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    const lw_cli_part *parts = state->input;
    for (size_t i = 0; parts[i].parser; i++)
        state->child_inputs[i] = parts[i].input;
    return 0;
}

void lw_cli_parse_parts(const struct argp *parser, int argc, char **argv, void *input,
                        const lw_cli_part *parts)
{
    size_t count = 0;
    while (parts[count].parser)
        count++;
    struct argp_child children[count + 2];
    lw_cli_part all[count + 2];
    for (size_t i = 0; i < count + 2; i++) {
        all[i] = i ? parts[i - 1] : (lw_cli_part){parser, input};
        children[i] = (struct argp_child){.argp = all[i].parser};
    }
    lw_cli_parse(&(struct argp){.parser = hand_out_inputs, .children = children}, argc, argv, all);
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

void lw_cli_add_input(struct argp_state *state, const char *word, lw_arena *arena, lw_words *inputs)
{
    lw_error error;
    if (!lw_expand_word(word, NULL, arena, inputs, &error))
        argp_failure(state, LW_STATUS_BAD_INPUT, 0, "%s", error.message);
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
    const char *declined = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_dumb = terminal && strcmp(terminal, "dumb") == 0;
    return !(declined && *declined) && !is_dumb && isatty(fileno(stream));
}

const char *lw_cli_output(struct argp_state *state, const char *path)
{
    if (!*path || strcmp(path, "-") == 0)
        argp_error(state, "-o takes the name of a file, not '%s'", path);
    return path;
}

const char *lw_cli_words(struct argp_state *state, const char *option, const char *text)
{
    if (lw_has_open_quote(text))
        argp_error(state, "%s: a quote is not closed", option);
    return text;
}

double lw_cli_seconds(struct argp_state *state, const char *option, const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0))
        argp_error(state, "%s takes a positive number of seconds, not '%s'", option, text);
    return seconds;
}
