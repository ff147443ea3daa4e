/* What <string.h> lacks. */
#ifndef LINEWISE_SUPPORT_TEXT_H
#define LINEWISE_SUPPORT_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool lw_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
