/* A block ends where a node does, so that paths meet at the start of one. */
#include "leaks/code.h"

#include "x86/decode.h"

static const leak_flow *flow_of(leak_codes *codes, const lw_global *function)
{
    const leak_flow *flow = lw_map_get_pointer(&codes->flows, (uintptr_t)function);
    if (!flow) {
        lw_library *library = &codes->library;
        leak_flow found = leak_find_flow(library->program, function, &codes->seen, &library->arena);
        flow = lw_arena_copy(&library->arena, &found, sizeof found);
        lw_map_put_pointer(&codes->flows, (uintptr_t)function, flow);
    }
    return flow;
}

static bool is_stubbed(const lw_library *library, lw_location location)
{
    for (size_t i = 0; i < library->guidance->stubs.count; i++)
        if (lw_library_stub_location(library, i) == location)
            return true;
    return false;
}

static leak_ending ending_of(lw_program *program, const lw_block *block)
{
    const lw_uop *last = block->uops + block->uop_count - 1;
    while (last > block->uops && last->operation.op != LW_UOP_INSTRUCTION)
        last--;
    x86_instruction instruction;
    if (last->operation.op != LW_UOP_INSTRUCTION ||
        !x86_fetch(program, last->location, &instruction))
        return LEAK_GOES_ON;
    if (instruction.info.meta.category == ZYDIS_CATEGORY_CALL)
        return LEAK_CALLS;
    return instruction.info.meta.category == ZYDIS_CATEGORY_RET ? LEAK_RETURNS : LEAK_GOES_ON;
}

static void lift(leak_codes *codes, leak_code *code)
{
    lw_library *library = &codes->library;
    bool is_stub = is_stubbed(library, code->location);
    code->function = is_stub ? NULL : x86_code_at(library->program, code->location);
    if (!code->function) {
        code->block = lw_library_block(library, code->location);
        code->ending = is_stub ? LEAK_RETURNS : LEAK_GOES_ON;
        return;
    }
    const leak_node *node = leak_node_at(flow_of(codes, code->function), code->location);
    code->block = lw_block_lift(library->program, code->location, node->end, &library->arena);
    code->loop = node->loop;
    code->rank = node->rank;
    code->ending = ending_of(library->program, code->block);
}

const leak_code *leak_code_at(leak_codes *codes, lw_location location)
{
    leak_code *code = lw_map_get_pointer(&codes->codes, location);
    if (code)
        return code;
    code = LW_ARENA_NEW(&codes->library.arena, leak_code, 1);
    code->location = location;
    lift(codes, code);
    LW_EACH (result, codes->policy->results)
        if (result->function == location)
            code->public_result = result->size;
    lw_map_put_pointer(&codes->codes, location, code);
    return code;
}

bool leak_reorder(leak_codes *codes, const leak_code *code, lw_location from, lw_location to)
{
    const leak_code *target = leak_code_at(codes, to);
    if (code->ending != LEAK_GOES_ON || !code->function || target->function != code->function ||
        target->rank > code->rank)
        return false;
    LW_EACH (jump, codes->seen)
        if (jump->from == from && jump->to == to)
            return false;
    LW_PUSH(codes->seen, {from, to, false});
    return true;
}

void leak_forget_codes(leak_codes *codes)
{
    lw_map_clear(&codes->codes);
    lw_map_clear(&codes->flows);
}

bool leak_is_public_line(leak_codes *codes, lw_location instruction)
{
    if (!codes->policy->lines.count)
        return false;
    uint64_t *known = lw_map_at(&codes->lines, instruction);
    if (!*known) {
        lw_instruction place = lw_library_describe(&codes->library, instruction);
        *known = 1;
        LW_EACH (line, codes->policy->lines)
            if (place.file && line->line == place.line &&
                strcmp(line->file, basename(place.file)) == 0)
                *known = 2;
    }
    return *known == 2;
}

void leak_codes_close(leak_codes *codes)
{
    lw_map_free(&codes->codes);
    lw_map_free(&codes->flows);
    lw_map_free(&codes->lines);
    free(codes->seen.items);
    lw_library_close(&codes->library);
}
