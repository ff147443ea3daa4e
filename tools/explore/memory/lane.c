/* From an address to its lane: finds the base and the object, makes the assumptions that the access
 * needs, and keeps the witness true to them. */
#include "explore/follow/steer.h"

/* What a lane's first access of some bytes can come to, besides success. */
typedef enum {
    COVERED,
    STOPPED, /* the path has forked or ended */
    IN_CONSTANTS,
} coverage;

static uint64_t part_key(lw_term *part)
{
    return part ? part->id + 1 : 0;
}

lw_lane *lw_lane_for(lw_run *run, lw_area *area, lw_term *part, const lw_global *global)
{
    lw_term *object =
        global ? lw_binary_const(run->terms, LW_OP_ADD, area->base, global->offset) : area->base;
    uint64_t key = part_key(part) << 32 | object->id;
    lw_lane *lane = lw_map_get_pointer(&run->lanes, key);
    if (lane)
        return lane;

    lw_term *plain = part ? lw_unfold(run, part) : lw_const(run->terms, 0, 64);
    lw_term *index = lw_sub(run->terms, plain, area->base);
    lane = LW_ARENA_NEW(&run->arena, lw_lane, 1);
    *lane = (lw_lane){.span = {.area = area, .part = part},
                      .number = (uint32_t)run->lanes.count,
                      .object = object,
                      .global = global,
                      .index = lw_is_value(index, 0) ? NULL : index,
                      .limit = INT64_MAX};
    if (area->kind == LW_AREA_POINTEE) /* it has no bounds */
        lane->extent = (lw_interval){INT64_MIN, INT64_MAX};
    if (global && !lane->index) {
        lane->limit = lw_library_end_of(run->library, global);
    } else {
        lane->sibling = lw_map_get_pointer(&run->siblings, part_key(part));
        lw_map_put_pointer(&run->siblings, part_key(part), lane);
    }
    lw_map_put_pointer(&run->lanes, key, lane);
    return lane;
}

/* The lane that this path has given the part already: one that holds these bytes, or else one that
 * needs no bounds. */
static lw_lane *known_lane(lw_run *run, lw_term *part, lw_interval bytes)
{
    lw_lane *unbounded = NULL;
    for (lw_lane *lane = lw_map_get_pointer(&run->siblings, part_key(part)); lane;
         lane = lane->sibling) {
        if (lw_lane_covers(lane, bytes, false))
            return lane;
        if (part && !lw_interval_is_empty(lane->span.touched) &&
            (lane->span.area->kind == LW_AREA_POINTEE || !lane->index))
            unbounded = lane;
    }
    return unbounded;
}

static lw_lane *bounded_lane(lw_run *run, lw_area *area, lw_value address, uint64_t size)
{
    lw_bounds bounds;
    if (!lw_find_bounds(run, area, address, size, &bounds))
        return NULL;
    lw_lane *lane = lw_lane_for(run, area, address.part, bounds.global);
    LW_SAVE(&run->trail, lane->extent);
    lane->extent = lw_interval_hull(lane->extent, bounds.bytes);
    return lane;
}

/* The first access through a pointer assumes that it is valid. Only if it cannot be a user's is it
 * taken for the kernel's. */
static bool follow_pointer(lw_run *run, lw_area *area, lw_term *address, uint64_t size)
{
    if (lw_is_steered(run) || lw_is_real_pointer(run, address))
        lw_space_settle(&run->space, area, address);
    else
        lw_space_move_home(&run->space, area, address);
    LW_SAVE(&run->trail, area->in_kernel);
    lw_answer answer = LW_NO;
    for (unsigned half = 0; half < 2 && answer == LW_NO; half++) {
        area->in_kernel = half;
        answer = lw_assume(run, lw_space_validity(&run->space, area, address, size),
                           LW_ASSUME_VALID_POINTER);
    }
    if (answer != LW_YES)
        return answer == LW_NO && lw_end_path(run, LW_END_FAULT, "an invalid address");
    LW_SAVE(&run->trail, area->live);
    area->live = true;
    run->at.effects |= area->in_kernel ? LW_EFFECT_PRIVILEGED : 0;
    return true;
}

static lw_lane *lane_in(lw_run *run, lw_area *area, lw_value address, uint64_t size)
{
    if (area->kind == LW_AREA_POINTEE) {
        bool valid =
            area->live || follow_pointer(run, area, lw_value_term(run->terms, address, 64), size);
        return valid ? lw_lane_for(run, area, address.part, NULL) : NULL;
    }
    if (address.part && address.part != area->base)
        return bounded_lane(run, area, address, size);
    if (area->kind == LW_AREA_STACK)
        return lw_lane_for(run, area, address.part, NULL);
    const lw_global *global =
        lw_library_global(run->library, area->region, (int64_t)address.constant);
    if (!global)
        lw_end_path(run, LW_END_OUT_OF_BOUNDS, NULL);
    return global ? lw_lane_for(run, area, address.part, global) : NULL;
}

/* A loop that works through a global keeps coming to bytes that its lane has not covered. */
static bool is_in_global_of(const lw_lane *lane, lw_value address)
{
    return lane && lane->global && !lane->index && lane->span.part == address.part &&
           address.part == lane->span.area->base && address.constant >= lane->global->offset &&
           address.constant < (uint64_t)lane->limit;
}

static lw_lane *find_lane(lw_run *run, lw_value *address, uint64_t size)
{
    if (is_in_global_of(run->latest_lane, *address))
        return run->latest_lane;
    if (address->part && address->part->op == LW_OP_SYMBOL &&
        address->part->symbol->kind == LW_SYMBOL_REGION)
        return lane_in(run, lw_space_area(&run->space, address->part), *address, size);
    lw_lane *lane = known_lane(run, address->part, lw_bytes_at(address->constant, size));
    if (lane)
        return lane;

    lw_term *whole = lw_value_term(run->terms, *address, 64), *chosen = whole;
    lw_term *base = lw_find_base(run, &chosen);
    if (!base)
        return NULL;
    if (chosen == whole)
        return lane_in(run, lw_space_area(&run->space, base), *address, size);
    *address = lw_pin(run, lw_value_of(chosen));
    return find_lane(run, address, size);
}

static lw_area *area_with_hash(const lw_run *run, uint64_t hash)
{
    lw_span *const *span = run->space.spans.items;
    while ((*span)->area->base->hash != hash)
        span++;
    return (*span)->area;
}

void lw_record_alias(lw_run *run, lw_area *a, lw_area *b)
{
    lw_space_alias(&run->space, a, b);
    lw_record(run, LW_EVENT_ALIAS, run->outcome->aliases.count, 0);
    LW_PUSH(run->outcome->aliases, {{a->base, b->base}});
}

/* Tries to move the witness out of trouble. */
static lw_answer mend(lw_run *run, lw_trouble trouble)
{
    if (run->following && trouble.kind != LW_TROUBLE_INVALID)
        return LW_NO;
    if (trouble.kind == LW_TROUBLE_INVALID) {
        lw_answer answer = run->following ? LW_NO : lw_insist(run, trouble.remedy);
        if (answer == LW_NO)
            lw_end_path(run, LW_END_FAULT, "an invalid address");
        return answer == LW_YES ? LW_YES : LW_NO_RESULT;
    }
    return lw_solve(run, lw_const(run->terms, 1, 1)) == LW_SATISFIABLE ? LW_YES : LW_NO;
}

/* Adds the bytes to the lane's span. Where the path forces them onto another object, that becomes
 * an alias, or if it is constant `*constants` is set to its area. */
static coverage cover(lw_run *run, lw_span *span, lw_interval bytes, bool writes,
                      lw_area **constants)
{
    for (;;) {
        lw_interval touched = span->touched, written = span->written;
        lw_trouble trouble = lw_space_cover(&run->space, span, bytes, writes);
        lw_answer mended =
            trouble.kind && (run->following || !run->replaying) ? mend(run, trouble) : LW_YES;
        if (mended == LW_NO_RESULT)
            return STOPPED;
        bool is_constant = mended == LW_NO && trouble.kind == LW_TROUBLE_CONSTANT;
        uint64_t region = lw_choose(run, is_constant ? trouble.region + 1 : 0);
        uint64_t other =
            lw_choose(run, mended == LW_NO && !is_constant ? trouble.other->base->hash : 0);
        if (!region && !other)
            return COVERED;

        span->touched = touched;
        span->written = written;
        if (region) {
            *constants = lw_space_area(
                &run->space, lw_region_address(run->terms, run->program, (uint32_t)region - 1, 0));
            return IN_CONSTANTS;
        }
        if (!lw_fix_distance(run, span->area, area_with_hash(run, other)))
            return STOPPED;
        lw_record_alias(run, span->area, area_with_hash(run, other));
    }
}

bool lw_aim(lw_run *run, lw_value address, uint64_t size, bool writes)
{
    lw_lane *lane = find_lane(run, &address, size);
    lw_interval bytes = lw_bytes_at(address.constant, size);
    while (lane && !lw_lane_covers(lane, bytes, writes)) {
        if (writes && lw_is_read_only(lane->global))
            return lw_end_path(run, LW_END_FAULT, "a write to a constant");
        if (lane->span.area->kind == LW_AREA_STACK && !lane->index && bytes.low < -LW_STACK_SIZE)
            return lw_end_path(run, LW_END_STACK_BUDGET, NULL);
        if (lane->span.area->kind == LW_AREA_POINTEE &&
            !lw_check_memory(run, address, size, writes))
            return false;
        lw_area *constants = NULL;
        coverage result = cover(run, &lane->span, bytes, writes, &constants);
        if (result == COVERED)
            break;
        lane = result == STOPPED ? NULL : bounded_lane(run, constants, address, size);
    }
    run->at.lane = run->latest_lane = lane;
    run->at.offset = bytes.low;
    return lane;
}

/* No valid pointer leads there, so nothing can collide with it. */
void lw_aim_low(lw_run *run, uint64_t address)
{
    run->at.lane =
        lw_lane_for(run, lw_space_area(&run->space, lw_const(run->terms, 1, 64)), NULL, NULL);
    run->at.offset = (int64_t)address;
    run->at.effects |= LW_EFFECT_PRIVILEGED;
}
