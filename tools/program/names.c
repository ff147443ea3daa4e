/* Finds what the user means by a name: C++ symbols by their source names, and near misses. */
#include "program/names.h"

#include "support/text.h"
#include "support/vector.h"

#include <ctype.h>
#include <dwarf.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares a second one */
#include <libiberty/demangle.h>

static bool is_mangled(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0;
}

/* A symbol can refer back to its own parts, so that 200 bytes stand for gigabytes. */
enum {
    LONGEST_NAME = 1 << 16
};

typedef struct demangling {
    jmp_buf too_long;
    LW_VECTOR(char) text;
} demangling;

static void add_piece(const char *piece, size_t size, void *context)
{
    demangling *job = context;
    size_t start = job->text.count;
    if (start + size > LONGEST_NAME)
        longjmp(job->too_long, 1); /* with a callback, libiberty allocates only on the stack */
    LW_RESERVE(job->text, start + size + 1);
    memcpy(job->text.items + start, piece, size);
    job->text.items[job->text.count += size] = '\0';
}

static bool try_demangling(const char *symbol, int options, demangling *job)
{
    if (setjmp(job->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, options, add_piece, job) && job->text.count;
}

static char *demangle(const char *symbol, int options)
{
    demangling job = {0};
    if (is_mangled(symbol) && try_demangling(symbol, options, &job))
        return job.text.items;
    free(job.text.items);
    return lw_format("%s", symbol);
}

char *lw_demangle(const char *symbol)
{
    return demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP);
}

char *lw_demangle_name(const char *symbol)
{
    return demangle(symbol, DMGL_NO_OPTS);
}

static bool is_in_symbol(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

char *lw_demangle_text(const char *text)
{
    char *copy;
    size_t size;
    FILE *stream = open_memstream(&copy, &size);
    for (int length; *text; text += length) {
        for (length = 1; is_in_symbol(*text) && is_in_symbol(text[length]);)
            length++;
        char *word = lw_format("%.*s", length, text), *plain = lw_demangle(word);
        fputs(plain, stream);
        free(plain);
        free(word);
    }
    fclose(stream);
    return copy;
}

bool lw_is_wanted_file(const char *path, const char *wanted)
{
    const char *name = lw_name_after_file(wanted);
    if (name == wanted)
        return true;
    size_t length = (size_t)(name - 1 - wanted), whole = strlen(path);
    return length <= whole && memcmp(path + whole - length, wanted, length) == 0 &&
           (length == whole || path[whole - length - 1] == '/');
}

/* Takes over `text`. */
static lw_name_match match_text(char *text, const char *wanted, lw_name_match whole)
{
    lw_name_match match = lw_match_source_name(text, wanted);
    free(text);
    return match == LW_MATCH_QUALIFIED ? whole : match;
}

/* A distillate has only the demangled names. */
static lw_name_match match_plain(const char *name, const char *wanted)
{
    if (!is_mangled(wanted))
        return strchr(name, '.') ? LW_MATCH_NONE : lw_match_source_name(name, wanted);
    if (!strstr(name, "::"))
        return LW_MATCH_NONE;
    char *plain = lw_demangle_name(wanted);
    bool is_same = strcmp(name, plain) == 0;
    free(plain);
    return is_same ? LW_MATCH_QUALIFIED : LW_MATCH_NONE;
}

/* Demangling is slow, and a plain identifier is spelled out in every symbol that it names. */
static bool may_name(const char *symbol, const char *wanted)
{
    if (strpbrk(wanted, "(<[~") || strstr(wanted, "operator") || strstr(wanted, "std::"))
        return true;
    const char *scope = strrchr(wanted, ':');
    return strstr(symbol, scope ? scope + 1 : wanted);
}

lw_name_match lw_match_name(const char *symbol, const char *wanted)
{
    if (strcmp(symbol, wanted) == 0)
        return LW_MATCH_SYMBOL;
    if (!is_mangled(symbol))
        return match_plain(symbol, wanted);
    /* `f.cold` and the like demangle to the name of f, but are not f. */
    if (strchr(symbol, '.') || !may_name(symbol, wanted))
        return LW_MATCH_NONE;
    lw_name_match match = match_text(lw_demangle_name(symbol), wanted, LW_MATCH_QUALIFIED);
    if (match == LW_MATCH_NONE && strchr(wanted, '('))
        match = match_text(lw_demangle(symbol), wanted, LW_MATCH_SIGNATURE);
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
    char *plain = lw_drop_brackets(lw_format("%s", offer.name));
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
    static const struct {
        const char *keyword;
        int tag;
    } kinds[] = {{"struct ", DW_TAG_structure_type},
                 {"class ", DW_TAG_structure_type},
                 {"union ", DW_TAG_union_type},
                 {"enum ", DW_TAG_enumeration_type}};
    for (size_t i = 0; i < LW_COUNT(kinds); i++) {
        *tag = kinds[i].tag;
        if (lw_starts_with(name, kinds[i].keyword))
            return name + strlen(kinds[i].keyword);
    }
    *tag = 0;
    return name;
}

bool lw_type_tag_fits(int found, int wanted)
{
    found = found == DW_TAG_class_type ? DW_TAG_structure_type : found;
    return wanted ? found == wanted
                  : found == DW_TAG_typedef || found == DW_TAG_structure_type ||
                        found == DW_TAG_union_type || found == DW_TAG_enumeration_type;
}
