/* Walks down the tree and a path together, for as long as they agree. */
#include "explore/follow/join.h"

/* A variant's place among the values from outside is far beyond any that a path takes. */
enum {
    FIRST_VARIANT = 1 << 30
};

static lw_node *node_at(const lw_joiner *joiner, uint32_t twig)
{
    return &joiner->tree->twigs.items[twig].node;
}

bool lw_is_variant(lw_term *term)
{
    return term && term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_FRESH &&
           term->symbol->index >= FIRST_VARIANT;
}

static uint64_t witness_value(void *context, lw_term *unknown, uint64_t address)
{
    (void)address;
    lw_joiner *joiner = context;
    uint64_t place = lw_map_get(&joiner->values, unknown->id);
    bool is_region = unknown->op == LW_OP_SYMBOL && unknown->symbol->kind == LW_SYMBOL_REGION;
    joiner->lacks_value |= !place && !(is_region && joiner->tests_equality);
    return place ? joiner->witness.bindings[place - 1].value : UINT64_MAX;
}

/* The side of `condition` that the path's witness takes, if it has values for all of it. */
static bool witness_side(lw_joiner *joiner, lw_term *condition, bool *side)
{
    for (size_t i = joiner->values.count; i < joiner->witness.count; i++)
        *lw_map_at(&joiner->values, joiner->witness.bindings[i].unknown->id) = i + 1;
    joiner->evaluator.unknown = witness_value;
    joiner->evaluator.context = joiner;
    joiner->evaluator.walk.stop_at_reads = true;
    joiner->lacks_value = false;
    /* A pointer does not equal a global that the path never met, such as another callee. */
    joiner->tests_equality = condition->op == LW_OP_EQ;
    lw_evaluator_restart(&joiner->evaluator);
    *side = lw_evaluate(&joiner->evaluator, condition);
    return !joiner->lacks_value;
}

/* The bytes of the whole events that two traces start with. */
static size_t shared_size(lw_trace a, lw_trace b)
{
    size_t same = 0;
    while (same < LW_MIN(a.size, b.size) && a.bytes[same] == b.bytes[same])
        same++;
    if (same == a.size || same == b.size)
        return same;
    lw_trace rest = {a.bytes, same};
    size_t whole = 0;
    for (lw_event event; lw_event_take(&rest, &event);)
        whole = same - rest.size;
    return whole;
}

static void skip(lw_trace *trace, size_t size)
{
    if (size)
        *trace = (lw_trace){trace->bytes + size, trace->size - size};
}

static bool ends_alike(const lw_node *a, const lw_node *b)
{
    return a->trace.size == b->trace.size && a->condition == b->condition &&
           (a->condition || a->end == b->end);
}

/* At a variant, a path stays with the older side for as long as it has anything in common. */
static bool belongs_under(const lw_node *old, const lw_node *path)
{
    return shared_size(old->trace, path->trace) || (!old->trace.size && ends_alike(old, path));
}

/* Puts a fork on a new variant `size` bytes into the twig that `*link` names. */
static void split(lw_joiner *joiner, uint32_t *link, size_t size)
{
    lw_tree *tree = joiner->tree;
    lw_distillate *distillate = tree->distillate;
    uint32_t number = (uint32_t)joiner->variants.count;
    lw_symbol symbol = {LW_SYMBOL_FRESH, FIRST_VARIANT + number,
                        .name = lw_arena_format(&distillate->arena, "variant_%u", number + 1)};
    LW_PUSH(joiner->variants, lw_symbol_term(distillate->terms, &symbol, 1));

    /* The twig keeps its number, which an open fork may name. */
    uint32_t old = *link, added = (uint32_t)tree->twigs.count;
    lw_node *rest = node_at(joiner, old);
    lw_twig fork = {.node = {.trace = {rest->trace.bytes, size},
                             .condition = LW_LAST(joiner->variants),
                             .children = {old}}};
    skip(&rest->trace, size);
    *link = added;
    LW_PUSH(tree->twigs, fork);
}

static void find_route(lw_joiner *joiner, uint32_t root, uint32_t leaf)
{
    joiner->route.count = 0;
    for (uint32_t twig = leaf; twig != root; twig = node_at(joiner, twig)->parent)
        LW_PUSH(joiner->route, twig);
    joiner->witness = lw_witness_expand(node_at(joiner, leaf)->witness, &joiner->room);
    lw_map_clear(&joiner->values);
}

void lw_join(lw_joiner *joiner, uint32_t root, uint32_t leaf)
{
    find_route(joiner, root, leaf);
    uint32_t parent = 0, path = root, depth = 0;
    bool side = false, passed_other_fork = false;
    for (uint32_t here; (here = node_at(joiner, parent)->children[side]);) {
        lw_node *old = node_at(joiner, here), *new = node_at(joiner, path);
        size_t shared = shared_size(old->trace, new->trace);
        bool reaches_end = shared == old->trace.size, old_side = side;
        if (reaches_end && ends_alike(old, new) && !old->condition) {
            old->count += new->count;
            joiner->first_new_fork = UINT32_MAX;
            return;
        }
        passed_other_fork = !(reaches_end && ends_alike(old, new));
        if (!passed_other_fork) {
            path = LW_POP(joiner->route);
            side = new->children[1] == path;
            depth++;
        } else if (reaches_end && lw_is_variant(old->condition)) {
            skip(&new->trace, shared);
            side = !belongs_under(node_at(joiner, old->children[0]), new);
        } else if (reaches_end && old->condition && witness_side(joiner, old->condition, &side)) {
            skip(&new->trace, shared);
        } else {
            side = old_side;
            split(joiner, &node_at(joiner, parent)->children[side], shared);
            here = node_at(joiner, parent)->children[side];
            skip(&node_at(joiner, path)->trace, shared);
            side = true;
        }
        parent = here;
    }
    node_at(joiner, parent)->children[side] = path;
    /* The path knows nothing of a condition that it passed just now: it is as if `n == 9` followed
     * `n != 7`, and its own other side could be 7 again. */
    joiner->first_new_fork = depth + passed_other_fork;
}

void lw_joiner_start(lw_joiner *joiner, lw_tree *tree)
{
    *joiner = (lw_joiner){.tree = tree};
    tree->is_followed = true;
    LW_PUSH(tree->twigs, {0});
}

/* A witness takes its path only with the variants on the way to it. */
static void bind_variants(lw_joiner *joiner, uint32_t leaf, lw_node_list *route)
{
    lw_distillate *distillate = joiner->tree->distillate;
    lw_witness witness = lw_witness_expand(distillate->nodes.items[leaf].witness, &joiner->room);
    lw_binding_list bindings = {0};
    for (size_t i = 0; i < witness.count; i++)
        if (!lw_is_variant(witness.bindings[i].unknown))
            LW_PUSH(bindings, witness.bindings[i]);
    lw_distillate_route(distillate, leaf, route);
    for (size_t i = 0; i + 1 < route->count; i++) {
        const lw_node *node = &distillate->nodes.items[route->items[i]];
        if (lw_is_variant(node->condition))
            LW_PUSH(bindings, {node->condition, node->children[1] == route->items[i + 1]});
    }
    distillate->nodes.items[leaf].witness =
        lw_witness_store(&distillate->arena, bindings.items, bindings.count);
    free(bindings.items);
}

void lw_joiner_finish(lw_joiner *joiner)
{
    lw_tree *tree = joiner->tree;
    tree->twigs.items[0] = tree->twigs.items[tree->twigs.items[0].node.children[0]];
    lw_tree_prune(tree, LW_END_NOT_TAKEN);

    lw_distillate *distillate = tree->distillate;
    lw_node_list route = {0};
    for (uint32_t i = 0; joiner->variants.count && i < distillate->nodes.count; i++)
        if (distillate->nodes.items[i].witness)
            bind_variants(joiner, i, &route);
    free(route.items);
    free(joiner->route.items);
    free(joiner->room.items);
    free((void *)joiner->variants.items);
    lw_map_free(&joiner->values);
    lw_evaluator_free(&joiner->evaluator);
}
