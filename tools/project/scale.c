/* For each path: keeps the touches that can move with the quantity, and counts their lines. */
#include "project/scale.h"

#include "project/change.h"

typedef struct projector {
    const lw_distillate *distillate;
    const lw_quantity *quantity;
    lw_digest digest;
    lw_inquiry inquiry;
    lw_changes *changes;
    lw_line_counter counter;
    lw_touch_list moving; /* on this path */
    bool *ever_moves;     /* by touch */
} projector;

static bool is_in_quantity(const projector *projector, lw_term *object)
{
    const lw_global *aggregate = projector->quantity->aggregate;
    return aggregate && lw_global_of(projector->distillate, object) == aggregate;
}

static lw_digest digest_dependent_accesses(const projector *projector)
{
    const lw_distillate *distillate = projector->distillate;
    bool *wanted = LW_NEW(bool, distillate->accesses.count);
    for (size_t i = 0; i < distillate->accesses.count; i++) {
        const lw_access *access = &distillate->accesses.items[i];
        wanted[i] = (access->part && lw_dependence_of(projector->quantity, access->part)) ||
                    is_in_quantity(projector, access->object);
    }
    lw_digest digest = lw_digest_of(distillate, wanted);
    free(wanted);
    return digest;
}

static lw_line_count scale_path(projector *projector, uint32_t leaf)
{
    lw_digest_select(&projector->digest, leaf);
    if (!projector->digest.path_touches.count)
        return (lw_line_count){.exact = true};
    lw_inquiry_select(&projector->inquiry, &projector->distillate->nodes.items[leaf],
                      &projector->digest.path_conditions);
    lw_changes_restart(projector->changes);

    bool decided = true;
    projector->moving.count = 0;
    LW_EACH (touch, projector->digest.path_touches) {
        lw_verdict verdict = is_in_quantity(projector, (*touch)->object)
                                 ? LW_SATISFIABLE
                                 : lw_touch_can_move(projector->changes, *touch);
        decided &= verdict != LW_UNDECIDED;
        if (verdict != LW_UNSATISFIABLE) {
            LW_PUSH(projector->moving, *touch);
            projector->ever_moves[(*touch)->index] = true;
        }
    }
    lw_line_count lines = lw_count_lines(&projector->counter, &projector->moving);
    return decided ? lines : (lw_line_count){.most = lines.most};
}

static void list_moving(projector *projector, lw_scaling *scaling)
{
    projector->moving.count = 0;
    LW_EACH (touch, projector->digest.touches)
        if (projector->ever_moves[(*touch)->index])
            LW_PUSH(projector->moving, *touch);
    lw_touches_sort(&projector->moving);
    LW_EACH (touch, projector->moving)
        LW_PUSH(scaling->moving, **touch);
}

static uint64_t ceiling_of(const lw_scaling *scaling)
{
    uint64_t lines = 0;
    lw_term *counted = NULL;
    LW_EACH (touch, scaling->moving) {
        const lw_global *global = lw_global_of(scaling->distillate, touch->object);
        if (!global || !global->size || touch->access->kind == LW_ACCESS_PREFETCH)
            return UINT64_MAX;
        lw_range place = lw_place_of(scaling->distillate->terms, touch->object)->range;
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
    scaling->lines = (lw_line_count){.least = UINT64_MAX, .exact = true};
    LW_EACH (leaf, leaves) {
        lw_line_count lines = scale_path(projector, *leaf);
        LW_PUSH(scaling->paths, (lw_path_scaling){*leaf, lines});
        scaling->lines.least = LW_MIN(scaling->lines.least, lines.least);
        scaling->lines.most = LW_MAX(scaling->lines.most, lines.most);
        scaling->lines.exact &= lines.exact;
    }
    free(leaves.items);
}

lw_scaling lw_scale(const lw_distillate *distillate, const lw_quantity *quantity,
                    lw_time_limits limits)
{
    projector projector = {.distillate = distillate, .quantity = quantity};
    projector.digest = digest_dependent_accesses(&projector);
    projector.inquiry = lw_inquiry_new(distillate->terms, limits);
    projector.changes = lw_changes_new(&projector.inquiry, quantity);
    projector.counter.inquiry = &projector.inquiry;
    projector.ever_moves = LW_NEW(bool, projector.digest.touches.count);

    lw_scaling scaling = {.distillate = distillate, .symbol = quantity->name};
    scale_paths(&projector, &scaling);
    list_moving(&projector, &scaling);
    scaling.ceiling = ceiling_of(&scaling);
    LW_EACH (node, distillate->nodes)
        scaling.decides_path |= node->condition && lw_dependence_of(quantity, node->condition);

    free(projector.ever_moves);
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
}

bool lw_scaling_is_proved(const lw_scaling *scaling)
{
    return scaling->lines.exact && lw_distillate_is_complete(scaling->distillate);
}

uint64_t lw_scaling_values_that_fit(const lw_scaling *scaling, uint64_t cache_size)
{
    return cache_size / LW_LINE_SIZE / scaling->lines.most;
}
