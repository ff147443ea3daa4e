#include "prototype.h"

using namespace clang;

namespace linewise::callsite
{
namespace
{

constexpr StringRef instance_mark = "callsite instance";

template <typename... Kinds> void copy_attributes(const Decl *from, Decl *to)
{
    for (const Attr *attribute : from->attrs())
        if (isa<Kinds...>(attribute))
            to->addAttr(attribute->clone(to->getASTContext()));
}

// Whether all that the wrapper does with its arguments is to name them once, together.
bool only_forwards(const WrapperText &text)
{
    auto is_pack = [&](const Token &token) { return word_of(token) == word_of(text.arguments); };
    const Token *pack = llvm::find_if(text.body, is_pack);
    return llvm::count_if(text.body, is_pack) == 1 && !text.has_word("__callsite_Arg") &&
           pack[-1].is(tok::l_paren) && word_of(pack[-2]) == "__callsite_Callee";
}

} // namespace

Expr *copied_variable(const ASTContext &context, Expr *argument)
{
    constexpr CharUnits::QuantityType register_bytes = 16;
    QualType type = argument->getType();
    if (argument->isGLValue() || !type->isRecordType() ||
        context.getTypeSizeInChars(type).getQuantity() <= register_bytes)
        return nullptr;
    if (auto *copy = dyn_cast<CXXConstructExpr>(argument))
        if (copy->getConstructor()->isCopyConstructor() && type.isTriviallyCopyableType(context))
            argument = copy->getArg(0);
    auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
    auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    bool is_plain = variable && variable->hasLocalStorage() &&
                    !variable->getType()->isReferenceType() && !name->isNonOdrUse() &&
                    !name->getType().isVolatileQualified() &&
                    context.hasSameUnqualifiedType(name->getType(), type) &&
                    context.getDeclAlign(variable) >= context.getTypeAlignInChars(type);
    return is_plain ? name : nullptr;
}

QualType type_of_instance(ASTContext &context, const Mention &mention, const WrapperText &text)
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
    bool may_borrow = mention.call && !mention.callee->isConstexpr() && only_forwards(text) &&
                      !text.has_word("musttail");
    for (auto [index, parameter] : llvm::enumerate(parameters)) {
        parameter = parameter.getUnqualifiedType();
        // The bounds of a variable-length array name the callee's own parameters.
        if (parameter->isVariablyModifiedType())
            parameter = context.VoidPtrTy;
        else if (may_borrow && index < mention.call->getNumArgs() &&
                 copied_variable(context, mention.call->getArg(index)))
            parameter = context.getLValueReferenceType(parameter.withConst());
    }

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

void inherit_attributes(const Mention &mention, FunctionDecl *function)
{
    const FunctionDecl *callee = mention.called();
    copy_attributes<DeprecatedAttr, FormatAttr>(callee, function);
    for (auto [from, to] : llvm::zip(callee->parameters(), function->parameters()))
        if (from->hasAttr<PassObjectSizeAttr>()) {
            copy_attributes<PassObjectSizeAttr>(from, to);
            to->setType(to->getType().withConst());
        }
    const FunctionDecl *caller = mention.is_address ? nullptr : mention.site.function;
    const FunctionDecl *features = caller && caller->hasAttr<TargetAttr>() ? caller : callee;
    if (!features->isMultiVersion())
        copy_attributes<TargetAttr>(features, function);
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
