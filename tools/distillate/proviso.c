/* Remembers the writer of each byte. */
#include "distillate/proviso.h"

#include "distillate/trip.h"

static uint64_t pair_of(uint32_t a, uint32_t b)
{
    return (uint64_t)LW_MIN(a, b) << 32 | LW_MAX(a, b);
}

bool lw_proviso_access(lw_proviso *proviso, const lw_access *access, uint64_t address,
                       const lw_repeat *repeat, uint64_t trip)
{
    if (access->kind == LW_ACCESS_PREFETCH)
        return true;
    bool moves = repeat && lw_repeat_moves(repeat, &proviso->walk, access->base);
    uint64_t self = (moves ? trip + 2 : 1) << 32 | access->base->id;
    for (uint64_t byte = address; byte != address + access->size; byte++) {
        uint64_t writer = lw_map_get(&proviso->writers, byte);
        if (writer && writer != self && access->kind != LW_ACCESS_WRITE &&
            !lw_map_get(&proviso->aliases, pair_of((uint32_t)writer, access->base->id)))
            return false;
        if (access->kind != LW_ACCESS_READ)
            *lw_map_at(&proviso->writers, byte) = self;
    }
    return true;
}

void lw_proviso_alias(lw_proviso *proviso, const lw_alias *alias)
{
    *lw_map_at(&proviso->aliases, pair_of(alias->bases[0]->id, alias->bases[1]->id)) = true;
}

void lw_proviso_free(lw_proviso *proviso)
{
    lw_map_free(&proviso->writers);
    lw_map_free(&proviso->aliases);
    lw_walk_free(&proviso->walk);
    *proviso = (lw_proviso){0};
}
