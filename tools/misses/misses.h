/* What runs of --mode=cache counted, by source line, function, object and field, and over time. */
#ifndef LINEWISE_MISSES_MISSES_H
#define LINEWISE_MISSES_MISSES_H

#include "classify/profile.h"
#include "runtime/cache/format.h"
#include "runtime/cache/geometry.h"
#include "show/page.h"
#include "support/map.h"
#include "watched/run.h"

/* Each is by whether the access writes. A locked update counts as a read, as in Cachegrind. */
typedef struct lw_miss_counts {
    uint64_t accesses[2], l1_misses[2], last_level_misses[2];
    uint64_t transfers;
} lw_miss_counts;

typedef enum lw_miss_table {
    LW_BY_LINE,
    LW_BY_FUNCTION,
    LW_BY_OBJECT,
    LW_BY_FIELD,
    LW_MISS_TABLES
} lw_miss_table;

typedef struct lw_miss_row {
    const char *name;
    lw_miss_counts counts;

    const char *function, *path; /* of a line; the path is empty without debug info */
    uint32_t line;
    lw_event_counts events; /* of a function */
} lw_miss_row;

typedef struct lw_time_slice {
    double start, end; /* seconds */
    lw_event_counts events;
} lw_time_slice;

enum {
    LW_TIME_SLICES = 16
};

/* A zeroed one is empty. */
typedef struct lw_miss_profile {
    bool is_present;
    lw_cache_geometry geometry;
    const char *program;
    uint64_t threads;
    lw_miss_counts total;
    lw_event_counts events;
    LW_VECTOR(lw_miss_row *) rows[LW_MISS_TABLES]; /* the most misses first */
    LW_VECTOR(lw_time_slice) slices;               /* of the first run, where anything ran */
    lw_map by_key;
    lw_arena arena;
} lw_miss_profile;

void lw_misses_add(lw_miss_profile *misses, lw_watched_run *run);

/* Call it after the last run. */
void lw_misses_finish(lw_miss_profile *misses);
void lw_misses_free(lw_miss_profile *misses);

static inline uint64_t lw_both(const uint64_t counts[2])
{
    return counts[0] + counts[1];
}

void lw_misses_write_text(const lw_page *page, const lw_miss_profile *misses);

/* Fills an empty profile. */
void lw_misses_list_events(const lw_miss_profile *misses, lw_profile *profile);

/* A JSON object. */
void lw_misses_write_json(FILE *file, const lw_miss_profile *misses);

/* For cg_annotate and KCachegrind. */
void lw_misses_write_cachegrind(FILE *file, const lw_miss_profile *misses);

/* slices.c, for misses.c: `seats` has each one's events at the end of the run. */
void lw_cut_slices(lw_miss_profile *misses, const lw_run_log *log, const lw_event_counts *seats,
                   size_t count);

#endif
