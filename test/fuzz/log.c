/* Fuzzes the run log, through `report`, `merge` and `distill`. A mutation changes one record, and
 * each type of record is as likely as any other. */
#include "fuzz.h"

#include "log/reader.h"

static const lw_log_record *choose_record(const lw_run_log *log, uint64_t *seed)
{
    const lw_log_record *chosen = NULL;
    uint64_t salt = lw_random(seed), best = 0;
    LW_EACH (record, log->records) {
        uint64_t rank = lw_hash_mix(salt, record->type) << 32 | (uint32_t)lw_random(seed);
        if (rank >= best) {
            best = rank;
            chosen = record;
        }
    }
    return chosen;
}

/* Fields are at the start of a record, and a long one goes on with an array. */
static void change_field(uint8_t *payload, size_t size, uint64_t *seed)
{
    size_t width = fuzz_below(seed, 2) ? 4 : 8;
    uint8_t *field =
        payload +
        fuzz_below(seed, (fuzz_below(seed, 2) ? size : LW_MIN(size, 128)) / width) * width;
    uint64_t value = 0;
    memcpy(&value, field, width);
    value = fuzz_number(seed, value);
    memcpy(field, &value, width);
}

/* Moves it to the end with another size, so that no offset of another record changes. */
static size_t append_copy(uint8_t *bytes, size_t size, size_t room, const lw_log_record *record,
                          uint64_t *seed)
{
    lw_log_frame frame = {record->size, record->type};
    if (fuzz_below(seed, 2))
        frame.size = LW_LOG_ALIGNMENT * (1 + fuzz_below(seed, record->size / LW_LOG_ALIGNMENT + 4));
    uint64_t end = size + sizeof frame + frame.size;
    if (end > room)
        return size;
    if (fuzz_below(seed, 2))
        memset(bytes + record->offset - sizeof frame.type, 0, sizeof frame.type);
    memcpy(bytes + size, &frame, sizeof frame);
    memset(bytes + size + sizeof frame, 0, frame.size);
    memcpy(bytes + size + sizeof frame, record->payload, LW_MIN(frame.size, record->size));
    memcpy(bytes + offsetof(lw_log_header, end), &end, sizeof end);
    return end;
}

static size_t change_record(uint8_t *bytes, size_t size, size_t room, const lw_run_log *log,
                            uint64_t *seed)
{
    const lw_log_record *record = choose_record(log, seed);
    uint8_t *payload = bytes + record->offset;
    size_t choice = fuzz_below(seed, 16);
    if (choice < 2)
        return append_copy(bytes, size, room, record, seed);
    if (choice == 2) {
        uint32_t type = fuzz_below(seed, 2) ? fuzz_below(seed, 80) : LW_LOG_UNFINISHED;
        memcpy(payload - sizeof type, &type, sizeof type);
    } else if (choice < 7) {
        LLVMFuzzerMutate(payload, record->size, record->size);
    } else {
        change_field(payload, record->size, seed);
    }
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    lw_run_log log;
    bool has_records =
        lw_run_log_parse(&log, "", bytes, size, &(lw_error){""}) && log.records.count;
    size = has_records && fuzz_below(&state, 32) ? change_record(bytes, size, room, &log, &state)
                                                 : LLVMFuzzerMutate(bytes, size, room);
    lw_run_log_free(&log);
    return size;
}

static bool has_record(const lw_run_log *log, lw_log_type type)
{
    LW_EACH (record, log->records)
        if (record->type == type)
            return true;
    return false;
}

static void follow(const char *path)
{
    if (FUZZ_RUN(distill, path, "-f", "lookup", "-j1", "--timeout=2", "-o", fuzz_output()) !=
        LW_STATUS_BAD_INPUT)
        FUZZ_CHECK(FUZZ_RUN(show, fuzz_output(), "--format", "json") != LW_STATUS_BAD_INPUT);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_save(bytes, size);
    lw_run_log log;
    if (lw_run_log_read(&log, path, &(lw_error){""})) {
        if (has_record(&log, LW_LOG_CACHE_GEOMETRY))
            FUZZ_RUN(report, path, path, "--format", "cachegrind");
        if (has_record(&log, LW_LOG_SITE))
            FUZZ_RUN(report, path, path, "--format", "allocinfo");
        if (has_record(&log, LW_LOG_ENTRY))
            follow(path);
        remove(fuzz_output());
        if (FUZZ_RUN(merge, path, path, "-o", fuzz_output()) != LW_STATUS_BAD_INPUT)
            FUZZ_RUN(report, fuzz_output());
        remove(fuzz_output());
    }
    lw_run_log_free(&log);
    FUZZ_REPORT(path);
    return 0;
}
