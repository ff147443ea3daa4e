/* The program's methods, behind a lock. */
#include "explore/library.h"

#include "support/hash.h"

void lw_library_open(lw_library *library, lw_program *program)
{
    static const lw_guidance none;
    *library =
        (lw_library){.program = program, .guidance = &none, .lock = PTHREAD_MUTEX_INITIALIZER};
    LW_EACH (region, program->regions) {
        if (region->fixed) {
            library->has_fixed_region = true;
            library->fixed_region = (uint32_t)(region - program->regions.items);
        }
    }
}

void lw_library_close(lw_library *library)
{
    pthread_mutex_destroy(&library->lock);
    lw_arena_free(&library->arena);
    lw_map_free(&library->blocks);
    lw_map_free(&library->loops);
    lw_map_free(&library->tables);
}

static const lw_block *stopping_block(lw_arena *arena, lw_end end, const char *detail)
{
    static const lw_value always = {.constant = 1};
    lw_uop stop = {.operation = {.op = LW_UOP_STOP_IF, .immediate = end},
                   .a = lw_operand_at(LW_BANK_CONSTANT, 0),
                   .text = detail};
    lw_block block = {
        .uops = lw_arena_copy(arena, &stop, sizeof stop), .uop_count = 1, .constants = &always};
    return lw_arena_copy(arena, &block, sizeof block);
}

static lw_loops loops_around(lw_library *library, lw_location location)
{
    const lw_global *function = library->program->methods->global_at(library->program, location);
    if (!function || function->kind != LW_GLOBAL_CODE)
        return (lw_loops){0};
    const lw_loops *loops = lw_map_get_pointer(&library->loops, (uintptr_t)function);
    if (!loops) {
        lw_loops found = lw_find_loops(library->program, function, &library->arena);
        loops = lw_arena_copy(&library->arena, &found, sizeof found);
        lw_map_put_pointer(&library->loops, (uintptr_t)function, loops);
    }
    return *loops;
}

/* The first loop of the function at `location` whose head is `distance` or more after that. */
static const lw_loop *next_loop(lw_library *library, lw_location location, uint64_t distance)
{
    return library->finds_loops ? lw_next_loop(loops_around(library, location), location + distance)
                                : NULL;
}

lw_loops lw_library_loops(lw_library *library, lw_location location)
{
    pthread_mutex_lock(&library->lock);
    lw_loops loops = loops_around(library, location);
    pthread_mutex_unlock(&library->lock);
    return loops;
}

lw_jump_list lw_library_jumps(lw_library *library, const lw_global *function)
{
    lw_jump_list jumps = {0};
    pthread_mutex_lock(&library->lock);
    library->program->methods->find_jumps(library->program, function, &jumps);
    pthread_mutex_unlock(&library->lock);
    return jumps;
}

uint64_t lw_library_table_size(lw_library *library, lw_location user, lw_location table,
                               unsigned entry_size)
{
    lw_program *program = library->program;
    pthread_mutex_lock(&library->lock);
    const lw_global *function = program->methods->global_at(program, user);
    uint64_t *known = lw_map_at(&library->tables, lw_hash_mix(user, table));
    if (!*known && function && program->methods->table_size)
        *known = 1 + program->methods->table_size(program, function, table, entry_size);
    uint64_t size = *known ? *known - 1 : 0;
    pthread_mutex_unlock(&library->lock);
    return size;
}

const lw_loop *lw_library_loop(lw_library *library, lw_location location)
{
    pthread_mutex_lock(&library->lock);
    const lw_loop *loop = next_loop(library, location, 0);
    pthread_mutex_unlock(&library->lock);
    return loop && loop->head == location ? loop : NULL;
}

lw_location lw_library_stub_location(const lw_library *library, size_t index)
{
    const lw_stand_in *stub = &library->guidance->stubs.items[index];
    return stub->pointer ? lw_location_at((uint32_t)library->program->regions.count, index)
                         : stub->function;
}

static const lw_block *make_block(lw_library *library, lw_location location)
{
    for (size_t i = 0; i < library->guidance->stubs.count; i++)
        if (lw_library_stub_location(library, i) == location)
            return lw_block_stub(library->program, i, &library->arena);
    const lw_global *global = library->program->methods->global_at(library->program, location);
    if (global && global->kind == LW_GLOBAL_EXTERNAL)
        return stopping_block(&library->arena, LW_END_MISSING_CODE, global->name);
    if (global && global->kind != LW_GLOBAL_CODE)
        return stopping_block(&library->arena, LW_END_UNKNOWN_TARGET, global->name);
    const lw_loop *loop = next_loop(library, location, 1);
    return lw_block_lift(library->program, location, loop ? loop->head : UINT64_MAX,
                         &library->arena);
}

const lw_block *lw_library_block(lw_library *library, lw_location location)
{
    pthread_mutex_lock(&library->lock);
    const lw_block *block = lw_map_get_pointer(&library->blocks, location);
    if (!block) {
        block = make_block(library, location);
        lw_map_put_pointer(&library->blocks, location, block);
    }
    pthread_mutex_unlock(&library->lock);
    return block;
}

const lw_global *lw_library_global(lw_library *library, uint32_t region, int64_t offset)
{
    if (lw_location_offset((uint64_t)offset) != (uint64_t)offset)
        return NULL;
    pthread_mutex_lock(&library->lock);
    const lw_global *global = library->program->methods->global_at(
        library->program, lw_location_at(region, (uint64_t)offset));
    pthread_mutex_unlock(&library->lock);
    return global && offset < lw_library_end_of(library, global) ? global : NULL;
}

lw_instruction lw_library_describe(lw_library *library, lw_location location)
{
    pthread_mutex_lock(&library->lock);
    lw_instruction instruction = library->program->methods->describe(library->program, location);
    pthread_mutex_unlock(&library->lock);
    return instruction;
}

int64_t lw_library_end_of(const lw_library *library, const lw_global *global)
{
    if (global->size)
        return (int64_t)(global->offset + global->size);
    return (int64_t)lw_region_room(&library->program->regions.items[global->region]);
}

bool lw_library_region_at(const lw_library *library, lw_term *part, uint32_t *region)
{
    if (!part) {
        *region = library->fixed_region;
        return library->has_fixed_region;
    }
    if (part->op != LW_OP_SYMBOL || part->symbol->kind != LW_SYMBOL_REGION)
        return false;
    *region = part->symbol->index;
    return true;
}
