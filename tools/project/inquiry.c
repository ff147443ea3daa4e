/* The solver takes each read for an unknown of its own. Where a solution gives one byte two values,
 * it is told that those two reads agree when they overlap, and asked again. */
#include "project/inquiry.h"

#include "host/host.h"
#include "support/hash.h"

static uint64_t current_value(void *query, lw_term *unknown, uint64_t address)
{
    (void)address;
    return lw_query_get(query, unknown);
}

lw_inquiry lw_inquiry_new(lw_terms *terms, lw_time_limits limits)
{
    lw_query *query = lw_query_new(terms, limits.each);
    return (lw_inquiry){.terms = terms,
                        .slicer = lw_slicer_new(terms),
                        .query = query,
                        .seconds_left = limits.all,
                        .facts = {.terms = terms},
                        .evaluator = {.unknown = current_value, .context = query}};
}

void lw_inquiry_free(lw_inquiry *inquiry)
{
    lw_slicer_free(inquiry->slicer);
    lw_query_free(inquiry->query);
    free((void *)inquiry->conditions.items);
    free(inquiry->room.items);
    lw_facts_free(&inquiry->facts);
    lw_evaluator_free(&inquiry->evaluator);
    lw_walk_free(&inquiry->walk);
    lw_map_free(&inquiry->bytes);
}

void lw_inquiry_select(lw_inquiry *inquiry, const lw_node *leaf, const lw_term_list *conditions)
{
    inquiry->witness = lw_witness_expand(leaf->witness, &inquiry->room);
    lw_slicer_select(inquiry->slicer, conditions);
}

void lw_inquiry_about(lw_inquiry *inquiry, lw_term *term)
{
    inquiry->conditions.count = 0;
    lw_slicer_collect(inquiry->slicer, term, &inquiry->conditions);
    const lw_binding *bindings = inquiry->witness.bindings;
    for (size_t i = 0; i < inquiry->witness.count; i++)
        lw_query_set(inquiry->query, bindings[i].unknown, bindings[i].value);
}

lw_range lw_inquiry_range(lw_inquiry *inquiry, lw_term *term)
{
    lw_facts_undo(&inquiry->facts, 0);
    LW_EACH (condition, inquiry->conditions)
        lw_facts_learn(&inquiry->facts, *condition);
    return lw_facts_range(&inquiry->facts, term);
}

uint64_t lw_inquiry_value(lw_inquiry *inquiry, lw_term *term)
{
    return lw_evaluate(&inquiry->evaluator, term);
}

/* If `later` starts `distance` bytes into `earlier`, requires them to agree whenever it does. */
static void require_agreement(lw_inquiry *inquiry, lw_term *earlier, lw_term *later,
                              unsigned distance)
{
    lw_terms *terms = inquiry->terms;
    unsigned width = LW_MIN(earlier->width - 8 * distance, later->width);
    lw_term *apart = lw_ne(terms, lw_binary_const(terms, LW_OP_ADD, earlier->operands[0], distance),
                           later->operands[0]);
    lw_term *same = lw_eq(terms, lw_extract(terms, earlier, 8 * distance, width),
                          lw_extract(terms, later, 0, width));
    lw_term *lemma = lw_or(terms, apart, same);
    if (!lw_inquiry_value(inquiry, lemma))
        LW_PUSH(inquiry->conditions, lemma);
}

/* Compares a read with the first that was seen at each of its bytes. */
static void check_read(lw_inquiry *inquiry, lw_term *read)
{
    uint64_t address = lw_inquiry_value(inquiry, read->operands[0]);
    lw_term *compared = NULL;
    for (unsigned byte = 0; byte < read->width / 8; byte++) {
        uint64_t key = lw_hash_mix(read->operands[1]->id, address + byte);
        lw_term *other = lw_map_get_pointer(&inquiry->bytes, key);
        if (!other) {
            lw_map_put_pointer(&inquiry->bytes, key, read);
        } else if (other != compared) {
            int64_t distance = (int64_t)(address - lw_inquiry_value(inquiry, other->operands[0]));
            require_agreement(inquiry, distance < 0 ? read : other, distance < 0 ? other : read,
                              (unsigned)llabs(distance));
            compared = other;
        }
    }
}

/* If they do not, this adds conditions that rule the solution out. */
static bool reads_agree(lw_inquiry *inquiry)
{
    size_t count = inquiry->conditions.count;
    lw_evaluator_restart(&inquiry->evaluator);
    lw_walk_restart(&inquiry->walk);
    lw_map_clear(&inquiry->bytes);
    for (size_t i = 0; i < count; i++) {
        lw_walk_from(&inquiry->walk, inquiry->conditions.items[i]);
        LW_EACH (term, inquiry->walk.order)
            if ((*term)->op == LW_OP_READ)
                check_read(inquiry, *term);
    }
    return inquiry->conditions.count == count;
}

static lw_verdict solve(lw_inquiry *inquiry)
{
    if (inquiry->seconds_left <= 0)
        return LW_UNDECIDED;
    double start = lw_now();
    lw_query_cut_off(inquiry->query, inquiry->seconds_left);
    lw_verdict verdict =
        lw_query_solve(inquiry->query, inquiry->conditions.items, inquiry->conditions.count);
    inquiry->seconds_left -= lw_now() - start;
    return verdict;
}

lw_verdict lw_inquiry_ask(lw_inquiry *inquiry, lw_term *goal)
{
    size_t place = inquiry->conditions.count;
    LW_PUSH(inquiry->conditions, goal);
    lw_verdict verdict = solve(inquiry);
    while (verdict == LW_SATISFIABLE && !reads_agree(inquiry))
        verdict = solve(inquiry);
    lw_term *last = LW_POP(inquiry->conditions);
    if (place < inquiry->conditions.count)
        inquiry->conditions.items[place] = last;
    return verdict;
}
