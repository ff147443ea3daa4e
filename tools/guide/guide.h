/* Guidance from the user: C expressions over the state on entry, such as `tp->rcv_nxt == skb->seq`,
 * and guide files, whose lines are directives over such expressions. See docs/guidance.md.
 *
 * A name is one that the guide has given, a parameter, a global, an enumerator or a register,
 * looked up in that order. The types are those of x86-64 Linux, where `char` is signed and `long`
 * has 64 bits. */
#ifndef LINEWISE_GUIDE_GUIDE_H
#define LINEWISE_GUIDE_GUIDE_H

#include "program/guidance.h"
#include "support/error.h"

typedef struct lw_guide lw_guide;

/* The guide must outlive any distillate of the program. lw_guide_free() accepts NULL. */
lw_guide *lw_guide_new(lw_program *program);
void lw_guide_free(lw_guide *guide);

/* Whether the expression is true, as a 1-bit term in the program's table. On failure, NULL and an
 * error that starts with the column and goes on to quote `text`. */
lw_term *lw_guide_condition(lw_guide *guide, const char *text, lw_error *error);

/* What `key[0:16]`, `ctx->state` or `pin` names. `text` is borrowed. Errors are as above. */
bool lw_guide_datum(lw_guide *guide, const char *text, lw_datum *datum, lw_error *error);

/* These add a file's directives, and the assumption of an `--assume`. */
bool lw_guide_read(lw_guide *guide, const char *path, lw_error *error);
bool lw_guide_assume(lw_guide *guide, const char *text, lw_error *error);

/* All that was added. A parameter that the guide has cast to a larger struct now has that type. */
const lw_guidance *lw_guide_finish(lw_guide *guide);

/* Where an assumption was given, and its text: `rx.guide:4: 'assume n > 0'`. */
typedef struct lw_quote {
    const char *text;
    const char *alias; /* the same for the last `alias` or `target` that it went through, or NULL */
} lw_quote;

lw_quote lw_guide_quote(const lw_guide *guide, size_t index);

#endif
