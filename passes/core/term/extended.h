/* The x87's 80-bit floating point, C's long double, as terms of integer operations.
 *
 * Results are those of the x87 at full precision with its exceptions masked. A `rounding` is a
 * 2-bit term that holds an lw_rounding. */
#ifndef LINEWISE_TERM_EXTENDED_H
#define LINEWISE_TERM_EXTENDED_H

#include "term/term.h"

enum {
    LW_EXTENDED_BIAS = 0x3fff
};

typedef struct lw_extended {
    lw_term *significand; /* 64 bits, with the integer bit */
    lw_term *exponent;    /* 16 bits, with the sign */
} lw_extended;

/* Truth values. One of the kinds holds, or none for an encoding that the x87 refuses. */
typedef struct lw_extended_class {
    lw_term *negative;
    lw_term *zero, *denormal, *normal, *infinite, *nan;
} lw_extended_class;

/* Truth values. None holds for a NaN. */
typedef struct lw_extended_order {
    lw_term *less, *equal, *greater;
} lw_extended_order;

lw_extended_class lw_extended_classify(lw_terms *terms, lw_extended a);
lw_extended_order lw_extended_compare(lw_terms *terms, lw_extended a, lw_extended b);

lw_extended lw_extended_negate(lw_terms *terms, lw_extended a);
lw_extended lw_extended_absolute(lw_terms *terms, lw_extended a);
lw_extended lw_extended_ite(lw_terms *terms, lw_term *condition, lw_extended then,
                            lw_extended otherwise);

lw_extended lw_extended_add(lw_terms *terms, lw_extended a, lw_extended b, lw_term *rounding);
lw_extended lw_extended_subtract(lw_terms *terms, lw_extended a, lw_extended b, lw_term *rounding);
lw_extended lw_extended_multiply(lw_terms *terms, lw_extended a, lw_extended b, lw_term *rounding);
lw_extended lw_extended_divide(lw_terms *terms, lw_extended a, lw_extended b, lw_term *rounding);
lw_extended lw_extended_square_root(lw_terms *terms, lw_extended a, lw_term *rounding);
lw_extended lw_extended_round(lw_terms *terms, lw_extended a, lw_term *rounding);

/* From binary32 or binary64, exactly: a signalling NaN is one until lw_extended_quiet(). */
lw_extended lw_extended_from_float(lw_terms *terms, lw_term *a);
lw_extended lw_extended_quiet(lw_terms *terms, lw_extended a);
lw_term *lw_extended_to_float(lw_terms *terms, lw_extended a, unsigned width, lw_term *rounding);

/* NaN and what is out of range give the least integer. */
lw_extended lw_extended_from_signed(lw_terms *terms, lw_term *a);
lw_term *lw_extended_to_signed(lw_terms *terms, lw_extended a, unsigned width, lw_term *rounding);

#endif
