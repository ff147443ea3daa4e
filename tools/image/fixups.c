/* What each relocation puts in its field, as the x86-64 psABI has it.
 *
 * The large code model measures from the start of the GOT, but any point will do that a function's
 * relocations agree on. We take the start of the function's own section, which a fixup can say. */
#include "image/fact.h"

#include "support/search.h"

enum {
    WORD = 8,
    LONGEST_FIELD = 16,
};

typedef struct field {
    image *image;
    image_section *section;
    uint64_t offset; /* in the section */
    unsigned size;
    image_fixups *fixups;
} field;

const image_relocation *image_relocations_in(const image_section *section, uint64_t offset,
                                             uint64_t size, size_t *count)
{
    const image_relocation *all = section->relocations.items;
    size_t first, end;
    LW_PARTITION(first, section->relocations.count, all[first].offset + LONGEST_FIELD <= offset);
    LW_PARTITION(end, section->relocations.count, all[end].offset < offset + size);
    while (first < end && all[first].offset + image_relocation_size(all[first].type) <= offset)
        first++;
    *count = end > first ? end - first : 0;
    return *count ? all + first : NULL;
}

static void put_number(const field *field, uint64_t value)
{
    memcpy(field->section->bytes + field->offset, &value, field->size);
}

static void put_place(const field *field, uint32_t region, uint64_t offset, bool relative)
{
    uint64_t own = field->section->offset + field->offset;
    if (relative && region == field->section->region)
        put_number(field, offset - own);
    else if (!relative && field->image->program.regions.items[region].fixed)
        put_number(field, offset);
    else
        LW_PUSH(*field->fixups, {own, (uint8_t)field->size, relative, region, (int64_t)offset, 0});
}

static void put_variant(const field *field, lw_location resolver, uint64_t addend, bool relative)
{
    lw_location variant = image_choose_variant(field->image, resolver);
    put_place(field, lw_location_region(variant), lw_location_offset(variant) + addend, relative);
}

static bool is_absent(const image_symbol *symbol)
{
    return symbol->section->kind == LW_GLOBAL_EXTERNAL && symbol->binding == STB_WEAK;
}

static void put_address(const field *field, const image_symbol *symbol, uint64_t addend,
                        bool relative)
{
    const image_section *section = symbol->section;
    if (!section && relative) {
        put_place(field, field->image->nowhere->section->region, addend, relative);
    } else if (!section) {
        put_number(field, symbol->offset + addend);
    } else if (is_absent(symbol) && !relative) {
        image_note(field->image,
                   lw_format("the weak symbol %s is null, as no input defines it", symbol->name));
        put_number(field, addend);
    } else if (symbol->type == STT_GNU_IFUNC) {
        put_variant(field, image_symbol_location(symbol), addend, relative);
    } else {
        uint64_t start = section->offset + symbol->offset;
        size_t count = field->fixups->count;
        put_place(field, section->region, start + addend, relative);
        if (field->fixups->count > count && symbol->type == STT_OBJECT)
            LW_LAST(*field->fixups).object = start + 1;
    }
}

static uint64_t module_of(const image_symbol *symbol)
{
    const image_unit *unit = symbol->section ? symbol->section->unit : symbol->unit;
    return unit ? unit->thread_block : 0;
}

static void put_descriptor(field field, uint64_t thread_offset)
{
    field.size = WORD;
    put_address(&field, field.image->descriptor_getter, 0, false);
    field.offset += WORD;
    put_number(&field, thread_offset);
}

static void apply(const field *field, const image_relocation *relocation)
{
    const image_symbol *symbol = relocation->symbol;
    uint64_t addend = (uint64_t)relocation->addend;
    switch (relocation->type) {
    case R_X86_64_PC8:
    case R_X86_64_PC16:
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
    case R_X86_64_PC64:
        put_address(field, symbol, addend, true);
        break;
    case R_X86_64_GOTOFF64:
    case R_X86_64_PLTOFF64:
        put_address(field, symbol, addend + field->offset, true);
        break;
    case R_X86_64_GOTPC32:
    case R_X86_64_GOTPC64:
        put_number(field, addend - field->offset);
        break;
    case R_X86_64_SIZE32:
    case R_X86_64_SIZE64:
        put_number(field, symbol->size + addend);
        break;
    case R_X86_64_IRELATIVE:
        put_variant(field, image_symbol_location(symbol) + addend, 0, false);
        break;
    case R_X86_64_TPOFF32:
    case R_X86_64_TPOFF64:
        put_number(field, image_thread_offset(field->image, symbol) + addend);
        break;
    case R_X86_64_DTPOFF32:
    case R_X86_64_DTPOFF64:
        put_number(field, image_thread_offset(field->image, symbol) + addend - module_of(symbol));
        break;
    case R_X86_64_DTPMOD64:
        put_number(field, module_of(symbol));
        break;
    case R_X86_64_TLSDESC:
        put_descriptor(*field, image_thread_offset(field->image, symbol) + addend);
        break;
    case R_X86_64_COPY:
        break;
    default:
        put_address(field, symbol, addend, false);
    }
}

/* Fills a field as a process had it. False if that is as the files say. */
static bool copy_process(field field, const image_relocation *relocation)
{
    for (uint64_t end = field.offset + field.size; field.offset + WORD <= end;
         field.offset += WORD) {
        const image_fact *fact = image_fact_at(field.image, field.section, field.offset);
        if (!fact || fact->kind > IMAGE_FACT_NUMBER)
            return false;
        field.size = WORD;
        if (fact->kind == IMAGE_FACT_NUMBER) {
            put_number(&field, fact->value);
            continue;
        }
        lw_location target = image_fact_target(field.image, fact);
        put_place(&field, lw_location_region(target), lw_location_offset(target), false);
        image_note_variant(field.image, relocation, target);
    }
    return field.size == WORD;
}

void image_relocate(image *image, image_section *section, uint64_t offset, uint64_t size,
                    image_fixups *fixups)
{
    size_t count;
    const image_relocation *relocations = image_relocations_in(section, offset, size, &count);
    for (size_t i = 0; i < count; i++) {
        field field = {image, section, relocations[i].offset,
                       image_relocation_size(relocations[i].type), fixups};
        if (!copy_process(field, &relocations[i]))
            apply(&field, &relocations[i]);
    }
}
