/* The addresses of a program's regions, as terms and in a witness. */
#include "program/program.h"

#include "support/bits.h"
#include "support/search.h"
#include "term/linear.h"

enum {
    PAGE = 4096
};

void lw_program_free(lw_program *program)
{
    if (!program)
        return;
    free(program->origins.items);
    free(program->regions.items);
    free((void *)program->notes.items);
    free((void *)program->enabled.items);
    free(program->inputs.items);
    free((void *)program->slots.items);
    free(program->stores.items);
    lw_terms_free(program->terms);
    program->methods->free(program);
}

static uint64_t alignment_of(const lw_region *region)
{
    return LW_MAX(region->alignment, 1);
}

lw_term *lw_region_address(lw_terms *terms, const lw_program *program, uint32_t region,
                           int64_t offset)
{
    const lw_region *area = &program->regions.items[region];
    if (area->fixed)
        return lw_const(terms, (uint64_t)offset, 64);

    uint64_t end = program->loads_low ? UINT64_C(1) << 31 : LW_ADDRESS_END;
    lw_range range = lw_range_between(LW_ADDRESS_LOW, end - LW_MIN(area->size + 1, end / 2), 64);
    lw_range_meet(&range, lw_range_with_bits(alignment_of(area) - 1, 0, 64), 64);
    lw_symbol base = {LW_SYMBOL_REGION, region, area->name, &range, LW_MAX(area->size, 1)};
    return lw_join_constant(terms, lw_symbol_term(terms, &base, 64), (uint64_t)offset, 64);
}

size_t lw_first_fixup_from(const lw_global *global, uint64_t offset)
{
    size_t i;
    LW_PARTITION(i, global->fixup_count,
                 global->fixups[i].offset + global->fixups[i].size <= offset);
    return i;
}

lw_term *lw_fixup_value(lw_terms *terms, const lw_program *program, uint32_t region,
                        const lw_fixup *fixup)
{
    lw_term *value = lw_region_address(terms, program, fixup->target, fixup->addend);
    if (fixup->relative)
        value =
            lw_sub(terms, value, lw_region_address(terms, program, region, (int64_t)fixup->offset));
    return fixup->size == 8 ? value : lw_convert(terms, LW_OP_NARROW, value, 8U * fixup->size);
}

static bool has_fixed_region(const lw_program *program)
{
    LW_EACH (region, program->regions)
        if (region->fixed)
            return true;
    return false;
}

uint64_t *lw_program_layout(const lw_program *program, unsigned placement)
{
    const uint64_t low_start = 0x10000000, high_start = 0x3f0000000000;
    bool low = program->loads_low || has_fixed_region(program);
    uint64_t next = (low ? low_start : high_start) + (uint64_t)(placement % 16) * 0x1235000;

    uint64_t *addresses = LW_NEW(uint64_t, program->regions.count);
    for (size_t i = 0; i < program->regions.count; i++) {
        const lw_region *region = &program->regions.items[i];
        if (region->fixed)
            continue;
        /* Later placements also move a region within its page, as another link would. */
        uint64_t alignment = alignment_of(region), shift = alignment * placement % PAGE;
        addresses[i] = lw_align_up(next, LW_MAX(alignment, PAGE)) + shift;
        next = lw_align_up(addresses[i] + lw_region_room(region), PAGE) + PAGE;
    }
    return addresses;
}
