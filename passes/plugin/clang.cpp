// The entry points for Clang: they read the options, and add the front end's
// consumers and the passes.
#include "bridge/pass_plugin.h"
#include "instrument/record.h"
#include "keep.h"
#include "options.h"
#include "passes.h"
#include "specialize/marked.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <sys/mman.h>
#include <unistd.h>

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

// Whether the module is assembled in this process, and leaves it in no other form.
bool only_assembles(const CompilerInstance &compiler)
{
    const CodeGenOptions &options = compiler.getCodeGenOpts();
    return compiler.getFrontendOpts().ProgramAction == frontend::EmitObj &&
           !options.DisableIntegratedAS && !options.PrepareForLTO &&
           options.getEmbedBitcode() == CodeGenOptions::Embed_Off;
}

// The options of the code generator keep the callback, and so the file, until the object is
// written.
void lend_file(CodeGenOptions &options)
{
    int descriptor = memfd_create("linewise", MFD_CLOEXEC);
    if (descriptor < 0)
        return;
    std::shared_ptr<void> closer(nullptr, [descriptor](void *) { close(descriptor); });
    options.PassBuilderCallbacks.emplace_back([descriptor, closer](llvm::PassBuilder &builder) {
        linewise::add_file(builder, descriptor);
    });
}

// Under -save-temps another process has seen the macros.
bool is_for_kernel(const CompilerInstance &compiler)
{
    const std::pair<std::string, bool> definition("__KERNEL__", /*undefines=*/false);
    return llvm::is_contained(compiler.getPreprocessorOpts().Macros, definition) ||
           compiler.getCodeGenOpts().CodeModel == "kernel";
}

void add_passes(const CompilerInstance &compiler, lw_mode mode, llvm::PassBuilder &builder)
{
    const CodeGenOptions &options = compiler.getCodeGenOpts();
    if (is_for_kernel(compiler))
        linewise::add_kernel_mark(builder);
    if (mode != LW_MODE_ANNOTATE)
        linewise::add_request(builder, mode);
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

void define_entry_macro(Preprocessor &preprocessor, bool records)
{
    const char *meaning = records ? "__attribute__((annotate(\"" LW_ENTRY_ANNOTATION "\")))" : "";
    preprocessor.setPredefines(preprocessor.getPredefines() +
                               "#ifndef LINEWISE_ENTRY\n#define LINEWISE_ENTRY " + meaning +
                               "\n#endif\n");
}

class LinewiseAction : public PluginASTAction
{
  public:
    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }

    bool ParseArgs(const CompilerInstance &compiler,
                   const std::vector<std::string> &arguments) override
    {
        DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
        auto report = [&diagnostics](llvm::Error error) {
            if (error)
                diagnostics.Report(
                    diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "linewise: %0"))
                    << toString(std::move(error));
        };
        for (const std::string &argument : arguments)
            report(options.read(argument));
        report(options.check());
        return true;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                   StringRef /*file*/) override
    {
        compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
            [&compiler, mode = options.mode](llvm::PassBuilder &builder) {
                add_passes(compiler, mode, builder);
            });
        if (only_assembles(compiler))
            lend_file(compiler.getCodeGenOpts());
        define_entry_macro(compiler.getPreprocessor(), options.mode == LW_MODE_RECORD);
        compiler.getPreprocessor().setPredefines(compiler.getPreprocessor().getPredefines() +
                                                 LW_SPECIALIZE_MACROS);
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(linewise::make_wrapping_consumer(compiler, std::move(options.wrapped)));
        if (!options.kept.empty())
            consumers.push_back(
                linewise::make_keeper(compiler.getASTContext(), std::move(options.kept)));
        if (!options.entries.empty())
            consumers.push_back(linewise::make_annotator(
                compiler.getASTContext(), std::move(options.entries), LW_ENTRY_ANNOTATION));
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
