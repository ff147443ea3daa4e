/* Tries an instance of the loops, the leaf's witness, and the solver, and plays each to check it.
 */
#include "project/example.h"

#include "distillate/trip.h"
#include "explore/loops/instance.h"

lw_examples lw_examples_new(const lw_mix *mix, uint64_t trips)
{
    lw_entry_state *state = lw_entry_state_new(mix->distillate);
    lw_examples examples = {
        .state = state,
        .playback = {.distillate = mix->distillate,
                     .unknown = lw_entry_state_value,
                     .context = state},
        .trips = trips ? trips : LW_USUAL_TRIPS,
        .keeps_trips = !trips && mix->distillate->coverage != LW_COVERAGE_EXHAUSTIVE,
        .progress = lw_distillate_progress(mix->distillate),
    };
    size_t looping = 0;
    LW_EACH (share, mix->paths)
        looping += examples.progress[share->leaf].repeats != 0;
    examples.plans_trips = trips || looping <= LW_MOST_PLANNED_PATHS;
    return examples;
}

void lw_examples_free(lw_examples *examples)
{
    lw_entry_state_free(examples->state);
    lw_playback_free(&examples->playback);
    free(examples->progress);
    free(examples->room.items);
    if (examples->query)
        lw_query_free(examples->query);
    lw_arena_free(&examples->arena);
}

bool lw_playback_is_valid(lw_playback *playback, lw_event event)
{
    return event.kind != LW_EVENT_ASSUME ||
           lw_playback_value(playback,
                             playback->distillate->preconditions.items[event.index].condition);
}

/* Whether the running repeat is sure to go on for that many events: nothing that it tests ever
 * changes, or it is counted and has that far to go. */
static bool will_outlast(lw_playback *playback, uint64_t events)
{
    const lw_repeat *repeat = playback->repeat;
    if (!repeat)
        return false;
    if (repeat->bound && lw_is_value(repeat->exhausted, 1) && repeat->lap_count == 1) {
        uint64_t each = lw_trace_count(repeat->laps->trace, LW_EVENT_INSTRUCTION) +
                        lw_trace_count(repeat->laps->trace, LW_EVENT_ACCESS);
        if (each && lw_playback_value(playback, repeat->bound) > playback->trip + 1 + events / each)
            return true;
    }
    lw_walk walk = {0};
    bool moves =
        lw_repeat_moves(repeat, &walk, lw_repeat_goes_on(playback->distillate->terms, repeat));
    lw_walk_free(&walk);
    return !moves;
}

/* `left` is how many more events the call may have. */
static bool is_too_long(lw_playback *playback, uint64_t left)
{
    const uint64_t interval = 1 << 16;
    return left % interval == 0 && (!left || will_outlast(playback, left));
}

bool lw_call_ends(lw_playback *playback)
{
    bool ends = true;
    lw_event event;
    lw_playback_restart(playback);
    for (uint64_t left = LW_MOST_CALL_EVENTS; ends && lw_playback_next(playback, &event);)
        ends = !is_too_long(playback, --left);
    lw_playback_restart(playback);
    return ends;
}

static bool takes_path(lw_examples *examples, lw_witness witness, uint32_t leaf)
{
    lw_playback *playback = &examples->playback;
    lw_entry_state_load(examples->state, examples->latest = witness);
    lw_playback_restart(playback);
    lw_event event;
    for (uint64_t left = LW_MOST_CALL_EVENTS; lw_playback_next(playback, &event);)
        if (is_too_long(playback, --left) || !lw_playback_is_valid(playback, event))
            return false;
    return playback->node == leaf;
}

/* As much of the program as an instance needs: where its regions and globals are. */
typedef struct stand_in {
    lw_program program;
    const lw_distillate *distillate;
} stand_in;

static const lw_global *global_at(lw_program *program, lw_location location)
{
    return lw_distillate_global(((stand_in *)program)->distillate, lw_location_region(location),
                                lw_location_offset(location));
}

static void take_trips_of_run(const lw_distillate *distillate, uint32_t leaf, lw_witness witness,
                              uint64_t *trips)
{
    lw_passage_list passages = {0};
    lw_distillate_passages(distillate, leaf, &passages);
    for (size_t i = 0; i < passages.count; i++)
        for (size_t j = 0; j < witness.count; j++)
            if (witness.bindings[j].unknown == passages.items[i].repeat->counter)
                trips[i] = witness.bindings[j].value;
    free(passages.items);
}

static bool instantiate(lw_examples *examples, uint32_t leaf, uint64_t wish)
{
    const lw_distillate *distillate = examples->state->distillate;
    size_t count = examples->progress[leaf].repeats;
    uint64_t *trips = LW_ARENA_NEW(&examples->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        trips[i] = wish;
    if (count && wish && examples->keeps_trips)
        take_trips_of_run(distillate, leaf, examples->own, trips);
    static const lw_program_methods methods = {.global_at = global_at};
    stand_in stand_in = {
        {&methods, .regions = {distillate->regions.items, distillate->regions.count, 0}},
        distillate};
    lw_witness witness;
    return count && lw_plan_trips(distillate, leaf, trips) &&
           lw_instantiate(distillate, &stand_in.program,
                          &(lw_instance_request){.leaf = leaf, .trips = trips}, &examples->arena,
                          &witness) &&
           takes_path(examples, witness, leaf);
}

static lw_term_list conditions_with_pins(const lw_entry_state *state, uint32_t leaf)
{
    lw_term_list conditions = {0};
    lw_passage_list passages = {0};
    LW_EACH (pin, state->pinned)
        LW_PUSH(conditions,
                lw_binary_const(state->distillate->terms, LW_OP_EQ, pin->unknown, pin->value));
    lw_distillate_conditions(state->distillate, leaf, &conditions);
    if (state->distillate->repeats.count)
        lw_distillate_passages(state->distillate, leaf, &passages);
    LW_EACH (passage, passages)
        lw_repeat_conclusions(state->distillate, passage->repeat, LW_EXACT_TRIPS, &conditions);
    free(passages.items);
    return conditions;
}

/* Moves the witness's other values to suit the pins. */
static lw_verdict solve(lw_examples *examples, uint32_t leaf)
{
    const lw_distillate *distillate = examples->state->distillate;
    lw_witness witness = examples->own;
    if (!examples->query)
        examples->query = lw_query_new(distillate->terms, LW_INSTANCE_SECONDS);
    lw_binding *bindings =
        lw_arena_copy(&examples->arena, witness.bindings, witness.count * sizeof *bindings);
    for (size_t i = 0; i < witness.count; i++)
        lw_query_set(examples->query, bindings[i].unknown, bindings[i].value);
    lw_term_list conditions = conditions_with_pins(examples->state, leaf);
    lw_verdict verdict = lw_query_solve(examples->query, conditions.items, conditions.count);
    free((void *)conditions.items);
    if (verdict != LW_SATISFIABLE)
        return verdict;
    for (size_t i = 0; i < witness.count; i++)
        bindings[i].value = lw_query_get(examples->query, bindings[i].unknown);
    return takes_path(examples, (lw_witness){bindings, witness.count, 0}, leaf) ? verdict
                                                                                : LW_UNDECIDED;
}

/* Whether a branch that depends on one pin alone goes another way, which needs no solver. */
static bool pins_turn_away(lw_examples *examples, uint32_t leaf)
{
    const lw_entry_state *state = examples->state;
    const lw_node *nodes = state->distillate->nodes.items;
    lw_entry_state_load(examples->state, (lw_witness){0});
    lw_playback_restart(&examples->playback);
    for (uint32_t node = leaf; node; node = nodes[node].parent) {
        const lw_node *fork = &nodes[nodes[node].parent];
        lw_term *unknown = state->uses[fork->condition->id].unknown;
        if (unknown && lw_map_get(&state->pins, unknown->id) &&
            fork->children[lw_playback_value(&examples->playback, fork->condition)] != node)
            return true;
    }
    return false;
}

lw_verdict lw_find_example(lw_examples *examples, uint32_t leaf)
{
    const lw_node *node = &examples->state->distillate->nodes.items[leaf];
    bool has_pins = examples->state->pinned.count;
    lw_arena_free(&examples->arena);
    examples->own = lw_witness_expand(node->witness, &examples->room);
    if (node->witness && !has_pins && !examples->progress[leaf].repeats) {
        lw_entry_state_load(examples->state, examples->latest = examples->own);
        return LW_SATISFIABLE;
    }
    if (has_pins && pins_turn_away(examples, leaf))
        return LW_UNSATISFIABLE;
    if ((examples->plans_trips && instantiate(examples, leaf, examples->trips)) ||
        takes_path(examples, examples->own, leaf))
        return LW_SATISFIABLE;
    lw_verdict verdict = has_pins ? solve(examples, leaf) : LW_UNDECIDED;
    return verdict == LW_UNDECIDED && instantiate(examples, leaf, 0) ? LW_SATISFIABLE : verdict;
}
