/* The linked image behind a machine-level program, and the steps that build it.
 *
 * Linking settles every region and every reference, so that they are numbered alike on every run.
 * All else waits until the explorer asks: cutting a section into globals, turning their
 * relocations into fixups, choosing an ifunc's variant, and reading DWARF. */
#ifndef LINEWISE_IMAGE_LINK_H
#define LINEWISE_IMAGE_LINK_H

#include "image/archive.h"
#include "support/map.h"

/* What the inputs know by one name. */
typedef struct image_name {
    const char *text;
    image_symbol *symbols; /* every definition, through `namesake` */
    image_symbol *winner;  /* the one that other files get */
    image_symbol *rival;   /* a second strong one, which a linker would refuse */
    image_symbol *external;
    const image_archive *archive; /* the first that offers it */
    size_t member;
    bool is_region;
} image_name;

typedef LW_VECTOR(image_section *) image_sections;
typedef LW_VECTOR(lw_fixup) image_fixups;

typedef struct image {
    lw_program program;
    lw_arena arena;
    LW_VECTOR(image_archive *) archives;
    LW_VECTOR(image_unit *) units;    /* all that were opened */
    LW_VECTOR(image_unit *) linked;   /* those that are part of the program */
    lw_map members;                   /* units, by the address of their header in an archive */
    lw_map names;                     /* by hash */
    LW_VECTOR(image_sections) layout; /* each region's sections, by offset */
    image_sections made_up;
    size_t given_count; /* of `linked`: the rest are members of archives */

    const image_symbol *entry;
    LW_VECTOR(image_piece *) made; /* those with a global, whose name may depend on the entry */
    LW_VECTOR(const char *) link_notes; /* the program's notes that hold for any entry */
    size_t link_size;                   /* of the arena, when those were all */

    image_symbol *got;       /* the start of the table for objects, which have none of their own */
    lw_map got_entries;      /* one more than the offset, by symbol and kind of entry */
    uint64_t thread_size;    /* the bytes below the thread pointer */
    uint64_t thread_pointer; /* its offset in IMAGE_THREAD_REGION */
    image_symbol *thread_self; /* at the thread pointer */
    image_symbol *thread_getter, *descriptor_getter;
    lw_map types;          /* image_type, by the address of its DIE */
    lw_map variants;       /* the location that each ifunc resolver stands for */
    lw_map plain_forms;    /* what to put in place of each use of a thunk */
    image_symbol *nowhere; /* stands for code that we cannot find */

    /* With a process record only: see fact.h. */
    struct {
        const image_unit *entry_module; /* NULL without a record */
        uint64_t stack_residue, thread_alignment;
        lw_map facts; /* by place */
    } process;

    /* The kernel's objects only. */
    image_symbol *fixed_per_cpu;
    const image_symbol *cpu_offset;     /* `this_cpu_off`, if an input defines it */
    LW_VECTOR(struct image_site) sites; /* by location */
} image;

enum {
    IMAGE_THREAD_REGION = 0
};

/* image.c: an image without files, to be passed to lw_program_free(). */
image *image_new(const char *function);

/* link.c */
bool image_is_executable(const image_unit *unit);
bool image_add_files(image *image, const lw_image_file *files, size_t count, lw_error *error);
image_unit *image_open_member(image *image, const image_archive *archive, size_t offset,
                              lw_error *error);
bool image_link_unit(image *image, image_unit *unit, lw_error *error);
/* Pulls in the members that are needed, and binds every reference. */
bool image_finish_link(image *image, lw_error *error);

/* resolve.c */
image_name *image_find_name(const image *image, const char *text);
image_name *image_add_name(image *image, const char *text);
void image_define(image *image, image_symbol *symbol);
/* The definition that a reference means. NULL, with an error, if it could mean two. */
image_symbol *image_resolve(image *image, image_symbol *reference, lw_error *error);

/* layout.c */
void image_add_region(image *image, image_section *section, const char *name);
void image_place(image *image, image_section *section, uint32_t region);
void image_sort_layout(image *image);
image_section *image_section_at(const image *image, lw_location location);
/* A section that no file has, not placed yet, and the symbol that covers it. */
image_symbol *image_make_up(image *image, const char *name, lw_global_kind kind, uint64_t size);
/* `.text`, or `a.o:.text` if there are several files. */
const char *image_section_title(image *image, const image_section *section);
/* Adds a note, unless it is there. Takes over `text`. */
void image_note(image *image, char *text);

/* thread.c */
void image_begin_threads(image *image);
void image_place_thread_locals(image *image, image_unit *unit);
void image_place_thread_local(image *image, image_section *section);
void image_finish_threads(image *image);
/* A variable's distance from the thread pointer. */
uint64_t image_thread_offset(const image *image, const image_symbol *symbol);

/* relocations.c */
bool image_read_relocations(image *image, image_unit *unit, lw_error *error);
/* The bytes that a relocation of this type fills; 0 if we do not know the type. */
unsigned image_relocation_size(uint32_t type);

/* got.c: turns a relocation that goes through the GOT into one against its entry. */
void image_use_got(image *image, image_relocation *relocation);
void image_finish_got(image *image);

/* fixups.c: the relocations that overlap a part of a section, once it has pieces. */
const image_relocation *image_relocations_in(const image_section *section, uint64_t offset,
                                             uint64_t size, size_t *count);
/* Appends their fixups. A field whose value is known goes straight into the section's bytes. */
void image_relocate(image *image, image_section *section, uint64_t offset, uint64_t size,
                    image_fixups *fixups);

/* pieces.c */
void image_sort_relocations(image_section *section);
/* NULL if nothing is mapped there. */
image_piece *image_piece_at(image *image, lw_location location, image_section **found);

/* anonymous.c: adds symbols for GOT and PLT entries, and for a stripped file's functions. */
void image_add_anonymous_symbols(image *image, image_section *section);

/* ifunc.c: the variant that we follow, or `nowhere` if we can follow none. */
lw_location image_choose_variant(image *image, lw_location resolver);
/* The name of what is at a location, or NULL if nothing is. */
const char *image_name_at(image *image, lw_location location);
/* Where a symbol is, or its variant if it is an ifunc. */
lw_location image_start_of(image *image, const image_symbol *symbol);

/* globals.c */
const char *image_piece_name(image *image, const image_section *section, const image_piece *piece);
const lw_global *image_global_at(image *image, lw_location location);
const lw_global *image_global_named(image *image, const char *name);

/* lookup.c: links the member that holds the function, if it is in an archive. */
const image_symbol *image_find_function(image *image, const char *wanted, lw_error *error);
/* The function that a new image would find, if that would link the same files; otherwise NULL. */
const image_symbol *image_find_neighbour(const image *image, const image_symbol *earlier,
                                         const char *wanted);
/* One of the linked functions that the name could mean, or NULL. */
const image_symbol *image_any_function(const image *image, const char *wanted);
/* The symbol that a name means to the entry function, or NULL. */
const image_symbol *image_find_symbol(const image *image, const char *wanted);

/* entry.c: the state on entry, by the System V ABI. */
void image_enter(image *image);

#endif
