/* Arithmetic and comparison on addresses. We know an object's size and alignment but not where it
 * is, so an answer must hold wherever it is. */
#include "specialize/job.h"

static bool is_within(const pe_job *job, pe_value address, uint64_t beyond)
{
    const pe_object *object = pe_object_at(job, address.object);
    return address.bits < object->size + beyond || !address.bits;
}

static bool is_not_null(const pe_job *job, pe_value address)
{
    const pe_object *object = pe_object_at(job, address.object);
    if (object->kind == PE_PARAMETER)
        return object->initial && is_within(job, address, 1);
    bool is_weak = object->kind == PE_FOREIGN && LLVMIsAGlobalValue(object->origin) &&
                   LLVMGetLinkage(object->origin) == LLVMExternalWeakLinkage;
    return !is_weak && is_within(job, address, 1);
}

static bool is_alive(const pe_object *object)
{
    return object->contents && !object->contents->is_freed;
}

/* What was allocated after entry is apart from anything that the caller could name. */
static bool are_apart(const pe_job *job, pe_value a, pe_value b)
{
    const pe_object *first = pe_object_at(job, a.object), *second = pe_object_at(job, b.object);
    if (!is_within(job, a, 0) || !is_within(job, b, 0))
        return false;
    if (first->kind == PE_PARAMETER || second->kind == PE_PARAMETER)
        return false;
    if (first->kind >= PE_LOCAL || second->kind >= PE_LOCAL)
        return (first->kind < PE_LOCAL || (is_alive(first) && first->size)) &&
               (second->kind < PE_LOCAL || (is_alive(second) && second->size));
    return first->is_distinct && second->is_distinct;
}

static bool compare_equal(const pe_job *job, pe_value a, pe_value b, pe_value *result)
{
    *result = pe_number(a.object == b.object && a.bits == b.bits);
    if (a.object == b.object)
        return true;
    if (a.object && b.object)
        return are_apart(job, a, b);
    /* Null, and MAP_FAILED. */
    uint64_t number = a.object ? b.bits : a.bits;
    return (!number || number == UINT64_MAX) && is_not_null(job, a.object ? a : b);
}

/* No object wraps around the end of memory, but we do not know how large a parameter's is. */
static bool compare_less(const pe_job *job, pe_value a, pe_value b, pe_value *result)
{
    *result = pe_number(a.bits < b.bits);
    const pe_object *object = pe_object_at(job, a.object);
    return a.object == b.object && is_within(job, a, 1) && is_within(job, b, 1) &&
           (object->kind != PE_PARAMETER || object->initial);
}

/* The low bits of an address are those of its offset, as far as the object is aligned. */
static bool mask_bits(const pe_job *job, lw_op op, pe_value address, uint64_t mask,
                      pe_value *result)
{
    uint64_t low = pe_object_at(job, address.object)->alignment - 1;
    if (op != LW_OP_AND) {
        *result =
            pe_address(address.object, op == LW_OP_OR ? address.bits | mask : address.bits ^ mask);
        return !(mask & ~low);
    }
    *result = pe_address(mask & ~low ? address.object : 0, address.bits & mask);
    return !(mask & ~low) || (mask | low) == UINT64_MAX;
}

static bool compute_on_address(const pe_job *job, lw_operation operation, pe_value a, pe_value b,
                               pe_value *result)
{
    switch (operation.op) {
    case LW_OP_ADD:
        *result = pe_address(a.object | b.object, a.bits + b.bits);
        return !a.object || !b.object;
    case LW_OP_EQ:
        return compare_equal(job, a, b, result);
    case LW_OP_ULT:
        return compare_less(job, a, b, result);
    case LW_OP_AND:
    case LW_OP_OR:
    case LW_OP_XOR:
        if (a.object && b.object)
            return false;
        return mask_bits(job, operation.op, a.object ? a : b, a.object ? b.bits : a.bits, result);
    case LW_OP_UREM:
        return !b.object && lw_is_power_of_two(b.bits) &&
               mask_bits(job, LW_OP_AND, a, b.bits - 1, result);
    default:
        return false;
    }
}

bool pe_compute(const pe_job *job, lw_operation operation, const pe_value operands[3],
                pe_value *result)
{
    pe_value a = operands[0], b = operands[1], c = operands[2];
    if (!(a.tag | b.tag | c.tag)) {
        *result = pe_number(lw_op_compute(operation, a.bits, b.bits, c.bits));
        return true;
    }
    if (operation.op == LW_OP_ITE) {
        *result = a.bits ? b : c;
        return true;
    }
    return !pe_is_handle(job, a) && !pe_is_handle(job, b) &&
           compute_on_address(job, operation, a, b, result);
}
