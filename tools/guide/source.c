/* Splits an expression into C's tokens, and explains the characters that cannot be in one. */
#include "guide/source.h"

#include "support/source_name.h"
#include "support/text.h"
#include "support/vector.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* The bytes of the source that an error quotes on each side of its place. */
#define QUOTED_BYTES 72

/* A spelling comes before those that it starts with. */
static const char *const punctuators[] = {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+",
                                          "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",  "!",  "<",
                                          ">",  "?",  ":",  ".",  "(",  ")",  "[",  "]",  ","};

#define NO_CHANGE "an assumption cannot change anything"

/* What other languages and word processors leave in an expression. */
static const struct mistake {
    const char *spelling, *cause;
} mistakes[] = {
    {"===", "'===' is not C; write '=='"},
    {"!==", "'!==' is not C; write '!='"},
    {"<>", "'<>' is not C; write '!='"},
    {"=<", "'=<' is not C; write '<='"},
    {"=>", "'=>' is not C; write '>=', or '!a || b' for \"a implies b\""},
    {"++", "'++' increments, and " NO_CHANGE},
    {"--", "'--' decrements, and " NO_CHANGE},
    {"+=", "'+=' assigns, and " NO_CHANGE},
    {"-=", "'-=' assigns, and " NO_CHANGE},
    {"&=", "'&=' assigns, and " NO_CHANGE},
    {"|=", "'|=' assigns, and " NO_CHANGE},
    {"\"", "strings are not supported; compare characters, as in s[0] == 'a'"},
    {";", "an assumption is one expression, with no ';'; join conditions with '&&'"},
    {"\u2018", "this is a typographic quote; write a plain '"},
    {"\u2019", "this is a typographic quote; write a plain '"},
    {"\u201c", "this is a typographic quote; give the shell plain quotes"},
    {"\u201d", "this is a typographic quote; give the shell plain quotes"},
    {"\u2010", "this is a typographic hyphen; write a plain '-'"},
    {"\u2011", "this is a typographic hyphen; write a plain '-'"},
    {"\u2013", "this is a typographic dash; write a plain '-'"},
    {"\u2014", "this is a typographic dash; write a plain '-'"},
    {"\u2212", "this is a typographic minus sign; write a plain '-'"},
    {"\u2264", "this is a typographic sign; write '<='"},
    {"\u2265", "this is a typographic sign; write '>='"},
    {"\u2260", "this is a typographic sign; write '!='"},
    {"\u00d7", "this is a typographic sign; write '*'"},
    {"\u2192", "this is a typographic arrow; write '->'"},
    {"\u00a0", "this is a no-break space; write a plain one"},
    {"\u202f", "this is a no-break space; write a plain one"},
    {"\u200b", "there is an invisible character here; delete it"},
    {"\ufeff", "there is an invisible character here; delete it"},
};

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static int count_characters(const char *text, size_t size)
{
    int count = 0;
    for (size_t i = 0; i < size; i++)
        count += !continues_character(text[i]);
    return count;
}

/* The line around `offset`, and another with a caret under it. */
static const char *quotation(lw_source *source, size_t offset)
{
    const char *text = source->text;
    size_t start = offset - LW_MIN(offset, QUOTED_BYTES);
    size_t end = offset + strnlen(text + offset, QUOTED_BYTES);
    while (start < offset && continues_character(text[start]))
        start++;
    while (end > offset && continues_character(text[end]))
        end--;
    char *line = lw_arena_format(&source->arena, "%s%.*s%s", start ? "..." : "", (int)(end - start),
                                 text + start, text[end] ? "..." : "");
    for (char *next = line; *next; next++)
        if (iscntrl((unsigned char)*next))
            *next = ' ';
    int indent = count_characters(text + start, offset - start) + (start ? 3 : 0);
    return lw_arena_format(&source->arena, "  %s\n  %*s^", line, indent, "");
}

void lw_source_error(lw_source *source, size_t offset, const char *format, ...)
{
    char cause[sizeof source->error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    lw_error_set(source->error, "column %d: %s\n%s", count_characters(source->text, offset) + 1,
                 cause, quotation(source, offset));
}

static const char *mistake_at(const char *text)
{
    for (size_t i = 0; i < LW_COUNT(mistakes); i++)
        if (lw_starts_with(text, mistakes[i].spelling))
            return mistakes[i].cause;
    if (text[0] == '=' && text[1] != '=')
        return "'=' assigns, and " NO_CHANGE "; write '==' to compare";
    return NULL;
}

/* Compilers take most of Unicode for letters. */
static bool is_letter(const char *text)
{
    unsigned char byte = (unsigned char)*text;
    return isalpha(byte) || byte == '_' || byte == '$' || (byte >= 0x80 && !mistake_at(text));
}

static bool starts_scoped_name(const char *text)
{
    return lw_starts_with(text, "::") && is_letter(text + 2);
}

/* `<...>` is a template's arguments only before what cannot follow a `>` in C. */
static size_t arguments_length(const char *text)
{
    size_t length = lw_template_length(text);
    const char *rest = text + length;
    return starts_scoped_name(rest) || rest[strspn(rest, " *")] == ')' ? length : 0;
}

/* A C++ name keeps its scopes. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (true) {
        if (is_letter(text + length) || isdigit((unsigned char)text[length]))
            length++;
        else if (starts_scoped_name(text + length))
            length += 2;
        else if (arguments_length(text + length))
            length += arguments_length(text + length);
        else
            return length;
    }
}

/* C's preprocessing number: whether it is a valid one is for literal.c to say. */
static size_t number_length(const char *text)
{
    const char *exponents = strncasecmp(text, "0x", 2) == 0 ? "pP" : "eE";
    size_t length = 1;
    while (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '_' ||
           ((text[length] == '+' || text[length] == '-') && strchr(exponents, text[length - 1])))
        length++;
    return length;
}

/* 0 if it is not closed. */
static size_t character_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '\'')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return text[length] ? length + 1 : 0;
}

static size_t punctuator_length(const char *text)
{
    for (size_t i = 0; i < LW_COUNT(punctuators); i++)
        if (lw_starts_with(text, punctuators[i]))
            return strlen(punctuators[i]);
    return 0;
}

/* The length of the token that `text` starts with, or 0 if there is none. */
static size_t measure(const char *text, lw_token_kind *kind)
{
    if (is_letter(text) || starts_scoped_name(text)) {
        *kind = LW_TOKEN_NAME;
        return name_length(text);
    }
    if (isdigit((unsigned char)text[text[0] == '.'])) {
        *kind = LW_TOKEN_NUMBER;
        return number_length(text);
    }
    *kind = *text == '\'' ? LW_TOKEN_CHARACTER : LW_TOKEN_PUNCTUATOR;
    return *text == '\'' ? character_length(text) : punctuator_length(text);
}

static bool scan(lw_source *source, const char *text, lw_token *token)
{
    const char *mistake = mistake_at(text);
    if (mistake)
        return LW_FAIL_AT(source, token, "%s", mistake);
    size_t length = measure(text, &token->kind);
    if (length == 0 && token->kind == LW_TOKEN_CHARACTER)
        return LW_FAIL_AT(source, token, "this character constant has no closing '");
    if (length == 0 && isprint((unsigned char)*text))
        return LW_FAIL_AT(source, token, "'%c' cannot be in a C expression", *text);
    if (length == 0)
        return LW_FAIL_AT(source, token, "there is a control character (0x%02x) here", *text);
    token->text = memcpy(lw_arena_allocate(&source->arena, length + 1), text, length);
    return true;
}

const lw_token *lw_source_tokens(lw_source *source, lw_source_extent extent)
{
    char *text = lw_format("%.*s", (int)(extent.end - extent.start), source->text + extent.start);
    LW_VECTOR(lw_token) tokens = {0};
    bool scanned = true;
    size_t offset = 0;
    do {
        offset += strspn(text + offset, " \t\r\n\f\v");
        lw_token token = {LW_TOKEN_END, "", extent.start + offset};
        scanned = !text[offset] || scan(source, text + offset, &token);
        offset += strlen(token.text);
        LW_PUSH(tokens, token);
    } while (scanned && LW_LAST(tokens).kind != LW_TOKEN_END);
    const lw_token *copy =
        lw_arena_copy(&source->arena, tokens.items, tokens.count * sizeof *tokens.items);
    free(tokens.items);
    free(text);
    return scanned ? copy : NULL;
}
