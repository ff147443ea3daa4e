/* Names types with their namespaces and classes, and finds types and enumerators by such names.
 * A DIE does not know its parent, so a C++ unit is walked once to note each type's scope. */
#include "image/debug.h"

#include "program/names.h"

static bool is_type(int tag)
{
    return image_is_record_tag(tag) || tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef;
}

/* With -fdebug-types-section, a class that is only a scope may have its name elsewhere. */
static const char *own_name(Dwarf_Die *die)
{
    Dwarf_Die named = *die;
    image_die_reference(die, DW_AT_signature, &named);
    return dwarf_diename(&named);
}

static void note_scopes(image_debug *debug, Dwarf_Die *parent, const char *scope, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, parent) {
        int tag = dwarf_tag(&child);
        if (*scope && is_type(tag))
            lw_map_put_pointer(&debug->scopes, (uintptr_t)child.addr, scope);
        if ((tag != DW_TAG_namespace && !image_is_record_tag(tag)) || depth == IMAGE_MAX_NESTING)
            continue;
        const char *name = own_name(&child);
        note_scopes(debug, &child,
                    name ? lw_arena_format(&debug->image->arena, "%s%s::", scope, name) : scope,
                    depth + 1);
    }
}

static bool is_in_c(Dwarf_Die *root)
{
    int language = dwarf_srclang(root);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* "" or `ns::Outer::`. GCC defines a type outside its scope, and declares it inside. */
static const char *scope_of(image_debug *debug, Dwarf_Die *type)
{
    Dwarf_Die declaration = *type, root;
    image_die_reference(type, DW_AT_specification, &declaration);
    if (dwarf_diecu(&declaration, &root, NULL, NULL) &&
        !(*lw_map_at(&debug->scopes, (uintptr_t)root.addr))++ && !is_in_c(&root))
        note_scopes(debug, &root, "", 0);
    const char *scope = lw_map_get_pointer(&debug->scopes, (uintptr_t)declaration.addr);
    return scope && is_type(dwarf_tag(&declaration)) ? scope : "";
}

const char *image_qualified_name(image_debug *debug, Dwarf_Die *type)
{
    const char *name = dwarf_diename(type), *scope = name ? scope_of(debug, type) : "";
    return *scope ? lw_arena_format(&debug->image->arena, "%s%s", scope, name) : name;
}

typedef struct search {
    image_debug *debug;
    lw_name_choice choice;
    void (*offer)(struct search *search, Dwarf_Die *type);
    int tag; /* of the type that is wanted */
    Dwarf_Die found;
} search;

static void offer_enumerators(search *search, Dwarf_Die *type)
{
    if (dwarf_tag(type) != DW_TAG_enumeration_type)
        return;
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, type) {
        const char *name = dwarf_diename(&child), *own = dwarf_diename(type);
        if (!name || !strstr(search->choice.wanted, name))
            continue;
        /* Both compilers write negative values as DW_FORM_sdata, which this reads too. */
        lw_offer_enumerator(&search->choice, scope_of(search->debug, type),
                            own ? lw_arena_format(&search->debug->image->arena, "%s::", own) : "",
                            name, (int64_t)image_die_number(&child, DW_AT_const_value, 0));
    }
}

static void offer_type(search *search, Dwarf_Die *type)
{
    const char *name = dwarf_diename(type), *wanted = search->choice.wanted;
    if (name && lw_type_tag_fits(dwarf_tag(type), search->tag) &&
        memmem(wanted, strlen(wanted), name, strcspn(name, "<")) &&
        !dwarf_hasattr(type, DW_AT_declaration) &&
        lw_offer_name(&search->choice, image_qualified_name(search->debug, type)))
        search->found = *type;
}

/* The types of a scope come before those inside it, which then only win by a better match. */
static void search_scope(search *search, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope)
        search->offer(search, &child);
    if (search->choice.best == LW_MATCH_QUALIFIED || depth == IMAGE_MAX_NESTING)
        return;
    IMAGE_EACH_CHILD (&child, scope)
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine)
            search_scope(search, &child, depth + 1);
}

static void search_source(search *search, image_source *source)
{
    image_index_source(search->debug, source);
    search_scope(search, &source->contents, 0);
}

/* The unit at `from` first. The others, if they are to be searched, until one has an answer. */
static bool search_sources(search *search, lw_location from, size_t most_sources)
{
    image_debug *debug = search->debug;
    image_source *own = image_source_at(debug, from);
    if (own)
        search_source(search, own);
    LW_EACH (source, debug->sources)
        if (source != own && !search->choice.best && debug->sources.count <= most_sources)
            search_source(search, source);
    return lw_is_chosen(&search->choice);
}

bool image_find_enumerator(image_debug *debug, lw_location from, const char *name, int64_t *value)
{
    search search = {debug, {.wanted = name}, .offer = offer_enumerators};
    bool found = search_sources(&search, from, SIZE_MAX);
    *value = (int64_t)search.choice.meaning;
    return found;
}

const lw_type *image_find_type(image_debug *debug, lw_location from, const char *name)
{
    search search = {debug, .offer = offer_type};
    search.choice.wanted = lw_split_type_name(name, &search.tag);
    return debug && search_sources(&search, from, IMAGE_MAX_SOURCES_SEARCHED)
               ? image_type_at(debug, &search.found)
               : NULL;
}
