/* Names the bits that a call reads so that another build can find them: by the object, then by the
 * members and indices that lead to them. An object is known by its name if it is a global, and
 * otherwise by its address, which is carried over with the pointer to it. */
#include "diff/build.h"

#include "support/bits.h"
#include "support/hash.h"

/* Bits of a read that are in one word of one field. */
typedef struct part {
    uint64_t key;
    uint8_t in_word, in_read, width;
} part;

typedef LW_VECTOR(part) part_list;

static uint64_t hash_of(uint64_t hash, const char *name)
{
    return name ? lw_hash_mix(hash, lw_hash_bytes(name, strlen(name))) : hash;
}

/* Each unknown's value in the first witness that has one. */
static void note_usual_values(lw_build *build, const lw_mix *mix)
{
    lw_binding_list room = {0};
    LW_EACH (share, mix->paths) {
        lw_witness witness =
            lw_witness_expand(mix->distillate->nodes.items[share->leaf].witness, &room);
        for (const lw_binding *next = witness.bindings; witness.count--; next++)
            if (!lw_map_get(&build->usual, next->unknown->id))
                lw_map_put_pointer(&build->usual, next->unknown->id,
                                   lw_arena_copy(&build->arena, next, sizeof *next));
    }
    free(room.items);
}

lw_build lw_build_new(const lw_mix *mix, lw_names *names, uint64_t trips)
{
    const lw_distillate *distillate = mix->distillate;
    lw_build build = {mix, lw_examples_new(mix, trips), lw_fields_new(distillate, names),
                      .leads_to_path = LW_NEW(bool, distillate->nodes.count),
                      .playback.distillate = distillate};
    for (size_t i = distillate->nodes.count; i-- > 0;) {
        const lw_node *node = &distillate->nodes.items[i];
        build.leads_to_path[i] |= lw_node_is_path(node);
        build.leads_to_path[node->parent] |= build.leads_to_path[i];
    }
    note_usual_values(&build, mix);
    LW_EACH (global, distillate->globals)
        lw_map_put_pointer(&build.globals, hash_of(0, global->name), global);
    return build;
}

void lw_build_free(lw_build *build)
{
    lw_examples_free(&build->examples);
    lw_fields_free(&build->fields);
    free(build->leads_to_path);
    lw_map_free(&build->usual);
    lw_map_free(&build->globals);
    lw_map_free(&build->parts);
    lw_playback_free(&build->playback);
    lw_arena_free(&build->arena);
}

static uint64_t usual_value(const lw_build *build, lw_term *unknown)
{
    const lw_binding *binding = lw_map_get_pointer(&build->usual, unknown->id);
    return binding ? binding->value : lw_range_fit(unknown->range, 0, unknown->width);
}

/* A build that follows has its regions where its layout puts them. */
static uint64_t translate(lw_build *build, uint64_t value)
{
    lw_entry_state *state = build->examples.state;
    uint32_t region;
    if (!lw_entry_state_locate(state, value, &region))
        return value;
    uint64_t offset = value - lw_entry_state_region(state, region);
    const lw_global *global = lw_distillate_global(state->distillate, region, offset);
    const lw_global *same =
        global ? lw_map_get_pointer(&build->other->globals, hash_of(0, global->name)) : NULL;
    if (!same)
        return value;
    return build->other->examples.state->layout[same->region] + same->offset + offset -
           global->offset;
}

static uint64_t key_of_place(const lw_place *place)
{
    uint64_t key = 0;
    for (const lw_place_step *step = place->steps; step < place->steps + place->depth; step++)
        key = step->member ? hash_of(key, step->member->name)
                           : lw_hash_mix(key, step->index.constant);
    return key;
}

static void add_bit_fields(part_list *parts, lw_piece *piece, unsigned read_width)
{
    const lw_member **member = &piece->place.steps[piece->place.depth - 1].member;
    int64_t origin =
        (int64_t)(8 * ((*member)->bit_offset / 8 + piece->place.skipped - piece->start));
    for (unsigned i = 0; i < piece->bit_fields; i++, ++*member) {
        int64_t start = (int64_t)(*member)->bit_offset - origin, first = LW_MAX(start, 0);
        int64_t end = LW_MIN(start + LW_MIN((*member)->bit_size, 64), read_width);
        if (first < end)
            LW_PUSH(*parts, {key_of_place(&piece->place), (uint8_t)(first - start), (uint8_t)first,
                             (uint8_t)(end - first)});
    }
}

static void add_bytes(part_list *parts, uint64_t key, uint64_t offset, uint32_t start,
                      uint32_t size)
{
    for (uint32_t some; size; size -= some, start += some, offset += some) {
        some = (uint32_t)LW_MIN(size, 8 - offset % 8);
        LW_PUSH(*parts, {lw_hash_mix(key, offset / 8), (uint8_t)(offset % 8 * 8),
                         (uint8_t)(8 * start), (uint8_t)(8 * some)});
    }
}

static part_list find_parts(lw_build *build, lw_term *read, uint64_t offset)
{
    lw_term *object = read->operands[1];
    lw_linear address = lw_linear_of(object);
    address.constant += offset;
    part_list parts = {0};
    for (lw_piece piece = {0};
         lw_next_piece(&build->fields.places, &address, object, read->width / 8, &piece);) {
        if (piece.bit_fields)
            add_bit_fields(&parts, &piece, read->width);
        else
            add_bytes(&parts, key_of_place(&piece.place), piece.place.skipped, piece.start,
                      piece.size);
    }
    if (!parts.count)
        add_bytes(&parts, 0, offset, 0, read->width / 8);
    return parts;
}

/* The parts of a read that the playback has just reached, and the key of its object. */
static const part_list *parts_of(lw_build *build, lw_term *read, uint64_t address, uint64_t *object)
{
    *object = build->playback.evaluator.values.items[read->operands[1]->id];
    uint64_t offset = address - *object,
             *known = lw_map_at(&build->parts, lw_hash_mix(read->id, offset));
    if (!*known) {
        part_list parts = find_parts(build, read, offset), kept = parts;
        kept.items = lw_arena_copy(&build->arena, parts.items, parts.count * sizeof *parts.items);
        *known = (uintptr_t)lw_arena_copy(&build->arena, &kept, sizeof kept);
        free(parts.items);
    }
    return (const part_list *)(uintptr_t)*known;
}

static void note(lw_notes *notes, uint64_t key, uint64_t bits, uint64_t mask)
{
    *lw_map_at(&notes->values, key) |= bits & mask & ~lw_map_get(&notes->masks, key);
    *lw_map_at(&notes->masks, key) |= mask;
}

enum {
    SYMBOL_KEYS = 3
};

/* The best first: a parameter may have moved, or have been renamed. */
static void keys_of_symbol(const lw_symbol *symbol, uint64_t keys[SYMBOL_KEYS])
{
    keys[1] = hash_of(symbol->kind, symbol->name);
    keys[0] = lw_hash_mix(keys[1], symbol->index);
    keys[2] = symbol->kind == LW_SYMBOL_INPUT ? lw_hash_mix(symbol->kind, symbol->index) : keys[0];
}

static uint64_t lead(void *context, lw_term *unknown, uint64_t address)
{
    lw_build *build = context;
    uint64_t value = lw_entry_state_value(build->examples.state, unknown, address), object;
    uint64_t carried = unknown->width == 64 ? translate(build, value) : value;
    if (unknown->op == LW_OP_SYMBOL) {
        uint64_t keys[SYMBOL_KEYS];
        keys_of_symbol(unknown->symbol, keys);
        for (size_t i = 0; i < SYMBOL_KEYS; i++)
            note(build->notes, keys[i], carried, UINT64_MAX);
        return value;
    }
    const part_list *parts = parts_of(build, unknown, address, &object);
    object = translate(build, object);
    LW_EACH (part, *parts)
        note(build->notes, lw_hash_mix(object, part->key),
             carried >> part->in_read << part->in_word, lw_mask(part->width) << part->in_word);
    return value;
}

static uint64_t follow_symbol(const lw_build *build, lw_term *unknown)
{
    if (unknown->symbol->kind == LW_SYMBOL_REGION)
        return build->examples.state->layout[unknown->symbol->index];
    uint64_t keys[SYMBOL_KEYS];
    keys_of_symbol(unknown->symbol, keys);
    for (size_t i = 0; i < SYMBOL_KEYS; i++)
        if (lw_map_get(&build->notes->masks, keys[i]))
            return lw_map_get(&build->notes->values, keys[i]);
    return usual_value(build, unknown);
}

static uint64_t follow(void *context, lw_term *unknown, uint64_t address)
{
    lw_build *build = context;
    if (unknown->op == LW_OP_SYMBOL)
        return follow_symbol(build, unknown);
    /* A loop that read its usual values on every trip might never end. */
    bool moves = build->examples.state->uses[unknown->id].roles & LW_ROLE_MOVES;
    uint64_t value = moves ? 0 : usual_value(build, unknown), object;
    const part_list *parts = parts_of(build, unknown, address, &object);
    LW_EACH (part, *parts) {
        uint64_t key = lw_hash_mix(object, part->key);
        uint64_t mask =
            (lw_map_get(&build->notes->masks, key) >> part->in_word & lw_mask(part->width))
            << part->in_read;
        value = (value & ~mask) |
                (lw_map_get(&build->notes->values, key) >> part->in_word << part->in_read & mask);
    }
    return value;
}

void lw_build_lead(lw_build *build)
{
    lw_map_clear(&build->notes->values);
    lw_map_clear(&build->notes->masks);
    build->playback.unknown = lead;
    build->playback.context = build;
    lw_playback_restart(&build->playback);
}

void lw_build_follow(lw_build *build)
{
    build->playback.unknown = follow;
    build->playback.context = build;
    lw_playback_restart(&build->playback);
}
