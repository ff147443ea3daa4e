/* The Clang that goes with the plugin. */
#ifndef LINEWISE_HOST_CLANG_H
#define LINEWISE_HOST_CLANG_H

#include "support/error.h"

/* A path, or a name to look up in PATH: $LINEWISE_CLANG, or else the Clang that Linewise was built
 * for, or else, on a machine that keeps it somewhere else, clang-VERSION. */
const char *lw_clang(void);

/* Sets the error for an errno from starting it, and returns false. */
bool lw_explain_missing_clang(int failure, lw_error *error);

#endif
