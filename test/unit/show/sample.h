/* Seeded random distillates, with awkward names, and the text of each format. */
#ifndef LINEWISE_TEST_SHOW_SAMPLE_H
#define LINEWISE_TEST_SHOW_SAMPLE_H

#include "distillate/distillate.h"
#include "generate.h"

#include <stdio.h>

typedef struct sample_shape {
    uint64_t seed;
    unsigned forks, accesses; /* in all, and in each node */
    unsigned padding;         /* instructions at the start */
    bool shuffled;            /* make the same terms in another order */
} sample_shape;

/* Its accesses are prefetches, so that any address will do, and its preconditions always hold. */
lw_distillate *sample_new(sample_shape shape);

/* Replaces the root's trace with one access to `address`. */
void sample_set_access(lw_distillate *distillate, lw_term *address);

typedef enum format {
    FORMAT_TREE,
    FORMAT_JSON,
    FORMAT_PYTHON,
} format;

/* The caller frees the text. */
char *shown(const lw_distillate *distillate, format format);

/* Starts Python on a script that begins with `text`. pclose() runs it, and gives its status. */
FILE *python_start(const char *text);

#endif
