// Marks the functions that the options keep= and entry= name.
#ifndef LINEWISE_PLUGIN_KEEP_H
#define LINEWISE_PLUGIN_KEEP_H

#include <memory>
#include <string>
#include <vector>

namespace clang
{
class ASTConsumer;
class ASTContext;
} // namespace clang

namespace linewise
{

// Gives the named functions a body of their own, with the platform's ABI. A name is a symbol, or a
// name in the source with any part of its scope, which stands for all overloads and instances.
// It may follow "file.c:".
std::unique_ptr<clang::ASTConsumer> make_keeper(clang::ASTContext &context,
                                                std::vector<std::string> names);

// Gives the same functions `__attribute__((annotate(annotation)))` instead.
std::unique_ptr<clang::ASTConsumer>
make_annotator(clang::ASTContext &context, std::vector<std::string> names, const char *annotation);

} // namespace linewise

#endif
