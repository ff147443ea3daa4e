// Instances: one static function for each mention of a wrapped function.
//
// In an instance's body the callee is a mention like any other, except that it keeps the first
// mention's site, and that no wrapper applies inside itself. That is how several wrappers nest.
#ifndef LINEWISE_CALLSITE_INSTANCES_H
#define LINEWISE_CALLSITE_INSTANCES_H

#include "choice.h"

#include <deque>

namespace linewise::callsite
{

struct Site {
    clang::SourceLocation location;
    const clang::FunctionDecl *function; // null outside functions
};

struct Instance {
    clang::FunctionDecl *function;
    clang::FunctionDecl *wrapper;
    clang::FunctionDecl *callee;
    clang::FunctionDecl *fortified; // see Mention
    Site site;
    Instance *outer; // the instance whose body has the mention
    llvm::TinyPtrVector<clang::FunctionDecl *>
        inner; // what stands for the callee in this one's body
};

struct Mention {
    clang::FunctionDecl *callee;
    Site site;
    Instance *outer;
    clang::CallExpr *call = nullptr; // if the source has a call, with arguments
    // What _FORTIFY_SOURCE's macros call in the callee's place, with more arguments.
    clang::FunctionDecl *fortified = nullptr;
    bool is_address = false;
    bool must_be_tail_call = false;
    llvm::StringRef obstacle = ""; // why the mention cannot be changed, if it cannot

    clang::FunctionDecl *called() const
    {
        return fortified ? fortified : callee;
    }
};

class Instances
{
  public:
    Instances(clang::Sema &sema, llvm::ArrayRef<WrapRule> rules);

    // Declares the function that the mention is to refer to. Returns null if the callee has no
    // wrapper, or after a diagnostic.
    clang::FunctionDecl *declare(const Mention &mention);

    // In the order of their declaration. References stay valid.
    std::deque<Instance> &all()
    {
        return instances;
    }

    // Null for an instance from a precompiled header.
    Instance *find(const clang::DeclContext *function) const
    {
        return by_function.lookup(function);
    }

  private:
    std::optional<Choice> choose(const Mention &mention);
    llvm::StringRef find_obstacle(const Mention &mention, const clang::FunctionDecl *wrapper);
    void refuse(const Mention &mention, const Choice &choice, const llvm::Twine &reason);
    void give_symbol(const Instance &instance);

    clang::Sema &sema;
    Chooser chooser;
    std::deque<Instance> instances;
    llvm::DenseMap<const clang::DeclContext *, Instance *> by_function;
    llvm::DenseSet<clang::SourceLocation> refused;
};

} // namespace linewise::callsite

#endif
