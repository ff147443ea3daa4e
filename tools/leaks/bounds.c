/* Keeps an index that could be anything inside its global or stack variable. The compiler has
 * folded the variable's place into the address's constant, so that is the evidence. Each such
 * assumption is a precondition of the result. */
#include "leaks/prover.h"

#include <inttypes.h>

enum {
    NEAR = 4096, /* an index that strays no further is followed wherever it goes */
};

static const struct leak_frame *frame_around(const leak_prover *prover, int64_t offset)
{
    for (size_t i = prover->frames.count; i-- > 0;)
        if (offset < prover->frames.items[i].top)
            return &prover->frames.items[i];
    return NULL;
}

/* All of a frame but its return address and saved registers. */
static lw_interval frame_at(const leak_prover *prover, int64_t offset)
{
    const struct leak_frame *around = frame_around(prover, offset);
    if (!around)
        return offset < 0 ? (lw_interval){-LEAK_FAR, 0} : (lw_interval){8, LEAK_FAR};
    return (lw_interval){-LEAK_FAR, around->top - (int64_t)around->frame->saved};
}

static lw_interval local_at(const leak_prover *prover, int64_t offset)
{
    const struct leak_frame *around = frame_around(prover, offset);
    lw_interval found = {0};
    for (size_t i = 0; around && i < around->frame->variable_count; i++) {
        const struct lw_frame_variable *variable = &around->frame->variables[i];
        lw_interval bytes = lw_bytes_at((uint64_t)(around->top + variable->offset), variable->size);
        if (lw_interval_holds(bytes, (lw_interval){offset, offset + 1}))
            found = lw_interval_hull(found, bytes);
    }
    return found;
}

static const lw_global *global_at(leak_prover *prover, lw_term *base, int64_t offset)
{
    uint32_t region;
    return lw_library_region_at(prover->library, leak_value_of(base).part, &region)
               ? lw_library_global(prover->library, region, offset)
               : NULL;
}

lw_interval leak_variable_at(leak_prover *prover, lw_term *base, int64_t offset)
{
    if (offset < -LEAK_FAR || offset > LEAK_FAR)
        return (lw_interval){0};
    if (base == prover->search->program->stack_pointer) {
        lw_interval local = local_at(prover, offset);
        return lw_interval_is_empty(local) ? frame_at(prover, offset) : local;
    }
    const lw_global *global = global_at(prover, base, offset);
    if (!global)
        return (lw_interval){0};
    return (lw_interval){(int64_t)global->offset, lw_library_end_of(prover->library, global)};
}

/* Whether a summand may be the distance from one variable to another, and no index. */
static bool may_choose_variable(lw_term *atom, int64_t factor)
{
    const uint64_t alignment = 16;
    if (lw_range_smin(atom->range, 64) <= INT32_MIN ||
        lw_range_smax(atom->range, 64) >= INT32_MAX || factor <= INT32_MIN || factor >= INT32_MAX)
        return false;
    return atom->range.span == 1 ||
           (factor == 1 && (atom->op == LW_OP_ITE || leak_is_own_symbol(atom) ||
                            lw_range_stride(atom->range) >= alignment));
}

/* The offsets that the address has where its wide indices are zero, and one step of these on: the
 * constant of table[i - 1] is in whatever comes before the table. */
static lw_interval anchors_of(leak_value address, const leak_place *place, int64_t *step)
{
    lw_interval anchors = {(int64_t)address.constant, (int64_t)address.constant};
    lw_linear sum = place->index ? lw_linear_of(place->index) : (lw_linear){0};
    *step = address.blur ? 1 : 0;
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom;
        int64_t factor = (int64_t)sum.summands[i].coefficient;
        if (may_choose_variable(atom, factor)) {
            int64_t ends[] = {factor * lw_range_smin(atom->range, 64),
                              factor * lw_range_smax(atom->range, 64)};
            anchors.low += ends[factor < 0];
            anchors.high += ends[factor > 0];
        } else if (factor > 0 && factor < NEAR) {
            *step = LW_MAX(*step, factor);
        }
    }
    return (lw_interval){LW_MIN(LW_MAX(anchors.low, place->low), place->high),
                         LW_MIN(LW_MAX(anchors.high, place->low), place->high)};
}

static void note_proviso(leak_prover *prover, const leak_place *place, lw_interval bytes)
{
    uint64_t *is_noted = lw_map_at(&prover->confined, prover->instruction);
    if (*is_noted)
        return;
    *is_noted = true;
    lw_arena *arena = &prover->search->result->arena;
    const lw_global *first = global_at(prover, place->object->base, bytes.low);
    const lw_global *last = global_at(prover, place->object->base, bytes.high - 1);
    const char *what =
        bytes.low == -LEAK_FAR || bytes.high == LEAK_FAR ? "its stack frame"
        : !first || !last
            ? lw_arena_format(arena, "its %" PRId64 " bytes on the stack", bytes.high - bytes.low)
        : first == last ? first->name
                        : lw_arena_format(arena, "%s to %s", first->name, last->name);
    lw_instruction at = lw_library_describe(prover->library, prover->instruction);
    const char *where = at.file ? lw_arena_format(arena, "%s:%u", basename(at.file), at.line)
                                : lw_arena_format(arena, "%s+0x%" PRIx64, at.function, at.offset);
    LW_PUSH(prover->provisos,
            lw_arena_format(arena, "the index at %s stays inside %s", where, what));
}

static bool is_harmless(leak_prover *prover, const leak_place *place, lw_interval reach)
{
    if (lw_interval_holds(leak_variable_at(prover, place->object->base, reach.low), reach))
        return true;
    return reach.high - reach.low <= NEAR &&
           (place->object->kind != LEAK_STACK ||
            lw_interval_holds(frame_at(prover, reach.low), reach));
}

/* The constant of a blur without a part may be only the bits that two addresses share. */
void leak_confine(leak_prover *prover, leak_value address, uint64_t size, leak_place *place)
{
    lw_term *base = place->object->base;
    if (place->object->kind > LEAK_REGION || !address.part || place->low == place->high ||
        is_harmless(prover, place, (lw_interval){place->low, place->high + (int64_t)size}))
        return;
    int64_t step;
    lw_interval anchors = anchors_of(address, place, &step);
    lw_interval bytes = leak_variable_at(prover, base, anchors.low);
    const int64_t others[] = {anchors.high, anchors.high + step};
    for (size_t i = 0; i < LW_COUNT(others); i++) {
        lw_interval more = leak_variable_at(prover, base, others[i]);
        if (!lw_interval_is_empty(more) && more.low <= others[i] && others[i] < more.high)
            bytes = lw_interval_hull(bytes, more);
    }
    int64_t low = LW_MAX(place->low, bytes.low),
            high = LW_MIN(place->high, bytes.high - (int64_t)size);
    low += (place->low - low) & (int64_t)(place->stride - 1);
    if (low > high)
        return;
    note_proviso(prover, place, bytes);
    place->low = low;
    place->high = high;
}
