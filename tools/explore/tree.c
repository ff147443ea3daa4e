/* The start and the end of a tree: what a distillate keeps of its program. */
#include "explore/tree.h"

#include "explore/memory/value.h"
#include "support/search.h"

lw_tree lw_tree_new(lw_library *library)
{
    const lw_program *program = library->program;
    lw_distillate *distillate = lw_distillate_new();
    distillate->function = program->function;
    distillate->level = program->level;
    distillate->build_id = program->build_id;
    LW_EACH (name, program->enabled)
        LW_PUSH(distillate->enabled, *name);
    LW_EACH (origin, program->origins)
        LW_PUSH(distillate->origins, *origin);

    lw_copier copier = {.to = distillate->terms};
    LW_EACH (input, program->inputs)
        LW_PUSH(distillate->inputs,
                {lw_copy(&copier, input->symbol), input->type, input->is_parameter});
    distillate->stack_pointer = lw_copy(&copier, program->stack_pointer);
    lw_copier_free(&copier);
    return (lw_tree){.library = library, .distillate = distillate};
}

size_t lw_tree_bytes(const lw_tree *tree)
{
    const lw_distillate *distillate = tree->distillate;
    return distillate->arena.size + tree->twigs.count * (sizeof(lw_twig) + sizeof(lw_node)) +
           lw_terms_count(distillate->terms) * 2 * sizeof(struct lw_term) +
           distillate->accesses.count * 3 * sizeof(lw_access);
}

static void note_global(lw_tree *tree, lw_map *noted, uint32_t region, uint64_t offset)
{
    tree->distillate->regions.items[region].name =
        tree->library->program->regions.items[region].name;
    const lw_global *global = lw_library_global(tree->library, region, (int64_t)offset);
    uint64_t *is_noted = lw_map_at(noted, (uintptr_t)global);
    if (global && !*is_noted)
        LW_PUSH(tree->distillate->globals, *global);
    *is_noted = true;
}

static int by_place(const void *a, const void *b)
{
    const lw_global *first = a, *second = b;
    return LW_COMPARE(lw_location_at(first->region, first->offset),
                      lw_location_at(second->region, second->offset));
}

static void note_globals(lw_tree *tree)
{
    lw_distillate *distillate = tree->distillate;
    LW_EACH (region, tree->library->program->regions) {
        LW_PUSH(distillate->regions, *region);
        LW_LAST(distillate->regions).name = NULL;
    }
    lw_map noted = {0};
    LW_EACH (instruction, distillate->instructions)
        note_global(tree, &noted, lw_location_region(instruction->location),
                    lw_location_offset(instruction->location));
    for (size_t id = 0; id < lw_terms_count(distillate->terms); id++) {
        lw_term *term = lw_terms_at(distillate->terms, id);
        lw_value address = lw_value_of(term);
        uint32_t region;
        if (term->width == 64 && lw_library_region_at(tree->library, address.part, &region))
            note_global(tree, &noted, region, address.constant);
    }
    lw_map_free(&noted);
    LW_SORT(distillate->globals, by_place);
}

lw_distillate *lw_tree_finish(lw_tree *tree)
{
    lw_drop_dead_variables(tree->distillate);
    note_globals(tree);
    LW_EACH (note, tree->library->program->notes)
        LW_PUSH(tree->distillate->notes, *note);
    LW_EACH (note, tree->library->guidance->notes)
        LW_PUSH(tree->distillate->notes, *note);
    free(tree->twigs.items);
    lw_map_free(&tree->instructions);
    lw_map_free(&tree->accesses);
    lw_map_free(&tree->preconditions);
    lw_map_free(&tree->aliases);
    return tree->distillate;
}
