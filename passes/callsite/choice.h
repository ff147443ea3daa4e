// Which wrappers a function has: those of the options, then those of callsite_wrapped_by.
#ifndef LINEWISE_CALLSITE_CHOICE_H
#define LINEWISE_CALLSITE_CHOICE_H

#include "callsite.h"

#include <clang/Sema/Sema.h>

namespace linewise::callsite
{

struct Choice {
    clang::FunctionDecl *wrapper; // null if a rule's wrapper has not been defined
    const WrapRule *rule;         // null if an attribute chose it
};

class Chooser
{
  public:
    Chooser(clang::Sema &sema, llvm::ArrayRef<WrapRule> rules);

    // Outermost first.
    llvm::SmallVector<Choice, 2> wrappers_of(const clang::FunctionDecl *function);

  private:
    llvm::ArrayRef<const WrapRule *> rules_for(const clang::FunctionDecl *function);
    clang::FunctionDecl *find_wrapper(llvm::StringRef name);

    clang::Sema &sema;
    llvm::ArrayRef<WrapRule> rules;
    llvm::DenseMap<const clang::FunctionDecl *, llvm::TinyPtrVector<const WrapRule *>> matches;
};

// With its namespaces and classes, but not inline or unnamed namespaces or template arguments.
std::string full_name(const clang::NamedDecl *declaration);

} // namespace linewise::callsite

#endif
