/* The change that parts the threads. Going through a line by address, each place where it passes
 * from some threads to others is a border, and the first step in which the fields on its two sides
 * differ says what to align. */
#include "sharing/line.h"

typedef struct advice {
    lw_name_set sentences, members, variables;
    const lw_type *record; /* that has those members */
    lw_name_set blocks;    /* whose allocation must be aligned too */
    bool is_by_turns;
    lw_arena *arena;
} advice;

static const char *type_name(const lw_type *type)
{
    return type && type->name ? type->name : "the struct";
}

/* Empties `names`. */
static void add_sentence(advice *given, const char *start, lw_name_set *names, const char *end)
{
    if (names->count)
        lw_add_name(&given->sentences,
                    lw_arena_format(given->arena, "%s%s%s", start,
                                    lw_list_names(names, names->count, given->arena), end),
                    given->arena);
    free((void *)names->items);
    *names = (lw_name_set){0};
}

static void end_record(advice *given)
{
    add_sentence(
        given,
        lw_arena_format(given->arena, "In %s, put alignas(128) on ", type_name(given->record)),
        &given->members, ".");
}

static void align_allocation(advice *given, const lw_run_object *object)
{
    if (object->storage != LW_STORAGE_HEAP || object->alignment >= LW_SAFE_DISTANCE)
        return;
    if (object->source)
        lw_add_name(&given->blocks, object->source, given->arena);
    else
        lw_add_name(&given->sentences, "Allocate with aligned_alloc(128, size rounded up to 128).",
                    given->arena);
}

/* Samples show only what a pointer points at, which may be an element or a block of its own. */
static void part_records(advice *given, const lw_run_object *object)
{
    lw_add_name(&given->sentences,
                lw_arena_format(given->arena,
                                "Put alignas(128) on the first member of %s, so that each has "
                                "lines of its own.",
                                type_name(object->element)),
                given->arena);
    align_allocation(given, object);
}

static void part_objects(advice *given, const lw_run_object *object)
{
    if (object->variable)
        lw_add_name(&given->variables, object->variable, given->arena);
    else if (object->storage == LW_STORAGE_HEAP && object->source)
        align_allocation(given, object);
    else if (object->element && object->element->member_count)
        part_records(given, object);
    else
        lw_add_name(&given->sentences, "Keep each thread's data 128 bytes from the others'.",
                    given->arena);
}

static void part_elements(advice *given, const lw_field_use *touch, unsigned depth)
{
    const lw_type *element = touch->field.steps[depth].inner;
    lw_field_path array = touch->field;
    array.depth = depth;
    const char *name = depth || touch->object.variable
                           ? lw_field_place(&touch->object, &array, given->arena)
                           : "the array";
    bool is_record = element && element->member_count && depth + 1 < touch->field.depth;
    lw_add_name(&given->sentences,
                is_record
                    ? lw_arena_format(given->arena,
                                      "Put alignas(128) on the first member of %s, so that each "
                                      "element has lines of its own.",
                                      type_name(element))
                    : lw_arena_format(given->arena,
                                      "Work in a local variable and store to %s once, or wrap each "
                                      "element in a struct with alignas(128).",
                                      name),
                given->arena);
    given->is_by_turns = true;
    if (is_record)
        align_allocation(given, &touch->object);
}

static void part(advice *given, const lw_field_use *before, const lw_field_use *after)
{
    if (before->object.start != after->object.start || !after->object.start) {
        part_objects(given, &before->object);
        part_objects(given, &after->object);
        return;
    }
    for (unsigned depth = 0; depth < LW_MIN(before->field.depth, after->field.depth); depth++) {
        const lw_field_step *a = &before->field.steps[depth], *b = &after->field.steps[depth];
        if (a->member == b->member && a->index == b->index)
            continue;
        if (!b->member) {
            part_elements(given, after, depth);
        } else {
            if (given->record != b->outer)
                end_record(given);
            given->record = b->outer;
            lw_add_name(&given->members, b->member->name, given->arena);
            align_allocation(given, &after->object);
        }
        return;
    }
}

/* The same for two fields that the same threads use, and that all of them only read. */
static uint64_t owners_of(const lw_field_use *first, const lw_field_use *end)
{
    uint64_t threads = 0;
    bool is_written = false;
    for (const lw_field_use *touch = first; touch < end; touch++) {
        threads |= UINT64_C(1) << touch->party->counts.thread % 64;
        is_written |= touch->party->counts.writes;
    }
    return is_written || !(threads & (threads - 1)) ? threads : 0;
}

static void find_borders(advice *given, const lw_contention *contention)
{
    const lw_field_use *touches = contention->touches.items, *before = NULL;
    uint64_t owners_before = 0;
    for (size_t first = 0, next = 0; first < contention->touches.count; first = next) {
        while (next < contention->touches.count && touches[next].address == touches[first].address)
            next++;
        uint64_t owners = owners_of(&touches[first], &touches[next]);
        if (before && owners != owners_before)
            part(given, before, &touches[first]);
        before = &touches[first];
        owners_before = owners;
    }
}

const char *lw_suggest_fix(const lw_contention *contention, bool *is_by_turns, lw_arena *arena)
{
    *is_by_turns = false;
    if (contention->kind == LW_SHARING_TRUE)
        return "Padding will not help. Give each thread a copy, and combine the copies less often.";
    advice given = {.arena = arena};
    find_borders(&given, contention);
    end_record(&given);
    add_sentence(&given, "Put alignas(128) on each of ", &given.variables, ".");
    add_sentence(&given, "Allocate with aligned_alloc(128, size rounded up to 128) at ",
                 &given.blocks, ".");
    const char *text = given.sentences.count
                           ? given.sentences.items[0]
                           : "Keep each thread's data 128 bytes from the others'.";
    for (size_t i = 1; i < given.sentences.count; i++)
        text = lw_arena_format(arena, "%s %s", text, given.sentences.items[i]);
    free((void *)given.sentences.items);
    *is_by_turns = given.is_by_turns;
    return text;
}
