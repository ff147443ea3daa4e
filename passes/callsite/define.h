// Gives instances their bodies, at the end of the translation unit. Clang's parser for delayed
// templates does the work, in C as well: it enters a function's scopes again and parses tokens.
#ifndef LINEWISE_CALLSITE_DEFINE_H
#define LINEWISE_CALLSITE_DEFINE_H

#include "instances.h"

namespace linewise::callsite
{

class Definer
{
  public:
    explicit Definer(clang::Sema &sema) : sema(sema)
    {
    }

    // Returns false after an error.
    bool define(const Instance &instance);

    // Reports the mistakes in a wrapper that has no instance.
    void check(clang::FunctionDecl *wrapper);

    using Shown = llvm::DenseSet<std::pair<unsigned, clang::SourceLocation>>;

  private:
    void parse(const Instance &instance);

    clang::Sema &sema;
    Shown shown; // the diagnostics so far, so that a thousand instances do not repeat one
};

} // namespace linewise::callsite

#endif
