/* Which bytes are secret on entry, which objects the guide lets overlap, and the first state. */
#include "leaks/prover.h"

static const lw_guidance *guidance_of(const leak_prover *prover)
{
    return prover->library->guidance;
}

static bool is_declared_public(const leak_prover *prover, const leak_object *object,
                               lw_interval bytes)
{
    LW_EACH (extent, prover->publics)
        if (extent->object == object && extent->is_exact && lw_interval_holds(extent->bytes, bytes))
            return true;
    return false;
}

bool leak_may_be_declared(const leak_prover *prover, const leak_object *object, lw_interval bytes)
{
    LW_EACH (extent, prover->secrets)
        if (leak_may_overlap(extent->object, object) ||
            (extent->object == object && lw_intervals_overlap(extent->bytes, bytes)))
            return !is_declared_public(prover, object, bytes);
    return false;
}

uint64_t leak_declared_bits(leak_prover *prover, lw_term *read)
{
    leak_value address = leak_value_of(read->operands[0]);
    leak_place place = leak_place_of(prover, address, leak_base_of_read(prover, read), NULL);
    uint64_t bits = 0;
    for (unsigned i = 0; i < read->width / 8U; i++)
        if (!place.object || leak_may_be_declared(prover, place.object,
                                                  (lw_interval){place.low + i, place.high + i + 1}))
            bits |= UINT64_C(0xff) << 8 * i;
    return bits;
}

static leak_base base_for(leak_prover *prover, leak_value address)
{
    return address.part ? leak_base_of(prover, address)
                        : (leak_base){lw_const(prover->terms, 0, 64), LEAK_POINTER};
}

static bool find_extent(leak_prover *prover, const lw_datum *datum, leak_extent *extent)
{
    leak_value address = leak_value_of(datum->address);
    leak_base base = base_for(prover, address);
    if (!leak_object_of(prover, base))
        return LW_FAIL(prover->search->error, "'%s' is not in one known object", datum->text);
    leak_place place = leak_place_of(prover, address, base, &prover->facts);
    lw_range size = lw_facts_range(&prover->facts, datum->size);
    int64_t most = (int64_t)LW_MIN(lw_range_umax(size, 64), (uint64_t)LEAK_FAR);
    *extent = (leak_extent){
        datum, place.object, {place.low, place.high + most}, place.low == place.high && !size.span};
    lw_interval variable = leak_variable_at(prover, base.term, place.low);
    if (place.object->kind == LEAK_REGION && place.low == place.high && size.span &&
        !lw_interval_is_empty(variable))
        extent->bytes.high = LW_MIN(extent->bytes.high, variable.high);
    return true;
}

static void relate(leak_prover *prover, lw_term *first, lw_term *second)
{
    leak_object *a = leak_object_of(prover, base_for(prover, leak_value_of(first)));
    leak_object *b = leak_object_of(prover, base_for(prover, leak_value_of(second)));
    if (!a || !b || a == b)
        return;
    a->family = b->family = 1; /* one family for all errs on the safe side */
}

/* Whether the code gets what a guide says that it is, and never the unknown itself. */
static bool is_renamed(leak_prover *prover, lw_term *unknown)
{
    LW_EACH (synonym, guidance_of(prover)->synonyms)
        if (synonym->unknown == unknown)
            return leak_object_of(prover, (leak_base){unknown, LEAK_POINTER}) != prover->heap;
    return false;
}

/* An assumption that compares two pointers may well put them in one object. */
static void relate_compared(leak_prover *prover, lw_term *comparison)
{
    lw_linear sum =
        lw_linear_of(lw_sub(prover->terms, comparison->operands[0], comparison->operands[1]));
    lw_term *first = NULL;
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom;
        leak_evidence evidence = leak_note_of(prover, atom).evidence;
        if (is_renamed(prover, atom))
            return;
        if (!lw_is_unknown(atom) || evidence < LEAK_UNTYPED)
            continue;
        if (first)
            relate(prover, first, atom);
        first = atom;
    }
}

static void find_families(leak_prover *prover)
{
    lw_walk walk = {.stop_at_reads = true};
    LW_EACH (assumption, guidance_of(prover)->assumptions) {
        lw_term *denied = lw_negated(*assumption);
        if (denied && denied->op == LW_OP_EQ)
            continue;
        lw_walk_from(&walk, *assumption);
        LW_EACH (term, walk.order)
            if ((*term)->op >= LW_OP_EQ && (*term)->op <= LW_OP_SLT && (*term)->operand_width == 64)
                relate_compared(prover, *term);
    }
    lw_walk_free(&walk);
    LW_EACH (overlap, guidance_of(prover)->overlaps)
        relate(prover, overlap->pointers[0], overlap->pointers[1]);
}

static bool has_public_extent(leak_prover *prover, const leak_extent *extent)
{
    const lw_datum *datum = extent->datum;
    return !(leak_note_of(prover, datum->address).secret |
             leak_note_of(prover, datum->size).secret) ||
           LW_FAIL(
               prover->search->error,
               "where '%s' is, or how long, depends on a secret; give a fixed range that holds it",
               datum->text);
}

bool leak_declare(leak_prover *prover)
{
    lw_term *anywhere =
        leak_symbol(prover, lw_range_any(64), 64, (leak_note){.evidence = LEAK_POINTER});
    prover->heap = leak_object_of(prover, (leak_base){anywhere, LEAK_POINTER});
    LW_EACH (assumption, guidance_of(prover)->assumptions)
        prover->assumed = leak_guard_with(prover, prover->assumed, *assumption);
    leak_focus(prover, prover->assumed);

    leak_extent extent;
    LW_EACH (datum, prover->search->policy->secrets) {
        if (datum->address && !find_extent(prover, datum, &extent))
            return false;
        if (datum->address)
            LW_PUSH(prover->secrets, extent);
    }
    LW_EACH (datum, prover->search->policy->publics) {
        if (!find_extent(prover, datum, &extent))
            return false;
        LW_PUSH(prover->publics, extent);
    }
    find_families(prover);

    lw_walk_restart(&prover->noted); /* the notes so far were made without these */
    LW_EACH (secret, prover->secrets) {
        if (is_declared_public(prover, secret->object, secret->bytes))
            return LW_FAIL(prover->search->error, "'%s' is declared both secret and public",
                           secret->datum->text);
        if (!has_public_extent(prover, secret))
            return false;
    }
    LW_EACH (public, prover->publics)
        if (!has_public_extent(prover, public))
            return false;
    return true;
}

static leak_value meaning_of(const leak_prover *prover, lw_term *term)
{
    leak_value value = leak_value_of(term);
    LW_EACH (synonym, guidance_of(prover)->synonyms) {
        if (synonym->unknown == value.part) {
            leak_value meaning = meaning_of(prover, synonym->meaning);
            meaning.constant += value.constant;
            return meaning;
        }
    }
    return value;
}

static void put(leak_prover *prover, leak_state *state, lw_term *address, lw_term *value)
{
    leak_value place = meaning_of(prover, address);
    leak_object *object = leak_object_of(prover, base_for(prover, place));
    if (object && object->kind != LEAK_HEAP && (!place.part || place.part == object->base))
        leak_put(prover, state, object, (int64_t)place.constant, value->width / 8U,
                 meaning_of(prover, value));
}

/* The reads that the assumptions speak of are put in memory, so that a wider load is made of them.
 */
leak_state *leak_enter(leak_prover *prover)
{
    const lw_program *program = prover->search->program;
    leak_state *state = LW_NEW(leak_state, 1);
    state->guard = prover->assumed;
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        state->slots[slot] = meaning_of(prover, program->slots.items[slot]);

    lw_walk walk = {0};
    LW_EACH (assumption, guidance_of(prover)->assumptions) {
        lw_walk_from(&walk, *assumption);
        LW_EACH (term, walk.order)
            if ((*term)->op == LW_OP_READ)
                put(prover, state, (*term)->operands[0], *term);
    }
    lw_walk_free(&walk);
    LW_EACH (store, program->stores)
        put(prover, state, store->address, store->value);
    put(prover, state, program->stack_pointer, program->return_address);
    return state;
}
