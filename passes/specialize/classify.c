/* Chooses the operation that stands for an instruction. */
#include "specialize/model.h"

#include "bridge/values.h"
#include "ir/marks.h"
#include "ir/recorded.h"

pe_register *pe_constant_register(pe_job *job, LLVMValueRef constant)
{
    pe_register *found = lw_map_get_pointer(&job->constants, (uintptr_t)constant);
    if (found)
        return found;
    found = LW_ARENA_NEW(&job->arena, pe_register, 1);
    *found = (pe_register){.value = pe_constant(job, constant), .type = LLVMTypeOf(constant)};
    lw_map_put_pointer(&job->constants, (uintptr_t)constant, found);
    return found;
}

static unsigned width_of(const pe_job *job, const pe_register *value)
{
    return value ? lw_ir_scalar_width(job->layout, value->type) : 0;
}

static bool is_float(const pe_register *value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(value->type);
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool classify_binary(pe_op *op, LLVMOpcode opcode, unsigned width)
{
    static const struct {
        LLVMOpcode opcode;
        pe_opcode code;
        lw_op meaning;
    } binaries[] = {
        {LLVMAdd, PE_ADD, LW_OP_ADD},      {LLVMSub, PE_SUB, LW_OP_ADD},
        {LLVMMul, PE_MUL, LW_OP_MUL},      {LLVMAnd, PE_AND, LW_OP_AND},
        {LLVMOr, PE_OR, LW_OP_OR},         {LLVMXor, PE_XOR, LW_OP_XOR},
        {LLVMShl, PE_SHL, LW_OP_SHL},      {LLVMLShr, PE_LSHR, LW_OP_LSHR},
        {LLVMAShr, PE_ASHR, LW_OP_ASHR},   {LLVMUDiv, PE_DIVIDE, LW_OP_UDIV},
        {LLVMURem, PE_DIVIDE, LW_OP_UREM}, {LLVMSDiv, PE_DIVIDE, LW_OP_SDIV},
        {LLVMSRem, PE_DIVIDE, LW_OP_SREM}, {LLVMFAdd, PE_FLOAT, LW_OP_FADD},
        {LLVMFSub, PE_FLOAT, LW_OP_FSUB},  {LLVMFMul, PE_FLOAT, LW_OP_FMUL},
        {LLVMFDiv, PE_FLOAT, LW_OP_FDIV},
    };
    for (size_t i = 0; i < LW_COUNT(binaries); i++) {
        if (binaries[i].opcode != opcode || (binaries[i].code == PE_FLOAT && !is_float(op->a)))
            continue;
        op->code = binaries[i].code;
        op->size = width > 32 ? 63 : 31;
        op->operation = (lw_operation){binaries[i].meaning, width, width, 0};
        return true;
    }
    return false;
}

static void classify_comparison(pe_op *op)
{
    static const struct {
        pe_opcode code;
        bool is_swapped;
    } predicates[] = {
        [LLVMIntEQ] = {PE_EQ, false},   [LLVMIntNE] = {PE_NE, false},
        [LLVMIntULT] = {PE_ULT, false}, [LLVMIntUGT] = {PE_ULT, true},
        [LLVMIntULE] = {PE_ULE, false}, [LLVMIntUGE] = {PE_ULE, true},
        [LLVMIntSLT] = {PE_SLT, false}, [LLVMIntSGT] = {PE_SLT, true},
        [LLVMIntSLE] = {PE_SLE, false}, [LLVMIntSGE] = {PE_SLE, true},
    };
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(op->origin);
    op->code = predicates[predicate].code;
    op->a = op->operands.items[predicates[predicate].is_swapped];
    op->b = op->operands.items[!predicates[predicate].is_swapped];
}

/* An address with at most one index that is not constant. */
static bool classify_element(pe_job *job, pe_op *op)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(op->origin);
    if (!lw_llvm_has_fixed_size(type))
        return false;
    pe_op element = *op;
    element.code = PE_OFFSET;
    element.immediate = 0;
    for (unsigned i = 1; i < op->operands.count; i++) {
        pe_register *index = op->operands.items[i];
        unsigned width = width_of(job, index);
        bool is_fixed = LLVMIsAConstantInt(LLVMGetOperand(op->origin, i));
        if (!width || (!is_fixed && element.code == PE_INDEX))
            return false;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            element.immediate += lw_ir_field_offset(job->layout, type, index->value.bits);
            type = lw_ir_field_type(type, index->value.bits);
            continue;
        }
        if (i > 1 && !is_fixed)
            element.array_size = LW_MIN(LLVMABISizeOfType(job->layout, type), PE_LARGEST_OBJECT);
        type = i > 1 ? LLVMGetElementType(type) : type;
        uint64_t stride = LLVMABISizeOfType(job->layout, type);
        if (is_fixed) {
            element.immediate += stride * (uint64_t)lw_signed(index->value.bits, width);
            continue;
        }
        element.code = PE_INDEX;
        element.b = index;
        element.scale = stride;
        element.shift = 64 - width;
    }
    *op = element;
    return true;
}

/* Extending a condition is a choice of two numbers, which may be worth a branch. */
static void classify_extension(pe_job *job, pe_op *op, LLVMOpcode opcode)
{
    op->code = opcode == LLVMZExt ? PE_COPY : PE_SIGN_EXTEND;
    if (width_of(job, op->a) != 1)
        return;
    LLVMTypeRef type = op->result->type;
    op->code = PE_SELECT;
    op->a = pe_constant_register(job, opcode == LLVMZExt ? LLVMConstInt(type, 1, false)
                                                         : LLVMConstAllOnes(type));
    op->b = pe_constant_register(job, LLVMConstNull(type));
}

static bool classify_scalar(pe_job *job, pe_op *op, LLVMOpcode opcode)
{
    unsigned width = width_of(job, op->result), operand_width = width_of(job, op->a);
    if (!width || !operand_width)
        return false;
    op->shift = 64 - operand_width;
    op->immediate = lw_mask(width);
    switch (opcode) {
    case LLVMICmp:
        classify_comparison(op);
        return true;
    case LLVMGetElementPtr:
        return width == 64 && classify_element(job, op);
    case LLVMZExt:
    case LLVMSExt:
        classify_extension(job, op, opcode);
        return true;
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
        op->code = width < operand_width ? PE_TRUNCATE : PE_COPY;
        return true;
    default:
        return classify_binary(op, opcode, width);
    }
}

static void classify_pure(pe_job *job, pe_op *op, LLVMOpcode opcode)
{
    if (opcode == LLVMSelect && width_of(job, op->a)) {
        op->code = PE_SELECT;
        op->a = op->operands.items[1];
        op->b = op->operands.items[2];
    } else if (!classify_scalar(job, op, opcode)) {
        op->code = PE_RECIPE;
    }
}

bool pe_is_plain_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

/* The address is `a` and a stored value `b`. */
static void classify_access(pe_job *job, pe_op *op, LLVMOpcode opcode)
{
    if (opcode == LLVMStore) {
        op->a = op->operands.items[1];
        op->b = op->operands.items[0];
    }
    const pe_register *moved = opcode == LLVMStore ? op->b : op->result;
    unsigned width = width_of(job, moved);
    bool is_plain = pe_is_plain_access(op->origin);
    op->code = !is_plain || !width ? PE_ACCESS : opcode == LLVMLoad ? PE_LOAD : PE_STORE;
    op->size = (width + 7) / 8;
    op->immediate = lw_mask(width);
    op->layout = is_plain ? pe_layout_of(job, moved->type) : NULL;
}

static void classify_call(pe_job *job, pe_op *op)
{
    LLVMValueRef callee = LLVMGetCalledValue(op->origin);
    const char *intrinsic = LLVMIsACallInst(op->origin) ? lw_ir_intrinsic(op->origin) : NULL;
    op->model = LLVMIsAFunction(callee) ? pe_find_model(op->origin, callee) : NULL;
    if (!intrinsic)
        op->code = PE_CALL;
    else if (lw_ir_marks_lifetime(op->origin))
        op->code = PE_LIFETIME;
    else if (strcmp(intrinsic, "threadlocal.address") != 0 && op->result && pe_has_recipe(job, op))
        op->code = PE_RECIPE;
    else
        op->code = PE_INTRINSIC;
}

void pe_classify(pe_job *job, pe_op *op)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(op->origin);
    if (opcode == LLVMCall || opcode == LLVMInvoke) {
        classify_call(job, op);
        return;
    }
    op->a = op->operands.count > 0 ? op->operands.items[0] : NULL;
    op->b = op->operands.count > 1 ? op->operands.items[1] : NULL;
    switch (opcode) {
    case LLVMLoad:
    case LLVMStore:
        classify_access(job, op, opcode);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
        op->code = PE_ACCESS;
        break;
    case LLVMAlloca:
        op->code = pe_is_fixed_alloca(op->origin) ? PE_ALLOCATE : PE_OPAQUE;
        op->immediate = op->code == PE_ALLOCATE ? pe_alloca_size(op->origin) : 0;
        op->scale = LLVMGetAlignment(op->origin);
        break;
    case LLVMVAArg:
        op->code = PE_OPAQUE;
        break;
    case LLVMLandingPad:
        op->code = PE_LANDING_PAD;
        break;
    case LLVMBr:
        op->code = op->a ? PE_BRANCH : PE_JUMP;
        break;
    case LLVMSwitch:
        op->code = PE_SWITCH;
        break;
    case LLVMIndirectBr:
        op->code = PE_INDIRECT;
        break;
    case LLVMRet:
        op->code = PE_RETURN;
        break;
    case LLVMResume:
    case LLVMUnreachable:
        op->code = PE_LEAVE;
        break;
    default:
        classify_pure(job, op, opcode);
    }
}
