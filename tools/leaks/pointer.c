/* From an address to its object and its offsets. Where the evidence does not single out one pointer
 * there is no object, and the access may be anywhere. */
#include "leaks/prover.h"

static bool is_in_fixed_region(leak_prover *prover, uint64_t address)
{
    lw_library *library = prover->library;
    return library->has_fixed_region && address >= LW_ADDRESS_LOW && address <= UINT32_MAX &&
           lw_library_global(library, library->fixed_region, (int64_t)address);
}

static leak_evidence weigh(leak_prover *prover, lw_term *atom)
{
    leak_evidence evidence = leak_note_of(prover, atom).evidence;
    bool is_open = evidence == LEAK_INTEGER || evidence == LEAK_UNTYPED;
    return is_open && lw_map_get(&prover->objects, atom->id) ? LEAK_POINTER : evidence;
}

static bool is_absolute(leak_prover *prover, leak_value address)
{
    if (leak_is_number(address) || !prover->library->has_fixed_region)
        return leak_is_number(address) && is_in_fixed_region(prover, address.constant);
    return is_in_fixed_region(prover, address.constant) ||
           (address.part && address.part->op != LW_OP_ITE &&
            is_in_fixed_region(prover, address.constant + lw_range_umin(address.part->range, 64)));
}

leak_base leak_base_of(leak_prover *prover, leak_value address)
{
    leak_base best = {0};
    int pointers = 0, subtracted = 0, rivals = 0;
    lw_linear sum;
    sum.count = 0;
    if (address.part)
        sum = lw_linear_of(address.part);
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom;
        leak_evidence evidence = weigh(prover, atom);
        subtracted += evidence == LEAK_POINTER && sum.summands[i].coefficient == UINT64_MAX;
        if (sum.summands[i].coefficient != 1 || !evidence)
            continue;
        pointers += evidence == LEAK_POINTER;
        rivals = evidence > best.evidence ? 0 : rivals + (evidence == best.evidence);
        if (evidence > best.evidence)
            best = (leak_base){atom, evidence};
    }
    if (pointers && pointers <= subtracted) /* a distance */
        return (leak_base){0};
    if (!pointers && is_absolute(prover, address))
        return (leak_base){lw_const(prover->terms, 0, 64), LEAK_POINTER};
    if (rivals || (address.blur > UINT32_MAX && !address.part))
        return (leak_base){NULL, LEAK_OPAQUE};
    return best;
}

leak_base leak_base_of_read(leak_prover *prover, lw_term *read)
{
    lw_term *start = leak_value_of(read->operands[1]).part;
    return (leak_base){start ? start : lw_const(prover->terms, 0, 64), LEAK_POINTER};
}

leak_value leak_in_arm(leak_prover *prover, leak_value address, lw_term *choice, bool holds)
{
    lw_term *rest = lw_sub(prover->terms, address.part, choice);
    leak_value arm = leak_value_of(lw_add(prover->terms, rest, choice->operands[2 - holds]));
    return (leak_value){arm.part, arm.constant + address.constant, address.blur, address.secret};
}

static bool has_object(leak_base base)
{
    return base.term && base.evidence != LEAK_OPAQUE &&
           (lw_is_unknown(base.term) || lw_is_const(base.term));
}

/* A pointer that is read from a place that is not fixed can be any of those that are. */
static enum leak_object_kind kind_of(leak_prover *prover, lw_term *base)
{
    if (lw_is_const(base))
        return LEAK_REGION;
    if (base->op == LW_OP_READ) {
        lw_term *holder = leak_value_of(base->operands[0]).part;
        return !holder || (lw_is_unknown(holder) && kind_of(prover, holder) != LEAK_HEAP)
                   ? LEAK_INDIRECT
                   : LEAK_HEAP;
    }
    static const enum leak_object_kind kinds[] = {
        [LW_SYMBOL_INPUT] = LEAK_ARGUMENT, [LW_SYMBOL_REGION] = LEAK_REGION,
        [LW_SYMBOL_STACK] = LEAK_STACK,    [LW_SYMBOL_RESULT] = LEAK_INDIRECT,
        [LW_SYMBOL_LOCAL] = LEAK_HEAP,
    };
    return kinds[base->symbol->kind];
}

bool leak_is_indirect(leak_prover *prover, leak_base base)
{
    return has_object(base) && base.evidence >= LEAK_UNTYPED &&
           kind_of(prover, base.term) >= LEAK_INDIRECT;
}

leak_object *leak_object_of(leak_prover *prover, leak_base base)
{
    if (!has_object(base))
        return NULL;
    leak_object *object = lw_map_get_pointer(&prover->objects, base.term->id);
    if (object)
        return object;
    enum leak_object_kind kind = kind_of(prover, base.term);
    object = kind == LEAK_HEAP ? prover->heap : NULL;
    if (!object) {
        object = LW_ARENA_NEW(&prover->arena, leak_object, 1);
        *object = (leak_object){kind, base.term, ++prover->object_count, .region = UINT32_MAX};
        uint32_t region;
        if (lw_library_region_at(prover->library, leak_value_of(base.term).part, &region))
            object->region = region;
    }
    lw_map_put_pointer(&prover->objects, base.term->id, object);
    return object;
}

static bool is_on_heap(const leak_object *object)
{
    return object->kind >= LEAK_INDIRECT || object->family;
}

bool leak_may_overlap(const leak_object *a, const leak_object *b)
{
    if (a->kind == LEAK_HEAP || b->kind == LEAK_HEAP)
        return is_on_heap(a) && is_on_heap(b);
    return a != b && a->family && a->family == b->family;
}

leak_place leak_place_of(leak_prover *prover, leak_value address, leak_base base, lw_facts *facts)
{
    leak_place place = {leak_object_of(prover, base), .stride = 1};
    __int128_t low = (int64_t)address.constant, high = low + address.blur;
    uint64_t stride = address.blur & -address.blur;
    if (address.part && address.part != base.term) {
        place.index = lw_sub(prover->terms, address.part, base.term);
        lw_range range = facts ? lw_facts_range(facts, place.index) : place.index->range;
        prover->work += 32;
        low += lw_range_smin(range, 64);
        high += lw_range_smax(range, 64);
        stride =
            address.blur || (range.low ^ lw_range_smin(range, 64)) ? 1 : lw_range_stride(range);
    }
    if (low < INT64_MIN || high > INT64_MAX || (place.object && place.object->kind == LEAK_HEAP))
        low = INT64_MIN, high = INT64_MAX;
    place.low = (int64_t)LW_MIN(LW_MAX(low, -LEAK_FAR), LEAK_FAR);
    place.high = (int64_t)LW_MIN(LW_MAX(high, -LEAK_FAR), LEAK_FAR);
    place.stride = place.low == low && stride ? stride : 1;
    return place;
}
