/* Finds the variables of the source that debug records tie to values. */
#include "bridge/variables.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

static bool is_signed(const DIType *type)
{
    while (const auto *alias = dyn_cast_or_null<DIDerivedType>(type)) {
        if (alias->getSizeInBits()) // a pointer, where a typedef or a qualifier has no size
            return false;
        type = alias->getBaseType();
    }
    const auto *basic = dyn_cast_or_null<DIBasicType>(type);
    return basic && basic->getSignedness() == DIBasicType::Signedness::Signed;
}

static bool describe(const DbgVariableRecord &record, lw_llvm_variable &variable)
{
    // An assignment record ties a variable to both a value and an address.
    bool in_memory = record.getType() != DbgVariableRecord::LocationType::Value;
    if (record.hasArgList() || record.getExpression()->getNumElements() ||
        (record.isDbgAssign() && record.getAddressExpression()->getNumElements()))
        return false;
    Value *value = record.isDbgAssign() ? record.getAddress() : record.getVariableLocationOp(0);
    const DILocalVariable *source = record.getVariable();
    if (!isa_and_nonnull<Argument, Instruction>(value) || source->getName().empty())
        return false;
    // Metadata strings are the keys of a StringMap, so they end in a zero byte.
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    const char *name = source->getName().data();
    variable = {wrap(value), name, in_memory, is_signed(source->getType()), wrap(source->getType()),
                wrap(source)};
    return true;
}

void lw_llvm_each_variable(LLVMValueRef function,
                           void (*visit)(void *context, const lw_llvm_variable *variable),
                           void *context)
{
    lw_llvm_variable variable;
    for (const Instruction &instruction : instructions(unwrap<Function>(function)))
        for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
            if (describe(record, variable))
                visit(context, &variable);
}
