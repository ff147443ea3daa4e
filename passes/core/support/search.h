/* Sorting vectors, and searching what is sorted. */
#ifndef LINEWISE_SUPPORT_SEARCH_H
#define LINEWISE_SUPPORT_SEARCH_H

#include <stdlib.h>

/* -1, 0 or 1, for a comparison function. */
#define LW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define LW_SORT(vector, compare)                                                                   \
    ((vector).count > 1                                                                            \
         ? qsort((void *)(vector).items, (vector).count, sizeof *(vector).items, compare)          \
         : (void)0)

/* Sets `index` to the first of 0 to `count` for which `before`, an expression in `index`, is false.
 * It must be false for all later ones too. */
#define LW_PARTITION(index, count, before)                                                         \
    do {                                                                                           \
        size_t low_ = 0, high_ = (count);                                                          \
        while (low_ < high_) {                                                                     \
            (index) = low_ + (high_ - low_) / 2;                                                   \
            if (before)                                                                            \
                low_ = (index) + 1;                                                                \
            else                                                                                   \
                high_ = (index);                                                                   \
        }                                                                                          \
        (index) = low_;                                                                            \
    } while (0)

#endif
