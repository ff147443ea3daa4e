/* Adds a state to the summary: the objects that were there already, and the fresh ones that these
 * or the registers lead to. */
#include "prune/job.h"

static uint32_t twin_of(pr_publication *publication, uint32_t object)
{
    pr_object model = *pr_object_at(publication->job, object);
    if (!model.is_fresh)
        return object;
    uint64_t *twin = lw_map_at(&publication->twins, object);
    if (!*twin) {
        model.is_fresh = false;
        model.summary.is_many = true;
        *twin =
            pr_named_object(publication->job, lw_hash_mix(publication->generation, object), model);
        LW_PUSH(publication->pending, object);
    }
    return *twin;
}

pr_value pr_aged(pr_publication *publication, pr_value value)
{
    pr_targets targets = {0};
    PR_EACH_TARGET (target, value.set)
        LW_PUSH(targets, {twin_of(publication, target->object), target->stride, target->offset});
    if (targets.count)
        value.set = pr_set_of(&publication->job->sets, targets.items, targets.count);
    free(targets.items);
    return value;
}

static void publish_object(pr_publication *publication, uint32_t object, pr_cells *cells)
{
    pr_job *job = publication->job;
    const pr_contents *contents = pr_contents_in(publication->state, object);
    if (!contents)
        return;
    uint32_t twin = twin_of(publication, object);
    pr_object_at(job, twin)->is_arena |= pr_object_at(job, object)->is_arena;
    cells->count = 0;
    pr_list_cells(contents, cells);
    LW_EACH (cell, *cells)
        pr_store_in_summary(job, twin, (pr_cell){cell->place, pr_aged(publication, cell->value)});
    if (contents->has_escaped)
        pr_escape(&(pr_machine){.job = job}, pr_pointer(&job->sets, twin, 0));
}

void pr_publish(pr_publication *publication)
{
    const pr_job *job = publication->job;
    for (uint32_t object = 0; object < job->objects.count; object++)
        if (!pr_object_at(job, object)->is_fresh && pr_contents_in(publication->state, object))
            LW_PUSH(publication->pending, object);
    pr_cells cells = {0};
    while (publication->pending.count)
        publish_object(publication, LW_POP(publication->pending), &cells);
    free(cells.items);
    free(publication->pending.items);
    lw_map_free(&publication->twins);
}
