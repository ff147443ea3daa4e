/* Moves an outcome into the tree: its terms into the distillate's table, and its traces into the
 * distillate's numbering. */
#include "explore/tree.h"
#include "support/hash.h"

typedef LW_VECTOR(uint32_t) renumbering;

typedef struct {
    lw_tree *tree;
    lw_copier copier;
    renumbering numbers[LW_EVENT_KIND_COUNT]; /* by kind of event */
    bool is_renumbered;
    lw_bytes trace;
} graft;

/* The index of `item` in `vector`, which gains it if need be. The item has no padding. */
#define INTERN(map, vector, item, index)                                                           \
    do {                                                                                           \
        index = find(map, (vector).items, (vector).count, &(item), sizeof(item));                  \
        if ((index) == (vector).count)                                                             \
            LW_PUSH(vector, item);                                                                 \
    } while (0)

static uint32_t find(lw_map *map, const void *items, size_t count, const void *item, size_t size)
{
    for (uint64_t key = lw_hash_bytes(item, size);; key++) {
        uint64_t *number = lw_map_at(map, key);
        if (!*number)
            *number = count + 1;
        if (*number > count || memcmp((const char *)items + (*number - 1) * size, item, size) == 0)
            return (uint32_t)*number - 1;
    }
}

uint32_t lw_tree_precondition(lw_tree *tree, lw_precondition precondition)
{
    uint64_t key = (uint64_t)precondition.condition->id * LW_ASSUMPTION_COUNT + precondition.reason;
    uint64_t *number = lw_map_at(&tree->preconditions, key);
    if (!*number) {
        LW_PUSH(tree->distillate->preconditions, precondition);
        *number = tree->distillate->preconditions.count;
    }
    return (uint32_t)*number - 1;
}

static uint32_t instruction_index(lw_tree *tree, lw_location location)
{
    uint64_t *number = lw_map_at(&tree->instructions, location);
    if (!*number) {
        LW_PUSH(tree->distillate->instructions, lw_library_describe(tree->library, location));
        *number = tree->distillate->instructions.count;
    }
    return (uint32_t)*number - 1;
}

static uint32_t gap_index(lw_distillate *distillate, const char *name)
{
    LW_EACH (gap, distillate->gaps)
        if (strcmp(*gap, name) == 0)
            return (uint32_t)(gap - distillate->gaps.items);
    LW_PUSH(distillate->gaps, lw_arena_string(&distillate->arena, name));
    return (uint32_t)distillate->gaps.count - 1;
}

static lw_term *adopt(graft *work, lw_term *term)
{
    return term ? lw_copy(&work->copier, term) : NULL;
}

static void renumber(graft *work, lw_event_kind kind, uint32_t index)
{
    work->is_renumbered |= index != work->numbers[kind].count;
    LW_PUSH(work->numbers[kind], index);
}

static void adopt_tables(graft *work, const lw_outcome *outcome)
{
    lw_tree *tree = work->tree;
    uint32_t index;
    LW_EACH (location, outcome->instructions)
        renumber(work, LW_EVENT_INSTRUCTION, instruction_index(tree, *location));
    LW_EACH (access, outcome->accesses) {
        lw_access copy = {access->kind, access->size, adopt(work, access->part), NULL, NULL};
        copy.base = adopt(work, access->base);
        copy.object = adopt(work, access->object);
        INTERN(&tree->accesses, tree->distillate->accesses, copy, index);
        renumber(work, LW_EVENT_ACCESS, index);
    }
    LW_EACH (precondition, outcome->preconditions) {
        lw_precondition copy = {precondition->reason, adopt(work, precondition->condition)};
        renumber(work, LW_EVENT_ASSUME, lw_tree_precondition(tree, copy));
    }
    LW_EACH (alias, outcome->aliases) {
        lw_alias copy = {{adopt(work, alias->bases[0])}};
        copy.bases[1] = adopt(work, alias->bases[1]);
        INTERN(&tree->aliases, tree->distillate->aliases, copy, index);
        renumber(work, LW_EVENT_ALIAS, index);
    }
    LW_EACH (gap, outcome->gaps)
        renumber(work, LW_EVENT_GAP, gap_index(tree->distillate, *gap));
}

static lw_trace adopt_trace(graft *work, lw_trace trace)
{
    if (work->is_renumbered) {
        work->trace.count = 0;
        for (lw_event event; lw_event_take(&trace, &event);) {
            event.index = work->numbers[event.kind].items[event.index];
            lw_event_put(&work->trace, event);
        }
        trace = (lw_trace){work->trace.items, work->trace.count};
    }
    trace.bytes = lw_arena_copy(&work->tree->distillate->arena, trace.bytes, trace.size);
    return trace;
}

static lw_witness adopt_witness(graft *work, lw_witness witness)
{
    lw_binding *bindings = LW_ARENA_NEW(&work->tree->distillate->arena, lw_binding, witness.count);
    for (size_t i = 0; i < witness.count; i++)
        bindings[i] =
            (lw_binding){adopt(work, witness.bindings[i].unknown), witness.bindings[i].value};
    witness.bindings = bindings;
    return witness;
}

void lw_tree_graft(lw_tree *tree, lw_outcome *outcome)
{
    graft work = {.tree = tree, .copier.to = tree->distillate->terms};
    adopt_tables(&work, outcome);

    uint32_t first = (uint32_t)tree->twigs.count;
    size_t start = 0;
    LW_EACH (twig, outcome->twigs) {
        lw_node *node = &twig->node;
        size_t size = node->trace.size;
        if (size)
            node->trace = adopt_trace(&work, (lw_trace){outcome->trace.items + start, size});
        start += size;
        node->condition = adopt(&work, node->condition);
        if (node->detail)
            node->detail = lw_arena_string(&tree->distillate->arena, node->detail);
        node->witness = adopt_witness(&work, node->witness);
        node->parent += twig->has_inherited_parent ? 0 : first;
        if (twig->has_inherited_parent || twig != outcome->twigs.items)
            tree->twigs.items[node->parent].node.children[twig->side] = (uint32_t)tree->twigs.count;
        LW_PUSH(tree->twigs, *twig);
    }
    LW_EACH (fork, outcome->rest.forks) {
        fork->twig += fork->is_inherited ? 0 : first;
        fork->is_inherited = true;
    }
    tree->paths += outcome->paths;

    lw_copier_free(&work.copier);
    for (size_t i = 0; i < LW_COUNT(work.numbers); i++)
        free(work.numbers[i].items);
    free(work.trace.items);
}
