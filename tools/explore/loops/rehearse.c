/* Summaries on the path of a real state. A summary is found for all states that meet its
 * preconditions and keep its bases apart, so the real one has to be shown to be among them. */
#include "distillate/passage.h"
#include "distillate/playback.h"
#include "distillate/proviso.h"
#include "explore/follow/steer.h"

enum {
    MOST_HINTING_STEPS = 1 << 16 /* off the state's own path, the trips only give first values */
};

static lw_playback playback_of(const lw_distillate *distillate, const lw_state *state)
{
    return (lw_playback){
        .distillate = distillate, .unknown = lw_state_unknown, .context = (void *)state};
}

/* False if a precondition fails, or the trips take more than `*steps` instructions. */
static bool play(const lw_run *run, lw_playback *playback, uint64_t *steps)
{
    for (lw_event event; lw_playback_next(playback, &event);) {
        *steps -= event.kind == LW_EVENT_INSTRUCTION && *steps;
        if (!*steps)
            return false;
        if (event.kind == LW_EVENT_ASSUME &&
            !lw_playback_value(playback, run->outcome->preconditions.items[event.index].condition))
            return false;
    }
    return true;
}

static void seed(lw_run *run, lw_playback *playback, lw_term *symbol)
{
    *lw_map_at(&run->space.seeds, symbol->hash) = lw_playback_value(playback, symbol);
}

/* The symbols of the earlier repeats on the path have their seeds already. */
static void recall_symbols(const lw_run *run, lw_playback *playback)
{
    LW_EACH (repeat, run->outcome->repeats) {
        for (size_t i = 0; i <= repeat->variable_count; i++) {
            lw_term *symbol = i ? repeat->variables[i - 1].symbol : repeat->counter;
            *lw_map_at(&playback->symbols, symbol->id) =
                lw_map_get(&run->space.seeds, symbol->hash);
        }
    }
}

bool lw_rehearse(lw_run *run, const lw_repeat *repeat)
{
    lw_bytes trace = {0};
    lw_event_put(&trace, (lw_event){LW_EVENT_REPEAT, 0, 0});
    lw_node only = {.trace = {trace.items, trace.count}};
    const lw_distillate alone = {.repeats = {(lw_repeat *)repeat, 1, 1}, .nodes = {&only, 1, 1}};
    lw_playback playback = playback_of(&alone, run->state);
    lw_playback_restart(&playback);
    recall_symbols(run, &playback);

    uint64_t steps = run->following ? run->campaign->options->budgets.steps : MOST_HINTING_STEPS;
    bool fits = play(run, &playback, &steps);
    seed(run, &playback, repeat->counter);
    for (size_t i = 0; i < repeat->variable_count; i++)
        seed(run, &playback, repeat->variables[i].symbol);
    if (fits) /* so that the witness tells how many trips there were */
        lw_path_value(run->space.path, repeat->counter);
    lw_playback_free(&playback);
    free(trace.items);
    return steps || !run->following ? fits : lw_end_path(run, LW_END_STEP_BUDGET, NULL);
}

/* The latest repeat gets the blame. If it was an earlier one, that is found the next time. */
bool lw_find_unfit_loop(const lw_distillate *distillate, const lw_state *state, lw_location *head)
{
    lw_playback playback = playback_of(distillate, state);
    lw_playback_restart(&playback);
    lw_proviso proviso = {0};
    const lw_repeat *latest = NULL;
    bool fits = true;
    for (lw_event event; fits && lw_playback_next(&playback, &event);) {
        latest = playback.repeat ? playback.repeat : latest;
        if (event.kind == LW_EVENT_ALIAS)
            lw_proviso_alias(&proviso, &distillate->aliases.items[event.index]);
        else if (event.kind == LW_EVENT_ACCESS)
            fits = lw_proviso_access(&proviso, &distillate->accesses.items[event.index],
                                     lw_playback_address(&playback, event), playback.repeat,
                                     playback.trip);
    }
    lw_proviso_free(&proviso);
    lw_playback_free(&playback);
    if (fits || !latest)
        return false;
    *head = lw_repeat_head(distillate, latest);
    return true;
}

void lw_note_trips(lw_distillate *distillate, const lw_state *state, uint64_t *trips)
{
    lw_playback playback = playback_of(distillate, state);
    lw_playback_restart(&playback);
    bool has_repeat = false;
    for (lw_event event; playback.trip <= *trips && lw_playback_next(&playback, &event);)
        has_repeat |= event.kind == LW_EVENT_REPEAT;
    if (has_repeat && playback.trip <= *trips && distillate->nodes.items[playback.node].witness)
        lw_witness_complete(distillate, playback.node, state, trips);
    lw_playback_free(&playback);
}
