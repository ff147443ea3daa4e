/* Between trips only the terms that have the loop's symbols in them are forgotten, so a trip costs
 * what its lap does, however much went before. */
#include "distillate/playback.h"

static uint64_t value_of_unknown(void *context, lw_term *term, uint64_t address)
{
    const lw_playback *playback = context;
    return lw_is_loop_symbol(term) ? lw_map_get(&playback->symbols, term->id)
                                   : playback->unknown(playback->context, term, address);
}

void lw_playback_restart(lw_playback *playback)
{
    playback->evaluator.unknown = value_of_unknown;
    playback->evaluator.context = playback;
    playback->repeat = NULL;
    lw_evaluator_restart(&playback->evaluator);
    lw_map_clear(&playback->symbols);
    lw_map_clear(&playback->is_moving);
    playback->moving.count = 0;
    lw_playback_enter(playback, 0);
}

static bool moves(const lw_playback *playback, lw_term *term)
{
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        if (lw_map_get(&playback->is_moving, term->operands[i]->id))
            return true;
    return lw_is_loop_symbol(term);
}

uint64_t lw_playback_value(lw_playback *playback, lw_term *term)
{
    uint64_t value = lw_evaluate(&playback->evaluator, term);
    if (!playback->repeat)
        return value;
    LW_EACH (computed, playback->evaluator.walk.order) {
        if (moves(playback, *computed)) {
            LW_PUSH(playback->moving, *computed);
            *lw_map_at(&playback->is_moving, (*computed)->id) = true;
        }
    }
    return value;
}

/* Sets the symbols for the trip after a lap, or with no lap for the first. */
static void assign(lw_playback *playback, const lw_repeat *repeat, const lw_lap *lap)
{
    playback->next.count = 0;
    for (size_t i = 0; i < repeat->variable_count; i++)
        LW_PUSH(playback->next, lw_playback_value(playback, lw_variable_value(repeat, lap, i)));
    for (size_t i = 0; i < repeat->variable_count; i++)
        *lw_map_at(&playback->symbols, repeat->variables[i].symbol->id) = playback->next.items[i];
    playback->trip = lap ? playback->trip + 1 : 0;
    *lw_map_at(&playback->symbols, repeat->counter->id) = playback->trip;

    while (playback->moving.count)
        lw_walk_forget(&playback->evaluator.walk, LW_POP(playback->moving));
    lw_map_clear(&playback->is_moving);
}

static bool is_taken(lw_playback *playback, const lw_lap *lap)
{
    for (size_t i = 0; i < lap->condition_count; i++)
        if (!lw_playback_value(playback, lap->conditions[i]))
            return false;
    return true;
}

/* Moves on to the next trip. False if there is none. */
static bool start_trip(lw_playback *playback)
{
    const lw_repeat *repeat = playback->repeat;
    assign(playback, repeat, playback->lap);
    if (playback->trip == LW_MOST_TRIPS)
        return false;
    for (size_t i = 0; i < repeat->lap_count; i++) {
        if (is_taken(playback, &repeat->laps[i])) {
            playback->lap = &repeat->laps[i];
            playback->rest_of_lap = playback->lap->trace;
            return true;
        }
    }
    return false;
}

void lw_playback_enter(lw_playback *playback, uint32_t node)
{
    playback->node = node;
    playback->rest = playback->distillate->nodes.items[node].trace;
}

bool lw_playback_next_in_node(lw_playback *playback, lw_event *event)
{
    const lw_repeat *repeats = playback->distillate->repeats.items;
    if (!playback->repeat) {
        if (!lw_event_take(&playback->rest, event))
            return false;
        if (event->kind != LW_EVENT_REPEAT)
            return true;
        playback->repeat = &repeats[event->index];
        playback->lap = NULL;
        playback->rest_of_lap.size = 0;
    }
    while (!lw_event_take(&playback->rest_of_lap, event)) {
        if (!start_trip(playback)) {
            *event = (lw_event){LW_EVENT_REPEAT, (uint32_t)(playback->repeat - repeats), 0};
            playback->repeat = NULL;
            break;
        }
    }
    return true;
}

bool lw_playback_next(lw_playback *playback, lw_event *event)
{
    while (!lw_playback_next_in_node(playback, event)) {
        const lw_node *node = &playback->distillate->nodes.items[playback->node];
        if (!node->condition)
            return false;
        lw_playback_enter(playback, node->children[lw_playback_value(playback, node->condition)]);
    }
    return true;
}

void lw_playback_free(lw_playback *playback)
{
    lw_evaluator_free(&playback->evaluator);
    lw_map_free(&playback->symbols);
    free((void *)playback->moving.items);
    lw_map_free(&playback->is_moving);
    free(playback->next.items);
}
