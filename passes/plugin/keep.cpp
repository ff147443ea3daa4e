#include "keep.h"

#include "support/source_name.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

using namespace clang;

namespace
{

void keep(FunctionDecl *function)
{
    ASTContext &context = function->getASTContext();
    // The optimiser takes a `used` function to have callers that it cannot see.
    function->addAttr(UsedAttr::CreateImplicit(context));
    // C's `inline` leaves the body to another file.
    if (context.GetGVALinkageForFunction(function) == GVA_AvailableExternally)
        function->setImplicitlyInline(false);
}

// Calls `mark` on the definitions of the functions that have one of the names.
class Marker : public ASTConsumer
{
  public:
    Marker(ASTContext &context, std::vector<std::string> names,
           std::function<void(FunctionDecl *)> mark)
        : symbols(context), names(std::move(names)), mark(std::move(mark))
    {
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group)
            visit(declaration);
        return true;
    }

    void HandleInlineFunctionDefinition(FunctionDecl *function) override
    {
        visit(function);
    }

  private:
    void visit(Decl *declaration)
    {
        if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration))
            for (Decl *member : cast<DeclContext>(declaration)->decls())
                visit(member);
        auto *function = dyn_cast<FunctionDecl>(declaration);
        if (function && function->doesThisDeclarationHaveABody() && !function->isTemplated() &&
            !function->isInvalidDecl() && is_wanted(function))
            mark(function);
    }

    bool is_wanted(const FunctionDecl *function)
    {
        std::string qualified = function->getQualifiedNameAsString();
        return llvm::any_of(names, [&](const std::string &given) {
            const char *name = lw_name_after_file(given.c_str()); // a compiler sees one file only
            if (lw_may_name_function(qualified.c_str(), name))
                return true;
            bool may_be_symbol =
                StringRef(name).starts_with("_Z") || function->hasAttr<AsmLabelAttr>();
            return may_be_symbol && (symbols.getName(function) == name ||
                                     llvm::is_contained(symbols.getAllManglings(function), name));
        });
    }

    ASTNameGenerator symbols;
    std::vector<std::string> names;
    std::function<void(FunctionDecl *)> mark;
};

} // namespace

std::unique_ptr<ASTConsumer> linewise::make_keeper(ASTContext &context,
                                                   std::vector<std::string> names)
{
    return std::make_unique<Marker>(context, std::move(names), keep);
}

std::unique_ptr<ASTConsumer> linewise::make_annotator(ASTContext &context,
                                                      std::vector<std::string> names,
                                                      const char *annotation)
{
    return std::make_unique<Marker>(
        context, std::move(names), [annotation](FunctionDecl *function) {
            function->addAttr(
                AnnotateAttr::CreateImplicit(function->getASTContext(), annotation, nullptr, 0));
        });
}
