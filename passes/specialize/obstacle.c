/* Finds what keeps a function from being copied, or from sharing its caller's frame. */
#include "specialize/job.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "bridge/values.h"
#include "ir/each.h"
#include "ir/instruction.h"
#include "ir/marks.h"
#include "ir/value.h"

static LLVMAttributeRef setting(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
}

static const char *const flags[] = {
    "sanitize_address", "sanitize_thread",       "sanitize_memory", "sanitize_hwaddress",
    "noimplicitfloat",  "null_pointer_is_valid", "safestack",       "speculative_load_hardening",
};

void pe_copy_flags(LLVMValueRef to, LLVMValueRef from)
{
    for (size_t i = 0; i < LW_COUNT(flags); i++)
        if (lw_ir_has_enum_attribute(from, flags[i]))
            lw_ir_add_attribute(to, flags[i]);
}

bool pe_is_compiled_alike(LLVMValueRef a, LLVMValueRef b)
{
    static const char *const settings[] = {"target-features",         "unsafe-fp-math",
                                           "no-nans-fp-math",         "no-infs-fp-math",
                                           "no-signed-zeros-fp-math", "no-builtins"};
    for (size_t i = 0; i < LW_COUNT(flags); i++)
        if (lw_ir_has_enum_attribute(a, flags[i]) != lw_ir_has_enum_attribute(b, flags[i]))
            return false;
    for (size_t i = 0; i < LW_COUNT(settings); i++)
        if (setting(a, settings[i]) != setting(b, settings[i]))
            return false;
    return true;
}

uint64_t pe_alloca_size(LLVMValueRef instruction)
{
    LLVMValueRef function = lw_ir_function_of(instruction);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    return lw_llvm_constant_limb(LLVMGetOperand(instruction, 0), 0) *
           LLVMABISizeOfType(layout, LLVMGetAllocatedType(instruction));
}

bool pe_is_fixed_alloca(LLVMValueRef instruction)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    return block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)) &&
           LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
           lw_llvm_has_fixed_size(LLVMGetAllocatedType(instruction)) &&
           pe_alloca_size(instruction) <= PE_LARGEST_OBJECT;
}

unsigned pe_parameter_alignment(LLVMValueRef function, unsigned index)
{
    unsigned kind = lw_ir_attribute_kind("align");
    LLVMAttributeRef alignment = LLVMGetEnumAttributeAtIndex(function, index + 1, kind);
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* The vector type decides how an argument is passed only together with the function's attributes.
 */
static bool passes_wide_vector(LLVMValueRef call)
{
    LLVMModuleRef module = LLVMGetGlobalParent(lw_ir_function_of(call));
    for (int i = -1; i < (int)LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef type = LLVMTypeOf(i < 0 ? call : LLVMGetOperand(call, i));
        if (LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
            LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type) > 128)
            return true;
    }
    return false;
}

static void inspect_call(pe_function *function, LLVMValueRef call)
{
    static const char *const of_frame[] = {
        "returnaddress", "addressofreturnaddress", "frameaddress", "localescape",
        "sponentry",     "eh.sjlj.setjmp",         "eh.dwarf.cfa", "eh.unwind.init"};
    const char *intrinsic = lw_ir_intrinsic(call);
    if (lw_llvm_has_call_attribute(call, "returns_twice"))
        function->obstacle = "it calls setjmp, or another function that returns twice";
    if (is_among(intrinsic, of_frame, LW_COUNT(of_frame)))
        function->obstacle = "it looks at its own frame";
    if (lw_ir_is_must_tail(call))
        function->obstacle = "it has a call that must be a tail call";
    if (lw_llvm_has_call_attribute(call, "noduplicate") ||
        (LLVMGetNumOperandBundles(call) && !(intrinsic && strcmp(intrinsic, "assume") == 0)))
        function->obstacle = "it has a call that cannot be copied";
    if (intrinsic && strcmp(intrinsic, "stacksave") == 0)
        function->inline_obstacle = "its frame changes size";
    if (passes_wide_vector(call))
        function->inline_obstacle = "it passes wide vectors";
}

static bool is_in_other_space(LLVMValueRef value)
{
    LLVMTypeRef type = lw_ir_lane_type(LLVMTypeOf(value));
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type);
}

static void inspect(pe_function *function, LLVMValueRef instruction)
{
    for (int i = -1; i < LLVMGetNumOperands(instruction); i++)
        if (is_in_other_space(i < 0 ? instruction : LLVMGetOperand(instruction, i)))
            function->obstacle = "it uses another address space";
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
    case LLVMInvoke:
        inspect_call(function, instruction);
        break;
    case LLVMCallBr:
        function->obstacle = "it has `asm goto`";
        break;
    case LLVMCatchSwitch:
    case LLVMCleanupPad:
        function->obstacle = "it handles exceptions in funclets";
        break;
    case LLVMLandingPad:
        function->has_pads = true;
        break;
    case LLVMAlloca:
        if (!pe_is_fixed_alloca(instruction))
            function->inline_obstacle = "its frame changes size";
        break;
    case LLVMSwitch:
        if (LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(instruction, 0))) > 64)
            function->obstacle = "it has a switch on over 64 bits";
        break;
    default:
        break;
    }
}

void pe_find_obstacles(pe_function *function)
{
    LLVMValueRef origin = function->origin;
    if (LLVMIsDeclaration(origin))
        function->obstacle = "it is not among the inputs";
    if (lw_ir_has_enum_attribute(origin, "naked") ||
        lw_ir_has_enum_attribute(origin, "presplitcoroutine") || LLVMGetGC(origin))
        function->obstacle = "it has no ordinary frame";
    if (lw_ir_has_enum_attribute(origin, "strictfp") || setting(origin, "denormal-fp-math"))
        function->obstacle = "it does not use the default floating-point environment";
    function->is_variadic = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(origin));
    for (LLVMValueRef next = LLVMGetFirstParam(origin); next; next = LLVMGetNextParam(next))
        function->takes_copies |= lw_llvm_parameter_by_value(next) != NULL;
    function->has_labels = lw_llvm_has_labels(origin);
    LW_EACH_INSTRUCTION (next, origin)
        inspect(function, next);
}
