/* Asks for the place of an access's first byte, then of the first byte after that place, and on. */
#include "project/fields.h"

#include "support/hash.h"

enum {
    MOST_BYTES = 1 << 20 /* of one access that are cut up: IR can copy a whole array at once */
};

/* Extends a piece over the bit-fields that follow its own and start within `size` bytes. */
static void join_bit_fields(lw_piece *piece, uint32_t size)
{
    const lw_place *place = &piece->place;
    const lw_member *first = place->steps[place->depth - 1].member, *last = first;
    const lw_member *end = place->record->members + place->record->member_count;
    uint64_t start = first->bit_offset / 8 + place->skipped;
    while (last + 1 < end && last[1].bit_size && last[1].bit_offset > last->bit_offset &&
           last[1].bit_offset / 8 < start + size)
        last++;
    piece->bit_fields = (unsigned)(last - first) + 1;
    piece->size = (uint32_t)LW_MIN(size, (last->bit_offset + last->bit_size + 7) / 8 - start);
}

bool lw_next_piece(lw_places *places, const lw_linear *address, lw_term *object, uint32_t size,
                   lw_piece *piece)
{
    size = LW_MIN(size, MOST_BYTES);
    for (piece->start += piece->size; piece->start < size; piece->start++) {
        lw_linear rest = *address;
        rest.constant += piece->start;
        uint32_t left = size - piece->start;
        if (!lw_place_find(places, rest, object, left, &piece->place))
            continue;
        piece->size = (uint32_t)LW_MIN(left, piece->place.size - piece->place.skipped);
        piece->bit_fields = 0;
        if (piece->place.is_bit_field)
            join_bit_fields(piece, left);
        piece->size = LW_MAX(piece->size, 1);
        return true;
    }
    return false;
}

const lw_type *lw_place_type_at(lw_places *places, const lw_place *place, unsigned depth)
{
    const lw_type *type = place->global ? place->global->type : lw_type_of(places, place->pointer);
    for (unsigned i = 0; i < depth; i++)
        type = place->steps[i].member ? place->steps[i].member->type : type->target;
    return type;
}

const char *lw_place_steps_text(const lw_place *place, unsigned depth, lw_arena *arena)
{
    const char *text = "";
    for (const lw_place_step *step = place->steps + depth; step < place->steps + place->depth;
         step++) {
        if (!step->member)
            text = lw_arena_format(arena, "%s[]", text);
        else if (step->member->name)
            text = lw_arena_format(arena, "%s%s%s", text, *text ? "." : "", step->member->name);
    }
    return text;
}

lw_fields lw_fields_new(const lw_distillate *distillate, lw_names *names)
{
    lw_fields fields = {.places.distillate = distillate, .names = names};
    lw_places_type_variables(&fields.places);
    return fields;
}

void lw_fields_free(lw_fields *fields)
{
    free(fields->all.items);
    lw_places_free(&fields->places);
    lw_map_free(&fields->by_name);
    lw_map_free(&fields->by_event);
    lw_arena_free(&fields->arena);
}

const char *lw_field_text(const lw_field *field, lw_arena *arena)
{
    return field->name ? lw_arena_format(arena, "%s.%s", field->owner, field->name) : field->owner;
}

static const char *object_name(lw_fields *fields, const lw_access *access, lw_arena *scratch)
{
    const lw_distillate *distillate = fields->places.distillate;
    lw_linear address = lw_access_address(access, 0);
    const lw_global *global = lw_take_global(distillate, &address, access->object);
    if (global)
        return global->name;
    if (access->base == distillate->stack_pointer)
        return "stack";
    return lw_arena_format(scratch, "*%s", lw_name_base(fields->names, access->base));
}

static lw_field field_at(lw_fields *fields, const lw_access *access, const lw_place *place,
                         lw_arena *scratch)
{
    for (unsigned depth = 0; depth < place->depth; depth++) {
        if (!place->steps[depth].member)
            continue;
        const char *owner = lw_place_type_at(&fields->places, place, depth)->name;
        lw_field field = {owner ? owner : object_name(fields, access, scratch),
                          lw_place_steps_text(place, depth, scratch), 0, place->size};
        for (; depth < place->depth; depth++)
            if (place->steps[depth].member)
                field.offset += place->steps[depth].member->bit_offset / 8;
        return field;
    }
    return (lw_field){.owner = object_name(fields, access, scratch)};
}

static void add_field(lw_fields *fields, lw_field field, lw_arena *scratch, lw_node_list *numbers)
{
    const char *text = lw_field_text(&field, scratch);
    uint64_t *number = lw_map_at(&fields->by_name, lw_hash_bytes(text, strlen(text)));
    if (!*number) {
        field.owner = lw_arena_string(&fields->arena, field.owner);
        field.name = field.name ? lw_arena_string(&fields->arena, field.name) : NULL;
        LW_PUSH(fields->all, field);
        *number = fields->all.count;
    }
    LW_EACH (known, *numbers)
        if (*known == *number - 1)
            return;
    LW_PUSH(*numbers, (uint32_t)*number - 1);
}

static lw_field_list find_fields(lw_fields *fields, lw_event event)
{
    const lw_access *access = &fields->places.distillate->accesses.items[event.index];
    lw_linear address = lw_access_address(access, event.offset);
    lw_node_list numbers = {0};
    lw_arena scratch = {0};
    for (lw_piece piece = {0};
         lw_next_piece(&fields->places, &address, access->object, access->size, &piece);) {
        for (unsigned i = 0; i < LW_MAX(piece.bit_fields, 1); i++) {
            if (i)
                piece.place.steps[piece.place.depth - 1].member++;
            add_field(fields, field_at(fields, access, &piece.place, &scratch), &scratch, &numbers);
        }
    }
    if (!numbers.count)
        add_field(fields, (lw_field){.owner = object_name(fields, access, &scratch)}, &scratch,
                  &numbers);
    lw_field_list list = {
        lw_arena_copy(&fields->arena, numbers.items, numbers.count * sizeof *numbers.items),
        numbers.count};
    free(numbers.items);
    lw_arena_free(&scratch);
    return list;
}

lw_field_list lw_fields_of(lw_fields *fields, lw_event event)
{
    uint64_t *known =
        lw_map_at(&fields->by_event, lw_hash_mix(event.index, (uint64_t)event.offset));
    if (!*known) {
        lw_field_list list = find_fields(fields, event);
        *known = (uintptr_t)lw_arena_copy(&fields->arena, &list, sizeof list);
    }
    return *(const lw_field_list *)(uintptr_t)*known;
}
