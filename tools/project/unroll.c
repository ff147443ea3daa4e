/* Each trip is a choice: to leave the loop, or to take one of its laps. The choices count up like
 * an odometer. */
#include "project/unroll.h"

#include "term/linear.h"

typedef struct lw_lap_choice {
    size_t taken, last; /* 0 leaves the loop */
} lw_lap_choice;

lw_unrolling lw_unrolling_of(const lw_distillate *distillate, uint32_t leaf,
                             const uint64_t *most_trips)
{
    lw_unrolling unrolling = {.distillate = distillate,
                              .most_trips = most_trips,
                              .substitution.terms = distillate->terms};
    lw_distillate_route(distillate, leaf, &unrolling.route);
    return unrolling;
}

static void add_condition(lw_unrolling *unrolling, lw_term *condition)
{
    LW_PUSH(unrolling->conditions, lw_substitute(&unrolling->substitution, condition));
}

static void add_access(lw_unrolling *unrolling, lw_event event)
{
    lw_access access = unrolling->distillate->accesses.items[event.index];
    uint64_t offset = 0, inside;
    if (access.part)
        access.part =
            lw_split_constant(lw_substitute(&unrolling->substitution, access.part), &offset);
    lw_term *base = lw_substitute(&unrolling->substitution, access.base);
    if (base != access.base && !lw_is_const(base)) /* such as `&node->next` */
        access.base = access.object = lw_split_constant(base, &inside);
    LW_PUSH(unrolling->accesses, {access, (int64_t)(offset + (uint64_t)event.offset)});
}

static const lw_lap *choose(lw_unrolling *unrolling, const lw_repeat *repeat)
{
    if (unrolling->choices_made == unrolling->choices.count)
        LW_PUSH(unrolling->choices, {0, repeat->lap_count});
    size_t taken = unrolling->choices.items[unrolling->choices_made++].taken;
    return taken ? &repeat->laps[taken - 1] : NULL;
}

static void add_trace(lw_unrolling *unrolling, lw_trace rest);

static void add_repeat(lw_unrolling *unrolling, const lw_repeat *repeat)
{
    lw_terms *terms = unrolling->distillate->terms;
    lw_substitution_advance(&unrolling->substitution, repeat, NULL);
    const lw_lap *lap;
    for (uint64_t left = unrolling->most_trips[unrolling->repeats_passed++];
         left && (lap = choose(unrolling, repeat)); left--) {
        add_condition(unrolling, lw_lap_taken(terms, lap));
        add_trace(unrolling, lap->trace);
        lw_substitution_advance(&unrolling->substitution, repeat, lap);
    }
    add_condition(unrolling, lw_not(terms, lw_repeat_goes_on(terms, repeat)));
}

static void add_trace(lw_unrolling *unrolling, lw_trace rest)
{
    const lw_distillate *distillate = unrolling->distillate;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ACCESS)
            add_access(unrolling, event);
        else if (event.kind == LW_EVENT_ASSUME)
            add_condition(unrolling, distillate->preconditions.items[event.index].condition);
        else if (event.kind == LW_EVENT_REPEAT)
            add_repeat(unrolling, &distillate->repeats.items[event.index]);
    }
}

bool lw_unrolling_next(lw_unrolling *unrolling)
{
    while (unrolling->choices.count &&
           LW_LAST(unrolling->choices).taken++ == LW_LAST(unrolling->choices).last)
        unrolling->choices.count--;
    if (unrolling->has_started && !unrolling->choices.count)
        return false;
    unrolling->has_started = true;
    unrolling->conditions.count = unrolling->accesses.count = 0;
    unrolling->repeats_passed = unrolling->choices_made = 0;
    LW_EACH (node, unrolling->route) {
        if (*node)
            add_condition(unrolling, lw_distillate_branch_to(unrolling->distillate, *node));
        add_trace(unrolling, unrolling->distillate->nodes.items[*node].trace);
    }
    return true;
}

void lw_unrolling_free(lw_unrolling *unrolling)
{
    free((void *)unrolling->conditions.items);
    free(unrolling->accesses.items);
    free(unrolling->route.items);
    free(unrolling->choices.items);
    lw_substitution_free(&unrolling->substitution);
}

uint64_t lw_count_unrolled(const lw_passage_list *passages, const uint64_t *most_trips,
                           uint64_t enough)
{
    uint64_t paths = 1;
    for (size_t i = 0; i < passages->count && paths <= enough; i++) {
        uint64_t ways = 1;
        for (uint64_t trip = 0; trip < most_trips[i] && ways <= enough; trip++)
            ways = 1 + ways * passages->items[i].repeat->lap_count;
        paths *= ways;
    }
    return paths;
}
