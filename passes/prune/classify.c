/* Which of our operations each of LLVM's instructions is. */
#include "prune/job.h"

#include "bridge/rewrite.h"
#include "bridge/values.h"
#include "ir/value.h"

/* The optimiser makes `left ? &node->left : &node->right` a choice of offsets, which as bits would
 * stand for other fields too. */
static bool find_choices(LLVMValueRef index, unsigned depth, pr_choices *choices)
{
    if (LLVMIsAConstantInt(index)) {
        unsigned at = 0;
        while (at < choices->count && choices->items[at] != LLVMConstIntGetSExtValue(index))
            at++;
        if (at == choices->count && at < LW_COUNT(choices->items))
            choices->items[choices->count++] = LLVMConstIntGetSExtValue(index);
        return at < LW_COUNT(choices->items);
    }
    bool are_few = depth && (LLVMIsAPHINode(index) || LLVMIsASelectInst(index));
    for (int i = LLVMIsASelectInst(index) != NULL; are_few && i < LLVMGetNumOperands(index); i++)
        are_few = find_choices(LLVMGetOperand(index, i), depth - 1, choices);
    return are_few;
}

/* A self-relative pointer is added to the place that it is kept in. */
static bool is_relative(const pr_job *job, LLVMValueRef element)
{
    LLVMValueRef start = LLVMGetOperand(element, 0), index = LLVMGetOperand(element, 1);
    while (LLVMIsACastInst(index))
        index = LLVMGetOperand(index, 0);
    return LLVMIsALoadInst(index) &&
           lw_llvm_pointer_base(job->module, LLVMGetOperand(index, 0), &(int64_t){0}) ==
               lw_llvm_pointer_base(job->module, start, &(int64_t){0});
}

static void classify_element(pr_job *job, pr_op *op)
{
    const unsigned deepest = 3;
    pr_choices choices = {0};
    if (find_choices(LLVMGetOperand(op->origin, op->count - 1), deepest, &choices) &&
        choices.count > 1)
        op->choices = lw_arena_copy(&job->arena, &choices, sizeof choices);
    op->code = PR_ELEMENT;
    op->is_relative = op->count == 2 && is_relative(job, op->origin);
    op->scales = LW_ARENA_NEW(&job->arena, int64_t, op->count);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(op->origin);
    for (unsigned i = 1; i < op->count; i++) {
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            uint64_t field = LLVMConstIntGetZExtValue(LLVMGetOperand(op->origin, i));
            op->offset += (int64_t)lw_ir_field_offset(job->layout, type, field);
            type = lw_ir_field_type(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            op->scales[i] = (int64_t)LLVMABISizeOfType(job->layout, type);
        }
    }
}

static void classify_access(pr_job *job, pr_op *op, pr_opcode code, LLVMValueRef value)
{
    op->code = code;
    op->size = LLVMStoreSizeOfType(job->layout, LLVMTypeOf(value));
    op->tag = pr_tag_of(job, op->origin);
}

static bool are_scalars(pr_job *job, const pr_op *op, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!pr_width_of(job, LLVMGetOperand(op->origin, i)))
            return false;
    return op->width;
}

static void classify_call(pr_job *job, pr_op *op)
{
    static const struct {
        const char *name;
        LLVMIntPredicate predicate;
    } extremes[] = {
        {"umin", LLVMIntULT}, {"umax", LLVMIntUGT}, {"smin", LLVMIntSLT}, {"smax", LLVMIntSGT}};
    const char *intrinsic = lw_ir_intrinsic(op->origin);
    LLVMValueRef callee = LLVMGetCalledValue(op->origin);
    if (LLVMIsAInlineAsm(callee))
        op->code = PR_FOREIGN;
    else if (!intrinsic || pr_function_of(job, callee)->model)
        op->code = PR_CALL;
    else
        op->code = lw_llvm_may_access_memory(op->origin) ? PR_FOREIGN : PR_OTHER;
    for (size_t i = 0; intrinsic && op->width && i < LW_COUNT(extremes); i++)
        if (strcmp(intrinsic, extremes[i].name) == 0) {
            op->code = PR_EXTREME;
            op->predicate = extremes[i].predicate;
        }
    for (unsigned i = 0; i + 1 < op->count; i++)
        op->copies |= lw_llvm_by_value_type(op->origin, i, &(uint64_t){0}) != NULL;
    if (op->code != PR_CALL)
        op->count--;
}

static pr_opcode scalar_opcode(LLVMOpcode opcode)
{
    static const struct {
        LLVMOpcode theirs;
        pr_opcode ours;
    } table[] = {
        {LLVMAdd, PR_ADD},         {LLVMSub, PR_SUBTRACT},
        {LLVMMul, PR_MULTIPLY},    {LLVMAnd, PR_AND},
        {LLVMOr, PR_OR},           {LLVMXor, PR_XOR},
        {LLVMShl, PR_SHIFT_LEFT},  {LLVMLShr, PR_SHIFT_RIGHT},
        {LLVMICmp, PR_COMPARE},    {LLVMSelect, PR_SELECT},
        {LLVMTrunc, PR_RESIZE},    {LLVMZExt, PR_RESIZE},
        {LLVMPtrToInt, PR_RESIZE}, {LLVMIntToPtr, PR_RESIZE},
        {LLVMBitCast, PR_RESIZE},  {LLVMSExt, PR_SIGN_EXTEND},
        {LLVMFreeze, PR_FREEZE},   {LLVMGetElementPtr, PR_ELEMENT},
    };
    for (size_t i = 0; i < LW_COUNT(table); i++)
        if (table[i].theirs == opcode)
            return table[i].ours;
    return PR_OTHER;
}

static void classify_pure(pr_job *job, pr_op *op, LLVMOpcode opcode)
{
    op->code = are_scalars(job, op, op->count) ? scalar_opcode(opcode) : PR_OTHER;
    if (op->code == PR_COMPARE)
        op->predicate = LLVMGetICmpPredicate(op->origin);
    if (op->code == PR_ELEMENT)
        classify_element(job, op);
}

void pr_classify(pr_job *job, pr_op *op)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(op->origin);
    switch (opcode) {
    case LLVMLoad:
        classify_access(job, op, PR_LOAD, op->origin);
        break;
    case LLVMStore:
        classify_access(job, op, PR_STORE, LLVMGetOperand(op->origin, 0));
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        classify_access(job, op, PR_UPDATE, LLVMGetOperand(op->origin, 1));
        break;
    case LLVMAlloca:
        op->code = PR_ALLOCATE;
        break;
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr:
        classify_call(job, op);
        break;
    case LLVMLandingPad:
    case LLVMVAArg:
        op->code = PR_FOREIGN;
        break;
    case LLVMBr:
        op->code = op->count ? PR_BRANCH : PR_ANY_WAY;
        break;
    case LLVMSwitch:
        op->code = pr_width_of(job, LLVMGetOperand(op->origin, 0)) ? PR_SWITCH : PR_ANY_WAY;
        break;
    case LLVMRet:
        op->code = PR_RETURN;
        break;
    default:
        if (LLVMIsATerminatorInst(op->origin))
            op->code = PR_ANY_WAY;
        else
            classify_pure(job, op, opcode);
    }
}
