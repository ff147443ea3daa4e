/* What a call is measured by, and how much each measure may grow. */
#ifndef LINEWISE_DIFF_BUDGET_H
#define LINEWISE_DIFF_BUDGET_H

#include "support/error.h"

#include <stdint.h>

typedef enum lw_call_measure {
    LW_MEASURE_LINES,
    LW_MEASURE_ACCESSES,
    LW_MEASURE_INSTRUCTIONS,
    LW_MEASURE_CODE_LINES,
    LW_MEASURES
} lw_call_measure;

/* "lines", "accesses", "instructions" and "code_lines". */
extern const char *const lw_measure_names[LW_MEASURES];

typedef struct lw_allowance {
    bool is_set, is_percent;
    double growth;
} lw_allowance;

typedef struct lw_budget {
    lw_allowance of[LW_MEASURES];
} lw_budget;

/* Adds to `budget` a list such as "lines=0,instructions=5%". A bare number is for lines. */
bool lw_budget_parse(const char *list, lw_budget *budget, lw_error *error);

bool lw_budget_is_set(const lw_budget *budget);

/* A bit for each measure that has grown by more than it may. */
unsigned lw_budget_excess(const lw_budget *budget, const uint64_t old[LW_MEASURES],
                          const uint64_t new[LW_MEASURES]);

#endif
