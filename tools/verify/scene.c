/* A read's value is not taken from the witness but from the memory that the witness was written
 * to. So if two reads overlap and disagree, the distillate's terms see what the processor sees. */
#include "verify/scene.h"

#include "support/bits.h"
#include "support/hash.h"

/* For witnesses that do not care. Each placement is a step further. */
#define DEFAULT_STACK 0x300000000008ull
#define DEFAULT_RETURN_ADDRESS 0x400000000000ull
#define PLACEMENT_STEP 0x1235010ull

enum {
    NOISE_TRIES = 16
};

/* Some value that the symbol can have. */
static uint64_t noise_for(lw_term *symbol, uint64_t seed)
{
    lw_range range = symbol->range;
    seed = lw_hash_mix(seed, symbol->hash);
    for (unsigned i = 0; i < NOISE_TRIES; i++) {
        uint64_t noise = lw_random(&seed);
        uint64_t value = range.span == UINT64_MAX ? noise : range.low + noise % (range.span + 1);
        value = ((value & ~range.zeros) | range.ones) & lw_mask(symbol->width);
        if (lw_range_contains(range, value, symbol->width))
            return value;
    }
    return lw_range_umin(range, symbol->width);
}

static bool is_region(const lw_scene *scene, lw_term *term)
{
    return term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION &&
           term->symbol->index < scene->space.program->regions.count;
}

static uint64_t value_of_unknown(void *context, lw_term *term, uint64_t address)
{
    lw_scene *scene = context;
    if (term->op == LW_OP_READ)
        return lw_space_initial(&scene->space, address, term->width / 8);
    if (is_region(scene, term))
        return scene->regions[term->symbol->index];
    if (term->symbol->kind == LW_SYMBOL_FRESH)
        scene->space.obstacle = "it depends on a value from outside, such as the time";
    uint64_t place = lw_map_get(&scene->bound, term->id);
    return place ? scene->bindings.items[place - 1].value : noise_for(term, scene->space.seed);
}

void lw_scene_open(lw_scene *scene, const lw_distillate *distillate, lw_program *program)
{
    *scene = (lw_scene){
        .space = {.program = program},
        .regions = LW_NEW(uint64_t, program->regions.count),
        .distillate = distillate,
        .copier = {.to = distillate->terms},
        .evaluator = {.unknown = value_of_unknown, .context = scene},
    };
    for (unsigned placement = 0; placement < LW_PLACEMENTS; placement++)
        scene->layouts[placement] = lw_program_layout(program, placement);
}

static void bind(lw_scene *scene, lw_binding binding)
{
    if (is_region(scene, binding.unknown))
        scene->regions[binding.unknown->symbol->index] = binding.value;
    LW_PUSH(scene->bindings, binding);
    *lw_map_at(&scene->bound, binding.unknown->id) = scene->bindings.count;
}

static void bind_all(lw_scene *scene, const lw_witness *witness)
{
    const lw_program *program = scene->space.program;
    uint64_t shift = witness->placement * PLACEMENT_STEP;
    memcpy(scene->regions, scene->layouts[witness->placement],
           program->regions.count * sizeof *scene->regions);
    scene->bindings.count = 0;
    lw_map_clear(&scene->bound);
    bind(scene, (lw_binding){scene->distillate->stack_pointer, DEFAULT_STACK + shift});
    bind(scene, (lw_binding){lw_copy(&scene->copier, program->return_address),
                             DEFAULT_RETURN_ADDRESS + shift});
    for (size_t i = 0; i < witness->count; i++)
        bind(scene, witness->bindings[i]);
}

/* Of a term of the program. */
static uint64_t start_value(lw_scene *scene, lw_term *term)
{
    return lw_scene_value(scene, lw_copy(&scene->copier, term));
}

static void write_memory(lw_scene *scene)
{
    LW_EACH (binding, scene->bindings) {
        lw_term *read = binding->unknown;
        if (read->op == LW_OP_READ)
            lw_space_set(&scene->space, lw_scene_value(scene, read->operands[0]), read->width / 8,
                         binding->value);
    }
    LW_EACH (store, scene->space.program->stores)
        lw_space_set(&scene->space, start_value(scene, store->address), store->value->width / 8,
                     start_value(scene, store->value));
}

void lw_scene_set(lw_scene *scene, const lw_witness *witness, uint64_t seed)
{
    const lw_program *program = scene->space.program;
    bind_all(scene, witness);
    lw_space_reset(&scene->space, scene->regions, seed);
    lw_evaluator_restart(&scene->evaluator);
    write_memory(scene);

    lw_evaluator_restart(&scene->evaluator);
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++) {
        lw_term *value = slot < program->slots.count ? program->slots.items[slot] : NULL;
        scene->slots[slot] = value ? start_value(scene, value) : 0;
    }
    scene->entry = lw_scene_address(scene, program->entry);
    scene->return_address = start_value(scene, program->return_address);
}
