/* Reads a number and its unit. */
#include "size.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_SIZE 0x1p60

uint64_t lw_cli_size(struct argp_state *state, const char *option, const char *text)
{
    static const char units[] = "KMGT";
    char *rest;
    double bytes = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes *= (double)(UINT64_C(1024) << 10 * (unit - units));
        rest++;
    }
    bool ends = !*rest || strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0);
    if (!isdigit((unsigned char)*text) || !ends)
        argp_error(state, "%s takes a size such as 512K or 32M, not '%s'", option, text);
    if (bytes > LARGEST_SIZE)
        argp_error(state, "%s %s is too large", option, text);
    return (uint64_t)bytes;
}
