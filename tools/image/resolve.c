/* The table of names, and which definition a reference gets. */
#include "image/link.h"

#include "support/bits.h"
#include "support/hash.h"

enum {
    /* The room for a thread-local variable that no input defines. */
    UNKNOWN_THREAD_LOCAL_SIZE = 1 << 16,
    UNKNOWN_THREAD_LOCAL_ALIGNMENT = 64,
};

/* The key that has this name, or the free one that would. */
static uint64_t key_of(const image *image, const char *text)
{
    uint64_t key = lw_hash_bytes(text, strlen(text));
    for (const image_name *name; (name = lw_map_get_pointer(&image->names, key)); key++)
        if (strcmp(name->text, text) == 0)
            break;
    return key;
}

image_name *image_find_name(const image *image, const char *text)
{
    return lw_map_get_pointer(&image->names, key_of(image, text));
}

image_name *image_add_name(image *image, const char *text)
{
    uint64_t *place = lw_map_at(&image->names, key_of(image, text));
    if (!*place) {
        image_name *name = LW_ARENA_NEW(&image->arena, image_name, 1);
        name->text = text;
        *place = (uintptr_t)name;
    }
    return (image_name *)(uintptr_t)*place;
}

/* Of two equals, the first wins. The dynamic linker does not tell weak from strong. */
typedef enum strength {
    OLD_VERSION,
    DYNAMIC,
    WEAK,
    COMMON,
    STRONG,
} strength;

static strength strength_of(const image_symbol *symbol)
{
    if (symbol->old_version)
        return OLD_VERSION;
    if (!image_is_object(symbol->unit))
        return DYNAMIC;
    if (symbol->common)
        return COMMON;
    return symbol->binding == STB_GLOBAL ? STRONG : WEAK;
}

void image_define(image *image, image_symbol *symbol)
{
    image_name *name = image_add_name(image, symbol->name);
    symbol->namesake = name->symbols;
    name->symbols = symbol;
    if (!symbol->exported)
        return;
    image_symbol *winner = name->winner;
    if (!winner || strength_of(symbol) > strength_of(winner)) {
        name->winner = symbol;
    } else if (strength_of(symbol) == STRONG) {
        name->rival = symbol;
    } else if (symbol->common && winner->common) {
        winner->size = LW_MAX(winner->size, symbol->size);
        winner->offset = LW_MAX(winner->offset, symbol->offset);
    }
}

/* The value of a common symbol is its alignment. */
static void allocate_common(image *image, image_symbol *symbol)
{
    uint64_t size = symbol->size & lw_mask(LW_OFFSET_BITS - 2);
    image_section *section = image_make_up(image, symbol->name, LW_GLOBAL_VARIABLE, size)->section;
    section->unit = symbol->unit;
    section->alignment = UINT64_C(1) << lw_trailing_zeros(symbol->offset | UINT64_C(1) << 30);
    section->symbols.items[0] = symbol;
    symbol->section = section;
    symbol->offset = 0;
    image_add_region(image, section, symbol->name);
}

static image_symbol *make_external(image *image, const image_symbol *reference)
{
    image_symbol *symbol;
    if (reference->type == STT_TLS) {
        symbol =
            image_make_up(image, reference->name, LW_GLOBAL_VARIABLE, UNKNOWN_THREAD_LOCAL_SIZE);
        symbol->section->alignment = UNKNOWN_THREAD_LOCAL_ALIGNMENT;
        image_place_thread_local(image, symbol->section);
    } else {
        symbol = image_make_up(image, reference->name, LW_GLOBAL_EXTERNAL, 0);
        image_add_region(image, symbol->section, reference->name);
    }
    symbol->unit = reference->unit; /* whose debug info may declare it */
    symbol->binding = STB_WEAK;
    return symbol;
}

static image_symbol *external(image *image, image_name *name, const image_symbol *reference)
{
    if (!name->external)
        name->external = make_external(image, reference);
    if (reference->binding != STB_WEAK)
        name->external->binding = STB_GLOBAL;
    return name->external;
}

static bool keeps_own(const image_symbol *symbol)
{
    return image_is_defined(symbol) && !symbol->common &&
           (!symbol->preemptible || symbol->old_version || strength_of(symbol) == STRONG);
}

image_symbol *image_resolve(image *image, image_symbol *reference, lw_error *error)
{
    if (keeps_own(reference))
        return reference;
    if (strcmp(reference->name, image->thread_getter->name) == 0)
        return image->thread_getter;
    if (strcmp(reference->name, "_TLS_MODULE_BASE_") == 0)
        return image->thread_self; /* objects measure their variables from there */
    image_name *name = image_add_name(image, reference->name[0] ? reference->name : "(unloaded)");
    if (name->rival) {
        lw_error_set(error, "%s uses '%s', which both %s and %s define; leave one of them out",
                     reference->unit->path, name->text, name->winner->unit->path,
                     name->rival->unit->path);
        return NULL;
    }
    if (!name->winner)
        return external(image, name, reference);
    if (name->winner->common && !name->winner->section)
        allocate_common(image, name->winner);
    return name->winner;
}
