#include "report.h"

#include <stdarg.h>

int dprintf(int descriptor, const char *format, ...);

/* A distillate lists a prefetch's address, which can be any number. */
void report(unsigned long number)
{
#ifdef NATIVE
    dprintf(1, "%lu\n", number);
#else
    __builtin_prefetch((const void *)number);
#endif
}

long opaque(long number)
{
    return number;
}

/* What a Csmith program prints is its checksum. */
int printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(va_arg(arguments, unsigned));
    va_end(arguments);
    return 0;
}
