/* The user's own projector: a Python script, which is run in a process of its own. */
#ifndef LINEWISE_PYTHON_PROJECTION_H
#define LINEWISE_PYTHON_PROJECTION_H

#include "project/report.h"

typedef struct lw_projection {
    const char *script;
    const lw_mix *mix;
    const char *heading; /* of an answer in words; NULL for one in JSON */
    lw_names *names;
    FILE *answer; /* a file with a descriptor; NULL for standard output */
} lw_projection;

/* Has the script answer. If it is the script that fails, Python has said why on
 * standard error, and the error names the script. */
bool lw_projection_run(const lw_projection *projection, lw_error *error);

/* glossary.c: the names and the other facts that the module needs beside the exported program. */
void lw_write_glossary(const lw_projection *projection, FILE *file);

#endif
