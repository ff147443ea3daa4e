/* Loads and stores at any address. A choice of pointers is taken apart, and a few positions are a
 * choice among them. Of more than a few, all that is kept is whether any holds a secret. */
#include "leaks/prover.h"

enum {
    MOST_ARMS = 256,           /* of the choices in one address */
    MOST_TABLE_ENTRIES = 1024, /* that hold addresses, as a jump table's do */
};

typedef struct target {
    leak_value address;
    unsigned size;
    leak_place place; /* it has no object if the address may be anywhere */
    lw_term *choice;  /* if not NULL, a summand to take apart instead */
    bool is_invalid;
} target;

static uint64_t position_count(const leak_place *place)
{
    return (uint64_t)(place->high - place->low) / place->stride + 1;
}

static lw_interval reach_of(const target *target)
{
    return (lw_interval){target->place.low, target->place.high + target->size};
}

static target aim(leak_prover *prover, leak_value address, unsigned size, unsigned *arms)
{
    target target = {address, size,
                     .is_invalid = leak_is_number(address) && address.constant < LW_ADDRESS_LOW};
    leak_base base = {address.part, LEAK_POINTER};
    if (leak_is_number(address))
        base.term = lw_const(prover->terms, 0, 64);
    else if (!address.part || !lw_map_get(&prover->objects, address.part->id))
        base = leak_base_of(prover, address);

    if (leak_object_of(prover, base)) {
        target.place = leak_place_of(prover, address, base, &prover->facts);
        lw_term *index = target.place.index;
        if (index && index->op == LW_OP_ITE && index->range.span < (uint64_t)LEAK_FAR &&
            position_count(&target.place) > prover->effort.positions)
            target.choice = index;
    } else if (base.term && base.term->op == LW_OP_ITE) {
        target.choice = base.term;
    }
    if (target.choice && *arms < MOST_ARMS)
        ++*arms;
    else
        target.choice = NULL;
    return target;
}

static leak_value is_at(leak_prover *prover, const target *target, int64_t offset)
{
    return leak_value_of(lw_binary_const(prover->terms, LW_OP_EQ, target->place.index,
                                         (uint64_t)offset - target->address.constant));
}

static bool has_few_positions(const target *target, uint64_t most)
{
    return !target->address.blur && target->place.index && position_count(&target->place) <= most;
}

static leak_value load_each(leak_prover *prover, const leak_state *state, const target *target)
{
    const leak_place *place = &target->place;
    int64_t last = place->low + (int64_t)((position_count(place) - 1) * place->stride);
    leak_value value = leak_read(prover, state, place->object, last, target->size);
    uint32_t depth = prover->effort.depth;
    prover->effort.depth = UINT32_MAX; /* the entries of a jump table do not look like pointers */
    for (int64_t offset = last; (offset -= (int64_t)place->stride) >= place->low;)
        value = leak_choose(prover, is_at(prover, target, offset),
                            leak_read(prover, state, place->object, offset, target->size), value,
                            8 * target->size);
    prover->effort.depth = depth;
    return value;
}

static leak_value load_constant(leak_prover *prover, const leak_state *state, const target *target,
                                const lw_global *global)
{
    if (global->fixup_count)
        return has_few_positions(target, MOST_TABLE_ENTRIES)
                   ? load_each(prover, state, target)
                   : leak_anything(8 * target->size,
                                   leak_bits_of(prover, target->address, 64).secret);
    const lw_table *table = lw_map_get_pointer(&prover->tables, (uintptr_t)global);
    if (!table) {
        table = lw_table_new(prover->terms, global->bytes, global->size);
        lw_map_put_pointer(&prover->tables, (uintptr_t)global, table);
    }
    leak_value offset = target->address;
    offset.part = target->place.index;
    offset.constant -= global->offset;
    return leak_look_up(prover, table, offset, 8 * target->size);
}

static leak_history history_of(leak_prover *prover, const leak_state *state, const target *target)
{
    leak_history history = leak_history_of(prover, state, target->place.object, reach_of(target));
    history.is_secret |= leak_may_be_declared(prover, target->place.object, reach_of(target));
    return history;
}

/* An index is assumed to stay in bounds only if it could otherwise reach a secret. */
static leak_value load_somewhere(leak_prover *prover, const leak_state *state, target *target)
{
    leak_history history = history_of(prover, state, target);
    if (history.is_secret) {
        leak_confine(prover, target->address, target->size, &target->place);
        history = history_of(prover, state, target);
    }
    const leak_place *place = &target->place;
    const lw_global *global = leak_constant_at(prover, place->object, place->low);
    if (global && reach_of(target).high <= (int64_t)(global->offset + global->size))
        return load_constant(prover, state, target, global);
    if (has_few_positions(target, prover->effort.positions))
        return load_each(prover, state, target);

    bool is_secret = history.is_secret || leak_bits_of(prover, target->address, 64).secret;
    if (!history.is_written && !target->address.blur) {
        lw_term *address = leak_term_of(prover, target->address, 64);
        lw_term *read = leak_unknown_at(prover, place->object, address, place->low, target->size);
        if (is_secret || !leak_note_of(prover, read).secret)
            return leak_value_of(read);
    }
    return leak_anything(8 * target->size, is_secret);
}

static leak_value load(leak_prover *prover, const leak_state *state, leak_value address,
                       unsigned size, unsigned *arms)
{
    target target = aim(prover, address, size, arms);
    if (target.is_invalid)
        return leak_number(0);
    if (target.choice) {
        leak_value condition = leak_value_of(target.choice->operands[0]);
        leak_value then =
            load(prover, state, leak_in_arm(prover, address, target.choice, true), size, arms);
        leak_value otherwise =
            load(prover, state, leak_in_arm(prover, address, target.choice, false), size, arms);
        return leak_compute(prover, (lw_operation){LW_OP_ITE, 8 * size, 1, 0}, condition, then,
                            otherwise);
    }
    if (!target.place.object)
        return leak_anything(8 * size, true);
    return target.place.low == target.place.high
               ? leak_read(prover, state, target.place.object, target.place.low, size)
               : load_somewhere(prover, state, &target);
}

leak_value leak_load(leak_prover *prover, const leak_state *state, leak_value address,
                     unsigned size)
{
    return load(prover, state, address, size, &(unsigned){0});
}

static leak_value both(leak_prover *prover, leak_value a, leak_value b)
{
    return leak_compute(prover, (lw_operation){LW_OP_AND, 1, 1, 0}, a, b, a);
}

static void write_if(leak_prover *prover, leak_state *state, leak_value guard, const target *target,
                     int64_t offset, leak_value value)
{
    const leak_object *object = target->place.object;
    if (!leak_is_number(guard) || !guard.constant)
        value =
            leak_choose(prover, guard, value,
                        leak_read(prover, state, object, offset, target->size), 8 * target->size);
    leak_write(prover, state, object, offset, target->size, value);
}

static void store_somewhere(leak_prover *prover, leak_state *state, leak_value guard,
                            target *target, leak_value value)
{
    leak_place *place = &target->place;
    leak_confine(prover, target->address, target->size, place);
    if (has_few_positions(target, prover->effort.positions)) {
        for (int64_t offset = place->low; offset <= place->high; offset += (int64_t)place->stride)
            write_if(prover, state, both(prover, guard, is_at(prover, target, offset)), target,
                     offset, value);
        return;
    }
    bool is_secret = leak_bits_of(prover, value, 8 * target->size).secret |
                     leak_bits_of(prover, target->address, 64).secret |
                     leak_bits_of(prover, guard, 1).secret;
    leak_write_somewhere(prover, state, place->object, reach_of(target), is_secret);
}

static bool store(leak_prover *prover, leak_state *state, leak_value guard, leak_value address,
                  unsigned size, leak_value value, unsigned *arms)
{
    target target = aim(prover, address, size, arms);
    if (target.is_invalid || leak_is_zero(guard))
        return true;
    for (unsigned holds = 0; target.choice && holds < 2; holds++) {
        lw_term *condition = target.choice->operands[0];
        leak_value chosen = leak_value_of(holds ? condition : lw_not(prover->terms, condition));
        if (!store(prover, state, both(prover, guard, chosen),
                   leak_in_arm(prover, address, target.choice, holds), size, value, arms))
            return false;
    }
    if (target.choice || !target.place.object)
        return target.choice;
    if (target.place.low == target.place.high)
        write_if(prover, state, guard, &target, target.place.low, value);
    else
        store_somewhere(prover, state, guard, &target, value);
    return true;
}

bool leak_store(leak_prover *prover, leak_state *state, leak_value guard, leak_value address,
                unsigned size, leak_value value)
{
    return store(prover, state, guard, address, size, value, &(unsigned){0});
}

/* Bytes that may not be among those declared stay as they are. */
void leak_publish_memory(leak_prover *prover, leak_state *state, leak_value address,
                         leak_value size)
{
    uint64_t count =
        LW_MIN(lw_range_umin(leak_range_of(prover, size, 64), 64), LEAK_MOST_PUBLISHED);
    for (uint64_t done = 0, taken; done < count; done += taken, address.constant += taken) {
        taken = LW_MIN(count - done, 8);
        target target = aim(prover, address, (unsigned)taken, &(unsigned){MOST_ARMS});
        if (target.is_invalid || !target.place.object || target.place.low != target.place.high)
            return;
        leak_value value =
            leak_read(prover, state, target.place.object, target.place.low, target.size);
        if (leak_bits_of(prover, value, 8 * target.size).secret)
            leak_put(prover, state, target.place.object, target.place.low, target.size,
                     leak_publish(prover, state, value, 8 * target.size));
    }
}
