// Finds the evaluated mentions of wrapped functions, and makes them refer to instances.
#ifndef LINEWISE_CALLSITE_MENTIONS_H
#define LINEWISE_CALLSITE_MENTIONS_H

#include "instances.h"

namespace linewise::callsite
{

// Nodes are changed in place, since a default argument or an initialiser has many parents. A node
// that has been changed is no longer a mention, so walking code twice does no harm.
class Rewriter
{
  public:
    Rewriter(clang::Sema &sema, Instances &instances) : sema(sema), instances(instances)
    {
    }

    void rewrite(clang::Decl *declaration);

    // For code that may have been generated: reports the mentions that it still has.
    void audit(clang::Decl *declaration);

    // The wrappers that have been met.
    const llvm::SetVector<clang::FunctionDecl *> &wrappers() const
    {
        return defined;
    }

  private:
    void walk(clang::Decl *declaration);
    void walk_function(clang::FunctionDecl *function);
    void walk_variable(clang::VarDecl *variable);
    void walk_initializer(clang::VarDecl *variable);
    void walk(clang::QualType type);
    void walk(clang::Stmt *statement);
    bool walk_instead_of_children(clang::Stmt *statement);
    void walk_beside_children(clang::Stmt *statement);

    void rewrite_node(clang::Stmt *statement);
    void rewrite_call(clang::CallExpr *call);
    void rewrite_reference(clang::Expr *reference);
    void rewrite_new(clang::CXXNewExpr *allocation);
    void rewrite_delete(clang::CXXDeleteExpr *deletion);

    void spare_children(clang::Stmt *statement);
    void spare_operand(clang::UnaryOperator *keyword);
    void spare_test(clang::Expr *condition);
    void spare_comparison(clang::BinaryOperator *comparison);
    clang::Expr *find_reference(clang::Expr *expression, bool through_casts = false) const;
    Mention mention_of(clang::FunctionDecl *callee, clang::SourceLocation where) const;

    clang::Sema &sema;
    Instances &instances;
    llvm::SetVector<clang::FunctionDecl *> defined;
    llvm::DenseSet<const clang::Stmt *> spared; // not to be walked, when the walk comes to them

    // Where the walk is.
    const clang::FunctionDecl *enclosing = nullptr;
    Instance *outer = nullptr;
    const clang::Expr *tail_call = nullptr;
    llvm::StringRef obstacle;
    bool is_constant = false;       // calls here are made by the compiler, not by the program
    bool changed_addresses = false; // in this top-level declaration
};

} // namespace linewise::callsite

#endif
