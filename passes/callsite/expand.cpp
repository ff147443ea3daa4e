#include "expand.h"

#include "report.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

class Expander
{
  public:
    Expander(Sema &sema, const Instance &instance, CachedTokens &output)
        : sema(sema), preprocessor(sema.getPreprocessor()), instance(instance),
          text(text_of(preprocessor, instance.wrapper)), output(output),
          arguments(instance.function->parameters())
    {
        // Fortification adds its arguments before the format, which is the last fixed one.
        if (instance.fortified)
            arguments.erase(arguments.begin() + instance.callee->getNumParams() - 1,
                            arguments.begin() + instance.fortified->getNumParams() - 1);
    }

    bool run()
    {
        for (rest = text.body; !rest.empty() && is_good;)
            expand_next();
        return is_good;
    }

  private:
    void expand_next()
    {
        const Token &token = take();
        StringRef word = word_of(token);
        where = token.getLocation();
        if (word == word_of(text.arguments) && accept(tok::ellipsis))
            add_arguments(arguments);
        else if (returns_rvalue_variable(token))
            add_moved(token, instance.function->getReturnType());
        else if (!word.consume_front("__callsite_") || !expand_keyword(word))
            output.push_back(token);
    }

    // Until C++23, `T &&result = ...; return result;` needs a cast.
    bool returns_rvalue_variable(const Token &token) const
    {
        const Token *variable = instance.function->getReturnType()->isRValueReferenceType()
                                    ? result_variable(text)
                                    : nullptr;
        return variable && word_of(token) == word_of(*variable) &&
               output.back().is(tok::kw_return) && rest.front().is(tok::semi);
    }

    bool expand_keyword(StringRef word)
    {
        const SourceManager &sources = sema.getSourceManager();
        PresumedLoc site = sources.getPresumedLoc(sources.getFileLoc(instance.site.location));
        if (word == "Callee")
            add_callee();
        else if (word == "ReturnT")
            add_type(instance.function->getReturnType());
        else if (word == "Arg")
            add_indexed_argument();
        else if (word == "ARG_COUNT")
            add_number(arguments.size());
        else if (word == "RETURNS_VOID")
            add_number(instance.callee && instance.callee->getReturnType()->isVoidType());
        else if (word == "FILE")
            add_path(site.getFilename());
        else if (word == "LINE")
            add_number(site.getLine());
        else if (word == "COLUMN")
            add_number(site.getColumn());
        else if (word == "FUNCTION")
            add_name(instance.site.function);
        else if (word == "CALLEE_NAME")
            add_name(instance.callee);
        else
            return false;
        return true;
    }

    void add_callee()
    {
        FunctionDecl *callee = instance.callee;
        if (!callee)
            return add_unknown();
        SourceLocation start = where;
        bool is_call = rest.front().is(tok::l_paren);
        bool gives_zero = is_call && callee->getReturnType()->isVoidType() && result_variable(text);
        // A statement expression, since `(call, 0)` as a statement would draw a warning.
        if (gives_zero)
            add({tok::kw___extension__, tok::l_paren, tok::l_brace});
        if (instance.fortified && accept_whole_pack()) {
            add_annotation(tok::annot_primary_expr, make_name(instance.fortified, where));
            add(tok::l_paren);
            add_arguments(instance.function->parameters());
            add(tok::r_paren);
        } else {
            add_annotation(tok::annot_primary_expr, make_name(callee, where));
            if (is_call)
                add_call_arguments();
        }
        if (gives_zero) {
            where = start;
            add(tok::semi);
            add_number(0);
            add({tok::semi, tok::r_brace, tok::r_paren});
        }
    }

    void add_call_arguments()
    {
        llvm::SaveAndRestore in_call(call_depth, 0);
        do {
            call_depth += rest.front().is(tok::l_paren) - rest.front().is(tok::r_paren);
            expand_next();
        } while (call_depth && !rest.empty());
    }

    void add_arguments(ArrayRef<ParmVarDecl *> parameters)
    {
        if (!instance.callee)
            return add_unknown();
        for (const ParmVarDecl *parameter : parameters) {
            add_argument(parameter);
            add(tok::comma);
        }
        // With no arguments, a comma of the source's is left over instead.
        if (output.back().is(tok::comma))
            output.pop_back();
        else
            accept(tok::comma);
    }

    void add_indexed_argument()
    {
        uint64_t index = 0;
        if (!accept(tok::l_paren) || rest.front().isNot(tok::numeric_constant) ||
            !llvm::to_integer(preprocessor.getSpelling(take()), index) || !accept(tok::r_paren)) {
            report(sema.Diags, where, "'__callsite_Arg' takes a number, as in '__callsite_Arg(0)'");
            is_good = false;
        } else if (!instance.callee) {
            add_unknown();
        } else if (index >= arguments.size()) {
            report(sema.Diags, where, "there is no argument %0: %1 is given %2 argument%s2")
                << std::to_string(index) << instance.callee
                << static_cast<unsigned>(arguments.size());
            is_good = false;
        } else {
            add_argument(arguments[index]);
        }
    }

    // The callee receives objects as std::forward would pass them. All others see lvalues.
    void add_argument(const ParmVarDecl *parameter)
    {
        QualType type = parameter->getType();
        bool is_moved = call_depth == 1 &&
                        (type->isRValueReferenceType() || type->getAsCXXRecordDecl()) &&
                        output.back().isOneOf(tok::l_paren, tok::comma) &&
                        rest.front().isOneOf(tok::r_paren, tok::comma);
        Token name = make_word(parameter->getIdentifier(), where);
        if (is_moved)
            add_moved(name, type);
        else
            output.push_back(name);
    }

    void add_moved(const Token &name, QualType type)
    {
        add({tok::kw_static_cast, tok::less});
        add_type(sema.Context.getRValueReferenceType(type.getNonReferenceType()));
        add({tok::greater, tok::l_paren});
        output.push_back(name);
        add(tok::r_paren);
    }

    void add_path(StringRef file)
    {
        SmallString<256> path = file;
        Preprocessor::processPathForFileMacro(path, sema.getLangOpts(),
                                              sema.Context.getTargetInfo());
        add_string(path);
    }

    void add_name(const FunctionDecl *function)
    {
        add_string(function ? full_name(function) : "");
    }

    void add_string(StringRef value)
    {
        std::string spelling;
        llvm::raw_string_ostream(spelling).write_escaped(value);
        output.push_back(
            make_literal(preprocessor, tok::string_literal, '"' + spelling + '"', where));
    }

    void add_number(unsigned value)
    {
        output.push_back(
            make_literal(preprocessor, tok::numeric_constant, std::to_string(value), where));
    }

    void add_type(QualType type)
    {
        TypeSourceInfo *written = sema.Context.getTrivialTypeSourceInfo(type, where);
        add_annotation(tok::annot_typename, sema.CreateParsedType(type, written).getAsOpaquePtr());
    }

    void add_unknown()
    {
        add_annotation(tok::annot_primary_expr, make_unknown(sema.Context, where));
    }

    void add_annotation(tok::TokenKind kind, void *value)
    {
        add(kind);
        output.back().setAnnotationEndLoc(where);
        output.back().setAnnotationValue(value);
    }

    void add(tok::TokenKind kind)
    {
        output.push_back(make_token(kind, where));
    }

    void add(std::initializer_list<tok::TokenKind> kinds)
    {
        for (tok::TokenKind kind : kinds)
            add(kind);
    }

    const Token &take()
    {
        const Token &token = rest.front();
        rest = rest.drop_front();
        return token;
    }

    bool accept(tok::TokenKind kind)
    {
        if (rest.empty() || rest.front().isNot(kind))
            return false;
        take();
        return true;
    }

    // `(args...)`
    bool accept_whole_pack()
    {
        if (rest.size() < 4 || rest[0].isNot(tok::l_paren) ||
            word_of(rest[1]) != word_of(text.arguments) || rest[2].isNot(tok::ellipsis) ||
            rest[3].isNot(tok::r_paren))
            return false;
        rest = rest.drop_front(4);
        return true;
    }

    Sema &sema;
    Preprocessor &preprocessor;
    const Instance &instance;
    WrapperText text;
    CachedTokens &output;
    SmallVector<ParmVarDecl *> arguments; // those that the source passes
    ArrayRef<Token> rest;                 // ends in a brace, so it is not empty after a word
    SourceLocation where;
    int call_depth = 0; // of parentheses, inside a call of the callee
    bool is_good = true;
};

} // namespace

const Token *result_variable(const WrapperText &text)
{
    for (const Token &token : text.body) {
        if (word_of(token) != "__callsite_ReturnT")
            continue;
        const Token *name = &token + 1;
        while (name->isOneOf(tok::kw_const, tok::kw_volatile))
            name++;
        if (name->is(tok::identifier))
            return name;
    }
    return nullptr;
}

bool expand(Sema &sema, const Instance &instance, CachedTokens &tokens)
{
    return Expander(sema, instance, tokens).run();
}

Expr *make_unknown(ASTContext &context, SourceLocation where)
{
    return RecoveryExpr::Create(context, context.DependentTy, where, where, {});
}

} // namespace linewise::callsite
