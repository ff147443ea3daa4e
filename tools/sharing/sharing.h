/* Findings on the lines that threads share: what is in them, what that costs, and how to mend it.
 */
#ifndef LINEWISE_SHARING_SHARING_H
#define LINEWISE_SHARING_SHARING_H

#include "runtime/sharing/format.h"
#include "show/map.h"
#include "support/map.h"
#include "watched/object.h"

typedef LW_VECTOR(const char *) lw_name_set;

typedef enum lw_sharing_kind {
    LW_SHARING_FALSE,
    LW_SHARING_TRUE,
    LW_SHARING_PREDICTED,
} lw_sharing_kind;

typedef enum lw_sharing_source {
    LW_FROM_NOTHING,
    LW_FROM_ACCESSES,
    LW_FROM_SAMPLES, /* then accesses and transfers are measured in nanoseconds of CPU time */
} lw_sharing_source;

enum {
    LW_SAMPLED_SHARE = 20 /* a finding with less than this part of the samples is negligible */
};

/* What one thread does in a finding's worst line. A predicted one has two lines. */
typedef struct lw_sharer {
    uint32_t thread;
    uint64_t read[2], written[2]; /* a bit for each byte */
    uint64_t accesses;
    lw_name_set places, sources;
} lw_sharer;

/* Where in the code an access is. */
typedef struct lw_access_site {
    const char *source; /* `file.c:12`, or a function */
    const char *path;   /* empty without debug info */
    uint32_t line;
} lw_access_site;

/* All the lines of one kind in one object, or in the same few objects. */
typedef struct lw_finding {
    lw_sharing_kind kind;
    const char *object;
    lw_storage storage;
    const char *type;      /* of its elements; may be NULL */
    const char *condition; /* under which a predicted one comes true */
    bool has_two_writers;
    bool is_confirmed; /* by watchpoints */
    lw_name_set fields, sources;
    LW_VECTOR(lw_access_site) sites; /* the files of those sources */
    uint64_t lines, transfers;

    /* The worst line. */
    uint64_t worst_transfers;
    int64_t offset; /* in the object */
    LW_VECTOR(lw_sharer) sharers;
    LW_VECTOR(lw_cell) cells;
    const char *fix;
    bool is_by_turns; /* threads have elements of an array by turns */
} lw_finding;

/* A zeroed one is empty. */
typedef struct lw_sharing {
    lw_sharing_source source;
    uint64_t accesses, threads, samples;
    const char *doubt; /* why a verdict of "good" is incomplete; or NULL */
    lw_name_set warnings;
    double seconds;                   /* of CPU, that the watched run took without its spinning */
    LW_VECTOR(lw_finding *) findings; /* the costliest first, and the negligible last */
    size_t significant_count;
    lw_map by_key;
    lw_arena arena;
} lw_sharing;

/* What one thread did to one line from one place in the code. */
typedef struct lw_party {
    lw_log_party counts;
    lw_run_object object;
    lw_access_site site;
    bool is_confirmed; /* watchpoints have seen the thread keep to its own bytes */
} lw_party;

/* Whether a log can be added: runs of different sources cannot be added up. */
bool lw_sharing_take_source(lw_sharing *sharing, lw_sharing_source source, const lw_run_log *log);

void lw_sharing_warn(lw_sharing *sharing, const char *warning);

/* Adds the findings among the parties of a run, which this sorts. */
void lw_sharing_add_parties(lw_sharing *sharing, lw_watched_run *run, lw_party *parties,
                            size_t count);

/* The same for the parties in the log of --mode=sharing. */
void lw_sharing_add(lw_sharing *sharing, lw_watched_run *run);

/* Call it after the last run. */
void lw_sharing_finish(lw_sharing *sharing);
void lw_sharing_free(lw_sharing *sharing);

bool lw_has_false_sharing(const lw_sharing *sharing);

/* The CPU time that a finding's transfers are likely to take when its threads have a core each. */
double lw_finding_seconds(const lw_sharing *sharing, const lw_finding *finding);

/* Its worst line, with a lane for each thread. */
lw_line_map lw_finding_map(const lw_finding *finding);

void lw_sharing_write_text(const lw_page *page, const lw_sharing *sharing);

/* A JSON object. */
void lw_sharing_write_json(FILE *file, const lw_sharing *sharing);

#endif
