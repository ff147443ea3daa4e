/* Between the explorer's values and terms. */
#ifndef LINEWISE_EXPLORE_VALUE_H
#define LINEWISE_EXPLORE_VALUE_H

#include "lift/uop.h"
#include "term/linear.h"

static inline lw_value lw_value_of(lw_term *term)
{
    lw_value value;
    value.part = lw_split_constant(term, &value.constant);
    return value;
}

static inline lw_term *lw_value_term(lw_terms *terms, lw_value value, unsigned width)
{
    return lw_join_constant(terms, value.part, value.constant, width);
}

/* `size` bytes of `under`, with those replaced that `over` covers. `over` has `over_size` bytes
 * and starts `shift` bytes after `under` does; the two overlap. */
lw_value lw_value_splice(lw_terms *terms, lw_value under, unsigned size, lw_value over,
                         unsigned over_size, int shift);

#endif
