/* The misses of an endless stream of calls, once the cache has settled. */
#ifndef LINEWISE_HITMISS_STREAM_H
#define LINEWISE_HITMISS_STREAM_H

#include "hitmiss/cast.h"
#include "hitmiss/meter.h"

/* Set the first two in a zeroed lw_stream. */
typedef struct lw_stream {
    lw_cast *cast;
    lw_meter meter;
    LW_VECTOR(double) popularity; /* by rank: that of all the ranks up to it, for Zipf's law */
    LW_VECTOR(double) weights;    /* the same for the actors */
    LW_VECTOR(float) ages;        /* equally likely ones, for a rate of 1 */
    uint64_t seed;
    bool keeps_code; /* in L1i for good, so that fetches need only be counted */
} lw_stream;

void lw_stream_free(lw_stream *stream);

/* The counts of an average call among so many values, with the cast as it is placed. They are also
 * added to `sites`, unless that is NULL. */
lw_counts lw_stream_measure(lw_stream *stream, uint64_t values, lw_site_counts *sites);

/* The lines of its value that an average call touches. */
double lw_stream_lines_per_value(lw_stream *stream, uint64_t values);

#endif
