/* Builds the global offset table for objects. Their code stays as it is in the file: we relax no
 * load from the table, as a linker might. */
#include "image/link.h"

enum {
    WORD = 8
};

/* The relocations that fill the words of an entry. */
typedef struct entry_shape {
    uint32_t first, second;
    unsigned size;
} entry_shape;

typedef enum entry_kind {
    ADDRESS = 1,
    THREAD_OFFSET,
    THREAD_INDEX,
    THREAD_MODULE,
    THREAD_DESCRIPTOR,
} entry_kind;

static const entry_shape shapes[] = {
    [ADDRESS] = {R_X86_64_GLOB_DAT, R_X86_64_NONE, WORD},
    [THREAD_OFFSET] = {R_X86_64_TPOFF64, R_X86_64_NONE, WORD},
    [THREAD_INDEX] = {R_X86_64_DTPMOD64, R_X86_64_DTPOFF64, 2 * WORD},
    [THREAD_MODULE] = {R_X86_64_DTPMOD64, R_X86_64_NONE, 2 * WORD},
    [THREAD_DESCRIPTOR] = {R_X86_64_TLSDESC, R_X86_64_NONE, 2 * WORD},
};

static const struct {
    entry_kind kind;
    uint32_t becomes;
} uses[] = {
    [R_X86_64_GOTPCREL] = {ADDRESS, R_X86_64_PC32},
    [R_X86_64_GOTPCRELX] = {ADDRESS, R_X86_64_PC32},
    [R_X86_64_REX_GOTPCRELX] = {ADDRESS, R_X86_64_PC32},
    [R_X86_64_GOTPCREL64] = {ADDRESS, R_X86_64_PC64},
    [R_X86_64_GOT64] = {ADDRESS, R_X86_64_GOTOFF64},
    [R_X86_64_GOTTPOFF] = {THREAD_OFFSET, R_X86_64_PC32},
    [R_X86_64_TLSGD] = {THREAD_INDEX, R_X86_64_PC32},
    [R_X86_64_TLSLD] = {THREAD_MODULE, R_X86_64_PC32},
    [R_X86_64_GOTPC32_TLSDESC] = {THREAD_DESCRIPTOR, R_X86_64_PC32},
};

static uint64_t entry_for(image *image, image_symbol *symbol, entry_kind kind)
{
    uint64_t *place = lw_map_at(&image->got_entries, (uintptr_t)symbol + kind);
    if (!*place) {
        image_section *table = image->got->section;
        const entry_shape *shape = &shapes[kind];
        *place = table->size + 1;
        LW_PUSH(table->relocations, {table->size, shape->first, symbol, 0});
        if (shape->second != R_X86_64_NONE)
            LW_PUSH(table->relocations, {table->size + WORD, shape->second, symbol, 0});
        table->size += shape->size;
    }
    return *place - 1;
}

void image_use_got(image *image, image_relocation *relocation)
{
    uint32_t type = relocation->type;
    if (type >= LW_COUNT(uses) || !uses[type].kind)
        return;
    if (!image->got)
        image->got = image_make_up(image, ".got", LW_GLOBAL_CONSTANT, 0);
    uint64_t entry = entry_for(image, relocation->symbol, uses[type].kind);
    relocation->addend = (int64_t)((uint64_t)relocation->addend + entry);
    relocation->symbol = image->got;
    relocation->type = uses[type].becomes;
}

void image_finish_got(image *image)
{
    if (!image->got)
        return;
    image_section *table = image->got->section;
    table->role = IMAGE_GOT;
    table->alignment = WORD;
    table->symbols.count = 0;
    table->bytes = lw_arena_allocate(&image->arena, table->size);
    image_add_region(image, table, table->name);
}
