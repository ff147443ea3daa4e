/* Words the formats that a command offers, for its help and its errors, and reads the choice. */
#include "format.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_FORMAT = 0x1000
};

static const struct {
    lw_output_format format;
    const char *name;
} formats[] = {
    {LW_FORMAT_TEXT, "text"},           {LW_FORMAT_JSON, "json"},
    {LW_FORMAT_HTML, "html"},           {LW_FORMAT_PYTHON, "python"},
    {LW_FORMAT_SARIF, "sarif"},         {LW_FORMAT_CACHEGRIND, "cachegrind"},
    {LW_FORMAT_ALLOCINFO, "allocinfo"},
};

/* `text, json or python`, with `first` in the place of `text`. The caller frees it. */
static char *list_formats(const char *first, unsigned offered)
{
    char *list = lw_format("%s", first);
    for (size_t i = 0; i < LW_COUNT(formats); i++) {
        if (!(offered & formats[i].format))
            continue;
        offered &= ~formats[i].format;
        char *longer = lw_format("%s%s%s", list, offered ? ", " : " or ", formats[i].name);
        free(list);
        list = longer;
    }
    return list;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    const lw_format_choice *choice = state->input;
    if (key != OPTION_FORMAT)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < LW_COUNT(formats); i++) {
        if (strcmp(value, formats[i].name) == 0 && !(formats[i].format & ~choice->offered)) {
            *choice->chosen = formats[i].format;
            return 0;
        }
    }
    char *list = list_formats("text", choice->offered);
    argp_error(state, "unknown format '%s': use %s", value, list);
    free(list);
    return 0;
}

static char *complete_help(int key, const char *text, void *input)
{
    const lw_format_choice *choice = input;
    return key == OPTION_FORMAT && choice ? list_formats(text, choice->offered) : (char *)text;
}

const struct argp lw_format_choice_parser = {
    .options =
        (const struct argp_option[]){
            {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default)", 0}, {0}},
    .parser = parse_option,
    .help_filter = complete_help,
};
