/* The regions of an image and the sections in them. */
#include "image/link.h"

#include "support/search.h"

static const char *unique_region_name(image *image, const char *wanted)
{
    image_name *name = image_add_name(image, wanted);
    if (!name->is_region) {
        name->is_region = true;
        return wanted;
    }
    return unique_region_name(
        image, lw_arena_format(&image->arena, "%s#%zu", wanted, image->program.regions.count));
}

void image_place(image *image, image_section *section, uint32_t region)
{
    section->region = region;
    if (section->size || section->kind == LW_GLOBAL_EXTERNAL)
        LW_PUSH(image->layout.items[region], section);
}

void image_add_region(image *image, image_section *section, const char *name)
{
    LW_PUSH(image->program.regions,
            {unique_region_name(image, name), section->size, section->alignment, false});
    LW_PUSH(image->layout, {0});
    image_place(image, section, (uint32_t)image->layout.count - 1);
}

static int compare_sections(const void *left, const void *right)
{
    return LW_COMPARE((*(image_section *const *)left)->offset,
                      (*(image_section *const *)right)->offset);
}

/* Only the sections of a damaged file overlap. The earlier one gives way. */
void image_sort_layout(image *image)
{
    LW_EACH (sections, image->layout) {
        LW_SORT(*sections, compare_sections);
        for (size_t i = 1; i < sections->count; i++) {
            image_section *before = sections->items[i - 1];
            before->size = LW_MIN(before->size, sections->items[i]->offset - before->offset);
        }
    }
}

image_section *image_section_at(const image *image, lw_location location)
{
    if (lw_location_region(location) >= image->layout.count)
        return NULL;
    const image_sections *sections = &image->layout.items[lw_location_region(location)];
    uint64_t offset = lw_location_offset(location);
    size_t after;
    LW_PARTITION(after, sections->count, sections->items[after]->offset <= offset);
    image_section *section = after ? sections->items[after - 1] : NULL;
    bool inside = section &&
                  (offset - section->offset < section->size || section->kind == LW_GLOBAL_EXTERNAL);
    return inside ? section : NULL;
}

image_symbol *image_make_up(image *image, const char *name, lw_global_kind kind, uint64_t size)
{
    image_section *section = LW_ARENA_NEW(&image->arena, image_section, 1);
    image_symbol *symbol = LW_ARENA_NEW(&image->arena, image_symbol, 1);
    *section = (image_section){.name = name, .kind = kind, .size = size, .alignment = 1};
    *symbol = (image_symbol){.name = name, .section = section, .size = size};
    LW_PUSH(section->symbols, symbol);
    LW_PUSH(image->made_up, section);
    return symbol;
}

const char *image_section_title(image *image, const image_section *section)
{
    if (image->linked.count == 1 || !section->unit)
        return section->name;
    return lw_arena_format(&image->arena, "%s:%s", basename(section->unit->path), section->name);
}

void image_note(image *image, char *text)
{
    __typeof__(image->program.notes) *notes = &image->program.notes;
    size_t place;
    LW_PARTITION(place, notes->count, strcmp(notes->items[place], text) < 0);
    if (place == notes->count || strcmp(notes->items[place], text) != 0) {
        LW_PUSH(*notes, NULL);
        for (size_t i = notes->count - 1; i > place; i--)
            notes->items[i] = notes->items[i - 1];
        notes->items[place] = lw_arena_string(&image->arena, text);
    }
    free(text);
}
