/* Reads a unit's symbol tables. */
#include "image/unit.h"

enum {
    HIDDEN_VERSION = 0x8000,
    LARGE_COMMON = 0xff02, /* SHN_X86_64_LCOMMON */
};

typedef struct table_reader {
    image_unit *unit;
    lw_arena *arena;
    Elf *elf;
    GElf_Shdr header;
    Elf_Data *symbols, *long_indexes, *versions;
    const char *file;
    size_t file_count;
} table_reader;

/* `link` is 0 for any. */
static Elf_Scn *find_by_type(Elf *elf, uint32_t type, size_t link, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type &&
            (!link || header->sh_link == link))
            return section;
    return NULL;
}

static Elf_Data *companion(Elf *elf, uint32_t type, size_t table)
{
    GElf_Shdr header;
    return elf_getdata(find_by_type(elf, type, table, &header), NULL);
}

static bool covers(const image_section *section, const image_symbol *symbol, uint64_t address)
{
    return address - section->offset < section->size &&
           (section->role == IMAGE_THREAD_LOCAL) == (symbol->type == STT_TLS);
}

/* In a linked file the address decides, since tools that remove a section may leave .dynsym's
 * indexes as they were. A linker's own symbols, such as __ehdr_start, may be in no section. */
static void place(image_symbol *symbol, size_t index)
{
    image_unit *unit = symbol->unit;
    if (index == SHN_UNDEF || index >= unit->section_count)
        return;
    image_section *section = &unit->sections[index];
    if (!image_is_object(unit)) {
        uint64_t address =
            symbol->offset + (symbol->type == STT_TLS ? unit->thread_segment.p_vaddr : 0);
        for (size_t i = 0; i < unit->section_count && !covers(section, symbol, address); i++)
            if (covers(&unit->sections[i], symbol, address))
                section = &unit->sections[i];
        symbol->offset = address - section->offset;
    }
    if (!section->name)
        return;
    symbol->section = section;
    if (symbol->offset < section->size && symbol->name[0])
        LW_PUSH(section->symbols, symbol);
}

static void take_version(table_reader *reader, size_t index, image_symbol *symbol)
{
    GElf_Versym version;
    if (gelf_getversym(reader->versions, (int)index, &version))
        symbol->old_version = version & HIDDEN_VERSION;
    const char *at = strchr(symbol->name, '@');
    if (at) {
        symbol->old_version = at[1] != '@';
        symbol->name =
            lw_arena_format(reader->arena, "%.*s", (int)(at - symbol->name), symbol->name);
    }
}

static bool read_symbol(table_reader *reader, size_t index, image_symbol *symbol)
{
    GElf_Sym raw;
    Elf32_Word long_index;
    if (!gelf_getsymshndx(reader->symbols, reader->long_indexes, (int)index, &raw, &long_index))
        return false;
    bool local = GELF_ST_BIND(raw.st_info) == STB_LOCAL;
    bool exported =
        !local && (image_is_object(reader->unit) || reader->header.sh_type == SHT_DYNSYM);
    *symbol = (image_symbol){
        .name = elf_strptr(reader->elf, reader->header.sh_link, raw.st_name),
        .unit = reader->unit,
        .offset = raw.st_value,
        .size = raw.st_size,
        .type = GELF_ST_TYPE(raw.st_info),
        .binding = GELF_ST_BIND(raw.st_info),
        .absolute = raw.st_shndx == SHN_ABS || index == 0,
        .common = raw.st_shndx == SHN_COMMON || raw.st_shndx == LARGE_COMMON,
        .exported = exported,
        .preemptible = exported && (image_is_object(reader->unit) ||
                                    GELF_ST_VISIBILITY(raw.st_other) == STV_DEFAULT),
    };
    if (!symbol->name)
        return false;
    if (symbol->type == STT_FILE) {
        reader->file = symbol->name[0] ? symbol->name : NULL;
        reader->file_count++;
        symbol->name = "";
    }
    if (local || (image_is_object(reader->unit) && reader->file_count == 1))
        symbol->file = reader->file;
    take_version(reader, index, symbol);
    if (raw.st_shndx < SHN_LORESERVE || raw.st_shndx == SHN_XINDEX)
        place(symbol, raw.st_shndx == SHN_XINDEX ? long_index : raw.st_shndx);
    return true;
}

static bool read_table(table_reader reader, uint32_t type, image_symbol_table *table)
{
    Elf_Scn *section = find_by_type(reader.elf, type, 0, &reader.header);
    if (!section)
        return true;
    reader.symbols = elf_getdata(section, NULL);
    if (!reader.symbols)
        return false;
    table->section = elf_ndxscn(section);
    reader.long_indexes = companion(reader.elf, SHT_SYMTAB_SHNDX, table->section);
    reader.versions = companion(reader.elf, SHT_GNU_versym, table->section);
    size_t count = reader.symbols->d_size / sizeof(Elf64_Sym);
    table->items = LW_ARENA_NEW(reader.arena, image_symbol, count);
    for (; table->count < count; table->count++)
        if (!read_symbol(&reader, table->count, &table->items[table->count]))
            return false;
    return true;
}

bool image_read_symbols(image_unit *unit, lw_arena *arena, lw_error *error)
{
    table_reader own = {.unit = unit, .arena = arena, .elf = unit->elf}, full = own;
    GElf_Shdr header;
    if (unit->debug_elf && !find_by_type(unit->elf, SHT_SYMTAB, 0, &header))
        full.elf = unit->debug_elf;
    return (read_table(own, SHT_DYNSYM, &unit->dynamic_symbols) &&
            read_table(full, SHT_SYMTAB, &unit->symbols)) ||
           image_damaged(unit, "its symbol table", error);
}
