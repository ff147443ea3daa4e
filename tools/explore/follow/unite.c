/* The parts stand in for the program, and each of their paths for the outcome of following it. */
#include "explore/follow/unite.h"

#include "explore/follow/join.h"

typedef struct stand_in {
    lw_program base;
    lw_map instructions; /* by location */
    lw_map globals;      /* by the location of their starts */
    lw_distillate *const *parts;
    size_t count;
} stand_in;

static lw_instruction describe(lw_program *program, lw_location location)
{
    return *(lw_instruction *)lw_map_get_pointer(&((stand_in *)program)->instructions, location);
}

/* One global is always the same pointer. */
static const lw_global *global_at(lw_program *program, lw_location location)
{
    stand_in *self = (stand_in *)program;
    uint64_t offset = lw_location_offset(location);
    for (size_t i = 0; i < self->count; i++) {
        const lw_global *global =
            lw_distillate_global(self->parts[i], lw_location_region(location), offset);
        if (global && (!global->size || offset - global->offset < global->size))
            return lw_map_get_pointer(&self->globals,
                                      lw_location_at(global->region, global->offset));
    }
    return NULL;
}

static void add_note(lw_program *program, const char *text)
{
    LW_EACH (note, program->notes)
        if (strcmp(*note, text) == 0)
            return;
    LW_PUSH(program->notes, text);
}

/* Only a global that a part looks into has its bytes there. */
static void learn_from(stand_in *self, const lw_distillate *part)
{
    LW_EXTEND(self->base.regions, part->regions.count);
    for (size_t i = 0; i < part->regions.count; i++)
        if (!self->base.regions.items[i].name)
            self->base.regions.items[i] = part->regions.items[i];
    LW_EACH (instruction, part->instructions)
        lw_map_put_pointer(&self->instructions, instruction->location, instruction);
    LW_EACH (global, part->globals) {
        uint64_t *known = lw_map_at(&self->globals, lw_location_at(global->region, global->offset));
        if (!*known || global->bytes)
            *known = (uintptr_t)global;
    }
    LW_EACH (note, part->notes)
        add_note(&self->base, *note);
}

/* A variant means something only in its own tree, so the joiner is left to find its own. */
static void make_chain(lw_outcome *outcome, const lw_distillate *part, const lw_node_list *route)
{
    outcome->trace.count = outcome->twigs.count = 0;
    size_t start = 0;
    bool side = false;
    for (size_t i = 0; i < route->count; i++) {
        lw_twig twig = {.node = part->nodes.items[route->items[i]], .side = side};
        lw_bytes_append(&outcome->trace, twig.node.trace);
        if (lw_is_variant(twig.node.condition))
            continue;
        side = twig.node.condition && twig.node.children[1] == route->items[i + 1];
        twig.node.children[0] = twig.node.children[1] = 0;
        twig.node.parent = (uint32_t)LW_MAX(outcome->twigs.count, 1) - 1;
        twig.node.trace.size = outcome->trace.count - start;
        start = outcome->trace.count;
        LW_PUSH(outcome->twigs, twig);
    }
}

#define BORROW(to, from) ((to).items = (from).items, (to).count = (from).count)

static void add_paths(lw_joiner *joiner, const lw_distillate *part)
{
    lw_outcome outcome = {0};
    LW_EACH (instruction, part->instructions)
        LW_PUSH(outcome.instructions, instruction->location);
    BORROW(outcome.accesses, part->accesses);
    BORROW(outcome.preconditions, part->preconditions);
    BORROW(outcome.aliases, part->aliases);
    BORROW(outcome.gaps, part->gaps);
    BORROW(outcome.repeats, part->repeats);

    lw_node_list leaves = {0}, route = {0};
    lw_distillate_paths(part, &leaves);
    lw_graft graft = lw_graft_new(joiner->tree, &outcome);
    LW_EACH (leaf, leaves) {
        lw_distillate_route(part, *leaf, &route);
        make_chain(&outcome, part, &route);
        uint32_t root = (uint32_t)joiner->tree->twigs.count;
        lw_graft_twigs(&graft);
        lw_join(joiner, root, (uint32_t)joiner->tree->twigs.count - 1);
    }
    lw_graft_free(&graft);
    free(leaves.items);
    free(route.items);
    free(outcome.instructions.items);
    free(outcome.trace.items);
    free(outcome.twigs.items);
}

static bool have_same_regions(const lw_distillate *first, const lw_distillate *other)
{
    bool same = first->regions.count == other->regions.count;
    for (size_t i = 0; same && i < first->regions.count; i++) {
        const lw_region *a = &first->regions.items[i], *b = &other->regions.items[i];
        same = a->size == b->size && (!a->name || !b->name || strcmp(a->name, b->name) == 0);
    }
    return same;
}

static bool have_same_inputs(const lw_distillate *first, const lw_distillate *other)
{
    bool same = first->inputs.count == other->inputs.count;
    for (size_t i = 0; same && i < first->inputs.count; i++)
        same = first->inputs.items[i].symbol->hash == other->inputs.items[i].symbol->hash;
    return same;
}

/* A snapshot's origins are its process's modules, and the record of how they were linked. */
static bool have_same_origins(const lw_distillate *first, const lw_distillate *other)
{
    bool same = first->origins.count == other->origins.count;
    for (size_t i = 0; same && i < first->origins.count; i++)
        same = first->origins.items[i].hash == other->origins.items[i].hash;
    return same;
}

const char *lw_unite_obstacle(const lw_distillate *first, const lw_distillate *other)
{
    if (first->coverage == LW_COVERAGE_EXHAUSTIVE || other->coverage == LW_COVERAGE_EXHAUSTIVE)
        return "an exhaustive distillate has every path already";
    if (first->coverage != other->coverage || first->level != other->level)
        return "only one of them is of recorded runs";
    if (strcmp(first->build_id, other->build_id) != 0)
        return "their build ids differ";
    if (!have_same_regions(first, other) || !have_same_inputs(first, other))
        return "they were made from different files";
    if (first->level == LW_LEVEL_MACHINE && !have_same_origins(first, other))
        return "their processes were linked differently";
    return NULL;
}

lw_distillate *lw_unite(lw_distillate *const *parts, size_t count)
{
    static const lw_program_methods methods = {.global_at = global_at, .describe = describe};
    const lw_distillate *first = parts[0];
    stand_in program = {.base = {.methods = &methods,
                                 .level = first->level,
                                 .function = first->function,
                                 .build_id = first->build_id,
                                 .stack_pointer = first->stack_pointer},
                        .parts = parts,
                        .count = count};
    BORROW(program.base.origins, first->origins);
    BORROW(program.base.inputs, first->inputs);
    for (size_t i = 0; i < count; i++)
        learn_from(&program, parts[i]);

    lw_library library;
    lw_library_open(&library, &program.base);
    lw_tree tree = lw_tree_new(&library);
    lw_distillate *whole = tree.distillate;
    whole->coverage = first->coverage;
    lw_joiner joiner;
    lw_joiner_start(&joiner, &tree);
    for (size_t i = 0; i < count; i++) {
        add_paths(&joiner, parts[i]);
        whole->dropped += parts[i]->dropped;
        if (parts[i]->loss)
            whole->loss = "some of the distillates that were merged lack paths";
    }
    lw_joiner_finish(&joiner);
    lw_tree_finish(&tree);
    lw_library_close(&library);
    free(program.base.regions.items);
    free((void *)program.base.notes.items);
    lw_map_free(&program.instructions);
    lw_map_free(&program.globals);
    return whole;
}
