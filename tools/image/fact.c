/* Reads a process record, and answers from it while the image is linked. */
#include "image/fact.h"

#include "support/bits.h"

enum {
    STACK_ALIGNMENT = 16
};

bool image_is_record(const lw_image_file *file)
{
    return file->size >= IMAGE_RECORD_MAGIC_SIZE &&
           memcmp(file->bytes, IMAGE_RECORD_MAGIC, IMAGE_RECORD_MAGIC_SIZE) == 0;
}

static image_unit *module_at(const image *image, uint64_t place)
{
    uint32_t number = lw_location_region(place);
    bool is_module = number < image->units.count && !image_is_object(image->units.items[number]);
    return is_module ? image->units.items[number] : NULL;
}

static bool learn(image *image, const image_fact *fact)
{
    image_unit *module = module_at(image, fact->place);
    if (!module)
        return false;
    switch (fact->kind) {
    case IMAGE_FACT_THREAD_BLOCK:
        module->thread_block = -fact->value;
        image->thread_size = LW_MAX(image->thread_size, fact->value);
        return fact->value >= module->thread_segment.p_memsz &&
               fact->value < IMAGE_LARGEST_THREAD_AREA;
    case IMAGE_FACT_ENTRY:
        image->process.entry_module = module;
        image->process.stack_residue = fact->value;
        return fact->value < STACK_ALIGNMENT;
    case IMAGE_FACT_THREAD_ALIGNMENT:
        image->process.thread_alignment = fact->value;
        return lw_is_power_of_two(fact->value) && fact->value < IMAGE_LARGEST_THREAD_AREA;
    default:
        lw_map_put_pointer(&image->process.facts, fact->place, fact);
        return fact->kind == IMAGE_FACT_ADDRESS ? module_at(image, fact->value) != NULL
                                                : fact->kind <= IMAGE_FACT_CHANGED;
    }
}

bool image_read_record(image *image, const lw_image_file *record, lw_error *error)
{
    size_t size = record->size - IMAGE_RECORD_MAGIC_SIZE;
    const image_fact *facts = (const image_fact *)(record->bytes + IMAGE_RECORD_MAGIC_SIZE);
    bool is_sound = size % sizeof *facts == 0;
    for (size_t i = 0; is_sound && i < size / sizeof *facts; i++)
        is_sound = learn(image, &facts[i]);
    return (is_sound && image->process.entry_module && image->process.thread_alignment) ||
           LW_FAIL(error, "the record of the process is damaged; take the snapshot again");
}

const image_fact *image_fact_at(const image *image, const image_section *section, uint64_t offset)
{
    if (!section->unit || section->role == IMAGE_THREAD_LOCAL)
        return NULL;
    return lw_map_get_pointer(&image->process.facts,
                              lw_location_at(section->unit->number, section->offset + offset));
}

lw_location image_fact_target(const image *image, const image_fact *fact)
{
    if (fact->kind == IMAGE_FACT_ELSEWHERE)
        return image_symbol_location(image->nowhere);
    return image_symbol_location(&module_at(image, fact->value)->base) +
           lw_location_offset(fact->value);
}

void image_note_variant(image *image, const image_relocation *relocation, lw_location target)
{
    bool is_local = relocation->type == R_X86_64_IRELATIVE;
    if (!is_local && relocation->symbol->type != STT_GNU_IFUNC)
        return;
    lw_location resolver = image_symbol_location(relocation->symbol);
    const char *name = image_name_at(image, resolver + (is_local ? relocation->addend : 0));
    const char *variant = image_name_at(image, target);
    if (name && variant)
        image_note(image, lw_format("%s is %s, as it was in the process", name, variant));
}
