/* Symbols for what a symbol table leaves out: `memcpy@got`, `memcpy@plt`, and the bounds of a
 * stripped file's functions, which its unwind tables give. */
#include "image/code.h"
#include "image/link.h"

enum {
    PLT_ENTRY_SIZE = 16,
    THREAD_INDEX_SIZE = 16,
};

static void add_symbol(image *image, image_section *section, const char *name, uint64_t offset,
                       uint64_t size)
{
    image_symbol *symbol = LW_ARENA_NEW(&image->arena, image_symbol, 1);
    *symbol = (image_symbol){.name = name, .section = section, .offset = offset, .size = size};
    LW_PUSH(section->symbols, symbol);
}

/* NULL if the relocation's target has no name. */
static const char *target_name(image *image, const image_relocation *relocation)
{
    if (relocation->type != R_X86_64_IRELATIVE)
        return relocation->symbol->name[0] ? relocation->symbol->name : NULL;
    lw_location resolver = image_symbol_location(relocation->symbol) + relocation->addend;
    image_section *section = image_section_at(image, resolver);
    if (!section || section->role != IMAGE_PLAIN)
        return NULL;
    const image_symbol *symbol = image_piece_at(image, resolver, &section)->symbol;
    return symbol && symbol->name[0] ? symbol->name : NULL;
}

static void add_entry(image *image, image_section *section, const image_relocation *relocation,
                      uint64_t offset, uint64_t size)
{
    const char *target = target_name(image, relocation);
    const char *table = section->role == IMAGE_GOT ? "got" : "plt";
    const char *name = target ? lw_arena_format(&image->arena, "%s@%s", target, table) : "";
    add_symbol(image, section, name, offset, size);
}

static void add_got_entries(image *image, image_section *section)
{
    LW_EACH (relocation, section->relocations)
        add_entry(image, section, relocation, relocation->offset,
                  relocation->type == R_X86_64_DTPMOD64 ? THREAD_INDEX_SIZE
                                                        : image_relocation_size(relocation->type));
}

static const image_relocation *got_relocation_at(image *image, lw_location location)
{
    image_section *table = image_section_at(image, location);
    if (!table || table->role != IMAGE_GOT || !image_piece_at(image, location, &table))
        return NULL;
    size_t count;
    return image_relocations_in(table, lw_location_offset(location) - table->offset, 1, &count);
}

/* Linkers differ in what surrounds it, but each entry has one jump through the GOT. */
static void add_plt_entries(image *image, image_section *section)
{
    uint64_t step = section->entry_size ? section->entry_size : PLT_ENTRY_SIZE;
    lw_location start = lw_location_at(section->region, section->offset);
    x86_instruction jump;
    IMAGE_EACH_INSTRUCTION (&jump, at, section->bytes, section->size) {
        if (jump.info.mnemonic != ZYDIS_MNEMONIC_JMP || !image_is_rip_relative(jump.operands))
            continue;
        const image_relocation *relocation =
            got_relocation_at(image, start + at + jump.info.length + jump.operands->mem.disp.value);
        if (relocation)
            add_entry(image, section, relocation, at - at % step, step);
    }
}

/* The 32-bit number at an address of a linked file; 0 if there is none. */
static int32_t number_at(const image *image, const image_unit *unit, uint64_t address)
{
    int32_t number = 0;
    const image_section *section =
        image_section_at(image, image_symbol_location(&unit->base) + address);
    if (section && section->unit == unit && section->bytes &&
        section->size - (address - section->offset) >= sizeof number)
        memcpy(&number, section->bytes + (address - section->offset), sizeof number);
    return number;
}

/* Every linker writes .eh_frame_hdr with the same encodings: a count, then pairs of a function and
 * its description, both measured from the header. The description's fourth number is the size. */
static void add_unwound_functions(image *image, image_section *section)
{
    const int32_t usual_encodings = 0x3b031b01;
    const image_unit *unit = section->unit;
    GElf_Shdr header;
    if (!image_find_section(unit->elf, ".eh_frame_hdr", &header) ||
        !(header.sh_flags & SHF_ALLOC) || number_at(image, unit, header.sh_addr) != usual_encodings)
        return;
    uint64_t table = header.sh_addr;
    for (uint64_t pair = table + 12; pair + 8 <= table + header.sh_size; pair += 8) {
        uint64_t offset = table + number_at(image, unit, pair) - section->offset;
        int32_t size = number_at(image, unit, table + number_at(image, unit, pair + 4) + 12);
        if (offset < section->size && size > 0)
            add_symbol(image, section, "", offset, (uint64_t)size);
    }
}

void image_add_anonymous_symbols(image *image, image_section *section)
{
    const image_unit *unit = section->unit;
    if (section->role == IMAGE_GOT)
        add_got_entries(image, section);
    else if (section->role == IMAGE_PLT)
        add_plt_entries(image, section);
    else if (section->kind == LW_GLOBAL_CODE && unit && !image_is_object(unit) &&
             !unit->symbols.count)
        add_unwound_functions(image, section);
}
