/* Reads the value of --budget, and holds counts against it. */
#include "diff/budget.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const lw_measure_names[LW_MEASURES] = {"lines", "accesses", "instructions",
                                                   "code_lines"};

static bool read_item(char *item, lw_budget *budget, lw_error *error)
{
    const char *name = strchr(item, '=') ? strsep(&item, "=") : lw_measure_names[LW_MEASURE_LINES];
    lw_call_measure measure = 0;
    while (measure < LW_MEASURES && strcmp(name, lw_measure_names[measure]) != 0)
        measure++;
    if (measure == LW_MEASURES)
        return LW_FAIL(
            error,
            "--budget: unknown measure '%s': use lines, accesses, instructions or code_lines",
            name);
    char *end;
    lw_allowance allowance = {.is_set = true, .growth = strtod(item, &end)};
    allowance.is_percent = *end == '%';
    if (end == item || end[allowance.is_percent] || !isfinite(allowance.growth) ||
        allowance.growth < 0)
        return LW_FAIL(error,
                       "--budget: %s takes how much it may grow, such as 0, 2 or 5%%, not '%s'",
                       name, item);
    budget->of[measure] = allowance;
    return true;
}

bool lw_budget_parse(const char *list, lw_budget *budget, lw_error *error)
{
    char *copy = lw_format("%s", list), *rest = copy;
    bool is_read = true;
    for (char *item; is_read && (item = strsep(&rest, ","));)
        is_read = read_item(item + strspn(item, " "), budget, error);
    free(copy);
    return is_read;
}

bool lw_budget_is_set(const lw_budget *budget)
{
    for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++)
        if (budget->of[measure].is_set)
            return true;
    return false;
}

unsigned lw_budget_excess(const lw_budget *budget, const uint64_t old[LW_MEASURES],
                          const uint64_t new[LW_MEASURES])
{
    unsigned excess = 0;
    for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++) {
        const lw_allowance *allowance = &budget->of[measure];
        double growth = (double)new[measure] - (double)old[measure];
        bool is_over = allowance->is_percent
                           ? 100 * growth > allowance->growth * (double)old[measure]
                           : growth > allowance->growth;
        excess |= (unsigned)(allowance->is_set && is_over) << measure;
    }
    return excess;
}
