// The passes as LLVM's pass manager sees them.
#include "passes.h"

#include "annotate/annotate.h"
#include "instrument/record.h"
#include "instrument/request.h"
#include "specialize/marked.h"
#include "watch/watch.h"

#include <llvm-c/Core.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{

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

void refuse(LLVMModuleRef module, const char *why)
{
    std::string message = std::string("linewise: ") + why;
    unwrap(module)->getContext().diagnose(DiagnosticInfoInlineAsm(0, message, DS_Error));
}

// Each step returns whether it may have changed code.

struct Annotate {
    static constexpr StringLiteral name = "linewise-annotate";

    static bool apply(Module &module)
    {
        lw_attach_sites(wrap(&module));
        return false;
    }
};

struct Specialize {
    static constexpr StringLiteral name = "linewise-specialize";

    static bool apply(Module &module)
    {
        return lw_specialize_marked(wrap(&module));
    }
};

// Instruments too, if the module asks for that.
struct Embed {
    static constexpr StringLiteral name = "linewise-embed";

    static bool apply(Module &module)
    {
        if (!needs_embedding(module))
            return false;
        lw_mode mode = lw_requested_mode(wrap(&module));
        if (mode == LW_MODE_ANNOTATE)
            lw_embed_module(wrap(&module), wrap(&module));
        else if (!lw_can_instrument(wrap(&module)))
            refuse(wrap(&module), "this mode is for x86-64 and AArch64");
        else if (mode == LW_MODE_RECORD)
            lw_record_instrument(wrap(&module), refuse);
        else
            lw_watch_instrument(wrap(&module), mode);
        return mode != LW_MODE_ANNOTATE;
    }
};

struct ProtectEntries {
    static constexpr StringLiteral name = "linewise-protect-entries";

    static bool apply(Module &module)
    {
        bool records = lw_requested_mode(wrap(&module)) == LW_MODE_RECORD;
        if (records)
            lw_record_protect_entries(wrap(&module));
        return records;
    }
};

struct MarkKernel {
    static constexpr StringLiteral name = "linewise-mark-kernel";

    static bool apply(Module &module)
    {
        lw_mark_as_kernel(wrap(&module));
        return false;
    }
};

struct LendFile {
    static constexpr StringLiteral name = "linewise-lend-file";
    int file;

    bool apply(Module &module) const
    {
        lw_lend_file(wrap(&module), file);
        return false;
    }
};

template <lw_mode mode> struct Request {
    static constexpr StringLiteral name = "linewise-request-mode";

    static bool apply(Module &module)
    {
        lw_request_mode(wrap(&module), mode);
        return ProtectEntries::apply(module);
    }
};

template <lw_mode mode> struct Instrument {
    static constexpr StringRef name = mode == LW_MODE_RECORD  ? StringRef("linewise-record")
                                      : mode == LW_MODE_CACHE ? StringRef("linewise-cache")
                                                              : StringRef("linewise-sharing");

    static bool apply(Module &module)
    {
        Request<mode>::apply(module);
        Embed::apply(module);
        return true;
    }
};

// A pass that runs at -O0 too.
template <typename Step> struct Required : PassInfoMixin<Required<Step>> {
    Step step;

    static StringRef name()
    {
        return Step::name;
    }

    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        return step.apply(module) ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
};

template <typename Pass> void add_first(PassBuilder &builder, Pass pass = {})
{
    builder.registerPipelineStartEPCallback(
        [pass](ModulePassManager &passes, auto...) { passes.addPass(Pass(pass)); });
}

// A compiler that will write its module unoptimised offers no place for a pass, but does announce
// the pass that writes the module.
template <typename Action> void before_writing(PassBuilder &builder, Action action)
{
    builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
        [action](StringRef pass, const Any &unit) {
            const auto *module = any_cast<const Module *>(&unit);
            if (module && pass.ends_with("BitcodeWriterPass"))
                action(const_cast<Module &>(**module));
        });
}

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
    register_name<Required<Annotate>>(builder);
    register_name<Required<Specialize>>(builder);
    register_name<Required<Embed>>(builder);
    register_name<Required<Instrument<LW_MODE_RECORD>>>(builder);
    register_name<Required<Instrument<LW_MODE_CACHE>>>(builder);
    register_name<Required<Instrument<LW_MODE_SHARING>>>(builder);
}

void linewise::add_embedding(PassBuilder &builder)
{
    add_first<Required<Specialize>>(builder);
    add_first<Required<ProtectEntries>>(builder);
    add_last<Required<Embed>>(builder);
}

void linewise::add_kernel_mark(PassBuilder &builder)
{
    add_first<Required<MarkKernel>>(builder);
    before_writing(builder, MarkKernel::apply);
}

void linewise::add_file(PassBuilder &builder, int file)
{
    add_first(builder, Required<LendFile>{{}, {file}});
}

void linewise::add_metadata(PassBuilder &builder)
{
    add_last<Required<Annotate>>(builder);
}

void linewise::add_request(PassBuilder &builder, lw_mode mode)
{
    if (mode == LW_MODE_RECORD)
        add_first<Required<Request<LW_MODE_RECORD>>>(builder);
    else if (mode == LW_MODE_CACHE)
        add_first<Required<Request<LW_MODE_CACHE>>>(builder);
    else
        add_first<Required<Request<LW_MODE_SHARING>>>(builder);
    before_writing(builder, [mode](Module &module) { lw_request_mode(wrap(&module), mode); });
}

void linewise::add_early_embedding(PassBuilder &builder, unsigned speed, unsigned size)
{
    before_writing(builder, [&builder, speed, size](Module &module) {
        if (lw_requested_mode(wrap(&module)) != LW_MODE_ANNOTATE)
            refuse(wrap(&module),
                   "to instrument under -save-temps, use the flags of `linewise flags`");
        else if (needs_embedding(module))
            embed_optimized_copy(builder, optimization_level(speed, size), module);
    });
}
