/* Typed growable arrays. A zeroed vector is empty; free(vector.items) releases it. */
#ifndef LINEWISE_SUPPORT_VECTOR_H
#define LINEWISE_SUPPORT_VECTOR_H

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

#define LW_VECTOR(type)                                                                            \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `total` items in all. */
#define LW_RESERVE(vector, total)                                                                  \
    ((total) > (vector).capacity                                                                   \
         ? (void)((vector).capacity = LW_MAX(2 * (vector).capacity + 8, total),                    \
                  (vector).items = (__typeof__((vector).items))lw_reallocate(                      \
                      (void *)(vector).items, (vector).capacity, sizeof *(vector).items))          \
         : (void)0)

/* Appends an item, which is evaluated first and so may itself use the vector. */
#define LW_PUSH(vector, ...)                                                                       \
    do {                                                                                           \
        __typeof__(*(vector).items) pushed_ = __VA_ARGS__;                                         \
        LW_RESERVE(vector, (vector).count + 1);                                                    \
        (vector).items[(vector).count++] = pushed_;                                                \
    } while (0)

/* Grows the vector to at least `total` items; the new ones are zero. */
#define LW_EXTEND(vector, total)                                                                   \
    do {                                                                                           \
        size_t total_ = (total);                                                                   \
        if (total_ > (vector).count) {                                                             \
            LW_RESERVE(vector, total_);                                                            \
            memset((void *)((vector).items + (vector).count), 0,                                   \
                   (total_ - (vector).count) * sizeof *(vector).items);                            \
            (vector).count = total_;                                                               \
        }                                                                                          \
    } while (0)

#define LW_LAST(vector) ((vector).items[(vector).count - 1])
#define LW_POP(vector) ((vector).items[--(vector).count])

/* Loops with `item` pointing at each element. The body must not grow the vector. */
#define LW_EACH(item, vector)                                                                      \
    for (__typeof__(*(vector).items) *item = (vector).items;                                       \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#endif
