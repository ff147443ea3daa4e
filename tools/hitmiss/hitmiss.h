/* The hitmiss projector: hits and misses of each path, cold and warm, and of a workload. */
#ifndef LINEWISE_HITMISS_HITMISS_H
#define LINEWISE_HITMISS_HITMISS_H

#include "hitmiss/meter.h"
#include "hitmiss/workload.h"
#include "project/report.h"

/* A level has turned once this part of the lines of a call's value miss in it. */
#define LW_TURNING_SHARE 0.01

typedef struct lw_hitmiss_question {
    lw_cache_geometry geometry;
    uint64_t seed;
    unsigned placements;
    uint64_t trips;                   /* as for lw_examples_new() */
    LW_VECTOR(const char *) settings; /* each is NAME=NUMBER */
    lw_workload workload;
} lw_hitmiss_question;

typedef enum lw_temperature {
    LW_COLD, /* a call with every level empty */
    LW_WARM, /* the same call again */
    LW_TEMPERATURES
} lw_temperature;

typedef struct lw_path_misses {
    lw_measurement outcomes[LW_TEMPERATURES];
    uint64_t trips;
} lw_path_misses;

typedef struct lw_point {
    uint64_t values;
    lw_measurement outcome; /* of an average call */
} lw_point;

typedef struct lw_turn {
    unsigned placements; /* in which it lies on the curve */
    lw_spread values;    /* the most before it, in those */
    bool is_before;      /* the level has turned at the first point, in some placement */
} lw_turn;

typedef struct lw_curve {
    unsigned placements; /* 1 if they would differ only by which sets are used */
    LW_VECTOR(lw_point) points;
    lw_turn turns[LW_DATA_GAUGES];
    lw_spread lines_per_value;
    bool has_all_values;  /* the paths allow no more than the last point has */
    lw_site_counts sites; /* at the last point */
} lw_curve;

typedef struct lw_hitmiss {
    const lw_hitmiss_question *question;
    const lw_mix *asked;
    lw_mix mix;                /* the paths for which an input was found */
    size_t excluded, unsolved; /* the others: those that the settings rule out, and the rest */
    LW_VECTOR(lw_path_misses) paths;
    lw_measurement outcomes[LW_TEMPERATURES]; /* of an average call */

    lw_fields fields;
    LW_VECTOR(lw_script_site) sites;
    lw_site_counts site_counts[LW_TEMPERATURES];
    lw_curve curve; /* with a workload; it has no points if no address changes with the symbol */
} lw_hitmiss;

/* Adds terms to the distillate's table. The result is to be freed either way. */
bool lw_hitmiss_of(const lw_mix *mix, const lw_hitmiss_question *question, lw_names *names,
                   lw_hitmiss *result, lw_error *error);
void lw_hitmiss_free(lw_hitmiss *result);

bool lw_hitmiss_is_complete(const lw_hitmiss *result);

/* Whether the geometry and the distillate's level have it. */
bool lw_hitmiss_has_gauge(const lw_hitmiss *result, const lw_gauge *gauge);

uint64_t lw_placement_seed(const lw_hitmiss_question *question, unsigned placement);

/* curve.c: sets the result's curve, from its mix. */
bool lw_draw_curve(lw_hitmiss *result, lw_scribe *scribe, lw_cache *cache, lw_error *error);

void lw_hitmiss_write_text(const lw_hitmiss *result, lw_printout *report);
void lw_hitmiss_write_json(const lw_hitmiss *result, lw_printout *report);
void lw_hitmiss_write_html(const lw_hitmiss *result, lw_printout *report);

#endif
