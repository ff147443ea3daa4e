/* Plays an example back, and sorts its addresses into objects. */
#include "hitmiss/script.h"

#include "explore/memory/collide.h"
#include "support/bits.h"
#include "support/hash.h"

enum {
    MALLOC_ALIGNMENT = 16, /* for memory of no known type */
    NEAR = 1 << 20,        /* two pointers that may overlap, and are this close, do */
};

void lw_script_free(lw_script *script)
{
    free(script->references.items);
    free(script->objects.items);
}

void lw_scribe_free(lw_scribe *scribe)
{
    lw_map *maps[] = {&scribe->site_numbers, &scribe->by_start, &scribe->by_home,
                      &scribe->by_region,    &scribe->ordinals, &scribe->alignments,
                      &scribe->rules};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    free(scribe->sites.items);
    free(scribe->is_shaken.items);
    free(scribe->inputs.items);
    free((void *)scribe->conditions.items);
    lw_evaluator_free(&scribe->evaluator);
}

static bool is_free_index(const lw_entry_state *state, lw_term *unknown)
{
    return unknown->id < state->term_count && lw_is_index(state->uses, unknown) &&
           !(state->uses[unknown->id].roles & LW_ROLE_TIED) && !lw_is_loop_symbol(unknown) &&
           !lw_map_get(&state->pins, unknown->id) &&
           (unknown->op == LW_OP_READ || unknown->symbol->kind != LW_SYMBOL_REGION);
}

static bool is_shaken(lw_scribe *scribe, const lw_term *term)
{
    const lw_entry_state *state = scribe->examples->state;
    while (scribe->is_shaken.count <= term->id) {
        lw_term *next = lw_terms_at(state->distillate->terms, scribe->is_shaken.count);
        bool has_index = lw_is_unknown(next) && is_free_index(state, next);
        for (unsigned i = 0; i < LW_MAX_OPERANDS && next->operands[i]; i++)
            has_index |= scribe->is_shaken.items[next->operands[i]->id];
        LW_PUSH(scribe->is_shaken, has_index);
    }
    return scribe->is_shaken.items[term->id];
}

/* A term has another value on each trip of a loop, so those scripts are always written anew. */
static void note_input(lw_scribe *scribe, lw_term *term, size_t reference)
{
    lw_playback *playback = &scribe->examples->playback;
    if (scribe->is_revisable && term && is_shaken(scribe, term))
        LW_PUSH(scribe->inputs, {term, lw_playback_value(playback, term), reference});
}

/* These number objects from 1, as the maps do. */
static uint64_t add_object(lw_script *script, lw_object object)
{
    object.leader = (uint32_t)script->objects.count;
    LW_PUSH(script->objects, object);
    return script->objects.count;
}

static uint64_t region_object(lw_scribe *scribe, lw_script *script, uint32_t region)
{
    uint64_t *number = lw_map_at(&scribe->by_region, region);
    if (*number)
        return *number;
    lw_entry_state *state = scribe->examples->state;
    const lw_region *area = &state->distillate->regions.items[region];
    lw_term *symbol = state->regions[region];
    unsigned kept_bits = area->fixed ? 64 : symbol ? state->uses[symbol->id].low_bits : 0;
    return *number =
               add_object(script, (lw_object){NULL, lw_entry_state_region(state, region), region,
                                              LW_MAX(area->alignment, 1), kept_bits, 0});
}

static uint64_t pointee_alignment(lw_scribe *scribe, lw_term *base)
{
    uint64_t *alignment = lw_map_at(&scribe->alignments, base->id);
    if (!*alignment) {
        const lw_type *type = lw_type_of(&scribe->fields->places, base);
        const lw_type *target = type && type->kind == LW_TYPE_POINTER ? type->target : NULL;
        *alignment = target ? lw_type_alignment(target) : MALLOC_ALIGNMENT;
    }
    return *alignment;
}

static uint64_t pointee_object(lw_scribe *scribe, lw_script *script, lw_term *base, uint64_t start)
{
    const lw_entry_state *state = scribe->examples->state;
    bool is_stack = base == state->distillate->stack_pointer;
    lw_object object = {
        .base = base,
        .start = start,
        .key = lw_hash_mix(base->hash, (*lw_map_at(&scribe->ordinals, base->id))++),
        .alignment = is_stack ? 1 : pointee_alignment(scribe, base),
        .kept_bits =
            LW_MAX(state->uses[base->id].low_bits, lw_trailing_zeros(lw_range_stride(base->range))),
    };
    if (lw_is_const(base) || lw_map_get(&state->pins, base->id))
        object.kept_bits = 64;
    return add_object(script, object);
}

/* A pointer that a loop moves is in a new object only when it leaves the home of the old one. */
static uint32_t object_of(lw_scribe *scribe, lw_script *script, lw_term *base)
{
    lw_entry_state *state = scribe->examples->state;
    if (base->op == LW_OP_SYMBOL && base->symbol->kind == LW_SYMBOL_REGION)
        return (uint32_t)region_object(scribe, script, base->symbol->index) - 1;
    note_input(scribe, base, 0);
    uint64_t start = lw_playback_value(&scribe->examples->playback, base);
    uint64_t number = lw_map_get(&scribe->by_start, start);
    if (number)
        return (uint32_t)number - 1;
    uint32_t region;
    if (lw_entry_state_locate(state, start, &region))
        number = region_object(scribe, script, region);
    else if (state->uses[base->id].roles & LW_ROLE_MOVES)
        number = lw_map_get(&scribe->by_home, start / LW_HOME_SIZE);
    if (!number)
        *lw_map_at(&scribe->by_home, start / LW_HOME_SIZE) = number =
            pointee_object(scribe, script, base, start);
    *lw_map_at(&scribe->by_start, start) = number;
    return (uint32_t)number - 1;
}

static uint32_t leader_of(const lw_script *script, uint32_t object)
{
    while (script->objects.items[object].leader != object)
        object = script->objects.items[object].leader;
    return object;
}

static void join_objects(lw_scribe *scribe, lw_script *script, const lw_alias *alias)
{
    if (!alias->bases[0] || !alias->bases[1])
        return;
    uint32_t a = leader_of(script, object_of(scribe, script, alias->bases[0]));
    uint32_t b = leader_of(script, object_of(scribe, script, alias->bases[1]));
    lw_object *objects = script->objects.items;
    if (objects[a].start - objects[b].start + NEAR < 2 * NEAR)
        objects[LW_MAX(a, b)].leader = LW_MIN(a, b);
}

static uint32_t site_of(lw_scribe *scribe, const lw_instruction *instruction, lw_event event)
{
    uint32_t field = lw_fields_of(scribe->fields, event).numbers[0];
    bool has_line = instruction && instruction->file && instruction->line;
    uint64_t line = has_line ? lw_hash_mix((uintptr_t)instruction->file, instruction->line)
                             : (uintptr_t)instruction;
    uint64_t *number = lw_map_at(&scribe->site_numbers, lw_hash_mix(line, field));
    if (!*number) {
        LW_PUSH(scribe->sites, {instruction, field});
        *number = scribe->sites.count;
    }
    return (uint32_t)*number - 1;
}

static void add_fetch(lw_scribe *scribe, lw_script *script, const lw_instruction *instruction)
{
    uint32_t object =
        (uint32_t)region_object(scribe, script, lw_location_region(instruction->location)) - 1;
    LW_PUSH(script->references,
            {script->objects.items[object].start + lw_location_offset(instruction->location),
             instruction->size, object, .kind = LW_REFERENCE_CODE});
}

static void add_access(lw_scribe *scribe, lw_script *script, const lw_instruction *latest,
                       lw_event event)
{
    const lw_distillate *distillate = scribe->examples->state->distillate;
    const lw_access *access = &distillate->accesses.items[event.index];
    LW_PUSH(script->references,
            {lw_playback_address(&scribe->examples->playback, event), access->size,
             object_of(scribe, script, access->base), event.index, site_of(scribe, latest, event),
             latest ? (uint32_t)(latest - distillate->instructions.items) : 0,
             access->kind == LW_ACCESS_PREFETCH ? LW_REFERENCE_PREFETCH : LW_REFERENCE_DATA});
    note_input(scribe, access->part, script->references.count);
}

static void note_forks(lw_scribe *scribe, uint32_t leaf)
{
    const lw_node *nodes = scribe->examples->state->distillate->nodes.items;
    for (uint32_t node = leaf; node; node = nodes[node].parent)
        note_input(scribe, nodes[nodes[node].parent].condition, 0);
}

static void begin(lw_scribe *scribe, uint32_t leaf, lw_script *script)
{
    scribe->is_revisable = !scribe->examples->progress[leaf].repeats;
    scribe->inputs.count = 0;
    script->references.count = script->objects.count = script->trips = 0;
    lw_map_clear(&scribe->by_start);
    lw_map_clear(&scribe->by_home);
    lw_map_clear(&scribe->by_region);
    lw_map_clear(&scribe->ordinals);
    lw_playback_restart(&scribe->examples->playback);
}

/* False if the state breaks a precondition, takes another path, or makes `most` references. */
static bool transcribe_within(lw_scribe *scribe, uint32_t leaf, size_t most, lw_script *script)
{
    lw_playback *playback = &scribe->examples->playback;
    const lw_distillate *distillate = playback->distillate;
    const lw_instruction *latest = NULL;
    bool is_valid = true;
    begin(scribe, leaf, script);
    for (lw_event event; script->references.count < most && lw_playback_next(playback, &event);) {
        is_valid &= lw_playback_is_valid(playback, event);
        if (event.kind == LW_EVENT_INSTRUCTION &&
            (latest = &distillate->instructions.items[event.index])->size)
            add_fetch(scribe, script, latest);
        else if (event.kind == LW_EVENT_ACCESS && distillate->accesses.items[event.index].size)
            add_access(scribe, script, latest, event);
        else if (event.kind == LW_EVENT_ASSUME)
            note_input(scribe, distillate->preconditions.items[event.index].condition, 0);
        else if (event.kind == LW_EVENT_ALIAS)
            join_objects(scribe, script, &distillate->aliases.items[event.index]);
        else if (event.kind == LW_EVENT_REPEAT)
            script->trips +=
                lw_playback_value(playback, distillate->repeats.items[event.index].counter);
    }
    is_valid &= playback->node == leaf && script->references.count < most;
    scribe->is_revisable &= is_valid;
    note_forks(scribe, leaf);
    return is_valid;
}

static bool transcribe(lw_scribe *scribe, uint32_t leaf, lw_script *script)
{
    return transcribe_within(scribe, leaf, LW_SHORT_CALL_EVENTS, script) ||
           (script->references.count == LW_SHORT_CALL_EVENTS &&
            lw_call_ends(&scribe->examples->playback) &&
            transcribe_within(scribe, leaf, LW_MOST_CALL_EVENTS, script));
}

static lw_term *rule_so_far(const lw_scribe *scribe, const lw_term *unknown)
{
    lw_term *rule = lw_map_get_pointer(&scribe->rules, unknown->id);
    return rule ? rule : lw_const(scribe->examples->state->distillate->terms, 1, 1);
}

static void gather_rules(lw_scribe *scribe, uint32_t leaf)
{
    const lw_entry_state *state = scribe->examples->state;
    lw_terms *terms = state->distillate->terms;
    lw_map_clear(&scribe->rules);
    scribe->conditions.count = 0;
    lw_distillate_conditions(state->distillate, leaf, &scribe->conditions);
    LW_EACH (condition, scribe->conditions) {
        /* A new term is the opposite of a fork's condition. */
        lw_term *known =
            (*condition)->id < state->term_count ? *condition : lw_not(terms, *condition);
        lw_term *unknown = known->id < state->term_count ? state->uses[known->id].unknown : NULL;
        if (unknown && lw_is_index(state->uses, unknown))
            lw_map_put_pointer(&scribe->rules, unknown->id,
                               lw_and(terms, rule_so_far(scribe, unknown), *condition));
    }
}

lw_term *lw_rule_for(lw_scribe *scribe, uint32_t leaf, lw_term *index)
{
    if (scribe->ruled_path != leaf + 1)
        gather_rules(scribe, leaf);
    scribe->ruled_path = leaf + 1;
    return rule_so_far(scribe, index);
}

static uint64_t given_value(void *value, lw_term *unknown, uint64_t address)
{
    (void)unknown;
    (void)address;
    return *(const uint64_t *)value;
}

bool lw_rule_admits(lw_scribe *scribe, lw_term *rule, lw_term *unknown, uint64_t value)
{
    if (value > lw_mask(unknown->width) ||
        !lw_range_contains(unknown->range, value, unknown->width))
        return false;
    if (lw_is_const(rule))
        return rule->value;
    scribe->evaluator.unknown = given_value;
    scribe->evaluator.context = &value;
    scribe->evaluator.walk.stop_at_reads = true;
    lw_evaluator_restart(&scribe->evaluator);
    bool admits = lw_evaluate(&scribe->evaluator, rule);
    scribe->evaluator.context = NULL;
    return admits;
}

uint64_t lw_fit_index(lw_scribe *scribe, lw_term *rule, lw_term *unknown, uint64_t wish,
                      uint64_t known)
{
    for (wish &= lw_mask(unknown->width);; wish &= lw_mask(lw_bit_length(wish) - 1)) {
        uint64_t further = (known + wish) & lw_mask(unknown->width);
        if (lw_rule_admits(scribe, rule, unknown, wish))
            return wish;
        if (!wish || lw_rule_admits(scribe, rule, unknown, further))
            return further;
    }
}

/* A witness leaves them at 0, where all the lookups in a table would share a line. */
static bool shake_indices(lw_scribe *scribe, uint32_t leaf, uint64_t seed, uint64_t mask)
{
    lw_entry_state *state = scribe->examples->state;
    lw_witness witness = scribe->examples->own;
    bool has_any = false;
    for (size_t i = 0; i < witness.count; i++) {
        const lw_binding *binding = &witness.bindings[i];
        lw_term *unknown = binding->unknown;
        if (!is_free_index(state, unknown))
            continue;
        has_any = true;
        uint64_t wish = lw_hash_mix(seed, unknown->hash) & mask;
        lw_entry_state_set(state, unknown,
                           lw_fit_index(scribe, lw_rule_for(scribe, leaf, unknown), unknown, wish,
                                        binding->value));
    }
    state->noise = seed;
    state->noise_mask = mask;
    return has_any;
}

bool lw_write_script(lw_scribe *scribe, uint32_t leaf, uint64_t seed, lw_script *script)
{
    /* Large indices may make a pointer invalid. With no bits, the example is as it was found. */
    static const unsigned widths[] = {64, 16, 4, 0};
    bool varies = false;
    for (size_t i = 0; i < LW_COUNT(widths); i++) {
        if (i)
            lw_entry_state_load(scribe->examples->state, scribe->examples->latest);
        varies |= widths[i] && shake_indices(scribe, leaf, seed, lw_mask(widths[i]));
        if (transcribe(scribe, leaf, script))
            break;
    }
    return varies;
}

/* Moves the addresses that have changed. False if anything else has. */
static bool revise(lw_scribe *scribe, lw_script *script)
{
    lw_playback *playback = &scribe->examples->playback;
    lw_playback_restart(playback);
    LW_EACH (input, scribe->inputs) {
        uint64_t value = lw_playback_value(playback, input->term);
        if (input->reference)
            script->references.items[input->reference - 1].address += value - input->value;
        else if (value != input->value)
            return false;
        input->value = value;
    }
    return true;
}

void lw_rewrite_script(lw_scribe *scribe, uint32_t leaf, uint64_t seed, lw_script *script)
{
    shake_indices(scribe, leaf, seed, UINT64_MAX);
    if (!scribe->is_revisable || !revise(scribe, script))
        lw_write_script(scribe, leaf, seed, script);
}

uint64_t lw_object_place(const lw_object *object, uint64_t seed)
{
    const unsigned address_bits = 46;
    uint64_t chosen = lw_hash_mix(seed, object->key) & lw_mask(address_bits) & -object->alignment;
    uint64_t kept = lw_mask(object->kept_bits);
    return (chosen & ~kept) | (object->start & kept);
}

void lw_script_shifts(const lw_script *script, uint64_t seed, uint64_t *shifts)
{
    for (uint32_t i = 0; i < script->objects.count; i++) {
        const lw_object *leader = &script->objects.items[leader_of(script, i)];
        shifts[i] = lw_object_place(leader, seed) - leader->start;
    }
}
