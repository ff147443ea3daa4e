/* Loops that overlap without nesting are one loop with several heads, as is a loop that is entered
 * in the middle. */
#include "explore/loops/loops.h"

#include "support/search.h"

typedef LW_VECTOR(lw_loop) loop_list;

static int by_head(const void *a, const void *b)
{
    const lw_loop *first = a, *second = b;
    return first->head != second->head ? LW_COMPARE(first->head, second->head)
                                       : LW_COMPARE(second->last, first->last);
}

/* Sorts the loops, and keeps the longest of those that share a head. */
static void tidy(loop_list *loops)
{
    LW_SORT(*loops, by_head);
    size_t kept = 0;
    LW_EACH (loop, *loops)
        if (!kept || loops->items[kept - 1].head != loop->head)
            loops->items[kept++] = *loop;
    loops->count = kept;
}

static void join_overlapping(loop_list *loops)
{
    for (size_t i = 0; i < loops->count; i++) {
        lw_loop *outer = &loops->items[i];
        size_t end = i + 1;
        for (; end < loops->count && loops->items[end].head <= outer->last; end++) {
            if (loops->items[end].last <= outer->last)
                continue;
            outer->last = loops->items[end].last;
            loops->items[end].first = outer->first;
        }
        for (size_t j = i + 1; j < end; j++)
            if (loops->items[j].first == outer->first)
                loops->items[j].last = outer->last;
    }
}

static void add_side_entries(loop_list *loops, const lw_jump_list *jumps)
{
    const lw_loops known = {loops->items, loops->count};
    loop_list entries = {0};
    LW_EACH (jump, *jumps) {
        const lw_loop *loop = jump->from < jump->to && jump->to != LW_NOWHERE
                                  ? lw_next_loop(known, jump->from + 1)
                                  : NULL;
        while (loop && loop->head < jump->to && loop->last < jump->to)
            loop = lw_next_loop(known, loop->last + 1);
        if (loop && loop->head < jump->to && jump->from < loop->first)
            LW_PUSH(entries, {jump->to, loop->first, loop->last, loop->function, NULL});
    }
    LW_EACH (entry, entries)
        LW_PUSH(*loops, *entry);
    free(entries.items);
}

static bool leads_back(const lw_jump_list *jumps, const lw_jump *backward)
{
    bool *is_reached = LW_NEW(bool, jumps->count), *goal = &is_reached[backward - jumps->items];
    LW_VECTOR(lw_location) pending = {0};
    LW_PUSH(pending, backward->to);
    while (pending.count && !*goal) {
        lw_location start = LW_POP(pending);
        size_t i;
        LW_PARTITION(i, jumps->count, jumps->items[i].from < start);
        for (bool goes_on = true; goes_on && i < jumps->count && !is_reached[i]; i++) {
            is_reached[i] = true;
            LW_PUSH(pending, jumps->items[i].to);
            goes_on = jumps->items[i].falls_through;
        }
    }
    bool found = *goal;
    free(pending.items);
    free(is_reached);
    return found;
}

static void find_outer_loops(lw_loop *loops, size_t count)
{
    for (lw_loop *loop = loops; loop < loops + count; loop++)
        for (const lw_loop *other = loops; other < loop; other++)
            if (other->first < loop->first && loop->last <= other->last &&
                (!loop->outer || other->first > loop->outer->first))
                loop->outer = other;
}

lw_loops lw_find_loops(lw_program *program, const lw_global *function, lw_arena *arena)
{
    lw_jump_list jumps = {0};
    loop_list loops = {0};
    program->methods->find_jumps(program, function, &jumps);
    LW_EACH (jump, jumps)
        if (jump->to <= jump->from && leads_back(&jumps, jump))
            LW_PUSH(loops, {jump->to, jump->to, jump->from, function, NULL});
    tidy(&loops);
    join_overlapping(&loops);
    add_side_entries(&loops, &jumps);
    tidy(&loops);

    lw_loop *kept = lw_arena_copy(arena, loops.items, loops.count * sizeof(lw_loop));
    lw_loops found = {kept, loops.count};
    find_outer_loops(kept, loops.count);
    free(jumps.items);
    free(loops.items);
    return found;
}

const lw_loop *lw_next_loop(lw_loops loops, lw_location location)
{
    size_t i;
    LW_PARTITION(i, loops.count, loops.items[i].head < location);
    return i < loops.count ? &loops.items[i] : NULL;
}

bool lw_loop_excludes(const lw_loop *loop, lw_location location)
{
    const lw_global *function = loop->function;
    bool is_in_function =
        lw_location_region(location) == function->region &&
        (!function->size || lw_location_offset(location) - function->offset < function->size);
    return is_in_function && (location < loop->first || location > loop->last);
}
