/* What `specialize` prints about the file that it has written. */
#ifndef LINEWISE_CLI_SPECIALIZE_REPORT_H
#define LINEWISE_CLI_SPECIALIZE_REPORT_H

#include "load/compile.h"

void lw_print_specialized_text(lw_specialized *result, const lw_specialization *wanted,
                               const char *output);
void lw_print_specialized_json(lw_specialized *result, const lw_specialization *wanted,
                               const char *output);

#endif
