/* Finds what the user means by a name: C++ symbols by their source names, and near misses. */
#ifndef LINEWISE_PROGRAM_NAMES_H
#define LINEWISE_PROGRAM_NAMES_H

#include "support/source_name.h"

/* `ns::Box<int>::get(int) const`, or a copy of a symbol that is not C++. The caller frees it. */
char *lw_demangle(const char *symbol);

/* The same without parameters or a return type: `ns::Box<int>::get`. */
char *lw_demangle_name(const char *symbol);

/* A copy in which every C++ symbol is demangled. The caller frees it. */
char *lw_demangle_text(const char *text);

/* Whether `path` ends in the file of `file.c:name`. True if `wanted` starts with no file. */
bool lw_is_wanted_file(const char *path, const char *wanted);

/* The `sock` of `struct sock`, and the DWARF tag for what comes before it; 0 if nothing does. */
const char *lw_split_type_name(const char *name, int *tag);

/* Whether a type with the DWARF tag `found` is of the kind that lw_split_type_name() gave. */
bool lw_type_tag_fits(int found, int wanted);

/* How well `wanted` names `symbol`. Either may be mangled. */
lw_name_match lw_match_name(const char *symbol, const char *wanted);

enum {
    LW_NEAR_NAMES = 3
};

/* The names most like one that was not found. Start with `{.wanted = name}`. */
typedef struct lw_near_names {
    const char *wanted;
    struct lw_near_name {
        char *name;
        size_t distance;
    } best[LW_NEAR_NAMES];
    size_t count;
} lw_near_names;

/* Offers a candidate, which is copied. A C++ symbol is offered under its source name. */
void lw_near_names_add(lw_near_names *near, const char *name);

/* "; did you mean 'a', 'b' or 'c'?", or "" if nothing was near. The order of the offers does not
 * matter. This releases `near`, and the caller frees the text. */
char *lw_near_names_finish(lw_near_names *near);

#endif
