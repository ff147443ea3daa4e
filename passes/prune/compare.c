/* Comparisons. The result is one bit, which may be zero, one, both or neither. */
#include "prune/job.h"

enum {
    ADDRESS_WIDTH = 57,
    LOWEST_ADDRESS = 4096,
};

static pr_value verdict(bool may_hold, bool may_fail)
{
    return (pr_value){may_fail, may_hold, NULL};
}

static pr_value bits_of_target(const pr_job *job, pr_target target)
{
    const pr_object *object = pr_object_at(job, target.object);
    if (object->kind == PR_STREAM && !object->alignment)
        return (pr_value){UINT64_MAX, INT32_MAX, NULL};
    if (target.object == PR_OUTSIDE)
        return pr_any_number(64);
    uint64_t known = lw_mask(lw_trailing_zeros(LW_MAX(object->alignment, 1) | target.stride));
    return (pr_value){~(target.offset & known),
                      lw_mask(ADDRESS_WIDTH) & (target.offset | (int64_t)~known), NULL};
}

pr_value pr_bits_of(const pr_job *job, pr_value value, unsigned width)
{
    pr_value bits = {value.zeros, value.ones, NULL};
    PR_EACH_TARGET (target, value.set) {
        bits.zeros |= bits_of_target(job, *target).zeros & lw_mask(width);
        bits.ones |= bits_of_target(job, *target).ones & lw_mask(width);
    }
    return bits;
}

static uint64_t bits_that_may_agree(pr_value a, pr_value b)
{
    return (a.zeros & b.zeros) | (a.ones & b.ones);
}

static pr_value numbers_equal(pr_value a, pr_value b, unsigned width)
{
    return verdict(bits_that_may_agree(a, b) == lw_mask(width),
                   (a.zeros & b.ones) | (a.ones & b.zeros));
}

/* The first bit that differs decides. */
static bool may_be_below(pr_value a, pr_value b, unsigned width)
{
    unsigned last = lw_bit_length(~bits_that_may_agree(a, b) & lw_mask(width));
    return a.zeros & b.ones & ~lw_mask(last ? last - 1 : 0);
}

static pr_value with_sign_flipped(pr_value value, unsigned width)
{
    uint64_t flipped = (value.zeros ^ value.ones) & lw_sign_bit(width);
    return (pr_value){value.zeros ^ flipped, value.ones ^ flipped, NULL};
}

static pr_value pointer_equals_number(const pr_job *job, pr_value pointer, pr_value number,
                                      unsigned width)
{
    if (!pointer.set || !pr_has_number(number))
        return (pr_value){0};
    pr_value bits = pr_bits_of(job, (pr_value){.set = pointer.set}, width);
    bool is_descriptor = bits.ones <= INT32_MAX;
    return verdict(numbers_equal(bits, number, width).ones &&
                       (is_descriptor || number.ones >= LOWEST_ADDRESS),
                   true);
}

typedef struct traits {
    bool is_outside, is_carved, is_arena, is_stream;
    bool is_mergeable; /* with an equal constant, as string literals are */
} traits;

static traits traits_of(const pr_job *job, const pr_set *set)
{
    traits found = {0};
    PR_EACH_TARGET (target, set) {
        const pr_object *object = pr_object_at(job, target->object);
        found.is_outside |= target->object == PR_OUTSIDE;
        found.is_carved |= object->is_carved;
        found.is_arena |= object->is_arena;
        found.is_stream |= object->kind == PR_STREAM;
        found.is_mergeable |= object->kind == PR_CONSTANT &&
                              LLVMGetUnnamedAddress(object->origin) == LLVMGlobalUnnamedAddr;
    }
    return found;
}

static bool may_meet(const pr_job *job, const pr_set *a, const pr_set *b)
{
    const pr_target *first = b->items, *end = b->items + b->count;
    PR_EACH_TARGET (target, a) {
        while (first < end && first->object < target->object)
            first++;
        for (const pr_target *other = first; other < end && other->object == target->object;
             other++)
            if (target->stride || other->stride || target->offset == other->offset)
                return true;
    }
    traits left = traits_of(job, a), right = traits_of(job, b);
    return left.is_outside || right.is_outside || (left.is_carved && right.is_arena) ||
           (left.is_arena && right.is_carved) || (left.is_stream && right.is_stream) ||
           (left.is_mergeable && right.is_mergeable);
}

static pr_value equals(const pr_machine *machine, pr_value a, pr_value b, unsigned width)
{
    pr_job *job = machine->job;
    pr_value result = numbers_equal(a, b, width);
    if (!a.set && !b.set)
        return result;
    pr_add(&job->sets, &result, pointer_equals_number(job, a, b, width));
    pr_add(&job->sets, &result, pointer_equals_number(job, b, a, width));
    if (a.set && b.set)
        pr_add(
            &job->sets, &result,
            verdict(may_meet(job, a.set, b.set), a.set != b.set || !pr_only_target(a) ||
                                                     !pr_is_single(machine, a.set->items->object)));
    return result;
}

bool pr_find_distance(const pr_machine *machine, pr_value a, pr_value b, int64_t *distance)
{
    const pr_target *left = pr_only_target(a), *right = pr_only_target(b);
    if (!left || !right || pr_has_number(a) || pr_has_number(b) || left->object != right->object ||
        !pr_is_single(machine, left->object))
        return false;
    *distance = left->offset - right->offset;
    return true;
}

/* A bit-field is compared in place, above bits that may never have been written. */
static pr_value with_gaps_filled(pr_value bits, unsigned width)
{
    uint64_t gaps = pr_has_number(bits) ? ~(bits.zeros | bits.ones) & lw_mask(width) : 0;
    return (pr_value){bits.zeros | gaps, bits.ones | gaps, NULL};
}

static pr_value is_below(const pr_machine *machine, pr_value a, pr_value b, unsigned width,
                         bool is_signed)
{
    int64_t distance;
    if (pr_find_distance(machine, a, b, &distance))
        return verdict(distance < 0, distance >= 0);
    a = with_gaps_filled(pr_bits_of(machine->job, a, width), width);
    b = with_gaps_filled(pr_bits_of(machine->job, b, width), width);
    if (is_signed) {
        a = with_sign_flipped(a, width);
        b = with_sign_flipped(b, width);
    }
    return verdict(may_be_below(a, b, width),
                   may_be_below(b, a, width) || numbers_equal(a, b, width).ones);
}

pr_value pr_compare(const pr_machine *machine, LLVMIntPredicate predicate, pr_value a, pr_value b,
                    unsigned width)
{
    bool is_signed = predicate >= LLVMIntSGT;
    if (is_signed)
        predicate -= LLVMIntSGT - LLVMIntUGT;
    bool is_swapped = predicate == LLVMIntUGT || predicate == LLVMIntULE;
    bool is_negated = predicate == LLVMIntNE || predicate == LLVMIntUGE || predicate == LLVMIntULE;
    pr_value result = predicate <= LLVMIntNE ? equals(machine, a, b, width)
                      : is_swapped           ? is_below(machine, b, a, width, is_signed)
                                             : is_below(machine, a, b, width, is_signed);
    return is_negated ? verdict(result.zeros, result.ones) : result;
}
