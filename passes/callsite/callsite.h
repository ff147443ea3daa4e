// Call-site wrappers on an unmodified Clang.
//
// C has no templates, so a wrapper is kept as tokens and parsed again for each mention:
//   wrapper    takes the body out of the token stream, and leaves the parser a prototype
//   choice     says which wrappers a function has, by attribute or by option
//   mentions   walks each declaration before the code generator sees it
//   instances  declares a static function for each mention, for the mention to refer to
//   prototype  gives it its type and attributes
//   expand     makes the tokens of an instance's body
//   define     has Clang parse them, once the translation unit has ended
#ifndef LINEWISE_CALLSITE_CALLSITE_H
#define LINEWISE_CALLSITE_CALLSITE_H

#include <memory>
#include <string>
#include <vector>

namespace clang
{
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace linewise
{

// Wraps a function without an attribute.
struct WrapRule {
    std::string function; // with its scopes, for all overloads; `new` is short for `operator new`
    std::string wrapper;  // at file scope
    bool calls_only;      // the function's address stays its own
    bool is_quiet;        // a call that cannot be wrapped gets no warning
};

// The consumer must come before the code generator.
std::unique_ptr<clang::ASTConsumer> make_wrapping_consumer(clang::CompilerInstance &compiler,
                                                           std::vector<WrapRule> rules);

} // namespace linewise

#endif
