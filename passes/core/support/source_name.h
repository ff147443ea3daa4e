/* Names as C++ spells them, of which a user gives only as much as tells them apart. */
#ifndef LINEWISE_SUPPORT_SOURCE_NAME_H
#define LINEWISE_SUPPORT_SOURCE_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of several names, the user means those with the greatest. */
typedef enum lw_name_match {
    LW_MATCH_NONE,
    LW_MATCH_PARTIAL,   /* scopes or template arguments are left out: `get`, `Box::get(int)` */
    LW_MATCH_QUALIFIED, /* `ns::Box<int>::get` */
    LW_MATCH_SIGNATURE, /* `ns::Box<int>::get(int) const` */
    LW_MATCH_SYMBOL,    /* the symbol itself */
} lw_name_match;

/* At most LW_MATCH_QUALIFIED. Spaces do not count, and after a leading `::` no scope is left out.
 */
lw_name_match lw_match_source_name(const char *name, const char *wanted);

/* Whether `wanted` may mean the function `name`, whatever its overload, its instance or, if it is
 * an operator, its symbol. */
bool lw_may_name_function(const char *name, const char *wanted);

/* The name in `file.c:name`, or all of `wanted` if it starts with no file. */
const char *lw_name_after_file(const char *wanted);

/* Drops template arguments, ABI tags and the parameters of a function that is only a scope. The
 * parameters at the end stay. Returns `name`. */
char *lw_drop_brackets(char *name);

/* Drops those parameters too, and unnamed namespaces. */
char *lw_drop_signature(char *name);

/* The length of the `<...>` that `text` starts with, or 0 if there is none. */
size_t lw_template_length(const char *text);

/* The search for what a name means. Start with `{.wanted = name}`. */
typedef struct lw_name_choice {
    const char *wanted;
    lw_name_match best;
    uint64_t meaning;
    bool is_ambiguous;
} lw_name_choice;

/* Whether this is the best so far. Those with the same `meaning` are no rivals. */
bool lw_offer_match(lw_name_choice *choice, lw_name_match match, uint64_t meaning);

/* The same for something that its name identifies. */
bool lw_offer_name(lw_name_choice *choice, const char *name);

/* `scope` and `enumeration` are "" or end in `::`. The meaning is the value. */
void lw_offer_enumerator(lw_name_choice *choice, const char *scope, const char *enumeration,
                         const char *name, int64_t value);

static inline bool lw_is_chosen(const lw_name_choice *choice)
{
    return choice->best != LW_MATCH_NONE && !choice->is_ambiguous;
}

#ifdef __cplusplus
}
#endif

#endif
