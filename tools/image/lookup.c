/* Finds the symbol that the user means by `name`, `ns::name(int)` or `file.c:name`. */
#include "image/link.h"

#include "program/names.h"

#include <stdio.h>

enum {
    MAX_LISTED = 6
};

typedef struct search {
    const image *image;
    const char *name;
    char *file; /* NULL for any */
    bool wants_code;
    unsigned rank;
    LW_VECTOR(const image_symbol *) best; /* at different addresses */
} search;

static search begin(const image *image, const char *wanted, bool wants_code)
{
    search search = {.image = image, .name = lw_name_after_file(wanted), .wants_code = wants_code};
    if (search.name != wanted)
        search.file = lw_format("%.*s", (int)(search.name - 1 - wanted), wanted);
    return search;
}

static void end(search *search)
{
    free(search->file);
    free((void *)search->best.items);
}

static bool is_code(const image_symbol *symbol)
{
    return symbol->section && symbol->section->kind == LW_GLOBAL_CODE &&
           symbol->type != STT_OBJECT && symbol->offset < symbol->section->size && symbol->name[0];
}

static bool is_from(const image_symbol *symbol, const char *file)
{
    return (symbol->file && strcmp(basename(symbol->file), basename(file)) == 0) ||
           strcmp(basename(symbol->unit->path), basename(file)) == 0;
}

/* `f.isra.0` is all that is left of f once the compiler has changed its parameters. */
static bool is_clone(const char *symbol, const char *wanted)
{
    const char *dot = strchr(symbol, '.');
    if (!dot || strstr(dot, ".cold") || strstr(dot, ".part"))
        return false;
    char *stem = lw_format("%.*s", (int)(dot - symbol), symbol);
    bool matches = lw_match_name(stem, wanted) != LW_MATCH_NONE;
    free(stem);
    return matches;
}

/* Whether a link would give this definition to the files that use its name. */
static bool is_visible(const image *image, const image_symbol *symbol)
{
    const image_name *name = image_find_name(image, symbol->name);
    if (!name || !name->winner)
        return symbol->binding != STB_LOCAL && !symbol->old_version;
    return symbol == name->winner || symbol == name->rival;
}

/* 0 if the symbol is not what is wanted. */
static unsigned rank_of(const search *search, const image_symbol *symbol)
{
    if (search->wants_code ? !is_code(symbol) : !symbol->section)
        return 0;
    const image_unit *only = search->wants_code ? search->image->process.entry_module : NULL;
    if (only && symbol->unit != only)
        return 0;
    unsigned match = lw_match_name(symbol->name, search->name);
    if (match == LW_MATCH_NONE && !(search->wants_code && is_clone(symbol->name, search->name)))
        return 0;
    const image_symbol *entry = search->image->entry;
    bool in_file = search->file
                       ? is_from(symbol, search->file)
                       : entry && symbol->binding == STB_LOCAL && symbol->unit == entry->unit &&
                             (!entry->file || symbol->file == entry->file);
    /* A linked file does not tell the sources of its exported symbols, so any will do. */
    if (search->file && !in_file &&
        (symbol->file || image_is_object(symbol->unit) || strstr(basename(search->file), ".so")))
        return 0;
    bool in_own_file = in_file && (search->file || entry->file);
    return (match + 1) << 3 | in_own_file << 2 | is_visible(search->image, symbol) << 1 | in_file;
}

/* Archive members each hold a copy of an inline function. */
static bool is_same(const image_symbol *a, const image_symbol *b)
{
    return (a->section == b->section && a->offset == b->offset) ||
           (a->binding == STB_WEAK && b->binding == STB_WEAK && strcmp(a->name, b->name) == 0);
}

static void offer(search *search, const image_symbol *symbol)
{
    unsigned rank = rank_of(search, symbol);
    if (!rank || rank < search->rank)
        return;
    if (rank > search->rank)
        search->best.count = 0;
    search->rank = rank;
    for (size_t i = 0; i < LW_MIN(search->best.count, MAX_LISTED); i++)
        if (is_same(search->best.items[i], symbol))
            return;
    LW_PUSH(search->best, symbol);
}

static void offer_namesakes(search *search)
{
    const image_name *name = image_find_name(search->image, search->name);
    for (const image_symbol *symbol = name ? name->symbols : NULL; symbol;
         symbol = symbol->namesake)
        offer(search, symbol);
}

static size_t symbol_count(const image_unit *unit)
{
    return unit->dynamic_symbols.count + unit->symbols.count;
}

static const image_symbol *symbol_at(const image_unit *unit, size_t index)
{
    size_t dynamic = unit->dynamic_symbols.count;
    return index < dynamic ? &unit->dynamic_symbols.items[index]
                           : &unit->symbols.items[index - dynamic];
}

static void offer_all(search *search, image_unit *const *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < symbol_count(units[i]); j++)
            offer(search, symbol_at(units[i], j));
}

/* What the inputs use and do not define. */
static void offer_externals(search *search)
{
    LW_EACH (unit, search->image->linked) {
        for (size_t i = 0; i < symbol_count(*unit); i++) {
            const image_symbol *symbol = symbol_at(*unit, i);
            const image_name *name =
                image_is_defined(symbol) ? NULL : image_find_name(search->image, symbol->name);
            if (name && name->external)
                offer(search, name->external);
        }
    }
}

const image_symbol *image_find_symbol(const image *image, const char *wanted)
{
    search search = begin(image, wanted, false);
    offer_namesakes(&search);
    const image_name *name = image_find_name(image, wanted);
    const image_symbol *external = name ? name->external : NULL;
    if (!search.best.count && !external) {
        offer_all(&search, image->linked.items, image->linked.count);
        offer_externals(&search);
    }
    const image_symbol *found = search.best.count == 1 ? search.best.items[0] : external;
    end(&search);
    return found;
}

/* An archive's index has only exported symbols, so any other name takes opening every member. */
static bool search_archives(image *image, search *search, lw_error *error)
{
    const image_name *name = image_find_name(image, search->name);
    if (name && name->archive) {
        image_unit *member = image_open_member(image, name->archive, name->member, error);
        if (!member)
            return false;
        offer_all(search, &member, 1);
        if (search->best.count)
            return true;
    }
    LW_EACH (archive, image->archives)
        LW_EACH (offset, (*archive)->members)
            if (!image_open_member(image, *archive, *offset, error))
                return false;
    offer_all(search, image->units.items, image->units.count);
    return true;
}

/* A spelling that tells this candidate from the others. */
static void write_candidate(FILE *text, const search *search, const image_symbol *symbol)
{
    char *signature = lw_demangle(symbol->name);
    size_t same_symbol = 0, same_signature = 0, same_file = 0;
    LW_EACH (other, search->best) {
        same_symbol += strcmp((*other)->name, symbol->name) == 0;
        same_signature += lw_match_name((*other)->name, signature) != LW_MATCH_NONE;
        same_file += symbol->file && is_from(*other, symbol->file);
    }
    if (same_symbol > 1)
        fprintf(text, "%s:", basename(same_file == 1 ? symbol->file : symbol->unit->path));
    fputs(same_signature == same_symbol ? signature : symbol->name, text);
    free(signature);
}

static void explain_ambiguous(const search *search, lw_error *error)
{
    FILE *text = fmemopen(error->message, sizeof error->message, "w");
    fprintf(text, "'%s' could be any of %zu functions; choose one:", search->name,
            search->best.count);
    for (size_t i = 0; i < LW_MIN(search->best.count, MAX_LISTED); i++) {
        fputs(i ? "', '" : " '", text);
        write_candidate(text, search, search->best.items[i]);
    }
    fputs(search->best.count > MAX_LISTED ? "', ..." : "'", text);
    fclose(text);
}

static void explain_missing(const image *image, const search *search, lw_error *error)
{
    lw_near_names near = {.wanted = search->name};
    const image_unit *stripped = NULL;
    const image_symbol *namesake = NULL;
    LW_EACH (unit, image->units) {
        if (!(*unit)->symbols.count && (*unit)->linked && !stripped)
            stripped = *unit;
        for (size_t i = 0; i < symbol_count(*unit); i++) {
            const image_symbol *symbol = symbol_at(*unit, i);
            if (is_code(symbol))
                lw_near_names_add(&near, symbol->name);
            if (lw_match_name(symbol->name, search->name) && (!namesake || symbol->section))
                namesake = symbol;
        }
    }
    char *hint = lw_near_names_finish(&near);
    size_t file_count = image->linked.count + image->archives.count;
    const char *place = search->file          ? search->file
                        : file_count > 1      ? "the inputs"
                        : image->linked.count ? image->linked.items[0]->path
                                              : image->archives.items[0]->file.path;
    if (namesake && !image_is_defined(namesake))
        lw_error_set(error, "%s uses '%s' but does not define it; add the file that does",
                     namesake->unit->path, search->name);
    else if (namesake && !is_code(namesake))
        lw_error_set(error, "'%s' in %s is data, not a function", search->name,
                     namesake->unit->path);
    else if (namesake)
        lw_error_set(error, "no function '%s' in %s; %s has one", search->name, place,
                     namesake->file ? namesake->file : namesake->unit->path);
    else if (stripped)
        lw_error_set(error, "no function '%s' in %s: %s is stripped%s", search->name, place,
                     file_count > 1 ? stripped->path : "it",
                     hint[0] ? hint : "; give a copy that has its symbols");
    else
        lw_error_set(error, "no function '%s' in %s%s", search->name, place, hint);
    free(hint);
}

static search search_linked(const image *image, const char *wanted)
{
    search search = begin(image, wanted, true);
    offer_namesakes(&search);
    if (!search.best.count)
        offer_all(&search, image->linked.items, image->linked.count);
    return search;
}

const image_symbol *image_any_function(const image *image, const char *wanted)
{
    search search = search_linked(image, wanted);
    const image_symbol *found = search.best.count ? search.best.items[0] : NULL;
    end(&search);
    return found;
}

/* The files that were named are opened first. */
static bool is_member(const image *image, const image_symbol *symbol)
{
    return symbol->unit->number >= image->given_count;
}

/* A link starts from all the files that were named, and from the member that has the function. */
const image_symbol *image_find_neighbour(const image *image, const image_symbol *earlier,
                                         const char *wanted)
{
    search search = search_linked(image, wanted);
    const image_symbol *found = search.best.count == 1 ? search.best.items[0] : NULL;
    end(&search);
    if (!found || (!is_member(image, found) && !is_member(image, earlier)))
        return found;
    const image_name *name = image_find_name(image, wanted);
    bool is_offered = name && name->archive && !image->given_count &&
                      lw_map_get_pointer(&image->members, (uintptr_t)name->archive->file.bytes +
                                                              name->member) == found->unit;
    return is_offered && found->unit == earlier->unit ? found : NULL;
}

const image_symbol *image_find_function(image *image, const char *wanted, lw_error *error)
{
    search search = search_linked(image, wanted);
    const image_symbol *found = NULL;
    if (search.best.count || search_archives(image, &search, error)) {
        if (search.best.count == 0)
            explain_missing(image, &search, error);
        else if (search.best.count > 1)
            explain_ambiguous(&search, error);
        else if (image_link_unit(image, search.best.items[0]->unit, error))
            found = search.best.items[0];
    }
    end(&search);
    return found;
}
