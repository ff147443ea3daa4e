/* Reads --help. With margins that nothing reaches, argp gives each option and paragraph one line.
 */
#include "help.h"

#include "support/memory.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define WIDE "ARGP_HELP_FMT=rmargin=10000,opt-doc-col=100,no-dup-args-note"
#define CHOICE "([a-z-]+)( \\([^)]*\\))?"

enum {
    MOST_GROUPS = 6
};

typedef struct reader {
    lw_manual *manual;
    lw_help *help;
    const char *heading;
    bool is_at_examples;
    const char *groups[MOST_GROUPS]; /* of the last match; NULL where one took no part */
} reader;

static bool matches(reader *in, const char *text, const char *pattern)
{
    regex_t expression;
    regmatch_t found[MOST_GROUPS];
    if (regcomp(&expression, pattern, REG_EXTENDED) != 0)
        return false;
    bool is_match = regexec(&expression, text, MOST_GROUPS, found, 0) == 0;
    regfree(&expression);
    for (size_t i = 0; is_match && i < MOST_GROUPS; i++)
        in->groups[i] = found[i].rm_so < 0 ? NULL
                                           : lw_arena_format(&in->manual->arena, "%.*s",
                                                             found[i].rm_eo - found[i].rm_so,
                                                             text + found[i].rm_so);
    return is_match;
}

/* "a|b|c" or "a (aside), b or c" as "a b c", and anything else as NULL. */
static const char *read_choices(reader *in, const char *list)
{
    const char *choices = "";
    while (matches(in, list, "^" CHOICE "(\\||, | or )(.*)")) {
        choices = lw_arena_format(&in->manual->arena, "%s%s ", choices, in->groups[1]);
        list = in->groups[4];
    }
    return matches(in, list, "^" CHOICE "$")
               ? lw_arena_format(&in->manual->arena, "%s%s", choices, in->groups[1])
               : NULL;
}

static lw_value_kind classify(reader *in, lw_option *option)
{
    if (!option->value)
        return LW_VALUE_NONE;
    if (matches(in, option->value, "^(FILE|PATH|TREE)$"))
        return LW_VALUE_FILE;
    if (strcmp(option->value, "FOLDER") == 0)
        return LW_VALUE_FOLDER;
    option->choices = read_choices(in, strchr(option->value, '|') ? option->value : option->doc);
    return option->choices ? LW_VALUE_CHOICE : LW_VALUE_TEXT;
}

static void add_option(reader *in)
{
    lw_option option = {.heading = in->heading,
                        .letter = in->groups[1][0] == '-' ? in->groups[1][1] : '\0',
                        .name = in->groups[2],
                        .value = in->groups[4],
                        .doc = in->groups[5]};
    option.kind = classify(in, &option);
    LW_PUSH(in->help->options, option);
    in->heading = NULL;
}

static bool read_line(reader *in, const char *line)
{
    if (in->is_at_examples)
        LW_PUSH(in->help->examples, lw_arena_string(&in->manual->arena, line + strspn(line, " ")));
    else if (matches(in, line, "^(Usage:|  or: ) linewise [^[]*(.*)"))
        LW_PUSH(in->help->usages, in->groups[2]);
    else if (matches(in, line, "^  (-., |    )--([a-z0-9-]+)(=([^ ]+))? +(.*)"))
        add_option(in);
    else if (!in->help->command && matches(in, line, "^  ([a-z+-]+)  +(.*)"))
        LW_PUSH(in->manual->commands, {.command = in->groups[1], .summary = in->groups[2]});
    else if (matches(in, line, "^ ([^ ].*):$"))
        in->heading = in->groups[1];
    else if (matches(in, line, "^Examples?:$"))
        in->is_at_examples = true;
    else if (matches(in, line, "^[^ ].*"))
        LW_PUSH(in->help->description, in->groups[0]);
    else
        return !line[strspn(line, " ")];
    return true;
}

static bool read_help(lw_manual *manual, lw_help *help, lw_error *error)
{
    const char *name = help->command ? help->command : "";
    const char *command = lw_arena_format(&manual->arena, WIDE " \"$LINEWISE\" %s --help", name);
    FILE *output = popen(command, "re");
    if (!output)
        return LW_FAIL(error, "cannot run linewise: %m");
    reader in = {.manual = manual, .help = help};
    char *line = NULL;
    size_t capacity = 0;
    bool is_read = true;
    while (is_read && getline(&line, &capacity, output) > 0) {
        line[strcspn(line, "\n")] = '\0';
        is_read = read_line(&in, line) ||
                  LW_FAIL(error, "`linewise %s --help` has a line of a new kind: %s", name, line);
    }
    free(line);
    bool is_whole = pclose(output) == 0 && help->examples.count;
    return is_read &&
           (is_whole || LW_FAIL(error, "`linewise %s --help` does not end with an example", name));
}

bool lw_manual_read(lw_manual *manual, const char *executable, lw_error *error)
{
    setenv("LINEWISE", executable, 1); /* so that the path needs no quoting */
    if (!read_help(manual, &manual->program, error))
        return false;
    LW_EACH (help, manual->commands)
        if (!read_help(manual, help, error))
            return false;
    return true;
}

static void free_help(lw_help *help)
{
    free((void *)help->usages.items);
    free((void *)help->description.items);
    free((void *)help->examples.items);
    free(help->options.items);
}

void lw_manual_free(lw_manual *manual)
{
    free_help(&manual->program);
    LW_EACH (help, manual->commands)
        free_help(help);
    free(manual->commands.items);
    lw_arena_free(&manual->arena);
}
