/* Error messages. */
#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

void lw_error_set(lw_error *error, const char *format, ...)
{
    lw_error fresh; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}
