/* The operations on memory: each is aimed, recorded, and then carried out. */
#include "explore/run.h"

static uint32_t access_index(lw_run *run, const lw_lane *lane, lw_access_kind kind, uint32_t size)
{
    uint64_t *number = lw_map_at(&run->accesses, (uint64_t)lane->number << 32 | size << 3 | kind);
    if (!*number) {
        LW_PUSH(run->outcome->accesses,
                {kind, size, lane->span.part, lane->span.area->base, lane->object});
        *number = run->outcome->accesses.count;
    }
    return (uint32_t)*number - 1;
}

/* A prefetch assumes nothing and touches nothing. */
static void prefetch(lw_run *run, lw_value address, uint32_t size)
{
    lw_area *area =
        lw_space_area(&run->space, lw_guess_base(run, lw_value_term(run->terms, address, 64)));
    const lw_global *global =
        area->kind == LW_AREA_REGION
            ? lw_library_global(run->library, area->region, (int64_t)address.constant)
            : NULL;
    if (address.part)
        lw_path_value(run->space.path, address.part);
    const lw_lane *lane = lw_lane_for(run, area, address.part, global);
    lw_record(run, LW_EVENT_ACCESS, access_index(run, lane, LW_ACCESS_PREFETCH, size),
              (int64_t)address.constant);
}

/* Whether the code spells out an address below any that a process can map, as a kernel may. Before
 * a trap, that is only how a compiler writes a use of a null pointer. */
static bool is_low_literal(const lw_run *run, const lw_step *step, lw_value address)
{
    if (lw_operand_bank(step->uop.a) != LW_BANK_CONSTANT || !address.constant ||
        address.constant >= LW_ADDRESS_LOW)
        return false;
    const lw_block *block = run->at.code->block;
    return block->uops[block->uop_count - 1].operation.op != LW_UOP_STOP_IF;
}

bool lw_do_access(lw_run *run, lw_step *step, lw_value address, lw_value guard)
{
    lw_access_kind kind = step->uop.operation.immediate;
    uint32_t size = step->uop.size;
    lw_answer happens = guard.part ? lw_decide(run, guard.part) : guard.constant ? LW_YES : LW_NO;
    run->at.lane = NULL;
    if (happens != LW_YES || !size)
        return happens != LW_NO_RESULT;
    if (kind == LW_ACCESS_PREFETCH) {
        prefetch(run, address, size);
        return true;
    }

    bool writes = kind != LW_ACCESS_READ;
    lw_lane *lane = step->lane;
    if (lane && lane->span.part == address.part &&
        lw_lane_covers(lane, lw_bytes_at(address.constant, size), writes)) {
        run->at.lane = lane;
        run->at.offset = (int64_t)address.constant;
    } else if (is_low_literal(run, step, address)) {
        lw_aim_low(run, address.constant);
    } else if (!lw_aim(run, address, size, writes)) {
        return false;
    }
    if (kind == LW_ACCESS_HIDDEN)
        return true;
    if (step->lane != run->at.lane) {
        step->lane = run->at.lane;
        step->index = access_index(run, step->lane, kind, size);
    }
    lw_record(run, LW_EVENT_ACCESS, step->index, run->at.offset);
    return true;
}

lw_value lw_read_lane(lw_run *run, lw_lane *lane, int64_t offset, unsigned size)
{
    if (!lane)
        return (lw_value){0};
    if (lw_has_known_bytes(lane->global))
        return lw_pin(run, lw_read_constant(run, lane, offset, size));
    if (run->at.summaries || run->trial) {
        lw_check_kin(run, lane, offset, size);
        lw_term *lost = lw_smeared(run, lane, offset, size);
        if (lost)
            return lw_value_of(lost);
    }
    lw_value value;
    lw_lead *lead = run->following ? run->task->lead : NULL;
    if (!lead || !lead->read || !lead->read(lead, lane, offset, size, &value))
        value = lw_store_read(&run->store, lane, offset, size);
    return lw_pin(run, run->synonyms.count ? lw_meaning_of(run, value) : value);
}

static void record_transfer(lw_run *run, lw_access_kind kind, uint64_t size)
{
    lw_record(run, LW_EVENT_ACCESS, access_index(run, run->at.lane, kind, (uint32_t)size),
              run->at.offset);
}

/* Reads everything before it writes, since the two may overlap. */
static bool copy(lw_run *run, lw_value to, lw_value from, uint64_t size)
{
    if (!lw_aim(run, from, size, false))
        return false;
    lw_cursor source = run->at;
    if (!lw_aim(run, to, size, true))
        return false;
    lw_cursor target = run->at;

    LW_VECTOR(struct piece {
        lw_value value;
        unsigned size;
    })
    pieces = {0};
    run->at.lane = source.lane;
    run->at.offset = source.offset;
    record_transfer(run, LW_ACCESS_READ, size);
    for (uint64_t done = 0; done < size; done += LW_LAST(pieces).size) {
        int64_t offset = source.offset + (int64_t)done;
        unsigned whole = lw_store_piece(&run->store, source.lane, offset);
        unsigned taken = (unsigned)LW_MIN(whole, size - done);
        LW_PUSH(pieces, {lw_read_lane(run, source.lane, offset, taken), taken});
    }
    run->at = target;
    record_transfer(run, LW_ACCESS_WRITE, size);
    LW_EACH (piece, pieces) {
        lw_store_write(&run->store, target.lane, target.offset, piece->size, piece->value);
        target.offset += piece->size;
    }
    free(pieces.items);
    return true;
}

static bool fill(lw_run *run, lw_value to, lw_value byte, uint64_t size)
{
    if (!lw_aim(run, to, size, true))
        return false;
    record_transfer(run, LW_ACCESS_WRITE, size);
    lw_term *word = lw_value_term(run->terms, byte, 8);
    while (word->width < 64)
        word = lw_concat(run->terms, word, word);
    for (uint64_t done = 0; done < size; done += 8) {
        unsigned taken = (unsigned)LW_MIN(size - done, 8);
        lw_store_write(&run->store, run->at.lane, run->at.offset + (int64_t)done, taken,
                       lw_value_of(lw_extract(run->terms, word, 0, 8 * taken)));
    }
    return true;
}

bool lw_do_transfer(lw_run *run, const lw_uop *uop, lw_value to, lw_value source, lw_value size)
{
    uint64_t bytes = size.constant;
    if (size.part && !lw_enumerate(run, lw_value_term(run->terms, size, 64), &bytes))
        return false;
    if (bytes > LW_LARGEST_ACCESS)
        return lw_end_path(run, LW_END_MEMORY_BUDGET, "a copy or fill of over 64 MB");
    if (!bytes)
        return true;
    run->work += bytes / 2;
    return uop->operation.op == LW_UOP_COPY ? copy(run, to, source, bytes)
                                            : fill(run, to, source, bytes);
}
