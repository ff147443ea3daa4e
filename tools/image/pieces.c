/* Cuts a section into pieces that do not overlap: its symbols, and what lies between them. */
#include "image/link.h"

#include "support/search.h"

static bool is_label(const image_symbol *symbol)
{
    return symbol->size == 0;
}

/* Of aliases, the one that the user would know best. */
static int compare_symbols(const void *left, const void *right)
{
    const image_symbol *a = *(image_symbol *const *)left, *b = *(image_symbol *const *)right;
    int order = LW_COMPARE(a->offset, b->offset);
    order = order ? order : LW_COMPARE(b->size, a->size);
    order = order ? order : LW_COMPARE(!a->name[0], !b->name[0]);
    order = order ? order : LW_COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
    order = order ? order : LW_COMPARE(b->binding == STB_GLOBAL, a->binding == STB_GLOBAL);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_relocations(const void *left, const void *right)
{
    return LW_COMPARE(((const image_relocation *)left)->offset,
                      ((const image_relocation *)right)->offset);
}

/* Files mostly have them in order, and a large library has hundreds of thousands. */
void image_sort_relocations(image_section *section)
{
    for (size_t i = 1; i < section->relocations.count; i++)
        if (section->relocations.items[i - 1].offset > section->relocations.items[i].offset)
            LW_SORT(section->relocations, compare_relocations);
}

/* Labels in a linked file's data, such as __bss_start, mark places and name no variable. */
static bool names_piece(const image_section *section, const image_symbol *symbol)
{
    if (symbol->offset >= section->size || strncmp(symbol->name, ".L", 2) == 0)
        return false;
    return !is_label(symbol) || section->kind == LW_GLOBAL_CODE || !section->unit ||
           image_is_object(section->unit);
}

/* A label reaches to the next symbol. */
static uint64_t end_of(const image_section *section, size_t index)
{
    const image_symbol *symbol = section->symbols.items[index];
    if (!is_label(symbol))
        return symbol->offset + LW_MIN(symbol->size, section->size - symbol->offset);
    for (size_t i = index + 1; i < section->symbols.count; i++) {
        const image_symbol *next = section->symbols.items[i];
        if (next->offset > symbol->offset && names_piece(section, next))
            return next->offset;
    }
    return section->size;
}

static void cut(image *image, image_section *section)
{
    if (section->kind == LW_GLOBAL_EXTERNAL) {
        LW_PUSH(section->pieces, {.symbol = section->symbols.items[0]});
        return;
    }
    image_sort_relocations(section);
    image_add_anonymous_symbols(image, section);
    LW_SORT(section->symbols, compare_symbols);

    uint64_t covered = 0;
    for (size_t i = 0; i < section->symbols.count; i++) {
        const image_symbol *symbol = section->symbols.items[i];
        if (symbol->offset < covered || !names_piece(section, symbol))
            continue;
        if (symbol->offset > covered)
            LW_PUSH(section->pieces, {covered, symbol->offset - covered, NULL, NULL});
        covered = end_of(section, i);
        LW_PUSH(section->pieces, {symbol->offset, covered - symbol->offset, symbol, NULL});
    }
    if (covered < section->size)
        LW_PUSH(section->pieces, {covered, section->size - covered, NULL, NULL});
}

image_piece *image_piece_at(image *image, lw_location location, image_section **found)
{
    image_section *section = *found = image_section_at(image, location);
    if (!section)
        return NULL;
    if (!section->pieces.count)
        cut(image, section);
    uint64_t offset = lw_location_offset(location) - section->offset;
    size_t after;
    LW_PARTITION(after, section->pieces.count, section->pieces.items[after].offset <= offset);
    return &section->pieces.items[after - 1];
}
