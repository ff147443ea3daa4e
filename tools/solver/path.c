/* Solves, rebuilds memory from the solution, adds the rules that it breaks, and solves again.
 * Values and memory are rebuilt only from the first term that has changed. */
#include "solver/path.h"

#include "solver/work.h"
#include "support/bits.h"
#include "support/map.h"

enum {
    MOST_ROUNDS = 500,
    MOST_QUICK_ROUNDS = 3,
};

/* Up to 8 bytes of memory, and which of their bits some read has settled. */
typedef struct {
    uint64_t bits, known;
} word;

typedef struct {
    lw_term *unknown;
    uint64_t value;
} binding;

/* What a word was before the read at a place among the terms. */
typedef struct {
    uint32_t place, word;
    word before;
} old_word;

struct lw_path {
    lw_terms *table;
    lw_query *query;
    lw_path_hooks hooks;

    lw_term_list conditions;
    LW_VECTOR(size_t) restrictions; /* their places among the conditions */
    bool was_restricted;

    lw_walk walk;
    lw_term_list terms;
    LW_VECTOR(uint64_t) values; /* by term id */
    LW_VECTOR(uint32_t) places; /* likewise, in `terms` */
    size_t fresh;               /* the first terms, which are as refresh() left them */
    size_t unchanged;           /* see lw_path_take_unchanged() */
    LW_VECTOR(binding) replaced;

    lw_map word_at; /* address / 8 → 1 + its index in `words` */
    LW_VECTOR(word) words;
    LW_VECTOR(old_word) old_words;
};

static void doubt_from(lw_path *path, size_t place)
{
    path->fresh = LW_MIN(path->fresh, place);
    path->unchanged = LW_MIN(path->unchanged, place);
}

static void note_change(void *context, lw_term *unknown)
{
    lw_path *path = context;
    if (lw_walk_visited(&path->walk, unknown))
        doubt_from(path, path->places.items[unknown->id]);
}

lw_path *lw_path_new(lw_terms *terms, lw_query *query, lw_path_hooks hooks)
{
    lw_path *path = LW_NEW(lw_path, 1);
    *path = (lw_path){.table = terms, .query = query, .hooks = hooks};
    lw_query_watch(query, note_change, path);
    return path;
}

void lw_path_free(lw_path *path)
{
    free((void *)path->conditions.items);
    free(path->places.items);
    free(path->old_words.items);
    free(path->restrictions.items);
    lw_walk_free(&path->walk);
    free((void *)path->terms.items);
    free(path->values.items);
    free(path->replaced.items);
    lw_map_free(&path->word_at);
    free(path->words.items);
    free(path);
}

lw_path_mark lw_path_now(const lw_path *path)
{
    return (lw_path_mark){path->conditions.count, path->terms.count};
}

void lw_path_undo(lw_path *path, lw_path_mark mark)
{
    path->conditions.count = mark.conditions;
    lw_query_retract(path->query, mark.conditions);
    doubt_from(path, mark.terms);
    while (path->restrictions.count && LW_LAST(path->restrictions) >= mark.conditions)
        path->restrictions.count--;
    while (path->terms.count > mark.terms)
        lw_walk_forget(&path->walk, LW_POP(path->terms));
}

const lw_term_list *lw_path_terms(const lw_path *path)
{
    return &path->terms;
}

size_t lw_path_take_unchanged(lw_path *path)
{
    size_t unchanged = path->unchanged;
    path->unchanged = path->terms.count;
    return unchanged;
}

static uint64_t value_of(const lw_path *path, lw_term *term)
{
    return path->values.items[term->id];
}

/* Fills the bytes of one word that are still open, and returns what it holds under the mask. */
static uint64_t settle_word(lw_path *path, uint32_t place, uint64_t number, word offered)
{
    uint64_t *index = lw_map_at(&path->word_at, number);
    if (!*index) {
        LW_PUSH(path->words, (word){0});
        *index = path->words.count;
    }
    word *held = &path->words.items[*index - 1];
    if (offered.known & ~held->known)
        LW_PUSH(path->old_words, {place, (uint32_t)*index - 1, *held});
    held->bits |= offered.bits & offered.known & ~held->known;
    held->known |= offered.known;
    return held->bits & offered.known;
}

/* Offers memory the read's value. Returns what memory then holds there. */
static uint64_t settle(lw_path *path, lw_term *read, uint64_t value)
{
    uint64_t address = value_of(path, read->operands[0]), mask = lw_mask(read->width);
    unsigned shift = address % 8 * 8, rest = 64 - shift;
    uint32_t place = path->places.items[read->id];
    uint64_t held =
        settle_word(path, place, address / 8, (word){value << shift, mask << shift}) >> shift;
    if (read->width > rest)
        held |= settle_word(path, place, (address + 8) / 8, (word){value >> rest, mask >> rest})
                << rest;
    return held;
}

static uint64_t compute(const lw_path *path, lw_term *term)
{
    uint64_t operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
        operands[i] = value_of(path, term->operands[i]);
    return lw_term_compute(term, operands);
}

static uint64_t first_value(lw_path *path, lw_term *term)
{
    if (!lw_is_unknown(term))
        return compute(path, term);
    path->hooks.meet(path->hooks.context, term);
    if (term->op == LW_OP_READ)
        lw_query_set(path->query, term, settle(path, term, lw_query_get(path->query, term)));
    return lw_query_get(path->query, term);
}

uint64_t lw_path_value(lw_path *path, lw_term *term)
{
    if (lw_walk_visited(&path->walk, term))
        return value_of(path, term);
    LW_EXTEND(path->values, term->id + 1);
    LW_EXTEND(path->places, term->id + 1);
    lw_walk_from(&path->walk, term);
    lw_work += 6 * path->walk.order.count;
    LW_EACH (next, path->walk.order) {
        path->places.items[(*next)->id] = (uint32_t)path->terms.count;
        path->values.items[(*next)->id] = first_value(path, *next);
        LW_PUSH(path->terms, *next);
    }
    return value_of(path, term);
}

void lw_path_add(lw_path *path, lw_term *condition)
{
    lw_path_value(path, condition);
    LW_PUSH(path->conditions, condition);
}

void lw_path_restrict(lw_path *path, lw_term *condition)
{
    LW_PUSH(path->restrictions, path->conditions.count);
    lw_path_add(path, condition);
}

/* If `high` starts inside `low` and they disagree, the rule against that. */
static lw_term *agreement(const lw_path *path, lw_term *low, lw_term *high)
{
    uint64_t gap = value_of(path, high->operands[0]) - value_of(path, low->operands[0]);
    if (gap >= low->width / 8U)
        return NULL;
    unsigned shift = 8 * (unsigned)gap, width = LW_MIN(low->width - shift, high->width);
    if (!((value_of(path, low) >> shift ^ value_of(path, high)) & lw_mask(width)))
        return NULL;
    lw_terms *terms = path->table;
    lw_term *elsewhere =
        lw_ne(terms, high->operands[0], lw_binary_const(terms, LW_OP_ADD, low->operands[0], gap));
    return lw_or(
        terms, elsewhere,
        lw_eq(terms, lw_extract(terms, low, shift, width), lw_extract(terms, high, 0, width)));
}

/* The rule that `read` breaks with an earlier one. */
static lw_term *broken_agreement(const lw_path *path, lw_term *read)
{
    lw_term *rule = NULL;
    for (lw_term *const *other = path->terms.items; !rule; other++) {
        if ((*other)->op != LW_OP_READ)
            continue;
        rule = agreement(path, *other, read);
        rule = rule ? rule : agreement(path, read, *other);
    }
    return rule;
}

/* Takes memory back to what the fresh terms make it, and returns their number. Starting anew is
 * quicker if they are few, and gets rid of the words that no read is at any more. */
static size_t rewind_memory(lw_path *path)
{
    if (path->fresh < path->terms.count / 2 || path->words.count > 4 * path->terms.count) {
        lw_map_clear(&path->word_at);
        path->words.count = path->old_words.count = 0;
        return 0;
    }
    while (path->old_words.count && LW_LAST(path->old_words).place >= path->fresh) {
        old_word old = LW_POP(path->old_words);
        path->words.items[old.word] = old.before;
    }
    return path->fresh;
}

/* Takes the query's values, and adds the rules that they break. */
static void refresh(lw_path *path)
{
    lw_term_list broken = {0};
    size_t first = rewind_memory(path), end = path->fresh = path->terms.count;
    lw_work += 3 * (end - first);
    for (size_t place = first; place < end; place++) {
        lw_term *term = path->terms.items[place];
        uint64_t *value = &path->values.items[term->id];
        if (lw_is_const(term))
            continue;
        if (!lw_is_unknown(term)) {
            *value = compute(path, term);
            continue;
        }
        uint64_t now = lw_query_get(path->query, term);
        if (now != *value)
            LW_PUSH(path->replaced, {term, *value});
        *value = now;
        if (term->op == LW_OP_READ && settle(path, term, now) != now) {
            LW_PUSH(broken, broken_agreement(path, term));
            path->fresh = LW_MIN(path->fresh, place);
        }
    }
    LW_EACH (rule, broken)
        lw_path_add(path, *rule);
    free((void *)broken.items);
    path->hooks.check(path->hooks.context);
}

static bool blames_restriction(const lw_path *path)
{
    LW_EACH (place, path->restrictions)
        if (lw_query_blames(path->query, path->conditions.items[*place]))
            return true;
    return false;
}

static void restore(lw_path *path, lw_path_mark mark)
{
    if (path->replaced.count) {
        while (path->replaced.count) {
            binding old = LW_POP(path->replaced);
            lw_query_set(path->query, old.unknown, old.value);
        }
        lw_path_undo(path, mark);
        refresh(path);
    }
    lw_path_undo(path, mark);
}

typedef lw_verdict method(lw_query *query, lw_term *const *conditions, size_t count);

static lw_verdict solve_with(lw_path *path, lw_term *condition, method *solve, unsigned rounds)
{
    lw_path_mark mark = lw_path_now(path);
    lw_path_add(path, condition);
    path->replaced.count = 0;
    lw_verdict verdict = LW_SATISFIABLE;
    for (unsigned round = 0; round < rounds && verdict == LW_SATISFIABLE; round++) {
        size_t count = path->conditions.count;
        verdict = solve(path->query, path->conditions.items, count);
        if (verdict != LW_SATISFIABLE)
            break;
        refresh(path);
        if (path->conditions.count == count)
            return LW_SATISFIABLE;
    }
    path->was_restricted = verdict == LW_UNSATISFIABLE && blames_restriction(path);
    restore(path, mark);
    return verdict == LW_UNSATISFIABLE ? verdict : LW_UNDECIDED;
}

lw_verdict lw_path_require(lw_path *path, lw_term *condition)
{
    return solve_with(path, condition, lw_query_solve, MOST_ROUNDS);
}

bool lw_path_was_restricted(const lw_path *path)
{
    return path->was_restricted;
}

bool lw_path_prefer(lw_path *path, lw_term *condition)
{
    lw_path_mark mark = lw_path_now(path);
    bool moved = lw_path_value(path, condition) ||
                 solve_with(path, condition, lw_query_try, MOST_QUICK_ROUNDS) == LW_SATISFIABLE;
    lw_path_undo(path, mark);
    return moved;
}
