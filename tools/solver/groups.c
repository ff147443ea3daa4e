/* Union-find by size and without path compression, so that a union can be taken back. */
#include "solver/groups.h"

static uint32_t root_of(const lw_groups *groups, lw_term *term)
{
    uint32_t id = term->id;
    while (groups->sets.items[id].parent != id)
        id = groups->sets.items[id].parent;
    return id;
}

static void unite(lw_groups *groups, lw_term *a, lw_term *b)
{
    struct lw_set *sets = groups->sets.items;
    uint32_t first = root_of(groups, a), second = root_of(groups, b);
    if (first == second)
        return;
    uint32_t smaller = sets[first].size < sets[second].size ? first : second;
    uint32_t larger = first ^ second ^ smaller;
    sets[smaller].parent = larger;
    sets[larger].size += sets[smaller].size;
    LW_PUSH(groups->unions, smaller);
}

static void add_term(lw_groups *groups, lw_term *term)
{
    groups->sets.items[term->id] = (struct lw_set){term->id, 1};
    LW_PUSH(groups->terms, term);
    if (lw_is_unknown(term))
        return;
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        if (!lw_is_const(term->operands[i]))
            unite(groups, term, term->operands[i]);
}

static void push(lw_groups *groups, lw_term *condition)
{
    LW_PUSH(groups->stack, {condition, groups->terms.count, groups->unions.count});
    LW_EXTEND(groups->sets, condition->id + 1);
    groups->walk.stop_at_reads = true;
    lw_walk_from(&groups->walk, condition);
    LW_EACH (term, groups->walk.order)
        add_term(groups, *term);
}

static void pop(lw_groups *groups)
{
    struct lw_grouped top = LW_POP(groups->stack);
    while (groups->unions.count > top.unions) {
        uint32_t id = LW_POP(groups->unions);
        struct lw_set *set = &groups->sets.items[id];
        groups->sets.items[set->parent].size -= set->size;
        set->parent = id;
    }
    while (groups->terms.count > top.terms)
        lw_walk_forget(&groups->walk, LW_POP(groups->terms));
}

size_t lw_groups_update(lw_groups *groups, lw_term *const *conditions, size_t count)
{
    size_t kept = 0, most = LW_MIN(count, groups->stack.count);
    while (kept < most && groups->stack.items[kept].condition == conditions[kept])
        kept++;
    while (groups->stack.count > kept)
        pop(groups);
    for (size_t i = kept; i < count; i++)
        push(groups, conditions[i]);
    return kept;
}

bool lw_groups_mention(const lw_groups *groups, lw_term *term)
{
    return lw_walk_visited(&groups->walk, term);
}

void lw_groups_select(const lw_groups *groups, lw_term *condition, lw_term_list *group)
{
    uint32_t root = root_of(groups, condition);
    group->count = 0;
    LW_EACH (entry, groups->stack)
        if (root_of(groups, entry->condition) == root)
            LW_PUSH(*group, entry->condition);
}

void lw_groups_free(lw_groups *groups)
{
    free(groups->stack.items);
    lw_walk_free(&groups->walk);
    free((void *)groups->terms.items);
    free(groups->sets.items);
    free(groups->unions.items);
}
