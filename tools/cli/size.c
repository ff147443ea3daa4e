/* Reads sizes and cache geometries, and objects to bad ones. */
#include "size.h"

#define LARGEST_SIZE 0x1p60

uint64_t lw_cli_size(struct argp_state *state, const char *option, const char *text)
{
    double bytes = 0;
    const char *rest = lw_read_size(text, &bytes);
    if (!rest || *rest)
        argp_error(state, "%s takes a size such as 512K or 32M, not '%s'", option, text);
    if (bytes > LARGEST_SIZE)
        argp_error(state, "%s %s is too large", option, text);
    return (uint64_t)bytes;
}

void lw_cli_cache(struct argp_state *state, const char *text, lw_cache_geometry *geometry)
{
    lw_cache_text complaint;
    if (!lw_cache_geometry_parse(text, geometry, &complaint))
        argp_error(state, "--cache: %s", complaint.text);
}
