/* Splits a run log into records, and says what is missing from it. */
#include "log/reader.h"

#include "runtime/cache/format.h"
#include "runtime/hooks/format.h"
#include "runtime/record/format.h"
#include "runtime/sharing/format.h"
#include "support/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static bool has_magic(const void *bytes, size_t size)
{
    return size && memcmp(bytes, LW_LOG_MAGIC, LW_MIN(size, sizeof LW_LOG_MAGIC - 1)) == 0;
}

static FILE *open_regular(const char *path, size_t *size, lw_error *error)
{
    struct stat status;
    FILE *file = NULL;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        lw_error_set(error, "%s is not a run log: it is not a regular file", path);
    else if (!exists || !(file = fopen(path, "rbe")))
        lw_error_set(error, "cannot read %s: %m", path);
    else
        *size = (size_t)status.st_size;
    return file;
}

bool lw_is_run_log(const char *path)
{
    lw_error ignored;
    size_t size;
    FILE *file = open_regular(path, &size, &ignored);
    if (!file)
        return false;
    char start[sizeof LW_LOG_MAGIC];
    size = fread(start, 1, sizeof start, file);
    fclose(file);
    return has_magic(start, size);
}

static bool read_header(lw_run_log *log, const void *bytes, size_t size, lw_error *error)
{
    if (!has_magic(bytes, size))
        return LW_FAIL(error, "%s is not a run log%s; `linewise run` makes one", log->path,
                       size ? "" : ": it is empty");
    if (size < sizeof log->header)
        return LW_FAIL(error, "%s is truncated: not even its header is whole", log->path);
    memcpy(&log->header, bytes, sizeof log->header);
    if (log->header.version != LW_LOG_VERSION)
        return LW_FAIL(error, "%s is a run log of version %" PRIu32 ", and this Linewise reads %d",
                       log->path, log->header.version, LW_LOG_VERSION);
    if (log->header.end < sizeof log->header || log->header.end % LW_LOG_ALIGNMENT)
        return LW_FAIL(error, "%s is damaged: its header gives an impossible size", log->path);
    return true;
}

static const size_t least_sizes[] = {
    [LW_LOG_UNIT] = sizeof(lw_log_unit),
    [LW_LOG_PATH] = sizeof(lw_log_path),
    [LW_LOG_COUNT] = sizeof(lw_log_count),
    [LW_LOG_ALLOC_COUNTERS] = sizeof(lw_log_alloc_counters),
    [LW_LOG_LATENCY] = sizeof(lw_log_latency),
    [LW_LOG_ERROR_COUNT] = sizeof(lw_log_error_count),
    [LW_LOG_HELD_ERRORS] = sizeof(lw_log_held_errors),
    [LW_LOG_WATCHED_PROCESS] = sizeof(lw_log_watched_process),
    [LW_LOG_SHARING_PARTY] = sizeof(lw_log_party),
    [LW_LOG_CACHE_COUNTERS] = sizeof(lw_log_cache_counters),
    [LW_LOG_CACHE_SAMPLE] = sizeof(lw_log_cache_sample),
    [LW_LOG_CACHE_SLICE] = sizeof(lw_log_cache_slice),
};

static bool is_sound_part(const lw_log_record *part);

/* `room` is how many bytes there are from its payload on. */
static bool is_sound(const lw_log_record *record, size_t room)
{
    if (!record->size || record->size % LW_LOG_ALIGNMENT || record->size > room ||
        (record->type < LW_COUNT(least_sizes) && record->size < least_sizes[record->type]))
        return false;
    const lw_log_module *module = record->payload;
    const lw_log_unit *unit = record->payload;
    const lw_log_path *path = record->payload;
    switch (record->type) {
    case LW_LOG_MODULE:
        return lw_log_record_string(record, sizeof *module) &&
               module->build_id_size <= LW_LOG_MAX_BUILD_ID;
    case LW_LOG_UNIT:
        return unit->global_count <= (record->size - sizeof *unit) / sizeof *unit->globals;
    case LW_LOG_ENTRY: {
        const char *symbol = lw_log_record_string(record, sizeof(lw_log_entry));
        return symbol && lw_log_record_string(record, sizeof(lw_log_entry) + strlen(symbol) + 1);
    }
    case LW_LOG_PATH:
        return path->size <= record->size - sizeof *path;
    case LW_LOG_PART:
        return is_sound_part(record);
    default:
        return true;
    }
}

/* Takes the record that is `*start` bytes into a part. False at its end, and at damage. */
static bool take_kept(const lw_log_record *part, size_t *start, lw_log_record *record)
{
    if (part->size - *start < sizeof(lw_log_kept))
        return false;
    const lw_log_kept *kept = (const lw_log_kept *)((const char *)part->payload + *start);
    bool is_in_order = kept->offset > record->offset && kept->offset % LW_LOG_ALIGNMENT == 0;
    *record = (lw_log_record){kept->frame.type, kept->frame.size, kept->offset, kept + 1};
    if (!is_in_order || record->type == LW_LOG_PART ||
        !is_sound(record, part->size - *start - sizeof *kept))
        return false;
    *start += sizeof *kept + record->size;
    return true;
}

static bool is_sound_part(const lw_log_record *part)
{
    size_t start = 0;
    for (lw_log_record record = {0}; take_kept(part, &start, &record);)
        continue;
    return start == part->size;
}

lw_run_log lw_run_log_part(const lw_run_log *log, const lw_log_record *part)
{
    lw_run_log inner = {log->path, log->header, .warnings = log->warnings};
    size_t start = 0;
    for (lw_log_record record = {0}; take_kept(part, &start, &record);)
        LW_PUSH(inner.records, record);
    return inner;
}

/* Returns the offset at which the whole records end. */
static size_t split(lw_run_log *log, size_t size)
{
    size_t offset = sizeof log->header;
    while (size - offset >= sizeof(lw_log_frame)) {
        const lw_log_frame *frame = (const lw_log_frame *)(log->bytes + offset);
        lw_log_record record = {frame->type, frame->size, offset + sizeof *frame, frame + 1};
        if (!is_sound(&record, size - record.offset))
            break;
        if (record.type != LW_LOG_UNFINISHED)
            LW_PUSH(log->records, record);
        offset = record.offset + record.size;
    }
    return offset;
}

static void read_records(lw_run_log *log, size_t size)
{
    size_t whole = split(log, size);
    if (size < log->header.end)
        LW_PUSH(log->warnings, lw_format("%s is truncated: %zu of its %" PRIu64
                                         " bytes are there, and only what is whole in them is used",
                                         log->path, size, log->header.end));
    else if (whole < size)
        LW_PUSH(log->warnings,
                lw_format("%s is damaged at byte %zu: only what comes before that is used",
                          log->path, whole));
    if (log->header.refused)
        LW_PUSH(log->warnings,
                lw_format(log->header.process
                              ? "%s was full and left records out: free some disk, or "
                                "raise " LW_LOG_LIMIT_VARIABLE " (in MiB)"
                              : "%s was merged from a log that was truncated, damaged or full",
                          log->path));
}

bool lw_run_log_parse(lw_run_log *log, const char *name, const void *bytes, size_t size,
                      lw_error *error)
{
    *log = (lw_run_log){.path = lw_format("%s", name)};
    if (!read_header(log, bytes, size, error))
        return false;
    size = LW_MIN(size, log->header.end);
    log->bytes = memcpy(lw_allocate(size, 1), bytes, size);
    read_records(log, size);
    return true;
}

bool lw_run_log_read(lw_run_log *log, const char *path, lw_error *error)
{
    *log = (lw_run_log){.path = lw_format("%s", path)};
    size_t size;
    FILE *file = open_regular(path, &size, error);
    if (!file)
        return false;
    lw_log_header header = {0};
    bool is_log = read_header(log, &header, fread(&header, 1, sizeof header, file), error);
    if (is_log) {
        /* A running program may have added to the file since its size was taken. */
        struct stat status;
        if (fstat(fileno(file), &status) == 0)
            size = (size_t)status.st_size;
        size = LW_MAX(sizeof header, LW_MIN(size, header.end));
        log->bytes = lw_allocate(size, 1);
        size_t rest = fread(log->bytes + sizeof header, 1, size - sizeof header, file);
        read_records(log, sizeof header + rest);
    }
    fclose(file);
    return is_log;
}

void lw_run_log_free(lw_run_log *log)
{
    LW_EACH (warning, log->warnings)
        free(*warning);
    free((void *)log->warnings.items);
    free(log->records.items);
    free(log->bytes);
    free(log->path);
    *log = (lw_run_log){0};
}

const lw_log_record *lw_run_log_find(const lw_run_log *log, uint64_t offset, lw_log_type type,
                                     size_t size)
{
    size_t index;
    LW_PARTITION(index, log->records.count, log->records.items[index].offset < offset);
    if (index == log->records.count)
        return NULL;
    const lw_log_record *record = &log->records.items[index];
    return record->offset == offset && record->type == type && record->size >= size ? record : NULL;
}

const lw_log_module *lw_run_log_module(const lw_run_log *log, uint64_t offset)
{
    const lw_log_record *record = lw_run_log_find(log, offset, LW_LOG_MODULE, 0);
    return record ? record->payload : NULL;
}

const char *lw_log_record_string(const lw_log_record *record, size_t start)
{
    if (start >= record->size)
        return NULL;
    const char *text = (const char *)record->payload + start;
    return memchr(text, '\0', record->size - start) ? text : NULL;
}

lw_build_id_text lw_log_module_build_id(const lw_log_module *module)
{
    lw_build_id_text text = {{0}};
    for (size_t i = 0; i < module->build_id_size; i++)
        sprintf(text.digits + 2 * i, "%02x", module->build_id[i]);
    return text;
}
