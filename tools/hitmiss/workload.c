/* Reads the value of --workload. */
#include "hitmiss/workload.h"

#include "runtime/cache/geometry.h"

#define USUAL_EXPONENT 0.99
#define MOST_EXPONENT 8.0
#define MOST_STRIDE 0x1p21 /* so that the most values still fit in an address space */

const char *const lw_popularity_names[] = {
    [LW_POPULARITY_UNIFORM] = "uniform",
    [LW_POPULARITY_ZIPF] = "zipf",
    [LW_POPULARITY_CYCLIC] = "cyclic",
};

/* A whole number from 1 to `most` that is all of `text`, or 0. */
static uint64_t read_count(const char *text, double most)
{
    double count;
    const char *rest = text ? lw_read_size(text, &count) : NULL;
    return rest && !*rest && count <= most && count == (double)(uint64_t)count ? (uint64_t)count
                                                                               : 0;
}

static bool read_values(char *range, lw_workload *workload, lw_error *error)
{
    const char *whole = lw_arena_string(&workload->arena, range);
    char *dots = strstr(range, "..");
    if (dots)
        *dots = '\0';
    workload->fewest = read_count(range, LW_MOST_VALUES);
    workload->most = dots ? read_count(dots + 2, LW_MOST_VALUES) : workload->fewest;
    if (!workload->fewest || workload->most < workload->fewest)
        return LW_FAIL(error,
                       "--workload: %s takes a number of values from 1 to 16M, or a range such "
                       "as 1..64K, not '%s'",
                       workload->symbol, whole);
    return true;
}

static bool read_exponent(const char *value, lw_workload *workload, lw_error *error)
{
    char *end;
    workload->exponent = strtod(value, &end);
    if (*end || !(workload->exponent > 0 && workload->exponent <= MOST_EXPONENT))
        return LW_FAIL(error, "--workload: zipf takes an exponent above 0 and up to 8, not '%s'",
                       value);
    return true;
}

static bool read_item(const char *key, const char *value, lw_workload *workload, lw_error *error)
{
    for (size_t i = 0; i < LW_COUNT(lw_popularity_names); i++) {
        if (strcasecmp(key, lw_popularity_names[i]) == 0 && (!value || i == LW_POPULARITY_ZIPF)) {
            workload->popularity = (lw_popularity)i;
            return !value || read_exponent(value, workload, error);
        }
    }
    if (strcmp(key, "stride") == 0)
        return (workload->stride = read_count(value, MOST_STRIDE)) ||
               LW_FAIL(error, "--workload: stride takes from 1 to 2M bytes, as in stride=256");
    if (strcmp(key, "scattered") == 0 && !value)
        return workload->is_scattered = true;
    if (strcmp(key, "shared") != 0 || !value)
        return LW_FAIL(error,
                       "--workload: cannot read '%s%s%s': after the symbol, use uniform, zipf, "
                       "zipf=EXPONENT, cyclic, stride=BYTES, scattered or shared=POINTER",
                       key, value ? "=" : "", value ? value : "");
    LW_PUSH(workload->shared, value);
    return true;
}

bool lw_workload_parse(const char *list, lw_workload *workload, lw_error *error)
{
    *workload = (lw_workload){.fewest = 1, .exponent = USUAL_EXPONENT};
    char *rest = lw_arena_string(&workload->arena, list), *item = strsep(&rest, ",");
    workload->symbol = strsep(&item, "=");
    if (!*workload->symbol)
        return LW_FAIL(error, "--workload starts with a symbol, as in conn=1..1M,zipf");
    if (item && !read_values(item, workload, error))
        return false;
    while ((item = strsep(&rest, ","))) {
        item += strspn(item, " ");
        const char *key = strsep(&item, "=");
        if (!read_item(key, item, workload, error))
            return false;
    }
    return !workload->stride || !workload->is_scattered ||
           LW_FAIL(error, "--workload: scattered objects have no stride");
}

void lw_workload_free(lw_workload *workload)
{
    free((void *)workload->shared.items);
    lw_arena_free(&workload->arena);
}
