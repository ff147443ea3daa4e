// The entry point for opt and lld.
#include "bridge/pass_plugin.h"
#include "passes.h"

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "linewise", LW_VERSION, [](llvm::PassBuilder &builder) {
                linewise::register_names(builder);
                linewise::add_embedding(builder);
                linewise::add_metadata(builder);
            }};
}
