// What -fplugin-arg-linewise-NAME=VALUE can say.
#ifndef LINEWISE_PLUGIN_OPTIONS_H
#define LINEWISE_PLUGIN_OPTIONS_H

#include "callsite/callsite.h"
#include "support/mode.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace linewise
{

struct Options {
    std::vector<std::string> kept; // functions to emit even if they are unused or always inlined
    std::vector<WrapRule> wrapped;
    lw_mode mode = LW_MODE_ANNOTATE;
    std::vector<std::string> entries;

    // Takes in one NAME=VALUE.
    llvm::Error read(llvm::StringRef argument);

    // Whether the options agree with each other.
    llvm::Error check() const;
};

} // namespace linewise

#endif
