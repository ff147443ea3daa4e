#include "instances.h"

#include "report.h"
#include "wrapper.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

constexpr StringRef instance_mark = "callsite instance";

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

// The callee's type, with a parameter for each argument that the mention passes.
QualType type_of_instance(ASTContext &context, const Mention &mention)
{
    const auto *type = mention.called()->getType()->castAs<FunctionType>();
    FunctionProtoType::ExtProtoInfo details;
    SmallVector<QualType> parameters;
    if (const auto *prototype = dyn_cast<FunctionProtoType>(type)) {
        details = prototype->getExtProtoInfo();
        llvm::append_range(parameters, prototype->param_types());
    }
    for (size_t index = parameters.size(); mention.call && index < mention.call->getNumArgs();
         index++)
        parameters.push_back(mention.call->getArg(index)->getType());
    // The bounds of a variable-length array name the callee's own parameters.
    for (QualType &parameter : parameters)
        parameter = context.getVariableArrayDecayedType(parameter.getUnqualifiedType());

    SmallVector<FunctionProtoType::ExtParameterInfo> extras;
    if (details.ExtParameterInfos) {
        llvm::append_range(extras, cast<FunctionProtoType>(type)->getExtParameterInfos());
        extras.resize(parameters.size());
        details.ExtParameterInfos = extras.data();
    }
    if (isUnresolvedExceptionSpec(details.ExceptionSpec.Type))
        details.ExceptionSpec = {};
    details.Variadic = false;
    details.ExtInfo = type->getExtInfo().withNoReturn(false); // a wrapper need not call its callee
    return context.getFunctionType(type->getReturnType(), parameters, details);
}

template <typename... Kinds> void copy_attributes(const Decl *from, Decl *to)
{
    for (const Attr *attribute : from->attrs())
        if (isa<Kinds...>(attribute))
            to->addAttr(attribute->clone(to->getASTContext()));
}

// What the instance needs to pass its arguments on as the mention would have, and without a
// second warning about them.
void inherit_attributes(const Mention &mention, FunctionDecl *function)
{
    const FunctionDecl *callee = mention.called();
    copy_attributes<DeprecatedAttr, FormatAttr>(callee, function);
    for (auto [from, to] : llvm::zip(callee->parameters(), function->parameters()))
        copy_attributes<PassObjectSizeAttr>(from, to);
    const FunctionDecl *caller = mention.is_address ? nullptr : mention.site.function;
    const FunctionDecl *features = caller && caller->hasAttr<TargetAttr>() ? caller : callee;
    if (!features->isMultiVersion())
        copy_attributes<TargetAttr>(features, function);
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
    QualType type = type_of_instance(sema.Context, mention);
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
    if (mention.must_be_tail_call && !text_of(sema.getPreprocessor(), wrapper).has_word("musttail"))
        return "the call is 'musttail', and the wrapper's own call is not";
    return "";
}

// Source that asks for a wrapper must get it. Source that an option wraps must go on building.
void Instances::refuse(const Mention &mention, const Choice &choice, const Twine &reason)
{
    if (!refused.insert(mention.site.location).second)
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
               "its wrapper is %0; '__callsite_unwrapped(%1)' names the function itself",
               DiagnosticsEngine::Note)
            << choice.wrapper << mention.callee->getNameAsString();
}

// Instances share their name, so that a debugger can break on all of them. C++ needs an ABI tag
// rather than a label, to tell apart the lambdas and classes inside them too.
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

FunctionDecl *declare_copy(Sema &sema, FunctionDecl *wrapper, DeclarationName name, QualType type)
{
    ASTContext &context = sema.Context;
    SourceLocation where = wrapper->getLocation();
    TypeSourceInfo *written = context.getTrivialTypeSourceInfo(type, where);
    // Not added to its context, so that no lookup finds it.
    FunctionDecl *function =
        FunctionDecl::Create(context, wrapper->getDeclContext()->getEnclosingNamespaceContext(),
                             wrapper->getBeginLoc(), where, name, type, written, SC_Static,
                             /*UsesFPIntrin=*/false, wrapper->isInlineSpecified());

    SmallVector<ParmVarDecl *> parameters;
    where = wrapper->getParamDecl(0)->getLocation();
    StringRef pack = word_of(text_of(sema.getPreprocessor(), wrapper).arguments);
    for (auto [index, held] : llvm::enumerate(type->castAs<FunctionProtoType>()->param_types())) {
        auto *parameter = ParmVarDecl::Create(
            context, function, where, where, &context.Idents.get((pack + "_" + Twine(index)).str()),
            held, context.getTrivialTypeSourceInfo(held, where), SC_None, nullptr);
        parameter->setScopeInfo(0, index);
        parameter->setReferenced();
        written->getTypeLoc().castAs<FunctionProtoTypeLoc>().setParam(index, parameter);
        parameters.push_back(parameter);
    }
    function->setParams(parameters);

    copy_attributes<Attr>(wrapper, function);
    function->addAttr(AnnotateTypeAttr::CreateImplicit(context, instance_mark, nullptr, 0));
    function->setIsUsed();
    return function;
}

bool is_instance(const Decl *declaration)
{
    return llvm::any_of(declaration->specific_attrs<AnnotateTypeAttr>(),
                        [](const auto *mark) { return mark->getAnnotation() == instance_mark; });
}

} // namespace linewise::callsite
