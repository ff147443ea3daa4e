/* Each distinct access is cut into spots once, each node of the tree is summed up once, and a path
 * is the union of its nodes. */
#include "layout/survey.h"

#include "distillate/tour.h"
#include "distillate/trip.h"
#include "project/fields.h"
#include "project/lines.h"
#include "support/hash.h"
#include "support/search.h"

enum {
    OPEN_END = 1 << 16 /* the bytes among which an index without a bound finds a line */
};

/* A spot of one object, and what an access does there. */
typedef struct use {
    uint64_t object, choice;
    uint32_t spot;
    bool reads, writes;
    uint64_t pass; /* the latest in which it was listed */
} use;

typedef struct use_list {
    const uint32_t *items;
    size_t count;
} use_list;

typedef struct surveyor {
    const lw_mix *mix;
    const lw_shape *shape;
    lw_survey survey;
    lw_places places;
    lw_walk walk;
    lw_arrangement original;
    uint32_t *units; /* by member */
    LW_VECTOR(use) uses;
    lw_map fields, spots, footprints, by_use, by_event; /* numbers from 1, by hash */
    use_list *by_node;
    lw_node_list listed;
    uint64_t pass;
} surveyor;

/* Where a piece is, on the way down the steps to its place. */
typedef struct descent {
    uint64_t offset;    /* from the struct's start, with each unknown index at its least */
    uint64_t play;      /* how much further the unknown indices can take it */
    uint64_t open_play; /* the part of that which stands for no bound */
    uint64_t choice;
    bool sweeps;  /* a loop moves an index */
    bool is_last; /* nothing of the struct comes after it, so an array may go on past the end */
} descent;

static bool is_subject(const surveyor *surveyor, const lw_type *type)
{
    const lw_type *subject = surveyor->shape->type;
    return type == subject ||
           (type && type->name && type->size == subject->size &&
            type->member_count == subject->member_count && strcmp(type->name, subject->name) == 0);
}

static lw_term *index_of(surveyor *surveyor, const lw_place_step *step)
{
    lw_terms *terms = surveyor->mix->distillate->terms;
    lw_term *sum = lw_const(terms, step->index.constant, 64);
    for (const lw_summand *s = step->index.summands; s < step->index.summands + step->index.count;
         s++)
        sum = lw_add(terms, sum, lw_binary_const(terms, LW_OP_MUL, s->atom, s->coefficient));
    return sum;
}

static uint64_t object_of(surveyor *surveyor, const lw_place *place, unsigned depth)
{
    uint64_t hash = place->global ? (uintptr_t)place->global : place->pointer->hash;
    bool moves = !place->global && lw_has_loop_symbol(&surveyor->walk, place->pointer);
    for (const lw_place_step *step = place->steps; step < place->steps + depth; step++) {
        if (step->member) {
            hash = lw_hash_mix(hash, step->member->bit_offset);
        } else {
            lw_term *index = index_of(surveyor, step);
            hash = lw_hash_mix(hash, index->hash);
            moves |= lw_has_loop_symbol(&surveyor->walk, index);
        }
    }
    surveyor->survey.has_moving_objects |= moves;
    return hash;
}

static void enter_element(surveyor *surveyor, const lw_type *array, lw_term *index,
                          descent *descent)
{
    uint64_t stride = array->target->size;
    bool is_open = descent->is_last && lw_type_is_open_ended(array);
    uint64_t last = is_open ? OPEN_END / stride : LW_MAX(array->size / stride, 1) - 1;
    uint64_t least = lw_range_umin(index->range, 64), most = lw_range_umax(index->range, 64);
    if (least > last) {
        least = 0;
        most = last;
    }
    most = LW_MIN(most, last);
    descent->offset += least * stride;
    descent->play += (most - least) * stride;
    descent->open_play += is_open && most == last ? (most - least) * stride : 0;
    if (most > least)
        descent->choice = lw_hash_mix(descent->choice, index->hash);
    descent->sweeps |= !is_open && lw_has_loop_symbol(&surveyor->walk, index);
    descent->is_last = false;
}

static void enter_member(const lw_type *record, const lw_member *member, descent *descent)
{
    descent->offset += member->bit_offset / 8;
    descent->is_last &=
        record->kind == LW_TYPE_UNION || member == &record->members[record->member_count - 1];
}

static descent descend(surveyor *surveyor, const lw_place *place, unsigned depth)
{
    descent descent = {.offset = place->skipped, .is_last = true};
    for (; depth < place->depth; depth++) {
        const lw_place_step *step = &place->steps[depth];
        const lw_type *outer = lw_place_type_at(&surveyor->places, place, depth);
        if (step->member)
            enter_member(outer, step->member, &descent);
        else
            enter_element(surveyor, outer, index_of(surveyor, step), &descent);
    }
    return descent;
}

static const char *name_of(const lw_piece *piece, unsigned depth, lw_arena *arena)
{
    const char *name = lw_place_steps_text(&piece->place, depth, arena);
    const lw_member *first = piece->place.steps[piece->place.depth - 1].member;
    for (unsigned i = 1; i < piece->bit_fields; i++)
        name = lw_arena_format(arena, "%s, %s", name, first[i].name ? first[i].name : "?");
    return name;
}

static uint32_t field_number(surveyor *surveyor, lw_used_field field)
{
    lw_survey *survey = &surveyor->survey;
    uint64_t *number = lw_map_at(&surveyor->fields, lw_hash_bytes(field.name, strlen(field.name)));
    if (!*number) {
        field.name = lw_arena_string(&survey->arena, field.name);
        LW_PUSH(survey->fields, field);
        *number = survey->fields.count;
    }
    lw_extent *known = &survey->fields.items[*number - 1].extent, more = field.extent;
    uint64_t end = LW_MAX(known->offset + known->size, more.offset + more.size);
    known->offset = LW_MIN(known->offset, more.offset);
    known->size = end - known->offset;
    survey->fields.items[*number - 1].is_open_ended |= field.is_open_ended;
    return (uint32_t)*number - 1;
}

static uint32_t spot_of(surveyor *surveyor, const lw_piece *piece, unsigned depth,
                        const lw_instruction *instruction)
{
    const lw_place *place = &piece->place;
    const lw_member *members = lw_place_type_at(&surveyor->places, place, depth)->members;
    descent descent = descend(surveyor, place, depth);
    lw_spot spot = {.unit = surveyor->units[place->steps[depth].member - members],
                    .extent = {descent.offset, descent.play + piece->size}};
    lw_arena scratch = {0};
    lw_extent known = {spot.extent.offset, spot.extent.size - descent.open_play};
    spot.field =
        field_number(surveyor, (lw_used_field){name_of(piece, depth, &scratch), spot.unit, known,
                                               descent.open_play != 0, .first_use = instruction});
    lw_arena_free(&scratch);
    spot.extent.offset -= LW_MIN(spot.extent.offset, surveyor->original.extents[spot.unit].offset);
    if (descent.play && !descent.sweeps)
        spot.choice =
            lw_hash_mix(descent.choice + spot.unit, spot.extent.offset / LW_LINE_SIZE) | 1;

    uint64_t *number = lw_map_at(&surveyor->spots, lw_hash_bytes(&spot, sizeof spot));
    if (!*number) {
        LW_PUSH(surveyor->survey.spots, spot);
        *number = surveyor->survey.spots.count;
    }
    return (uint32_t)*number - 1;
}

static uint32_t use_number(surveyor *surveyor, uint64_t object, uint32_t spot, lw_access_kind kind)
{
    uint64_t *number =
        lw_map_at(&surveyor->by_use, lw_hash_mix(object, (uint64_t)spot << 8 | kind));
    if (!*number) {
        LW_PUSH(surveyor->uses,
                {object, surveyor->survey.spots.items[spot].choice, spot, kind != LW_ACCESS_WRITE,
                 kind == LW_ACCESS_WRITE || kind == LW_ACCESS_RMW, 0});
        *number = surveyor->uses.count;
    }
    return (uint32_t)*number - 1;
}

static use_list keep(surveyor *surveyor, const lw_node_list *list)
{
    return (use_list){
        lw_arena_copy(&surveyor->survey.arena, list->items, list->count * sizeof *list->items),
        list->count};
}

static bool has_bit_fields(surveyor *surveyor, const lw_access *access, const lw_linear *address)
{
    for (lw_piece piece = {0};
         access->size <= sizeof(uint64_t) &&
         lw_next_piece(&surveyor->places, address, access->object, access->size, &piece);)
        if (piece.bit_fields)
            return true;
    return false;
}

/* The word around a bit-field may have a part of a neighbour in it, which is not what is used. */
static use_list find_uses(surveyor *surveyor, lw_event event, const lw_instruction *instruction)
{
    const lw_access *access = &surveyor->mix->distillate->accesses.items[event.index];
    lw_linear address = lw_access_address(access, event.offset);
    bool is_word = has_bit_fields(surveyor, access, &address);
    lw_node_list found = {0};
    for (lw_piece piece = {0};
         lw_next_piece(&surveyor->places, &address, access->object, access->size, &piece);) {
        if (is_word && !piece.bit_fields && piece.size < piece.place.size)
            continue;
        for (unsigned depth = 0; depth < piece.place.depth; depth++)
            if (is_subject(surveyor, lw_place_type_at(&surveyor->places, &piece.place, depth)))
                LW_PUSH(found,
                        use_number(surveyor, object_of(surveyor, &piece.place, depth),
                                   spot_of(surveyor, &piece, depth, instruction), access->kind));
    }
    use_list uses = keep(surveyor, &found);
    free(found.items);
    return uses;
}

static void list_uses(surveyor *surveyor, use_list uses)
{
    LW_EACH (number, uses) {
        if (surveyor->uses.items[*number].pass != surveyor->pass)
            LW_PUSH(surveyor->listed, *number);
        surveyor->uses.items[*number].pass = surveyor->pass;
    }
}

static void begin_list(surveyor *surveyor)
{
    surveyor->pass++;
    surveyor->listed.count = 0;
}

static void survey_node(surveyor *surveyor, uint32_t node, const lw_instruction *latest)
{
    const lw_distillate *distillate = surveyor->mix->distillate;
    lw_tour tour = lw_tour_of_trace(distillate, distillate->nodes.items[node].trace);
    begin_list(surveyor);
    for (lw_event event; lw_tour_next(&tour, &event);) {
        if (event.kind == LW_EVENT_INSTRUCTION)
            latest = &distillate->instructions.items[event.index];
        if (event.kind != LW_EVENT_ACCESS)
            continue;
        uint64_t *known =
            lw_map_at(&surveyor->by_event, lw_hash_mix(event.index, (uint64_t)event.offset));
        if (!*known) {
            use_list uses = find_uses(surveyor, event, latest);
            *known = (uintptr_t)lw_arena_copy(&surveyor->survey.arena, &uses, sizeof uses);
        }
        list_uses(surveyor, *(const use_list *)(uintptr_t)*known);
    }
    surveyor->by_node[node] = keep(surveyor, &surveyor->listed);
}

static void survey_nodes(surveyor *surveyor)
{
    const lw_distillate *distillate = surveyor->mix->distillate;
    const lw_node *nodes = distillate->nodes.items;
    lw_progress *progress = lw_distillate_progress(distillate);
    bool *is_wanted = LW_NEW(bool, distillate->nodes.count);
    LW_EACH (share, surveyor->mix->paths)
        for (uint32_t node = share->leaf; !is_wanted[node]; node = nodes[node].parent)
            is_wanted[node] = true;
    for (uint32_t node = 0; node < distillate->nodes.count; node++)
        if (is_wanted[node])
            survey_node(surveyor, node, node ? progress[nodes[node].parent].latest : NULL);
    free(is_wanted);
    free(progress);
}

static int compare_uses(const void *first, const void *second, void *uses)
{
    const use *a = (use *)uses + *(const uint32_t *)first,
              *b = (use *)uses + *(const uint32_t *)second;
    if (a->object != b->object)
        return LW_COMPARE(a->object, b->object);
    return a->choice != b->choice ? LW_COMPARE(a->choice, b->choice) : LW_COMPARE(a->spot, b->spot);
}

static void note_path(lw_node_list *paths, double *weight, const lw_share *share)
{
    if (paths->count && LW_LAST(*paths) == share->number)
        return;
    LW_PUSH(*paths, share->number);
    *weight += share->weight;
}

static void add_footprint(surveyor *surveyor, const lw_node_list *spots, double weight)
{
    lw_survey *survey = &surveyor->survey;
    uint64_t *number = lw_map_at(&surveyor->footprints,
                                 lw_hash_bytes(spots->items, spots->count * sizeof *spots->items));
    if (!*number) {
        LW_PUSH(survey->footprints, {keep(surveyor, spots).items, spots->count, 0});
        *number = survey->footprints.count;
    }
    survey->footprints.items[*number - 1].weight += weight;
    LW_PUSH(survey->path_footprints, (uint32_t)*number - 1);
}

static void survey_path(surveyor *surveyor, const lw_share *share, lw_node_list *spots)
{
    lw_survey *survey = &surveyor->survey;
    lw_node_list *listed = &surveyor->listed;
    begin_list(surveyor);
    for (uint32_t node = share->leaf;; node = surveyor->mix->distillate->nodes.items[node].parent) {
        list_uses(surveyor, surveyor->by_node[node]);
        if (!node)
            break;
    }
    if (listed->count > 1)
        qsort_r(listed->items, listed->count, sizeof *listed->items, compare_uses,
                surveyor->uses.items);
    for (size_t i = 0; i < listed->count; i++) {
        const use *use = &surveyor->uses.items[listed->items[i]];
        lw_used_field *field = &survey->fields.items[survey->spots.items[use->spot].field];
        if (use->reads)
            note_path(&field->readers, &field->read_weight, share);
        if (use->writes)
            note_path(&field->writers, &field->write_weight, share);
        if (!spots->count || LW_LAST(*spots) != use->spot)
            LW_PUSH(*spots, use->spot);
        if (i + 1 == listed->count ||
            surveyor->uses.items[listed->items[i + 1]].object != use->object) {
            add_footprint(surveyor, spots, share->weight);
            spots->count = 0;
        }
    }
}

static void surveyor_free(surveyor *surveyor)
{
    lw_map *maps[] = {&surveyor->fields, &surveyor->spots, &surveyor->footprints, &surveyor->by_use,
                      &surveyor->by_event};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
    lw_places_free(&surveyor->places);
    lw_walk_free(&surveyor->walk);
    lw_arrangement_free(&surveyor->original);
    free(surveyor->units);
    free(surveyor->uses.items);
    free(surveyor->by_node);
    free(surveyor->listed.items);
}

lw_survey lw_survey_of(const lw_mix *mix, const lw_shape *shape)
{
    surveyor surveyor = {mix,
                         shape,
                         .places.distillate = mix->distillate,
                         .original = lw_arrangement_new(shape),
                         .units = LW_NEW(uint32_t, shape->type->member_count),
                         .by_node = LW_NEW(use_list, mix->distillate->nodes.count)};
    lw_places_type_variables(&surveyor.places);
    for (uint32_t unit = 0, member = 0; unit < shape->units.count; unit++)
        for (size_t i = 0; i < shape->units.items[unit].member_count; i++)
            surveyor.units[member++] = unit;
    survey_nodes(&surveyor);

    lw_survey *survey = &surveyor.survey;
    lw_node_list spots = {0};
    survey->path_starts = LW_ARENA_NEW(&survey->arena, size_t, mix->paths.count + 1);
    for (size_t i = 0; i < mix->paths.count; i++) {
        survey_path(&surveyor, &mix->paths.items[i], &spots);
        survey->path_starts[i + 1] = survey->path_footprints.count;
    }
    free(spots.items);
    surveyor_free(&surveyor);
    return surveyor.survey;
}

void lw_survey_free(lw_survey *survey)
{
    LW_EACH (field, survey->fields) {
        free(field->readers.items);
        free(field->writers.items);
    }
    free(survey->fields.items);
    free(survey->spots.items);
    free(survey->footprints.items);
    free(survey->path_footprints.items);
    lw_arena_free(&survey->arena);
}
