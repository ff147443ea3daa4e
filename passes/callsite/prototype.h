// The declaration of an instance: its type, parameters and attributes.
#ifndef LINEWISE_CALLSITE_PROTOTYPE_H
#define LINEWISE_CALLSITE_PROTOTYPE_H

#include "instances.h"
#include "wrapper.h"

namespace linewise::callsite
{

// The callee's type, with a parameter for each argument that the mention passes. A large struct
// that the wrapper only passes on goes by reference: inlining does not always remove its copy.
clang::QualType type_of_instance(clang::ASTContext &context, const Mention &mention,
                                 const WrapperText &text);

// The local variable of such a struct that the argument is a copy of, or null.
clang::Expr *copied_variable(const clang::ASTContext &context, clang::Expr *argument);

// What the instance needs to pass its arguments on as the mention would have, and without a
// second warning about them.
void inherit_attributes(const Mention &mention, clang::FunctionDecl *function);

// A static function in the wrapper's place, with its attributes, and parameters args_0, args_1...
clang::FunctionDecl *declare_copy(clang::Sema &sema, clang::FunctionDecl *wrapper,
                                  clang::DeclarationName name, clang::QualType type);

bool is_instance(const clang::Decl *declaration);

} // namespace linewise::callsite

#endif
