/* Sums up each node of the tree once, and a path from its nodes. */
#include "project/digest.h"

#include "support/hash.h"
#include "support/search.h"

typedef struct lw_node_digest {
    lw_touch_list touches;
    lw_term_list conditions; /* the branch that leads here, and the preconditions */
} lw_node_digest;

/* Makes `to` a copy, in the arena, of the vector `from`. */
#define KEEP(arena, to, from)                                                                      \
    ((to).count = (from).count,                                                                    \
     (to).items = (from).count ? (__typeof__((to).items))lw_arena_copy(                            \
                                     arena, (void *)(from).items, (from).count * sizeof(void *))   \
                               : NULL)

static const lw_touch *touch_of(lw_digest *digest, const lw_access *access, int64_t offset)
{
    lw_term *part = access->part ? access->part : lw_const(digest->distillate->terms, 0, 64);
    uint64_t place[] = {access->object->id, part->id, (uint64_t)offset, access->size};
    uint64_t *number = lw_map_at(&digest->by_place, lw_hash_bytes(place, sizeof place));
    if (!*number) {
        lw_touch touch = {access->object,
                          part,
                          offset,
                          LW_MAX(access->size, 1),
                          lw_arena_copy(&digest->arena, access, sizeof *access),
                          (uint32_t)digest->touches.count};
        LW_PUSH(digest->touches, lw_arena_copy(&digest->arena, &touch, sizeof touch));
        LW_PUSH(digest->marks, 0);
        *number = digest->touches.count;
    }
    return digest->touches.items[*number - 1];
}

void lw_digest_clear(lw_digest *digest)
{
    digest->pass++;
    digest->path_touches.count = digest->path_conditions.count = 0;
}

static void add_touch(lw_digest *digest, const lw_touch *touch)
{
    if (digest->marks.items[touch->index] != digest->pass)
        LW_PUSH(digest->path_touches, touch);
    digest->marks.items[touch->index] = digest->pass;
}

void lw_digest_add(lw_digest *digest, const lw_access *access, int64_t offset)
{
    add_touch(digest, touch_of(digest, access, offset));
}

static void digest_node(lw_digest *digest, uint32_t index, const bool *wanted)
{
    const lw_distillate *distillate = digest->distillate;
    const lw_node *node = &distillate->nodes.items[index];
    lw_digest_clear(digest);
    if (index)
        LW_PUSH(digest->path_conditions, lw_distillate_branch_to(distillate, index));
    lw_event event;
    for (lw_trace rest = node->trace; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ASSUME)
            LW_PUSH(digest->path_conditions,
                    distillate->preconditions.items[event.index].condition);
        else if (event.kind == LW_EVENT_ACCESS && wanted[event.index])
            lw_digest_add(digest, &distillate->accesses.items[event.index], event.offset);
    }
    KEEP(&digest->arena, digest->nodes[index].touches, digest->path_touches);
    KEEP(&digest->arena, digest->nodes[index].conditions, digest->path_conditions);
}

lw_digest lw_digest_of(const lw_distillate *distillate, const bool *wanted)
{
    lw_digest digest = {.distillate = distillate};
    digest.nodes = LW_ARENA_NEW(&digest.arena, lw_node_digest, distillate->nodes.count);
    for (uint32_t index = 0; index < distillate->nodes.count; index++)
        digest_node(&digest, index, wanted);
    return digest;
}

void lw_digest_select(lw_digest *digest, uint32_t leaf)
{
    lw_digest_clear(digest);
    for (uint32_t node = leaf;; node = digest->distillate->nodes.items[node].parent) {
        LW_EACH (touch, digest->nodes[node].touches)
            add_touch(digest, *touch);
        LW_EACH (condition, digest->nodes[node].conditions)
            LW_PUSH(digest->path_conditions, *condition);
        if (node == 0)
            break;
    }
    lw_touches_sort(&digest->path_touches);
}

void lw_digest_free(lw_digest *digest)
{
    free((void *)digest->touches.items);
    free((void *)digest->path_touches.items);
    free((void *)digest->path_conditions.items);
    free(digest->marks.items);
    lw_map_free(&digest->by_place);
    lw_arena_free(&digest->arena);
}

static int compare_touches(const void *first, const void *second)
{
    const lw_touch *a = *(const lw_touch *const *)first, *b = *(const lw_touch *const *)second;
    if (a->object != b->object)
        return LW_COMPARE(a->object->id, b->object->id);
    if (a->part != b->part)
        return LW_COMPARE(a->part->id, b->part->id);
    return a->offset != b->offset ? LW_COMPARE(a->offset, b->offset) : LW_COMPARE(a->size, b->size);
}

void lw_touches_sort(lw_touch_list *touches)
{
    LW_SORT(*touches, compare_touches);
}
