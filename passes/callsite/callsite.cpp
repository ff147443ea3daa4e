// The consumer: when each step happens.
#include "callsite.h"

#include "define.h"
#include "mentions.h"
#include "report.h"
#include "wrapper.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/Frontend/CompilerInstance.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

// An instance can use a template that mentions a wrapped function, whose instance can use another.
constexpr unsigned max_generations = 64;

// What a translation unit needs once it has a wrapper or a rule.
struct Wrapping {
    Wrapping(Sema &sema, ArrayRef<WrapRule> rules)
        : sema(sema), instances(sema, rules), rewriter(sema, instances), definer(sema)
    {
    }

    void define_instances()
    {
        std::deque<Instance> &all = instances.all();
        size_t next = 0;
        for (unsigned generation = 0; next < all.size(); generation++) {
            if (generation == max_generations) {
                report(sema.Diags, all[next].site.location,
                       "instances of %0 for %1 lead to others more than %2 deep")
                    << all[next].wrapper << all[next].callee << max_generations;
                return;
            }
            for (size_t end = all.size(); next < end; next++)
                define(all[next]);
            do
                sema.PerformPendingInstantiations();
            while (sema.DefineUsedVTables());
        }
    }

    void define(Instance &instance)
    {
        // It comes back to us for its own mentions, and then goes to the code generator.
        if (definer.define(instance))
            sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(instance.function));
    }

    void check_unused_wrappers()
    {
        llvm::SetVector<FunctionDecl *> unused = rewriter.wrappers();
        for (const Instance &instance : instances.all())
            unused.remove(instance.wrapper);
        for (FunctionDecl *wrapper : unused)
            if (!sema.getSourceManager().isInSystemHeader(wrapper->getLocation()))
                definer.check(wrapper);
    }

    Sema &sema;
    Instances instances;
    Rewriter rewriter;
    Definer definer;
};

class WrappingConsumer : public ASTConsumer, public ASTMutationListener
{
  public:
    WrappingConsumer(CompilerInstance &compiler, std::vector<WrapRule> rules)
        : compiler(compiler), rules(std::move(rules))
    {
        watch_for_wrappers(compiler);
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group)
            handle(declaration);
        return true;
    }

    void HandleInlineFunctionDefinition(FunctionDecl *function) override
    {
        handle(function);
    }

    void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override
    {
        handle(variable);
    }

    ASTMutationListener *GetASTMutationListener() override
    {
        return this;
    }

    // Such as a constructor, which runs the members' initialisers.
    void CompletedImplicitDefinition(const FunctionDecl *function) override
    {
        handle(const_cast<FunctionDecl *>(function));
    }

    void HandleTranslationUnit(ASTContext & /*context*/) override
    {
        if (!wrapping || compiler.getDiagnostics().hasFatalErrorOccurred())
            return;
        for (Decl *declaration : std::exchange(handled, {}))
            wrapping->rewriter.audit(declaration);
        wrapping->define_instances();
        wrapping->check_unused_wrappers();
    }

  private:
    void handle(Decl *declaration)
    {
        if (!wrapping && (!rules.empty() || has_wrappers(compiler.getPreprocessor())))
            wrapping.emplace(compiler.getSema(), rules);
        handled.push_back(declaration);
        if (wrapping)
            wrapping->rewriter.rewrite(declaration);
    }

    CompilerInstance &compiler;
    std::vector<WrapRule> rules;
    std::vector<Decl *> handled;
    std::optional<Wrapping> wrapping;
};

} // namespace
} // namespace linewise::callsite

std::unique_ptr<ASTConsumer> linewise::make_wrapping_consumer(CompilerInstance &compiler,
                                                              std::vector<WrapRule> rules)
{
    return std::make_unique<callsite::WrappingConsumer>(compiler, std::move(rules));
}
