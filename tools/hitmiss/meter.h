/* Plays references against a cache, and counts where each was served. */
#ifndef LINEWISE_HITMISS_METER_H
#define LINEWISE_HITMISS_METER_H

#include "hitmiss/script.h"

/* References of code and of data, by the place that had them. */
typedef struct lw_counts {
    double served[2][LW_CACHE_MEMORY + 1];
} lw_counts;

/* A level as one kind of reference meets it. */
typedef struct lw_gauge {
    const char *name;
    lw_reference_kind kind;
    lw_cache_place place;
} lw_gauge;

enum {
    LW_DATA_GAUGES = 3, /* which come first */
    LW_GAUGES = 6
};

/* L1d, L2d, LLd, L1i, L2i and LLi. */
extern const lw_gauge lw_gauges[LW_GAUGES];

double lw_misses(const lw_counts *counts, const lw_gauge *gauge);
double lw_hits(const lw_counts *counts, const lw_gauge *gauge);
void lw_counts_add(lw_counts *sum, const lw_counts *more, double factor);

typedef LW_VECTOR(lw_counts) lw_site_counts;

typedef struct lw_meter {
    lw_cache *cache;
    uint64_t served[2][LW_CACHE_MEMORY + 1];
    lw_site_counts *sites; /* unless NULL, each miss of data adds `weight` to its site's */
    double weight;
    lw_cache_request waiting[LW_MOST_SIFTED];
    size_t waiting_count;
} lw_meter;

/* Returns the counts, and starts them again. */
lw_counts lw_meter_take(lw_meter *meter);

/* Plays references, each moved by the shift of its `object`. One that is longer than a line, as a
 * copy in IR can be, is one for each line. */
void lw_meter_play(lw_meter *meter, const lw_reference_list *references, const uint64_t *shifts);

/* The same for data alone, and quicker in a long stream. They may wait until lw_meter_take(), which
 * must come before any other use of the cache. */
void lw_meter_queue(lw_meter *meter, const lw_reference_list *references, const uint64_t *shifts);

/* A figure over several placements. */
typedef struct lw_spread {
    double mean, least, most;
} lw_spread;

/* Adds the figure of placement number `index`, from 0. */
void lw_spread_add(lw_spread *spread, unsigned index, double value);

typedef struct lw_measurement {
    lw_counts mean;
    lw_spread misses[LW_GAUGES];
} lw_measurement;

void lw_outcome_add(lw_measurement *outcome, unsigned index, unsigned placements,
                    const lw_counts *counts);

#endif
