/* After a repeat the solver takes its symbols for free, so it may find a path that no input takes.
 * Each new path through a repeat is therefore refuted, or shown to be real by an instance. If
 * neither can be done, the summary is less precise than unrolling, and is given up. */
#include "explore/loops/plan.h"
#include "explore/tree.h"

/* A path of the tree, as a distillate of its own. */
typedef struct path {
    const lw_campaign *campaign;
    lw_ration ration;
    lw_distillate distillate;
    uint32_t leaf;
    lw_passage_list passages;
    LW_VECTOR(uint64_t) trips;
    const lw_repeat *suspect; /* if it has no instance */
} path;

static void cut_out(const lw_tree *tree, uint32_t leaf, path *path)
{
    lw_distillate *alone = &path->distillate;
    uint32_t length = 1;
    for (uint32_t twig = leaf; twig; twig = tree->twigs.items[twig].node.parent)
        length++;
    alone->nodes.count = 0;
    LW_EXTEND(alone->nodes, length);
    path->leaf = length - 1;
    for (uint32_t twig = leaf, child = 0; length--; twig = tree->twigs.items[child].node.parent) {
        lw_node *node = &alone->nodes.items[length];
        *node = tree->twigs.items[twig].node;
        node->parent = length ? length - 1 : 0;
        for (unsigned side = 0; side < 2; side++)
            node->children[side] = child && node->children[side] == child ? length + 1 : 0;
        child = twig;
    }
    lw_distillate_passages(alone, path->leaf, &path->passages);
    path->trips.count = 0;
    LW_EXTEND(path->trips, path->passages.count);
}

static lw_ration for_one_step(const path *path)
{
    return (lw_ration){path->ration.seconds / 2, path->ration.deadline};
}

static bool has_instance(const lw_tree *tree, const path *path)
{
    lw_arena arena = {0};
    lw_witness witness;
    lw_instance_request request = {path->leaf, path->trips.items, 0, for_one_step(path)};
    bool found = lw_instantiate_from(&path->distillate, tree->library, &request, &arena, &witness);
    lw_arena_free(&arena);
    return found;
}

/* The first repeat that the plan knows only roughly, or else the last. */
static const lw_repeat *first_rough(const path *path)
{
    size_t i = 0;
    while (i + 1 < path->passages.count && path->trips.items[i] <= LW_EXACT_TRIPS)
        i++;
    return path->passages.items[i].repeat;
}

static bool is_real(const lw_tree *tree, path *path, lw_prospect prospect)
{
    path->suspect = LW_LAST(path->passages).repeat;
    if (prospect == LW_PROSPECT_UNDECIDED)
        return false;
    if (prospect == LW_PROSPECT_PLANNED && has_instance(tree, path))
        return true;
    int64_t limit = lw_work + lw_work_in(path->ration.seconds);
    for (size_t plan = 0;
         plan < LW_COUNT(lw_trip_steps) && lw_work < limit && !lw_campaign_stop(path->campaign);
         plan++) {
        LW_EACH (trips, path->trips)
            *trips = plan ? *trips + lw_trip_steps[plan] : 0;
        lw_prospect planned = lw_plan_trips_within(&path->distillate, path->leaf, path->trips.items,
                                                   LW_MOST_INSTANCE_TRIPS, for_one_step(path));
        if (planned != LW_PROSPECT_PLANNED)
            return planned == LW_PROSPECT_LONGER && prospect == LW_PROSPECT_LONGER &&
                   lw_gets_under_way(&path->distillate, path->leaf, for_one_step(path));
        if (!plan)
            path->suspect = first_rough(path);
        if (has_instance(tree, path))
            return true;
    }
    return false;
}

/* A repeat may take in the loop around the one that it starts in. */
static const lw_loop *loop_of(const lw_tree *tree, const lw_repeat *repeat)
{
    const lw_distillate *distillate = tree->distillate;
    const lw_loop *loop = lw_library_loop(tree->library, lw_repeat_head(distillate, repeat));
    for (size_t i = 0; loop && i < repeat->lap_count; i++) {
        lw_trace rest = repeat->laps[i].trace;
        for (lw_event event; lw_event_take(&rest, &event);)
            if (event.kind == LW_EVENT_INSTRUCTION &&
                lw_loop_excludes(loop, distillate->instructions.items[event.index].location))
                return loop->outer;
    }
    return loop;
}

static bool ends_at_budget(lw_end end)
{
    return end >= LW_END_TRIP_BUDGET && end != LW_END_ENDLESS;
}

/* False if the path is complete, and neither refuted nor real. */
static bool examine(lw_tree *tree, lw_twig *twig, path *path, bool insists)
{
    lw_prospect prospect =
        lw_plan_any_trips(&path->distillate, path->leaf, path->trips.items, for_one_step(path));
    if (prospect != LW_PROSPECT_NONE && prospect != LW_PROSPECT_EXCLUDED)
        return !insists || !lw_end_is_complete(twig->node.end) || is_real(tree, path, prospect);
    twig->fate = prospect == LW_PROSPECT_NONE ? LW_TWIG_INFEASIBLE : LW_TWIG_EXCLUDED;
    twig->reason = LW_ASSUME_VALID_POINTER;
    return true;
}

const lw_loop *lw_tree_confirm(lw_tree *tree, uint32_t first, const lw_campaign *campaign,
                               lw_diligence diligence)
{
    if (!tree->distillate->repeats.count)
        return NULL;
    const lw_explore_options *options = campaign->options;
    path path = {.campaign = campaign, .ration = diligence.ration, .distillate = *tree->distillate};
    const lw_program *program = tree->library->program; /* the tree gets its regions at the end */
    path.distillate.regions.items = program->regions.items;
    path.distillate.regions.count = program->regions.count;
    const lw_loop *unfit = NULL;
    for (uint32_t i = first; i < tree->twigs.count && !unfit; i++) {
        lw_twig *twig = &tree->twigs.items[i];
        if (!twig->node.witness || ends_at_budget(twig->node.end))
            continue;
        cut_out(tree, i, &path);
        if (!path.passages.count)
            continue;
        uint64_t effort = lw_terms_effort(tree->distillate->terms);
        bool is_late = lw_campaign_stop(campaign) || lw_work >= diligence.limit;
        bool is_settled = !is_late && examine(tree, twig, &path, !options->summarises_short);
        lw_work += LW_WORK_PER_INSTRUCTION * (lw_terms_effort(tree->distillate->terms) - effort);
        if (is_settled)
            continue;
        if (lw_campaign_stop(campaign)) /* it is too late to start again */
            twig->node.end = lw_campaign_stop(campaign);
        else if (is_late || !diligence.may_start_again)
            twig->node.end = lw_end_is_complete(twig->node.end) ? diligence.end : twig->node.end;
        else
            unfit = loop_of(tree, path.suspect);
    }
    free(path.distillate.nodes.items);
    free(path.passages.items);
    free(path.trips.items);
    return unfit;
}
