#include "choice.h"

#include "report.h"
#include "wrapper.h"

#include <clang/AST/Mangle.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

constexpr char attribute_name[] = "callsite_wrapped_by";

// The parser leaves a first argument that is one word for us to look up.
Expr *argument_of(Sema &sema, const ParsedAttr &attribute, unsigned index)
{
    if (attribute.isArgExpr(index))
        return attribute.getArgAsExpr(index);
    const IdentifierLoc *word = attribute.getArgAsIdent(index);
#if LLVM_VERSION_MAJOR >= 21
    DeclarationNameInfo name(word->getIdentifierInfo(), word->getLoc());
#else
    DeclarationNameInfo name(word->Ident, word->Loc);
#endif
    auto *function = dyn_cast_or_null<FunctionDecl>(sema.LookupSingleName(
        sema.getCurScope(), name.getName(), name.getLoc(), Sema::LookupOrdinaryName));
    return function ? make_name(function, name.getLoc()) : nullptr;
}

// Leaves an AnnotateTypeAttr that names the wrappers. It follows the function into templates'
// instances and precompiled headers, and unlike AnnotateAttr it leaves no trace in the IR.
class WrappedBy : public ParsedAttrInfo
{
  public:
    WrappedBy()
    {
        static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, attribute_name}};
        Spellings = spellings;
        NumArgs = 1;
        OptArgs = 15; // which stands for any number
    }

    AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration,
                                     const ParsedAttr &attribute) const override
    {
        const FunctionDecl *function = declaration->getAsFunction();
        const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
        // A definition outside its class is not yet known to be static: its mentions will tell.
        if (!function || (method && method->isInstance() && !method->isOutOfLine())) {
            report(sema.Diags, attribute.getLoc(),
                   "only functions and static member functions can be wrapped");
            return AttributeNotApplied;
        }
        SmallVector<Expr *> wrappers;
        for (unsigned index = 0; index < attribute.getNumArgs(); index++) {
            Expr *argument = argument_of(sema, attribute, index);
            auto *name = dyn_cast_or_null<DeclRefExpr>(argument);
            if (name && is_wrapper(name->getDecl()))
                wrappers.push_back(name);
            else
                report(sema.Diags, argument ? argument->getExprLoc() : attribute.getLoc(),
                       "expected the name of a function defined with '__callsite_wrapper'");
        }
        declaration->addAttr(AnnotateTypeAttr::CreateImplicit(
            sema.Context, attribute_name, wrappers.data(), wrappers.size(), attribute.getRange()));
        return AttributeApplied;
    }
};

const ParsedAttrInfoRegistry::Add<WrappedBy> wrapped_by(attribute_name,
                                                        "Wraps each mention of a function");

// In the order of the source.
void add_attributes(const FunctionDecl *function, SmallVectorImpl<Choice> &choices)
{
    size_t start = choices.size();
    for (function = function->getMostRecentDecl(); function;
         function = function->getPreviousDecl()) {
        size_t place = start;
        for (const auto *mark : function->specific_attrs<AnnotateTypeAttr>())
            if (mark->getAnnotation() == attribute_name)
                for (Expr *name : mark->args())
                    choices.insert(
                        choices.begin() + place++,
                        {cast<FunctionDecl>(name->getReferencedDeclOfCallee()), nullptr});
    }
}

// These do not take their memory from the heap, or do so through a mention of their own.
bool is_global_placement_operator(const FunctionDecl *function)
{
    return llvm::is_contained({OO_New, OO_Array_New, OO_Delete, OO_Array_Delete},
                              function->getOverloadedOperator()) &&
           !isa<CXXMethodDecl>(function) && !function->isReplaceableGlobalAllocationFunction();
}

bool is_symbol_of(StringRef symbol, const FunctionDecl *function)
{
    return symbol.starts_with("_Z") && function->getIdentifier() &&
           symbol.contains(function->getName()) && !function->isTemplated() &&
           ASTNameGenerator(function->getASTContext()).getName(function) == symbol;
}

} // namespace

Chooser::Chooser(Sema &sema, ArrayRef<WrapRule> rules) : sema(sema), rules(rules)
{
}

SmallVector<Choice, 2> Chooser::wrappers_of(const FunctionDecl *function)
{
    SmallVector<Choice, 2> choices;
    for (const WrapRule *rule : rules_for(function))
        choices.push_back({find_wrapper(rule->wrapper), rule});
    if (const FunctionTemplateDecl *pattern = function->getPrimaryTemplate())
        add_attributes(pattern->getTemplatedDecl(), choices);
    add_attributes(function, choices);
    return choices;
}

ArrayRef<const WrapRule *> Chooser::rules_for(const FunctionDecl *function)
{
    if (rules.empty() || is_global_placement_operator(function))
        return {};
    auto [entry, is_new] = matches.try_emplace(function->getCanonicalDecl());
    if (is_new) {
        std::string name = full_name(function);
        for (const WrapRule &rule : rules)
            if (rule.function == name || "operator " + rule.function == name ||
                (function->isExternC() && rule.function == function->getNameAsString()) ||
                is_symbol_of(rule.function, function))
                entry->second.push_back(&rule);
    }
    return entry->second;
}

FunctionDecl *Chooser::find_wrapper(StringRef name)
{
    IdentifierInfo *identifier = sema.getPreprocessor().getIdentifierInfo(name);
    for (NamedDecl *found : sema.IdResolver.decls(identifier))
        if (is_wrapper(found))
            return cast<FunctionDecl>(found);
    return nullptr;
}

std::string full_name(const NamedDecl *declaration)
{
    std::string name = declaration->getNameAsString();
    for (const DeclContext *scope = declaration->getDeclContext(); scope;
         scope = scope->getParent())
        if (isa<NamespaceDecl, RecordDecl>(scope) && !scope->isInlineNamespace())
            if (const IdentifierInfo *outer = cast<NamedDecl>(scope)->getIdentifier())
                name.insert(0, (outer->getName() + "::").str());
    return name;
}

} // namespace linewise::callsite
