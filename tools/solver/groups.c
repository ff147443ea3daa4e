/* Union-find by size and without path compression, so that a union can be taken back. */
#include "solver/groups.h"

#include "support/search.h"

static uint32_t root_of(const lw_groups *groups, lw_term *term)
{
    uint32_t id = term->id;
    while (groups->sets.items[id].parent != id)
        id = groups->sets.items[id].parent;
    return id;
}

/* Makes two rings one, or that one the same two again. */
static void splice(struct lw_set *a, struct lw_set *b)
{
    uint32_t next = a->next;
    a->next = b->next;
    b->next = next;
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
    splice(&sets[smaller], &sets[larger]);
    LW_PUSH(groups->unions, smaller);
}

static void add_term(lw_groups *groups, lw_term *term)
{
    groups->sets.items[term->id] = (struct lw_set){term->id, 1, term->id, 0};
    LW_PUSH(groups->terms, term);
    if (lw_is_unknown(term))
        return;
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        if (!lw_is_const(term->operands[i]))
            unite(groups, term, term->operands[i]);
}

static void push(lw_groups *groups, lw_term *condition)
{
    LW_PUSH(groups->stack, {condition, groups->terms.count, groups->unions.count, 0});
    LW_EXTEND(groups->sets, condition->id + 1);
    groups->walk.stop_at_reads = true;
    lw_walk_from(&groups->walk, condition);
    LW_EACH (term, groups->walk.order)
        add_term(groups, *term);
    uint32_t *place = &groups->sets.items[condition->id].place;
    LW_LAST(groups->stack).earlier = *place;
    *place = (uint32_t)groups->stack.count;
}

static void pop(lw_groups *groups)
{
    struct lw_grouped top = LW_POP(groups->stack);
    groups->sets.items[top.condition->id].place = top.earlier;
    while (groups->unions.count > top.unions) {
        uint32_t id = LW_POP(groups->unions);
        struct lw_set *set = &groups->sets.items[id];
        groups->sets.items[set->parent].size -= set->size;
        splice(set, &groups->sets.items[set->parent]);
        set->parent = id;
    }
    while (groups->terms.count > top.terms)
        lw_walk_forget(&groups->walk, LW_POP(groups->terms));
}

size_t lw_groups_update(lw_groups *groups, lw_term *const *conditions, size_t count,
                        size_t standing)
{
    size_t kept = standing, most = LW_MIN(count, groups->stack.count);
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

static int by_number(const void *left, const void *right)
{
    return LW_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void select_from_ring(lw_groups *groups, uint32_t root, lw_term_list *group)
{
    const struct lw_set *sets = groups->sets.items;
    groups->places.count = 0;
    uint32_t id = root;
    do {
        for (uint32_t place = sets[id].place; place; place = groups->stack.items[place - 1].earlier)
            LW_PUSH(groups->places, place - 1);
        id = sets[id].next;
    } while (id != root);
    LW_SORT(groups->places, by_number);
    LW_EACH (place, groups->places)
        LW_PUSH(*group, groups->stack.items[*place].condition);
}

/* For a large group, going through the stack is quicker than sorting. */
void lw_groups_select(lw_groups *groups, lw_term *condition, lw_term_list *group)
{
    const size_t small_share = 8;
    uint32_t root = root_of(groups, condition);
    group->count = 0;
    if (groups->sets.items[root].size < groups->stack.count / small_share) {
        select_from_ring(groups, root, group);
        return;
    }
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
    free(groups->places.items);
}
