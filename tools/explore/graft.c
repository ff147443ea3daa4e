/* Moves an outcome into the tree: its terms into the distillate's table, and its traces into the
 * distillate's numbering. */
#include "explore/tree.h"
#include "support/hash.h"

/* The index of `item` in `vector`, which gains it if need be. The item has no padding. */
#define INTERN(map, vector, item, index)                                                           \
    do {                                                                                           \
        index = find(map, (vector).items, (vector).count, &(item), sizeof(item));                  \
        if ((index) == (vector).count)                                                             \
            LW_PUSH(vector, item);                                                                 \
    } while (0)

#define IS_SAME(a, b, count)                                                                       \
    (!(count) || memcmp((const void *)(a), (const void *)(b), (count) * sizeof *(a)) == 0)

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
    if (lw_is_stub(precondition.reason))
        key = lw_hash_mix(key, lw_hash_bytes(&precondition.call, sizeof precondition.call));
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

static lw_term *adopt(lw_graft *work, lw_term *term)
{
    return term ? lw_copy(&work->copier, term) : NULL;
}

static lw_trace adopt_trace(lw_graft *work, lw_trace trace);

static lw_term **adopt_all(lw_graft *work, lw_term *const *terms, size_t count)
{
    lw_term **copies = LW_ARENA_NEW(&work->tree->distillate->arena, lw_term *, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = adopt(work, terms[i]);
    return copies;
}

static bool is_same_lap(const lw_lap *a, const lw_lap *b, size_t variable_count)
{
    return a->condition_count == b->condition_count && a->trace.size == b->trace.size &&
           IS_SAME(a->conditions, b->conditions, a->condition_count) &&
           IS_SAME(a->trace.bytes, b->trace.bytes, a->trace.size) &&
           IS_SAME(a->next, b->next, variable_count);
}

static bool is_same_repeat(const lw_repeat *a, const lw_repeat *b)
{
    bool is_same = a->counter == b->counter && a->bound == b->bound &&
                   a->exhausted == b->exhausted && a->lap_count == b->lap_count &&
                   a->variable_count == b->variable_count &&
                   IS_SAME(a->variables, b->variables, a->variable_count);
    for (size_t i = 0; is_same && i < a->lap_count; i++)
        is_same = is_same_lap(&a->laps[i], &b->laps[i], a->variable_count);
    return is_same;
}

/* Paths that were followed apart can be joined only as far as their events are the same. */
static uint32_t repeat_index(lw_tree *tree, lw_repeat repeat)
{
    lw_distillate *distillate = tree->distillate;
    for (size_t i = 0; tree->is_followed && i < distillate->repeats.count; i++)
        if (is_same_repeat(&distillate->repeats.items[i], &repeat))
            return (uint32_t)i;
    LW_PUSH(distillate->repeats, repeat);
    return (uint32_t)distillate->repeats.count - 1;
}

static uint32_t adopt_repeat(lw_graft *work, lw_repeat repeat)
{
    lw_distillate *distillate = work->tree->distillate;
    repeat.counter = adopt(work, repeat.counter);
    repeat.bound = adopt(work, repeat.bound);
    repeat.exhausted = adopt(work, repeat.exhausted);
    repeat.variables = lw_arena_copy(&distillate->arena, repeat.variables,
                                     repeat.variable_count * sizeof(lw_loop_variable));
    for (size_t i = 0; i < repeat.variable_count; i++) {
        repeat.variables[i].symbol = adopt(work, repeat.variables[i].symbol);
        repeat.variables[i].initial = adopt(work, repeat.variables[i].initial);
    }
    repeat.laps = lw_arena_copy(&distillate->arena, repeat.laps, repeat.lap_count * sizeof(lw_lap));
    for (lw_lap *lap = repeat.laps; lap < repeat.laps + repeat.lap_count; lap++) {
        lap->conditions = adopt_all(work, lap->conditions, lap->condition_count);
        lap->next = adopt_all(work, lap->next, repeat.variable_count);
        lap->trace = adopt_trace(work, lap->trace);
    }
    return repeat_index(work->tree, repeat);
}

static uint32_t adopt_access(lw_graft *work, lw_access access)
{
    uint32_t index;
    access.part = adopt(work, access.part);
    access.base = adopt(work, access.base);
    access.object = adopt(work, access.object);
    INTERN(&work->tree->accesses, work->tree->distillate->accesses, access, index);
    return index;
}

static uint32_t adopt_alias(lw_graft *work, lw_alias alias)
{
    uint32_t index;
    for (size_t i = 0; i < LW_COUNT(alias.bases); i++)
        alias.bases[i] = adopt(work, alias.bases[i]);
    INTERN(&work->tree->aliases, work->tree->distillate->aliases, alias, index);
    return index;
}

static uint32_t adopt_event(lw_graft *work, lw_event event)
{
    const lw_outcome *outcome = work->outcome;
    switch (event.kind) {
    case LW_EVENT_INSTRUCTION:
        return instruction_index(work->tree, outcome->instructions.items[event.index]);
    case LW_EVENT_ACCESS:
        return adopt_access(work, outcome->accesses.items[event.index]);
    case LW_EVENT_ASSUME: {
        lw_precondition precondition = outcome->preconditions.items[event.index];
        precondition.condition = lw_copy(&work->copier, precondition.condition);
        precondition.call.callee = adopt(work, precondition.call.callee);
        for (unsigned i = 0; i < LW_RESULT_WORDS; i++)
            precondition.call.results[i] = adopt(work, precondition.call.results[i]);
        return lw_tree_precondition(work->tree, precondition);
    }
    case LW_EVENT_ALIAS:
        return adopt_alias(work, outcome->aliases.items[event.index]);
    case LW_EVENT_GAP:
        return gap_index(work->tree->distillate, outcome->gaps.items[event.index]);
    default:
        return adopt_repeat(work, outcome->repeats.items[event.index]);
    }
}

static __attribute__((noinline)) uint32_t number_anew(lw_graft *work, lw_event event)
{
    uint32_t index = adopt_event(work, event);
    LW_EXTEND(work->numbers[event.kind], event.index + 1);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has just been extended */
    work->numbers[event.kind].items[event.index] = index + 1;
    return index;
}

static uint32_t renumber(lw_graft *work, lw_event event)
{
    const lw_renumbering *numbers = &work->numbers[event.kind];
    uint32_t known = event.index < numbers->count ? numbers->items[event.index] : 0;
    return known ? known - 1 : number_anew(work, event);
}

/* The buffer is a local while it is in use, so that it stays in registers, and so that the laps of
 * a repeat get one of their own. */
static lw_trace adopt_trace(lw_graft *work, lw_trace trace)
{
    lw_bytes buffer = work->spare;
    work->spare = (lw_bytes){0};
    buffer.count = 0;
    LW_RESERVE(buffer, trace.size + LW_VARINT_MAX);
    for (lw_event event; lw_event_take(&trace, &event);) {
        event.index = renumber(work, event);
        lw_event_put(&buffer, event);
    }
    free(work->spare.items);
    work->spare = buffer;
    return (lw_trace){lw_arena_copy(&work->tree->distillate->arena, buffer.items, buffer.count),
                      buffer.count};
}

static const lw_stored_witness *adopt_witness(lw_graft *work, const lw_stored_witness *witness)
{
    lw_witness_push_lineage(witness, &work->witnesses, &work->pending);
    while (work->pending.count) {
        const lw_stored_witness *next = LW_POP(work->pending);
        lw_stored_witness *copy = lw_witness_new(
            &work->tree->distillate->arena,
            lw_map_get_pointer(&work->witnesses, (uintptr_t)next->base), next->shared, next->count);
        for (size_t i = 0; i < next->count; i++)
            copy->bindings[i] =
                (lw_binding){adopt(work, next->bindings[i].unknown), next->bindings[i].value};
        lw_map_put_pointer(&work->witnesses, (uintptr_t)next, copy);
    }
    return lw_map_get_pointer(&work->witnesses, (uintptr_t)witness);
}

lw_graft lw_graft_new(lw_tree *tree, lw_outcome *outcome)
{
    return (lw_graft){.tree = tree, .outcome = outcome, .copier.to = tree->distillate->terms};
}

void lw_graft_twigs(lw_graft *work)
{
    lw_tree *tree = work->tree;
    lw_outcome *outcome = work->outcome;
    uint32_t first = (uint32_t)tree->twigs.count;
    size_t start = 0;
    LW_EACH (twig, outcome->twigs) {
        lw_node *node = &twig->node;
        size_t size = node->trace.size;
        if (size)
            node->trace = adopt_trace(work, (lw_trace){outcome->trace.items + start, size});
        start += size;
        node->condition = adopt(work, node->condition);
        node->target = adopt(work, node->target);
        if (node->detail)
            node->detail = lw_arena_string(&tree->distillate->arena, node->detail);
        if (node->witness)
            node->witness = adopt_witness(work, node->witness);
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
}

void lw_graft_free(lw_graft *work)
{
    lw_copier_free(&work->copier);
    for (size_t i = 0; i < LW_COUNT(work->numbers); i++)
        free(work->numbers[i].items);
    lw_map_free(&work->witnesses);
    free((void *)work->pending.items);
    free(work->spare.items);
}

void lw_tree_graft(lw_tree *tree, lw_outcome *outcome)
{
    lw_graft work = lw_graft_new(tree, outcome);
    lw_graft_twigs(&work);
    lw_graft_free(&work);
}
