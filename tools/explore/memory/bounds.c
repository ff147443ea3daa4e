/* The precondition that an access with an unknown index stays inside its object. */
#include "explore/memory/object.h"

static int64_t divide_down(__int128_t a, int64_t b)
{
    return (int64_t)(a / b - (a % b && (a < 0) != (b < 0)));
}

/* With one index, the condition is about the index itself: `i < 256`. */
static lw_term *stays_inside(lw_run *run, lw_term *offset, uint64_t size, lw_interval object)
{
    int64_t first = object.low, last = object.high - (int64_t)size;
    lw_linear sum = lw_linear_of(offset);
    if (sum.count == 1 && first <= last) {
        int64_t factor = (int64_t)sum.summands[0].coefficient;
        __int128_t constant = (int64_t)sum.constant;
        __int128_t ends[] = {first - constant, last - constant};
        offset = sum.summands[0].atom;
        first = -divide_down(-ends[factor < 0], factor);
        last = divide_down(ends[factor > 0], factor);
    }
    if (first > last)
        return lw_const(run->terms, 0, 1);
    return lw_within(run->terms, offset, (uint64_t)first, (uint64_t)last);
}

bool lw_find_bounds(lw_run *run, const lw_area *area, lw_value address, uint64_t size,
                    lw_bounds *bounds)
{
    lw_term *offset =
        lw_sub(run->terms, lw_unfold(run, lw_value_term(run->terms, address, 64)), area->base);
    lw_interval reach = lw_reach_of(run, offset, size);
    *bounds = lw_guess_object(run, area, address.part, offset, size);

    lw_answer answer = LW_YES;
    if (!lw_interval_holds(bounds->bytes, reach))
        answer =
            lw_assume(run, stays_inside(run, offset, size, bounds->bytes), LW_ASSUME_IN_BOUNDS);
    if (answer == LW_NO) {
        int64_t actual = (int64_t)lw_choose(run, lw_path_value(run->space.path, offset));
        *bounds = lw_object_at(run, area, actual);
        /* A real access is no fault of the code, but may be to a variable that we know nothing of.
         */
        if (run->state && run->following && area->kind == LW_AREA_STACK &&
            !lw_interval_holds(bounds->bytes, lw_bytes_at((uint64_t)actual, size)))
            bounds->bytes = (lw_interval){-LW_STACK_SIZE, LW_ARGUMENT_BYTES};
        answer =
            lw_assume(run, stays_inside(run, offset, size, bounds->bytes), LW_ASSUME_IN_BOUNDS);
    }
    if (answer == LW_NO)
        return lw_end_path(run, LW_END_OUT_OF_BOUNDS, NULL);
    bounds->bytes =
        (lw_interval){LW_MAX(bounds->bytes.low, reach.low), LW_MIN(bounds->bytes.high, reach.high)};
    return answer == LW_YES;
}
