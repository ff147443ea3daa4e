/* Remembers the writer of each byte. */
#include "distillate/proviso.h"

static uint64_t pair_of(lw_term *a, lw_term *b)
{
    return (uint64_t)LW_MIN(a->id, b->id) << 32 | LW_MAX(a->id, b->id);
}

bool lw_proviso_access(lw_proviso *proviso, const lw_access *access, uint64_t address)
{
    if (access->kind == LW_ACCESS_PREFETCH)
        return true;
    for (uint64_t byte = address; byte != address + access->size; byte++) {
        lw_term *writer = lw_map_get_pointer(&proviso->writers, byte);
        if (writer && writer != access->base && access->kind != LW_ACCESS_WRITE &&
            !lw_map_get(&proviso->aliases, pair_of(writer, access->base)))
            return false;
        if (access->kind != LW_ACCESS_READ)
            lw_map_put_pointer(&proviso->writers, byte, access->base);
    }
    return true;
}

void lw_proviso_alias(lw_proviso *proviso, const lw_alias *alias)
{
    *lw_map_at(&proviso->aliases, pair_of(alias->bases[0], alias->bases[1])) = true;
}

void lw_proviso_free(lw_proviso *proviso)
{
    lw_map_free(&proviso->writers);
    lw_map_free(&proviso->aliases);
    *proviso = (lw_proviso){0};
}
