/* A unit's DWARF. It is opened on first use, and each compilation unit is read when a question
 * leads to it. Debug info that is missing or damaged gives no answer, never an error. */
#ifndef LINEWISE_IMAGE_DEBUG_H
#define LINEWISE_IMAGE_DEBUG_H

#include "image/link.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    IMAGE_MAX_NESTING = 100, /* of scopes, and of types by value */
    IMAGE_MAX_SOURCES_SEARCHED = 64,
};

/* What passing a value of the type depends on. Every lw_type that we make is one of these. */
typedef struct image_type {
    lw_type type;
    uint64_t alignment;
    bool is_vector;
    bool is_x87;
    bool is_declaration;
    bool by_reference; /* a C++ class that cannot be copied bit by bit */
} image_type;

/* A stretch of code, and the function or compilation unit that it belongs to. */
typedef struct image_span {
    lw_location start, end;
    Dwarf_Die die;
} image_span;

typedef LW_VECTOR(image_span) image_spans;

/* A variable or a struct. */
typedef struct image_named {
    Dwarf_Die die;
    const char *function; /* whose static it is, or NULL */
    const struct image_source *source;
} image_named;

typedef struct image_source {
    Dwarf_Die root;     /* with the code's addresses and lines */
    Dwarf_Die contents; /* the same, unless the rest is in a .dwo file */
    bool indexed;
    image_spans functions;
} image_source;

typedef struct image_debug {
    image *image;
    image_unit *unit;
    Dwarf *dwarf;
    Elf *package;       /* the .dwp file, once it has been opened */
    char *strings;      /* split.c's copy of .debug_str */
    lw_location origin; /* what to add to an address */
    LW_VECTOR(image_source) sources;
    lw_map source_numbers; /* by Dwarf_CU */
    image_spans source_spans;
    size_t next_source;  /* those before it are indexed */
    lw_map variables;    /* image_named, by location */
    lw_map declarations; /* image_named, by the hash of its name */
    lw_map typedefs;     /* the name of a struct without a tag, by the address of its DIE */
    lw_map scopes;      /* a type's, by the address of its DIE; for a unit's, whether it is noted */
    lw_map spellings;   /* by the address of the type's DIE */
    lw_map records;     /* the hash of a declared struct's full name, by the address of its DIE */
    lw_map definitions; /* image_named, by that hash */
    lw_map by_place;    /* image_named: records, by name, line and size */
    size_t next_placed; /* the records of the sources before it are in that */
    lw_map paths;       /* absolute ones, by the address of a relative name */
} image_debug;

/* debug.c: NULL if the unit has none, or is NULL. */
image_debug *image_debug_of(image *image, image_unit *unit);
void image_debug_close(image_debug *debug);
void image_add_spans(const image_debug *debug, Dwarf_Die *die, image_spans *spans);
void image_sort_spans(image_spans *spans);
const image_span *image_span_at(const image_spans *spans, lw_location location);
image_source *image_source_at(const image_debug *debug, lw_location location);
/* Sets the instruction's file and line. */
void image_find_line(image_debug *debug, lw_instruction *instruction);
bool image_has_line(const image_debug *debug, const char *file, uint32_t line);

/* These follow specifications and abstract origins. */
bool image_die_flag(Dwarf_Die *die, unsigned name);
uint64_t image_die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise);
bool image_die_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target);

static inline bool image_is_record_tag(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

#define IMAGE_EACH_CHILD(child, parent)                                                            \
    for (bool more_ = dwarf_child(parent, child) == 0; more_;                                      \
         more_ = dwarf_siblingof(child, child) == 0)

/* split.c: the root of the split unit if `root` is a skeleton and that is found, or else `root`. */
Dwarf_Die image_contents_of(image_debug *debug, Dwarf_Die *root);

/* index.c */
void image_index_source(image_debug *debug, image_source *source);
bool image_function_at(image_debug *debug, lw_location location, Dwarf_Die *function);
/* The same for any location in the function. */
bool image_function_around(image_debug *debug, lw_location location, Dwarf_Die *function);
image_named *image_variable_at(image_debug *debug, lw_location location);
image_named *image_declaration_of(image_debug *debug, const char *name);
/* Replaces a struct that is only declared with its definition, if a file at hand has one. */
void image_complete_record(image_debug *debug, Dwarf_Die *record);
/* Where the function's static variable of this name is, or 0. */
lw_location image_find_static(image_debug *debug, Dwarf_Die *function, const char *name);

/* scopes.c: `ns::Box<int>`, or NULL if the type has no name. */
const char *image_qualified_name(image_debug *debug, Dwarf_Die *type);
/* These find nothing if the name could mean several things. */
bool image_find_enumerator(image_debug *debug, lw_location from, const char *name, int64_t *value);
/* `struct sock`, `enum state`, `ns::Box<int>` or a typedef's name. `debug` may be NULL. */
const lw_type *image_find_type(image_debug *debug, lw_location from, const char *name);

/* types.c: the type of a variable, member or parameter, or a function's result. */
const lw_type *image_type_of(image_debug *debug, Dwarf_Die *die);
/* The type that the DIE itself is. */
const lw_type *image_type_at(image_debug *debug, Dwarf_Die *die);
const lw_type *image_pointer_to(image *image, const lw_type *target);

static inline const image_type *image_type_details(const lw_type *type)
{
    return (const image_type *)type;
}

/* frame.c: `debug` may be NULL. */
const lw_frame *image_frame_of(image *image, image_debug *debug, const lw_global *function);

#endif
