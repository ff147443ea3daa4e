/* A package has its units' parts of each section side by side, and an index to them: see section
 * 7.3.5 of DWARF 5. The GNU extension to DWARF 4 is its version 2. */
#include "image/dwo.h"

#include "support/map.h"

#include <dwarf.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    INFO,
    TYPES,
    ABBREVIATIONS,
    LINES,
    LOCATIONS,
    LOCATION_LISTS,
    RANGE_LISTS,
    STRING_OFFSETS,
    STRINGS,
    KINDS
};

static const struct kind {
    const char *name;
    uint32_t in_gnu_index, in_index; /* the id of its column; 0 if it has none */
} kinds[KINDS] = {
    [INFO] = {".debug_info.dwo", DW_SECT_INFO, DW_SECT_INFO},
    [TYPES] = {".debug_types.dwo", 0, 0},
    [ABBREVIATIONS] = {".debug_abbrev.dwo", DW_SECT_ABBREV, DW_SECT_ABBREV},
    [LINES] = {".debug_line.dwo", DW_SECT_LINE, DW_SECT_LINE},
    [LOCATIONS] = {".debug_loc.dwo", DW_SECT_LOCLISTS, 0},
    [LOCATION_LISTS] = {".debug_loclists.dwo", 0, DW_SECT_LOCLISTS},
    [RANGE_LISTS] = {".debug_rnglists.dwo", 0, DW_SECT_RNGLISTS},
    [STRING_OFFSETS] = {".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS, DW_SECT_STR_OFFSETS},
    [STRINGS] = {".debug_str.dwo", 0, 0},
};

typedef struct span {
    const char *bytes;
    uint64_t size;
} span;

typedef LW_VECTOR(char) buffer;

static void append(buffer *to, span added)
{
    LW_EXTEND(*to, to->count + added.size);
    if (added.size)
        memcpy(to->items + to->count - added.size, added.bytes, added.size);
}

static span contents_of(Elf *elf, Elf_Scn *section, lw_arena *arena)
{
    const Elf_Data *data = section ? image_decompressed(elf, section, arena) : NULL;
    return data && data->d_buf ? (span){data->d_buf, data->d_size} : (span){0};
}

static span section_named(Elf *elf, const char *name, lw_arena *arena)
{
    GElf_Shdr header;
    return contents_of(elf, image_find_section(elf, name, &header), arena);
}

/* Type units may each have a section of their own. */
static void take_whole(Elf *elf, buffer sections[KINDS], lw_arena *arena)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? image_section_name(elf, &header) : NULL;
        name = name ? name + strspn(name, ".z") : "";
        for (size_t i = 0; i < KINDS; i++)
            if (strcmp(name, kinds[i].name + 1) == 0)
                append(&sections[i], contents_of(elf, section, arena));
    }
}

/* The nth 32-bit word, or 0 past the end. */
static uint64_t word_at(span words, uint64_t n)
{
    uint32_t word = 0;
    if (n < words.size / sizeof word)
        memcpy(&word, words.bytes + n * sizeof word, sizeof word);
    return word;
}

/* The index in words: a header, the slots' ids, their rows, the columns' ids, and then a table of
 * offsets and one of sizes. */
enum {
    VERSION_WORD,
    COLUMNS_WORD,
    UNITS_WORD,
    SLOTS_WORD,
    HEADER_WORDS
};

static bool is_gnu(span index)
{
    return word_at(index, VERSION_WORD) == 2;
}

/* From 1, or 0 if the unit is not there. */
static uint64_t row_of(span index, uint64_t id)
{
    uint64_t slots = word_at(index, SLOTS_WORD);
    for (uint64_t slot = 0; slot < LW_MIN(slots, index.size); slot++)
        if ((word_at(index, HEADER_WORDS + 2 * slot + 1) << 32 |
             word_at(index, HEADER_WORDS + 2 * slot)) == id)
            return word_at(index, HEADER_WORDS + 2 * slots + slot);
    return 0;
}

static span part_of(span section, const struct kind *kind, span index, uint64_t row)
{
    uint64_t wanted = is_gnu(index) ? kind->in_gnu_index : kind->in_index;
    uint64_t columns = word_at(index, COLUMNS_WORD);
    uint64_t ids = HEADER_WORDS + 3 * word_at(index, SLOTS_WORD);
    if (!wanted || !section.bytes)
        return (span){0};
    for (uint64_t column = 0; column < LW_MIN(columns, index.size); column++) {
        uint64_t cell = ids + row * columns + column, offset = word_at(index, cell);
        uint64_t size = word_at(index, cell + word_at(index, UNITS_WORD) * columns);
        if (word_at(index, ids + column) == wanted && size && offset + size <= section.size)
            return (span){section.bytes + offset, size};
    }
    return (span){0};
}

/* All of a package's strings for each of its units would be quadratic. */
static void take_strings(span all, span index, buffer sections[KINDS])
{
    const uint64_t header_words = is_gnu(index) ? 0 : 2;
    span offsets = {sections[STRING_OFFSETS].items, sections[STRING_OFFSETS].count};
    lw_map places = {0};
    LW_PUSH(sections[STRINGS], '\0');
    for (uint64_t i = header_words; i < offsets.size / sizeof(uint32_t); i++) {
        uint64_t offset = word_at(offsets, i), *place = lw_map_at(&places, offset + 1);
        if (!*place && offset < all.size && sections[STRINGS].count <= 2 * all.size) {
            *place = sections[STRINGS].count;
            append(&sections[STRINGS],
                   (span){all.bytes + offset, strnlen(all.bytes + offset, all.size - offset)});
            LW_PUSH(sections[STRINGS], '\0');
        }
        memcpy(sections[STRING_OFFSETS].items + i * sizeof(uint32_t), place, sizeof(uint32_t));
    }
    lw_map_free(&places);
}

static void take_unit(Elf *package, span index, uint64_t id, buffer sections[KINDS],
                      lw_arena *arena)
{
    uint64_t row = row_of(index, id);
    for (size_t i = 0; row && i < KINDS; i++)
        append(&sections[i],
               part_of(section_named(package, kinds[i].name, arena), &kinds[i], index, row));
    take_strings(section_named(package, kinds[STRINGS].name, arena), index, sections);
}

static void add_section(buffer *file, buffer *names, const char *name, const buffer *contents,
                        Elf64_Shdr *header)
{
    *header = (Elf64_Shdr){.sh_name = (uint32_t)names->count,
                           .sh_type = contents == names ? SHT_STRTAB : SHT_PROGBITS,
                           .sh_offset = file->count};
    append(names, (span){name, strlen(name) + 1});
    append(file, (span){contents->items, contents->count});
    header->sh_size = contents->count;
}

static buffer elf_file_of(const buffer sections[KINDS])
{
    buffer file = {0}, names = {0};
    Elf64_Shdr headers[KINDS + 2] = {0};
    LW_EXTEND(file, sizeof(Elf64_Ehdr) + sizeof headers);
    LW_PUSH(names, '\0');
    for (size_t i = 0; i < KINDS; i++)
        add_section(&file, &names, kinds[i].name, &sections[i], &headers[i + 1]);
    add_section(&file, &names, ".shstrtab", &names, &headers[KINDS + 1]);
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof *headers,
        .e_shnum = LW_COUNT(headers),
        .e_shstrndx = KINDS + 1};
    memcpy(mempcpy(file.items, &header, sizeof header), headers, sizeof headers);
    free(names.items);
    return file;
}

int image_make_dwo(Elf *holder, uint64_t id, lw_arena *arena)
{
    buffer sections[KINDS] = {0};
    span index = section_named(holder, ".debug_cu_index", arena);
    if (index.size)
        take_unit(holder, index, id, sections, arena);
    else
        take_whole(holder, sections, arena);
    buffer file = elf_file_of(sections);
    int descriptor = memfd_create("dwo", MFD_CLOEXEC);
    if (descriptor >= 0 && write(descriptor, file.items, file.count) != (ssize_t)file.count) {
        close(descriptor);
        descriptor = -1;
    }
    for (size_t i = 0; i < KINDS; i++)
        free(sections[i].items);
    free(file.items);
    return descriptor;
}
