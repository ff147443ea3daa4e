/* Copies each log's recorded paths after those of the one before, and renumbers what they refer to.
 * The figures of the other modes are of one process each, so they go into a part as they are. */
#include "log/join.h"

#include "host/host.h"
#include "runtime/record/format.h"
#include "support/hash.h"
#include "support/map.h"

typedef struct joiner {
    LW_VECTOR(char) bytes;
    lw_map moved;  /* an offset in the current log → its offset here */
    lw_map shared; /* what makes an entry or a path the same → its offset here */
    lw_map builds; /* the hash of a module's path → that of its build id */
    const lw_run_log *log;
} joiner;

static void *payload_at(const joiner *all, uint64_t offset)
{
    return all->bytes.items + offset;
}

static uint64_t copy(joiner *all, const lw_log_record *record)
{
    lw_log_frame frame = {record->size, record->type};
    uint64_t offset = all->bytes.count + sizeof frame;
    LW_EXTEND(all->bytes, offset + record->size);
    memcpy(payload_at(all, offset - sizeof frame), &frame, sizeof frame);
    memcpy(payload_at(all, offset), record->payload, record->size);
    return *lw_map_at(&all->moved, record->offset) = offset;
}

/* Copies the record unless there is one with this key, which `*is_new` says. */
static void *share(joiner *all, const lw_log_record *record, uint64_t key, bool *is_new)
{
    key = lw_hash_mix(key, record->type);
    uint64_t offset = lw_map_get(&all->shared, key);
    *is_new = !offset;
    offset = *lw_map_at(&all->shared, key) = *is_new ? copy(all, record) : offset;
    *lw_map_at(&all->moved, record->offset) = offset;
    return payload_at(all, offset);
}

/* 0 unless `offset` names such a record of the current log, and that was kept. */
static uint64_t moved(const joiner *all, uint64_t offset, lw_log_type type)
{
    return lw_run_log_find(all->log, offset, type, 0) ? lw_map_get(&all->moved, offset) : 0;
}

static bool join_module(joiner *all, const lw_log_record *record, lw_error *error)
{
    const lw_log_module *module = record->payload;
    uint64_t build = lw_hash_bytes(module->build_id, module->build_id_size) | 1;
    uint64_t *known = lw_map_at(&all->builds, lw_hash_bytes(module->path, strlen(module->path)));
    if (*known && *known != build)
        return LW_FAIL(
            error, "%s is from another build of %s than the logs before it: the build ids differ",
            all->log->path, module->path);
    *known = build;
    copy(all, record);
    return true;
}

static void join_entry(joiner *all, const lw_log_record *record)
{
    const lw_log_entry *entry = record->payload;
    bool is_new;
    uint64_t key = lw_hash_mix(lw_hash_bytes(entry->names, strlen(entry->names)), entry->unit_hash);
    lw_log_entry *kept = share(all, record, key, &is_new);
    kept->dropped += is_new ? 0 : entry->dropped;
}

static void join_path(joiner *all, const lw_log_record *record)
{
    const lw_log_path *path = record->payload;
    uint64_t entry = moved(all, path->entry, LW_LOG_ENTRY);
    bool is_new;
    lw_log_path *kept = share(all, record, lw_hash_mix(entry, path->hash), &is_new);
    kept->entry = entry;
    kept->count += is_new ? 0 : path->count;
}

static void join_count(joiner *all, const lw_log_count *counter)
{
    uint64_t path = moved(all, counter->path, LW_LOG_PATH);
    if (path)
        ((lw_log_path *)payload_at(all, path))->count += counter->count;
}

static bool join_record(joiner *all, const lw_log_record *record, lw_error *error)
{
    switch (record->type) {
    case LW_LOG_MODULE:
        return join_module(all, record, error);
    case LW_LOG_UNIT: {
        lw_log_unit *unit = payload_at(all, copy(all, record));
        unit->module = moved(all, unit->module, LW_LOG_MODULE);
        return true;
    }
    case LW_LOG_ENTRY:
        join_entry(all, record);
        return true;
    case LW_LOG_PATH:
        join_path(all, record);
        return true;
    case LW_LOG_COUNT:
        join_count(all, record->payload);
        return true;
    case LW_LOG_PART:
        copy(all, record);
        return true;
    default:
        return true;
    }
}

static bool belongs_in_part(const lw_log_record *record)
{
    return record->type == LW_LOG_MODULE || record->type > LW_LOG_PART;
}

static bool add_part(joiner *all, lw_error *error)
{
    LW_VECTOR(char) bytes = {0};
    bool has_figures = false;
    LW_EACH (record, all->log->records) {
        if (!belongs_in_part(record))
            continue;
        has_figures |= record->type != LW_LOG_MODULE;
        lw_log_kept kept = {record->offset, {record->size, record->type}};
        size_t start = bytes.count;
        LW_EXTEND(bytes, start + sizeof kept + record->size);
        memcpy(bytes.items + start, &kept, sizeof kept);
        memcpy(bytes.items + start + sizeof kept, record->payload, record->size);
    }
    bool fits = bytes.count <= UINT32_MAX;
    if (has_figures && fits)
        copy(all, &(lw_log_record){LW_LOG_PART, (uint32_t)bytes.count, .payload = bytes.items});
    free(bytes.items);
    return fits ||
           LW_FAIL(error, "%s has over 4 GB of figures, which cannot be merged", all->log->path);
}

bool lw_run_log_join(lw_run_log *joined, const char *const *paths, size_t count, lw_error *error)
{
    joiner all = {0};
    lw_log_header header = {.version = LW_LOG_VERSION};
    memcpy(header.magic, LW_LOG_MAGIC, sizeof header.magic);
    LW_EXTEND(all.bytes, sizeof header);
    lw_run_log warned = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < count; i++) {
        lw_run_log log;
        all.log = &log;
        is_read = lw_run_log_read(&log, paths[i], error);
        LW_EACH (record, log.records)
            is_read = is_read && join_record(&all, record, error);
        is_read = is_read && add_part(&all, error);
        LW_EACH (warning, log.warnings)
            LW_PUSH(warned.warnings, lw_format("%s", *warning));
        lw_map_clear(&all.moved);
        lw_run_log_free(&log);
    }
    header.end = all.bytes.count;
    memcpy(all.bytes.items, &header, sizeof header);
    lw_error none;
    lw_run_log_parse(joined, count == 1 ? paths[0] : "the joined log", all.bytes.items,
                     all.bytes.count, &none);
    joined->warnings = warned.warnings;
    free(all.bytes.items);
    lw_map_free(&all.moved);
    lw_map_free(&all.shared);
    lw_map_free(&all.builds);
    return is_read;
}

/* What its parts lacked, it lacks. */
static void write_log(FILE *file, const void *context)
{
    const lw_run_log *log = context;
    lw_log_header header = log->header;
    header.refused = log->warnings.count;
    fwrite(&header, sizeof header, 1, file);
    fwrite(log->bytes + sizeof header, 1, header.end - sizeof header, file);
}

bool lw_run_log_save(const lw_run_log *log, const char *path, lw_error *error)
{
    return lw_write_private(path, write_log, log, error);
}
