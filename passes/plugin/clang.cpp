// The entry points of linewise.so, for Clang: they read the options, and add the front end's
// consumers and the passes.
#include "bridge/pass_plugin.h"
#include "keep.h"
#include "options.h"
#include "passes.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace
{

bool is_our_object(StringRef path)
{
    StringRef name = llvm::sys::path::filename(path);
    return name == "linewise.so" || name == "linewise-passes.so";
}

// Under LTO, bitcode stands in for an object file, and is not meant for reading.
bool shows_ir(const CompilerInstance &compiler)
{
    frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
    return action == frontend::EmitLLVM ||
           (action == frontend::EmitBC && !compiler.getCodeGenOpts().PrepareForLTO);
}

void add_passes(const CompilerInstance &compiler, llvm::PassBuilder &builder)
{
    const CodeGenOptions &options = compiler.getCodeGenOpts();
    if (!options.DisableLLVMPasses) {
        linewise::add_embedding(builder);
        if (shows_ir(compiler))
            linewise::add_metadata(builder);
    } else if (llvm::none_of(options.PassPlugins, is_our_object)) {
        // Under -save-temps another process optimises the module, and it calls on pass plugins
        // only.
        linewise::add_early_embedding(builder, options.OptimizationLevel, options.OptimizeSize);
    }
}

class LinewiseAction : public PluginASTAction
{
  protected:
    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }

    bool ParseArgs(const CompilerInstance &compiler,
                   const std::vector<std::string> &arguments) override
    {
        DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
        for (const std::string &argument : arguments)
            if (llvm::Error error = options.read(argument))
                diagnostics.Report(
                    diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "linewise: %0"))
                    << toString(std::move(error));
        return true;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef /*file*/) override
    {
        compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
            [&compiler](llvm::PassBuilder &builder) { add_passes(compiler, builder); });
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(linewise::make_wrapping_consumer(compiler, std::move(options.wrapped)));
        if (!options.kept.empty())
            consumers.push_back(
                linewise::make_keeper(compiler.getASTContext(), std::move(options.kept)));
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }

  private:
    linewise::Options options;
};

const FrontendPluginRegistry::Add<LinewiseAction>
    registration("linewise", "Symbolic addresses and embedded IR for Linewise");

} // namespace

// For -fpass-plugin, which alone has an effect when Clang's input is IR.
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "linewise", LW_VERSION, linewise::add_embedding};
}
