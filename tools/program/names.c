/* Finds what the user means by a name: C++ symbols by their source names, and near misses. */
#include "program/names.h"

#include "support/memory.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares a second one */
#include <libiberty/demangle.h>

static bool is_mangled(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0;
}

static char *demangle(const char *symbol, int options)
{
    char *text = is_mangled(symbol) ? cplus_demangle_v3(symbol, options) : NULL;
    return text ? text : lw_format("%s", symbol);
}

char *lw_demangle(const char *symbol)
{
    return demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP);
}

char *lw_demangle_name(const char *symbol)
{
    return demangle(symbol, DMGL_NO_OPTS);
}

const char *lw_name_after_file(const char *wanted)
{
    const char *colon = strchr(wanted, ':');
    return colon && colon[1] != ':' ? colon + 1 : wanted;
}

static char *without_spaces(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        if (*at != ' ')
            *end++ = *at;
    }
    *end = '\0';
    return text;
}

/* Drops template arguments and ABI tags from the name, but not from the parameters after it. */
static char *without_brackets(char *text)
{
    char *end = text;
    const char *at = text;
    for (int depth = 0; *at; at++) {
        bool parameters = *at == '(' && strncmp(at, "(anonymous", strlen("(anonymous")) != 0;
        if (depth == 0 && (parameters || strncmp(at, "operator", strlen("operator")) == 0))
            break;
        depth += *at == '<' || *at == '[';
        if (depth == 0)
            *end++ = *at;
        depth -= depth > 0 && (*at == '>' || *at == ']');
    }
    memmove(end, at, strlen(at) + 1);
    return text;
}

/* Whether `wanted` is `name` less some of its outer scopes. */
static bool ends_with_scope(const char *name, const char *wanted)
{
    size_t length = strlen(name), wanted_length = strlen(wanted);
    if (wanted_length > length || strcmp(name + length - wanted_length, wanted) != 0)
        return false;
    return length == wanted_length || name[length - wanted_length - 1] == ':';
}

static lw_name_match match_text(char *text, const char *wanted, lw_name_match whole)
{
    lw_name_match match = LW_MATCH_NONE;
    if (strcmp(without_spaces(text), wanted) == 0)
        match = whole;
    else if (ends_with_scope(text, wanted) || ends_with_scope(without_brackets(text), wanted))
        match = LW_MATCH_PARTIAL;
    free(text);
    return match;
}

/* Demangling is slow, and a plain identifier is spelled out in every symbol that it names. */
static bool may_name(const char *symbol, const char *wanted)
{
    if (strpbrk(wanted, "(<~") || strstr(wanted, "operator") || strstr(wanted, "std::"))
        return true;
    const char *scope = strrchr(wanted, ':');
    return strstr(symbol, scope ? scope + 1 : wanted);
}

lw_name_match lw_match_name(const char *symbol, const char *wanted)
{
    if (strcmp(symbol, wanted) == 0)
        return LW_MATCH_SYMBOL;
    /* `f.cold` and the like demangle to the name of f, but are not f. */
    if (!is_mangled(symbol) || strchr(symbol, '.') || !may_name(symbol, wanted))
        return LW_MATCH_NONE;
    char *compact = without_spaces(lw_format("%s", wanted));
    lw_name_match match = match_text(lw_demangle_name(symbol), compact, LW_MATCH_QUALIFIED);
    if (match == LW_MATCH_NONE && strchr(compact, '('))
        match = match_text(lw_demangle(symbol), compact, LW_MATCH_SIGNATURE);
    free(compact);
    return match;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
    size_t *cells = LW_NEW(size_t, 3 * columns);
    for (size_t i = 0; i < rows; i++) {
        size_t *row = cells + i % 3 * columns;
        const size_t *above = cells + (i + 2) % 3 * columns;
        const size_t *two_above = cells + (i + 1) % 3 * columns;
        row[0] = i;
        for (size_t j = 1; j < columns; j++) {
            row[j] = row[j - 1] + 1;
            if (i == 0)
                continue;
            row[j] = LW_MIN(row[j], above[j] + 1);
            row[j] = LW_MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = LW_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    size_t distance = cells[(rows - 1) % 3 * columns + columns - 1];
    free(cells);
    return distance;
}

/* A typo is near, and so is a name with a prefix or suffix that the user forgot. */
static bool is_near(const char *name, const char *wanted, size_t *distance)
{
    size_t length = strlen(name), wanted_length = strlen(wanted);
    size_t difference = LW_MAX(length, wanted_length) - LW_MIN(length, wanted_length);
    size_t limit = (wanted_length + 2) / 3;
    if (difference <= limit) {
        *distance = edit_distance(name, wanted);
        if (*distance <= limit)
            return true;
    }
    *distance = difference;
    return wanted_length >= 3 && strcasestr(name, wanted);
}

static int compare_names(const void *left, const void *right)
{
    const struct lw_near_name *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Takes over `offer.name`. */
static void keep_if_better(lw_near_names *near, struct lw_near_name offer)
{
    bool known = bsearch(&offer, near->best, near->count, sizeof offer, compare_names);
    bool full = near->count == LW_NEAR_NAMES;
    if (known || (full && compare_names(&offer, &near->best[LW_NEAR_NAMES - 1]) > 0)) {
        free(offer.name);
        return;
    }
    if (full)
        free(near->best[--near->count].name);
    near->best[near->count++] = offer;
    qsort(near->best, near->count, sizeof offer, compare_names);
}

void lw_near_names_add(lw_near_names *near, const char *name)
{
    struct lw_near_name offer = {.name = lw_demangle_name(name)};
    char *plain = without_brackets(lw_format("%s", offer.name));
    const char *scope = strchr(near->wanted, ':') ? NULL : strrchr(plain, ':');
    if (is_near(scope ? scope + 1 : plain, near->wanted, &offer.distance))
        keep_if_better(near, offer);
    else
        free(offer.name);
    free(plain);
}

char *lw_near_names_finish(lw_near_names *near)
{
    char *text = lw_format("%s", "");
    for (size_t i = 0; i < near->count; i++) {
        bool last = i + 1 == near->count;
        const char *between = last ? " or " : ", ";
        char *longer = lw_format("%s%s'%s'%s", text, i == 0 ? "; did you mean " : between,
                                 near->best[i].name, last ? "?" : "");
        free(text);
        free(near->best[i].name);
        text = longer;
    }
    near->count = 0;
    return text;
}

const char *lw_split_type_name(const char *name, int *tag)
{
    const char *space = strchr(name, ' ');
    if (!space)
        *tag = DW_TAG_typedef;
    else if (*name == 'e')
        *tag = DW_TAG_enumeration_type;
    else
        *tag = *name == 'u' ? DW_TAG_union_type : DW_TAG_structure_type;
    return space ? space + 1 : name;
}
