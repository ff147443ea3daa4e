// Where the passes join LLVM's pipelines. They go last, in the order in which they are added: what
// is embedded must be what the optimiser made, and must come before any instrumentation.
#ifndef LINEWISE_PLUGIN_PASSES_H
#define LINEWISE_PLUGIN_PASSES_H

#include "support/mode.h"

namespace llvm
{
class PassBuilder;
}

namespace linewise
{

// Makes linewise-annotate, linewise-embed and a linewise-MODE for each other mode known to -passes.
void register_names(llvm::PassBuilder &builder);

// Embeds the IR and the site table, unless the module has them already.
void add_embedding(llvm::PassBuilder &builder);

// Has the embedding instrument the module, in this process or in the next.
void add_request(llvm::PassBuilder &builder, lw_mode mode);

// Has the embedding use the section that Linux's linker scripts know.
void add_kernel_mark(llvm::PassBuilder &builder);

// Has the embedding use lw_lend_file().
void add_file(llvm::PassBuilder &builder, int file);

// Attaches the sites as metadata, which is of use only where the output is IR.
void add_metadata(llvm::PassBuilder &builder);

// For a compiler that will write its module unoptimised, for another process to finish: embeds
// what the optimiser makes of a copy. `size` is 1 for -Os and 2 for -Oz.
void add_early_embedding(llvm::PassBuilder &builder, unsigned speed, unsigned size);

} // namespace linewise

#endif
