/* Allocation that cannot fail. */
#include "support/memory.h"

#include "support/shortage.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) void lw_give_up(void)
{
    abort();
}

void *lw_allocated(void *block)
{
    if (!block) {
        fputs("linewise: out of memory\n", stderr);
        lw_give_up();
    }
    return block;
}

void *lw_allocate(size_t count, size_t size)
{
    return lw_allocated(calloc(LW_MAX(count, 1), size));
}

void *lw_reallocate(void *block, size_t count, size_t size)
{
    return lw_allocated(reallocarray(block, LW_MAX(count, 1), size));
}

char *lw_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return lw_allocated(length < 0 ? NULL : text);
}
