/* One ELF file or archive member: its sections, symbols and relocations, checked for damage. */
#ifndef LINEWISE_IMAGE_UNIT_H
#define LINEWISE_IMAGE_UNIT_H

#include "image/image.h"

#include <gelf.h>

typedef struct image_unit image_unit;
typedef struct image_section image_section;

typedef struct image_symbol {
    const char *name;       /* without a version; "" if it has none */
    const char *file;       /* its source file, if the symbol table tells */
    image_unit *unit;       /* NULL if we made it up */
    image_section *section; /* NULL if it is undefined, absolute or common */
    uint64_t offset, size;  /* the offset is in the section, or else the symbol's value */
    uint8_t type, binding;
    bool absolute, common;
    bool exported;    /* other files can refer to it */
    bool preemptible; /* its own file's references go to whichever definition wins */
    bool old_version;
    struct image_symbol *namesake; /* the next definition of this name */
} image_symbol;

typedef struct image_relocation {
    uint64_t offset; /* in the section */
    uint32_t type;
    image_symbol *symbol; /* the definition */
    int64_t addend;
} image_relocation;

/* The part of a section that is one global. */
typedef struct image_piece {
    uint64_t offset, size;
    const image_symbol *symbol; /* NULL between symbols */
    lw_global *global;          /* made on first use */
} image_piece;

typedef enum image_section_role {
    IMAGE_PLAIN,
    IMAGE_RELRO, /* written only while the program is loaded */
    IMAGE_GOT,
    IMAGE_PLT,
    IMAGE_THREAD_LOCAL,
} image_section_role;

struct image_section {
    image_unit *unit; /* NULL if we made it up */
    const char *name; /* NULL if it is not loaded */
    lw_global_kind kind;
    image_section_role role;
    uint32_t region;
    uint64_t offset, size, alignment, entry_size; /* the offset is in the region */
    uint8_t *bytes;                               /* NULL if the file has none for it */
    LW_VECTOR(image_symbol *) symbols;
    LW_VECTOR(image_relocation) relocations;
    LW_VECTOR(image_piece) pieces; /* empty until the section is first looked into */
};

typedef struct image_symbol_table {
    image_symbol *items;
    size_t count;
    size_t section; /* its index in the file */
} image_symbol_table;

struct image_unit {
    const char *path; /* `libz.a(crc32.o)` for a member */
    uint8_t *bytes;
    size_t size;
    Elf *elf;
    GElf_Ehdr header;
    GElf_Phdr thread_segment;
    image_section *sections; /* by index */
    size_t section_count;
    image_symbol_table symbols, dynamic_symbols;
    Elf *debug_elf; /* a separate debug file, or NULL */

    uint32_t number; /* in the order of opening */
    bool linked;
    image_section whole;   /* a library's or an executable's region, from address 0 */
    image_symbol base;     /* the start of `whole` */
    uint64_t thread_block; /* where its thread-local variables start, from the thread pointer */
    struct image_debug *debug;
};

/* Reads the headers, of any architecture. `unit` is zeroed, and to be closed even on failure. */
bool image_unit_begin(image_unit *unit, const lw_image_file *file, lw_error *error);

/* Goes on to read the sections and symbols of an x86-64 file. */
bool image_unit_read(image_unit *unit, lw_arena *arena, lw_error *error);
void image_unit_close(image_unit *unit);

/* NULL if it cannot be read. */
const char *image_section_name(Elf *elf, const GElf_Shdr *header);

/* NULL if there is no section of this name. */
Elf_Scn *image_find_section(Elf *elf, const char *name, GElf_Shdr *header);

/* Says that `what`, a part of the unit, makes no sense. Returns false. */
bool image_damaged(const image_unit *unit, const char *what, lw_error *error);

static inline bool image_is_object(const image_unit *unit)
{
    return unit->header.e_type == ET_REL;
}

static inline bool image_is_defined(const image_symbol *symbol)
{
    return symbol->section || symbol->absolute || symbol->common;
}

/* Of a symbol that has a section. */
static inline lw_location image_symbol_location(const image_symbol *symbol)
{
    return lw_location_at(symbol->section->region, symbol->section->offset + symbol->offset);
}

/* symbols.c */
bool image_read_symbols(image_unit *unit, lw_arena *arena, lw_error *error);

/* separate.c: the debug file that goes with a library or an executable, or NULL. */
Elf *image_open_debug_file(const image_unit *unit);

/* NULL if it cannot be read. */
Elf *image_open_elf(const char *path);

/* compressed.c: NULL if the section has no contents, or they are damaged. `arena` must last as long
 * as the file does. */
Elf_Data *image_decompressed(Elf *elf, Elf_Scn *section, lw_arena *arena);
void image_decompress_sections(Elf *elf, lw_arena *arena);
/* The bytes that the file's sections would expand to, if no real file does that; or else 0. */
uint64_t image_excessive_expansion(Elf *elf);

/* The GNU build id in hexadecimal, or NULL. The caller frees it. */
char *image_build_id(Elf *elf);

#endif
