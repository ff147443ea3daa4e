/* Terms as C-like expressions.
 *
 * Casts are written `(u8)x` and `(i32)x`, and an extension that C would make by itself is not
 * written at all. Arithmetic has the width of the term, so `4*i` in an address does not wrap at 32
 * bits. An operand whose text is long gets a name, `t1`, that is defined once: the output is linear
 * in the number of distinct terms, however deep or shared they are. */
#ifndef LINEWISE_TERM_PRINT_H
#define LINEWISE_TERM_PRINT_H

#include "support/arena.h"
#include "support/vector.h"
#include "term/linear.h"

/* How tightly a phrase binds. The zero value suits a name. */
typedef enum lw_binding_power {
    LW_BINDS_POSTFIX, /* x, p->next, a[i], f(x) */
    LW_BINDS_PREFIX,  /* *p, -x, (u8)x */
    LW_BINDS_PRODUCT,
    LW_BINDS_SUM,
    LW_BINDS_SHIFT,
    LW_BINDS_COMPARISON,
    LW_BINDS_BIT_AND,
    LW_BINDS_BIT_XOR,
    LW_BINDS_BIT_OR,
    LW_BINDS_AND,
    LW_BINDS_OR,
    LW_BINDS_CHOICE,
} lw_binding_power;

/* What a reader takes a phrase's bits for. */
typedef enum lw_reading {
    LW_READS_UNSIGNED,
    LW_READS_SIGNED,
    LW_READS_POINTER,
    LW_READS_FLOAT,
} lw_reading;

typedef struct lw_phrase {
    const char *text;
    lw_binding_power power;
    lw_reading reading;
} lw_phrase;

typedef struct lw_definition {
    const char *name, *text;
} lw_definition;

/* Prints terms of one table, remembering the results. A zeroed lw_printer is ready for use: it
 * prints a symbol as its name, unsigned, and a read as `*(u32 *)(p + 8)`. */
typedef struct lw_printer {
    /* Optional: asked first about every term but a constant; false leaves it to the printer. The
     * text is copied. The hook may print the terms that `term` is made of with the functions
     * below. Where one of those is not ready it gets a stand-in, and is asked again later. */
    bool (*name)(void *context, lw_term *term, lw_phrase *phrase);
    /* Optional, and likewise: the unsigned bit-field that is `width` bits of a read, from `low`. */
    bool (*name_bits)(void *context, lw_term *read, unsigned low, unsigned width,
                      lw_phrase *phrase);
    void *context;
    const char *prefix; /* of the names of long operands; "t" if NULL */
    bool spell_out;     /* name no operand: for callers that keep their terms small */

    LW_VECTOR(lw_definition) definitions; /* the names given so far, each after those it uses */

    lw_arena scratch; /* for the text of phrases under construction; see lw_printer_tidy() */
    lw_arena arena;
    LW_VECTOR(struct lw_printed) printed; /* by term id */
    LW_VECTOR(lw_term *) pending;
} lw_printer;

/* The text lives as long as the printer. */
const char *lw_print(lw_printer *printer, lw_term *term);

void lw_printer_free(lw_printer *printer);

/* The rest is for building phrases out of terms. Their text is in `scratch`. */

/* A phrase whose text is formatted as by printf(). */
#define LW_PHRASE(printer, power, reading, ...)                                                    \
    ((lw_phrase){lw_arena_format(&(printer)->scratch, __VA_ARGS__), power, reading})

/* `term`, however long. */
lw_phrase lw_print_whole(lw_printer *printer, lw_term *term);

/* `term`, or its name if it is long. */
lw_phrase lw_print_operand(lw_printer *printer, lw_term *term);

/* The same, with a cast if it would otherwise be read in another way. */
lw_phrase lw_print_as(lw_printer *printer, lw_term *term, lw_reading reading);

/* The opposite of a condition. */
lw_phrase lw_print_negation(lw_printer *printer, lw_term *condition);

/* `base + sum`. The base, which may be NULL, is a pointer that binds as a name does. */
lw_phrase lw_print_sum(lw_printer *printer, const char *base, const lw_linear *sum);

/* The `width` bits at `address`, read without a type. */
lw_phrase lw_print_load(lw_printer *printer, lw_phrase address, unsigned width);

/* The text of `phrase`, in parentheses unless it binds at least as tightly as `power`. */
const char *lw_phrase_within(lw_printer *printer, lw_phrase phrase, lw_binding_power power);

/* Gives up the text in `scratch`. Not for use in the hook. */
void lw_printer_tidy(lw_printer *printer);

#endif
