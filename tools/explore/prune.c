/* From twigs to a distillate's nodes. A fork with an infeasible side is no fork, and one with an
 * excluded side is a precondition: either way, it and its other side become one node. */
#include "explore/tree.h"

typedef struct {
    uint32_t twig; /* 0 for a side that was not explored */
    uint32_t parent;
    bool side;
} visit;

static bool is_kept(const lw_tree *tree, uint32_t child)
{
    return !child || tree->twigs.items[child].fate == LW_TWIG_KEPT;
}

/* A fork whose paths were all refuted goes too. To refute a path takes its repeats to end, and
 * their preconditions to hold, which the forks before those know nothing of. */
static void spread_refutations(lw_tree *tree)
{
    for (size_t i = tree->twigs.count; tree->distillate->repeats.count && --i > 0;) {
        lw_twig *twig = &tree->twigs.items[i];
        const uint32_t *children = twig->node.children;
        if (twig->node.condition && !is_kept(tree, children[0]) && !is_kept(tree, children[1])) {
            const lw_twig *sides[] = {&tree->twigs.items[children[0]],
                                      &tree->twigs.items[children[1]]};
            const lw_twig *weaker = sides[sides[1]->fate == LW_TWIG_EXCLUDED];
            twig->fate = weaker->fate;
            twig->reason = weaker->reason;
        }
        if (twig->fate == LW_TWIG_INFEASIBLE && lw_trace_count(twig->node.trace, LW_EVENT_REPEAT)) {
            twig->fate = LW_TWIG_EXCLUDED;
            twig->reason = LW_ASSUME_FEW_TRIPS;
        }
    }
}

/* The paths with this end break an assumption, such as that an index stays inside its object. They
 * are excluded, unless there are no others. */
static void exclude(lw_tree *tree, lw_end end, lw_assumption reason)
{
    bool *is_out = LW_NEW(bool, tree->twigs.count);
    for (size_t i = tree->twigs.count; i-- > 0;) {
        const lw_node *node = &tree->twigs.items[i].node;
        is_out[i] = node->condition || node->end == end;
        for (unsigned side = 0; node->condition && side < 2; side++) {
            uint32_t child = node->children[side];
            is_out[i] &= child && (is_out[child] || !is_kept(tree, child));
        }
    }
    for (size_t i = 0; i < tree->twigs.count && !is_out[0]; i++) {
        if (is_out[i] && tree->twigs.items[i].fate == LW_TWIG_KEPT) {
            tree->twigs.items[i].fate = LW_TWIG_EXCLUDED;
            tree->twigs.items[i].reason = reason;
        }
    }
    free(is_out);
}

/* Goes down from a twig to the next real fork or leaf, and gives that the whole stretch's trace. */
static lw_node join_stretch(lw_tree *tree, lw_node node, lw_node unexplored, lw_bytes *joined)
{
    joined->count = 0;
    while (node.condition &&
           !(is_kept(tree, node.children[0]) && is_kept(tree, node.children[1]))) {
        bool side = is_kept(tree, node.children[1]);
        const lw_twig *lost = &tree->twigs.items[node.children[!side]];
        lw_bytes_append(joined, node.trace);
        if (lost->fate == LW_TWIG_EXCLUDED) {
            lw_term *taken =
                side ? node.condition : lw_not(tree->distillate->terms, node.condition);
            uint32_t index = lw_tree_precondition(
                tree, (lw_precondition){.reason = lost->reason, .condition = taken});
            lw_event_put(joined, (lw_event){LW_EVENT_ASSUME, index, 0});
        }
        node = node.children[side] ? tree->twigs.items[node.children[side]].node : unexplored;
    }
    if (joined->count) {
        lw_bytes_append(joined, node.trace);
        node.trace.bytes = lw_arena_copy(&tree->distillate->arena, joined->items, joined->count);
        node.trace.size = joined->count;
    }
    return node;
}

void lw_tree_prune(lw_tree *tree, lw_end unexplored)
{
    spread_refutations(tree);
    exclude(tree, LW_END_RULED_OUT, LW_ASSUME_USER);
    exclude(tree, LW_END_OUT_OF_BOUNDS, LW_ASSUME_IN_BOUNDS);
    lw_distillate *distillate = tree->distillate;
    const lw_node stump = {.end = unexplored};
    lw_bytes joined = {0};
    LW_VECTOR(visit) pending = {0};
    LW_PUSH(pending, {0});
    while (pending.count) {
        visit next = LW_POP(pending);
        uint32_t number = (uint32_t)distillate->nodes.count;
        lw_node node = next.twig || !number ? tree->twigs.items[next.twig].node : stump;
        node = join_stretch(tree, node, stump, &joined);
        node.parent = next.parent;
        if (number)
            distillate->nodes.items[next.parent].children[next.side] = number;
        for (unsigned side = 0; node.condition && side < 2; side++)
            LW_PUSH(pending, {node.children[side], number, side});
        LW_PUSH(distillate->nodes, node);
    }
    free(pending.items);
    free(joined.items);
}
