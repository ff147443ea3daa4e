/* Reads of constants and code. With an unknown index, plain bytes are a lookup, and bytes that hold
 * addresses are a choice among the distinct entries, so that a pointer keeps its base. */
#include "explore/run.h"

/* The entry at an offset of a table. */
typedef struct table_view {
    lw_term *(*entry)(lw_run *run, const struct table_view *view, uint64_t offset);
    union {
        const lw_global *global;
        const lw_table *table;
    };
    unsigned size;
    uint64_t last; /* the greatest offset to consider */
} table_view;

/* The values of an index that give one entry. */
typedef struct {
    lw_term *entry, *condition;
    size_t runs;
} group;

typedef LW_VECTOR(group) group_list;

/* `size` bytes at `offset` in the region, which are all in the global. */
static lw_value bytes_of(lw_run *run, const lw_global *global, uint64_t offset, unsigned size)
{
    lw_value value = {0};
    memcpy(&value.constant, global->bytes + (offset - global->offset), size);
    for (size_t i = lw_first_fixup_from(global, offset);
         i < global->fixup_count && global->fixups[i].offset < offset + size; i++) {
        const lw_fixup *fixup = &global->fixups[i];
        lw_term *field = lw_fixup_value(run->terms, run->program, global->region, fixup);
        value = lw_value_splice(run->terms, value, size, lw_value_of(field), fixup->size,
                                (int)(fixup->offset - offset));
    }
    return value;
}

/* A read with no index can run on into the next global, or past the last. */
static lw_value read_across(lw_run *run, lw_lane *lane, int64_t offset, unsigned size)
{
    const lw_global *global = lane->global;
    if (offset >= lane->limit)
        global = lw_library_global(run->library, global->region, offset);
    if (!lw_has_known_bytes(global))
        return lw_store_read(&run->store, lane, offset, size);

    uint64_t left = global->offset + global->size - (uint64_t)offset;
    lw_value first = bytes_of(run, global, (uint64_t)offset, (unsigned)LW_MIN(size, left));
    if (size <= left)
        return first;
    unsigned taken = (unsigned)left;
    lw_value rest = read_across(run, lane, offset + taken, size - taken);
    return lw_value_of(lw_concat(run->terms, lw_value_term(run->terms, rest, 8 * (size - taken)),
                                 lw_value_term(run->terms, first, 8 * taken)));
}

static void add_run(lw_run *run, group_list *groups, lw_map *group_of, lw_term *entry,
                    lw_term *condition)
{
    uint64_t *number = lw_map_at(group_of, entry->id);
    if (*number - 1 >= groups->count) {
        LW_PUSH(*groups, {entry, condition, 1});
        *number = groups->count;
        return;
    }
    group *same = &groups->items[*number - 1];
    same->condition = lw_or(run->terms, same->condition, condition);
    same->runs++;
}

/* The group with the most runs is the default, since its condition would be the longest. */
static lw_term *choice_among(lw_run *run, const group_list *groups, unsigned width)
{
    const group *fallback = NULL;
    LW_EACH (next, *groups)
        if (!fallback || next->runs >= fallback->runs)
            fallback = next;
    lw_term *choice = fallback ? fallback->entry : lw_const(run->terms, 0, width);
    for (size_t i = groups->count; i-- > 0;)
        if (&groups->items[i] != fallback)
            choice = lw_ite(run->terms, groups->items[i].condition, groups->items[i].entry, choice);
    return choice;
}

static lw_term *tabulate(lw_run *run, const table_view *view, lw_term *offset)
{
    /* The conditions read best if they are about the index itself. */
    lw_linear sum = lw_linear_of(offset);
    lw_term *index = sum.summands[0].atom;
    uint64_t factor = sum.summands[0].coefficient;
    lw_range range = lw_facts_range(&run->facts, index);
    if (sum.count != 1 || range.span > view->last) {
        index = offset;
        factor = 1;
        sum.constant = 0;
        range = lw_facts_range(&run->facts, offset);
        if (!lw_range_meet(&range, lw_range_between(0, view->last, 64), 64) ||
            range.span > view->last)
            range = lw_range_between(0, view->last, 64);
    }

    group_list groups = {0};
    lw_map group_of = {0};
    uint64_t stride = lw_range_stride(range), start = 0;
    lw_term *current = NULL;
    for (uint64_t step = 0; step <= range.span + stride; step += stride) {
        uint64_t place = (range.low + step) * factor + sum.constant;
        lw_term *entry =
            step <= range.span && place <= view->last ? view->entry(run, view, place) : NULL;
        if (entry == current)
            continue;
        if (current)
            add_run(run, &groups, &group_of, current,
                    lw_within(run->terms, index, range.low + start, range.low + step - stride));
        current = entry;
        start = step;
    }
    run->work += range.span / stride;
    lw_term *choice = choice_among(run, &groups, 8 * view->size);
    free(groups.items);
    lw_map_free(&group_of);
    return choice;
}

static lw_term *global_entry(lw_run *run, const table_view *view, uint64_t offset)
{
    lw_value value = bytes_of(run, view->global, view->global->offset + offset, view->size);
    return lw_value_term(run->terms, value, 8 * view->size);
}

static lw_term *table_entry(lw_run *run, const table_view *view, uint64_t offset)
{
    return lw_const(run->terms, lw_table_read(view->table, offset, 8 * view->size), 8 * view->size);
}

lw_term *lw_expand_lookup(lw_run *run, lw_term *lookup)
{
    table_view view = {table_entry, .table = lookup->table, lookup->width / 8U,
                       lookup->table->size - 1};
    return tabulate(run, &view, lookup->operands[0]);
}

static const lw_table *table_of(lw_run *run, const lw_global *global)
{
    const lw_table *table = lw_map_get_pointer(&run->tables, (uintptr_t)global);
    if (!table) {
        table = lw_table_new(run->terms, global->bytes, global->size);
        lw_map_put_pointer(&run->tables, (uintptr_t)global, table);
    }
    return table;
}

lw_value lw_read_constant(lw_run *run, lw_lane *lane, int64_t offset, unsigned size)
{
    const lw_global *global = lane->global;
    if (!lane->index)
        return read_across(run, lane, offset, size);

    lw_term *place =
        lw_binary_const(run->terms, LW_OP_ADD, lane->index, (uint64_t)offset - global->offset);
    lw_range range = lw_facts_range(&run->facts, place);
    if (!range.span)
        return bytes_of(run, global, global->offset + range.low, size);
    if (!global->fixup_count)
        return lw_value_of(lw_lookup(run->terms, table_of(run, global), place, 8 * size));
    table_view view = {global_entry, .global = global, size, global->size - size};
    return lw_value_of(tabulate(run, &view, place));
}
