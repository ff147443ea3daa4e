/* Sets the environment that the runtime reads. */
#include "log/export.h"

#include "runtime/log/format.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The runtime would take a % in the path for the start of %p. */
void lw_log_export_path(const char *path)
{
    char *escaped = LW_NEW(char, 2 * strlen(path) + 1), *next = escaped;
    for (; *path; path++) {
        *next++ = *path;
        if (*path == '%')
            *next++ = '%';
    }
    setenv(LW_LOG_VARIABLE, escaped, 1);
    setenv(LW_LOG_KEEP_VARIABLE, "1", 1);
    free(escaped);
}
