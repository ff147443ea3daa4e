#include "instances.h"

#include "prototype.h"
#include "report.h"
#include "wrapper.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

// Autoconf, CMake and Meson learn whether a function exists by declaring `char name()` and
// linking a main that mentions it.
bool is_configure_probe(const Mention &mention)
{
    const FunctionDecl *callee = mention.callee;
    const ASTContext &context = callee->getASTContext();
    return callee->getReturnType() == context.CharTy && callee->param_empty() &&
           !callee->isDefined() && (!mention.site.function || mention.site.function->isMain()) &&
           context.getSourceManager().isInMainFile(callee->getLocation());
}

bool needs_callers_frame(const FunctionDecl *callee)
{
    // Under -fno-builtin only the name tells.
    static constexpr StringRef names[] = {"alloca", "getcontext", "savectx",
                                          "setjmp", "sigsetjmp",  "vfork"};
    return callee->hasAttr<ReturnsTwiceAttr>() ||
           (callee->getIdentifier() && callee->isExternC() &&
            llvm::is_contained(names, callee->getName().ltrim('_')));
}

bool has_fixed_parameters(const FunctionDecl *callee)
{
    const auto *type = callee->getType()->getAs<FunctionProtoType>();
    return type ? !type->isVariadic()
                : callee->isDefined() && callee->getDefinition()->param_empty();
}

bool is_inside(const Instance *instance, const FunctionDecl *wrapper)
{
    return instance && (instance->wrapper == wrapper || is_inside(instance->outer, wrapper));
}

} // namespace

Instances::Instances(Sema &sema, ArrayRef<WrapRule> rules) : sema(sema), chooser(sema, rules)
{
}

FunctionDecl *Instances::declare(const Mention &mention)
{
    std::optional<Choice> choice = choose(mention);
    if (!choice)
        return nullptr;
    if (StringRef reason = find_obstacle(mention, choice->wrapper); !reason.empty()) {
        refuse(mention, *choice, reason);
        return nullptr;
    }
    QualType type =
        type_of_instance(sema.Context, mention, text_of(sema.getPreprocessor(), choice->wrapper));
    Instance *outer = mention.outer;
    bool is_next_layer = outer && declaresSameEntity(outer->callee, mention.callee);
    if (is_next_layer)
        for (FunctionDecl *known : outer->inner)
            if (sema.Context.hasSameType(known->getType(), type))
                return known;

    // Constant evaluation and the code generator know these operators by their names.
    bool keeps_name = mention.callee->isReplaceableGlobalAllocationFunction();
    FunctionDecl *function =
        declare_copy(sema, choice->wrapper,
                     (keeps_name ? mention.callee : choice->wrapper)->getDeclName(), type);
    inherit_attributes(mention, function);
    if (is_next_layer)
        outer->inner.push_back(function);
    instances.push_back({function,
                         choice->wrapper,
                         mention.callee,
                         mention.fortified,
                         is_next_layer ? outer->site : mention.site,
                         outer,
                         {}});
    by_function[function] = &instances.back();
    give_symbol(instances.back());
    return function;
}

std::optional<Choice> Instances::choose(const Mention &mention)
{
    if (is_instance(mention.callee))
        return std::nullopt;
    for (const Choice &choice : chooser.wrappers_of(mention.callee)) {
        if (is_inside(mention.outer, choice.wrapper))
            continue;
        if (choice.rule &&
            ((choice.rule->calls_only && mention.is_address) || is_configure_probe(mention)))
            continue;
        if (choice.wrapper)
            return choice;
        refuse(mention, choice,
               "no wrapper named '" + choice.rule->wrapper + "' is defined before this point");
    }
    return std::nullopt;
}

StringRef Instances::find_obstacle(const Mention &mention, const FunctionDecl *wrapper)
{
    const FunctionDecl *callee = mention.callee;
    if (const auto *method = dyn_cast<CXXMethodDecl>(callee); method && method->isInstance())
        return "it is a member function that is not static";
    if (!mention.obstacle.empty())
        return mention.obstacle;
    if (needs_callers_frame(callee))
        return "it must be called from the frame that goes on to use its result";
    if (unsigned id = callee->getBuiltinID();
        id && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id))
        return "it is part of the compiler, not a function";
    if (!mention.call && !has_fixed_parameters(callee))
        return callee->isVariadic()
                   ? "the arguments of a variadic function are known only in a call"
                   : "it has no prototype, so its arguments are known only in a call";
    if (mention.is_address && callee->isWeak() && !callee->isDefined())
        return "it is weak, so its address may be null";
    if (mention.must_be_tail_call && !text_of(sema.getPreprocessor(), wrapper).has_word("musttail"))
        return "the call is 'musttail', and the wrapper's own call is not";
    return "";
}

// Source that asks for a wrapper must get it. Source that an option wraps must go on building.
void Instances::refuse(const Mention &mention, const Choice &choice, const Twine &reason)
{
    if ((choice.rule && choice.rule->is_quiet) || !refused.insert(mention.site.location).second)
        return;
    if (choice.rule)
        report(sema.Diags, mention.site.location, "%0 is left unwrapped here: %1",
               DiagnosticsEngine::Warning)
            << mention.callee << reason.str();
    else
        report(sema.Diags, mention.site.location, "%0 cannot be wrapped here: %1")
            << mention.callee << reason.str();
    if (choice.wrapper)
        report(sema.Diags, choice.wrapper->getLocation(),
               "its wrapper is %0; '__callsite_unwrapped(...)' leaves a mention as it is",
               DiagnosticsEngine::Note)
            << choice.wrapper;
}

// Instances share their name. C++ needs an ABI tag rather than a label, to tell apart the lambdas
// and classes inside them too. Those of a precompiled header have numbers of their own.
void Instances::give_symbol(const Instance &instance)
{
    std::string tag = "site" + std::to_string(instances.size());
    if (sema.TUKind != TU_Complete) {
        const SourceManager &sources = sema.getSourceManager();
        tag += "_" +
               llvm::utohexstr(llvm::xxh3_64bits(sources.getBufferData(sources.getMainFileID())));
    }
    StringRef tags = tag;
    FunctionDecl *function = instance.function;
    if (sema.getLangOpts().CPlusPlus)
        function->addAttr(AbiTagAttr::CreateImplicit(sema.Context, &tags, 1));
    else
        function->addAttr(
            AsmLabelAttr::CreateImplicit(sema.Context, function->getNameAsString() + "." + tag));
}

} // namespace linewise::callsite
