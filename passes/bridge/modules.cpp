/* Reads and verifies modules, and turns LLVM's errors and crashes into messages. */
#include "bridge/modules.h"

#include "bridge/debug.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <cstring>

using namespace llvm;

static bool fail(char **problem, const Twine &text)
{
    *problem = strdup(text.str().c_str());
    return false;
}

static bool succeeded(Error error, char **problem)
{
    return !error || fail(problem, "the bitcode is truncated or damaged (" +
                                       toString(std::move(error)) + "); build it again");
}

static bool reject(StringRef report, char **problem)
{
    auto [complaint, rest] = report.split('\n');
    StringRef subject = rest.split('\n').first.trim();
    return fail(problem,
                "the IR is not valid: " + complaint + (subject.empty() ? "" : " ") + subject);
}

// Debug info that is broken is dropped, as the compiler drops it.
static bool verify(Module &module, char **problem)
{
    std::string report;
    raw_string_ostream stream(report);
    bool debug_info_is_broken = false;
    if (verifyModule(module, &stream, &debug_info_is_broken))
        return reject(report, problem);
    if (debug_info_is_broken)
        StripDebugInfo(module);
    return true;
}

// LLVM makes no promise about later bitcode, even when it happens to read it.
static bool is_readable_version(MemoryBufferRef buffer, char **problem)
{
    Expected<std::string> producer = getBitcodeProducerString(buffer);
    if (!succeeded(producer.takeError(), problem))
        return false;
    StringRef version = *producer;
    unsigned major = 0;
    if (!version.consume_front("LLVM") || version.consumeInteger(10, major) ||
        major <= LLVM_VERSION_MAJOR)
        return true;
    return fail(problem, "the bitcode is from LLVM " + Twine(major) + ", which is newer than the " +
                             "LLVM " + Twine(LLVM_VERSION_MAJOR) + " that Linewise was built " +
                             "with; compile it with clang-" + Twine(LLVM_VERSION_MAJOR));
}

static Module *read_bitcode(LLVMContext &context, MemoryBufferRef buffer, char **problem)
{
    if (!is_readable_version(buffer, problem))
        return nullptr;
    auto module = getLazyBitcodeModule(buffer, context, /*ShouldLazyLoadMetadata=*/true);
    return succeeded(module.takeError(), problem) ? module->release() : nullptr;
}

static Module *read_text(LLVMContext &context, MemoryBufferRef buffer, char **problem)
{
    SourceMgr sources;
    sources.setDiagHandler([](const SMDiagnostic &, void *) {});
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(buffer), SMLoc());
    SMDiagnostic diagnostic;
    auto module = std::make_unique<Module>("", context);
    // Upgrading debug info runs the verifier, and exits if it fails.
    if (!LLParser(buffer.getBuffer(), sources, diagnostic, module.get(), nullptr, context)
             .Run(/*UpgradeDebugInfo=*/false))
        return verify(*module, problem) ? module.release() : nullptr;
    fail(problem, "line " + Twine(diagnostic.getLineNo()) + " is not IR that LLVM " +
                      Twine(LLVM_VERSION_MAJOR) + " can parse: " + diagnostic.getMessage());
    return nullptr;
}

LLVMModuleRef lw_llvm_read(LLVMContextRef context, const char *bytes, size_t size, char **problem)
{
    unwrap(context)->setDiagnosticHandlerCallBack([](auto, void *) {});
    StringRef contents(bytes, size);
    contents.consume_front("\xef\xbb\xbf");
    bool is_bitcode =
        contents.size() >= 4 && isBitcode(contents.bytes_begin(), contents.bytes_end());
    Module *module = (is_bitcode ? read_bitcode : read_text)(
        *unwrap(context), MemoryBufferRef(contents, ""), problem);
    // LLVM's own default aligns an i64 to 4 bytes, as no 64-bit target does.
    if (module && module->getDataLayoutStr().empty())
        module->setDataLayout("e-i64:64-i128:128-f80:128");
    return wrap(module);
}

bool lw_llvm_finish_module(LLVMModuleRef module, char **problem)
{
    Module &lazy = *unwrap(module);
    return lazy.isMaterialized() ||
           (succeeded(lazy.materializeMetadata(), problem) && verify(lazy, problem));
}

bool lw_llvm_read_all(LLVMModuleRef module, char **problem)
{
    return succeeded(unwrap(module)->materializeAll(), problem) && verify(*unwrap(module), problem);
}

bool lw_llvm_read_function(LLVMValueRef function, char **problem)
{
    return succeeded(unwrap<Function>(function)->materialize(), problem);
}

bool lw_llvm_strip_and_verify(LLVMValueRef function, char **problem)
{
    std::string report;
    raw_string_ostream stream(report);
    lw_llvm_remember_types(function);
    stripDebugInfo(*unwrap<Function>(function));
    return !verifyFunction(*unwrap<Function>(function), &stream) || reject(report, problem);
}

[[noreturn]] static void abandon(void *reason, const char *message, bool /*diagnose*/)
{
    *static_cast<std::string *>(reason) = message;
    CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

bool lw_llvm_run_guarded(void (*action)(void *context), void *context, char **problem)
{
    std::string reason = "LLVM crashed on it";
    ScopedFatalErrorHandler fatal_errors(abandon, &reason);
    install_bad_alloc_error_handler(abandon, &reason);
    CrashRecoveryContext::Enable();
    bool survived = CrashRecoveryContext().RunSafely([&] { action(context); });
    CrashRecoveryContext::Disable();
    remove_bad_alloc_error_handler();
    return survived || fail(problem, "the IR is damaged (" + reason + "); build it again");
}

static lw_llvm_abi abi_of(const Triple &triple)
{
    if (triple.getArch() == Triple::x86_64 && !triple.isOSWindows())
        return LW_LLVM_ABI_X86_64;
    if (triple.getArch() == Triple::aarch64 && !triple.isOSWindows() && !triple.isOSDarwin())
        return LW_LLVM_ABI_AARCH64;
    return LW_LLVM_ABI_OTHER;
}

lw_llvm_target lw_llvm_target_of(LLVMModuleRef module)
{
    Triple triple(unwrap(module)->getTargetTriple());
    if (triple.str().empty())
        triple = Triple("x86_64-pc-linux-gnu");
    const DataLayout &layout = unwrap(module)->getDataLayout();
    StringRef architecture = Triple::getArchTypeName(triple.getArch());
    return {
        architecture.data(), // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
        triple.isArch64Bit() && triple.isLittleEndian() && layout.isLittleEndian() &&
            layout.getPointerSizeInBits() == 64,
        abi_of(triple),
    };
}
