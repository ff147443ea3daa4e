/* Every machine that is given the same arguments makes the same sorted list, and a shard takes
 * every Nth name of it. */
#include "functions.h"

#include "host/host.h"
#include "record/entries.h"
#include "support/list.h"
#include "support/search.h"
#include "support/text.h"

#include <ctype.h>

enum {
    OPTION_FUNCTIONS = 0x300,
    OPTION_SHARD,
};

enum {
    LARGEST_FILE = 256 /* MiB */
};

/* Shard N is shard 0, so that a job array may count from either 0 or 1. */
static bool parse_shard(lw_functions *functions, const char *text)
{
    char *slash, *end;
    functions->shard = strtoull(text, &slash, 10);
    if (!isdigit((unsigned char)*text) || *slash != '/' || !isdigit((unsigned char)slash[1]))
        return false;
    functions->shards = strtoull(slash + 1, &end, 10);
    return !*end && functions->shards && functions->shard <= functions->shards;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_functions *functions = state->input;
    if (key == OPTION_FUNCTIONS)
        functions->file = value;
    else if (key != OPTION_SHARD)
        return ARGP_ERR_UNKNOWN;
    else if (!parse_shard(functions, value))
        argp_error(state, "--shard takes I/N, with I from 1 to N, not '%s'", value);
    return 0;
}

const struct argp lw_functions_parser = {
    .options =
        (const struct argp_option[]){
            {.doc = "Many functions (--function F,G, or a run log alone):", .group = 12},
            {"functions", OPTION_FUNCTIONS, "FILE", 0, "A file that names one on each line", 0},
            {"shard", OPTION_SHARD, "I/N", 0, "Only the Ith of N equal shares of them", 0},
            {0}},
    .parser = parse_option,
};

static void add_name(lw_functions *functions, const char *text, size_t length)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (length)
        LW_PUSH(functions->names, lw_arena_format(&functions->arena, "%.*s", (int)length, text));
}

static void add_list(lw_functions *functions, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strstr(list, "operator,") ? strlen(list) : lw_first_name_length(list);
        add_name(functions, list, length);
    }
}

static bool add_file(lw_functions *functions, lw_error *error)
{
    char *text = lw_read_text(functions->file, LARGEST_FILE, "a list of functions", error);
    if (!text)
        return false;
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));)
        add_name(functions, line, strcspn(line, "#"));
    free(text);
    return functions->names.count || LW_FAIL(error, "%s names no function", functions->file);
}

static bool add_entries(lw_functions *functions, lw_subject *subject, lw_error *error)
{
    lw_entries entries = lw_entries_of(&subject->log, &functions->arena);
    LW_EACH (entry, entries)
        if (entry->calls || entry->record->dropped)
            LW_PUSH(functions->names, entry->name);
    free(entries.items);
    if (!entries.count)
        return LW_FAIL(error,
                       "%s has no entry functions; build with --mode=record --entry=FUNCTION",
                       subject->log.path);
    return functions->names.count ||
           LW_FAIL(error, "%s has no finished call of an entry function", subject->log.path);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void keep_shard(lw_functions *functions)
{
    LW_SORT(functions->names, by_name);
    uint64_t shards = LW_MAX(functions->shards, 1), number = 0;
    size_t kept = 0;
    const char *previous = "";
    LW_EACH (next, functions->names) {
        const char *name = *next;
        if (strcmp(name, previous) != 0 && ++number % shards == functions->shard % shards)
            functions->names.items[kept++] = name;
        previous = name;
    }
    functions->names.count = kept;
    functions->are_many = number > 1 || functions->shards || functions->file;
}

bool lw_functions_list(lw_functions *functions, lw_subject *subject, lw_error *error)
{
    if ((subject->is_recorded && !lw_subject_read_logs(subject, error)) ||
        (functions->file && !add_file(functions, error)))
        return false;
    LW_EACH (list, subject->functions)
        add_list(functions, *list);
    if (!functions->names.count && (subject->functions.count || !subject->is_recorded))
        return LW_FAIL(error, "name the function to explore with --function");
    if (!functions->names.count && !add_entries(functions, subject, error))
        return false;
    keep_shard(functions);
    return true;
}

void lw_functions_free(lw_functions *functions)
{
    free((void *)functions->names.items);
    lw_arena_free(&functions->arena);
}
