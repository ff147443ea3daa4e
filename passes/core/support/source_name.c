/* Compares names without their spaces: first whole, then without outer scopes, and then without
 * what is in brackets too. */
#include "support/source_name.h"

#include "support/hash.h"
#include "support/memory.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR "operator"
#define UNNAMED "(anonymous namespace)::"

const char *lw_name_after_file(const char *wanted)
{
    const char *colon = strchr(wanted, ':'), *tag = strstr(wanted, "[abi:");
    return colon && colon[1] != ':' && (!tag || colon < tag) ? colon + 1 : wanted;
}

/* From an opening bracket through its closing one, or 0 if it is not closed. */
static size_t bracketed_length(const char *text, char closing)
{
    size_t depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == *text) - (*at == closing);
        if (!depth)
            return (size_t)(at + 1 - text);
    }
    return 0;
}

size_t lw_template_length(const char *text)
{
    return *text == '<' ? bracketed_length(text, '>') : 0;
}

/* The `(int) const` of `get(int) const::count`, or 0. */
static size_t scope_parameters_length(const char *text)
{
    size_t length = bracketed_length(text, ')');
    length += length ? strspn(text + length, " &constvlaie") : 0; /* const and volatile */
    return lw_starts_with(text + length, "::") ? length : 0;
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool is_operator_at(const char *name, const char *at)
{
    return lw_starts_with(at, OPERATOR) && !is_in_word(at[strlen(OPERATOR)]) &&
           (at == name || !is_in_word(at[-1]));
}

char *lw_drop_brackets(char *name)
{
    char *end = name;
    const char *at = name;
    while (*at && !is_operator_at(name, at)) {
        bool are_parameters = *at == '(' && !lw_starts_with(at, "(anonymous");
        size_t dropped = are_parameters ? scope_parameters_length(at)
                         : *at == '['   ? bracketed_length(at, ']')
                                        : lw_template_length(at);
        if (are_parameters && !dropped)
            break;
        at += dropped;
        if (!dropped)
            *end++ = *at++;
    }
    memmove(end, at, strlen(at) + 1);
    return name;
}

char *lw_drop_signature(char *name)
{
    lw_drop_brackets(name);
    for (char *at; (at = strstr(name, UNNAMED));)
        memmove(at, at + strlen(UNNAMED), strlen(at) - strlen(UNNAMED) + 1);
    *strchrnul(name, '(') = '\0';
    return name;
}

static char *without_spaces(const char *text)
{
    char *copy = LW_NEW(char, strlen(text) + 1), *end = copy;
    for (; *text; text++)
        if (*text != ' ')
            *end++ = *text;
    return copy;
}

/* Whether `wanted` is `name` less some of its outer scopes. */
static bool ends_with_scope(const char *name, const char *wanted)
{
    size_t length = strlen(name), wanted_length = strlen(wanted);
    if (lw_starts_with(wanted, "::"))
        return strcmp(name, wanted + strlen("::")) == 0;
    if (wanted_length > length || strcmp(name + length - wanted_length, wanted) != 0)
        return false;
    return length == wanted_length || name[length - wanted_length - 1] == ':';
}

lw_name_match lw_match_source_name(const char *name, const char *wanted)
{
    if (!strpbrk(name, ":<[ ") && !strpbrk(wanted, ": ")) /* as all of C's are */
        return strcmp(name, wanted) == 0 ? LW_MATCH_QUALIFIED : LW_MATCH_NONE;
    char *whole = without_spaces(name), *given = without_spaces(wanted);
    lw_name_match match = LW_MATCH_NONE;
    if (strcmp(whole, given + strspn(given, ":")) == 0)
        match = LW_MATCH_QUALIFIED;
    else if (ends_with_scope(whole, given) || ends_with_scope(lw_drop_brackets(whole), given))
        match = LW_MATCH_PARTIAL;
    free(whole);
    free(given);
    return match;
}

/* The type that an operator converts to has many spellings, so all operators have one name. */
static char *family_of(const char *function)
{
    char *name = lw_drop_signature(lw_format("%s", function));
    for (char *at = name; *at; at++)
        if (is_operator_at(name, at))
            at[strlen(OPERATOR)] = '\0';
    return name;
}

bool lw_may_name_function(const char *name, const char *wanted)
{
    char *family = family_of(name), *given = family_of(wanted);
    bool may_name = lw_match_source_name(family, given) != LW_MATCH_NONE;
    free(family);
    free(given);
    return may_name;
}

bool lw_offer_match(lw_name_choice *choice, lw_name_match match, uint64_t meaning)
{
    if (match > choice->best) {
        *choice = (lw_name_choice){choice->wanted, match, meaning, .is_ambiguous = false};
        return true;
    }
    choice->is_ambiguous |= match && match == choice->best && meaning != choice->meaning;
    return false;
}

bool lw_offer_name(lw_name_choice *choice, const char *name)
{
    return lw_offer_match(choice, lw_match_source_name(name, choice->wanted),
                          lw_hash_bytes(name, strlen(name)));
}

/* An enumerator goes by its enumeration's name, or by the scope around that. */
void lw_offer_enumerator(lw_name_choice *choice, const char *scope, const char *enumeration,
                         const char *name, int64_t value)
{
    if (!strstr(choice->wanted, name))
        return;
    char *inner = lw_format("%s%s%s", scope, enumeration, name);
    char *outer = lw_format("%s%s", scope, name);
    lw_offer_match(choice, lw_match_source_name(inner, choice->wanted), (uint64_t)value);
    lw_offer_match(choice, lw_match_source_name(outer, choice->wanted), (uint64_t)value);
    free(inner);
    free(outer);
}
