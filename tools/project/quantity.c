/* Looks up a name among a distillate's inputs, its globals and its reads, in that order. */
#include "project/quantity.h"

#include "program/names.h"
#include "support/hash.h"
#include "term/walk.h"

enum {
    MAX_LIST_LENGTH = 400 /* bytes, give or take a name */
};

static bool is_region(lw_term *term)
{
    return term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION;
}

const lw_global *lw_global_of(const lw_distillate *distillate, lw_term *object)
{
    uint64_t offset;
    lw_term *base = lw_split_constant(object, &offset);
    if (base && !is_region(base))
        return NULL;
    uint32_t region = base ? base->symbol->index : 0;
    while (!base && region < distillate->regions.count && !distillate->regions.items[region].fixed)
        region++;
    const lw_global *global = lw_distillate_global(distillate, region, offset);
    return global && global->offset == offset ? global : NULL;
}

typedef struct search {
    const lw_distillate *distillate;
    lw_names *names;
    const char *name;
    const lw_global *global; /* the one that it names, once that is known */
} search;

/* What follows `wanted` in `name`, spaces aside, or NULL if it does not start so. */
static const char *after(const char *name, const char *wanted)
{
    for (;; name++, wanted++) {
        name += strspn(name, " ");
        wanted += strspn(wanted, " \t\r\n");
        if (!*wanted || *name != *wanted)
            return *wanted ? NULL : name;
    }
}

/* A struct that is passed in parts, `span.start` and `span.length`, is all of them. */
static bool is_named_symbol(const search *search, lw_term *term)
{
    if (term->op != LW_OP_SYMBOL || is_region(term))
        return false;
    const char *name =
        lw_is_loop_symbol(term) ? lw_name_term(search->names, term) : term->symbol->name;
    const char *rest = after(name, search->name);
    return rest && (!*rest || *rest == '.' || *rest == '[');
}

/* NULL unless one matches best. */
static const lw_global *named_global(const search *search)
{
    lw_name_choice choice = {0};
    const lw_global *found = NULL;
    LW_EACH (global, search->distillate->globals)
        if (global->kind != LW_GLOBAL_CODE &&
            lw_offer_match(&choice, lw_match_name(global->name, search->name),
                           lw_hash_bytes(global->name, strlen(global->name))))
            found = global;
    return choice.is_ambiguous ? NULL : found;
}

static bool is_in_named_global(const search *search, lw_term *term)
{
    const lw_global *global =
        term->op == LW_OP_READ ? lw_global_of(search->distillate, term->operands[1]) : NULL;
    return global && strcmp(global->name, search->global->name) == 0;
}

static bool is_named_read(const search *search, lw_term *term)
{
    if (term->op != LW_OP_READ)
        return false;
    const char *rest = after(lw_name_term(search->names, term), search->name);
    return rest && !*rest;
}

/* Marks the loops' variables that are given a dependent value. False if that is no news. */
static bool mark_variables(const lw_distillate *distillate, lw_quantity *quantity)
{
    bool is_news = false;
    LW_EACH (repeat, distillate->repeats) {
        for (size_t i = 0; i < repeat->variable_count; i++) {
            bool depends = lw_dependence_of(quantity, repeat->variables[i].initial);
            for (size_t lap = 0; lap < repeat->lap_count; lap++)
                depends |= lw_dependence_of(quantity, repeat->laps[lap].next[i]) != LW_INDEPENDENT;
            uint8_t *known = &quantity->dependence.items[repeat->variables[i].symbol->id];
            is_news |= depends && !*known;
            *known = depends && !*known ? LW_DEPENDENT : *known;
        }
    }
    return is_news;
}

static void mark_users(const lw_distillate *distillate, lw_quantity *quantity, size_t first)
{
    uint8_t *marks = quantity->dependence.items;
    for (size_t id = first; id < quantity->dependence.count; id++) {
        lw_term *term = lw_terms_at(distillate->terms, id);
        for (unsigned i = 0; !marks[id] && i < LW_MAX_OPERANDS && term->operands[i]; i++)
            if (lw_dependence_of(quantity, term->operands[i]))
                marks[id] = LW_DEPENDENT;
    }
}

/* False if no term is the quantity. */
static bool mark(const search *search, bool (*is_named)(const struct search *, lw_term *),
                 lw_quantity *quantity)
{
    bool found = false;
    uint8_t *marks = quantity->dependence.items;
    for (size_t id = 0; id < quantity->dependence.count; id++) {
        marks[id] = is_named(search, lw_terms_at(search->distillate->terms, id)) ? LW_ITSELF
                                                                                 : LW_INDEPENDENT;
        found |= marks[id] == LW_ITSELF;
    }
    do
        mark_users(search->distillate, quantity, 0);
    while (found && mark_variables(search->distillate, quantity));
    return found;
}

bool lw_quantity_steers(const lw_quantity *quantity, const lw_repeat *repeat)
{
    for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++)
        for (size_t i = 0; i < lap->condition_count; i++)
            if (lw_dependence_of(quantity, lap->conditions[i]))
                return true;
    return false;
}

/* The same as mark_variables(), for all the symbols of a repeat that the quantity steers. */
static bool mark_steered(const lw_distillate *distillate, lw_quantity *quantity)
{
    bool is_news = false;
    LW_EACH (repeat, distillate->repeats) {
        for (size_t i = 0; i <= repeat->variable_count && lw_quantity_steers(quantity, repeat);
             i++) {
            lw_term *symbol = i ? repeat->variables[i - 1].symbol : repeat->counter;
            uint8_t *known = &quantity->dependence.items[symbol->id];
            is_news |= !*known;
            *known = *known ? *known : LW_DEPENDENT;
        }
    }
    return is_news;
}

lw_quantity lw_quantity_through_trips(const lw_distillate *distillate, const lw_quantity *quantity)
{
    lw_quantity wider = {.name = quantity->name, .aggregate = quantity->aggregate};
    wider.dependence.count = wider.dependence.capacity = quantity->dependence.count;
    wider.dependence.items = memcpy(LW_NEW(uint8_t, wider.dependence.count),
                                    quantity->dependence.items, wider.dependence.count);
    while (mark_steered(distillate, &wider) || mark_variables(distillate, &wider))
        mark_users(distillate, &wider, 0);
    return wider;
}

void lw_quantity_catch_up(const lw_distillate *distillate, lw_quantity *quantity)
{
    size_t first = quantity->dependence.count;
    LW_EXTEND(quantity->dependence, lw_terms_count(distillate->terms));
    for (size_t id = first; quantity->aggregate && id < quantity->dependence.count; id++) {
        lw_term *term = lw_terms_at(distillate->terms, id);
        if (term->op == LW_OP_READ &&
            lw_global_of(distillate, term->operands[1]) == quantity->aggregate)
            quantity->dependence.items[id] = LW_ITSELF;
    }
    mark_users(distillate, quantity, first);
}

static bool is_aggregate(const lw_global *global)
{
    if (!global->type)
        return global->size > sizeof(uint64_t);
    lw_type_kind kind = global->type->kind;
    return kind == LW_TYPE_ARRAY || kind == LW_TYPE_STRUCT || kind == LW_TYPE_UNION;
}

static bool mark_global(search *search, lw_quantity *quantity)
{
    search->global = named_global(search);
    if (!search->global)
        return false;
    quantity->name = search->global->name;
    quantity->aggregate = is_aggregate(search->global) ? search->global : NULL;
    mark(search, is_in_named_global, quantity);
    return true;
}

/* The parameters, and then the other unknowns that addresses are made of. */
static lw_term_list worth_asking_about(const lw_distillate *distillate)
{
    lw_term_list unknowns = {0};
    lw_walk walk = {0};
    LW_EACH (input, distillate->inputs) {
        if (input->is_parameter) {
            lw_walk_from(&walk, input->symbol);
            LW_PUSH(unknowns, input->symbol);
        }
    }
    LW_EACH (access, distillate->accesses) {
        if (!access->part)
            continue;
        lw_walk_from(&walk, access->part);
        LW_EACH (term, walk.order)
            if (lw_is_unknown(*term) && !is_region(*term))
                LW_PUSH(unknowns, *term);
    }
    lw_walk_free(&walk);
    return unknowns;
}

static bool unknown_name(const search *search, lw_error *error)
{
    lw_arena arena = {0};
    lw_near_names near = {.wanted = search->name};
    lw_term_list unknowns = worth_asking_about(search->distillate);
    const char *list = "none";
    size_t listed = 0;
    for (; listed < unknowns.count && strlen(list) < MAX_LIST_LENGTH; listed++) {
        const char *name = lw_name_term(search->names, unknowns.items[listed]);
        lw_near_names_add(&near, name);
        list = listed ? lw_arena_format(&arena, "%s, %s", list, name) : name;
    }
    if (unknowns.count > listed)
        list = lw_arena_format(&arena, "%s and %zu more", list, unknowns.count - listed);
    LW_EACH (global, search->distillate->globals)
        if (global->kind != LW_GLOBAL_CODE)
            lw_near_names_add(&near, global->name);
    char *suggestion = lw_near_names_finish(&near);
    lw_error_set(error, "%s has no symbol '%s'%s\nIts symbols: %s", search->distillate->function,
                 search->name, suggestion, list);
    free(suggestion);
    free((void *)unknowns.items);
    lw_arena_free(&arena);
    return false;
}

bool lw_quantity_find(const lw_distillate *distillate, lw_names *names, const char *name,
                      lw_quantity *quantity, lw_error *error)
{
    search search = {distillate, names, name, NULL};
    *quantity = (lw_quantity){.name = name};
    LW_EXTEND(quantity->dependence, lw_terms_count(distillate->terms));
    return mark(&search, is_named_symbol, quantity) || mark_global(&search, quantity) ||
           mark(&search, is_named_read, quantity) || unknown_name(&search, error);
}

void lw_quantity_free(lw_quantity *quantity)
{
    free(quantity->dependence.items);
}
