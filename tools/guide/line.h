/* One line of a guide file, which is the guide's source while it is read, and its directives. */
#ifndef LINEWISE_GUIDE_LINE_H
#define LINEWISE_GUIDE_LINE_H

#include "guide/value.h"

/* For `return LW_FAIL_IN(guide, extent, "...");`. */
#define LW_FAIL_IN(guide, extent, ...)                                                             \
    (lw_source_error(&(guide)->source, (extent).start, __VA_ARGS__), false)

/* line.c: the extents that these make have no space at either end. */

lw_source_extent lw_line_trim(const lw_guide *guide, lw_source_extent extent);
const char *lw_line_text(lw_guide *guide, lw_source_extent extent);
bool lw_line_is(const lw_guide *guide, lw_source_extent extent, const char *text);

/* Cuts `*rest` at the first `mark`, a word or a sign, that has text before it. Then `*before` is
 * that text. If there is no such mark, false, and `*before` takes all of `*rest`. */
bool lw_line_cut(const lw_guide *guide, lw_source_extent *rest, const char *mark,
                 lw_source_extent *before);

/* An expression that must be a constant from `least` to `most`. `what` names it in the error. */
bool lw_line_number(lw_guide *guide, lw_source_extent extent, const char *what, uint64_t least,
                    uint64_t most, uint64_t *number);

/* An expression that must be a pointer, or a register that may hold one. */
bool lw_line_pointer(lw_guide *guide, lw_source_extent extent, lw_guide_value *value);

/* The same for a pointer to a function, which a variable without a type is taken for. */
bool lw_line_code_pointer(lw_guide *guide, lw_source_extent extent, lw_guide_value *value);

/* A function by its symbol, its C++ name or `file.c:name`, or else a pointer to one. */
bool lw_line_function(lw_guide *guide, lw_source_extent extent, lw_guide_value *value);

/* The function that starts at a value, or NULL. */
const lw_global *lw_line_function_at(lw_guide *guide, const lw_guide_value *value);

/* guide.c: a condition that the present line or option states. */
void lw_guide_add_assumption(lw_guide *guide, lw_term *condition);

/* directive.c: carries out the line, which is not blank. */
bool lw_guide_directive(lw_guide *guide);

/* stub.c: the rest of a line that starts with `stub`. */
bool lw_guide_stub(lw_guide *guide, lw_source_extent rest);

#endif
