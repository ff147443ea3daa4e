/* Watchpoints that test, while the program runs, what its samples suggest. */
#ifndef LINEWISE_SAMPLER_PROBE_H
#define LINEWISE_SAMPLER_PROBE_H

#include "sampler/code.h"
#include "sampler/journal.h"

/* A perf event for the thread's accesses to one byte, switched off, in the group of `leader` unless
 * that is -1. Returns -1 and sets errno on failure. */
int lw_watchpoint_open(uint32_t thread, uint64_t address, int leader);

typedef struct lw_line_probe {
    lw_log_probe record;
    int watchpoints[2];
} lw_line_probe;

/* Zeroed, it watches nothing. */
typedef struct lw_prober {
    LW_VECTOR(lw_log_sample) samples; /* since the last step */
    LW_VECTOR(const lw_log_module *) modules;
    lw_code_shelf code;
    LW_VECTOR(lw_line_probe) probes; /* that are set */
    unsigned age;                    /* of those, in steps */
    lw_map tried;                    /* by line */
} lw_prober;

/* Logs the probes that are done, and sets new ones if the samples suggest any. Where there are no
 * watchpoints, it logs nothing. Returns whether there is a new suspect. */
bool lw_prober_step(lw_prober *prober, lw_journal *journal);

/* Logs the probes that are still set, and frees the prober. */
void lw_prober_finish(lw_prober *prober, lw_journal *journal);

#endif
