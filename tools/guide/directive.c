/* The directives of a guide file. Each takes the rest of its line, after the first word. */
#include "guide/line.h"

#include "program/names.h"
#include "support/bits.h"
#include "term/linear.h"
#include "term/walk.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LARGEST_ALIGNMENT = 1 << 30,
    MOST_TRIPS = 1000000000,
};

static bool assume(lw_guide *guide, lw_source_extent rest)
{
    lw_guide_value value;
    if (!lw_c_scalar(guide, rest, &value))
        return false;
    lw_guide_add_assumption(guide, lw_c_truth(guide, &value));
    return true;
}

static bool let(lw_guide *guide, lw_source_extent name, lw_source_extent meaning)
{
    const lw_token *tokens = lw_source_tokens(&guide->source, name);
    if (!tokens)
        return false;
    if (tokens[0].kind != LW_TOKEN_NAME || tokens[1].kind != LW_TOKEN_END)
        return LW_FAIL_IN(guide, name, "expected one name, without a type");
    if (lw_c_is_local(guide, tokens->text))
        return LW_FAIL_IN(guide, name, "'%s' has a meaning already; choose another name",
                          tokens->text);
    lw_guide_value value;
    if (!lw_c_expression(guide, meaning, &value))
        return false;
    LW_PUSH(guide->names, {tokens->text, value});
    return true;
}

static bool align(lw_guide *guide, lw_source_extent pointer, lw_source_extent size)
{
    lw_guide_value value;
    uint64_t alignment;
    if (!lw_line_pointer(guide, pointer, &value) ||
        !lw_line_number(guide, size, "an alignment", 1, LARGEST_ALIGNMENT, &alignment))
        return false;
    if (!lw_is_power_of_two(alignment))
        return LW_FAIL_IN(guide, size, "an alignment must be a power of two");
    lw_term *excess = lw_binary_const(guide->terms, LW_OP_AND, value.term, alignment - 1);
    lw_guide_add_assumption(guide, lw_binary_const(guide->terms, LW_OP_EQ, excess, 0));
    return true;
}

/* A region's or the stack's address stands for itself. */
static bool can_rename(const lw_guide_value *value, const lw_guide_value *meaning)
{
    lw_term *term = value->term;
    uint64_t offset;
    return (term->op == LW_OP_READ ||
            (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_INPUT)) &&
           lw_split_constant(meaning->term, &offset) != term;
}

static void equate(lw_guide *guide, lw_guide_value value, lw_guide_value meaning)
{
    lw_guide_add_assumption(guide, lw_eq(guide->terms, value.term, meaning.term));
    if (!can_rename(&value, &meaning))
        return;
    meaning.provenance = lw_c_provenance(guide, &meaning);
    LW_PUSH(guide->guidance.synonyms, {value.term, meaning.term});
    lw_meaning known = {meaning, guide->quote.text};
    lw_map_put_pointer(&guide->meanings, value.term->id,
                       lw_arena_copy(&guide->source.arena, &known, sizeof known));
}

static bool alias(lw_guide *guide, lw_source_extent left, lw_source_extent right)
{
    lw_guide_value a, b;
    if (!lw_line_pointer(guide, left, &a) || !lw_line_pointer(guide, right, &b))
        return false;
    if (can_rename(&a, &b))
        equate(guide, a, b);
    else
        equate(guide, b, a);
    return true;
}

static bool overlap(lw_guide *guide, lw_source_extent first, lw_source_extent others)
{
    lw_term_list earlier = {0};
    bool parsed = true;
    for (lw_source_extent next = first; parsed && next.start < next.end;
         lw_line_cut(guide, &others, ",", &next)) {
        lw_guide_value value;
        parsed = lw_line_pointer(guide, next, &value);
        if (!parsed)
            break;
        LW_EACH (other, earlier)
            LW_PUSH(guide->guidance.overlaps, {{*other, value.term}});
        LW_PUSH(earlier, value.term);
    }
    free((void *)earlier.items);
    return parsed;
}

static bool parse_function(lw_guide *guide, lw_source_extent name, lw_guide_value *value)
{
    return lw_line_function(guide, name, value) &&
           (lw_line_function_at(guide, value) || LW_FAIL_IN(guide, name, "this is not a function"));
}

/* With several targets the pointer stands for a choice, on which a call forks. */
static bool target(lw_guide *guide, lw_source_extent left, lw_source_extent functions)
{
    lw_terms *terms = guide->terms;
    lw_guide_value pointer, function;
    lw_source_extent name;
    bool more = lw_line_cut(guide, &functions, ",", &name);
    if (!lw_line_code_pointer(guide, left, &pointer) || !parse_function(guide, name, &function))
        return false;
    if (!more) {
        equate(guide, pointer, function);
        return true;
    }
    lw_term *choice = function.term, *is_any = lw_eq(terms, pointer.term, choice);
    while (more) {
        more = lw_line_cut(guide, &functions, ",", &name);
        if (!parse_function(guide, name, &function))
            return false;
        lw_term *is_this = lw_eq(terms, pointer.term, function.term);
        is_any = lw_or(terms, is_any, is_this);
        choice = lw_ite(terms, is_this, function.term, choice);
    }
    lw_guide_add_assumption(guide, is_any);
    if (can_rename(&pointer, &function))
        LW_PUSH(guide->guidance.synonyms, {pointer.term, choice});
    return true;
}

static bool parse_place(lw_guide *guide, lw_source_extent place, lw_loop_bound *bound)
{
    const char *text = lw_line_text(guide, place), *colon = strrchr(text, ':');
    if (colon && isdigit((unsigned char)colon[1])) {
        uint64_t line;
        lw_source_extent file = {place.start, place.start + (size_t)(colon - text)};
        if (!lw_line_number(guide, (lw_source_extent){file.end + 1, place.end}, "a line", 1,
                            UINT32_MAX, &line))
            return false;
        *bound = (lw_loop_bound){basename(lw_line_text(guide, file)), (uint32_t)line, 0};
        const lw_program_methods *methods = guide->program->methods;
        return !methods->has_line || methods->has_line(guide->program, bound->place, bound->line) ||
               LW_FAIL_IN(guide, place, "the debug info has no code from this line");
    }
    lw_guide_value function;
    if (!parse_function(guide, place, &function))
        return false;
    *bound = (lw_loop_bound){.place = lw_line_function_at(guide, &function)->name};
    return true;
}

static bool bound(lw_guide *guide, lw_source_extent place, lw_source_extent trips)
{
    lw_loop_bound bound;
    if (!parse_place(guide, place, &bound) ||
        !lw_line_number(guide, trips, "a bound", 1, MOST_TRIPS, &bound.trips))
        return false;
    LW_PUSH(guide->guidance.bounds, bound);
    LW_PUSH(guide->guidance.notes,
            lw_arena_format(&guide->source.arena, "loops %s %s are bounded to %" PRIu64,
                            bound.line ? "at" : "in", lw_line_text(guide, place), bound.trips));
    return true;
}

static bool turn_on(lw_guide *guide, const char *name)
{
    return guide->program->methods->enable && guide->program->methods->enable(guide->program, name);
}

static bool enable(lw_guide *guide, lw_source_extent keys)
{
    for (bool more = true; more;) {
        lw_source_extent key;
        lw_guide_value value;
        more = lw_line_cut(guide, &keys, ",", &key);
        const char *name = lw_line_text(guide, key);
        bool is_name = name[0] && !isdigit((unsigned char)name[0]); /* a number is a feature */
        if (is_name && turn_on(guide, name))
            continue;
        return lw_c_expression(guide, key, &value) && /* which knows the near misses */
               LW_FAIL_IN(guide, key, "no static branch in the machine code has this key");
    }
    return true;
}

static bool feature(lw_guide *guide, lw_source_extent rest)
{
    uint64_t number;
    return lw_line_number(guide, rest, "a feature", 0, INT16_MAX, &number) &&
           (turn_on(guide, lw_arena_format(&guide->source.arena, "%" PRIu64, number)) ||
            LW_FAIL_IN(guide, rest, "no alternative in the machine code is for this feature"));
}

/* A directive has one part, or two with a mark between them. */
static const struct directive {
    const char *word, *example;
    bool (*whole)(lw_guide *guide, lw_source_extent rest);
    const char *mark;
    bool (*parts)(lw_guide *guide, lw_source_extent before, lw_source_extent after);
} directives[] = {
    {"assume", "assume len <= 64", .whole = assume},
    {"let", "let tp = (struct tcp_sock *)sk", .mark = "=", .parts = let},
    {"align", "align table to 64", .mark = "to", .parts = align},
    {"alias", "alias node->next = head", .mark = "=", .parts = alias},
    {"overlap", "overlap to, from", .mark = ",", .parts = overlap},
    {"stub", "stub kmalloc returns any", .whole = lw_guide_stub},
    {"target", "target ops->read = file_read", .mark = "=", .parts = target},
    {"bound", "bound list.c:12 to 4", .mark = "to", .parts = bound},
    {"enable", "enable tcp_tx_delay_enabled", .whole = enable},
    {"feature", "feature 9*32 + 9", .whole = feature},
};

static bool carry_out(lw_guide *guide, const struct directive *directive, lw_source_extent rest)
{
    lw_source_extent before, after = rest;
    if (directive->whole && rest.start < rest.end)
        return directive->whole(guide, rest);
    if (directive->parts && lw_line_cut(guide, &after, directive->mark, &before) &&
        after.start < after.end)
        return directive->parts(guide, before, after);
    return LW_FAIL_IN(guide, rest, "expected a line like '%s'", directive->example);
}

bool lw_guide_directive(lw_guide *guide)
{
    const char *text = guide->source.text;
    lw_source_extent line = lw_line_trim(guide, (lw_source_extent){0, strlen(text)}), word = line;
    word.end = word.start;
    while (isalnum((unsigned char)text[word.end]) || text[word.end] == '_')
        word.end++;
    for (size_t i = 0; i < LW_COUNT(directives); i++)
        if (lw_line_is(guide, word, directives[i].word))
            return carry_out(guide, &directives[i],
                             lw_line_trim(guide, (lw_source_extent){word.end, line.end}));

    lw_near_names near = {.wanted = lw_line_text(guide, word)};
    const char *list = "";
    for (size_t i = 0; i < LW_COUNT(directives); i++) {
        lw_near_names_add(&near, directives[i].word);
        list = lw_arena_format(&guide->source.arena, "%s%s%s", list, i ? ", " : "",
                               directives[i].word);
    }
    char *suggestion = lw_near_names_finish(&near);
    lw_source_error(&guide->source, word.start, "a line starts with one of %s%s", list, suggestion);
    free(suggestion);
    return false;
}
