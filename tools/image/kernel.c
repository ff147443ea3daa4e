/* What marks an object as the kernel's, and its tables of static keys and alternatives.
 *
 * The CPU that runs the function has its per-CPU variables where their symbols are. So the base of
 * %gs is 0, and so is the offset that the kernel adds to reach them without %gs. */
#include "image/kernel.h"

#include "support/search.h"
#include "support/text.h"

enum {
    FIXED_PER_CPU_SIZE = 48,      /* the stack canary is its last word */
    FEATURE_ALWAYS = 3 * 32 + 21, /* every CPU has this one */
    KEY_FLAGS = 3,                /* in the low bits of a key's address */
    KEY_INVERTED = 1,
};

static bool has_kernel_section(const image_unit *unit)
{
    static const char *const prefixes[] = {".data..percpu", "__jump_table",   ".altinstructions",
                                           "__bug_table",   ".orc_unwind",    ".smp_locks",
                                           ".modinfo",      ".export_symbol", ".discard."};
    for (size_t i = 0; image_is_object(unit) && i < unit->section_count; i++)
        for (size_t j = 0; unit->sections[i].name && j < LW_COUNT(prefixes); j++)
            if (lw_starts_with(unit->sections[i].name, prefixes[j]))
                return true;
    return false;
}

static image_symbol *undefined(const image *image, const char *text)
{
    const image_name *name = image_find_name(image, text);
    return name ? name->external : NULL;
}

/* Not `current_task`, which any scheduler may have. */
static bool is_kernel(const image *image)
{
    static const char *const symbols[] = {"this_cpu_off", "pcpu_hot", "__preempt_count",
                                          "__x86_return_thunk"};
    for (size_t i = 0; i < LW_COUNT(symbols); i++)
        if (undefined(image, symbols[i]))
            return true;
    LW_EACH (unit, image->linked)
        if (has_kernel_section(*unit))
            return true;
    return false;
}

static void define_per_cpu(image *image)
{
    image->fixed_per_cpu =
        image_make_up(image, "fixed_percpu_data", LW_GLOBAL_VARIABLE, FIXED_PER_CPU_SIZE);
    image->fixed_per_cpu->section->alignment = 64;
    image_add_region(image, image->fixed_per_cpu->section, image->fixed_per_cpu->name);
    image->program.loads_low = true;
    image_note(image, lw_format("per-CPU variables are those of one CPU, at their own symbols"));

    const image_name *name = image_find_name(image, "this_cpu_off");
    image->cpu_offset = name ? name->winner : NULL;
    image_symbol *offset = undefined(image, "this_cpu_off");
    if (!offset || offset->section->kind != LW_GLOBAL_EXTERNAL)
        return;
    image_section *section = offset->section;
    section->kind = LW_GLOBAL_CONSTANT;
    section->size = offset->size = sizeof(uint64_t);
    section->bytes = lw_arena_allocate(&image->arena, section->size);
    image->program.regions.items[section->region].size = section->size;
}

/* What a table's relative field refers to. False if that is not in the program. */
static bool place_of(const image_relocation *relocation, lw_location *location)
{
    const image_symbol *symbol = relocation->symbol;
    if (!symbol->section || relocation->addend < 0 ||
        symbol->offset + (uint64_t)relocation->addend > symbol->section->size)
        return false;
    *location = image_symbol_location(symbol) + (uint64_t)relocation->addend;
    return true;
}

/* An entry refers to the instruction, to its target and to the key. */
static void read_jump_table(image *image, const image_section *table)
{
    for (size_t i = 0; i + 3 <= table->relocations.count; i += 3) {
        const image_relocation *entry = &table->relocations.items[i];
        image_site site = {.order = image->sites.count,
                           .inverted = entry[2].addend & KEY_INVERTED,
                           .key = entry[2].symbol,
                           .key_offset = (uint64_t)entry[2].addend & ~(uint64_t)KEY_FLAGS};
        if (place_of(&entry[0], &site.location) && place_of(&entry[1], &site.target) &&
            site.key->section)
            LW_PUSH(image->sites, site);
    }
}

/* An entry refers to the original and to the replacement. Then come the feature's 16 bits and the
 * two lengths. Linux 6.3 put 16 bits of flags after the feature, whose top bit had meant "not". */
static void read_alternatives(image *image, const image_section *table)
{
    enum {
        FEATURE_AT = 8,
        OLD_SIZE = 12,
        NEW_SIZE = 14,
        OLD_NOT = 1 << 15
    };
    enum {
        FLAG_NOT = 1,
        FLAG_DIRECT_CALL = 2
    };
    size_t count = table->relocations.count / 2, size = count ? table->size / count : 0;
    for (size_t i = 0; size >= OLD_SIZE && size <= NEW_SIZE && i < count; i++) {
        const image_relocation *entry = &table->relocations.items[2 * i];
        const uint8_t *bytes = table->bytes + i * size + FEATURE_AT;
        unsigned feature = bytes[0] | bytes[1] << 8;
        unsigned flags = size == NEW_SIZE ? bytes[2] : feature / OLD_NOT * FLAG_NOT;
        const uint8_t *lengths = bytes + (size == NEW_SIZE ? 4 : 2);
        image_site site = {.order = image->sites.count,
                           .is_on = feature % OLD_NOT == FEATURE_ALWAYS,
                           .inverted = flags & FLAG_NOT,
                           .feature = feature % OLD_NOT,
                           .size = lengths[0],
                           .replacement_size = lengths[1]};
        /* A direct call's target is whatever the original's pointer holds, so that stays. */
        if (!(flags & FLAG_DIRECT_CALL) && place_of(&entry[0], &site.location) &&
            place_of(&entry[1], &site.target))
            LW_PUSH(image->sites, site);
    }
}

static int compare_sites(const void *left, const void *right)
{
    const image_site *a = left, *b = right;
    int order = LW_COMPARE(a->location, b->location);
    return order ? order : LW_COMPARE(a->order, b->order);
}

void image_prepare_kernel(image *image)
{
    if (!is_kernel(image))
        return;
    define_per_cpu(image);
    LW_EACH (unit, image->linked) {
        for (size_t i = 0; image_is_object(*unit) && i < (*unit)->section_count; i++) {
            image_section *section = &(*unit)->sections[i];
            bool has_keys = section->bytes && strcmp(section->name, "__jump_table") == 0;
            if (!has_keys && !(section->bytes && strcmp(section->name, ".altinstructions") == 0))
                continue;
            image_sort_relocations(section);
            (has_keys ? read_jump_table : read_alternatives)(image, section);
        }
    }
    LW_SORT(image->sites, compare_sites);
}

static const lw_global *key_of(image *image, const image_site *site)
{
    return site->key ? image_global_at(image, image_symbol_location(site->key) + site->key_offset)
                     : NULL;
}

bool image_enable(lw_program *program, const char *name)
{
    image *image = (struct image *)program;
    char *end;
    unsigned long feature = strtoul(name, &end, 10);
    const lw_global *key = *end ? image_global_named(image, name) : NULL;
    bool found = false;
    LW_EACH (site, image->sites) {
        if (*end ? !key || key_of(image, site) != key : site->key || site->feature != feature)
            continue;
        site->is_on = found = true;
        image_section *section;
        image_piece *piece = image_piece_at(image, site->location, &section);
        if (piece && section->kind == LW_GLOBAL_CODE)
            piece->global = NULL; /* to be patched anew */
    }
    if (found)
        LW_PUSH(program->enabled, lw_arena_string(&image->arena, name));
    return found;
}

const image_site *image_sites_from(const image *image, lw_location location, size_t *count)
{
    size_t first;
    LW_PARTITION(first, image->sites.count, image->sites.items[first].location < location);
    *count = image->sites.count - first;
    return *count ? image->sites.items + first : NULL;
}

void image_note_sites(image *image, lw_location location)
{
    size_t count;
    const image_site *sites = image_sites_from(image, location, &count);
    for (size_t i = 0; i < count && sites[i].location == location; i++) {
        const image_site *site = &sites[i];
        const lw_global *key = key_of(image, site);
        if (key)
            image_note(image,
                       lw_format("the static key %s is %s", key->name, site->is_on ? "on" : "off"));
        else if (!site->key && site->feature != FEATURE_ALWAYS)
            image_note(image,
                       lw_format("the CPU %s feature %u*32 + %u", site->is_on ? "has" : "lacks",
                                 site->feature / 32, site->feature % 32));
    }
}
