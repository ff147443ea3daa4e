/* Looks for a struct by name among the types that a distillate's inputs and globals lead to. */
#include "layout/shape.h"

#include "program/names.h"
#include "support/map.h"

#include <dwarf.h>

enum {
    MOST_LISTED = 24
};

typedef struct type_list {
    LW_VECTOR(const lw_type *) types; /* the nearest first */
    lw_map seen;
} type_list;

static void add_type(type_list *list, const lw_type *type)
{
    if (type && !(*lw_map_at(&list->seen, (uintptr_t)type))++)
        LW_PUSH(list->types, type);
}

static type_list reachable_types(const lw_distillate *distillate)
{
    type_list list = {0};
    LW_EACH (input, distillate->inputs)
        add_type(&list, input->type);
    LW_EACH (global, distillate->globals)
        add_type(&list, global->type);
    for (size_t i = 0; i < list.types.count; i++) {
        const lw_type *type = list.types.items[i];
        add_type(&list, type->target);
        for (size_t j = 0; j < type->member_count; j++)
            add_type(&list, type->members[j].type);
    }
    return list;
}

/* NULL unless one matches best. */
static const lw_type *choose_record(const type_list *list, const char *wanted, bool *is_ambiguous)
{
    int tag, wanted_tag;
    lw_name_choice choice = {.wanted = lw_split_type_name(wanted, &wanted_tag)};
    const lw_type *found = NULL;
    LW_EACH (each, list->types) {
        const lw_type *type = *each;
        if (type->name && type->member_count &&
            (!wanted_tag || (wanted_tag == DW_TAG_union_type) == (type->kind == LW_TYPE_UNION)) &&
            lw_offer_name(&choice, lw_split_type_name(type->name, &tag)))
            found = type;
    }
    *is_ambiguous = choice.is_ambiguous;
    return choice.is_ambiguous ? NULL : found;
}

static void list_records(const lw_distillate *distillate, const type_list *list, const char *name,
                         bool is_ambiguous, lw_error *error)
{
    lw_arena arena = {0};
    lw_near_names near = {.wanted = name};
    const char *names = "none; was it compiled with -g?";
    size_t count = 0;
    LW_EACH (type, list->types) {
        if (!(*type)->name || !(*type)->member_count)
            continue;
        lw_near_names_add(&near, (*type)->name);
        if (count++ < MOST_LISTED)
            names =
                count > 1 ? lw_arena_format(&arena, "%s, %s", names, (*type)->name) : (*type)->name;
    }
    if (count > MOST_LISTED)
        names = lw_arena_format(&arena, "%s and %zu more", names, count - MOST_LISTED);
    char *suggestion = lw_near_names_finish(&near);
    lw_error_set(error, "the parameters and globals of %s lead to %s struct '%s'%s\nIts types: %s",
                 distillate->function, is_ambiguous ? "more than one" : "no", name, suggestion,
                 names);
    free(suggestion);
    lw_arena_free(&arena);
}

const lw_type *lw_find_record(const lw_distillate *distillate, const char *name, lw_error *error)
{
    type_list list = reachable_types(distillate);
    bool is_ambiguous;
    const lw_type *found = choose_record(&list, name, &is_ambiguous);
    if (!found)
        list_records(distillate, &list, name, is_ambiguous, error);
    free((void *)list.types.items);
    lw_map_free(&list.seen);
    return found;
}
