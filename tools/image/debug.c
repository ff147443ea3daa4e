/* Opens a unit's DWARF, and finds the compilation unit and the line of an instruction.
 *
 * We relocate an object's DWARF ourselves, with lw_locations for addresses. */
#include "image/debug.h"

#include "support/search.h"

bool image_die_flag(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    bool flag;
    return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

uint64_t image_die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    bool found = dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0;
    return found ? number : otherwise;
}

bool image_die_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

static void relocate_section(const image_unit *unit, Elf_Data *relocations, Elf_Data *target)
{
    GElf_Rela raw;
    for (int i = 0; target && gelf_getrela(relocations, i, &raw); i++) {
        unsigned size = image_relocation_size(GELF_R_TYPE(raw.r_info));
        if (GELF_R_SYM(raw.r_info) >= unit->symbols.count || size > sizeof(uint64_t) ||
            raw.r_offset >= target->d_size || size > target->d_size - raw.r_offset)
            continue;
        const image_symbol *symbol = &unit->symbols.items[GELF_R_SYM(raw.r_info)];
        uint64_t value = symbol->section ? image_symbol_location(symbol) : symbol->offset;
        value += (uint64_t)raw.r_addend;
        memcpy((char *)target->d_buf + raw.r_offset, &value, size);
    }
}

static void relocate(const image_unit *unit, lw_arena *arena)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(unit->elf, section));) {
        GElf_Shdr header, target_header;
        gelf_getshdr(section, &header);
        Elf_Scn *target = header.sh_type == SHT_RELA ? elf_getscn(unit->elf, header.sh_info) : NULL;
        if (gelf_getshdr(target, &target_header) && !(target_header.sh_flags & SHF_ALLOC))
            relocate_section(unit, elf_getdata(section, NULL),
                             image_decompressed(unit->elf, target, arena));
    }
}

/* A linker leaves the code that it discards at address 0. */
void image_add_spans(const image_debug *debug, Dwarf_Die *die, image_spans *spans)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start != 0 && start < end)
            LW_PUSH(*spans, {debug->origin + start, debug->origin + end, *die});
}

static int compare_spans(const void *left, const void *right)
{
    const image_span *a = left, *b = right;
    return a->start != b->start ? LW_COMPARE(a->start, b->start)
                                : LW_COMPARE(b->die.addr, a->die.addr);
}

void image_sort_spans(image_spans *spans)
{
    LW_SORT(*spans, compare_spans);
}

const image_span *image_span_at(const image_spans *spans, lw_location location)
{
    size_t after;
    LW_PARTITION(after, spans->count, spans->items[after].start <= location);
    return after && location < spans->items[after - 1].end ? &spans->items[after - 1] : NULL;
}

/* Clang writes no .debug_aranges, so the units' own ranges are the only index that is sure. */
static void list_sources(image_debug *debug)
{
    Dwarf_CU *unit = NULL;
    uint8_t kind;
    image_source source = {0};
    while (dwarf_get_units(debug->dwarf, unit, &unit, NULL, &kind, &source.root, NULL) == 0) {
        if (kind != DW_UT_compile && kind != DW_UT_skeleton && kind != DW_UT_partial)
            continue;
        LW_PUSH(debug->sources, source);
        *lw_map_at(&debug->source_numbers, (uintptr_t)unit) = debug->sources.count - 1;
        image_add_spans(debug, &source.root, &debug->source_spans);
    }
    image_sort_spans(&debug->source_spans);
}

image_debug *image_debug_of(image *image, image_unit *unit)
{
    if (unit && !unit->debug) {
        image_debug *debug = unit->debug = LW_NEW(image_debug, 1);
        *debug = (image_debug){.image = image, .unit = unit};
        if (image_is_object(unit))
            relocate(unit, &image->arena);
        else
            debug->origin = image_symbol_location(&unit->base);
        Elf *elf = unit->debug_elf ? unit->debug_elf : unit->elf;
        image_decompress_sections(elf, &image->arena);
        debug->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        list_sources(debug);
    }
    return unit && unit->debug->dwarf ? unit->debug : NULL;
}

void image_debug_close(image_debug *debug)
{
    if (!debug)
        return;
    LW_EACH (source, debug->sources)
        free(source->functions.items);
    free(debug->sources.items);
    free(debug->source_spans.items);
    lw_map_free(&debug->source_numbers);
    lw_map_free(&debug->variables);
    lw_map_free(&debug->declarations);
    lw_map_free(&debug->typedefs);
    lw_map_free(&debug->scopes);
    lw_map_free(&debug->spellings);
    lw_map_free(&debug->records);
    lw_map_free(&debug->definitions);
    lw_map_free(&debug->by_place);
    lw_map_free(&debug->paths);
    dwarf_end(debug->dwarf);
    elf_end(debug->package);
    free(debug);
}

image_source *image_source_at(const image_debug *debug, lw_location location)
{
    const image_span *span = image_span_at(&debug->source_spans, location);
    return span ? &debug->sources.items[lw_map_get(&debug->source_numbers, (uintptr_t)span->die.cu)]
                : NULL;
}

/* libdw leaves a name relative if its folder in the line table is. */
static const char *whole_path(image_debug *debug, image_source *source, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&source->root, DW_AT_comp_dir, &attribute));
    if (!file || *file == '/' || !folder || *folder != '/')
        return file;
    uint64_t *path = lw_map_at(&debug->paths, (uintptr_t)file);
    if (!*path)
        *path = (uintptr_t)lw_arena_format(&debug->image->arena, "%s/%s", folder, file);
    return (const char *)(uintptr_t)*path;
}

/* Code that the compiler merged from several lines has line 0. It gets the line before it. */
void image_find_line(image_debug *debug, lw_instruction *instruction)
{
    image_source *source = image_source_at(debug, instruction->location);
    Dwarf_Addr address = instruction->location - debug->origin;
    Dwarf_Addr first = address - instruction->offset;
    for (Dwarf_Line *row; source && (row = dwarf_getsrc_die(&source->root, address)); address--) {
        int line = 0;
        dwarf_lineno(row, &line);
        if (line > 0) {
            instruction->file = whole_path(debug, source, dwarf_linesrc(row, NULL, NULL));
            instruction->line = (uint32_t)line;
            return;
        }
        if (dwarf_lineaddr(row, &address) != 0 || address <= first)
            return;
    }
}

static bool is_row_of(Dwarf_Line *row, const char *file, uint32_t line)
{
    int number;
    if (dwarf_lineno(row, &number) != 0 || (uint32_t)number != line)
        return false;
    const char *path = dwarf_linesrc(row, NULL, NULL);
    return path && strcmp(basename(path), file) == 0;
}

bool image_has_line(const image_debug *debug, const char *file, uint32_t line)
{
    LW_EACH (source, debug->sources) {
        Dwarf_Lines *rows;
        size_t count;
        if (dwarf_getsrclines(&source->root, &rows, &count) != 0)
            continue;
        for (size_t i = 0; i < count; i++)
            if (is_row_of(dwarf_onesrcline(rows, i), file, line))
                return true;
    }
    return false;
}
