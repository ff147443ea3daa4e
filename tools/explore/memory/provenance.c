/* The addresses that a path has added each index to. A sum has one constant, so `counts[c - 'a']`
 * looks like an element of whatever lies before `counts`, and only its making tells otherwise. */
#include "explore/run.h"

enum {
    MOST_POINTERS = 32 /* for one index */
};

typedef struct pointers {
    const lw_pointer_link *latest;
} pointers;

const lw_pointer_link *lw_pointers_in(const lw_run *run, lw_term *part)
{
    const pointers *known = lw_map_get_pointer(&run->provenance, part->id);
    return known ? known->latest : NULL;
}

static void add_pointer(lw_run *run, lw_term *part, int64_t offset)
{
    pointers *known = lw_map_get_pointer(&run->provenance, part->id);
    if (!known) {
        known = LW_ARENA_NEW(&run->arena, pointers, 1);
        lw_map_put_pointer(&run->provenance, part->id, known);
    }
    unsigned count = 0;
    for (const lw_pointer_link *link = known->latest; link; link = link->next)
        if (link->offset == offset || ++count == MOST_POINTERS)
            return;
    LW_SAVE(&run->trail, *known);
    lw_pointer_link link = {offset, known->latest};
    known->latest = lw_arena_copy(&run->arena, &link, sizeof link);
}

static bool is_address(const lw_run *run, lw_value value)
{
    if (value.part)
        return value.part->op == LW_OP_SYMBOL && value.part->symbol->kind == LW_SYMBOL_REGION;
    return run->library->has_fixed_region && (int64_t)value.constant >= (int64_t)LW_ADDRESS_LOW;
}

void lw_note_sum(lw_run *run, const lw_value summands[2], lw_value sum)
{
    for (unsigned i = 0; i < 2 && sum.part; i++) {
        if (is_address(run, summands[i]) && summands[!i].part)
            add_pointer(run, sum.part, (int64_t)summands[i].constant);
        else if (summands[i].part && summands[!i].part)
            for (const lw_pointer_link *link = lw_pointers_in(run, summands[i].part); link;
                 link = link->next)
                add_pointer(run, sum.part, link->offset);
    }
}
