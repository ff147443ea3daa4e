/* Each term has a twin, which is its value for a second input. The question is whether the path's
 * conditions and their twins allow an address and its twin to differ. Whether the address of a load
 * can change is asked first and apart: a chain of pointers is then a chain of small questions. */
#include "project/change.h"

#include "project/lines.h"
#include "support/hash.h"

struct lw_changes {
    lw_inquiry *inquiry;
    const lw_quantity *quantity;
    lw_copier twins;
    lw_map verdicts; /* 1 + the verdict, by the hash of the question */
    lw_map parts;    /* of this path, by id */
    lw_arena arena;  /* of this path */
    lw_walk walk;
};

/* The variable part of an address, on one path. */
typedef struct part {
    lw_term *term;
    lw_term *steady; /* that its unknowns equal their twins, but for those of the quantity */
    uint64_t hash;   /* of the two, and the slice */
    lw_verdict differs, leaves_line;
} part;

/* Twins read other objects, so that their memory is their own. The program is loaded only once. */
static lw_term *twin_of_unknown(void *context, lw_term *unknown)
{
    const lw_copier *twins = context;
    if (unknown->op == LW_OP_READ)
        return lw_read(twins->to, twins->copies.items[unknown->operands[0]->id],
                       lw_not(twins->to, unknown->operands[1]), unknown->width);
    if (unknown->symbol->kind == LW_SYMBOL_REGION)
        return unknown;
    lw_symbol twin = {LW_SYMBOL_LOCAL, unknown->id, "twin", &unknown->range, 0};
    return lw_symbol_term(twins->to, &twin, unknown->width);
}

lw_changes *lw_changes_new(lw_inquiry *inquiry, const lw_quantity *quantity)
{
    lw_changes *changes = LW_NEW(lw_changes, 1);
    changes->inquiry = inquiry;
    changes->quantity = quantity;
    changes->twins =
        (lw_copier){.to = inquiry->terms, .replace = twin_of_unknown, .context = &changes->twins};
    changes->walk.stop_at_reads = true;
    return changes;
}

void lw_changes_free(lw_changes *changes)
{
    lw_copier_free(&changes->twins);
    lw_map_free(&changes->verdicts);
    lw_map_free(&changes->parts);
    lw_arena_free(&changes->arena);
    lw_walk_free(&changes->walk);
    free(changes);
}

void lw_changes_restart(lw_changes *changes)
{
    lw_map_clear(&changes->parts);
    lw_arena_free(&changes->arena);
}

static lw_term *twin_of(lw_changes *changes, lw_term *term)
{
    return lw_copy(&changes->twins, term);
}

/* The twins start from the witness's values too, so that only the goal is false. */
static lw_verdict ask_afresh(lw_changes *changes, const part *part, lw_term *goal)
{
    lw_inquiry *inquiry = changes->inquiry;
    lw_inquiry_about(inquiry, part->term);
    if (!lw_inquiry_range(inquiry, part->term).span)
        return LW_UNSATISFIABLE;
    for (size_t i = inquiry->conditions.count; i-- > 0;) {
        lw_term *condition = inquiry->conditions.items[i];
        LW_PUSH(inquiry->conditions, twin_of(changes, condition));
    }
    LW_PUSH(inquiry->conditions, part->steady);
    for (size_t i = 0; i < inquiry->witness.count; i++) {
        const lw_binding *binding = &inquiry->witness.bindings[i];
        lw_term *twin = twin_of(changes, binding->unknown);
        if (lw_is_unknown(twin))
            lw_query_set(inquiry->query, twin, binding->value);
    }
    return lw_inquiry_ask(inquiry, goal);
}

static lw_verdict ask(lw_changes *changes, const part *part, lw_term *goal)
{
    if (lw_is_value(goal, 0))
        return LW_UNSATISFIABLE;
    uint64_t *known = lw_map_at(&changes->verdicts, lw_hash_mix(part->hash, goal->id));
    if (!*known)
        *known = 1 + ask_afresh(changes, part, goal);
    return (lw_verdict)(*known - 1);
}

static const part *part_of(lw_changes *changes, lw_term *term);

/* The recursion is shallow: as a rule, the address of a read was asked about before. */
static bool is_steady(lw_changes *changes, lw_term *unknown)
{
    lw_dependence dependence = lw_dependence_of(changes->quantity, unknown);
    if (dependence != LW_DEPENDENT || unknown->op != LW_OP_READ)
        return dependence == LW_INDEPENDENT;
    uint64_t offset;
    lw_term *address = lw_split_constant(unknown->operands[0], &offset);
    return !address || part_of(changes, address)->differs == LW_UNSATISFIABLE;
}

static lw_term *steady_unknowns(lw_changes *changes, lw_term *term)
{
    lw_term_list unknowns = {0};
    lw_walk_restart(&changes->walk);
    lw_walk_from(&changes->walk, term);
    LW_EACH (next, changes->walk.order)
        if (lw_is_unknown(*next))
            LW_PUSH(unknowns, *next);

    lw_terms *terms = changes->inquiry->terms;
    lw_term *steady = lw_const(terms, 1, 1);
    LW_EACH (unknown, unknowns)
        if (is_steady(changes, *unknown))
            steady = lw_and(terms, steady, lw_eq(terms, *unknown, twin_of(changes, *unknown)));
    free((void *)unknowns.items);
    return steady;
}

static const part *part_of(lw_changes *changes, lw_term *term)
{
    part *found = lw_map_get_pointer(&changes->parts, term->id);
    if (found)
        return found;
    lw_terms *terms = changes->inquiry->terms;
    found = LW_ARENA_NEW(&changes->arena, part, 1);
    found->term = term;
    found->steady = steady_unknowns(changes, term);
    found->hash = lw_hash_mix(lw_slicer_hash(changes->inquiry->slicer, term),
                              (uint64_t)term->id << 32 | found->steady->id);
    lw_term *twin = twin_of(changes, term);
    lw_term *distance = lw_sub(terms, twin, term);
    found->leaves_line =
        ask(changes, found, lw_within(terms, distance, LW_LINE_SIZE, -LW_LINE_SIZE));
    found->differs = found->leaves_line == LW_UNSATISFIABLE
                         ? ask(changes, found, lw_ne(terms, twin, term))
                         : found->leaves_line;
    lw_map_put_pointer(&changes->parts, term->id, found);
    return found;
}

static lw_term *byte_moves(lw_changes *changes, lw_term *term, uint64_t offset)
{
    lw_terms *terms = changes->inquiry->terms;
    offset %= LW_LINE_SIZE;
    return lw_ne(terms, lw_line_of(terms, term, offset),
                 lw_line_of(terms, twin_of(changes, term), offset));
}

lw_verdict lw_touch_can_move(lw_changes *changes, const lw_touch *touch)
{
    const part *part = part_of(changes, touch->part);
    if (part->leaves_line != LW_UNSATISFIABLE || part->differs == LW_UNSATISFIABLE)
        return part->differs;
    uint64_t first = (uint64_t)touch->offset;
    return ask(changes, part,
               lw_or(changes->inquiry->terms, byte_moves(changes, part->term, first),
                     byte_moves(changes, part->term, first + touch->size - 1)));
}
