/* Where a switch's table of jumps ends. No symbol says, and if the default case is unreachable no
 * comparison does either: the next table follows at once. */
#include "support/bits.h"
#include "support/map.h"
#include "x86/decode.h"
#include "x86/x86.h"

/* What a field of the program points at, as a distance from `base` or else as an address. */
static lw_location target_of(const lw_program *program, const lw_fixup *fixup, int64_t number,
                             lw_location base, bool is_relative)
{
    if (fixup)
        return lw_location_at(fixup->target, 0) + fixup->addend +
               (fixup->relative ? lw_location_offset(base) - fixup->offset : 0);
    if (is_relative)
        return base + number;
    uint32_t region = lw_location_region(base);
    return program->regions.items[region].fixed ? lw_location_at(region, 0) + number : LW_NOWHERE;
}

/* The place that a memory operand's displacement names, or LW_NOWHERE. */
static lw_location place_named(const lw_program *program, const x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->info.operand_count_visible; i++) {
        const ZydisDecodedOperandMem *memory = &instruction->operands[i].mem;
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return target_of(program, instruction->displacement_fixup, memory->disp.value,
                             instruction->next, memory->base == ZYDIS_REGISTER_RIP);
    }
    return LW_NOWHERE;
}

static lw_location entry_at(const lw_program *program, const lw_global *data, lw_location table,
                            uint64_t offset, unsigned size)
{
    uint64_t number = 0, field = lw_location_offset(table) + offset;
    size_t i = lw_first_fixup_from(data, field);
    const lw_fixup *fixup =
        i < data->fixup_count && data->fixups[i].offset == field ? &data->fixups[i] : NULL;
    memcpy(&number, data->bytes + (field - data->offset), size);
    return target_of(program, fixup, lw_signed(number, 8 * size), table, size == 4);
}

/* GCC moves rare cases to a part of their own, which has no name once the file is stripped. */
static bool may_be_cold(const lw_global *code)
{
    return code && (code->name[0] == '.' || strstr(code->name, ".cold"));
}

typedef struct search {
    lw_program *program;
    lw_location table;
    uint64_t room; /* up to the next place that some code names */
    lw_map starts; /* of instructions, and the ends of functions, where an unreachable case is */
    lw_map swept;  /* functions */
} search;

/* False unless the function is all instructions. */
static bool sweep(search *found, const lw_global *function)
{
    lw_location start = lw_location_at(function->region, function->offset), at = start;
    *lw_map_at(&found->swept, start) = *lw_map_at(&found->starts, start) = true;
    for (x86_instruction next; at - start < function->size && x86_fetch(found->program, at, &next);
         at = next.next) {
        *lw_map_at(&found->starts, next.next) = true;
        lw_location named = place_named(found->program, &next);
        if (named > found->table)
            found->room = LW_MIN(found->room, named - found->table);
    }
    return function->size && at - start == function->size;
}

static const lw_global *code_at(const search *found, lw_location place)
{
    bool is_mapped = lw_location_region(place) < found->program->regions.count;
    return is_mapped ? x86_code_at(found->program, place) : NULL;
}

static bool is_entry(search *found, const lw_global *function, const lw_global *data,
                     uint64_t offset, unsigned size)
{
    /* If another function's table starts here, this is an entry of that. */
    lw_program *program = found->program;
    const lw_global *owner =
        code_at(found, entry_at(program, data, found->table + offset, 0, size));
    if (owner && !lw_map_get(&found->swept, lw_location_at(owner->region, owner->offset)))
        sweep(found, owner);
    lw_location target = entry_at(program, data, found->table, offset, size);
    bool is_own = target - lw_location_at(function->region, function->offset) <= function->size;
    return offset + size <= found->room &&
           (is_own ? lw_map_get(&found->starts, target) : may_be_cold(code_at(found, target)));
}

uint64_t lw_x86_table_size(lw_program *program, const lw_global *function, lw_location table,
                           unsigned entry_size)
{
    const lw_global *data = program->methods->global_at(program, table);
    search found = {program, table, .room = data->offset + data->size - lw_location_offset(table)};
    bool is_known = sweep(&found, function) && !strstr(function->name, ".cold");
    uint64_t size = 0;
    while (is_known && size + entry_size <= found.room &&
           is_entry(&found, function, data, size, entry_size))
        size += entry_size;
    lw_map_free(&found.starts);
    lw_map_free(&found.swept);
    return size;
}
