/* How library code reports failure: it fills in the caller's lw_error and returns false or NULL. */
#ifndef LINEWISE_SUPPORT_ERROR_H
#define LINEWISE_SUPPORT_ERROR_H

#include <stdbool.h>

typedef struct lw_error {
    char message[2048]; /* what failed, where, and what to do next */
} lw_error;

void lw_error_set(lw_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return LW_FAIL(error, "...");`. */
#define LW_FAIL(error, ...) (lw_error_set(error, __VA_ARGS__), false)

#endif
