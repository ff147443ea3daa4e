// The half of Rewriter that changes mentions.
#include "mentions.h"

#include "prototype.h"
#include "report.h"
#include "wrapper.h"

#include <clang/AST/IgnoreExpr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

FunctionDecl *function_named_by(Expr *expression)
{
    if (auto *name = dyn_cast<DeclRefExpr>(expression))
        return dyn_cast<FunctionDecl>(name->getDecl());
    auto *member = dyn_cast<MemberExpr>(expression);
    return member ? dyn_cast<FunctionDecl>(member->getMemberDecl()) : nullptr;
}

Expr *make_pointer(Sema &sema, FunctionDecl *function, SourceLocation where)
{
    return ImplicitCastExpr::Create(sema.Context, sema.Context.getPointerType(function->getType()),
                                    CK_FunctionToPointerDecay, make_name(function, where), nullptr,
                                    VK_PRValue, {});
}

// `__builtin_is_constant_evaluated() ? constant : running`, which the code generator folds.
Expr *make_selection(Sema &sema, Expr *constant, Expr *running)
{
    ASTContext &context = sema.Context;
    SourceLocation where = running->getExprLoc();
    FunctionDecl *builtin =
        sema.CreateBuiltin(&context.Idents.get("__builtin_is_constant_evaluated"),
                           context.getFunctionType(context.BoolTy, {}, {}),
                           Builtin::BI__builtin_is_constant_evaluated, where);
    Expr *test = CallExpr::Create(context, make_pointer(sema, builtin, where), {}, context.BoolTy,
                                  VK_PRValue, where, {});
    return new (context) ConditionalOperator(test, {}, constant, {}, running, running->getType(),
                                             VK_PRValue, OK_Ordinary);
}

// The standard library allocates with __builtin_operator_new, which has the type of the operator
// that it stands for.
FunctionDecl *resolve_allocation_builtin(ASTContext &context, const CallExpr *call)
{
    unsigned id = call->getBuiltinCallee();
    if (id != Builtin::BI__builtin_operator_new && id != Builtin::BI__builtin_operator_delete)
        return nullptr;
    DeclarationName name = context.DeclarationNames.getCXXOperatorName(
        id == Builtin::BI__builtin_operator_new ? OO_New : OO_Delete);
    for (NamedDecl *found : context.getTranslationUnitDecl()->lookup(name))
        if (auto *function = dyn_cast<FunctionDecl>(found))
            if (context.hasSameType(function->getType(), call->getCallee()->getType()))
                return function;
    return nullptr;
}

// Under _FORTIFY_SOURCE, glibc makes `printf` and its kin macros for `__printf_chk` and the like.
FunctionDecl *resolve_fortified(Sema &sema, const FunctionDecl *callee)
{
    StringRef name = callee->getIdentifier() && callee->isVariadic() ? callee->getName() : "";
    name.consume_front("__builtin_");
    if (!name.consume_front("__") || !name.consume_back("_chk"))
        return nullptr;
    for (NamedDecl *found : sema.IdResolver.decls(&sema.Context.Idents.get(name)))
        if (auto *plain = dyn_cast<FunctionDecl>(found))
            if (plain->isVariadic() && !plain->param_empty() &&
                plain->getNumParams() < callee->getNumParams())
                return plain;
    return nullptr;
}

} // namespace

Mention Rewriter::mention_of(FunctionDecl *callee, SourceLocation where) const
{
    Mention mention = {callee, {where, enclosing}, outer};
    mention.obstacle = obstacle;
    return mention;
}

// The name that `f`, `(f)`, `&f`, `*f` and the like consist of.
Expr *Rewriter::find_reference(Expr *expression, bool through_casts) const
{
    for (Expr *previous = nullptr; expression != previous;) {
        previous = expression;
        auto *unary = dyn_cast<UnaryOperator>(expression);
        if (spared.contains(expression) || (unary && is_unwrapped_keyword(sema, unary)))
            return nullptr;
        if (unary && (unary->getOpcode() == UO_AddrOf || unary->getOpcode() == UO_Deref))
            expression = unary->getSubExpr();
        else if (through_casts ? isa<CastExpr>(expression) : isa<ImplicitCastExpr>(expression))
            expression = cast<CastExpr>(expression)->getSubExpr();
        else
            expression = IgnoreParensSingleStep(expression);
    }
    return isa<DeclRefExpr>(expression) && function_named_by(expression) ? expression : nullptr;
}

void Rewriter::rewrite_node(Stmt *statement)
{
    if (isa<DeclRefExpr, MemberExpr>(statement))
        rewrite_reference(cast<Expr>(statement));
    else if (auto *call = dyn_cast<CallExpr>(statement))
        rewrite_call(call);
    else if (auto *allocation = dyn_cast<CXXNewExpr>(statement))
        rewrite_new(allocation);
    else if (auto *deletion = dyn_cast<CXXDeleteExpr>(statement))
        rewrite_delete(deletion);
    else if (auto *construction = dyn_cast<CXXConstructExpr>(statement)) // only to be refused
        instances.declare(mention_of(construction->getConstructor(), construction->getLocation()));
    else if (auto *marked = dyn_cast<AttributedStmt>(statement);
             marked && hasSpecificAttr<MustTailAttr>(marked->getAttrs()))
        tail_call = cast<ReturnStmt>(marked->getSubStmt())->getRetValue()->IgnoreParens();
}

void Rewriter::rewrite_call(CallExpr *call)
{
    Expr *reference = find_reference(call->getCallee());
    if (!reference || is_wrapper(function_named_by(reference)))
        return;
    Mention mention = mention_of(function_named_by(reference), reference->getExprLoc());
    if (FunctionDecl *allocator = resolve_allocation_builtin(sema.Context, call))
        mention.callee = allocator;
    else if (FunctionDecl *plain = resolve_fortified(sema, mention.callee))
        mention.fortified = std::exchange(mention.callee, plain);
    mention.call = call;
    mention.must_be_tail_call = call == tail_call;
    bool may_be_constant = mention.callee->isConstexpr();
    if (may_be_constant && mention.callee->isVariadic())
        mention.obstacle = "it is both constexpr and variadic";
    if (FunctionDecl *instance = is_constant ? nullptr : instances.declare(mention)) {
        for (auto [index, parameter] : llvm::enumerate(instance->parameters()))
            if (parameter->getType()->isReferenceType() && call->getArg(index)->isPRValue())
                call->setArg(index, copied_variable(sema.Context, call->getArg(index)));
        Expr *pointer = make_pointer(sema, instance, mention.site.location);
        call->setCallee(may_be_constant ? make_selection(sema, call->getCallee(), pointer)
                                        : pointer);
    }
    spared.insert(call->getCallee());
}

void Rewriter::rewrite_reference(Expr *reference)
{
    FunctionDecl *callee = function_named_by(reference);
    if (!callee)
        return;
    if (is_wrapper(callee) && obstacle.empty())
        report(sema.Diags, reference->getExprLoc(),
               "the wrapper %0 can be named only in 'callsite_wrapped_by'")
            << callee;
    auto *member = dyn_cast<MemberExpr>(reference);
    Mention mention = mention_of(callee, reference->getExprLoc());
    mention.is_address = !member;
    FunctionDecl *instance = instances.declare(mention);
    if (!instance)
        return;
    changed_addresses = true;
    if (member)
        member->setMemberDecl(instance);
    else
        cast<DeclRefExpr>(reference)->setDecl(instance);
}

void Rewriter::rewrite_new(CXXNewExpr *allocation)
{
    auto declare = [&](FunctionDecl *callee) {
        return callee && !is_constant
                   ? instances.declare(mention_of(callee, allocation->getBeginLoc()))
                   : nullptr;
    };
    if (FunctionDecl *instance = declare(allocation->getOperatorNew()))
        allocation->setOperatorNew(instance);
    // For when the constructor throws.
    if (FunctionDecl *instance = declare(allocation->getOperatorDelete()))
        allocation->setOperatorDelete(instance);
}

void Rewriter::rewrite_delete(CXXDeleteExpr *deletion)
{
    if (is_constant || !deletion->getOperatorDelete())
        return;
    Mention mention = mention_of(deletion->getOperatorDelete(), deletion->getBeginLoc());
    const CXXRecordDecl *record = deletion->getDestroyedType()->getAsCXXRecordDecl();
    const CXXDestructorDecl *destructor = record ? record->getDestructor() : nullptr;
    if (destructor && destructor->isVirtual() && !deletion->isArrayForm() &&
        !deletion->isGlobalDelete())
        mention.obstacle = "a virtual destructor makes the call";
    // This node has no setter.
    if (FunctionDecl *instance = instances.declare(mention))
        ::new (deletion) CXXDeleteExpr(deletion->getType(), deletion->isGlobalDelete(),
                                       deletion->isArrayForm(), deletion->isArrayFormAsWritten(),
                                       deletion->doesUsualArrayDeleteWantSize(), instance,
                                       deletion->getArgument(), deletion->getBeginLoc());
}

// Some names stand where nothing can call the function through them, or ask to be left alone.
void Rewriter::spare_children(Stmt *statement)
{
    if (auto *conversion = dyn_cast<CastExpr>(statement)) {
        if (conversion->getCastKind() == CK_PointerToBoolean ||
            conversion->getCastKind() == CK_ToVoid)
            spare_test(conversion->getSubExpr());
    } else if (auto *binary = dyn_cast<BinaryOperator>(statement)) {
        if (binary->isEqualityOp())
            spare_comparison(binary);
        if (binary->isLogicalOp())
            for (Expr *operand : {binary->getLHS(), binary->getRHS()})
                spare_test(operand);
    } else if (auto *unary = dyn_cast<UnaryOperator>(statement)) {
        if (unary->getOpcode() == UO_LNot)
            spare_test(unary->getSubExpr());
        if (is_unwrapped_keyword(sema, unary))
            spare_operand(unary);
    } else if (auto *branch = dyn_cast<IfStmt>(statement)) {
        spare_test(branch->getCond());
    } else if (auto *conditional = dyn_cast<ConditionalOperator>(statement)) {
        spare_test(conditional->getCond());
    }
}

// The parser reads `__callsite_unwrapped(f)(g())` as a prefix operator on all of `(f)(g())`.
void Rewriter::spare_operand(UnaryOperator *keyword)
{
    Stmt *operand = keyword->getSubExpr();
    while (!isa<ParenExpr>(operand)) {
        auto first = llvm::find_if(operand->children(), [&](const Stmt *child) {
            return child && child->getBeginLoc() == operand->getBeginLoc();
        });
        if (first == operand->child_end())
            break;
        operand = *first;
    }
    spared.insert(operand);
}

// `if (f)` asks whether a weak function exists, and its instance always does.
void Rewriter::spare_test(Expr *condition)
{
    if (condition && find_reference(condition))
        spared.insert(condition);
}

// An instance made for a comparison could equal nothing, so the function itself is compared.
void Rewriter::spare_comparison(BinaryOperator *comparison)
{
    Expr *operands[] = {comparison->getLHS(), comparison->getRHS()};
    for (int side : {0, 1}) {
        Expr *reference = find_reference(operands[side], /*through_casts=*/true);
        if (!reference)
            continue;
        spared.insert(operands[side]);
        if (!operands[!side]->IgnoreParenCasts()->isNullPointerConstant(
                sema.Context, Expr::NPC_ValueDependentIsNotNull)) {
            Mention mention = mention_of(function_named_by(reference), reference->getExprLoc());
            mention.is_address = true;
            mention.obstacle =
                "it is compared with a pointer, and each mention has an address of its own";
            instances.declare(mention);
        }
    }
}

} // namespace linewise::callsite
