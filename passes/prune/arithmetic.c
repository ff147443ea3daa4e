/* The operations that have no effects.
 *
 * A number from which an address may be got back, such as its distance from another, *hides* it: it
 * keeps the address's targets, at any offset. */
#include "prune/job.h"

static pr_value numbers_of(pr_value value)
{
    return (pr_value){value.zeros, value.ones, NULL};
}

static pr_value narrowed(pr_value value, unsigned width)
{
    return (pr_value){value.zeros & lw_mask(width), value.ones & lw_mask(width), value.set};
}

/* How many bits are known, from the lowest. */
static unsigned known_length(pr_value value)
{
    return lw_trailing_zeros(~(value.zeros ^ value.ones));
}

/* The low `length` bits are those of `bits`, and carries only go up. A bit-field is added to in
 * place, above bits that may never have been written. */
static pr_value carried(uint64_t bits, unsigned length, pr_value a, pr_value b)
{
    if (!pr_has_number(a) || !pr_has_number(b))
        return (pr_value){0};
    return (pr_value){~bits | ~lw_mask(length), bits | ~lw_mask(length), NULL};
}

static pr_value sum_of(pr_value a, pr_value b)
{
    return carried(a.ones + b.ones, LW_MIN(known_length(a), known_length(b)), a, b);
}

static pr_value product_of(pr_value a, pr_value b)
{
    unsigned length = LW_MIN(known_length(a) + lw_trailing_zeros(b.ones),
                             known_length(b) + lw_trailing_zeros(a.ones));
    return carried(a.ones * b.ones, length, a, b);
}

static pr_value sign_extended(pr_value value, unsigned width)
{
    return (pr_value){lw_signed(value.zeros, width), lw_signed(value.ones, width), value.set};
}

/* An allocator is given no negative size, so it does not carve its own header. */
static bool only_rises(const pr_machine *machine, pr_value pointer)
{
    PR_EACH_TARGET (target, machine->is_in_allocator ? NULL : pointer.set)
        if (!pr_object_at(machine->job, target->object)->is_arena)
            return false;
    return true;
}

/* Pointers plus a 64-bit number times a scale. A tag of one bit is worth two targets. */
static pr_value advanced(const pr_machine *machine, pr_value pointer, pr_value number,
                         int64_t scale)
{
    pr_sets *sets = &machine->job->sets;
    if (!pointer.set || !pr_has_number(number))
        return (pr_value){0};
    uint64_t unknown = ~(number.zeros ^ number.ones), least = number.ones & ~unknown;
    int64_t distance = (int64_t)(least * scale);
    if (!unknown)
        return pr_moved(sets, pointer, distance, 0);
    if (lw_is_power_of_two(unknown))
        return pr_join(sets, pr_moved(sets, pointer, distance, 0),
                       pr_moved(sets, pointer, (int64_t)(number.ones * scale), 0));
    uint64_t step = UINT64_C(1) << LW_MIN(lw_trailing_zeros(unknown), 16);
    bool rises = distance >= 0 && ((int64_t)number.ones >= 0 || only_rises(machine, pointer));
    return (rises ? pr_raised : pr_moved)(sets, pointer, distance, step * scale);
}

static pr_value negated(pr_value number)
{
    return sum_of((pr_value){number.ones, number.zeros, NULL}, pr_number(1, 64));
}

/* A few bits hold no address, and a flag must not spread those of the word that it is cut from. */
static bool has_room_for_address(const pr_op *op, pr_value numbers)
{
    const int fewest_bits = 17;
    uint64_t unknown = numbers.zeros & numbers.ones & lw_mask(op->width ? op->width : 64);
    return __builtin_popcountll(unknown) >= fewest_bits;
}

static pr_value hiding(const pr_machine *machine, pr_value numbers, pr_value address)
{
    pr_sets *sets = &machine->job->sets;
    return address.set && has_room_for_address(machine->op, numbers)
               ? pr_join(sets, numbers, pr_moved(sets, address, 0, 1))
               : numbers;
}

/* Any number, and anywhere in what the operands point into. */
static pr_value mixture(const pr_machine *machine, uint64_t stride)
{
    pr_sets *sets = &machine->job->sets;
    pr_value result = pr_any_result(machine->op);
    for (unsigned i = 0; i < machine->op->count && has_room_for_address(machine->op, result); i++)
        pr_add(sets, &result, pr_moved(sets, pr_operand(machine, i), 0, stride));
    return result;
}

static pr_value add(const pr_machine *machine, pr_value a, pr_value b)
{
    pr_sets *sets = &machine->job->sets;
    if (a.set && b.set)
        return mixture(machine, 1);
    return pr_join(sets, sum_of(a, b),
                   a.set ? advanced(machine, a, b, 1) : advanced(machine, b, a, 1));
}

static pr_value difference_of(pr_value a, pr_value b)
{
    if (pr_is_same(a, pr_number(UINT64_MAX, 64)))
        return (pr_value){b.ones, b.zeros, NULL};
    return sum_of(a, negated(b));
}

static bool share_an_object(const pr_set *a, const pr_set *b)
{
    const pr_target *other = b->items, *end = b->items + b->count;
    PR_EACH_TARGET (target, a) {
        while (other < end && other->object < target->object)
            other++;
        if (other < end && other->object == target->object)
            return true;
    }
    return false;
}

/* A distance within one object hides nothing, since it leads only to where its start does. */
static pr_value ends_of_distance(const pr_machine *machine, pr_value a, pr_value b)
{
    pr_sets *sets = &machine->job->sets;
    pr_value ends = pr_moved(sets, pr_join(sets, a, b), 0, 1);
    if (ends.set->count == 1 && !pr_has_number(a))
        return (pr_value){0};
    bool is_far = (machine->state || machine->job->is_settled) && a.set &&
                  ends.set->items->object != PR_OUTSIDE && !share_an_object(a.set, b.set);
    return is_far ? pr_join(sets, ends, pr_pointer(sets, PR_FAR, 0)) : ends;
}

static pr_value subtract(const pr_machine *machine, pr_value a, pr_value b)
{
    pr_job *job = machine->job;
    int64_t distance;
    if (pr_find_distance(machine, a, b, &distance))
        return pr_number(distance, 64);
    pr_value result = difference_of(numbers_of(a), numbers_of(b));
    pr_add(&job->sets, &result, advanced(machine, a, negated(b), 1));
    if (!b.set)
        return result;
    pr_add(&job->sets, &result, difference_of(pr_bits_of(job, a, 64), pr_bits_of(job, b, 64)));
    return hiding(machine, result, ends_of_distance(machine, a, b));
}

static pr_value multiply(const pr_machine *machine, pr_value a, pr_value b)
{
    unsigned width = machine->op->width;
    pr_value product =
        product_of(pr_bits_of(machine->job, a, width), pr_bits_of(machine->job, b, width));
    return hiding(machine, product, pr_join(&machine->job->sets, a, b));
}

static pr_value bitwise(pr_opcode code, pr_value a, pr_value b)
{
    if (code == PR_AND)
        return (pr_value){a.zeros | b.zeros, a.ones & b.ones, NULL};
    if (code == PR_OR)
        return (pr_value){a.zeros & b.zeros, a.ones | b.ones, NULL};
    return (pr_value){(a.zeros & b.zeros) | (a.ones & b.ones),
                      (a.zeros & b.ones) | (a.ones & b.zeros), NULL};
}

/* Aligning and tagging leave a pointer a pointer. The bits that change must be known. */
static pr_value masked_target(const pr_machine *machine, pr_target target, pr_value mask)
{
    pr_job *job = machine->job;
    pr_opcode code = machine->op->code;
    pr_value pointer = {.set = pr_set_of(&job->sets, &target, 1)};
    pr_value bits = pr_bits_of(job, pointer, 64);
    uint64_t changing = code == PR_AND ? mask.zeros : mask.ones;
    if (changing >> 32)
        return hiding(machine, bitwise(code, bits, mask), pointer);
    if (changing & bits.zeros & bits.ones)
        return pr_raised(&job->sets, pointer, code == PR_OR ? 0 : -(int64_t)changing, 1);
    pr_value after = bitwise(code, bits, mask);
    after = (pr_value){after.zeros | ~changing, after.ones & changing, NULL};
    return advanced(machine, pr_raised(&job->sets, pointer, -(int64_t)(bits.ones & changing), 0),
                    after, 1);
}

static pr_value mask(const pr_machine *machine, pr_value a, pr_value b)
{
    pr_job *job = machine->job;
    unsigned width = machine->op->width;
    if (b.set && !a.set)
        return mask(machine, b, a);
    if (a.set && (b.set || width != 64))
        return hiding(
            machine,
            bitwise(machine->op->code, pr_bits_of(job, a, width), pr_bits_of(job, b, width)),
            pr_join(&job->sets, a, b));
    if (!a.set)
        return bitwise(machine->op->code, a, b);
    pr_gathering result = pr_start_gathering(&job->sets);
    pr_gather(&result, pr_has_number(a) ? bitwise(machine->op->code, a, b) : (pr_value){0});
    PR_EACH_TARGET (target, pr_has_number(b) ? a.set : NULL)
        pr_gather(&result, masked_target(machine, *target, b));
    return pr_gathered(&result);
}

static pr_value shift(const pr_machine *machine, pr_value a, pr_value distance)
{
    unsigned width = machine->op->width, by = distance.ones;
    if (a.set)
        return hiding(machine, shift(machine, pr_bits_of(machine->job, a, width), distance), a);
    if (pr_is_nothing(a) || pr_is_nothing(distance))
        return (pr_value){0};
    if (!pr_is_known(distance, width) || distance.ones >= width)
        return pr_any_number(width);
    if (machine->op->code == PR_SHIFT_LEFT)
        return (pr_value){a.zeros << by | lw_mask(by), a.ones << by, NULL};
    return (pr_value){a.zeros >> by | ~lw_mask(width - by), a.ones >> by, NULL};
}

static pr_value choose(const pr_machine *machine, pr_value condition, pr_value a, pr_value b)
{
    return pr_join(&machine->job->sets, condition.ones ? a : (pr_value){0},
                   condition.zeros ? b : (pr_value){0});
}

static bool is_all_streams(const pr_job *job, const pr_set *set)
{
    PR_EACH_TARGET (target, set)
        if (pr_object_at(job, target->object)->kind != PR_STREAM)
            return false;
    return true;
}

static pr_value resize(const pr_machine *machine, pr_value value)
{
    unsigned from = pr_operand_width(machine, 0), to = machine->op->width;
    if (to < from && (to < 32 || !is_all_streams(machine->job, value.set)))
        return hiding(machine, pr_bits_of(machine->job, value, from), value);
    if (pr_has_number(value))
        value.zeros |= ~lw_mask(from);
    return value;
}

static pr_value indexed(const pr_machine *machine, pr_value base, pr_value index, int64_t scale)
{
    if (!scale || pr_is_same(index, pr_number(0, 64)))
        return base;
    return pr_join(&machine->job->sets, sum_of(base, product_of(index, pr_number(scale, 64))),
                   advanced(machine, base, index, scale));
}

static pr_value indexed_by_choice(const pr_machine *machine, pr_value base, pr_value index,
                                  int64_t scale)
{
    const pr_choices *choices = machine->op->choices;
    pr_value result = {0};
    for (unsigned i = 0; i < choices->count; i++) {
        pr_value choice = pr_number(choices->items[i], 64);
        if (pr_compare(machine, LLVMIntEQ, index, choice, 64).ones)
            pr_add(&machine->job->sets, &result, indexed(machine, base, choice, scale));
    }
    return result;
}

/* C does not let an index lead out of its object, and most that hide addresses are only lengths.
 * But programs do move a pointer by its distance from another object. */
static bool leaves_object(const pr_op *op, pr_value index)
{
    if (LLVMIsAConstantPointerNull(LLVMGetOperand(op->origin, 0)))
        return true;
    PR_EACH_TARGET (target, index.set)
        if (target->object >= PR_FAR)
            return target->object == PR_FAR || op->is_relative;
    return false;
}

static pr_value element(const pr_machine *machine)
{
    const pr_op *op = machine->op;
    pr_sets *sets = &machine->job->sets;
    pr_value result = indexed(machine, pr_operand(machine, 0), pr_number(op->offset, 64), 1);
    for (unsigned i = 1; i < op->count; i++) {
        unsigned width = pr_operand_width(machine, i);
        pr_value index =
            sign_extended(pr_bits_of(machine->job, pr_operand(machine, i), width), width);
        if (i > 1 && index.zeros >> 63) /* it is into an array */
            index.ones &= INT64_MAX;
        result = (op->choices && i + 1 == op->count ? indexed_by_choice : indexed)(
            machine, result, index, op->scales[i]);
        if (leaves_object(op, pr_operand(machine, i)))
            pr_add(sets, &result, pr_moved(sets, pr_operand(machine, i), 0, 1));
    }
    return result;
}

static lw_term *term_of_operand(void *context, LLVMValueRef operand)
{
    const pr_machine *machine = context;
    uint64_t number;
    for (unsigned i = 0; i < machine->op->count; i++)
        if (LLVMGetOperand(machine->op->origin, i) == operand &&
            pr_known_operand(machine, i, &number))
            return lw_const(machine->job->terms, number, pr_operand_width(machine, i));
    return NULL;
}

/* What __builtin_constant_p() gives is for the optimiser to say, later. */
static bool is_decided_by_operands(const pr_op *op)
{
    const char *intrinsic = lw_ir_intrinsic(op->origin);
    return op->width && LLVMGetTypeKind(LLVMTypeOf(op->origin)) == LLVMIntegerTypeKind &&
           !(intrinsic && strcmp(intrinsic, "is.constant") == 0);
}

/* Floating point is left unknown, since its mode and its fusing are not ours to choose. */
static pr_value other(const pr_machine *machine)
{
    const pr_op *op = machine->op;
    bool is_known = is_decided_by_operands(op);
    for (unsigned i = 0; i < op->count; i++) {
        if (op->width && pr_is_nothing(pr_operand(machine, i)) && pr_operand_width(machine, i))
            return (pr_value){0};
        is_known &= pr_known_operand(machine, i, &(uint64_t){0});
    }
    lw_term *term = is_known ? lw_ir_scalar(machine->job->terms, machine->job->layout, op->origin,
                                            term_of_operand, (void *)machine)
                             : NULL;
    if (term && lw_is_const(term))
        return pr_number(term->value, op->width);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(op->origin);
    if (opcode > LLVMSDiv && opcode <= LLVMFRem)
        return pr_any_result(op);
    bool only_moves = LLVMIsAExtractValueInst(op->origin) || LLVMIsAInsertValueInst(op->origin) ||
                      LLVMIsASelectInst(op->origin) || LLVMIsAInsertElementInst(op->origin) ||
                      LLVMIsAExtractElementInst(op->origin) || LLVMIsAShuffleVectorInst(op->origin);
    return mixture(machine, !only_moves);
}

/* What has never been written may be anything. The summary cannot tell whether it always was. */
static pr_value freeze(const pr_machine *machine, pr_value value)
{
    bool is_written = value.set || (value.zeros | value.ones) == lw_mask(machine->op->width);
    return machine->state && is_written ? value : (pr_value){UINT64_MAX, UINT64_MAX, value.set};
}

static pr_value compute(const pr_machine *machine, pr_value a, pr_value b)
{
    const pr_op *op = machine->op;
    switch (op->code) {
    case PR_ADD:
        return op->width == 64 || !(a.set || b.set) ? add(machine, a, b) : mixture(machine, 1);
    case PR_SUBTRACT:
        return op->width == 64 || !(a.set || b.set) ? subtract(machine, a, b) : mixture(machine, 1);
    case PR_MULTIPLY:
        return multiply(machine, a, b);
    case PR_AND:
    case PR_OR:
    case PR_XOR:
        return mask(machine, a, b);
    case PR_SHIFT_LEFT:
    case PR_SHIFT_RIGHT:
        return shift(machine, a, b);
    case PR_COMPARE:
        return pr_compare(machine, op->predicate, a, b, pr_operand_width(machine, 0));
    case PR_EXTREME:
        return choose(machine, pr_compare(machine, op->predicate, a, b, op->width), a, b);
    case PR_SELECT:
        return choose(machine, a, b, pr_operand(machine, 2));
    case PR_RESIZE:
        return resize(machine, a);
    case PR_SIGN_EXTEND:
        return sign_extended(a, pr_operand_width(machine, 0));
    case PR_FREEZE:
        return freeze(machine, a);
    case PR_ELEMENT:
        return element(machine);
    default:
        return other(machine);
    }
}

pr_value pr_compute(const pr_machine *machine)
{
    const pr_op *op = machine->op;
    return narrowed(compute(machine, op->count ? pr_operand(machine, 0) : (pr_value){0},
                            op->count > 1 ? pr_operand(machine, 1) : (pr_value){0}),
                    op->width ? op->width : 64);
}
