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

static void remember(image_debug *debug, lw_map *map, uint64_t key, image_variable variable)
{
    if (!lw_map_get(map, key))
        lw_map_put_pointer(map, key,
                           lw_arena_copy(&debug->image->arena, &variable, sizeof variable));
}

/* An object's DWARF cannot say where a common variable is, so names are kept as well. */
static void index_variable(image_debug *debug, Dwarf_Die *die, const char *function)
{
    image_variable variable = {*die, function};
    const char *name = image_die_flag(die, DW_AT_external) ? symbol_name(die) : NULL;
    if (name)
        remember(debug, &debug->declarations, hash_name(name), (image_variable){*die, NULL});
    if (dwarf_hasattr(die, DW_AT_location))
        remember(debug, &debug->variables, static_location(debug, die), variable);
}

static void index_scope(image_debug *debug, image_source *source, Dwarf_Die *scope,
                        const char *function, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            index_variable(debug, &child, function);
        if (tag == DW_TAG_subprogram)
            image_add_spans(debug, &child, &source->functions);
        /* GCC defines the methods of lambdas and local classes inside them. */
        bool is_local_class =
            function && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type);
        if ((is_scope(tag) || is_local_class) && depth < IMAGE_MAX_NESTING) {
            const char *inner = tag == DW_TAG_subprogram ? dwarf_diename(&child) : NULL;
            index_scope(debug, source, &child, inner ? inner : function, depth + 1);
        }
    }
}

static void index_source(image_debug *debug, image_source *source)
{
    if (source->indexed)
        return;
    source->indexed = true;
    dwarf_cu_info(source->root.cu, NULL, NULL, NULL, &source->contents, NULL, NULL, NULL);
    if (!source->contents.addr)
        source->contents = source->root;
    index_scope(debug, source, &source->contents, NULL, 0);
    image_sort_spans(&source->functions);
}

bool image_function_at(image_debug *debug, lw_location location, Dwarf_Die *function)
{
    image_source *source = debug ? image_source_at(debug, location) : NULL;
    if (!source)
        return false;
    index_source(debug, source);
    const image_span *span = image_span_at(&source->functions, location);
    if (!span || span->start != location)
        return false;
    *function = span->die;
    return true;
}

image_variable *image_variable_at(image_debug *debug, lw_location location)
{
    while (!lw_map_get(&debug->variables, location) && debug->next_source < debug->sources.count)
        index_source(debug, &debug->sources.items[debug->next_source++]);
    return lw_map_get_pointer(&debug->variables, location);
}

/* Only an object is read whole for this: most of what a library leaves undefined is code. */
image_variable *image_declaration_of(image_debug *debug, const char *name)
{
    if (!image_is_object(debug->unit))
        return NULL;
    LW_EACH (source, debug->sources)
        index_source(debug, source);
    return lw_map_get_pointer(&debug->declarations, hash_name(name));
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

static bool enumerator_in(image_debug *debug, image_source *source, const char *name,
                          int64_t *value)
{
    Dwarf_Die enumerator;
    Dwarf_Attribute attribute;
    index_source(debug, source);
    if (!find_named(&source->contents, DW_TAG_enumerator, name, 0, &enumerator) ||
        !dwarf_attr(&enumerator, DW_AT_const_value, &attribute))
        return false;
    /* Both compilers write negative values as DW_FORM_sdata, which this reads too. */
    return dwarf_formudata(&attribute, (Dwarf_Word *)value) == 0;
}

bool image_find_enumerator(image_debug *debug, lw_location from, const char *name, int64_t *value)
{
    image_source *own = image_source_at(debug, from);
    if (own && enumerator_in(debug, own, name, value))
        return true;
    LW_EACH (source, debug->sources)
        if (source != own && enumerator_in(debug, source, name, value))
            return true;
    return false;
}
