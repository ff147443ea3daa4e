// The half of Rewriter that knows what is evaluated. It is written out because RecursiveASTVisitor
// follows the source as written, where this must follow what the code generator will emit.
#include "mentions.h"

#include "prototype.h"
#include "report.h"
#include "wrapper.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/IgnoreExpr.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using llvm::SaveAndRestore;

namespace linewise::callsite
{

namespace
{

constexpr const FunctionDecl *no_enclosing = nullptr;

// The instance that the declaration is, or is part of.
const DeclContext *instance_around(const Decl *declaration)
{
    const auto *scope = dyn_cast<DeclContext>(declaration);
    for (scope = scope ? scope : declaration->getDeclContext(); scope; scope = scope->getParent())
        if (isa<FunctionDecl>(scope) && is_instance(cast<FunctionDecl>(scope)))
            break;
    return scope;
}

// A lambda's mentions are named after the function that it is written in.
const FunctionDecl *named_function(const DeclContext *scope)
{
    while (isLambdaCallOperator(scope))
        scope = scope->getParent()->getParent();
    return dyn_cast<FunctionDecl>(scope);
}

} // namespace

void Rewriter::rewrite(Decl *declaration)
{
    // Reading a precompiled header can bring a declaration in the middle of another.
    const DeclContext *instance = instance_around(declaration);
    SaveAndRestore inside(outer, instances.find(instance));
    SaveAndRestore no_function(enclosing, no_enclosing);
    SaveAndRestore no_changes(changed_addresses, false);
    if (outer || !instance)
        walk(declaration);
}

void Rewriter::audit(Decl *declaration)
{
    SaveAndRestore late(obstacle, StringRef("this comes before the declaration that wraps it"));
    rewrite(declaration);
}

void Rewriter::walk(Decl *declaration)
{
    if (declaration->isInvalidDecl() || declaration->isTemplated())
        return;
    if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
        if (function->doesThisDeclarationHaveABody())
            walk_function(function);
        else if (is_wrapper(function) && defined.insert(function))
            adopt_wrapper(sema, function);
    } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
        walk_variable(variable);
    } else if (auto *alias = dyn_cast<TypedefNameDecl>(declaration)) {
        walk(alias->getUnderlyingType());
    } else if (auto *befriended = dyn_cast<FriendDecl>(declaration)) {
        if (NamedDecl *named = befriended->getFriendDecl())
            walk(named);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(declaration)) {
        for (Decl *member : cast<DeclContext>(declaration)->noload_decls())
            walk(member);
    }
}

void Rewriter::walk_function(FunctionDecl *function)
{
    SaveAndRestore inside(enclosing, named_function(function));
    SaveAndRestore constant(is_constant, function->isConsteval());
    for (ParmVarDecl *parameter : function->parameters())
        walk(parameter->getOriginalType());
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (CXXCtorInitializer *initializer : constructor->inits())
            walk(initializer->getInit());
    // No expression names a destructor, so an attempt to wrap one is refused here.
    if (isa<CXXDestructorDecl>(function))
        instances.declare(mention_of(function, function->getLocation()));
    walk(function->getBody());
}

void Rewriter::walk_variable(VarDecl *variable)
{
    walk(variable->getType());
    if (variable->hasInit())
        walk_initializer(variable);
    if (auto *cleanup = variable->getAttr<CleanupAttr>()) {
        Mention mention = mention_of(cleanup->getFunctionDecl(), cleanup->getLocation());
        if (FunctionDecl *instance = instances.declare(mention)) {
            variable->dropAttr<CleanupAttr>();
            variable->addAttr(
                CleanupAttr::CreateImplicit(sema.Context, instance, cleanup->getRange()));
        }
    }
    if (auto *decomposition = dyn_cast<DecompositionDecl>(variable))
        for (BindingDecl *binding : decomposition->bindings())
            if (VarDecl *holder = binding->getHoldingVar())
                walk_variable(holder);
}

void Rewriter::walk_initializer(VarDecl *variable)
{
    bool is_static = variable->hasGlobalStorage() && variable->hasConstantInitialization();
    SaveAndRestore constant(is_constant, is_constant || is_static || variable->isConstexpr());
    walk(variable->getInit());

    // Clang may have worked out the value already, with the addresses as they were.
    EvaluatedStmt *cache = variable->getEvaluatedStmt();
    if (!changed_addresses || !cache || !cache->WasEvaluated || cache->Evaluated.isAbsent() ||
        variable->getType()->isArithmeticType())
        return;
    cache->WasEvaluated = false;
    cache->Evaluated = APValue();
    if (!variable->evaluateValue() && is_constant)
        report(sema.Diags, variable->getLocation(),
               "the constant %0 is computed by a call through the address of a wrapped function; "
               "name that function with '__callsite_unwrapped'")
            << variable;
}

// The bounds of variable-length arrays are evaluated.
void Rewriter::walk(QualType type)
{
    while (!type.isNull() && type->isVariablyModifiedType()) {
        if (const auto *of = type->getAs<TypeOfExprType>())
            walk(of->getUnderlyingExpr());
        const ArrayType *array = type->getAsArrayTypeUnsafe();
        if (const auto *variable = dyn_cast_or_null<VariableArrayType>(array))
            walk(variable->getSizeExpr());
        type = array ? array->getElementType() : type->getPointeeType();
    }
}

void Rewriter::walk(Stmt *statement)
{
    if (!statement || spared.erase(statement) || walk_instead_of_children(statement))
        return;
    rewrite_node(statement);
    spare_children(statement);
    walk_beside_children(statement);
    for (Stmt *child : statement->children())
        walk(child);
}

// Returns whether the statement is one whose children are not what is evaluated.
bool Rewriter::walk_instead_of_children(Stmt *statement)
{
    switch (statement->getStmtClass()) {
    case Stmt::DeclStmtClass:
        for (Decl *declaration : cast<DeclStmt>(statement)->decls())
            walk(declaration);
        return true;
    case Stmt::CallExprClass:
        return cast<CallExpr>(statement)->isUnevaluatedBuiltinCall(sema.Context);
    case Stmt::UnaryExprOrTypeTraitExprClass: {
        auto *trait = cast<UnaryExprOrTypeTraitExpr>(statement);
        return trait->getKind() != UETT_SizeOf ||
               !trait->getTypeOfArgument()->isVariableArrayType();
    }
    case Stmt::GenericSelectionExprClass:
    case Stmt::ChooseExprClass:
        if (Expr *chosen = IgnoreParensSingleStep(cast<Expr>(statement)); chosen != statement)
            walk(chosen);
        return true;
    case Stmt::CXXNoexceptExprClass:
    case Stmt::RequiresExprClass:
        return true;
    case Stmt::CXXTypeidExprClass:
        return !cast<CXXTypeidExpr>(statement)->isPotentiallyEvaluated();
    case Stmt::ConstantExprClass: {
        auto *constant = cast<ConstantExpr>(statement);
        SaveAndRestore inside(is_constant, true);
        SaveAndRestore fixed(obstacle, constant->hasAPValueResult()
                                           ? StringRef("the compiler has already used its address")
                                           : obstacle);
        if (!constant->getType()->isArithmeticType())
            walk(constant->getSubExpr());
        return true;
    }
    case Stmt::LambdaExprClass:
        for (Expr *capture : cast<LambdaExpr>(statement)->capture_inits())
            walk(capture);
        walk(cast<LambdaExpr>(statement)->getCallOperator());
        return true;
    case Stmt::ConditionalOperatorClass: // one with no place in the source is from rewrite_call
        return cast<ConditionalOperator>(statement)->getQuestionLoc().isInvalid();
    default:
        return false;
    }
}

// What is evaluated with the statement, though it is not among its children.
void Rewriter::walk_beside_children(Stmt *statement)
{
    if (isa<ExplicitCastExpr, CompoundLiteralExpr, VAArgExpr>(statement)) {
        walk(cast<Expr>(statement)->getType());
    } else if (auto *list = dyn_cast<InitListExpr>(statement)) {
        walk(list->getArrayFiller());
    } else if (auto *parenthesized = dyn_cast<CXXParenListInitExpr>(statement)) {
        walk(parenthesized->getArrayFiller());
    } else if (auto *argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
        SaveAndRestore shared(enclosing, named_function(argument->getParam()->getDeclContext()));
        walk(argument->getExpr());
    } else if (auto *initializer = dyn_cast<CXXDefaultInitExpr>(statement)) {
        SaveAndRestore shared(enclosing, no_enclosing);
        walk(initializer->getExpr());
    } else if (auto *copy = dyn_cast<ArrayInitLoopExpr>(statement)) {
        walk(copy->getCommonExpr()->getSourceExpr());
    } else if (auto *opaque = dyn_cast<OpaqueValueExpr>(statement)) {
        walk(opaque->isUnique() ? opaque->getSourceExpr() : nullptr);
    } else if (auto *block = dyn_cast<BlockExpr>(statement)) {
        walk(block->getBody());
    } else if (auto *region = dyn_cast<CapturedStmt>(statement)) {
        walk(region->getCapturedStmt());
    } else if (auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
        for (OMPClause *clause : directive->clauses())
            for (Stmt *child : clause->children())
                walk(child);
    }
}

} // namespace linewise::callsite
