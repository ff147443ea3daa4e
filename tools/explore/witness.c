/* What is done with the witness of a finished path: checking that it tells of every trip of the
 * repeats, adding what it lacks for that, and moving it to another space. */
#include "distillate/proviso.h"
#include "explore/explore.h"
#include "explore/follow/steer.h"
#include "explore/loops/instance.h"
#include "explore/loops/placer.h"
#include "explore/loops/unroll.h"

/* A witness as a state. It does not move. */
typedef struct reading {
    lw_evaluator evaluator;
    lw_binding_list bindings;
    lw_map places;         /* by id: 1 + the index of its binding */
    const lw_state *state; /* optional: where to find what the witness lacks */
    lw_proviso proviso;
    bool is_whole;
} reading;

static void bind(reading *reading, lw_binding binding)
{
    LW_PUSH(reading->bindings, binding);
    *lw_map_at(&reading->places, binding.unknown->id) = reading->bindings.count;
}

static uint64_t value_of_unknown(void *context, lw_term *unknown, uint64_t address)
{
    reading *reading = context;
    uint64_t place = lw_map_get(&reading->places, unknown->id), value = 0;
    if (place)
        return reading->bindings.items[place - 1].value;
    if (reading->state && lw_state_value(reading->state, unknown, address, &value))
        bind(reading, (lw_binding){unknown, value});
    else
        reading->is_whole = false;
    return value;
}

static void open_reading(reading *reading, const lw_stored_witness *stored, const lw_state *state)
{
    *reading = (struct reading){.evaluator = {.unknown = value_of_unknown, .context = reading},
                                .state = state,
                                .is_whole = true};
    lw_binding_list room = {0};
    lw_witness witness = lw_witness_expand(stored, &room);
    for (size_t i = 0; i < witness.count; i++)
        bind(reading, witness.bindings[i]);
    free(room.items);
}

static void close_reading(reading *reading)
{
    lw_evaluator_free(&reading->evaluator);
    free(reading->bindings.items);
    lw_map_free(&reading->places);
    lw_proviso_free(&reading->proviso);
}

static void check_condition(lw_unroller *unroller, lw_term *condition)
{
    reading *reading = unroller->context;
    if (!lw_evaluate(&reading->evaluator, condition))
        reading->is_whole = false;
}

static void check_event(lw_unroller *unroller, lw_event event)
{
    reading *reading = unroller->context;
    if (event.kind == LW_EVENT_ALIAS) {
        lw_proviso_alias(&reading->proviso, &unroller->distillate->aliases.items[event.index]);
        return;
    }
    const lw_access *access = &unroller->distillate->accesses.items[event.index];
    lw_term *part = lw_substitute(&unroller->substitution, access->part);
    uint64_t address = (part ? lw_evaluate(&reading->evaluator, part) : 0) + (uint64_t)event.offset;
    if (!lw_proviso_access(&reading->proviso, access, address, unroller->repeat, unroller->trip))
        reading->is_whole = false;
}

/* Whether the state takes the path, in at most `*trips` trips. Takes off those that it made. */
static bool takes_path(reading *reading, const lw_distillate *distillate, uint32_t leaf,
                       uint64_t *trips)
{
    lw_unroller unroller = {distillate,      &reading->evaluator, *trips,
                            check_condition, check_event,         .context = reading};
    bool is_done = lw_unroll(&unroller, leaf);
    *trips = unroller.most_trips;
    return is_done && reading->is_whole;
}

void lw_witness_complete(lw_distillate *distillate, uint32_t leaf, const lw_state *state,
                         uint64_t *trips)
{
    lw_node *node = &distillate->nodes.items[leaf];
    reading reading;
    open_reading(&reading, node->witness, state);
    if (takes_path(&reading, distillate, leaf, trips))
        node->witness =
            lw_witness_store(&distillate->arena, reading.bindings.items, reading.bindings.count);
    close_reading(&reading);
}

bool lw_witness_is_whole(const lw_distillate *distillate, uint32_t leaf, uint64_t *trips)
{
    reading reading;
    open_reading(&reading, distillate->nodes.items[leaf].witness, NULL);
    uint64_t left = LW_MOST_INSTANCE_TRIPS;
    bool is_whole = takes_path(&reading, distillate, leaf, &left);
    close_reading(&reading);
    *trips = LW_MOST_INSTANCE_TRIPS - left;
    return is_whole;
}

static void add_condition(lw_unroller *unroller, lw_term *condition)
{
    lw_path_add(((lw_placer *)unroller->context)->space.path, condition);
}

static void place_event(lw_unroller *unroller, lw_event event)
{
    lw_placer *placer = unroller->context;
    const lw_distillate *distillate = unroller->distillate;
    if (event.kind == LW_EVENT_ALIAS) {
        lw_placer_alias(placer, &distillate->aliases.items[event.index]);
    } else if (placer->is_possible) {
        lw_access access = distillate->accesses.items[event.index];
        if (unroller->substitution.values.count)
            access = lw_access_on_trip(&unroller->substitution, access, &event.offset);
        lw_placer_touch(placer, &access, event.offset);
    }
}

/* What the witness says in the symbols of loops, it also says without them. */
static void add_unknowns(lw_placer *placer, const lw_distillate *distillate, const reading *first)
{
    lw_walk walk = {0};
    LW_EACH (binding, first->bindings)
        if (!distillate->repeats.count || !lw_has_loop_symbol(&walk, binding->unknown))
            lw_path_value(placer->space.path, binding->unknown);
    lw_walk_free(&walk);
}

/* All the conditions come first, so that no pointee is moved to where a later one forbids. */
static void place_path(lw_placer *placer, const lw_distillate *distillate, uint32_t leaf)
{
    reading first;
    open_reading(&first, distillate->nodes.items[leaf].witness, NULL);
    add_unknowns(placer, distillate, &first);
    lw_unroller conditions = {distillate, &first.evaluator, LW_MOST_INSTANCE_TRIPS,
                              .context = placer};
    lw_unroller events = conditions;
    conditions.on_condition = add_condition;
    events.on_event = place_event;
    lw_unroll(&conditions, leaf);
    lw_placer_solve(placer);
    lw_unroll(&events, leaf);
    close_reading(&first);
}

bool lw_witness_move(lw_distillate *distillate, lw_program *program, uint32_t leaf,
                     unsigned placement, lw_arena *arena, lw_witness *moved)
{
    lw_placer placer;
    lw_library library;
    lw_library_open(&library, program);
    lw_placer_open(&placer, &library, distillate->terms, placement,
                   distillate->nodes.items[leaf].witness);
    place_path(&placer, distillate, leaf);
    bool found = lw_placer_finish(&placer, arena, moved);
    lw_placer_close(&placer);
    lw_library_close(&library);
    return found;
}
