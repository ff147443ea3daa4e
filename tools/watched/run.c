/* A module's file is opened only when a name is needed from it, and only if it is the same build.
 */
#include "watched/run.h"

#include "image/module.h"
#include "load/input.h"
#include "program/names.h"
#include "support/search.h"

#include <inttypes.h>

typedef struct lw_watched_module {
    const lw_log_module *record;
    bool is_tried;
    lw_input_file file;
    lw_program *program;
} module;

/* A library can take the place of one that was unloaded, so the latest so far is meant. */
static module *module_at(const lw_watched_run *run, uint64_t address)
{
    for (size_t i = run->modules.count; i-- > 0;)
        if (address >= run->modules.items[i]->record->start &&
            address < run->modules.items[i]->record->end)
            return run->modules.items[i];
    return NULL;
}

static bool is_sound(const lw_watch_function *function, uint64_t room)
{
    uint64_t tables = sizeof *function + (uint64_t)function->site_count * sizeof(lw_watch_site) +
                      (uint64_t)function->block_count * sizeof(uint32_t);
    if (function->size > room || tables >= function->size || function->symbol >= function->size ||
        ((const char *)function)[function->size - 1])
        return false;
    for (const lw_watch_site *site = function->sites; site < function->sites + function->site_count;
         site++)
        if (site->place != (const char *)site - (const char *)function ||
            site->kind > LW_WATCH_STACK || site->file >= function->size ||
            site->type.name >= function->size ||
            (site->kind >= LW_WATCH_HEAP && site->detail >= function->size) ||
            (function->block_count && site->block >= function->block_count))
            return false;
    return true;
}

void lw_watched_note_damage(lw_watched_run *run)
{
    if (!run->is_damaged)
        LW_PUSH(run->warnings,
                lw_arena_format(&run->arena, "%s has damaged records, which are left out",
                                run->log->path));
    run->is_damaged = true;
}

static void add_function(lw_watched_run *run, const lw_log_record *record)
{
    const lw_log_watched_function *header = record->payload;
    const lw_watch_function *description = (const lw_watch_function *)(header + 1);
    if (record->size < sizeof *header + sizeof *description ||
        !is_sound(description, record->size - sizeof *header)) {
        lw_watched_note_damage(run);
        return;
    }
    lw_watched_function function = {(uint32_t)((record->offset + sizeof *header) / LW_SITE_ID_UNIT),
                                    description, .module = module_at(run, header->address)};
    LW_PUSH(run->functions, lw_arena_copy(&run->arena, &function, sizeof function));
}

bool lw_watched_open(lw_watched_run *run, const lw_run_log *log)
{
    *run = (lw_watched_run){.log = log};
    bool is_watched = false;
    LW_EACH (record, log->records) {
        if (record->type == LW_LOG_MODULE) {
            LW_PUSH(run->modules, LW_ARENA_NEW(&run->arena, module, 1));
            LW_LAST(run->modules)->record = record->payload;
        } else if (record->type == LW_LOG_WATCHED_FUNCTION) {
            add_function(run, record);
        } else if (record->type == LW_LOG_WATCHED_PROCESS && record->size >= sizeof run->process) {
            run->process = *(const lw_log_watched_process *)record->payload;
            is_watched = true;
        }
    }
    if (run->process.losses)
        LW_PUSH(run->warnings,
                lw_arena_format(&run->arena,
                                "%s is incomplete: the runtime had no room for, or could "
                                "not watch, %" PRIu64 " threads, functions or lines",
                                log->path, run->process.losses));
    return is_watched;
}

void lw_watched_close(lw_watched_run *run)
{
    LW_EACH (each, run->modules) {
        lw_program_free((*each)->program);
        lw_input_close(&(*each)->file);
    }
    free((void *)run->modules.items);
    free((void *)run->functions.items);
    free((void *)run->warnings.items);
    lw_arena_free(&run->arena);
}

static bool open_module(lw_watched_run *run, module *opened, lw_error *error)
{
    const char *path = opened->record->path;
    if (!lw_input_open(&opened->file, path, &run->arena, error))
        return false;
    char *id = lw_image_build_id(path);
    bool is_same = strcmp(id ? id : "", lw_log_module_build_id(opened->record).digits) == 0;
    free(id);
    if (!is_same)
        return LW_FAIL(error, "%s has been rebuilt since the run", path);
    return (opened->program = lw_image_open_module(&opened->file.file, error));
}

static lw_program *program_of(lw_watched_run *run, module *wanted)
{
    lw_error error;
    if (wanted && !wanted->is_tried && !open_module(run, wanted, &error))
        LW_PUSH(
            run->warnings,
            lw_arena_format(&run->arena, "variables and fields have no names: %s", error.message));
    if (wanted)
        wanted->is_tried = true;
    return wanted ? wanted->program : NULL;
}

static lw_watched_function *function_up_to(const lw_watched_run *run, uint32_t id)
{
    size_t after;
    LW_PARTITION(after, run->functions.count, run->functions.items[after]->id <= id);
    return after ? run->functions.items[after - 1] : NULL;
}

lw_watched_function *lw_watched_function_at(const lw_watched_run *run, uint32_t id)
{
    lw_watched_function *function = function_up_to(run, id);
    return function && function->id == id ? function : NULL;
}

static const char *string_of(const lw_watched_function *function, uint32_t offset)
{
    return offset ? (const char *)function->description + offset : "";
}

const char *lw_watched_function_name(lw_watched_run *run, lw_watched_function *function)
{
    if (function && !function->name) {
        char *name = lw_demangle_name(string_of(function, function->description->symbol));
        function->name = lw_arena_string(&run->arena, name);
        free(name);
    }
    return function ? function->name : "?";
}

lw_named_site lw_watched_site(const lw_watched_run *run, uint32_t id)
{
    lw_watched_function *function = function_up_to(run, id);
    uint64_t offset =
        function ? (uint64_t)(id - function->id) * LW_SITE_ID_UNIT - sizeof(lw_watch_function) : 0;
    if (!function || offset % sizeof(lw_watch_site) ||
        offset / sizeof(lw_watch_site) >= function->description->site_count)
        return (lw_named_site){.path = "", .name = ""};
    lw_watch_site raw = function->description->sites[offset / sizeof raw];
    return (lw_named_site){raw, function, string_of(function, raw.file),
                           string_of(function, raw.kind >= LW_WATCH_HEAP ? raw.detail : 0)};
}

const char *lw_site_source(lw_watched_run *run, const lw_named_site *site)
{
    if (!*site->path)
        return lw_watched_function_name(run, site->function);
    return lw_arena_format(&run->arena, "%s:%" PRIu32, basename(site->path), site->raw.line);
}

const lw_type *lw_site_type(lw_watched_run *run, const lw_named_site *site)
{
    lw_watch_type key = site->raw.type;
    lw_program *program = key.size ? program_of(run, site->function->module) : NULL;
    return program
               ? lw_module_record(program, string_of(site->function, key.name), key.line, key.size)
               : NULL;
}

lw_program *lw_watched_module_at(lw_watched_run *run, uint64_t address, uint64_t *in_file)
{
    module *home = module_at(run, address);
    *in_file = home ? address - home->record->bias : 0;
    return program_of(run, home);
}

const lw_global *lw_watched_global(lw_watched_run *run, uint64_t address, uint64_t *start)
{
    uint64_t in_file;
    lw_program *program = lw_watched_module_at(run, address, &in_file);
    if (!program)
        return NULL;
    lw_location location = lw_module_location(program, in_file);
    const lw_global *global = program->methods->global_at(program, location);
    if (global)
        *start = address - (lw_location_offset(location) - global->offset);
    return global;
}
