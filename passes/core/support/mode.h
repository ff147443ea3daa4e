/* What the plugin does to the code that it compiles. */
#ifndef LINEWISE_SUPPORT_MODE_H
#define LINEWISE_SUPPORT_MODE_H

#include <stdbool.h>
#include <string.h>

typedef enum lw_mode {
    LW_MODE_ANNOTATE,
    LW_MODE_RECORD,
    LW_MODE_CACHE,
    LW_MODE_SHARING,
    LW_MODES
} lw_mode;

#define LW_MODE_NAMES "annotate, record, cache and sharing"

static inline const char *lw_mode_name(lw_mode mode)
{
    static const char *const names[LW_MODES] = {"annotate", "record", "cache", "sharing"};
    return names[mode];
}

static inline bool lw_read_mode(const char *name, lw_mode *mode)
{
    for (int i = 0; i < LW_MODES; i++) {
        if (strcmp(name, lw_mode_name((lw_mode)i)) == 0) {
            *mode = (lw_mode)i;
            return true;
        }
    }
    return false;
}

#endif
