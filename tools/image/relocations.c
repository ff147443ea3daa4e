/* Reads the relocations of the sections that are loaded, and binds their symbols. */
#include "image/link.h"

#include "support/bits.h"

enum {
    WORD = 8
};

unsigned image_relocation_size(uint32_t type)
{
    static const uint8_t sizes[] = {
        [R_X86_64_8] = 1,         [R_X86_64_PC8] = 1,       [R_X86_64_16] = 2,
        [R_X86_64_PC16] = 2,      [R_X86_64_32] = 4,        [R_X86_64_32S] = 4,
        [R_X86_64_PC32] = 4,      [R_X86_64_PLT32] = 4,     [R_X86_64_SIZE32] = 4,
        [R_X86_64_GOTPC32] = 4,   [R_X86_64_TPOFF32] = 4,   [R_X86_64_DTPOFF32] = 4,
        [R_X86_64_64] = 8,        [R_X86_64_PC64] = 8,      [R_X86_64_SIZE64] = 8,
        [R_X86_64_GLOB_DAT] = 8,  [R_X86_64_JUMP_SLOT] = 8, [R_X86_64_RELATIVE] = 8,
        [R_X86_64_IRELATIVE] = 8, [R_X86_64_GOTPC64] = 8,   [R_X86_64_GOTOFF64] = 8,
        [R_X86_64_PLTOFF64] = 8,  [R_X86_64_TPOFF64] = 8,   [R_X86_64_DTPOFF64] = 8,
        [R_X86_64_DTPMOD64] = 8,  [R_X86_64_TLSDESC] = 16,  [R_X86_64_COPY] = 1,
    };
    return type < LW_COUNT(sizes) ? sizes[type] : 0;
}

typedef struct relocation_reader {
    image *image;
    image_unit *unit;
    image_section *section; /* that of the latest relocation */
    lw_error *error;
} relocation_reader;

static bool damaged(const relocation_reader *reader)
{
    return image_damaged(reader->unit, "a relocation", reader->error);
}

/* Makes a linked file's address an offset in `reader->section`. */
static bool locate(relocation_reader *reader, uint64_t *offset)
{
    const image_unit *unit = reader->unit;
    if (image_is_object(unit))
        return true;
    for (size_t i = 0;
         !reader->section || *offset - reader->section->offset >= reader->section->size; i++) {
        if (i == unit->section_count)
            return false;
        reader->section = unit->sections[i].role == IMAGE_THREAD_LOCAL ? NULL : &unit->sections[i];
    }
    *offset -= reader->section->offset;
    return true;
}

static bool add(relocation_reader *reader, image_relocation relocation)
{
    image_section *section = reader->section;
    unsigned size = image_relocation_size(relocation.type);
    if (!size)
        return LW_FAIL(reader->error, "%s has a relocation of type %u, which is not supported",
                       reader->unit->path, relocation.type);
    if (relocation.offset >= section->size || size > section->size - relocation.offset)
        return damaged(reader);
    if ((relocation.type == R_X86_64_32 || relocation.type == R_X86_64_32S) &&
        relocation.symbol->section)
        reader->image->program.loads_low = true;
    /* What a variable held at first has no bearing on what it holds on entry. */
    if (section->kind != LW_GLOBAL_VARIABLE || relocation.type == R_X86_64_COPY)
        LW_PUSH(section->relocations, relocation);
    return true;
}

static bool read_one(relocation_reader *reader, const GElf_Rela *raw,
                     const image_symbol_table *table)
{
    image_relocation relocation = {raw->r_offset, GELF_R_TYPE(raw->r_info), &reader->unit->base,
                                   raw->r_addend};
    /* An address in no section is among the first values of thread-local variables. */
    if (relocation.type == R_X86_64_NONE || relocation.type == R_X86_64_TLSDESC_CALL ||
        !locate(reader, &relocation.offset))
        return true;
    bool from_base = relocation.type == R_X86_64_RELATIVE || relocation.type == R_X86_64_IRELATIVE;
    if (from_base ? image_is_object(reader->unit) : GELF_R_SYM(raw->r_info) >= table->count)
        return damaged(reader);
    if (!from_base)
        relocation.symbol =
            image_resolve(reader->image, &table->items[GELF_R_SYM(raw->r_info)], reader->error);
    if (!relocation.symbol)
        return false;
    image_use_got(reader->image, &relocation);
    return add(reader, relocation);
}

static bool read_explicit(relocation_reader *reader, Elf_Scn *section,
                          const image_symbol_table *table)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela raw;
    for (int i = 0; gelf_getrela(data, i, &raw); i++)
        if (!read_one(reader, &raw, table))
            return false;
    return data || damaged(reader);
}

static bool add_packed(relocation_reader *reader, uint64_t offset)
{
    if (!locate(reader, &offset))
        return true;
    if (!reader->section->bytes || reader->section->size - offset < WORD)
        return damaged(reader);
    int64_t addend;
    memcpy(&addend, reader->section->bytes + offset, WORD);
    return add(reader, (image_relocation){offset, R_X86_64_RELATIVE, &reader->unit->base, addend});
}

/* In SHT_RELR, an even word is an address, and an odd one a bitmap of the 63 words that follow. */
static bool read_packed(relocation_reader *reader, const GElf_Shdr *header)
{
    uint64_t next = 0;
    for (uint64_t at = 0; at + WORD <= header->sh_size; at += WORD) {
        uint64_t word;
        memcpy(&word, reader->unit->bytes + header->sh_offset + at, WORD);
        bool is_bitmap = word & 1;
        uint64_t start = is_bitmap ? next : word;
        for (uint64_t bits = is_bitmap ? word >> 1 : 1; bits; bits &= bits - 1)
            if (!add_packed(reader, start + WORD * lw_trailing_zeros(bits)))
                return false;
        next = start + WORD * (is_bitmap ? 63 : 1);
    }
    return true;
}

static bool read_section(relocation_reader reader, Elf_Scn *section)
{
    image_unit *unit = reader.unit;
    GElf_Shdr header;
    gelf_getshdr(section, &header);
    if (!image_is_object(unit)) {
        if (!(header.sh_flags & SHF_ALLOC))
            return true;
        if (header.sh_type == SHT_RELR)
            return read_packed(&reader, &header);
        return header.sh_type != SHT_RELA ||
               read_explicit(&reader, section, &unit->dynamic_symbols);
    }
    const uint32_t compact = 0x40000014; /* SHT_CREL */
    if (header.sh_type == SHT_REL || header.sh_type == compact)
        return LW_FAIL(reader.error, "%s has relocations in a format other than RELA", unit->path);
    if (header.sh_type != SHT_RELA)
        return true;
    if (header.sh_info >= unit->section_count)
        return damaged(&reader);
    reader.section = &unit->sections[header.sh_info];
    return !reader.section->name || read_explicit(&reader, section, &unit->symbols);
}

bool image_read_relocations(image *image, image_unit *unit, lw_error *error)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(unit->elf, section));)
        if (!read_section((relocation_reader){image, unit, NULL, error}, section))
            return false;
    return true;
}
