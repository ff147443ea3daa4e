/* What verification found, for people and for programs. docs/verifying.md has the JSON's fields. */
#ifndef LINEWISE_VERIFY_REPORT_H
#define LINEWISE_VERIFY_REPORT_H

#include "verify/verify.h"

typedef struct lw_check_tally {
    size_t paths[LW_VERDICT_COUNT];
    uint64_t instructions, accesses, samples;
} lw_check_tally;

lw_check_tally lw_checks_tally(const lw_checks *checks);

void lw_report_text(FILE *file, const lw_distillate *distillate, const lw_checks *checks);
void lw_report_json(FILE *file, const lw_distillate *distillate, const lw_checks *checks);

#endif
