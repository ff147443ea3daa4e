/* Finds the files of the build that a log came from, and pairs each path with the addresses that
 * the globals had when it ran. */
#include "record/recording.h"

#include "image/image.h"
#include "load/load.h"
#include "record/entries.h"
#include "support/search.h"

#include <inttypes.h>
#include <unistd.h>

typedef LW_VECTOR(const char *) path_list;

typedef struct opening {
    const lw_run_log *log;
    const lw_entry *entry;
    const char *const *files;
    size_t file_count;
    const lw_log_module *own; /* that holds the entry */
    lw_map units;             /* by hash: the latest record */
    lw_ir_recording target;
} opening;

static bool has_build_id(const char *path, const char *wanted)
{
    char *id = lw_image_build_id(path);
    bool has = strncmp(id ? id : "", wanted, 2 * LW_LOG_MAX_BUILD_ID) == 0;
    free(id);
    return has;
}

/* The same build may have run under several names, or have been moved since. */
static const char *find_file(const opening *job, const lw_log_module *module)
{
    lw_build_id_text id = lw_log_module_build_id(module);
    for (size_t i = 0; i < job->file_count; i++)
        if (*id.digits ? has_build_id(job->files[i], id.digits)
                       : strcmp(basename(job->files[i]), basename(module->path)) == 0)
            return job->files[i];
    if (!*id.digits)
        return access(module->path, F_OK) == 0 ? module->path : NULL;
    LW_EACH (record, job->log->records) {
        const lw_log_module *other = record->payload;
        if (record->type == LW_LOG_MODULE &&
            strcmp(lw_log_module_build_id(other).digits, id.digits) == 0 &&
            has_build_id(other->path, id.digits))
            return other->path;
    }
    return NULL;
}

static bool refuse_build(const opening *job, const char *path, const lw_log_module *module,
                         lw_error *error)
{
    if (access(path, R_OK) != 0)
        return LW_FAIL(error,
                       "%s was recorded from %s, which cannot be read: %m. If it has moved, name "
                       "it after the log",
                       job->log->path, path);
    char *id = lw_image_build_id(path);
    lw_error_set(error,
                 "%s is from another build: it was recorded with build id %s, and %s has %s. Run "
                 "the program again, or name the old build after the log",
                 job->log->path, lw_log_module_build_id(module).digits, path, id ? id : "none");
    free(id);
    return false;
}

static bool is_listed(const path_list *paths, const char *path)
{
    LW_EACH (next, *paths)
        if (strcmp(*next, path) == 0)
            return true;
    return false;
}

static bool add_module(const opening *job, const lw_log_module *module, path_list *paths,
                       lw_map *seen, lw_error *error)
{
    if ((*lw_map_at(seen, (uintptr_t)module))++)
        return true;
    const char *path = find_file(job, module);
    if (!path)
        return refuse_build(job, module->path, module, error);
    if (!is_listed(paths, path))
        LW_PUSH(*paths, path);
    return true;
}

static const lw_log_module *module_of(const opening *job, const lw_log_record *record)
{
    const lw_log_unit *unit = record->payload;
    return record->type == LW_LOG_UNIT ? lw_run_log_module(job->log, unit->module) : NULL;
}

/* The entry's own module comes first: of two definitions of a name, it is likelier to use its own.
 */
static bool list_files(opening *job, path_list *paths, lw_error *error)
{
    LW_EACH (record, job->log->records)
        if (module_of(job, record))
            lw_map_put_pointer(&job->units, ((const lw_log_unit *)record->payload)->hash,
                               record->payload);
    const lw_log_unit *unit = lw_map_get_pointer(&job->units, job->target.unit_hash);
    job->own = unit ? lw_run_log_module(job->log, unit->module) : NULL;
    if (!job->own)
        return LW_FAIL(error, "%s does not say which file '%s' is in: it is damaged, or was full",
                       job->log->path, job->entry->name);
    lw_map seen = {0};
    bool listed = add_module(job, job->own, paths, &seen, error);
    LW_EACH (record, job->log->records)
        if (listed && module_of(job, record))
            listed = add_module(job, module_of(job, record), paths, &seen, error);
    lw_map_free(&seen);
    for (size_t i = 0; listed && i < job->file_count; i++)
        listed =
            is_listed(paths, job->files[i]) || refuse_build(job, job->files[i], job->own, error);
    return listed;
}

/* `loaded` maps a unit's hash to its latest record. */
static lw_recorded_layout *make_layout(const lw_ir_recording *target, const lw_map *loaded)
{
    lw_recorded_layout *layout = LW_NEW(lw_recorded_layout, 1);
    lw_map owners = {0};
    for (size_t i = 0; i < target->unit_count; i++) {
        const struct lw_ir_recorded_unit *unit = &target->units[i];
        const lw_log_unit *record = lw_map_get_pointer(loaded, unit->hash);
        size_t count =
            record ? LW_MIN(record->global_count, unit->global_count + unit->twin_count) : 0;
        for (size_t j = 0; j < count; j++) {
            uint64_t number = unit->regions[j], address = record->globals[j];
            if (!number || !address)
                continue;
            if (j < unit->global_count && !lw_map_get(&layout->addresses, number - 1))
                *lw_map_at(&layout->addresses, number - 1) = address;
            /* A library may have been loaded where another had been. */
            uint64_t *newest = lw_map_at(&owners, address);
            if (*newest < (uintptr_t)record) {
                *newest = (uintptr_t)record;
                *lw_map_at(&layout->regions, address) = number;
            }
        }
    }
    lw_map_free(&owners);
    return layout;
}

static int by_falling_count(const void *left, const void *right)
{
    const lw_recorded_path *a = left, *b = right;
    return a->count != b->count ? LW_COMPARE(b->count, a->count)
                                : LW_COMPARE(a->stream.bytes, b->stream.bytes);
}

static void list_paths(lw_recording *recording, const opening *job)
{
    lw_map loaded = {0};
    bool has_changed = true;
    LW_EACH (record, job->log->records) {
        const lw_log_path *path = record->payload;
        if (record->type == LW_LOG_UNIT) {
            lw_map_put_pointer(&loaded, ((const lw_log_unit *)record->payload)->hash,
                               record->payload);
            has_changed = true;
        }
        if (record->type != LW_LOG_PATH || path->entry != job->entry->offset || !path->count)
            continue;
        if (has_changed)
            LW_PUSH(recording->layouts, make_layout(&job->target, &loaded));
        has_changed = false;
        LW_PUSH(
            recording->paths,
            {{path->stream, path->size}, path->count, path->is_left, LW_LAST(recording->layouts)});
    }
    lw_map_free(&loaded);
    LW_SORT(recording->paths, by_falling_count);
}

static bool is_imported(const void *context, uint64_t unit_hash, size_t index)
{
    const opening *job = context;
    const lw_log_unit *unit = lw_map_get_pointer(&job->units, unit_hash);
    if (!unit || index >= unit->global_count || !unit->globals[index])
        return false;
    const lw_log_module *module = lw_run_log_module(job->log, unit->module);
    return unit->globals[index] < module->start || unit->globals[index] > module->end;
}

static bool load(lw_recording *recording, opening *job, const char *function, lw_error *error)
{
    job->target = (lw_ir_recording){job->entry->record->unit_hash, job->entry->record->names,
                                    is_imported, .context = job};
    path_list paths = {0};
    if (list_files(job, &paths, error))
        recording->program =
            lw_program_load(&(lw_load_options){paths.items, paths.count, function, LW_LOAD_IR,
                                               .recording = &job->target},
                            error);
    free((void *)paths.items);
    if (!recording->program)
        return false;
    list_paths(recording, job);
    recording->dropped = job->entry->record->dropped;
    return true;
}

bool lw_recording_open(lw_recording *recording, const lw_run_log *log, const char *function,
                       const char *const *files, size_t file_count, lw_error *error)
{
    *recording = (lw_recording){.is_cut_short = log->warnings.count};
    lw_arena arena = {0};
    lw_entries entries = lw_entries_of(log, &arena);
    opening job = {log, lw_entries_find(&entries, log, function, error), files,
                   .file_count = file_count};
    bool opened = job.entry && load(recording, &job, function, error);
    lw_map_free(&job.units);
    free(entries.items);
    lw_arena_free(&arena);
    return opened;
}

lw_distillate *lw_recording_follow(const lw_recording *recording, const lw_explore_options *options)
{
    lw_distillate *distillate = lw_follow_recorded(recording->program, options,
                                                   recording->paths.items, recording->paths.count);
    distillate->dropped += recording->dropped;
    if (recording->dropped && !distillate->loss)
        distillate->loss = lw_arena_format(
            &distillate->arena,
            "%" PRIu64
            " %s dropped: too long, cut short by a signal handler, or past the log's limits",
            recording->dropped, recording->dropped == 1 ? "call was" : "calls were");
    if (recording->is_cut_short && !distillate->loss)
        distillate->loss = "the log is truncated, damaged or full, and paths may be missing";
    return distillate;
}

void lw_recording_free(lw_recording *recording)
{
    LW_EACH (layout, recording->layouts) {
        lw_map_free(&(*layout)->addresses);
        lw_map_free(&(*layout)->regions);
        free(*layout);
    }
    free((void *)recording->layouts.items);
    free(recording->paths.items);
    *recording = (lw_recording){0};
}
