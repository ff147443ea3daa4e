/* Sizes in bytes as options take them: 65536, 48K, 1.25M, 32MB, 2GiB. A K is 1024. */
#ifndef LINEWISE_CLI_SIZE_H
#define LINEWISE_CLI_SIZE_H

#include "runtime/cache/geometry.h"

#include <argp.h>
#include <stdint.h>

/* Exits through argp_error() if `text` is not a size. */
uint64_t lw_cli_size(struct argp_state *state, const char *option, const char *text);

#define LW_CACHE_HELP                                                                              \
    "Changes to the host's caches: L1i, L1d, L2 and LL=SIZE:WAYS, line=BYTES, "                    \
    "policy=lru|plru, inclusive=yes, prefetch=next-line|stride|both"

/* Changes `geometry` by the value of --cache, or exits through argp_error(). */
void lw_cli_cache(struct argp_state *state, const char *text, lw_cache_geometry *geometry);

#endif
