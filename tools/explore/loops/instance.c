/* Goes down a path as the explorer would have without summaries, trip by trip, placing memory as it
 * is touched. So each node of a list gets a home of its own. */
#include "distillate/proviso.h"
#include "explore/loops/placer.h"
#include "explore/loops/plan.h"
#include "explore/loops/unroll.h"
#include "term/linear.h"

enum {
    MOST_PARTINGS = 32,
    MOST_DEEDS = 1 << 22,
    ELBOW_ROOM = 1 << 20,
};

/* An access or an alias as the summary has it, and where the access goes on its trip. */
typedef struct deed {
    lw_event event;
    lw_term *part, *base;
    const lw_repeat *repeat;
    uint64_t trip;
} deed;

typedef struct instance {
    const lw_distillate *distillate;
    lw_placer placer;
    lw_substitution substitution;
    const uint64_t *trips;   /* of the repeats to come */
    const uint32_t *planned; /* the laps of the trips to come, or NULL */
    const lw_repeat *repeat; /* the one that is making trip number `trip`, or NULL */
    uint64_t trip;
    LW_VECTOR(deed) deeds;
    bool has_chosen; /* among laps */
} instance;

static bool try_condition(instance *instance, lw_term *condition)
{
    lw_path *path = instance->placer.space.path;
    condition = lw_substitute(&instance->substitution, condition);
    if (!lw_path_value(path, condition))
        return lw_path_require(path, condition) == LW_SATISFIABLE;
    lw_path_add(path, condition);
    return true;
}

static void require(instance *instance, lw_term *condition)
{
    instance->placer.is_possible =
        instance->placer.is_possible && try_condition(instance, condition);
}

static void touch(instance *instance, lw_event event)
{
    const lw_access *summarised = &instance->distillate->accesses.items[event.index];
    int64_t offset = event.offset;
    lw_access access = lw_access_on_trip(&instance->substitution, *summarised, &offset);
    LW_PUSH(instance->deeds, {event, lw_substitute(&instance->substitution, summarised->part),
                              access.base, instance->repeat, instance->trip});
    lw_placer_touch(&instance->placer, &access, offset);
}

static const lw_lap *choose_lap(instance *instance, const lw_repeat *repeat, uint64_t turn)
{
    uint64_t first = instance->planned ? *instance->planned++ : turn;
    instance->has_chosen |= repeat->lap_count > 1;
    for (size_t i = 0; i < repeat->lap_count; i++) {
        const lw_lap *lap = &repeat->laps[(first + i) % repeat->lap_count];
        if (try_condition(instance, lw_lap_taken(instance->distillate->terms, lap)))
            return lap;
    }
    instance->placer.is_possible = false;
    return NULL;
}

static void follow_trace(instance *instance, lw_trace rest);

static void follow_repeat(instance *instance, const lw_repeat *repeat)
{
    lw_terms *terms = instance->distillate->terms;
    lw_substitution *substitution = &instance->substitution;
    uint64_t trips = *instance->trips++;
    if (repeat->bound && lw_repeat_is_counted(repeat))
        lw_path_prefer(
            instance->placer.space.path,
            lw_binary_const(terms, LW_OP_EQ, lw_substitute(substitution, repeat->bound), trips));
    lw_substitution_advance(substitution, repeat, NULL);
    for (uint64_t trip = 0; trip < trips && instance->placer.is_possible; trip++) {
        instance->placer.is_possible =
            lw_work < instance->placer.space.patience.limit && instance->deeds.count < MOST_DEEDS;
        const lw_lap *lap = choose_lap(instance, repeat, trip + instance->placer.space.placement);
        if (!lap)
            return;
        instance->repeat = repeat;
        instance->trip = trip;
        follow_trace(instance, lap->trace);
        lw_substitution_advance(substitution, repeat, lap);
    }
    instance->repeat = NULL;
}

static void follow_trace(instance *instance, lw_trace rest)
{
    const lw_distillate *distillate = instance->distillate;
    for (lw_event event; instance->placer.is_possible && lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_ACCESS)
            touch(instance, event);
        else if (event.kind == LW_EVENT_ASSUME)
            require(instance, distillate->preconditions.items[event.index].condition);
        else if (event.kind == LW_EVENT_ALIAS)
            LW_PUSH(instance->deeds, {.event = event});
        else if (event.kind == LW_EVENT_REPEAT)
            follow_repeat(instance, &distillate->repeats.items[event.index]);
    }
}

/* What does not depend on the loops comes first, so that no lap is chosen that it rules out. */
static void require_constants(instance *instance, uint32_t leaf)
{
    lw_term_list conditions = {0};
    lw_walk walk = {0};
    lw_distillate_conditions(instance->distillate, leaf, &conditions);
    LW_EACH (condition, conditions)
        if (!lw_has_loop_symbol(&walk, *condition))
            lw_path_add(instance->placer.space.path, *condition);
    lw_placer_solve(&instance->placer);
    lw_walk_free(&walk);
    free((void *)conditions.items);
}

/* A lap's conditions as far as the first that is false now. */
static lw_term *tested_part(instance *instance, const lw_lap *lap)
{
    lw_terms *terms = instance->distillate->terms;
    lw_term *so_far = lw_const(terms, 1, 1);
    for (size_t i = 0;
         i < lap->condition_count && lw_path_value(instance->placer.space.path, so_far); i++)
        so_far = lw_and(terms, so_far, lw_substitute(&instance->substitution, lap->conditions[i]));
    return so_far;
}

/* A lap's later conditions may read through a null pointer, so they stay out of the witness if they
 * can. */
static void end_repeat(instance *instance, const lw_repeat *repeat)
{
    lw_terms *terms = instance->distillate->terms;
    lw_term *goes_on = lw_const(terms, 0, 1);
    for (size_t i = 0; i < repeat->lap_count; i++)
        goes_on = lw_or(terms, goes_on, tested_part(instance, &repeat->laps[i]));
    if (instance->placer.is_possible && !try_condition(instance, lw_not(terms, goes_on)))
        require(instance, lw_not(terms, lw_repeat_goes_on(terms, repeat)));
}

/* A way out that the loop's end implies is no branch of the path, so the witness may not take it.
 */
static void leave_all(instance *instance, const lw_passage_list *passages)
{
    lw_terms *terms = instance->distillate->terms;
    lw_path_mark mark = lw_path_now(instance->placer.space.path);
    LW_EACH (passage, *passages)
        require(instance, lw_not(terms, lw_repeat_goes_on(terms, passage->repeat)));
    lw_path_undo(instance->placer.space.path, mark);
}

/* This comes last, when the path has said which way each loop is left. */
static void end_repeats(instance *instance, uint32_t leaf)
{
    lw_passage_list passages = {0};
    lw_distillate_passages(instance->distillate, leaf, &passages);
    leave_all(instance, &passages);
    LW_EACH (passage, passages)
        end_repeat(instance, passage->repeat);
    free(passages.items);
}

static void follow_route(instance *instance, uint32_t leaf)
{
    lw_node_list route = {0};
    lw_distillate_route(instance->distillate, leaf, &route);
    LW_EACH (node, route) {
        if (*node)
            require(instance, lw_distillate_branch_to(instance->distillate, *node));
        follow_trace(instance, instance->distillate->nodes.items[*node].trace);
    }
    free(route.items);
}

static const lw_access *access_of(const instance *instance, const deed *deed)
{
    return &instance->distillate->accesses.items[deed->event.index];
}

static uint64_t address_of(instance *instance, const deed *deed)
{
    uint64_t part = deed->part ? lw_path_value(instance->placer.space.path, deed->part) : 0;
    return part + (uint64_t)deed->event.offset;
}

/* The first read that breaks the distillate's proviso, or NULL. */
static const deed *find_breach(instance *instance)
{
    lw_proviso proviso = {0};
    const deed *breach = NULL;
    for (size_t i = 0; !breach && i < instance->deeds.count; i++) {
        const deed *next = &instance->deeds.items[i];
        if (next->event.kind == LW_EVENT_ALIAS)
            lw_proviso_alias(&proviso, &instance->distillate->aliases.items[next->event.index]);
        else if (!lw_proviso_access(&proviso, access_of(instance, next), address_of(instance, next),
                                    next->repeat, next->trip))
            breach = next;
    }
    lw_proviso_free(&proviso);
    return breach;
}

/* Moves a write off a read. Making room for the whole loop, or putting the write just behind as
 * memmove() would, spares a round for each of the other trips. */
static void part(instance *instance, const deed *write, const deed *read)
{
    lw_terms *terms = instance->distillate->terms;
    lw_path *path = instance->placer.space.path;
    lw_term *gap =
        lw_sub(terms, lw_join_constant(terms, write->part, (uint64_t)write->event.offset, 64),
               lw_join_constant(terms, read->part, (uint64_t)read->event.offset, 64));
    lw_term *far = lw_within(terms, gap, ELBOW_ROOM, -ELBOW_ROOM);
    lw_term *level = lw_eq(terms, write->base, read->base);
    if (!lw_path_prefer(path, far) && !lw_path_value(path, level))
        lw_path_prefer(path, level);
    require(instance, lw_within(terms, gap, access_of(instance, read)->size,
                                -(uint64_t)access_of(instance, write)->size));
}

static bool is_seen_by(instance *instance, const deed *write, const deed *read)
{
    if (write->event.kind != LW_EVENT_ACCESS)
        return false;
    const lw_access *written = access_of(instance, write), *seen = access_of(instance, read);
    uint64_t gap = address_of(instance, write) - address_of(instance, read);
    return (written->kind == LW_ACCESS_WRITE || written->kind == LW_ACCESS_RMW) &&
           (written->base != seen->base || write->base != read->base) &&
           (gap < seen->size || -gap < written->size);
}

/* Bases may overlap as long as no read sees it, which a vectorised loop's fallback relies on. */
static bool meet_proviso(instance *instance)
{
    for (unsigned round = 0; round < MOST_PARTINGS && instance->placer.is_possible; round++) {
        lw_placer_lower(&instance->placer);
        const deed *read = find_breach(instance), *write = read;
        if (!read)
            return true;
        do {
            if (write-- == instance->deeds.items)
                return false;
        } while (!is_seen_by(instance, write, read));
        part(instance, write, read);
    }
    return false;
}

static bool attempt(instance *instance, lw_library *library, const lw_instance_request *request,
                    lw_arena *arena, lw_witness *witness)
{
    const lw_distillate *distillate = instance->distillate;
    instance->trips = request->trips;
    instance->substitution.terms = distillate->terms;
    lw_placer_open(&instance->placer, library, distillate->terms, request->placement,
                   distillate->nodes.items[request->leaf].witness);
    instance->placer.space.allows_overlap = true;
    instance->placer.space.patience =
        lw_patience_of(instance->placer.space.query, lw_ration_for(request));
    require_constants(instance, request->leaf);
    follow_route(instance, request->leaf);
    end_repeats(instance, request->leaf);
    bool found = meet_proviso(instance) && lw_placer_finish(&instance->placer, arena, witness);
    lw_placer_close(&instance->placer);
    lw_substitution_free(&instance->substitution);
    free(instance->deeds.items);
    return found;
}

bool lw_instantiate_from(const lw_distillate *distillate, lw_library *library,
                         const lw_instance_request *request, lw_arena *arena, lw_witness *witness)
{
    instance in_turns = {.distillate = distillate};
    if (attempt(&in_turns, library, request, arena, witness))
        return true;
    lw_lap_list laps = {0};
    bool found = in_turns.has_chosen && lw_plan_laps(distillate, request, &laps);
    instance as_planned = {.distillate = distillate, .planned = laps.items};
    found = found && attempt(&as_planned, library, request, arena, witness);
    free(laps.items);
    return found;
}

bool lw_instantiate(const lw_distillate *distillate, lw_program *program,
                    const lw_instance_request *request, lw_arena *arena, lw_witness *witness)
{
    lw_library library;
    lw_library_open(&library, program);
    bool found = lw_instantiate_from(distillate, &library, request, arena, witness);
    lw_library_close(&library);
    return found;
}
