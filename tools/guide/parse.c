/* Parses a C expression by recursive descent, computing its value on the way. */
#include "guide/value.h"

/* Far more than anybody writes, and little enough for any stack. */
#define MAX_DEPTH 200

typedef struct parser {
    lw_guide *guide;
    const lw_token *next;
    unsigned depth;
} parser;

#define FAIL(parser, token, ...) LW_FAIL_AT(&(parser)->guide->source, token, __VA_ARGS__)

static bool parse_expression(parser *parser, lw_guide_value *value);
static bool parse_unary(parser *parser, lw_guide_value *value);

static bool is(const lw_token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

static bool take(parser *parser, const char *text)
{
    bool found = is(parser->next, text);
    parser->next += found;
    return found;
}

static bool unexpected(parser *parser, const char *wanted)
{
    const lw_token *token = parser->next;
    if (token->kind == LW_TOKEN_END)
        return FAIL(parser, token, "expected %s, but the expression ends", wanted);
    if (is(token, ",") || is(token, "and") || is(token, "or"))
        return FAIL(parser, token, "join conditions with '%s', not '%s'",
                    is(token, "or") ? "||" : "&&", token->text);
    if (token->kind == LW_TOKEN_CHARACTER)
        return FAIL(parser, token, "expected %s before this character constant", wanted);
    return FAIL(parser, token, "expected %s, not '%s'", wanted, token->text);
}

static bool expect(parser *parser, const char *text)
{
    return take(parser, text) ||
           unexpected(parser, lw_arena_format(&parser->guide->source.arena, "'%s'", text));
}

/* Every cycle of the grammar passes through here. */
static bool nested(parser *parser, bool (*parse)(struct parser *, lw_guide_value *),
                   lw_guide_value *value)
{
    if (parser->depth == MAX_DEPTH)
        return FAIL(parser, parser->next, "this is nested more than %d deep", MAX_DEPTH);
    parser->depth++;
    bool parsed = parse(parser, value);
    parser->depth--;
    return parsed;
}

/* Type names. */

typedef enum specifier {
    CHAR,
    SHORT,
    FLOAT,
    DOUBLE,
    BOOL,
    VOID,
    INT,
    LONG,
    SIGNED,
    UNSIGNED,
    CONST,
    VOLATILE,
    NO_SPECIFIER
} specifier;

static specifier specifier_of(const lw_token *token)
{
    static const char *const words[] = {"char", "short", "float",  "double",   "_Bool", "void",
                                        "int",  "long",  "signed", "unsigned", "const", "volatile"};
    specifier word = 0;
    while (word < NO_SPECIFIER && !is(token, words[word]))
        word++;
    return word;
}

static bool is_tag(const lw_token *token)
{
    return is(token, "struct") || is(token, "union") || is(token, "enum");
}

/* A type of the program's debug info, such as `struct sock` or `pid_t`; or NULL. */
static const lw_type *declared_type(const parser *parser, const char *name)
{
    lw_program *program = parser->guide->program;
    return program->methods->type_named ? program->methods->type_named(program, name) : NULL;
}

/* The type that a token names alone, or NULL. The name of a value hides that of a type. */
static const lw_type *typedef_named(const parser *parser, const lw_token *token)
{
    lw_program *program = parser->guide->program;
    if (token->kind != LW_TOKEN_NAME || lw_c_is_local(parser->guide, token->text) ||
        program->methods->global_named(program, token->text))
        return NULL;
    const lw_type *supplied = lw_c_typedef(token->text);
    return supplied ? supplied : declared_type(parser, token->text);
}

static bool at_type_name(const parser *parser)
{
    const lw_token *first = parser->next + 1;
    return is(parser->next, "(") &&
           (specifier_of(first) != NO_SPECIFIER || is_tag(first) || typedef_named(parser, first));
}

static void skip_qualifiers(parser *parser)
{
    while (take(parser, "const") || take(parser, "volatile"))
        continue;
}

/* False if the specifiers, given by their counts, make no type that we support. */
static bool specified_type(const unsigned counts[NO_SPECIFIER], const lw_type **type)
{
    unsigned signs = counts[SIGNED] + counts[UNSIGNED], sizes = counts[LONG] > 0;
    for (specifier word = CHAR; word <= VOID; word++)
        sizes += counts[word];
    if (sizes > 1 || signs > 1 || counts[INT] > 1 || counts[LONG] > 2)
        return false;
    if (counts[FLOAT] || counts[DOUBLE] || counts[BOOL] || counts[VOID]) {
        const lw_type *number = counts[FLOAT] ? &lw_c_float : &lw_c_double;
        *type = counts[VOID] ? NULL : counts[BOOL] ? &lw_c_bool : number;
        return !signs && !counts[INT];
    }
    unsigned size = counts[CHAR] + 2 * counts[SHORT] + (counts[LONG] ? 8 : 0);
    *type = lw_c_integer(counts[UNSIGNED] ? LW_TYPE_UNSIGNED : LW_TYPE_SIGNED, size ? size : 4);
    return (sizes || signs || counts[INT]) && !(counts[CHAR] && counts[INT]);
}

static bool parse_tagged_type(parser *parser, const lw_type **type)
{
    const lw_token *tag = parser->next++;
    if (parser->next->kind != LW_TOKEN_NAME)
        return unexpected(parser, "a name");
    const char *name =
        lw_arena_format(&parser->guide->source.arena, "%s %s", tag->text, parser->next++->text);
    *type = declared_type(parser, name);
    return *type || FAIL(parser, tag, "the debug info does not define %s", name);
}

static bool parse_base_type(parser *parser, const lw_type **type)
{
    skip_qualifiers(parser);
    const lw_token *first = parser->next;
    if (is_tag(first))
        return parse_tagged_type(parser, type);
    *type = specifier_of(first) == NO_SPECIFIER ? typedef_named(parser, first) : NULL;
    if (*type) {
        parser->next++;
        return true;
    }
    unsigned counts[NO_SPECIFIER] = {0};
    for (; specifier_of(parser->next) != NO_SPECIFIER; parser->next++)
        counts[specifier_of(parser->next)]++;
    return specified_type(counts, type) ||
           FAIL(parser, first, "this is no type that can be named here");
}

/* With its parentheses. */
static bool parse_type_name(parser *parser, const lw_type **type)
{
    const lw_token *first = ++parser->next;
    if (!parse_base_type(parser, type))
        return false;
    for (skip_qualifiers(parser); take(parser, "*"); skip_qualifiers(parser))
        *type = lw_c_pointer(parser->guide, *type);
    return *type ? expect(parser, ")") : FAIL(parser, first, "void has no value and no size");
}

/* Expressions, from the tightest binding to the loosest. */

static bool parse_primary(parser *parser, lw_guide_value *value)
{
    switch (parser->next->kind) {
    case LW_TOKEN_NAME:
        if (is(parser->next, "not"))
            return FAIL(parser, parser->next, "negate a condition with '!', not 'not'");
        return lw_c_name(parser->guide, &parser->next, value);
    case LW_TOKEN_NUMBER:
        return lw_c_number(parser->guide, parser->next++, value);
    case LW_TOKEN_CHARACTER:
        return lw_c_character(parser->guide, parser->next++, value);
    default:
        if (!take(parser, "("))
            return unexpected(parser, "a value");
        return nested(parser, parse_expression, value) && expect(parser, ")");
    }
}

static bool parse_field(parser *parser, const lw_token *sign, lw_guide_value *value)
{
    if (parser->next->kind != LW_TOKEN_NAME)
        return unexpected(parser, "the name of a field");
    if (is(sign, "->") &&
        (value->type->kind == LW_TYPE_STRUCT || value->type->kind == LW_TYPE_UNION))
        return FAIL(parser, sign, "%s is not a pointer; write '.'", lw_c_describe(value->type));
    if (is(sign, "->"))
        lw_c_cast_for_member(parser->guide, parser->next, value);
    return (is(sign, ".") || lw_c_dereference(parser->guide, sign, value)) &&
           lw_c_member(parser->guide, parser->next++, value);
}

static bool parse_subscript(parser *parser, const lw_token *bracket, lw_guide_value *value)
{
    lw_guide_value index;
    return nested(parser, parse_expression, &index) && expect(parser, "]") &&
           lw_c_binary(parser->guide, bracket, value, index) &&
           lw_c_dereference(parser->guide, bracket, value);
}

static bool parse_postfix(parser *parser, lw_guide_value *value)
{
    bool parsed = parse_primary(parser, value);
    while (parsed) {
        const lw_token *sign = parser->next;
        if (take(parser, ".") || take(parser, "->"))
            parsed = parse_field(parser, sign, value);
        else if (take(parser, "["))
            parsed = parse_subscript(parser, sign, value);
        else
            return !is(sign, "(") || FAIL(parser, sign, "an assumption cannot call a function");
    }
    return false;
}

static bool parse_sizeof(parser *parser, const lw_token *keyword, lw_guide_value *value)
{
    value->bit_size = 0;
    if (!(at_type_name(parser) ? parse_type_name(parser, &value->type)
                               : nested(parser, parse_unary, value)))
        return false;
    if (value->bit_size || !value->type->size)
        return FAIL(parser, keyword, "the size of %s is not known",
                    value->bit_size ? "a bit-field in bytes" : lw_c_describe(value->type));
    *value = lw_c_constant(parser->guide, lw_c_integer(LW_TYPE_UNSIGNED, 8), value->type->size);
    return true;
}

static bool parse_unary(parser *parser, lw_guide_value *value)
{
    lw_guide *guide = parser->guide;
    const lw_token *first = parser->next;
    const lw_type *type;
    if (at_type_name(parser))
        return parse_type_name(parser, &type) && nested(parser, parse_unary, value) &&
               lw_c_cast(guide, first, type, value);
    if (take(parser, "sizeof"))
        return parse_sizeof(parser, first, value);
    if (take(parser, "*"))
        return nested(parser, parse_unary, value) && lw_c_dereference(guide, first, value);
    if (take(parser, "&"))
        return nested(parser, parse_unary, value) && lw_c_address(guide, first, value);
    if (take(parser, "!") || take(parser, "~") || take(parser, "-") || take(parser, "+"))
        return nested(parser, parse_unary, value) && lw_c_unary(guide, first, value);
    return parse_postfix(parser, value);
}

/* Takes the operators that bind more tightly than `floor`. */
static bool parse_binary(parser *parser, unsigned floor, lw_guide_value *value)
{
    if (!parse_unary(parser, value))
        return false;
    while (lw_c_precedence(parser->next) > floor) {
        const lw_token *sign = parser->next++;
        lw_guide_value right;
        if (!parse_binary(parser, lw_c_precedence(sign), &right) ||
            !lw_c_binary(parser->guide, sign, value, right))
            return false;
        if (lw_c_is_ordering(sign) && lw_c_is_ordering(parser->next))
            return FAIL(parser, parser->next,
                        "in C, a < b < c compares 0 or 1 with c; write a < b && b < c");
    }
    return true;
}

static bool parse_expression(parser *parser, lw_guide_value *value)
{
    if (!parse_binary(parser, 0, value))
        return false;
    const lw_token *sign = parser->next;
    lw_guide_value then, otherwise;
    return !take(parser, "?") || (nested(parser, parse_expression, &then) && expect(parser, ":") &&
                                  nested(parser, parse_expression, &otherwise) &&
                                  lw_c_choice(parser->guide, sign, value, then, otherwise));
}

bool lw_c_expression(lw_guide *guide, lw_source_extent extent, lw_guide_value *value)
{
    parser parser = {.guide = guide, .next = lw_source_tokens(&guide->source, extent)};
    return parser.next && parse_expression(&parser, value) &&
           (parser.next->kind == LW_TOKEN_END || unexpected(&parser, "an operator"));
}

bool lw_c_scalar(lw_guide *guide, lw_source_extent extent, lw_guide_value *value)
{
    size_t first = extent.start + strspn(guide->source.text + extent.start, " \t");
    return lw_c_expression(guide, extent, value) &&
           lw_c_load(guide, &(lw_token){.text = "", .offset = first}, value);
}
