/* C's aliasing rules, read from the front end's `!tbaa` as the optimiser reads them. */
#include "prune/job.h"

enum {
    DEEPEST_TYPE = 64,
    CHAR_LEVELS = 2, /* it, and the root */
};

static bool is_number(LLVMValueRef operand)
{
    return operand && LLVMIsAConstantInt(operand);
}

/* A type is a name, and then each field's type and offset. A scalar's one field is its parent. */
static bool enter_field(struct pr_tag_level *level)
{
    unsigned count = LLVMGetMDNodeNumOperands(level->type);
    LLVMValueRef *operands = LW_NEW(LLVMValueRef, count + 1);
    LLVMGetMDNodeOperands(level->type, operands);
    struct pr_tag_level inner = {0};
    for (unsigned i = 1; i + 1 < count && is_number(operands[i + 1]); i += 2)
        if (operands[i] && LLVMConstIntGetZExtValue(operands[i + 1]) <= level->offset)
            inner =
                (struct pr_tag_level){LLVMIsAMDNode(operands[i]),
                                      level->offset - LLVMConstIntGetZExtValue(operands[i + 1])};
    free((void *)operands);
    *level = inner;
    return inner.type;
}

static bool has_pointers(LLVMValueRef type, unsigned depth)
{
    unsigned count = LLVMGetMDNodeNumOperands(type), length = 0;
    LLVMValueRef *operands = LW_NEW(LLVMValueRef, count + 1);
    LLVMGetMDNodeOperands(type, operands);
    const char *name = *operands ? LLVMGetMDString(*operands, &length) : NULL;
    bool has = length == strlen("any pointer") && memcmp(name, "any pointer", length) == 0;
    for (unsigned i = 1; i < count && depth < DEEPEST_TYPE && !has; i += 2)
        has = operands[i] && LLVMIsAMDNode(operands[i]) && has_pointers(operands[i], depth + 1);
    free((void *)operands);
    return has;
}

const pr_tag *pr_tag_at(pr_job *job, struct pr_tag_level level)
{
    uint64_t name = lw_hash_mix((uintptr_t)level.type, level.offset);
    if (lw_map_get(&job->tags, name))
        return lw_map_get_pointer(&job->tags, name);
    struct pr_tag_level levels[DEEPEST_TYPE];
    unsigned count = 0;
    do
        levels[count++] = level;
    while (count < DEEPEST_TYPE && enter_field(&level));
    if (count <= CHAR_LEVELS || count == DEEPEST_TYPE)
        return NULL;
    pr_tag *tag = lw_arena_allocate(&job->arena, sizeof *tag + count * sizeof *levels);
    tag->has_pointers = has_pointers(levels->type, 0);
    tag->count = count;
    memcpy(tag->levels, levels, count * sizeof *levels);
    lw_map_put_pointer(&job->tags, name, tag);
    return tag;
}

const pr_tag *pr_tag_of(pr_job *job, LLVMValueRef access)
{
    LLVMContextRef context = LLVMGetModuleContext(job->module);
    LLVMValueRef node =
        LLVMGetMetadata(access, LLVMGetMDKindIDInContext(context, "tbaa", strlen("tbaa")));
    LLVMValueRef operands[3];
    if (!node || LLVMGetMDNodeNumOperands(node) != LW_COUNT(operands))
        return NULL;
    LLVMGetMDNodeOperands(node, operands);
    if (!operands[0] || !LLVMIsAMDNode(operands[0]) || !is_number(operands[2]))
        return NULL;
    return pr_tag_at(job,
                     (struct pr_tag_level){operands[0], LLVMConstIntGetZExtValue(operands[2])});
}

static bool is_part_of(const pr_tag *part, const pr_tag *whole)
{
    if (part->count > whole->count)
        return false;
    const struct pr_tag_level *level = &whole->levels[whole->count - part->count];
    return level->type == part->levels->type && level->offset == part->levels->offset;
}

bool pr_may_alias(const pr_tag *a, const pr_tag *b)
{
    return !a || !b || a == b || is_part_of(a, b) || is_part_of(b, a) ||
           a->levels[a->count - 1].type != b->levels[b->count - 1].type;
}

bool pr_is_of_field(const pr_tag *tag)
{
    return tag && tag->count > CHAR_LEVELS + 1;
}
