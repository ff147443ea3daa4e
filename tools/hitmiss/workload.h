/* A stream of calls in which one symbol takes many values, as --workload describes it. */
#ifndef LINEWISE_HITMISS_WORKLOAD_H
#define LINEWISE_HITMISS_WORKLOAD_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include <stdint.h>

enum {
    LW_MOST_VALUES = 1 << 24
};

typedef enum lw_popularity {
    LW_POPULARITY_UNIFORM,
    LW_POPULARITY_ZIPF,
    LW_POPULARITY_CYCLIC,
} lw_popularity;

typedef struct lw_workload {
    const char *symbol;    /* NULL if there is no workload */
    uint64_t fewest, most; /* values; `most` is 0 to go on until the last level has turned */
    lw_popularity popularity;
    double exponent; /* of Zipf's law */

    /* Where the objects of the values are. */
    uint64_t stride; /* between those that the symbol points at or indexes; 0 for their size */
    bool is_scattered;
    LW_VECTOR(const char *) shared; /* pointers that lead to one object for all values */

    lw_arena arena;
} lw_workload;

/* Reads a list such as "conn=1..1M,zipf=0.99". The workload is to be freed either way. */
bool lw_workload_parse(const char *list, lw_workload *workload, lw_error *error);
void lw_workload_free(lw_workload *workload);

/* "uniform", "zipf" or "cyclic". */
extern const char *const lw_popularity_names[];

#endif
