/* Memory as it is on entry: the program's constants, and otherwise reads of unknowns. */
#include "leaks/prover.h"

enum {
    MOST_DATA = 512 /* reads that the inputs of a pair may set at random */
};

const lw_global *leak_constant_at(leak_prover *prover, const leak_object *object, int64_t offset)
{
    if (object->region == UINT32_MAX)
        return NULL;
    const lw_global *global = lw_library_global(prover->library, object->region, offset);
    return global && global->bytes && global->size ? global : NULL;
}

/* As far as the next field that the loader fills in, or the end of that. */
static leak_value read_constant(leak_prover *prover, const lw_global *global, uint64_t offset,
                                unsigned *size)
{
    size_t next = lw_first_fixup_from(global, offset);
    const lw_fixup *fixup = next < global->fixup_count ? &global->fixups[next] : NULL;
    if (fixup && fixup->offset <= offset) {
        lw_term *field =
            lw_fixup_value(prover->terms, prover->search->program, global->region, fixup);
        unsigned skipped = (unsigned)(offset - fixup->offset);
        *size = LW_MIN(*size, fixup->size - skipped);
        return leak_value_of(lw_extract(prover->terms, field, 8 * skipped, 8 * *size));
    }
    *size =
        (unsigned)LW_MIN(*size, (fixup ? fixup->offset : global->offset + global->size) - offset);
    uint64_t bits = 0;
    memcpy(&bits, global->bytes + (offset - global->offset), *size);
    return leak_number(bits);
}

/* glibc sets this at start-up, to no less. Below that, its memcpy would run off the end. */
static void assume_tuned(leak_prover *prover, const leak_object *object, int64_t offset,
                         lw_term *read)
{
    const uint64_t least = 0x4040;
    const lw_global *global = lw_library_global(prover->library, object->region, offset);
    if (!global || read->width != 64 ||
        strcmp(global->name, "__x86_shared_non_temporal_threshold") != 0)
        return;
    lw_term *condition = lw_within(prover->terms, read, least, INT64_MAX);
    lw_range allowed = lw_facts_range(&prover->facts, read);
    if (lw_range_umax(allowed, 64) < least) /* the user says otherwise */
        return;
    LW_PUSH(prover->search->result->guidance.assumptions, condition);
    prover->assumed = leak_guard_with(prover, prover->assumed, condition);
    prover->is_outdated = true;
}

leak_value leak_read_initial(leak_prover *prover, const leak_object *object, int64_t offset,
                             unsigned *size)
{
    const lw_global *constant = leak_constant_at(prover, object, offset);
    if (constant)
        return read_constant(prover, constant, (uint64_t)offset, size);

    lw_term *address = lw_binary_const(prover->terms, LW_OP_ADD, object->base, (uint64_t)offset);
    lw_term *read = leak_unknown_at(prover, object, address, offset, *size);
    if (object->kind == LEAK_STACK || (*lw_map_at(&prover->is_data, read->id))++)
        return leak_value_of(read);
    if (object->region != UINT32_MAX)
        assume_tuned(prover, object, offset, read);
    if (prover->data.count < MOST_DATA)
        LW_PUSH(prover->data, read);
    return leak_value_of(read);
}

/* As the guide does, this takes a global for an object of its own. */
lw_term *leak_unknown_at(leak_prover *prover, const leak_object *object, lw_term *address,
                         int64_t offset, unsigned size)
{
    lw_term *start = object->base;
    if (object->kind == LEAK_REGION)
        start = lw_binary_const(prover->terms, LW_OP_ADD, start,
                                (uint64_t)leak_variable_at(prover, start, offset).low);
    else if (object->kind == LEAK_HEAP)
        start = leak_base_of(prover, leak_value_of(address)).term;
    return lw_read(prover->terms, address, start, 8 * size);
}
