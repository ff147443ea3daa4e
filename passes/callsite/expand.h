// The tokens of an instance's body: its wrapper's, with the __callsite_ words filled in.
#ifndef LINEWISE_CALLSITE_EXPAND_H
#define LINEWISE_CALLSITE_EXPAND_H

#include "instances.h"
#include "wrapper.h"

namespace linewise::callsite
{

// The variable of the type __callsite_ReturnT that the body declares, if any. There are no void
// variables, so with a void callee such a body is parsed as if the callee returned the int 0.
const clang::Token *result_variable(const WrapperText &text);

// An instance with no callee gets expressions of unknown type for all that depends on one, so that
// parsing it finds the mistakes that every instance would have. Returns false after a diagnostic.
bool expand(clang::Sema &sema, const Instance &instance, clang::CachedTokens &tokens);

// An expression that Clang accepts anywhere, without a word.
clang::Expr *make_unknown(clang::ASTContext &context, clang::SourceLocation where);

} // namespace linewise::callsite

#endif
