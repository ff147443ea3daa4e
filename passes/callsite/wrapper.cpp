#include "wrapper.h"

#include "report.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace linewise::callsite
{
namespace
{

constexpr StringRef key_prefix = "__callsite_wrapper.";
constexpr StringRef first_key = "__callsite_wrapper.0";
constexpr StringRef unwrapped_keyword = "__callsite_unwrapped";

// Reads one definition, from its first keyword on. Specifiers that come before that have gone to
// the parser already, and become part of the prototype as the others do.
class DefinitionReader
{
  public:
    DefinitionReader(Sema &sema, const Token &first)
        : sema(sema), preprocessor(sema.getPreprocessor()), token(first)
    {
    }

    // Returns what the parser is to see in the definition's place.
    std::vector<Token> read()
    {
        SourceLocation start = token.getLocation();
        IdentifierInfo *key = unused_key();
        stored.push_back(make_literal(
            preprocessor, tok::numeric_constant,
            std::to_string(Sema::AlignPackInfo::getRawEncoding(sema.AlignPackStack.CurrentValue)),
            start));
        if (!read_specifiers() || !read_parameters(key) || !read_body()) {
            report(sema.Diags, token.is(tok::eof) ? start : token.getLocation(),
                   "a wrapper is written '__callsite_wrapper static inline __callsite_ReturnT "
                   "NAME(__callsite_Args args) { ... }'",
                   DiagnosticsEngine::Fatal);
            return {token};
        }
        MacroInfo *macro = preprocessor.AllocateMacroInfo(start);
        macro->setDefinitionEndLoc(token.getLocation());
        macro->setTokens(stored, preprocessor.getPreprocessorAllocator());
        preprocessor.appendDefMacroDirective(key, macro);
        prototype.push_back(make_token(tok::semi, token.getLocation()));
        return prototype;
    }

  private:
    IdentifierInfo *unused_key()
    {
        for (unsigned number = 0;; number++) {
            IdentifierInfo *key =
                preprocessor.getIdentifierInfo((key_prefix + Twine(number)).str());
            if (!key->hasMacroDefinition())
                return key;
        }
    }

    bool is_in_header() const
    {
        return !token.isOneOf(tok::l_brace, tok::semi, tok::eof);
    }

    bool read_specifiers()
    {
        unsigned keywords = 0;
        unsigned results = 0;
        for (; is_in_header() && word_of(token) != "__callsite_Args"; preprocessor.Lex(token)) {
            if (word_of(token) == "__callsite_wrapper") {
                keywords++;
            } else if (word_of(token) == "__callsite_ReturnT") {
                results++;
                prototype.push_back(keyword("void"));
            } else {
                prototype.push_back(token);
            }
        }
        return is_in_header() && keywords == 1 && results == 1 && prototype.back().is(tok::l_paren);
    }

    bool read_parameters(IdentifierInfo *key)
    {
        prototype.push_back(keyword("int"));
        preprocessor.Lex(token);
        if (token.is(tok::ellipsis))
            preprocessor.Lex(token);
        if (token.isNot(tok::identifier))
            return false;
        stored.push_back(token);
        prototype.push_back(make_word(key, token.getLocation()));
        preprocessor.Lex(token);
        if (token.isNot(tok::r_paren))
            return false;
        for (; is_in_header(); preprocessor.Lex(token))
            prototype.push_back(token);
        return token.is(tok::l_brace);
    }

    bool read_body()
    {
        for (int depth = 0; token.isNot(tok::eof); preprocessor.Lex(token)) {
            // The parser acts on other pragmas once only, and they cannot be precompiled.
            if (token.isAnnotation() && token.isNot(tok::annot_pragma_loop_hint))
                report(sema.Diags, token.getLocation(),
                       "this directive cannot be used in a wrapper");
            else
                stored.push_back(token);
            depth += token.is(tok::l_brace) - token.is(tok::r_brace);
            if (!depth)
                return true;
        }
        return false;
    }

    Token keyword(StringRef name) const
    {
        return make_word(preprocessor.getIdentifierInfo(name), token.getLocation());
    }

    Sema &sema;
    Preprocessor &preprocessor;
    Token token;
    std::vector<Token> prototype;
    std::vector<Token> stored; // the packing, the name of the arguments, and the body
};

class Watcher
{
  public:
    explicit Watcher(CompilerInstance &compiler)
        : compiler(compiler),
          keyword(compiler.getPreprocessor().getIdentifierInfo("__callsite_wrapper")),
          result(compiler.getPreprocessor().getIdentifierInfo("__callsite_ReturnT"))
    {
    }

    // The token is the very one that the parser is about to receive.
    void operator()(const Token &token)
    {
        if (token.is(tok::identifier) &&
            (token.getIdentifierInfo() == keyword || token.getIdentifierInfo() == result) &&
            !is_reading && compiler.hasSema())
            replace_definition(const_cast<Token &>(token));
    }

  private:
    LLVM_ATTRIBUTE_NOINLINE void replace_definition(Token &first)
    {
        is_reading = true;
        std::vector<Token> tokens = DefinitionReader(compiler.getSema(), first).read();
        is_reading = false;
        first = tokens.front();
        Preprocessor &preprocessor = compiler.getPreprocessor();
        if (tokens.size() > 1)
            preprocessor.EnterTokenStream(
                ArrayRef(tokens).drop_front().copy(preprocessor.getPreprocessorAllocator()),
                /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
    }

    CompilerInstance &compiler;
    const IdentifierInfo *keyword;
    const IdentifierInfo *result;
    bool is_reading = false;
};

} // namespace

bool WrapperText::has_word(StringRef word) const
{
    return llvm::any_of(body, [&](const Token &token) { return word_of(token) == word; });
}

void watch_for_wrappers(CompilerInstance &compiler)
{
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.getIdentifierTable().get(unwrapped_keyword, tok::kw___extension__);
    preprocessor.setTokenWatcher(Watcher(compiler));
}

bool has_wrappers(Preprocessor &preprocessor)
{
    return preprocessor.isMacroDefined(first_key);
}

bool is_wrapper(const Decl *declaration)
{
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    return function && function->getNumParams() == 1 &&
           function->getParamDecl(0)->getName().starts_with(key_prefix);
}

WrapperText text_of(Preprocessor &preprocessor, const FunctionDecl *wrapper)
{
    IdentifierInfo *key = preprocessor.getIdentifierInfo(wrapper->getParamDecl(0)->getName());
    ArrayRef<Token> stored = preprocessor.getMacroInfo(key)->tokens();
    unsigned packing = 0;
    llvm::to_integer(preprocessor.getSpelling(stored[0]), packing);
    return {Sema::AlignPackInfo::getFromRawEncoding(packing), stored[1], stored.drop_front(2)};
}

void adopt_wrapper(Sema &sema, FunctionDecl *wrapper)
{
    if (!wrapper->getLexicalDeclContext()->getRedeclContext()->isFileContext())
        report(sema.Diags, wrapper->getLocation(), "a wrapper must be at file or namespace scope");
    else if (wrapper->getOwningModule()) // which would not carry the macro
        report(sema.Diags, wrapper->getLocation(),
               "a wrapper cannot be in a module; put it in a header");
    else if (!wrapper->getReturnType()->isVoidType())
        report(sema.Diags, wrapper->getLocation(), "a wrapper must return '__callsite_ReturnT'");
    else if (const FunctionDecl *previous = wrapper->getPreviousDecl()) {
        report(sema.Diags, wrapper->getLocation(), "redefinition of %0") << wrapper;
        report(sema.Diags, previous->getLocation(), "first defined here", DiagnosticsEngine::Note);
    }
    wrapper->setIsUsed();
    sema.UndefinedButUsed.erase(wrapper);

    WrapperText text = text_of(sema.getPreprocessor(), wrapper);
    auto &unused = sema.UnusedFileScopedDecls;
    auto is_named = [&](const DeclaratorDecl *helper) {
        return helper->getIdentifier() && text.has_word(helper->getName());
    };
    unused.erase(std::remove_if(unused.begin(nullptr, /*LocalOnly=*/true), unused.end(), is_named),
                 unused.end());
}

bool is_unwrapped_keyword(Sema &sema, const UnaryOperator *operation)
{
    if (operation->getOpcode() != UO_Extension)
        return false;
    SmallString<32> buffer;
    SourceLocation spelling = sema.getSourceManager().getSpellingLoc(operation->getOperatorLoc());
    return sema.getPreprocessor().getSpelling(spelling, buffer) == unwrapped_keyword;
}

DeclRefExpr *make_name(FunctionDecl *function, SourceLocation where)
{
    ASTContext &context = function->getASTContext();
    return DeclRefExpr::Create(
        context, {}, {}, function, /*RefersToEnclosingVariableOrCapture=*/false, where,
        function->getType(), context.getLangOpts().CPlusPlus ? VK_LValue : VK_PRValue);
}

StringRef word_of(const Token &token)
{
    const IdentifierInfo *word = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    return word ? word->getName() : "";
}

Token make_token(tok::TokenKind kind, SourceLocation where)
{
    Token token;
    token.startToken();
    token.setKind(kind);
    token.setLocation(where);
    return token;
}

Token make_word(IdentifierInfo *word, SourceLocation where)
{
    Token token = make_token(word->getTokenID(), where);
    token.setIdentifierInfo(word);
    return token;
}

Token make_literal(Preprocessor &preprocessor, tok::TokenKind kind, StringRef spelling,
                   SourceLocation where)
{
    Token token = make_token(kind, where);
    preprocessor.CreateString(spelling, token, where, where);
    return token;
}

} // namespace linewise::callsite
