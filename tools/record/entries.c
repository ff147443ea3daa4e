/* Lists a log's entry functions, and finds one by the names that `--function` takes. */
#include "record/entries.h"

#include "program/names.h"
#include "support/map.h"

#include <inttypes.h>

static bool was_called(const lw_entry *entry)
{
    return entry->calls || entry->record->dropped;
}

/* Of two that match as well, the user means the one that was called. */
static unsigned rank(const lw_entry *entry, const char *wanted)
{
    lw_name_match match = lw_match_name(entry->record->names, lw_name_after_file(wanted));
    return match && lw_is_wanted_file(entry->file, wanted) ? 2 * match + was_called(entry) : 0;
}

/* Sets `*rival` if another matches as well. */
static const lw_entry *best_match(const lw_entries *entries, const char *wanted,
                                  const lw_entry **rival)
{
    const lw_entry *found = *rival = NULL;
    unsigned best = 1;
    LW_EACH (entry, *entries) {
        unsigned next = rank(entry, wanted);
        if (next < best)
            continue;
        *rival = next == best ? found : NULL;
        found = entry;
        best = next;
    }
    return found;
}

/* The shortest of the name, the signature, and the signature after the file. */
static const char *name_apart(const lw_entries *entries, const lw_entry *entry, lw_arena *arena)
{
    char *names[] = {lw_demangle_name(entry->record->names), lw_demangle(entry->record->names),
                     NULL, NULL};
    names[2] = lw_format("%s:%s", basename(entry->file), names[1]);
    names[3] = lw_format("%s:%s", entry->file, entry->record->names);
    size_t first = 0;
    for (const lw_entry *rival; was_called(entry) && first + 1 < LW_COUNT(names); first++)
        if (best_match(entries, names[first], &rival) == entry && !rival)
            break;
    const char *name = lw_arena_string(arena, names[first]);
    for (size_t i = 0; i < LW_COUNT(names); i++)
        free(names[i]);
    return name;
}

lw_entries lw_entries_of(const lw_run_log *log, lw_arena *arena)
{
    lw_entries entries = {0};
    lw_map calls = {0};
    LW_EACH (record, log->records) {
        const lw_log_entry *entry = record->payload;
        const lw_log_path *path = record->payload;
        if (record->type == LW_LOG_ENTRY)
            LW_PUSH(entries, {record->offset, entry, .file = strchr(entry->names, '\0') + 1});
        if (record->type == LW_LOG_PATH)
            *lw_map_at(&calls, path->entry) += path->count;
    }
    LW_EACH (entry, entries)
        entry->calls = lw_map_get(&calls, entry->offset);
    LW_EACH (entry, entries)
        entry->name = name_apart(&entries, entry, arena);
    lw_map_free(&calls);
    return entries;
}

static void explain_absence(const lw_entries *entries, const lw_run_log *log, const char *wanted,
                            lw_error *error)
{
    lw_near_names near = {.wanted = wanted};
    LW_EACH (entry, *entries)
        lw_near_names_add(&near, entry->record->names);
    char *guess = lw_near_names_finish(&near);
    if (*guess)
        lw_error_set(error, "%s has no entry function '%s'%s", log->path, wanted, guess);
    else
        lw_error_set(error, "%s has no entry function '%s'; build with --mode=record --entry=%s",
                     log->path, wanted, wanted);
    free(guess);
}

const lw_entry *lw_entries_find(const lw_entries *entries, const lw_run_log *log,
                                const char *wanted, lw_error *error)
{
    const lw_entry *rival, *found = best_match(entries, wanted, &rival);
    if (!found)
        explain_absence(entries, log, wanted, error);
    else if (rival && was_called(found))
        lw_error_set(error, "'%s' names several functions in %s, such as '%s' and '%s'", wanted,
                     log->path, rival->name, found->name);
    else if (!found->calls && found->record->dropped)
        lw_error_set(error,
                     "%s has no path of '%s': all %" PRIu64
                     " calls were dropped, as too long or for lack of room",
                     log->path, wanted, found->record->dropped);
    else if (!found->calls)
        lw_error_set(error, "%s has no finished call of '%s'", log->path, wanted);
    else
        return found;
    return NULL;
}
