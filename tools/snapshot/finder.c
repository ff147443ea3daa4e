/* Each file is searched once, and opened in full only if it is the one. */
#include "snapshot/finder.h"

#include "load/input.h"
#include "load/load.h"

typedef struct lw_searched_file searched_file;

static size_t search(lw_finder *finder, const char *path)
{
    LW_EACH (file, finder->files)
        if (strcmp(file->path, path) == 0)
            return (size_t)(file - finder->files.items);
    lw_error ignored;
    lw_input_file input = {0};
    bool is_open = lw_input_open(&input, path, &finder->arena, &ignored);
    LW_PUSH(finder->files,
            {.path = input.file.path,
             .visibility =
                 is_open ? lw_image_visibility(&input.file, finder->function) : LW_NOT_DEFINED});
    lw_input_close(&input);
    return finder->files.count - 1;
}

static lw_program *open_alone(const lw_finder *finder, const char *path, lw_error *error)
{
    return lw_program_load(
        &(lw_load_options){.inputs = &path, .input_count = 1, .function = finder->function}, error);
}

static bool loops_to_start(lw_program *program, const lw_global *function)
{
    lw_jump_list jumps = {0};
    program->methods->find_jumps(program, function, &jumps);
    bool loops = false;
    LW_EACH (jump, jumps)
        loops |= jump->to == program->entry;
    free(jumps.items);
    return loops;
}

static bool examine(const lw_finder *finder, searched_file *file, lw_error *error)
{
    lw_program *program = open_alone(finder, file->path, error);
    if (!program)
        return false;
    const lw_global *function = program->methods->global_at(program, program->entry);
    bool is_plain = !lw_image_starts_at_ifunc(program) ||
                    LW_FAIL(error, "'%s' in %s is an ifunc; name one of its variants, such as %s",
                            finder->function, file->path, function->name);
    if (is_plain) {
        file->offset = lw_location_offset(program->entry);
        file->loops_to_start = loops_to_start(program, function);
    }
    lw_program_free(program);
    return is_plain;
}

bool lw_finder_locate(lw_finder *finder, const lw_maps *maps, lw_whereabouts *site, lw_error *error)
{
    *site = (lw_whereabouts){0};
    lw_visibility best = LW_NOT_DEFINED;
    size_t chosen = 0;
    for (size_t i = 0; i < maps->modules.count && !site->is_final && best != LW_EXPORTED; i++) {
        size_t index = search(finder, maps->modules.items[i].path);
        if (finder->files.items[index].visibility <= best)
            continue;
        best = finder->files.items[index].visibility;
        chosen = index;
        *site = (lw_whereabouts){.address = maps->modules.items[i].bias, .is_final = i == 0};
    }
    if (best == LW_NOT_DEFINED)
        return true;
    searched_file *file = &finder->files.items[chosen];
    if (!file->offset && !examine(finder, file, error))
        return false;
    site->address += file->offset;
    site->path = file->path;
    site->loops_to_start = file->loops_to_start;
    return true;
}

void lw_explain_absence(const lw_finder *finder, const char *executable, lw_error *error)
{
    lw_error_set(error, "no function '%s' in %s", finder->function, executable);
    lw_program_free(open_alone(finder, executable, error));
}

void lw_finder_free(lw_finder *finder)
{
    lw_arena_free(&finder->arena);
    free(finder->files.items);
}
