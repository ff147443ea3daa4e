/* Compiled files, as they are loaded and unloaded: their records in the log, and the table that
 * leads from a function to its twin. The dynamic linker runs one constructor at a time, so the
 * table has one writer. */
#include "abi.h"
#include "log/log.h"
#include "recorder.h"

#include <string.h>

#define NO_TWIN ((const void *)LW_RECORD_NO_TWIN)

LW_EXPORT lw_record_slot lw_record_twins[LW_RECORD_TWIN_SLOTS];
static size_t twin_count;

/* The slot that has them, or else an empty one. */
static lw_record_slot *slot_of(const void *function, uint64_t signature, bool *is_found)
{
    for (uintptr_t index = (uintptr_t)function / sizeof(lw_record_slot);; index++) {
        lw_record_slot *slot = &lw_record_twins[index % LW_RECORD_TWIN_SLOTS];
        uint64_t key = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
        *is_found = key != 0;
        if (!key || key == (uintptr_t)function + signature)
            return slot;
    }
}

LW_EXPORT const void *lw_record_find(const void *function, uint64_t signature)
{
    bool is_found;
    const lw_record_slot *slot = slot_of(function, signature, &is_found);
    return is_found ? __atomic_load_n(&slot->twin, __ATOMIC_RELAXED) : NO_TWIN;
}

/* Several files may give a twin for one inline function. The first stays until it is unloaded. */
static void add_twin(struct lw_record_twin pair)
{
    bool is_found;
    lw_record_slot *slot = slot_of(pair.function, pair.signature, &is_found);
    if (is_found ? slot->twin != NO_TWIN : twin_count == LW_RECORD_TWIN_SLOTS / 2)
        return;
    twin_count += !is_found;
    __atomic_store_n(&slot->twin, pair.twin, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->key, (uintptr_t)pair.function + pair.signature, __ATOMIC_RELEASE);
}

static void log_unit(const lw_record_unit *unit)
{
    const lw_log_module *module = lw_log_add_module(unit);
    if (!module)
        return;
    lw_log_unit head = {lw_log_offset(module), unit->hash, unit->global_count};
    size_t size = unit->global_count * sizeof(uint64_t);
    const lw_log_unit *latest = NULL;
    for (const lw_log_unit *next = NULL; (next = lw_log_next(next, LW_LOG_UNIT));)
        latest = next->hash == unit->hash ? next : latest;
    if (latest && memcmp(latest, &head, sizeof head) == 0 &&
        memcmp(latest->globals, (const void *)unit->globals, size) == 0)
        return;
    lw_log_unit *record = lw_log_reserve(sizeof head + size);
    if (!record)
        return;
    *record = head;
    memcpy(record->globals, (const void *)unit->globals, size);
    lw_log_finish(record, LW_LOG_UNIT);
}

static lw_log_entry *log_entry(uint64_t unit_hash, const struct lw_record_entry *entry)
{
    lw_log_entry *record = NULL;
    while ((record = lw_log_next(record, LW_LOG_ENTRY)))
        if (record->unit_hash == unit_hash && strcmp(record->names, entry->symbol) == 0)
            return record;
    size_t symbol_size = strlen(entry->symbol) + 1, file_size = strlen(entry->file) + 1;
    record = lw_log_reserve(sizeof *record + symbol_size + file_size);
    if (!record)
        return NULL;
    record->unit_hash = unit_hash;
    memcpy(mempcpy(record->names, entry->symbol, symbol_size), entry->file, file_size);
    lw_log_finish(record, LW_LOG_ENTRY);
    return record;
}

LW_EXPORT void lw_record_add_unit(const lw_record_unit *unit)
{
    if (!lw_log_open())
        return;
    log_unit(unit);
    for (size_t i = 0; i < unit->twin_count; i++)
        add_twin(unit->twins[i]);
    for (size_t i = 0; i < unit->entry_count; i++)
        *unit->entries[i].record = log_entry(unit->hash, &unit->entries[i]);
    lw_record_start();
}

LW_EXPORT void lw_record_remove_unit(const lw_record_unit *unit)
{
    for (size_t i = 0; twin_count && i < unit->twin_count; i++) {
        bool is_found;
        lw_record_slot *slot =
            slot_of(unit->twins[i].function, unit->twins[i].signature, &is_found);
        if (slot->twin == unit->twins[i].twin)
            __atomic_store_n(&slot->twin, NO_TWIN, __ATOMIC_RELAXED);
    }
}
