/* Finds a real input for a path. A leaf's witness is one, unless the path has summarised loops or
 * some of the state is pinned. */
#ifndef LINEWISE_PROJECT_EXAMPLE_H
#define LINEWISE_PROJECT_EXAMPLE_H

#include "distillate/passage.h"
#include "project/mix.h"
#include "project/state.h"
#include "solver/query.h"

enum {
    LW_USUAL_TRIPS = 8,
    LW_MOST_PLANNED_PATHS = 2000, /* with loops, for which trips are planned without being asked */
    LW_MOST_CALL_EVENTS = 1 << 26,
    LW_SHORT_CALL_EVENTS = 1 << 20, /* more are kept only of a call that is known to end */
};

typedef struct lw_examples {
    lw_entry_state *state;
    lw_playback playback; /* of that state */
    lw_witness latest;    /* what it was loaded with; it lives until the next search */
    lw_witness own;       /* the leaf's, likewise */
    lw_binding_list room; /* for that */

    uint64_t trips;
    bool plans_trips;
    bool keeps_trips; /* as the run that was followed made them */
    lw_progress *progress;
    lw_query *query;
    lw_arena arena;
} lw_examples;

/* Each loop is to make `trips` trips, or as near to that as its path allows. With 0, that is what
 * the run made that was followed, or else LW_USUAL_TRIPS, or if there are too many such paths in
 * the mix, whatever their witnesses make. */
lw_examples lw_examples_new(const lw_mix *mix, uint64_t trips);
void lw_examples_free(lw_examples *examples);

/* Loads the state with an input that takes the path. LW_UNSATISFIABLE if the pins rule it out. */
lw_verdict lw_find_example(lw_examples *examples, uint32_t leaf);

/* Whether the call ends within LW_MOST_CALL_EVENTS. It is played from its start, and left there. */
bool lw_call_ends(lw_playback *playback);

/* False if the latest event is a precondition that the state breaks. */
bool lw_playback_is_valid(lw_playback *playback, lw_event event);

#endif
