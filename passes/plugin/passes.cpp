// The passes as LLVM's pass manager sees them.
#include "passes.h"

#include "annotate/annotate.h"

#include <llvm-c/Core.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{

// Runs as the object is loaded, before anything that depends on the layout of LLVM's classes. The
// host's handler turns the error into a diagnostic.
__attribute__((constructor(101))) void check_host()
{
    unsigned major = 0;
    LLVMGetVersion(&major, nullptr, nullptr);
    if (major != LLVM_VERSION_MAJOR)
        report_fatal_error("linewise: this plugin is for LLVM " + Twine(LLVM_VERSION_MAJOR) +
                               ", not " + Twine(major) +
                               "; compile with `linewise cc`, or build Linewise for this LLVM",
                           /*gen_crash_diag=*/false);
}

// Several ways of loading us can meet, and ThinLTO runs the end of the pipeline again when it
// links, so the first to come does the work.
bool needs_embedding(Module &module)
{
    Triple target(module.getTargetTriple());
    if (target.isOSBinFormatELF() && !target.isNVPTX())
        return !lw_has_embedded_module(wrap(&module));
    std::string message = "linewise: no IR is embedded for " + target.str() + ", which is not ELF";
    module.getContext().diagnose(DiagnosticInfoInlineAsm(0, message, DS_Warning));
    return false;
}

struct Annotate {
    static constexpr StringLiteral name = "linewise-annotate";

    static void observe(Module &module)
    {
        lw_attach_sites(wrap(&module));
    }
};

struct Embed {
    static constexpr StringLiteral name = "linewise-embed";

    static void observe(Module &module)
    {
        if (needs_embedding(module))
            lw_embed_module(wrap(&module), wrap(&module));
    }
};

// A pass that changes no code, and runs at -O0 too.
template <typename Observer> struct Observing : PassInfoMixin<Observing<Observer>> {
    static StringRef name()
    {
        return Observer::name;
    }

    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        Observer::observe(module);
        return PreservedAnalyses::all();
    }
};

template <typename Pass> void add_last(PassBuilder &builder)
{
    auto add = [](ModulePassManager &passes, auto...) { passes.addPass(Pass()); };
    builder.registerOptimizerLastEPCallback(add);
    builder.registerFullLinkTimeOptimizationLastEPCallback(add);
}

template <typename Pass> void register_name(PassBuilder &builder)
{
    builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
        if (name == Pass::name())
            passes.addPass(Pass());
        return name == Pass::name();
    });
}

OptimizationLevel optimization_level(unsigned speed, unsigned size)
{
    const OptimizationLevel for_speed[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                           OptimizationLevel::O2, OptimizationLevel::O3};
    if (size)
        return size == 1 ? OptimizationLevel::Os : OptimizationLevel::Oz;
    return for_speed[speed];
}

void embed_optimized_copy(PassBuilder &builder, OptimizationLevel level, Module &module)
{
    std::unique_ptr<Module> copy = CloneModule(module);
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(components);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.buildPerModuleDefaultPipeline(level).run(*copy, modules);
    lw_embed_module(wrap(copy.get()), wrap(&module));
}

} // namespace

void linewise::register_names(PassBuilder &builder)
{
    register_name<Observing<Annotate>>(builder);
    register_name<Observing<Embed>>(builder);
}

void linewise::add_embedding(PassBuilder &builder)
{
    add_last<Observing<Embed>>(builder);
}

void linewise::add_metadata(PassBuilder &builder)
{
    add_last<Observing<Annotate>>(builder);
}

// Such a compiler offers no place for a pass, but does announce the pass that writes the module.
void linewise::add_early_embedding(PassBuilder &builder, unsigned speed, unsigned size)
{
    builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
        [&builder, speed, size](StringRef pass, const Any &unit) {
            const auto *module = any_cast<const Module *>(&unit);
            if (!module || !pass.ends_with("BitcodeWriterPass"))
                return;
            auto &target = const_cast<Module &>(**module);
            if (needs_embedding(target))
                embed_optimized_copy(builder, optimization_level(speed, size), target);
        });
}
