/* `linewise merge`: joins run logs into one, or distillates into one for each function. */
#include "save.h"

#include "explore/follow/unite.h"
#include "host/host.h"
#include "show/escape.h"
#include "support/search.h"

#include <dirent.h>

/* A small distillate takes many times the room of its file, so only one function's are decoded at a
 * time. */
typedef struct part {
    const char *path, *function;
    lw_trace file;
    bool is_exhaustive;
} part;

typedef struct {
    LW_VECTOR(const char *) inputs;
    const char *output;
    lw_output_format format;

    lw_arena arena;
    LW_VECTOR(part) parts;
    bool has_folder;
} merger;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    merger *job = state->input;
    switch (key) {
    case 'o':
        job->output = lw_cli_output(state, value);
        return 0;
    case ARGP_KEY_ARG:
        LW_PUSH(job->inputs, value);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the run logs or the distillates to merge");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static size_t count_records(const lw_run_log *log, lw_log_type type)
{
    size_t count = 0;
    LW_EACH (record, log->records)
        count += record->type == type;
    return count;
}

static void sum_up_log(const merger *job, const lw_run_log *log, const char *output)
{
    size_t paths = count_records(log, LW_LOG_PATH), parts = count_records(log, LW_LOG_PART);
    LW_EACH (warning, log->warnings)
        lw_cli_say("", *warning);
    if (job->format == LW_FORMAT_TEXT) {
        printf("Wrote %s, with ", output);
        if (paths || !parts)
            printf("%zu %s%s", paths, paths == 1 ? "path" : "paths", parts ? " and " : "");
        if (parts)
            printf("the figures of %zu %s", parts, parts == 1 ? "log" : "logs");
        puts(".");
        return;
    }
    printf("{\"path_count\": %zu, \"complete\": %s, \"output\": ", paths,
           log->warnings.count ? "false" : "true");
    lw_write_quoted(stdout, output);
    puts("}");
}

/* A verdict is on the counts of one run. */
static bool can_be_reported(const lw_run_log *log, lw_error *error)
{
    size_t counted = 0;
    LW_EACH (record, log->records) {
        if (record->type == LW_LOG_PART) {
            lw_run_log part = lw_run_log_part(log, record);
            counted += count_records(&part, LW_LOG_COUNTERS);
            free(part.records.items);
        }
    }
    return counted <= 1 ||
           LW_FAIL(error, "%zu of the logs are from `run --counters`; report each by itself",
                   counted);
}

static lw_status merge_logs(const merger *job)
{
    const char *output = job->output ? job->output : "merged.lwlog";
    lw_run_log log;
    lw_error error;
    bool is_done = lw_run_log_join(&log, job->inputs.items, job->inputs.count, &error) &&
                   can_be_reported(&log, &error) && lw_run_log_save(&log, output, &error);
    if (is_done)
        sum_up_log(job, &log, output);
    lw_status status = !is_done             ? lw_cli_fail(&error)
                       : log.warnings.count ? LW_STATUS_INCOMPLETE
                                            : LW_STATUS_OK;
    lw_run_log_free(&log);
    return status;
}

static bool add_file(merger *job, const char *path, lw_error *error)
{
    if (lw_is_run_log(path))
        return LW_FAIL(error, "%s is a run log: merge either logs or distillates", path);
    lw_distillate *distillate = lw_distillate_load(path, error);
    if (!distillate)
        return false;
    lw_bytes file = distillate->file;
    LW_PUSH(job->parts, {path,
                         lw_arena_string(&job->arena, distillate->function),
                         {lw_arena_copy(&job->arena, file.items, file.count), file.count},
                         distillate->coverage == LW_COVERAGE_EXHAUSTIVE});
    lw_distillate_free(distillate);
    return true;
}

/* It has been loaded once, so this cannot fail. */
static lw_distillate *decoded(const part *part)
{
    return lw_distillate_decode(part->file, part->path, &(lw_error){0});
}

static int is_distillate(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, ".distillate") == 0;
}

static bool add_folder(merger *job, const char *path, lw_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_distillate, alphasort);
    bool added = count >= 0 || LW_FAIL(error, "cannot read %s: %m", path);
    for (int i = 0; i < count; i++) {
        added =
            added &&
            add_file(job, lw_arena_format(&job->arena, "%s/%s", path, entries[i]->d_name), error);
        free(entries[i]);
    }
    free((void *)entries);
    job->has_folder = true;
    return added;
}

static int by_function(const void *left, const void *right)
{
    const part *a = left, *b = right;
    int order = strcmp(a->function, b->function);
    return order ? order : strcmp(a->path, b->path);
}

/* Where the parts of `first`'s function end. */
static part *group_end(const merger *job, part *first)
{
    part *end = first;
    while (end <= &LW_LAST(job->parts) && strcmp(end->function, first->function) == 0)
        end++;
    return end;
}

/* Exploring gives the same bytes every time, so a function that two shards had is no conflict. */
static bool is_repeated(const part *first, const part *other)
{
    return first->is_exhaustive && first->file.size == other->file.size &&
           memcmp(first->file.bytes, other->file.bytes, first->file.size) == 0;
}

static bool check_group(const part *first, const part *end, lw_error *error)
{
    lw_distillate *model = NULL;
    bool fits = true;
    for (const part *other = first + 1; fits && other < end; other++) {
        if (is_repeated(first, other))
            continue;
        model = model ? model : decoded(first);
        lw_distillate *next = decoded(other);
        const char *obstacle = lw_unite_obstacle(model, next);
        fits = !obstacle ||
               LW_FAIL(error, "cannot merge %s with %s: %s", first->path, other->path, obstacle);
        lw_distillate_free(next);
    }
    lw_distillate_free(model);
    return fits;
}

static bool read_parts(merger *job, lw_error *error)
{
    LW_EACH (input, job->inputs)
        if (!(lw_is_folder(*input) ? add_folder : add_file)(job, *input, error))
            return false;
    if (!job->parts.count)
        return LW_FAIL(error, "there are no distillates in %s", job->inputs.items[0]);
    LW_SORT(job->parts, by_function);
    for (part *first = job->parts.items, *end; first <= &LW_LAST(job->parts); first = end) {
        end = group_end(job, first);
        if (!check_group(first, end, error))
            return false;
    }
    return true;
}

static lw_status write_group(const merger *job, const part *first, const part *end,
                             const char *output)
{
    lw_error error;
    if (!lw_check_distillate_path(output, &error))
        return lw_cli_fail(&error);
    LW_VECTOR(lw_distillate *) group = {0};
    LW_PUSH(group, decoded(first));
    for (const part *next = first + 1; next < end && !first->is_exhaustive; next++)
        LW_PUSH(group, decoded(next));
    lw_distillate *united = group.count > 1 ? lw_unite(group.items, group.count) : NULL;
    lw_status status = lw_cli_save(united ? united : group.items[0], output, job->format,
                                   first == job->parts.items);
    lw_distillate_free(united);
    LW_EACH (distillate, group)
        lw_distillate_free(*distillate);
    free((void *)group.items);
    return status;
}

static lw_status merge_distillates(merger *job)
{
    lw_error error;
    if (!read_parts(job, &error))
        return lw_cli_fail(&error);
    bool are_many = job->has_folder || group_end(job, job->parts.items) <= &LW_LAST(job->parts);
    const char *output = job->output ? job->output : are_many ? "merged" : "merged.distillate";
    lw_functions functions = {0};
    for (part *first = job->parts.items; first <= &LW_LAST(job->parts);
         first = group_end(job, first))
        LW_PUSH(functions.names, first->function);
    bool has_room = !are_many || lw_functions_make_room(&functions, output, &error);
    lw_functions_free(&functions);
    if (!has_room)
        return lw_cli_fail(&error);

    bool is_array = are_many && job->format == LW_FORMAT_JSON;
    fputs(is_array ? "[" : "", stdout);
    lw_status worst = LW_STATUS_OK;
    for (part *first = job->parts.items;
         first <= &LW_LAST(job->parts) && worst != LW_STATUS_BAD_INPUT;
         first = group_end(job, first)) {
        char *path = lw_distillate_path(output, are_many, first->function);
        lw_status status = write_group(job, first, group_end(job, first), path);
        worst = status ? status : worst;
        free(path);
    }
    fputs(is_array ? "]\n" : "", stdout);
    return worst;
}

int lw_command_merge(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0,
         "Where the result goes; for several functions, the folder (default: merged.lwlog, "
         "merged.distillate or merged)",
         0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "LOG...\nDISTILLATE-OR-FOLDER...",
        .doc = "Joins run logs into one, or distillates into one for each function. A path that "
               "several have gets the sum of its counts."
               "\vExample:\n"
               "  linewise merge run.lwlog run.lwlog.* -o all.lwlog\n"
               "  linewise merge shard1 shard2 -o all",
    };
    merger job = {0};
    LW_CLI_PARSE(&parser, argc, argv, &job, LW_FORMAT_PART(&job.format, LW_FORMAT_JSON));
    lw_status status =
        lw_is_run_log(job.inputs.items[0]) ? merge_logs(&job) : merge_distillates(&job);
    free(job.parts.items);
    free((void *)job.inputs.items);
    lw_arena_free(&job.arena);
    return status;
}
