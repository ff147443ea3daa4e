/* Sets of pointers. An object has only a few targets in a set: more become one with a stride, which
 * is why every loop comes to a fixed point. */
#include "prune/value.h"

#include "support/hash.h"
#include "support/search.h"

enum {
    MOST_FIELDS = 16,
    MOST_BYTES = 2, /* of a word, as with a tag in a pointer */
};

/* By a distance, and by a stride any number of times upward. */
static pr_target raised_target(pr_target target, int64_t distance, uint64_t stride)
{
    stride = lw_common_divisor(stride, target.stride);
    target.stride = stride > INT32_MAX ? lw_common_divisor(stride, 1 << 30) : stride;
    target.offset = (int64_t)((uint64_t)target.offset + (uint64_t)distance);
    if (target.stride && target.offset < 0)
        target.offset = pr_residue(target.offset, target.stride);
    return target;
}

/* One that has a stride and goes back is likely to go on doing so. */
pr_target pr_moved_target(pr_target target, int64_t distance, uint64_t stride)
{
    target = raised_target(target, distance, stride);
    if (stride || (target.stride && distance < 0))
        target.offset = pr_residue(target.offset, target.stride);
    return target;
}

/* A target comes after those that could cover it. */
static int compare_targets(const void *first, const void *second)
{
    const pr_target *a = first, *b = second;
    if (a->object != b->object)
        return LW_COMPARE(a->object, b->object);
    return a->stride != b->stride ? LW_COMPARE(a->stride - 1, b->stride - 1)
                                  : LW_COMPARE(a->offset, b->offset);
}

static bool covers(pr_target a, pr_target b)
{
    if (!a.stride)
        return !b.stride && a.offset == b.offset;
    return b.stride % a.stride == 0 && (b.offset >= a.offset || a.offset < a.stride) &&
           (b.offset - a.offset) % a.stride == 0;
}

static uint64_t distance_between(pr_target a, pr_target b)
{
    return (uint64_t)LW_MAX(a.offset, b.offset) - (uint64_t)LW_MIN(a.offset, b.offset);
}

/* Shortens the sorted targets of one object into `kept`, and returns how many there are. */
static size_t shorten_object(pr_target *kept, const pr_target *targets, size_t count)
{
    size_t length = 0;
    uint64_t stride = 0;
    int64_t lowest = INT64_MAX;
    unsigned bytes = 0; /* where in a word they may point */
    for (size_t i = 0; i < count; i++) {
        pr_target next = targets[i];
        size_t at = 0;
        while (at < length && !covers(kept[at], next))
            at++;
        if (at < length)
            continue;
        kept[length++] = next;
        lowest = LW_MIN(lowest, next.offset);
        bytes |= 1U << (next.offset & 7);
        stride = lw_common_divisor(lw_common_divisor(stride, next.stride),
                                   distance_between(*kept, next));
    }
    if (length <= MOST_FIELDS && __builtin_popcount(bytes) <= MOST_BYTES)
        return length;
    *kept = raised_target((pr_target){kept->object, 0, lowest}, 0, stride);
    return 1;
}

static size_t shorten(pr_target *targets, size_t count)
{
    size_t length = 0;
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && targets[end].object == targets[start].object;)
            end++;
        if (end == start + 1)
            targets[length++] = targets[start];
        else
            length += shorten_object(targets + length, targets + start, end - start);
    }
    return length;
}

static pr_set *intern(pr_sets *sets, const pr_target *targets, size_t count)
{
    size_t size = count * sizeof *targets;
    sets->effort += count;
    for (uint64_t hash = lw_hash_bytes(targets, size); count; hash++) {
        pr_set *set = lw_map_get_pointer(&sets->by_hash, hash);
        if (!set) {
            set = lw_arena_allocate(&sets->arena, sizeof *set + size);
            *set = (pr_set){count, ++sets->count, 0};
            memcpy(set->items, targets, size);
            lw_map_put_pointer(&sets->by_hash, hash, set);
        }
        if (set->count == count && memcmp(set->items, targets, size) == 0)
            return set;
    }
    return NULL;
}

pr_set *pr_set_of(pr_sets *sets, pr_target *targets, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && compare_targets(&targets[sorted - 1], &targets[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(targets, count, sizeof *targets, compare_targets);
    return intern(sets, targets, shorten(targets, count));
}

pr_value pr_pointer(pr_sets *sets, uint32_t object, int64_t offset)
{
    return (pr_value){.set = intern(sets, &(pr_target){object, 0, offset}, 1)};
}

static pr_value move_each(pr_sets *sets, pr_value pointer, int64_t distance, uint64_t stride,
                          pr_target (*move)(pr_target, int64_t, uint64_t))
{
    if (!pointer.set || (!distance && !stride))
        return (pr_value){.set = pointer.set};
    sets->merged.count = 0;
    PR_EACH_TARGET (target, pointer.set)
        LW_PUSH(sets->merged, move(*target, distance, stride));
    return (pr_value){.set = pr_set_of(sets, sets->merged.items, sets->merged.count)};
}

pr_value pr_moved(pr_sets *sets, pr_value pointer, int64_t distance, uint64_t stride)
{
    return move_each(sets, pointer, distance, stride, pr_moved_target);
}

pr_value pr_raised(pr_sets *sets, pr_value pointer, int64_t distance, uint64_t stride)
{
    return move_each(sets, pointer, distance, stride, raised_target);
}

static void merge(pr_targets *merged, const pr_target *first, size_t count, const pr_set *second)
{
    const pr_target *a = first, *b = second->items;
    const pr_target *a_end = a + count, *b_end = b + second->count;
    LW_RESERVE(*merged, count + second->count);
    pr_target *next = merged->items;
    while (a < a_end || b < b_end) {
        int order = a == a_end ? 1 : b == b_end ? -1 : compare_targets(a, b);
        *next++ = order <= 0 ? *a : *b;
        a += order <= 0;
        b += order >= 0;
    }
    merged->count = shorten(merged->items, next - merged->items);
}

static pr_set *unite(pr_sets *sets, pr_set *a, pr_set *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    uint64_t *united = lw_map_at(&sets->unions, (uint64_t)a->id << 32 | b->id);
    if (!*united) {
        merge(&sets->merged, a->items, a->count, b);
        *united = (uintptr_t)intern(sets, sets->merged.items, sets->merged.count);
    }
    return (pr_set *)(uintptr_t)*united;
}

pr_value pr_join(pr_sets *sets, pr_value a, pr_value b)
{
    return (pr_value){a.zeros | b.zeros, a.ones | b.ones, unite(sets, a.set, b.set)};
}

bool pr_add(pr_sets *sets, pr_value *value, pr_value more)
{
    pr_value before = *value;
    sets->effort++;
    *value = pr_join(sets, before, more);
    return !pr_is_same(before, *value);
}

pr_gathering pr_start_gathering(pr_sets *sets)
{
    sets->gatherings++;
    return (pr_gathering){.sets = sets};
}

void pr_gather(pr_gathering *gathering, pr_value value)
{
    pr_sets *sets = gathering->sets;
    pr_set *first = gathering->value.set;
    sets->effort++;
    gathering->value.zeros |= value.zeros;
    gathering->value.ones |= value.ones;
    if (!value.set || value.set->gathering == sets->gatherings)
        return;
    value.set->gathering = sets->gatherings;
    if (!first) {
        gathering->value.set = value.set;
        return;
    }
    if (gathering->has_several)
        merge(&sets->merged, sets->gathered.items, sets->gathered.count, value.set);
    else
        merge(&sets->merged, first->items, first->count, value.set);
    sets->effort += sets->merged.count;
    pr_targets spare = sets->gathered;
    sets->gathered = sets->merged;
    sets->merged = spare;
    gathering->has_several = true;
}

pr_value pr_gathered(pr_gathering *gathering)
{
    pr_sets *sets = gathering->sets;
    if (gathering->has_several)
        gathering->value.set = intern(sets, sets->gathered.items, sets->gathered.count);
    return gathering->value;
}

void pr_sets_free(pr_sets *sets)
{
    lw_arena_free(&sets->arena);
    lw_map_free(&sets->by_hash);
    lw_map_free(&sets->unions);
    free(sets->merged.items);
    free(sets->gathered.items);
}
