/* A witness is put together from its end, going from base to base. */
#include "distillate/witness.h"

/* A base that would only hand the question on is passed over, so each gives a binding or more. */
lw_stored_witness *lw_witness_new(lw_arena *arena, const lw_stored_witness *base, size_t shared,
                                  size_t count)
{
    while (shared && base->shared >= shared)
        base = base->base;
    lw_stored_witness *stored =
        lw_arena_allocate(arena, sizeof *stored + count * sizeof(lw_binding));
    *stored = (lw_stored_witness){shared ? base : NULL, (uint32_t)shared, (uint32_t)count};
    return stored;
}

const lw_stored_witness *lw_witness_store(lw_arena *arena, const lw_binding *bindings, size_t count)
{
    lw_stored_witness *stored = lw_witness_new(arena, NULL, 0, count);
    for (size_t i = 0; i < count; i++)
        stored->bindings[i] = bindings[i];
    return stored;
}

lw_witness lw_witness_expand(const lw_stored_witness *stored, lw_binding_list *room)
{
    if (!stored)
        return (lw_witness){0};
    if (!stored->base)
        return (lw_witness){stored->bindings, stored->count, 0};
    size_t count = (size_t)stored->shared + stored->count;
    LW_RESERVE(*room, count);
    for (size_t end = count; stored; end = stored->shared, stored = stored->base)
        memcpy(room->items + stored->shared, stored->bindings,
               (end - stored->shared) * sizeof(lw_binding));
    return (lw_witness){room->items, count, 0};
}

void lw_witness_push_lineage(const lw_stored_witness *stored, const lw_map *done,
                             lw_stored_witnesses *stack)
{
    for (; stored && !lw_map_get(done, (uintptr_t)stored); stored = stored->base)
        LW_PUSH(*stack, stored);
}
