/* What a function's accesses say about the structs that its pointers point at.
 *
 * A `void *` field holds pointers to many things, and the summary cannot tell when it holds which.
 * But a block that is used as a struct as soon as it is allocated stays one, and a pointer through
 * which a field of another struct has been reached is not to it. */
#include "prune/job.h"

#include "bridge/flow.h"
#include "bridge/values.h"
#include "support/search.h"

typedef struct access {
    pr_op *op;
    LLVMValueRef base;
    pr_usage usage; /* of the base */
} access;

typedef LW_VECTOR(access) access_list;

/* The tag of the bytes at an offset from a pointer that is used so; NULL unless they are a field.
 */
static const pr_tag *field_at(pr_job *job, const pr_usage *usage, int64_t offset)
{
    struct pr_tag_level level = *usage->tag->levels;
    offset += (int64_t)level.offset - usage->offset;
    level.offset = usage->period ? pr_residue(offset, usage->period) : offset;
    const pr_tag *field = (int64_t)level.offset >= 0 ? pr_tag_at(job, level) : NULL;
    return field && pr_is_of_field(field) && !field->levels[field->count - 1].offset ? field : NULL;
}

static int64_t start_of(const pr_usage *usage)
{
    return usage->offset - (int64_t)usage->tag->levels->offset;
}

/* Whether what is used so may also be used `otherwise`, at an offset. */
static bool are_compatible(pr_job *job, const pr_usage *usage, int64_t offset,
                           const pr_usage *otherwise)
{
    int64_t start = start_of(otherwise);
    return pr_may_alias(field_at(job, usage, offset + otherwise->offset), otherwise->tag) &&
           pr_may_alias(field_at(job, usage, offset + start), field_at(job, otherwise, start));
}

static bool may_be_used(pr_job *job, pr_target target, const pr_usage *usage)
{
    const pr_object *object = pr_object_at(job, target.object);
    int64_t offset = target.offset + usage->offset;
    if (object->kind == PR_FUNCTION ||
        (!target.stride && object->kind != PR_STREAM && (offset < 0 || offset >= object->size)))
        return false;
    if (!object->usage ||
        (target.stride && (!object->usage->period || target.stride % object->usage->period)))
        return true;
    return are_compatible(job, object->usage, target.offset, usage);
}

pr_value pr_narrowed(pr_job *job, pr_value pointer, const pr_usage *usage)
{
    uint64_t name = lw_hash_mix((uintptr_t)usage, pointer.set->id);
    uint64_t known = lw_map_get(&job->narrowed, name);
    if (!known) {
        pr_targets kept = {0};
        PR_EACH_TARGET (target, pointer.set)
            if (may_be_used(job, *target, usage))
                LW_PUSH(kept, *target);
        known = 1 + (uintptr_t)(kept.count ? pr_set_of(&job->sets, kept.items, kept.count) : NULL);
        *lw_map_at(&job->narrowed, name) = known;
        free(kept.items);
    }
    pointer.set = (pr_set *)(uintptr_t)(known - 1);
    return pointer;
}

void pr_pass_up(const pr_machine *caller, uint64_t callee, bool is_sole, pr_value result)
{
    PR_EACH_TARGET (target, result.set) {
        pr_object *object = pr_object_at(caller->job, target->object);
        if (object->maker != callee || target->offset || target->stride)
            continue;
        object->maker = is_sole ? caller->context : 0;
        object->usage = object->usage ? object->usage : caller->op->usage;
    }
}

/* When the optimiser merges two accesses, as of `list->first` and `node->next`, it keeps only their
 * scalar type, even if it parts them again. The other accesses from the pointer tell the field. */
static void restore_tag(pr_job *job, access *scalar, const access *first, const access *end)
{
    const pr_tag *found = scalar->op->tag;
    for (const access *other = first; other < end; other++) {
        const pr_tag *field = pr_is_of_field(other->usage.tag)
                                  ? field_at(job, &other->usage, scalar->usage.offset)
                                  : NULL;
        if (!field || !pr_may_alias(scalar->op->tag, field))
            continue;
        if (!pr_may_alias(found, field))
            return;
        found = !pr_is_of_field(found) || field->count < found->count ? field : found;
    }
    scalar->op->tag = found;
}

typedef struct typing {
    pr_job *job;
    const lw_map *numbers;
    access_list accesses; /* by base */
    access **first;       /* by register */
    lw_llvm_dominators *dominators;
} typing;

/* A struct without pointers may be a view of another, as `sockaddr` is. */
static const pr_usage *usage_in(const typing *types, const pr_function *function,
                                const pr_block *block, uint32_t operand)
{
    const access *first = operand < function->register_count ? types->first[operand] : NULL;
    const access *end = first ? types->accesses.items + types->accesses.count : NULL;
    for (const access *next = first; next != end && next->base == first->base; next++)
        if (pr_is_of_field(next->usage.tag) &&
            (next->op->size == 8 || next->usage.tag->has_pointers) &&
            lw_llvm_dominates(types->dominators, next->op->block->origin, block->origin))
            return lw_arena_copy(&types->job->arena, &next->usage, sizeof next->usage);
    return NULL;
}

static const pr_usage **usages_in(const typing *types, const pr_function *function,
                                  const pr_block *block, const uint32_t *operands, unsigned count)
{
    const pr_usage **usages = LW_ARENA_NEW(&types->job->arena, const pr_usage *, count);
    for (unsigned i = 0; i < count; i++)
        usages[i] = usage_in(types, function, block, operands[i]);
    return usages;
}

/* The call or the alloca that an access is into, and the size of its elements if it is an array. */
static LLVMValueRef block_of(const pr_job *job, LLVMValueRef base, pr_usage *usage)
{
    if (!LLVMIsAGetElementPtrInst(base) || LLVMIsAConstant(LLVMGetOperand(base, 1)) ||
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(base)) != LLVMStructTypeKind)
        return base;
    usage->period = LLVMABISizeOfType(job->layout, LLVMGetGEPSourceElementType(base));
    usage->offset = (int64_t)usage->tag->levels->offset;
    return LLVMGetOperand(base, 0);
}

static bool has_constant_size(const pr_op *allocation)
{
    for (unsigned i = 0; i < allocation->count; i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(allocation->origin, i))) ==
                LLVMIntegerTypeKind &&
            !LLVMIsAConstant(LLVMGetOperand(allocation->origin, i)))
            return false;
    return true;
}

static bool is_around(pr_job *job, const pr_usage *outer, const pr_usage *inner)
{
    const pr_tag *field = field_at(job, outer, inner->offset);
    return field && field->count > inner->tag->count;
}

static void find_own_usage(const typing *types, pr_op *allocation)
{
    const pr_usage *found = NULL;
    LW_EACH (next, types->accesses) {
        pr_usage usage = next->usage;
        if (!pr_is_of_field(usage.tag) ||
            block_of(types->job, next->base, &usage) != allocation->origin ||
            (!usage.period && !has_constant_size(allocation)))
            continue;
        if (found && !are_compatible(types->job, found, 0, &usage))
            return;
        if (!found || is_around(types->job, &usage, found))
            found = lw_arena_copy(&types->job->arena, &usage, sizeof usage);
    }
    allocation->usage = found;
}

static int compare_bases(const void *first, const void *second)
{
    const access *a = first, *b = second;
    return a->base != b->base ? LW_COMPARE((uintptr_t)a->base, (uintptr_t)b->base)
                              : LW_COMPARE(a->op, b->op);
}

static void find_accesses(typing *types, pr_function *function)
{
    for (pr_op *op = function->ops; op < function->ops + function->op_count; op++) {
        access next = {op, .usage = {.tag = op->tag}};
        if (!op->tag)
            continue;
        next.base = lw_llvm_pointer_base(types->job->module,
                                         LLVMGetOperand(op->origin, op->code == PR_STORE),
                                         &next.usage.offset);
        LW_PUSH(types->accesses, next);
    }
    LW_SORT(types->accesses, compare_bases);
    access *items = types->accesses.items;
    for (size_t start = 0, end = 0; start < types->accesses.count; start = end) {
        while (end < types->accesses.count && items[end].base == items[start].base)
            end++;
        uint64_t number = lw_map_get(types->numbers, (uintptr_t)items[start].base) - 1;
        if (number < function->register_count)
            types->first[number] = &items[start];
        for (size_t i = start; i < end; i++)
            if (!pr_is_of_field(items[i].op->tag))
                restore_tag(types->job, &items[i], items + start, items + end);
    }
}

void pr_find_types(pr_job *job, pr_function *function, const lw_map *numbers)
{
    typing types = {job, numbers, .first = LW_NEW(access *, function->register_count),
                    lw_llvm_dominators_new(function->origin)};
    find_accesses(&types, function);
    for (pr_op *op = function->ops; op < function->ops + function->op_count; op++) {
        const pr_block *block = op->block;
        op->usages = usages_in(&types, function, block, op->operands, op->count);
        if ((op->code == PR_CALL || op->code == PR_ALLOCATE) && op->is_pointer)
            find_own_usage(&types, op);
        for (unsigned i = 0; op->code >= PR_ANY_WAY && i < block->edge_count; i++)
            block->edges[i].usages = usages_in(&types, function, block, block->edges[i].sources,
                                               block->edges[i].to->phi_count);
    }
    lw_llvm_dominators_free(types.dominators);
    free((void *)types.first);
    free(types.accesses.items);
}
