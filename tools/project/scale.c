/* For each path: keeps the touches that can move with the quantity, and counts their lines. A path
 * whose repeats are short is counted as the paths that it unrolls to. Longer ones get a rate. */
#include "project/scale.h"

#include "project/change.h"
#include "project/unroll.h"

enum {
    MOST_UNROLLED = 300 /* paths, for one with repeats */
};

typedef struct projector {
    const lw_distillate *distillate;
    lw_quantity quantity;
    lw_digest digest;
    lw_inquiry inquiry;
    lw_changes *changes;
    lw_line_counter counter;
    lw_touch_list moving;       /* on this path */
    LW_VECTOR(bool) ever_moves; /* by touch */
    lw_passage_list passages;   /* of this path */
    lw_walk walk;
} projector;

static bool is_in_quantity(const projector *projector, lw_term *object)
{
    const lw_global *aggregate = projector->quantity.aggregate;
    return aggregate && lw_global_of(projector->distillate, object) == aggregate;
}

static bool is_dependent(const projector *projector, const lw_access *access)
{
    return (access->part && lw_dependence_of(&projector->quantity, access->part)) ||
           is_in_quantity(projector, access->object);
}

static lw_digest digest_dependent_accesses(const projector *projector)
{
    const lw_distillate *distillate = projector->distillate;
    bool *wanted = LW_NEW(bool, distillate->accesses.count);
    for (size_t i = 0; i < distillate->accesses.count; i++)
        wanted[i] = is_dependent(projector, &distillate->accesses.items[i]);
    lw_digest digest = lw_digest_of(distillate, wanted);
    free(wanted);
    return digest;
}

static void note_moving(projector *projector, const lw_touch *touch)
{
    LW_EXTEND(projector->ever_moves, projector->digest.touches.count);
    projector->ever_moves.items[touch->index] = true;
}

static void inquire(projector *projector, uint32_t leaf, const lw_term_list *conditions)
{
    lw_inquiry_select(&projector->inquiry, &projector->distillate->nodes.items[leaf], conditions);
    lw_changes_restart(projector->changes);
}

/* The lines of the digest's selection, which is sorted. */
static lw_line_count count_selected(projector *projector, uint32_t leaf,
                                    const lw_term_list *conditions)
{
    if (!projector->digest.path_touches.count)
        return (lw_line_count){.exact = true};
    inquire(projector, leaf, conditions);
    bool decided = true;
    projector->moving.count = 0;
    LW_EACH (touch, projector->digest.path_touches) {
        lw_verdict verdict = is_in_quantity(projector, (*touch)->object)
                                 ? LW_SATISFIABLE
                                 : lw_touch_can_move(projector->changes, *touch);
        decided &= verdict != LW_UNDECIDED;
        if (verdict != LW_UNSATISFIABLE) {
            LW_PUSH(projector->moving, *touch);
            note_moving(projector, *touch);
        }
    }
    lw_line_count lines = lw_count_lines(&projector->counter, &projector->moving);
    return decided ? lines : (lw_line_count){.most = lines.most};
}

static const lw_line_count no_count = {.least = UINT64_MAX, .exact = true};

static lw_line_count either(lw_line_count a, lw_line_count b)
{
    return (lw_line_count){LW_MIN(a.least, b.least), LW_MAX(a.most, b.most), a.exact && b.exact};
}

static lw_verdict is_taken(lw_inquiry *inquiry, const lw_term_list *conditions)
{
    inquiry->conditions.count = 0;
    LW_EACH (condition, *conditions)
        LW_PUSH(inquiry->conditions, *condition);
    return lw_inquiry_ask(inquiry, lw_const(inquiry->terms, 1, 1));
}

static lw_line_count scale_unrolled(projector *projector, uint32_t leaf, const uint64_t *most_trips)
{
    lw_line_count all = no_count;
    lw_unrolling path = lw_unrolling_of(projector->distillate, leaf, most_trips);
    while (lw_unrolling_next(&path)) {
        lw_verdict verdict = is_taken(&projector->inquiry, &path.conditions);
        if (verdict == LW_UNSATISFIABLE)
            continue;
        lw_quantity_catch_up(projector->distillate, &projector->quantity);
        lw_digest_clear(&projector->digest);
        LW_EACH (next, path.accesses)
            if (is_dependent(projector, &next->access))
                lw_digest_add(&projector->digest, &next->access, next->offset);
        lw_touches_sort(&projector->digest.path_touches);
        all = either(all, count_selected(projector, leaf, &path.conditions));
        all.exact &= verdict == LW_SATISFIABLE;
    }
    lw_unrolling_free(&path);
    all.least = LW_MIN(all.least, all.most);
    return all;
}

typedef enum motion {
    STILL,
    MOVING
} motion;

/* Adds to the selection those dependent accesses of a repeat that it moves, or does not. */
static void select_laps(projector *projector, const lw_repeat *repeat, motion wanted)
{
    for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++) {
        lw_trace rest = lap->trace;
        for (lw_event event; lw_event_take(&rest, &event);) {
            if (event.kind != LW_EVENT_ACCESS)
                continue;
            const lw_access *access = &projector->distillate->accesses.items[event.index];
            bool moves = access->part && lw_repeat_moves(repeat, &projector->walk, access->part);
            if (is_dependent(projector, access) && moves == (wanted == MOVING))
                lw_digest_add(&projector->digest, access, event.offset);
        }
    }
    lw_touches_sort(&projector->digest.path_touches);
}

static lw_growth growth_of(projector *projector, const lw_passage *passage)
{
    lw_growth growth = {.trips = lw_passage_trips(passage)};
    lw_digest_clear(&projector->digest);
    select_laps(projector, passage->repeat, MOVING);
    LW_EACH (touch, projector->digest.path_touches)
        note_moving(projector, *touch);
    lw_find_spans(&projector->counter, &projector->digest.path_touches);
    LW_EACH (span, projector->counter.spans)
        lw_growth_add(&growth, &projector->inquiry, passage->repeat, span);
    return growth;
}

/* What every trip touches alike counts towards the most only, since there may be no trip. */
static void scale_long(projector *projector, lw_path_scaling *path, const lw_term_list *conditions,
                       lw_scaling *scaling)
{
    path->lines = count_selected(projector, path->leaf, conditions);
    size_t outside = projector->digest.path_touches.count;
    LW_EACH (passage, projector->passages)
        select_laps(projector, passage->repeat, STILL);
    if (projector->digest.path_touches.count > outside)
        path->lines = either(path->lines, count_selected(projector, path->leaf, conditions));

    inquire(projector, path->leaf, conditions);
    LW_EACH (passage, projector->passages) {
        lw_growth growth = growth_of(projector, passage);
        if (growth.lines || growth.tables)
            LW_PUSH(scaling->growths, growth);
    }
    path->growth_count = scaling->growths.count - path->first_growth;
}

/* Unrolling takes away the symbols of loops, so it does not do if one of those is asked about. */
static uint64_t most_trips_of(projector *projector, const lw_repeat *repeat)
{
    for (size_t i = 0; i <= repeat->variable_count; i++)
        if (lw_dependence_of(&projector->quantity,
                             i ? repeat->variables[i - 1].symbol : repeat->counter) == LW_ITSELF)
            return UINT64_MAX;
    lw_term *limit = repeat->bound ? repeat->bound : repeat->counter;
    lw_inquiry_about(&projector->inquiry, limit);
    return lw_range_umax(lw_inquiry_range(&projector->inquiry, limit), 64);
}

static void scale_repeats(projector *projector, lw_path_scaling *path, lw_scaling *scaling)
{
    const lw_passage_list *passages = &projector->passages;
    lw_term_list conditions = {0};
    lw_distillate_conditions(projector->distillate, path->leaf, &conditions);
    inquire(projector, path->leaf, &conditions);
    uint64_t *most_trips = LW_NEW(uint64_t, passages->count);
    for (size_t i = 0; i < passages->count; i++)
        most_trips[i] = most_trips_of(projector, passages->items[i].repeat);
    if (lw_count_unrolled(passages, most_trips, MOST_UNROLLED) <= MOST_UNROLLED)
        path->lines = scale_unrolled(projector, path->leaf, most_trips);
    else
        scale_long(projector, path, &conditions, scaling);
    free(most_trips);
    free((void *)conditions.items);
}

static lw_path_scaling scale_path(projector *projector, uint32_t leaf, lw_scaling *scaling)
{
    lw_path_scaling path = {.leaf = leaf, .first_growth = scaling->growths.count};
    lw_digest_select(&projector->digest, leaf);
    lw_distillate_passages(projector->distillate, leaf, &projector->passages);
    if (projector->passages.count)
        scale_repeats(projector, &path, scaling);
    else
        path.lines = count_selected(projector, leaf, &projector->digest.path_conditions);
    return path;
}

static void list_moving(projector *projector, lw_scaling *scaling)
{
    projector->moving.count = 0;
    LW_EXTEND(projector->ever_moves, projector->digest.touches.count);
    LW_EACH (touch, projector->digest.touches)
        if (projector->ever_moves.items[(*touch)->index])
            LW_PUSH(projector->moving, *touch);
    lw_touches_sort(&projector->moving);
    LW_EACH (touch, projector->moving) {
        LW_PUSH(scaling->moving, **touch);
        LW_LAST(scaling->moving).access =
            lw_arena_copy(&scaling->arena, (*touch)->access, sizeof(lw_access));
    }
}

static uint64_t ceiling_of(const lw_scaling *scaling)
{
    uint64_t lines = 0;
    lw_term *counted = NULL;
    LW_EACH (touch, scaling->moving) {
        const lw_global *global = lw_global_of(scaling->distillate, touch->object);
        if (!global || !global->size || touch->access->kind == LW_ACCESS_PREFETCH)
            return UINT64_MAX;
        lw_range place = lw_place_in_line(scaling->distillate->terms, touch->object)->range;
        if (touch->object != counted)
            lines += (lw_range_umax(place, 64) + global->size - 1) / LW_LINE_SIZE + 1;
        counted = touch->object;
    }
    return lines;
}

static void scale_paths(projector *projector, lw_scaling *scaling)
{
    lw_node_list leaves = {0};
    lw_distillate_paths(projector->distillate, &leaves);
    scaling->lines = no_count;
    LW_EACH (leaf, leaves) {
        lw_path_scaling path = scale_path(projector, *leaf, scaling);
        LW_PUSH(scaling->paths, path);
        scaling->lines = either(scaling->lines, path.lines);
    }
    free(leaves.items);
}

static bool is_length(const lw_quantity *quantity, const lw_scaling *scaling)
{
    lw_walk walk = {.stop_at_reads = true};
    bool is_found = false;
    LW_EACH (growth, scaling->growths) {
        lw_walk_from(&walk, growth->trips);
        LW_EACH (term, walk.order)
            is_found |= lw_is_unknown(*term) && !lw_is_loop_symbol(*term) &&
                        lw_dependence_of(quantity, *term) == LW_ITSELF;
    }
    lw_walk_free(&walk);
    return is_found;
}

lw_scaling lw_scale(const lw_distillate *distillate, const lw_quantity *quantity,
                    lw_time_limits limits)
{
    projector projector = {.distillate = distillate,
                           .quantity = lw_quantity_through_trips(distillate, quantity)};
    projector.digest = digest_dependent_accesses(&projector);
    projector.inquiry = lw_inquiry_new(distillate->terms, limits);
    projector.changes = lw_changes_new(&projector.inquiry, &projector.quantity);
    projector.counter.inquiry = &projector.inquiry;

    lw_scaling scaling = {.distillate = distillate, .symbol = quantity->name};
    scale_paths(&projector, &scaling);
    list_moving(&projector, &scaling);
    scaling.ceiling = ceiling_of(&scaling);
    scaling.is_length = is_length(&projector.quantity, &scaling);
    LW_EACH (node, distillate->nodes)
        scaling.decides_path |=
            node->condition && lw_dependence_of(&projector.quantity, node->condition);
    LW_EACH (repeat, distillate->repeats)
        scaling.decides_path |= lw_quantity_steers(&projector.quantity, repeat);

    free(projector.ever_moves.items);
    free(projector.passages.items);
    lw_walk_free(&projector.walk);
    lw_quantity_free(&projector.quantity);
    free((void *)projector.moving.items);
    lw_line_counter_free(&projector.counter);
    lw_changes_free(projector.changes);
    lw_inquiry_free(&projector.inquiry);
    lw_digest_free(&projector.digest);
    return scaling;
}

void lw_scaling_free(lw_scaling *scaling)
{
    free(scaling->paths.items);
    free(scaling->moving.items);
    free(scaling->growths.items);
    lw_arena_free(&scaling->arena);
}

bool lw_scaling_is_proved(const lw_scaling *scaling)
{
    return scaling->lines.exact && lw_distillate_is_complete(scaling->distillate);
}

const lw_growth *lw_scaling_steepest(const lw_scaling *scaling)
{
    const lw_growth *steepest = NULL;
    LW_EACH (growth, scaling->growths)
        if (growth->lines > (steepest ? steepest->lines : 0))
            steepest = growth;
    return steepest;
}

uint64_t lw_trips_that_fit(const lw_growth *growth, uint64_t cache_size)
{
    return cache_size / LW_LINE_SIZE * LW_LINE_SIZE / growth->lines;
}

uint64_t lw_scaling_values_that_fit(const lw_scaling *scaling, uint64_t cache_size)
{
    return cache_size / LW_LINE_SIZE / scaling->lines.most;
}
