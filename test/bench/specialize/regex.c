/* A backtracking matcher that reads its pattern as it goes. It has literals, `.`, classes such as
 * [a-z0-9] and [^,], the escapes \d and \w, the repeats `*`, `+` and `?`, and the anchors. */
#include <stdbool.h>

static const char *atom_end(const char *atom)
{
    if (*atom == '\\')
        return atom + 2;
    if (*atom != '[')
        return atom + 1;
    while (*atom != ']')
        atom++;
    return atom + 1;
}

static bool is_in_class(const char *item, char character)
{
    bool is_negated = *item == '^';
    for (item += is_negated; *item != ']'; item++) {
        if (item[1] == '-' && item[2] != ']') {
            if (character >= item[0] && character <= item[2])
                return !is_negated;
            item += 2;
        } else if (character == *item) {
            return !is_negated;
        }
    }
    return is_negated;
}

static bool matches_atom(const char *atom, char character)
{
    if (!character)
        return false;
    if (*atom == '[')
        return is_in_class(atom + 1, character);
    if (*atom != '\\')
        return *atom == '.' || *atom == character;
    if (atom[1] == 'd')
        return is_in_class("0-9]", character);
    return atom[1] == 'w' ? is_in_class("a-zA-Z0-9_]", character) : atom[1] == character;
}

static bool matches_here(const char *pattern, const char *text);

static bool matches_repeat(const char *atom, const char *rest, const char *text, int least)
{
    const char *end = text;
    while (matches_atom(atom, *end))
        end++;
    for (; end - text >= least; end--)
        if (matches_here(rest, end))
            return true;
    return false;
}

static bool matches_here(const char *pattern, const char *text)
{
    if (!*pattern)
        return true;
    if (*pattern == '$' && !pattern[1])
        return !*text;
    const char *after = atom_end(pattern);
    if (*after == '*' || *after == '+')
        return matches_repeat(pattern, after + 1, text, *after == '+');
    if (*after == '?')
        return (matches_atom(pattern, *text) && matches_here(after + 1, text + 1)) ||
               matches_here(after + 1, text);
    return matches_atom(pattern, *text) && matches_here(after, text + 1);
}

bool match(const char *pattern, const char *text)
{
    if (*pattern == '^')
        return matches_here(pattern + 1, text);
    do {
        if (matches_here(pattern, text))
            return true;
    } while (*text++);
    return false;
}
