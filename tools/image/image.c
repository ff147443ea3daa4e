/* An image as an lw_program. */
#include "image/code.h"
#include "image/debug.h"
#include "image/kernel.h"
#include "x86/x86.h"

static image *image_of(lw_program *program)
{
    return (image *)program;
}

static void lift(lw_program *program, lw_location location, struct lw_block_builder *block)
{
    image *image = image_of(program);
    if (location == image_symbol_location(image->thread_getter))
        image_note(image, lw_format("%s is a stand-in of 4 instructions, not the dynamic linker's",
                                    image->thread_getter->name));
    lw_x86_lift(program, location, block);
}

static const lw_global *global_at(lw_program *program, lw_location location)
{
    return image_global_at(image_of(program), location);
}

static const lw_global *global_named(lw_program *program, const char *name)
{
    return image_global_named(image_of(program), name);
}

static bool enumerator_of(image *image, image_unit *unit, const char *name, int64_t *value)
{
    image_debug *debug = image_debug_of(image, unit);
    return debug && image_find_enumerator(debug, image->program.entry, name, value);
}

static bool enumerator(lw_program *program, const char *name, int64_t *value)
{
    image *image = image_of(program);
    if (enumerator_of(image, image->entry->unit, name, value))
        return true;
    LW_EACH (unit, image->linked)
        if (*unit != image->entry->unit && enumerator_of(image, *unit, name, value))
            return true;
    return false;
}

static const lw_type *type_named(lw_program *program, const char *name)
{
    image *image = image_of(program);
    const lw_type *type =
        image_find_type(image_debug_of(image, image->entry->unit), program->entry, name);
    for (size_t i = 0; i < image->linked.count && !type; i++)
        type = image_find_type(image_debug_of(image, image->linked.items[i]), program->entry, name);
    return type;
}

static bool has_line(lw_program *program, const char *file, uint32_t line)
{
    image *image = image_of(program);
    LW_EACH (unit, image->linked) {
        image_debug *debug = image_debug_of(image, *unit);
        if (debug && image_has_line(debug, file, line))
            return true;
    }
    return false;
}

static lw_instruction describe(lw_program *program, lw_location location)
{
    image *image = image_of(program);
    const lw_global *code = image_global_at(image, location);
    if (!code)
        return (lw_instruction){.location = location, .function = "?"};
    lw_instruction instruction = {.location = location,
                                  .function = code->name,
                                  .offset = lw_location_offset(location) - code->offset};
    image_note_sites(image, location);
    x86_instruction decoded;
    if (code->bytes &&
        x86_decode(code->bytes + instruction.offset, code->size - instruction.offset, &decoded))
        instruction.size = decoded.info.length;
    image_debug *debug = image_debug_of(image, image_section_at(image, location)->unit);
    if (debug)
        image_find_line(debug, &instruction);
    return instruction;
}

static void free_section(image_section *section)
{
    free((void *)section->symbols.items);
    free(section->relocations.items);
    free(section->pieces.items);
}

static void free_image(lw_program *program)
{
    image *image = image_of(program);
    LW_EACH (unit, image->units) {
        for (size_t i = 0; (*unit)->sections && i < (*unit)->section_count; i++)
            free_section(&(*unit)->sections[i]);
        image_debug_close((*unit)->debug);
        image_unit_close(*unit);
    }
    LW_EACH (section, image->made_up)
        free_section(*section);
    LW_EACH (archive, image->archives)
        image_archive_close(*archive);
    LW_EACH (sections, image->layout)
        free((void *)sections->items);
    free((void *)image->archives.items);
    free((void *)image->units.items);
    free((void *)image->linked.items);
    free((void *)image->made_up.items);
    free(image->layout.items);
    free(image->sites.items);
    free((void *)image->made.items);
    free((void *)image->link_notes.items);
    lw_map_free(&image->members);
    lw_map_free(&image->names);
    lw_map_free(&image->got_entries);
    lw_map_free(&image->types);
    lw_map_free(&image->variants);
    lw_map_free(&image->plain_forms);
    lw_map_free(&image->process.facts);
    lw_arena_free(&image->arena);
    free(image);
}

static bool enter(image *image, lw_error *error)
{
    image->program.entry = image_start_of(image, image->entry);
    if (image->program.entry == image_symbol_location(image->nowhere))
        return LW_FAIL(error,
                       "'%s' is an ifunc with no variant that can be followed; name a variant",
                       image->program.function);
    char *id = image_build_id(image->entry->unit->elf);
    image->program.build_id = id ? lw_arena_string(&image->arena, id) : NULL;
    free(id);
    image_enter(image);
    return true;
}

static bool start_at(image *image, const char *function, lw_error *error)
{
    image->entry = image_find_function(image, function, error);
    if (!image->entry || !image_finish_link(image, error))
        return false;
    image_prepare_kernel(image);
    image_find_thunks(image);
    LW_EACH (note, image->program.notes)
        LW_PUSH(image->link_notes, *note);
    image->link_size = image->arena.size;
    return enter(image, error);
}

/* Making a global or choosing a variant may add a note, so those are forgotten with the notes. */
static void leave(image *image)
{
    lw_program *program = &image->program;
    while (image->made.count)
        LW_POP(image->made)->global = NULL;
    lw_map_clear(&image->variants);
    program->notes.count = program->inputs.count = program->slots.count = program->stores.count = 0;
    LW_EACH (note, image->link_notes)
        LW_PUSH(program->notes, *note);
    lw_terms_free(program->terms);
    program->terms = lw_terms_new();
    image->entry = NULL;
}

bool lw_image_restart(lw_program *program, const char *function)
{
    const size_t leeway = 64 << 20; /* for what earlier functions have left in the arena */
    image *image = image_of(program);
    const image_symbol *earlier = image->entry;
    if (program->enabled.count || image->process.entry_module ||
        image->arena.size > 2 * image->link_size + leeway)
        return false;
    leave(image);
    program->function = lw_arena_string(&image->arena, function);
    image->entry = image_find_neighbour(image, earlier, function);
    lw_error ignored;
    return image->entry && enter(image, &ignored);
}

image *image_new(const char *function)
{
    static const lw_program_methods methods = {
        lift,         global_at,  global_named,      enumerator,
        describe,     free_image, lw_x86_find_jumps, type_named,
        image_enable, has_line,   lw_x86_table_size};
    image *opened = LW_NEW(image, 1);
    opened->program = (lw_program){.methods = &methods,
                                   .convention = &lw_x86_convention,
                                   .level = LW_LEVEL_MACHINE,
                                   .function = lw_arena_string(&opened->arena, function),
                                   .terms = lw_terms_new()};
    return opened;
}

lw_program *lw_image_open(const lw_image_file *files, size_t count, const char *function,
                          lw_error *error)
{
    image *opened = image_new(function);
    if (image_add_files(opened, files, count, error) && start_at(opened, function, error))
        return &opened->program;
    lw_program_free(&opened->program);
    return NULL;
}
