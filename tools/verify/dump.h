/* A native run as a line of JSON: what it did, and all that it takes to run it again elsewhere.
 * docs/verifying.md has the format. The steps are written as they are made. */
#ifndef LINEWISE_VERIFY_DUMP_H
#define LINEWISE_VERIFY_DUMP_H

#include "verify/scene.h"
#include "verify/step.h"

void lw_dump_begin(FILE *file, const lw_check *check, unsigned witness);

/* `index` counts from 0. */
void lw_dump_step(FILE *file, const lw_native_step *step, uint64_t index);

/* False if any of the line could not be written. */
bool lw_dump_end(FILE *file, lw_scene *scene, const char *end);

#endif
