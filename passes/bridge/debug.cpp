/* Reads the types and the variables of debug info, which llvm-c can only build. */
#include "bridge/debug.h"

#include "support/source_name.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// The text of metadata ends in a zero byte.
static const char *text_of(StringRef name)
{
    return name.empty() ? nullptr : name.data();
}

static void describe(const DIType *type, lw_llvm_type &result)
{
    result.name = text_of(type->getName());
    result.bit_size = type->getSizeInBits();
    result.bit_offset = type->getOffsetInBits();
    result.alignment = type->getAlignInBytes();
    result.is_bit_field = type->isBitField();
    result.is_vector = type->isVector();
    result.has_no_place = type->isStaticMember() || type->isVirtual();
    if (const auto *basic = dyn_cast<DIBasicType>(type))
        result.encoding = basic->getEncoding();
    if (const auto *derived = dyn_cast<DIDerivedType>(type))
        result.base = wrap(derived->getBaseType());
    if (const auto *composite = dyn_cast<DICompositeType>(type)) {
        result.base = wrap(composite->getBaseType());
        result.element_count = composite->getElements().size();
    }
    const auto *function = dyn_cast<DISubroutineType>(type);
    if (function && function->getTypeArray().size()) {
        result.base = wrap(function->getTypeArray()[0]);
        result.element_count = function->getTypeArray().size() - 1;
    }
}

static int64_t value_of(const DIEnumerator *enumerator)
{
    const APInt &bits = enumerator->getValue();
    return (enumerator->isUnsigned() ? bits.zextOrTrunc(64) : bits.sextOrTrunc(64)).getSExtValue();
}

lw_llvm_type lw_llvm_describe_type(LLVMMetadataRef type)
{
    lw_llvm_type result = {};
    const auto *node = dyn_cast_if_present<DINode>(unwrap(type));
    result.tag = node ? node->getTag() : 0;
    if (const auto *described = dyn_cast_if_present<DIType>(node))
        describe(described, result);
    if (const auto *dimension = dyn_cast_if_present<DISubrange>(node))
        if (const auto *count = dyn_cast_if_present<ConstantInt *>(dimension->getCount())) {
            result.length = count->isNegative() ? 0 : count->getLimitedValue();
            result.value = count->isNegative() ? -1 : 0;
        }
    if (const auto *enumerator = dyn_cast_if_present<DIEnumerator>(node)) {
        result.name = text_of(enumerator->getName());
        result.value = value_of(enumerator);
    }
    return result;
}

LLVMMetadataRef lw_llvm_type_element(LLVMMetadataRef type, unsigned index)
{
    if (const auto *function = dyn_cast<DISubroutineType>(unwrap(type)))
        return wrap(function->getTypeArray()[index + 1]);
    return wrap(unwrap<DICompositeType>(type)->getElements()[index]);
}

LLVMMetadataRef lw_llvm_global_type(LLVMValueRef variable)
{
    SmallVector<DIGlobalVariableExpression *, 1> descriptions;
    unwrap<GlobalVariable>(variable)->getDebugInfo(descriptions);
    for (const DIGlobalVariableExpression *description : descriptions)
        if (description->getExpression()->getNumElements() == 0)
            return wrap(description->getVariable()->getType());
    return nullptr;
}

static std::string as_scope(StringRef name)
{
    return name.empty() ? "" : name.str() + "::";
}

// "" or "ns::Outer::".
static std::string scope_of(const DIType *type)
{
    const unsigned deepest = 100;
    std::string text;
    const DIScope *scope = type->getScope();
    for (unsigned i = 0; i < deepest && isa_and_present<DINamespace, DICompositeType>(scope); i++) {
        text.insert(0, as_scope(scope->getName()));
        scope = scope->getScope();
    }
    return text;
}

static std::string qualified_name(const DIType *type)
{
    return scope_of(type) + type->getName().str();
}

char *lw_llvm_qualified_name(LLVMMetadataRef type)
{
    const DIType *named = unwrap<DIType>(type);
    return named->getName().empty() ? nullptr : strdup(qualified_name(named).c_str());
}

bool lw_llvm_find_enumerator(LLVMModuleRef module, const char *name, int64_t *value)
{
    lw_name_choice choice = {name, LW_MATCH_NONE, 0, false};
    for (const DICompileUnit *unit : unwrap(module)->debug_compile_units())
        for (const DICompositeType *enumeration : unit->getEnumTypes()) {
            std::string scope = scope_of(enumeration), own = as_scope(enumeration->getName());
            for (const DINode *element : enumeration->getElements())
                if (const auto *enumerator = dyn_cast<DIEnumerator>(element))
                    lw_offer_enumerator(&choice, scope.c_str(), own.c_str(),
                                        enumerator->getName().str().c_str(), value_of(enumerator));
        }
    if (lw_is_chosen(&choice))
        *value = static_cast<int64_t>(choice.meaning);
    return lw_is_chosen(&choice);
}

static NamedMDNode *remembered_functions(Module &module)
{
    return module.getOrInsertNamedMetadata("linewise.remembered");
}

void lw_llvm_remember_types(LLVMValueRef function)
{
    Function *read = unwrap<Function>(function);
    if (DISubprogram *description = read->getSubprogram())
        remembered_functions(*read->getParent())->addOperand(description);
}

LLVMMetadataRef lw_llvm_find_type(LLVMModuleRef module, const char *name,
                                  bool (*fits)(int found, int wanted), int tag)
{
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    for (MDNode *function : remembered_functions(*unwrap(module))->operands())
        if (auto *description = dyn_cast<DISubprogram>(function))
            finder.processSubprogram(description);
    lw_name_choice choice = {name, LW_MATCH_NONE, 0, false};
    const DIType *found = nullptr;
    for (const DIType *type : finder.types())
        if (fits(type->getTag(), tag) && !type->isForwardDecl() &&
            lw_offer_name(&choice, qualified_name(type).c_str()))
            found = type;
    return lw_is_chosen(&choice) ? wrap(found) : nullptr;
}

static bool is_parameter_of(const Function &function, const DILocalVariable *variable)
{
    return variable && variable->isParameter() && variable->getScope() == function.getSubprogram();
}

static lw_llvm_binding unbound(const DILocalVariable *variable)
{
    return {variable->getArg(),
            text_of(variable->getName()),
            wrap(variable->getType()),
            nullptr,
            false,
            0};
}

static bool keeps_the_value(const DIExpression::ExprOperand &step)
{
    return step.getOp() == dwarf::DW_OP_LLVM_fragment || step.getOp() == dwarf::DW_OP_stack_value ||
           step.getOp() == dwarf::DW_OP_LLVM_convert;
}

// Debug records and the older debug intrinsics have the same methods.
template <typename Record> static lw_llvm_binding binding_of(const Record &record)
{
    lw_llvm_binding binding = unbound(record.getVariable());
    const DIExpression *expression = record.getExpression();
    bool is_indirect = expression->getNumElements() == 1 && expression->startsWithDeref();
    if (record.isKillLocation() || record.hasArgList() ||
        !(is_indirect || all_of(expression->expr_ops(), keeps_the_value)))
        return binding;
    binding.value = wrap(record.getVariableLocationOp(0));
    binding.is_address = is_indirect || record.isAddressOfVariable();
    if (auto fragment = expression->getFragmentInfo())
        binding.bit_offset = fragment->OffsetInBits;
    return binding;
}

void lw_llvm_each_binding(LLVMValueRef function,
                          void (*visit)(void *context, const lw_llvm_binding *binding),
                          void *context)
{
    const Function &owner = *unwrap<Function>(function);
    auto offer = [&](lw_llvm_binding binding) { visit(context, &binding); };
    auto consider = [&](const auto &record) {
        if (is_parameter_of(owner, record.getVariable()) && !record.getDebugLoc().getInlinedAt())
            offer(binding_of(record));
    };
    if (!owner.getSubprogram())
        return;
    for (const Instruction &instruction : owner.getEntryBlock()) {
        for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
            consider(record);
        if (const auto *intrinsic = dyn_cast<DbgVariableIntrinsic>(&instruction))
            consider(*intrinsic);
    }
    for (const auto *node : owner.getSubprogram()->getRetainedNodes())
        if (const auto *variable = dyn_cast<DILocalVariable>(node);
            is_parameter_of(owner, variable))
            offer(unbound(variable));
}
