/* What IR says of a function or a call beside what it computes, where llvm-c takes several steps to
 * ask. */
#ifndef LINEWISE_IR_MARKS_H
#define LINEWISE_IR_MARKS_H

#include "ir/ir.h"
#include "support/text.h"

/* The number that llvm-c knows one of LLVM's own attributes by, such as "noinline". */
static inline unsigned lw_ir_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static inline void lw_ir_add_attribute(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, lw_ir_attribute_kind(name), 0));
}

static inline bool lw_ir_has_enum_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = lw_ir_attribute_kind(name);
    return kind && LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
}

static inline bool lw_ir_is_naked(LLVMValueRef function)
{
    return lw_ir_has_enum_attribute(function, "naked");
}

static inline bool lw_ir_is_must_tail(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) &&
           LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

/* Whether it starts or ends the life of a variable. */
static inline bool lw_ir_marks_lifetime(LLVMValueRef instruction)
{
    const char *intrinsic = lw_ir_intrinsic(instruction);
    return intrinsic && lw_starts_with(intrinsic, "lifetime.");
}

#endif
