/* What --mode=sharing keeps in the run log. It goes on counting in these records. */
#ifndef LINEWISE_RUNTIME_SHARING_FORMAT_H
#define LINEWISE_RUNTIME_SHARING_FORMAT_H

#include "../watch/format.h"

/* How an access can meet one of another thread that runs at the same time, one being a write. */
typedef enum lw_clash {
    LW_CLASH_FALSE, /* in other bytes of its line */
    LW_CLASH_TRUE,  /* in the same bytes */
    LW_CLASH_BELOW, /* in the line before */
    LW_CLASH_ABOVE, /* in the line after */
    LW_CLASHES
} lw_clash;

/* LW_LOG_SHARING_PARTY: what one thread did to one line from one site. When very many lines of an
 * object have each seen a little, one record counts for them all, and shows the first. */
typedef struct lw_log_party {
    uint64_t address; /* of one of the accesses */
    uint64_t bytes;   /* a bit for each of the line's */
    uint64_t accesses;
    uint64_t clashes[LW_CLASHES]; /* visits that could each be paired with another thread's */
    lw_log_object object;
    uint32_t site, thread;
    uint32_t writes, unused;
} lw_log_party;

_Static_assert(sizeof(lw_log_party) == 96, "a change of layout needs a new LW_LOG_VERSION");

#endif
