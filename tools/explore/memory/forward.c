/* Keeps the log of writes indexed by the addresses that the witness gives them. */
#include "explore/memory/forward.h"

#include "explore/memory/log.h"
#include "explore/memory/value.h"

static uint64_t address_in(lw_path *path, const lw_lane *lane, int64_t offset)
{
    return (lane->span.part ? lw_path_value(path, lane->span.part) : 0) + (uint64_t)offset;
}

static void catch_up(lw_forwarder *forwarder, const lw_store *store, lw_path *path)
{
    while (forwarder->known < store->log.count) {
        const lw_write *write = lw_log_at(store, ++forwarder->known);
        uint64_t address = address_in(path, write->lane, write->offset);
        for (unsigned i = 0; i < write->size; i++)
            *lw_map_at(&forwarder->writers, address + i) = forwarder->known;
    }
}

/* The oldest of the writes that is `from` or later, or UINT64_MAX. */
static uint64_t oldest_from(const uint64_t *writes, unsigned count, uint64_t from)
{
    uint64_t oldest = UINT64_MAX;
    for (unsigned i = 0; i < count; i++)
        oldest = writes[i] >= from ? LW_MIN(oldest, writes[i]) : oldest;
    return oldest;
}

lw_value lw_forward_read(lw_forwarder *forwarder, lw_store *store, lw_path *path, lw_lane *lane,
                         int64_t offset, unsigned size)
{
    catch_up(forwarder, store, path);
    uint64_t address = address_in(path, lane, offset), writes[8];
    for (unsigned i = 0; i < size; i++)
        writes[i] = lw_map_get(&forwarder->writers, address + i);
    lw_value value =
        oldest_from(writes, size, 0) ? (lw_value){0} : lw_log_initial(store, lane, offset, size);
    for (uint64_t number = 0; (number = oldest_from(writes, size, number + 1)) != UINT64_MAX;) {
        const lw_write *write = lw_log_at(store, (uint32_t)number);
        int shift = (int)(address_in(path, write->lane, write->offset) - address);
        value = lw_value_splice(store->terms, value, size, write->value, write->size, shift);
    }
    return value;
}

void lw_forwarder_free(lw_forwarder *forwarder)
{
    lw_map_free(&forwarder->writers);
    *forwarder = (lw_forwarder){0};
}
