/* The intrinsics that neither compute nor access memory: hints, traps, and values from outside. */
#include "lift/ir/lower.h"

#include "bridge/values.h"

static lw_ir_outcome ignore(lw_ir_lowering *lowering)
{
    return lw_ir_define(lowering, lw_ir_zero(&lowering->reader, LLVMTypeOf(lowering->instruction)));
}

static lw_ir_outcome trap(lw_ir_lowering *lowering)
{
    lw_block_stop(lowering->block, LW_END_TRAP, lw_llvm_operation(lowering->instruction));
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome from_outside(lw_ir_lowering *lowering)
{
    const char *name = strrchr(lw_llvm_operation(lowering->instruction), '.') + 1;
    return lw_ir_define_term(lowering, lw_block_fresh(lowering->block, name, 64));
}

static lw_ir_outcome frame_address(lw_ir_lowering *lowering)
{
    if (!lw_is_value(lw_ir_term_at(lowering, 0), 0))
        return LW_IR_NOT_KNOWN;
    return lw_ir_define_term(lowering, lw_ir_slot(lowering, LW_IR_SLOT_TOP));
}

const lw_ir_effect lw_ir_intrinsic_effects[] = {
    {"fence", ignore},
    {"llvm.lifetime.start", ignore},
    {"llvm.lifetime.end", ignore},
    {"llvm.invariant.start", ignore},
    {"llvm.invariant.end", ignore},
    {"llvm.assume", ignore},
    {"llvm.experimental.noalias.scope.decl", ignore},
    {"llvm.donothing", ignore},
    {"llvm.sideeffect", ignore},
    {"llvm.fake.use", ignore},
    {"llvm.pseudoprobe", ignore},
    {"llvm.var.annotation", ignore},
    {"llvm.va_end", ignore},
    {"llvm.x86.sse2.pause", ignore},
    {"llvm.x86.sse2.lfence", ignore},
    {"llvm.x86.sse2.mfence", ignore},
    {"llvm.x86.sse.sfence", ignore},
    {"llvm.x86.avx.vzeroupper", ignore},
    {"llvm.aarch64.hint", ignore},
    {"llvm.aarch64.dmb", ignore},
    {"llvm.aarch64.dsb", ignore},
    {"llvm.aarch64.isb", ignore},
    {"llvm.trap", trap},
    {"llvm.debugtrap", trap},
    {"llvm.ubsantrap", trap},
    {"llvm.readcyclecounter", from_outside},
    {"llvm.readsteadycounter", from_outside},
    {"llvm.x86.rdtsc", from_outside},
    {"llvm.returnaddress", from_outside},
    {"llvm.frameaddress", frame_address},
    {0},
};

bool lw_ir_stop_at_library(lw_ir_lowering *lowering)
{
    static const char *const functions[] = {
        "acos", "asin",  "atan", "atan2", "cos", "cosh", "exp", "exp10",  "exp2", "frexp", "ldexp",
        "log",  "log10", "log2", "modf",  "pow", "powi", "sin", "sincos", "sinh", "tan",   "tanh",
    };
    const char *name = lw_ir_intrinsic(lowering->instruction), *missing = NULL;
    if (LLVMGetInstructionOpcode(lowering->instruction) == LLVMFRem)
        missing = "fmod";
    for (size_t i = 0; name && i < LW_COUNT(functions); i++)
        if (strcmp(name, functions[i]) == 0)
            missing = name;
    if (missing)
        lw_block_stop(lowering->block, LW_END_MISSING_CODE, missing);
    return missing;
}
