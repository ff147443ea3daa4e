/* A table of the instructions and intrinsics that access memory. */
#include "annotate/access.h"

#include "bridge/values.h"
#include "ir/ir.h"
#include "support/text.h"

/* Where a size comes from. */
typedef enum extent {
    OF_RESULT,  /* the instruction's type */
    OF_OPERAND, /* the type of operand `sized_by` */
    IN_OPERAND, /* the value of operand `sized_by` */
    ONE_BYTE,
    NOT_FIXED,
} extent;

/* Of x86's gathers and scatters. */
enum {
    INDICES_OPERAND = 2,
    SCALE_OPERAND = 4
};

typedef struct shape {
    lw_embed_access kind;
    unsigned address; /* which operand */
    extent extent;
    unsigned sized_by;
    enum lanes {
        ALL,
        MASKED,
        INDEXED
    } lanes;
} shape;

/* A prefix covers the variants of an intrinsic, such as memcpy.inline. A copy has two rows. */
static const struct intrinsic {
    const char *prefix;
    shape shape;
} intrinsics[] = {
    {"memcpy", {LW_EMBED_READ, 1, IN_OPERAND, 2, ALL}},
    {"memcpy", {LW_EMBED_WRITE, 0, IN_OPERAND, 2, ALL}},
    {"memmove", {LW_EMBED_READ, 1, IN_OPERAND, 2, ALL}},
    {"memmove", {LW_EMBED_WRITE, 0, IN_OPERAND, 2, ALL}},
    {"memset", {LW_EMBED_WRITE, 0, IN_OPERAND, 2, ALL}},
    {"experimental.memset.pattern", {LW_EMBED_WRITE, 0, NOT_FIXED, 0, ALL}},
    {"prefetch", {LW_EMBED_PREFETCH, 0, ONE_BYTE, 0, ALL}},
    {"masked.load", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"masked.gather", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"masked.expandload", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"masked.store", {LW_EMBED_WRITE, 1, OF_OPERAND, 0, MASKED}},
    {"masked.scatter", {LW_EMBED_WRITE, 1, OF_OPERAND, 0, MASKED}},
    {"masked.compressstore", {LW_EMBED_WRITE, 1, OF_OPERAND, 0, MASKED}},
    {"vp.load", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"vp.gather", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"vp.store", {LW_EMBED_WRITE, 1, OF_OPERAND, 0, MASKED}},
    {"vp.scatter", {LW_EMBED_WRITE, 1, OF_OPERAND, 0, MASKED}},
    {"x86.avx2.gather", {LW_EMBED_READ, 1, OF_RESULT, 0, INDEXED}},
    {"x86.avx512.mask.gather", {LW_EMBED_READ, 1, OF_RESULT, 0, INDEXED}},
    {"x86.avx512.mask.scatter", {LW_EMBED_WRITE, 0, OF_OPERAND, 3, INDEXED}},
    {"x86.avx.maskload", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"x86.avx2.maskload", {LW_EMBED_READ, 0, OF_RESULT, 0, MASKED}},
    {"x86.avx.maskstore", {LW_EMBED_WRITE, 0, OF_OPERAND, 2, MASKED}},
    {"x86.avx2.maskstore", {LW_EMBED_WRITE, 0, OF_OPERAND, 2, MASKED}},
    {"x86.sse2.maskmov.dqu", {LW_EMBED_WRITE, 2, OF_OPERAND, 0, MASKED}},
    {"x86.sse3.ldu.dq", {LW_EMBED_READ, 0, OF_RESULT, 0, ALL}},
    {"x86.avx.ldu.dq", {LW_EMBED_READ, 0, OF_RESULT, 0, ALL}},
    {"va_start", {LW_EMBED_WRITE, 0, NOT_FIXED, 0, ALL}},
    {"va_copy", {LW_EMBED_READ, 1, NOT_FIXED, 0, ALL}},
    {"va_copy", {LW_EMBED_WRITE, 0, NOT_FIXED, 0, ALL}},
};

static uint64_t size_of(LLVMTargetDataRef layout, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return lw_llvm_has_fixed_size(type) ? LLVMStoreSizeOfType(layout, type) : 0;
}

static lw_ir_access apply(LLVMTargetDataRef layout, LLVMValueRef instruction, shape shape)
{
    lw_ir_access access = {.kind = shape.kind,
                           .address = LLVMGetOperand(instruction, shape.address),
                           .size = shape.extent == ONE_BYTE,
                           .masked = shape.lanes != ALL};
    if (shape.extent == OF_RESULT)
        access.size = size_of(layout, instruction);
    else if (shape.extent == OF_OPERAND)
        access.size = size_of(layout, LLVMGetOperand(instruction, shape.sized_by));
    else if (shape.extent == IN_OPERAND)
        access.length = LLVMGetOperand(instruction, shape.sized_by);
    if (shape.lanes == INDEXED) {
        access.indices = LLVMGetOperand(instruction, INDICES_OPERAND);
        access.scale = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, SCALE_OPERAND));
    }
    return access;
}

static unsigned intrinsic_shapes(const char *name, shape shapes[LW_MAX_ACCESSES])
{
    unsigned count = 0;
    for (size_t i = 0; name && i < LW_COUNT(intrinsics); i++)
        if (lw_starts_with(name, intrinsics[i].prefix))
            shapes[count++] = intrinsics[i].shape;
    return count;
}

static unsigned shapes_of(LLVMValueRef instruction, shape shapes[LW_MAX_ACCESSES])
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        shapes[0] = (shape){LW_EMBED_READ, 0, OF_RESULT, 0, ALL};
        return 1;
    case LLVMStore:
        shapes[0] = (shape){LW_EMBED_WRITE, 1, OF_OPERAND, 0, ALL};
        return 1;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        shapes[0] = (shape){LW_EMBED_READ_WRITE, 0, OF_OPERAND, 1, ALL};
        return 1;
    case LLVMVAArg:
        shapes[0] = (shape){LW_EMBED_READ_WRITE, 0, NOT_FIXED, 0, ALL};
        return 1;
    case LLVMCall:
        return intrinsic_shapes(lw_ir_intrinsic(instruction), shapes);
    default:
        return 0;
    }
}

unsigned lw_ir_accesses(LLVMTargetDataRef layout, LLVMValueRef instruction,
                        lw_ir_access accesses[LW_MAX_ACCESSES])
{
    shape shapes[LW_MAX_ACCESSES];
    unsigned count = shapes_of(instruction, shapes);
    for (unsigned i = 0; i < count; i++)
        accesses[i] = apply(layout, instruction, shapes[i]);
    return count;
}
