/* Finds functions, variables and enumerators in DWARF. Nothing says which compilation unit defines
 * a variable, so that search reads one after another, starting with those already read. */
#include "image/debug.h"

#include "support/hash.h"

static bool is_scope(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
}

static bool operand_of(Dwarf_Attribute *attribute, Dwarf_Op *operation, Dwarf_Addr *value)
{
    Dwarf_Attribute indexed;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u:
        *value = operation->number;
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return dwarf_getlocation_attr(attribute, operation, &indexed) == 0 &&
               dwarf_formaddr(&indexed, value) == 0;
    default:
        return false;
    }
}

/* 0 unless the whole variable is at one fixed place. */
static lw_location static_location(const image_debug *debug, Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Addr value;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations, &count) ||
        count == 0 || count > 2 || !operand_of(&attribute, operations, &value))
        return 0;
    if (count == 1)
        return debug->origin + value;
    if (operations[1].atom != DW_OP_form_tls_address &&
        operations[1].atom != DW_OP_GNU_push_tls_address)
        return 0;
    if (!image_is_object(debug->unit))
        value += debug->image->thread_pointer + debug->unit->thread_block;
    return lw_location_at(IMAGE_THREAD_REGION, 0) + value;
}

static uint64_t hash_name(const char *name)
{
    return lw_hash_bytes(name, strlen(name));
}

static const char *symbol_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(die);
}

/* The first source wins, in whichever order they are read. */
static void remember(image_debug *debug, lw_map *map, uint64_t key, image_named named)
{
    const image_named *known = lw_map_get_pointer(map, key);
    if (!known || named.source < known->source)
        lw_map_put_pointer(map, key, lw_arena_copy(&debug->image->arena, &named, sizeof named));
}

/* An object's DWARF cannot say where a common variable is, so names are kept as well. */
static void index_variable(image_debug *debug, image_named variable)
{
    Dwarf_Die *die = &variable.die;
    const char *name = image_die_flag(die, DW_AT_external) ? symbol_name(die) : NULL;
    if (name)
        remember(debug, &debug->declarations, hash_name(name),
                 (image_named){*die, NULL, variable.source});
    if (dwarf_hasattr(die, DW_AT_location))
        remember(debug, &debug->variables, static_location(debug, die), variable);
}

typedef struct context {
    const char *function;
    uint64_t hash; /* of the names of the scopes */
    unsigned depth;
} context;

static context enter(context outer, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    bool is_function = name && dwarf_tag(die) == DW_TAG_subprogram;
    return (context){is_function ? name : outer.function,
                     lw_hash_mix(outer.hash, name ? hash_name(name) : 0), outer.depth + 1};
}

static void index_record(image_debug *debug, const image_source *source, Dwarf_Die *die,
                         uint64_t hash)
{
    if (dwarf_hasattr(die, DW_AT_declaration))
        *lw_map_at(&debug->records, (uintptr_t)die->addr) = hash;
    else
        remember(debug, &debug->definitions, hash, (image_named){*die, NULL, source});
}

static void index_typedef(image_debug *debug, Dwarf_Die *die)
{
    Dwarf_Die type;
    if (image_die_reference(die, DW_AT_type, &type) && !dwarf_hasattr(&type, DW_AT_name) &&
        !lw_map_get(&debug->typedefs, (uintptr_t)type.addr))
        lw_map_put_pointer(&debug->typedefs, (uintptr_t)type.addr, dwarf_diename(die));
}

static void index_scope(image_debug *debug, image_source *source, Dwarf_Die *scope, context outer)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            index_variable(debug, (image_named){child, outer.function, source});
        else if (tag == DW_TAG_subprogram)
            image_add_spans(debug, &child, &source->functions);
        else if (tag == DW_TAG_typedef)
            index_typedef(debug, &child);
        else if (image_is_record_tag(tag) && dwarf_hasattr(&child, DW_AT_name))
            index_record(debug, source, &child, enter(outer, &child).hash);
        /* GCC defines the methods of lambdas and local classes inside them. */
        if ((is_scope(tag) || (outer.function && image_is_record_tag(tag))) &&
            outer.depth < IMAGE_MAX_NESTING)
            index_scope(debug, source, &child, enter(outer, &child));
    }
}

void image_index_source(image_debug *debug, image_source *source)
{
    if (source->indexed)
        return;
    source->indexed = true;
    source->contents = image_contents_of(debug, &source->root);
    index_scope(debug, source, &source->contents, (context){0});
    image_sort_spans(&source->functions);
}

static const image_span *function_span(image_debug *debug, lw_location location)
{
    image_source *source = debug ? image_source_at(debug, location) : NULL;
    if (!source)
        return NULL;
    image_index_source(debug, source);
    return image_span_at(&source->functions, location);
}

bool image_function_around(image_debug *debug, lw_location location, Dwarf_Die *function)
{
    const image_span *span = function_span(debug, location);
    if (span)
        *function = span->die;
    return span;
}

bool image_function_at(image_debug *debug, lw_location location, Dwarf_Die *function)
{
    const image_span *span = function_span(debug, location);
    return span && span->start == location && image_function_around(debug, location, function);
}

image_named *image_variable_at(image_debug *debug, lw_location location)
{
    while (!lw_map_get(&debug->variables, location) && debug->next_source < debug->sources.count)
        image_index_source(debug, &debug->sources.items[debug->next_source++]);
    return lw_map_get_pointer(&debug->variables, location);
}

/* A search that may well fail is not worth reading all of a large library. */
static bool index_whole(image_debug *debug)
{
    if (!debug || debug->sources.count > IMAGE_MAX_SOURCES_SEARCHED)
        return false;
    while (debug->next_source < debug->sources.count)
        image_index_source(debug, &debug->sources.items[debug->next_source++]);
    return true;
}

static const image_named *definition_in(image_debug *debug, uint64_t hash)
{
    return index_whole(debug) ? lw_map_get_pointer(&debug->definitions, hash) : NULL;
}

void image_complete_record(image_debug *debug, Dwarf_Die *record)
{
    uint64_t hash = index_whole(debug) ? lw_map_get(&debug->records, (uintptr_t)record->addr) : 0;
    const image_named *found = hash ? definition_in(debug, hash) : NULL;
    image *image = debug->image;
    for (size_t i = 0;
         hash && !found && i < LW_MIN(image->linked.count, IMAGE_MAX_SOURCES_SEARCHED); i++)
        if (image_is_object(image->linked.items[i]))
            found = definition_in(image_debug_of(image, image->linked.items[i]), hash);
    if (found)
        *record = found->die;
}

image_named *image_declaration_of(image_debug *debug, const char *name)
{
    return index_whole(debug) ? lw_map_get_pointer(&debug->declarations, hash_name(name)) : NULL;
}

/* Searches scopes, classes and enumerations for the first DIE of this tag and name. */
static bool find_named(Dwarf_Die *scope, int tag, const char *name, unsigned depth,
                       Dwarf_Die *found)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        const char *child_name = dwarf_tag(&child) == tag ? dwarf_diename(&child) : NULL;
        if (child_name && strcmp(child_name, name) == 0) {
            *found = child;
            return true;
        }
        if (depth < IMAGE_MAX_NESTING && dwarf_tag(&child) != DW_TAG_inlined_subroutine &&
            find_named(&child, tag, name, depth + 1, found))
            return true;
    }
    return false;
}

/* A function that is also inlined somewhere has its statics in its abstract instance. */
lw_location image_find_static(image_debug *debug, Dwarf_Die *function, const char *name)
{
    Dwarf_Die abstract, variable;
    lw_location location = 0;
    if (find_named(function, DW_TAG_variable, name, 0, &variable))
        location = static_location(debug, &variable);
    if (!location && image_die_reference(function, DW_AT_abstract_origin, &abstract) &&
        find_named(&abstract, DW_TAG_variable, name, 0, &variable))
        location = static_location(debug, &variable);
    return location;
}
