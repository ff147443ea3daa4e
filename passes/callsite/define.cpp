#include "define.h"

#include "expand.h"
#include "prototype.h"
#include "report.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

// While it lives, a diagnostic that has been shown is dropped, with its notes.
class RepeatFilter : public DiagnosticConsumer
{
  public:
    RepeatFilter(DiagnosticsEngine &engine, Definer::Shown &shown)
        : engine(engine), shown(shown), client(engine.getClient()), owned(engine.takeClient())
    {
        engine.setClient(this, /*ShouldOwnClient=*/false);
    }

    ~RepeatFilter() override
    {
        engine.setClient(client, owned.release() != nullptr);
    }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override
    {
        if (level != DiagnosticsEngine::Note)
            is_new = shown.insert({diagnostic.getID(), diagnostic.getLocation()}).second;
        any_was_new |= is_new;
        if (is_new)
            client->HandleDiagnostic(level, diagnostic);
    }

    // A repeat does not count towards -ferror-limit.
    bool IncludeInDiagnosticCounts() const override
    {
        return false;
    }

    bool showed_any() const
    {
        return any_was_new;
    }

  private:
    DiagnosticsEngine &engine;
    Definer::Shown &shown;
    DiagnosticConsumer *client;
    std::unique_ptr<DiagnosticConsumer> owned;
    bool is_new = false;
    bool any_was_new = false;
};

void note_mentions(DiagnosticsEngine &diagnostics, const Instance &innermost)
{
    diagnostics.setLastDiagnosticIgnored(false);
    for (const Instance *instance = &innermost; instance; instance = instance->outer)
        report(diagnostics, instance->site.location, "in the instance of %0 for this mention of %1",
               DiagnosticsEngine::Note)
            << instance->wrapper << instance->callee;
}

QualType with_result(ASTContext &context, QualType function, QualType result)
{
    const auto *type = function->castAs<FunctionProtoType>();
    return context.getFunctionType(result, type->getParamTypes(), type->getExtProtoInfo());
}

} // namespace

bool Definer::define(const Instance &instance)
{
    FunctionDecl *function = instance.function;
    QualType type = function->getType();
    bool is_void = function->getReturnType()->isVoidType();
    // The code generator discards what a void function returns.
    if (is_void && result_variable(text_of(sema.getPreprocessor(), instance.wrapper)))
        function->setType(with_result(sema.Context, type, sema.Context.IntTy));

    DiagnosticErrorTrap errors(sema.Diags);
    bool needs_note = false;
    {
        RepeatFilter filter(sema.Diags, shown);
        // `return void_call();` is an extension in C.
        if (is_void)
            sema.Diags.IncrementAllExtensionsSilenced();
        parse(instance);
        if (is_void)
            sema.Diags.DecrementAllExtensionsSilenced();
        needs_note = filter.showed_any();
    }
    if (needs_note)
        note_mentions(sema.Diags, instance);
    function->setType(type);
    return !errors.hasErrorOccurred();
}

void Definer::check(FunctionDecl *wrapper)
{
    ASTContext &context = sema.Context;
    QualType unknown = context.getTypeOfExprType(make_unknown(context, wrapper->getLocation()),
                                                 TypeOfKind::Qualified);
    FunctionDecl *function = declare_copy(sema, wrapper, wrapper->getDeclName(),
                                          context.getFunctionType(unknown, {}, {}));
    function->setHasImplicitReturnZero(true); // the callee may be void
    parse({function, wrapper, nullptr, nullptr, {wrapper->getLocation(), nullptr}, nullptr, {}});
}

void Definer::parse(const Instance &instance)
{
    LateParsedTemplate body = {{}, instance.function, FPOptions(sema.getLangOpts())};
    if (!expand(sema, instance, body.Toks))
        return;
    llvm::SaveAndRestore packing(sema.AlignPackStack.CurrentValue,
                                 text_of(sema.getPreprocessor(), instance.wrapper).packing);
    llvm::SaveAndRestore file_scope(sema.TUScope, sema.getCurScope());
    sema.LateTemplateParser(sema.OpaqueParser, body);
}

} // namespace linewise::callsite
