/* Each term has a set of keys, which stand for the unknowns that it uses, and the conditions of a
 * path join keys into groups. A read is an unknown of its own: `p->flags != 0` says nothing of `p`.
 * Only where reads of one object may or may not overlap, as a[i] and a[j] do, does their value
 * depend on their offsets. */
#include "project/slicer.h"

#include "support/arena.h"
#include "support/hash.h"
#include "support/map.h"
#include "term/linear.h"

#define SEVERAL_PARTS UINT64_MAX

typedef struct key_set {
    const uint32_t *items;
    size_t count;
} key_set;

typedef struct group {
    uint64_t path; /* the rest is left from an earlier path, unless this is the current one */
    uint64_t hash; /* of its conditions */
    uint64_t mark;
    uint32_t parent;
} group;

struct lw_slicer {
    lw_terms *terms;
    lw_map parts_read; /* by object: 1 + the part of the addresses of its reads, or SEVERAL_PARTS */
    lw_map keys;       /* by what they stand for */
    LW_VECTOR(key_set) key_sets; /* by term id */
    LW_VECTOR(group) groups;     /* by key */
    const lw_term_list *conditions;
    uint64_t path, mark;
    lw_walk walk;
    lw_arena arena;
};

lw_slicer *lw_slicer_new(lw_terms *terms)
{
    lw_slicer *slicer = LW_NEW(lw_slicer, 1);
    slicer->terms = terms;
    slicer->walk.stop_at_reads = true;
    for (size_t id = 0; id < lw_terms_count(terms); id++) {
        lw_term *term = lw_terms_at(terms, id);
        if (term->op != LW_OP_READ)
            continue;
        uint64_t offset, part = 1 + (uintptr_t)lw_split_constant(term->operands[0], &offset);
        uint64_t *known = lw_map_at(&slicer->parts_read, term->operands[1]->id);
        *known = !*known || *known == part ? part : SEVERAL_PARTS;
    }
    return slicer;
}

void lw_slicer_free(lw_slicer *slicer)
{
    lw_map_free(&slicer->parts_read);
    lw_map_free(&slicer->keys);
    free(slicer->key_sets.items);
    free(slicer->groups.items);
    lw_walk_free(&slicer->walk);
    lw_arena_free(&slicer->arena);
    free(slicer);
}

/* What a key can stand for, beside a word of an object, which goes by its number. */
#define THE_TERM UINT64_MAX
#define THE_CONTENTS (UINT64_MAX - 1)

static uint32_t key_for(lw_slicer *slicer, lw_term *term, uint64_t aspect)
{
    uint64_t *number = lw_map_at(&slicer->keys, lw_hash_mix(term->id, aspect));
    if (!*number) {
        LW_PUSH(slicer->groups, (group){0});
        *number = slicer->groups.count;
    }
    return (uint32_t)*number - 1;
}

typedef LW_VECTOR(uint32_t) key_list;

static void add_read(lw_slicer *slicer, lw_term *read, key_list *keys, lw_term_list *pending)
{
    lw_term *address = read->operands[0], *object = read->operands[1];
    if (lw_map_get(&slicer->parts_read, object->id) == SEVERAL_PARTS) {
        LW_PUSH(*keys, key_for(slicer, object, THE_CONTENTS));
        LW_PUSH(*pending, lw_sub(slicer->terms, address, object));
        return;
    }
    uint64_t offset;
    lw_split_constant(address, &offset);
    LW_PUSH(*keys, key_for(slicer, object, offset / 8));
    LW_PUSH(*keys, key_for(slicer, object, (offset + (read->width - 1) / 8) / 8));
}

static key_set find_keys(lw_slicer *slicer, lw_term *root)
{
    key_list keys = {0};
    lw_term_list pending = {0};
    LW_PUSH(pending, root);
    lw_walk_restart(&slicer->walk);
    while (pending.count) {
        lw_walk_from(&slicer->walk, LW_POP(pending));
        LW_EACH (term, slicer->walk.order) {
            if ((*term)->op == LW_OP_READ)
                add_read(slicer, *term, &keys, &pending);
            else if ((*term)->op == LW_OP_SYMBOL)
                LW_PUSH(keys, key_for(slicer, *term, THE_TERM));
        }
    }
    if (!keys.count)
        LW_PUSH(keys, key_for(slicer, root, THE_TERM));
    key_set set = {lw_arena_copy(&slicer->arena, keys.items, keys.count * sizeof *keys.items),
                   keys.count};
    free(keys.items);
    free((void *)pending.items);
    return set;
}

/* Never empty. */
static key_set keys_of(lw_slicer *slicer, lw_term *term)
{
    LW_EXTEND(slicer->key_sets, term->id + 1);
    if (!slicer->key_sets.items[term->id].count)
        slicer->key_sets.items[term->id] = find_keys(slicer, term);
    return slicer->key_sets.items[term->id];
}

static group *group_of(lw_slicer *slicer, uint32_t key)
{
    group *groups = slicer->groups.items;
    if (groups[key].path != slicer->path)
        groups[key] = (group){.path = slicer->path, .parent = key};
    while (groups[key].parent != key) {
        groups[key].parent = groups[groups[key].parent].parent;
        key = groups[key].parent;
    }
    return &groups[key];
}

static void merge(lw_slicer *slicer, group *into, key_set keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        group *other = group_of(slicer, keys.items[i]);
        into->hash += other == into ? 0 : other->hash;
        other->parent = into->parent;
    }
}

void lw_slicer_select(lw_slicer *slicer, const lw_term_list *conditions)
{
    slicer->path++;
    slicer->conditions = conditions;
    LW_EACH (condition, *conditions) {
        key_set keys = keys_of(slicer, *condition);
        group *joined = group_of(slicer, keys.items[0]);
        merge(slicer, joined, keys);
        joined->hash += (*condition)->hash;
    }
}

/* Leaves a new mark on the groups of the slice. */
uint64_t lw_slicer_hash(lw_slicer *slicer, lw_term *term)
{
    key_set keys = keys_of(slicer, term);
    uint64_t hash = 0;
    slicer->mark++;
    for (size_t i = 0; i < keys.count; i++) {
        group *found = group_of(slicer, keys.items[i]);
        hash += found->mark == slicer->mark ? 0 : found->hash;
        found->mark = slicer->mark;
    }
    return hash;
}

void lw_slicer_collect(lw_slicer *slicer, lw_term *term, lw_term_list *slice)
{
    lw_slicer_hash(slicer, term);
    LW_EACH (condition, *slicer->conditions)
        if (group_of(slicer, keys_of(slicer, *condition).items[0])->mark == slicer->mark)
            LW_PUSH(*slice, *condition);
}

void lw_slicer_tie(lw_slicer *slicer, lw_term *a, lw_term *b)
{
    key_set first = keys_of(slicer, a), second = keys_of(slicer, b);
    group *joined = group_of(slicer, first.items[0]);
    merge(slicer, joined, first);
    merge(slicer, joined, second);
}

uint32_t lw_slicer_group(lw_slicer *slicer, lw_term *term)
{
    uint32_t key = keys_of(slicer, term).items[0];
    return group_of(slicer, key)->parent;
}
