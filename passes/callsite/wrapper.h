// Wrappers, from the tokens of their definitions.
//
// The parser is given `void name(int KEY);` with the wrapper's own specifiers and attributes, so
// that Clang's rules of scope apply to the name. The body is stored as the macro KEY, which no
// source can spell, so that a precompiled header carries it.
#ifndef LINEWISE_CALLSITE_WRAPPER_H
#define LINEWISE_CALLSITE_WRAPPER_H

#include <clang/Sema/Sema.h>

namespace linewise::callsite
{

struct WrapperText {
    clang::Sema::AlignPackInfo packing; // the #pragma pack in force
    const clang::Token &arguments;      // the name after __callsite_Args
    llvm::ArrayRef<clang::Token> body;  // with its braces, and its macros expanded

    bool has_word(llvm::StringRef word) const;
};

// Takes the definitions of wrappers out of what the parser reads, from now on.
void watch_for_wrappers(clang::CompilerInstance &compiler);

// Whether there has been one, here or in a precompiled header.
bool has_wrappers(clang::Preprocessor &preprocessor);

bool is_wrapper(const clang::Decl *declaration);

WrapperText text_of(clang::Preprocessor &preprocessor, const clang::FunctionDecl *wrapper);

// Checks a wrapper's place, and keeps Clang from calling it undefined or its helpers unused.
void adopt_wrapper(clang::Sema &sema, clang::FunctionDecl *wrapper);

// Whether this is `__callsite_unwrapped`, which the parser takes for `__extension__`.
bool is_unwrapped_keyword(clang::Sema &sema, const clang::UnaryOperator *operation);

clang::DeclRefExpr *make_name(clang::FunctionDecl *function, clang::SourceLocation where);

// The spelling of an identifier or keyword, and nothing for other tokens.
llvm::StringRef word_of(const clang::Token &token);

clang::Token make_token(clang::tok::TokenKind kind, clang::SourceLocation where);
clang::Token make_word(clang::IdentifierInfo *word, clang::SourceLocation where);
clang::Token make_literal(clang::Preprocessor &preprocessor, clang::tok::TokenKind kind,
                          llvm::StringRef spelling, clang::SourceLocation where);

} // namespace linewise::callsite

#endif
