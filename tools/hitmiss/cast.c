/* Sorts a script's references by how they move with the symbol, and moves them. */
#include "hitmiss/cast.h"

#include "distillate/trip.h"
#include "support/bits.h"
#include "support/hash.h"
#include "support/search.h"

enum {
    LONGEST_GAP = 1 << 20 /* between two values of the symbol that the paths allow */
};

static bool find_shared(lw_cast *cast, const char *name, lw_error *error)
{
    const lw_distillate *distillate = cast->scribe->examples->state->distillate;
    lw_quantity pointer;
    bool is_found =
        lw_quantity_find(distillate, cast->scribe->fields->names, name, &pointer, error);
    for (size_t id = 0; is_found && id < pointer.dependence.count; id++)
        if (pointer.dependence.items[id])
            *lw_map_at(&cast->shared, id) = true;
    lw_quantity_free(&pointer);
    return is_found;
}

static uint64_t value_of(void *context, lw_term *unknown, uint64_t address);

bool lw_cast_open(lw_cast *cast, const lw_workload *workload, lw_scribe *scribe, lw_error *error)
{
    *cast = (lw_cast){workload, scribe, .evaluator = {value_of, cast, .walk.stop_at_reads = true}};
    if (!lw_quantity_find(scribe->examples->state->distillate, scribe->fields->names,
                          workload->symbol, &cast->quantity, error))
        return false;
    if (cast->quantity.aggregate)
        return LW_FAIL(error,
                       "--workload: %s has no values to take; name the index or the pointer "
                       "that chooses a part of it",
                       workload->symbol);
    const lw_entry_state *state = scribe->examples->state;
    for (size_t id = 0; id < state->term_count; id++)
        cast->is_index |= cast->quantity.dependence.items[id] == LW_ITSELF &&
                          lw_is_index(state->uses, lw_terms_at(state->distillate->terms, id));
    LW_EACH (name, workload->shared)
        if (!find_shared(cast, *name, error))
            return false;
    return true;
}

void lw_cast_free(lw_cast *cast)
{
    LW_EACH (actor, cast->actors) {
        lw_script_free(&actor->script);
        free(actor->motions.items);
        free(actor->movers.items);
        free(actor->shifts.items);
        free(actor->variables.items);
        free(actor->data.items);
        free(actor->moving.items);
        free(actor->firsts.items);
    }
    free(cast->actors.items);
    lw_quantity_free(&cast->quantity);
    lw_map_free(&cast->shared);
    free(cast->values.items);
    lw_evaluator_free(&cast->evaluator);
}

static lw_dependence dependence_of(const lw_cast *cast, lw_term *term)
{
    return term && term->id < cast->quantity.dependence.count &&
                   !lw_map_get(&cast->shared, term->id)
               ? lw_dependence_of(&cast->quantity, term)
               : LW_INDEPENDENT;
}

/* While a script is being cast. */
typedef struct casting {
    lw_cast *cast;
    lw_actor *actor;
    uint32_t leaf;
    lw_copier copier;
    lw_substitution first_trips;
    lw_map motions; /* by object and part */
} casting;

/* A variable stays as it is, address and all. Every other unknown becomes its value. */
static lw_term *variable_or_value(void *context, lw_term *unknown)
{
    casting *casting = context;
    lw_scribe *scribe = casting->cast->scribe;
    const lw_entry_state *state = scribe->examples->state;
    uint64_t value = lw_playback_value(&scribe->examples->playback, unknown);
    if (!dependence_of(casting->cast, unknown) || !lw_is_index(state->uses, unknown) ||
        lw_is_loop_symbol(unknown))
        return lw_const(casting->copier.to, value, unknown->width);
    LW_PUSH(casting->actor->variables,
            {unknown, lw_rule_for(scribe, casting->leaf, unknown), value});
    return unknown;
}

static uint64_t stride_of(const lw_cast *cast, const lw_object *object)
{
    const lw_type *type = lw_type_of(&cast->scribe->fields->places, object->base);
    if (cast->workload->stride &&
        (dependence_of(cast, object->base) == LW_ITSELF || cast->is_index))
        return cast->workload->stride;
    /* Only a struct's size tells how much is there. */
    const lw_type *target = type && type->kind == LW_TYPE_POINTER ? type->target : NULL;
    if (cast->workload->is_scattered || !target || !target->member_count ||
        lw_type_is_open_ended(target))
        return 0;
    return lw_align_up(target->size, UINT64_C(1) << object->kept_bits);
}

static lw_motion motion_of(casting *casting, uint32_t object, lw_term *part)
{
    const lw_object *objects = casting->actor->script.objects.items;
    lw_motion motion = {.object = object};
    const lw_object *leader = &objects[objects[object].leader];
    motion.is_own = leader->kept_bits < 64 && dependence_of(casting->cast, leader->base);
    if (motion.is_own)
        motion.stride = stride_of(casting->cast, leader);
    else if (part) /* A loop moves along with where it starts. */
        part = lw_substitute(&casting->first_trips, part);
    lw_term *index = part ? lw_copy(&casting->copier, part) : NULL;
    if (index && !lw_is_const(index)) {
        motion.index = index;
        motion.scripted = lw_playback_value(&casting->cast->scribe->examples->playback, part);
    }
    return motion;
}

static bool moves(const lw_motion *motion)
{
    return motion->is_own || motion->index;
}

static bool is_scattered(const lw_motion *motion)
{
    return motion->is_own && !motion->stride;
}

static void cast_reference(casting *casting, lw_reference *reference)
{
    lw_actor *actor = casting->actor;
    const lw_access *accesses = casting->cast->scribe->examples->state->distillate->accesses.items;
    lw_term *part = reference->kind == LW_REFERENCE_CODE ? NULL : accesses[reference->access].part;
    part = dependence_of(casting->cast, part) ? part : NULL;
    uint64_t key = (uint64_t)reference->object << 32 | (part ? part->id + 1 : 0);
    if (!lw_map_get(&casting->motions, key)) {
        LW_PUSH(actor->motions, motion_of(casting, reference->object, part));
        *lw_map_at(&casting->motions, key) = actor->motions.count;
        if (moves(&LW_LAST(actor->motions)))
            LW_PUSH(actor->movers, (uint32_t)actor->motions.count - 1);
    }
    reference->object = (uint32_t)lw_map_get(&casting->motions, key) - 1;
    if (reference->kind != LW_REFERENCE_CODE)
        LW_PUSH(actor->data, *reference);
    if (moves(&actor->motions.items[reference->object]))
        LW_PUSH(actor->moving, *reference);
}

static void start_loops(casting *casting)
{
    const lw_distillate *distillate = casting->cast->scribe->examples->state->distillate;
    lw_passage_list passages = {0};
    lw_distillate_passages(distillate, casting->leaf, &passages);
    casting->first_trips.terms = distillate->terms;
    LW_EACH (passage, passages)
        lw_substitution_advance(&casting->first_trips, passage->repeat, NULL);
    free(passages.items);
}

void lw_cast_add(lw_cast *cast, const lw_share *share, uint64_t seed)
{
    lw_actor actor = {.weight = share->weight};
    casting casting = {cast, &actor, share->leaf,
                       .copier = {cast->scribe->examples->state->distillate->terms,
                                  variable_or_value, .context = &casting}};
    start_loops(&casting);
    lw_write_script(cast->scribe, share->leaf, seed, &actor.script);
    LW_EACH (reference, actor.script.references)
        cast_reference(&casting, reference);
    LW_PUSH(cast->actors, actor);
    lw_copier_free(&casting.copier);
    lw_substitution_free(&casting.first_trips);
    lw_map_free(&casting.motions);
}

static int compare_actors(const void *first, const void *second)
{
    const lw_actor *a = first, *b = second;
    return LW_COMPARE(b->weight, a->weight);
}

/* The same for the same bytes of a value, on any path. */
static uint64_t key_of(const lw_cast *cast, const lw_actor *actor, const lw_reference *reference)
{
    const lw_motion *motion = &actor->motions.items[reference->object];
    const lw_object *object = &actor->script.objects.items[motion->object];
    lw_term *part =
        cast->scribe->examples->state->distillate->accesses.items[reference->access].part;
    uint64_t offset = reference->address - (motion->index ? motion->scripted : object->start);
    return lw_hash_mix(lw_hash_mix(object->key + reference->size, part ? part->hash : 0), offset);
}

bool lw_cast_close(lw_cast *cast)
{
    lw_map first_makers = {0}, latest_makers = {0};
    bool has_moving = false;
    LW_SORT(cast->actors, compare_actors);
    LW_EACH (actor, cast->actors) {
        LW_EACH (reference, actor->moving) {
            uint64_t *maker = lw_map_at(&first_makers, key_of(cast, actor, reference));
            bool is_first = !*maker;
            *maker = is_first ? (uintptr_t)actor : *maker;
            uint64_t *latest = lw_map_at(&latest_makers, *maker);
            if (*latest != (uintptr_t)actor)
                ((lw_actor *)(uintptr_t)*maker)->news += actor->weight;
            *latest = (uintptr_t)actor;
            has_moving = true;
            if (is_first)
                LW_PUSH(actor->firsts, *reference);
        }
    }
    lw_map_free(&first_makers);
    lw_map_free(&latest_makers);
    return has_moving;
}

/* The symbol itself, if it is an index on the actor's path. */
static const lw_variable *symbol_in(const lw_cast *cast, const lw_actor *actor)
{
    LW_EACH (variable, actor->variables)
        if (dependence_of(cast, variable->unknown) == LW_ITSELF)
            return variable;
    return NULL;
}

static bool is_allowed(lw_cast *cast, uint64_t value)
{
    LW_EACH (actor, cast->actors) {
        const lw_variable *symbol = symbol_in(cast, actor);
        if (symbol && lw_rule_admits(cast->scribe, symbol->rule, symbol->unknown, value))
            return true;
    }
    return false;
}

static bool find_next_value(lw_cast *cast)
{
    for (uint64_t end = cast->next_value + LONGEST_GAP / cast->actors.count;
         cast->next_value != end;) {
        uint64_t value = cast->next_value++;
        if (is_allowed(cast, value)) {
            LW_PUSH(cast->values, value);
            return true;
        }
    }
    return false;
}

/* Values go up from 0, or if none is near that, from one that a path is known to allow. */
uint64_t lw_cast_count_values(lw_cast *cast, uint64_t wanted)
{
    const lw_variable *symbol = NULL;
    LW_EACH (actor, cast->actors) {
        const lw_variable *own = symbol_in(cast, actor);
        symbol = symbol ? symbol : own;
        cast->has_several_rules |= own && own->rule != symbol->rule;
    }
    if (!symbol)
        return wanted;
    if (!cast->values.count && !find_next_value(cast)) {
        LW_PUSH(cast->values, symbol->scripted);
        cast->next_value = symbol->scripted + 1;
    }
    while (cast->values.count < wanted && !cast->has_no_more_values)
        cast->has_no_more_values = !find_next_value(cast);
    return LW_MIN(wanted, cast->values.count);
}

void lw_cast_place(lw_cast *cast, uint64_t seed)
{
    cast->seed = seed;
    LW_EACH (actor, cast->actors) {
        uint64_t *by_object = LW_NEW(uint64_t, actor->script.objects.count);
        lw_script_shifts(&actor->script, seed, by_object);
        actor->shifts.count = 0;
        LW_EACH (motion, actor->motions)
            LW_PUSH(actor->shifts, motion->shift = by_object[motion->object]);
        free(by_object);
    }
}

/* Values mostly follow each other, and then their list need not be waited for. */
static uint64_t value_at(const lw_cast *cast, uint64_t rank)
{
    uint64_t first = cast->values.items[0];
    return LW_LAST(cast->values) - first == cast->values.count - 1 ? first + rank
                                                                   : cast->values.items[rank];
}

bool lw_cast_depends_on_placement(const lw_cast *cast, uint64_t line_size)
{
    LW_EACH (actor, cast->actors) {
        LW_EACH (mover, actor->movers) {
            const lw_motion *motion = &actor->motions.items[*mover];
            const lw_object *object = &actor->script.objects.items[motion->object];
            if (!is_scattered(motion) && object->alignment < line_size &&
                lw_mask(object->kept_bits) < line_size - 1)
                return true;
        }
    }
    return false;
}

uint64_t lw_cast_phase(const lw_cast *cast, uint64_t line_size)
{
    uint64_t phase = 0;
    LW_EACH (actor, cast->actors) {
        LW_EACH (mover, actor->movers) {
            const lw_motion *motion = &actor->motions.items[*mover];
            /* The values go through all the places that differ by their stride's lowest bit. */
            unsigned bits =
                lw_trailing_zeros(motion->index ? line_size : motion->stride | line_size);
            if (!is_scattered(motion))
                phase = lw_hash_mix(phase, motion->shift & lw_mask(bits));
        }
    }
    return phase;
}

bool lw_cast_admits(lw_cast *cast, const lw_actor *actor, uint64_t rank)
{
    const lw_variable *symbol = cast->has_several_rules ? symbol_in(cast, actor) : NULL;
    return !symbol ||
           lw_rule_admits(cast->scribe, symbol->rule, symbol->unknown, value_at(cast, rank));
}

static uint64_t value_of(void *context, lw_term *unknown, uint64_t address)
{
    (void)address;
    lw_cast *cast = context;
    const lw_variable *variable = cast->playing->variables.items;
    while (variable->unknown != unknown)
        variable++;
    if (dependence_of(cast, unknown) == LW_ITSELF)
        return value_at(cast, cast->rank);
    return lw_fit_index(cast->scribe, variable->rule, unknown, cast->rank, variable->scripted);
}

static uint64_t shift_of(lw_cast *cast, const lw_motion *motion)
{
    uint64_t shift = motion->shift + cast->rank * motion->stride;
    if (is_scattered(motion)) {
        const lw_object *objects = cast->playing->script.objects.items;
        const lw_object *leader = &objects[objects[motion->object].leader];
        shift = lw_object_place(leader, cast->seed + cast->rank) - leader->start;
    }
    return motion->index ? shift + lw_evaluate(&cast->evaluator, motion->index) - motion->scripted
                         : shift;
}

const uint64_t *lw_cast_shifts(lw_cast *cast, const lw_actor *actor, uint64_t rank)
{
    cast->playing = actor;
    cast->rank = rank;
    if (actor->variables.count)
        lw_evaluator_restart(&cast->evaluator);
    LW_EACH (mover, actor->movers)
        actor->shifts.items[*mover] = shift_of(cast, &actor->motions.items[*mover]);
    return actor->shifts.items;
}
