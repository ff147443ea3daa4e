/* Which global or stack variable an access with an unknown index is for. The evidence is the
 * constant, into which the compiler has folded the object's place, and the address that the index
 * was added to. */
#include "explore/memory/object.h"

#include "explore/loops/summary.h"

enum {
    STACK_ALIGNMENT = 16,
    MOST_CHOICES = 4,
};

/* The innermost frame that `offset` is below the top of, or NULL. Those of calls that have returned
 * are passed over. */
static const lw_stack_frame *frame_around(const lw_run *run, int64_t offset)
{
    if (run->program->level == LW_LEVEL_MACHINE) {
        lw_value now = run->slots.items[run->program->convention->stack];
        if (now.part == run->stack_pointer)
            offset = LW_MAX(offset, (int64_t)now.constant);
    }
    for (size_t i = run->frames.count; i-- > 0;)
        if (offset < run->frames.items[i].top)
            return &run->frames.items[i];
    return NULL;
}

static lw_interval variable_at(const lw_run *run, int64_t offset)
{
    const lw_stack_frame *around = frame_around(run, offset);
    lw_interval found = {0};
    for (size_t i = 0; around && around->frame && i < around->frame->variable_count; i++) {
        const struct lw_frame_variable *variable = &around->frame->variables[i];
        lw_interval bytes = lw_bytes_at((uint64_t)(around->top + variable->offset), variable->size);
        if (bytes.low <= offset && offset < bytes.high) /* scopes can share a place */
            found = lw_interval_hull(found, bytes);
    }
    return found;
}

lw_bounds lw_object_at(lw_run *run, const lw_area *area, int64_t offset)
{
    if (area->kind == LW_AREA_STACK)
        return (lw_bounds){variable_at(run, offset), NULL};
    const lw_global *global = lw_library_global(run->library, area->region, offset);
    if (!global)
        return (lw_bounds){0};
    return (lw_bounds){{(int64_t)global->offset, lw_library_end_of(run->library, global)}, global};
}

/* The smallest step of an index that only moves the address up, or else 0. */
static int64_t upward_stride(const lw_linear *sum)
{
    int64_t stride = INT32_MAX;
    for (unsigned i = 0; i < sum->count; i++)
        stride = LW_MIN(stride, (int64_t)sum->summands[i].coefficient);
    return LW_MAX(stride, 0);
}

/* Whether the sum subtracts a size that was rounded for the stack, as alloca() does. */
static bool subtracts_allocation(const lw_linear *sum)
{
    for (unsigned i = 0; i < sum->count; i++) {
        uint64_t factor = sum->summands[i].coefficient;
        lw_term *atom = sum->summands[i].atom;
        if ((int64_t)factor < 0 && !lw_is_unknown(atom) &&
            factor * lw_range_stride(atom->range) % STACK_ALIGNMENT == 0)
            return true;
    }
    return false;
}

/* Where no variable is known: all of the frame that the index moves towards. */
static lw_bounds rest_of_frame(const lw_run *run, const lw_linear *sum, int64_t anchor)
{
    const lw_stack_frame *around = frame_around(run, anchor);
    int64_t top = anchor < 0 ? 0 : LW_ARGUMENT_BYTES;
    if (around && around->frame)
        top = around->top - (int64_t)around->frame->saved;
    return (lw_bounds){{upward_stride(sum) ? LW_MAX(anchor, -LW_STACK_SIZE) : -LW_STACK_SIZE, top},
                       NULL};
}

/* Whether the only index is the part of an address that rounding it down took off. */
static bool is_realigned(const lw_linear *sum)
{
    const uint64_t page = 4096;
    lw_term *atom = sum->summands[0].atom;
    return sum->count == 1 && sum->summands[0].coefficient == UINT64_MAX && atom->op == LW_OP_AND &&
           lw_range_umax(atom->range, 64) < page;
}

static bool may_be_array(lw_bounds object)
{
    return !object.global || !object.global->type || object.global->type->kind == LW_TYPE_ARRAY;
}

/* The array that starts `first` steps of each index past the constant, if any does. */
static lw_bounds array_indexed_from(lw_run *run, const lw_area *area, const lw_linear *sum,
                                    uint64_t first)
{
    uint64_t start = sum->constant;
    for (unsigned i = 0; i < sum->count; i++)
        start += first * sum->summands[i].coefficient;
    lw_bounds object = lw_object_at(run, area, (int64_t)start);
    bool fits = object.bytes.low == (int64_t)start && may_be_array(object) &&
                object.bytes.high - object.bytes.low > upward_stride(sum);
    return fits ? object : (lw_bounds){0};
}

/* The array of grid[i - 1][j - 1] or counts[c - 'a'], if the constant is that of one. For the
 * second it must not lie in a struct, which may well end in an array of 48. */
static lw_bounds array_by_idiom(lw_run *run, const lw_area *area, const lw_linear *sum,
                                lw_bounds around)
{
    if (sum->count > 1)
        return array_indexed_from(run, area, sum, 1);
    lw_bounds found = {0};
    if (sum->summands[0].atom->range.span != UINT8_MAX || !may_be_array(around))
        return found;
    for (const char *first = "0Aa"; *first && lw_interval_is_empty(found.bytes); first++)
        found = array_indexed_from(run, area, sum, (uint64_t)*first);
    return found;
}

static lw_bounds likely_object(lw_run *run, const lw_area *area, const lw_linear *sum,
                               lw_interval reach)
{
    int64_t anchor = LW_MIN(LW_MAX((int64_t)sum->constant, reach.low), reach.high - 1);
    if (area->kind == LW_AREA_STACK && subtracts_allocation(sum))
        return rest_of_frame(run, sum, anchor);

    /* The constant of table[i - 1] is in the last bytes of whatever comes before the table. */
    lw_bounds object = lw_object_at(run, area, anchor);
    int64_t stride = upward_stride(sum);
    bool is_at_end = lw_interval_is_empty(object.bytes) ||
                     (object.bytes.high - anchor <= stride &&
                      !(anchor == object.bytes.low && may_be_array(object)));
    if (stride && is_at_end && anchor == (int64_t)sum->constant && anchor < INT64_MAX - stride) {
        lw_bounds next = lw_object_at(run, area, anchor + stride);
        if (next.bytes.high - next.bytes.low > stride)
            return next;
    }
    if (stride && sum->count && (int64_t)sum->constant != object.bytes.low) {
        lw_bounds array = array_by_idiom(run, area, sum, object);
        if (!lw_interval_is_empty(array.bytes))
            return array;
    }
    if (!lw_interval_is_empty(object.bytes))
        return object;
    if (area->kind == LW_AREA_STACK)
        return rest_of_frame(run, sum, anchor);
    int64_t last = (int64_t)run->program->regions.items[area->region].size - 1;
    return lw_object_at(run, area, LW_MAX(LW_MIN(anchor, last), 0));
}

/* The bytes between two symbols, where any literal may start. */
static bool is_nameless(const lw_global *global)
{
    return global && global->kind == LW_GLOBAL_CONSTANT && global->name[0] == '.';
}

static bool only_moves_down(const lw_linear *sum)
{
    for (unsigned i = 0; i < sum->count; i++)
        if ((int64_t)sum->summands[i].coefficient > 0)
            return false;
    return true;
}

static uint64_t distance(int64_t a, int64_t b)
{
    return (uint64_t)LW_MAX(a, b) - (uint64_t)LW_MIN(a, b);
}

/* Unless the path has added this index to an address in the object that was guessed, the nearest
 * object to whose start it has is the better one. A start is also the end of another, from which an
 * index may count down. */
static void heed_provenance(lw_run *run, const lw_area *area, const lw_pointer_link *pointers,
                            const lw_linear *sum, lw_interval reach, lw_bounds *bounds)
{
    int64_t constant = (int64_t)sum->constant;
    if (bounds->global && constant == bounds->bytes.low && !only_moves_down(sum))
        return;
    lw_bounds best = {0};
    for (const lw_pointer_link *link = pointers; link; link = link->next) {
        lw_bounds object = lw_object_at(run, area, link->offset);
        if (object.global && object.global == bounds->global)
            return;
        bool is_start = object.bytes.low == link->offset ||
                        (is_nameless(object.global) && constant < link->offset);
        if (object.global && is_start && lw_intervals_overlap(object.bytes, reach) &&
            !(constant < link->offset && only_moves_down(sum)) &&
            (!best.global || distance(link->offset, constant) < distance(best.bytes.low, constant)))
            best = object;
    }
    if (best.global)
        *bounds = best;
}

lw_interval lw_reach_of(lw_run *run, lw_term *offset, uint64_t size)
{
    lw_range range = lw_facts_range(&run->facts, offset);
    return (lw_interval){lw_range_smin(range, 64),
                         lw_bytes_at((uint64_t)lw_range_smax(range, 64), size).high};
}

/* The summand that selects between two places, as `c ? first : second` does; or NULL. */
static const lw_summand *choice_in(const lw_linear *sum)
{
    for (const lw_summand *next = sum->summands; next < sum->summands + sum->count; next++)
        if (next->atom->op == LW_OP_ITE || next->atom->range.span == 1)
            return next;
    return NULL;
}

/* `choices` is how many may still be looked into. */
static lw_bounds object_of(lw_run *run, const lw_area *area, lw_term *offset, uint64_t size,
                           unsigned choices)
{
    lw_terms *terms = run->terms;
    lw_interval reach = lw_reach_of(run, offset, size);
    lw_bounds object = lw_object_at(run, area, reach.low);
    if (lw_interval_holds(object.bytes, reach))
        return object;

    lw_linear sum = lw_linear_of(offset);
    if (run->trial && sum.count > 1 && !upward_stride(&sum)) { /* as in a walk down from a[n] */
        lw_term *first = lw_on_trip(run, run->trial->summary, offset, lw_const(terms, 0, 64));
        lw_interval start = lw_reach_of(run, first, size);
        object = lw_object_at(run, area, start.low);
        if (lw_interval_holds(object.bytes, start))
            return object;
    }

    const lw_summand *choice = area->kind == LW_AREA_STACK && choices ? choice_in(&sum) : NULL;
    if (!choice)
        return likely_object(run, area, &sum, reach);
    lw_interval both = {0};
    for (unsigned side = 0; side < 2; side++) {
        lw_term *atom = choice->atom;
        lw_term *chosen = atom->op == LW_OP_ITE ? atom->operands[1 + side]
                                                : lw_const(terms, atom->range.low + side, 64);
        lw_term *change =
            lw_binary_const(terms, LW_OP_MUL, lw_sub(terms, chosen, atom), choice->coefficient);
        both = lw_interval_hull(
            both, object_of(run, area, lw_add(terms, offset, change), size, choices - 1).bytes);
    }
    return (lw_bounds){both, NULL};
}

/* A table of jumps has no symbol, so it is an object only as a part of the bytes between two. This
 * is for an index that the code has not checked, and that so can be any byte at least. */
static void keep_to_table(lw_run *run, const lw_linear *sum, uint64_t size, lw_interval reach,
                          lw_bounds *bounds)
{
    const lw_global *data = bounds->global;
    if (!is_nameless(data) || !run->at.code || (size != 4 && size != 8) || sum->count != 1 ||
        sum->summands[0].coefficient != size ||
        (uint64_t)reach.high - (uint64_t)reach.low <= UINT8_MAX * size ||
        !lw_interval_holds(bounds->bytes, lw_bytes_at(sum->constant, size)))
        return;
    uint64_t bytes = lw_library_table_size(run->library, run->at.code->first,
                                           lw_location_at(data->region, sum->constant), size);
    if (bytes)
        bounds->bytes = lw_bytes_at(sum->constant, bytes);
}

lw_bounds lw_guess_object(lw_run *run, const lw_area *area, lw_term *part, lw_term *offset,
                          uint64_t size)
{
    lw_interval reach = lw_reach_of(run, offset, size);
    lw_linear sum = lw_linear_of(offset);
    lw_bounds bounds = object_of(run, area, offset, size, MOST_CHOICES);
    if (area->kind == LW_AREA_REGION && part && !lw_interval_holds(bounds.bytes, reach))
        heed_provenance(run, area, lw_pointers_in(run, part), &sum, reach, &bounds);
    if (area->kind == LW_AREA_STACK && is_realigned(&sum)) /* few enough bytes to track them all */
        bounds.bytes = reach;
    keep_to_table(run, &sum, size, reach, &bounds);
    return bounds;
}
