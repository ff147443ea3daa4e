/* Allocation that cannot fail. */
#include "support/memory.h"

#include "support/shortage.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* In small pages, a third of the time that it takes to fill a large block goes on faults. The
 * advice covers the block's whole mapping, which could not be grown if it were split. */
static void *advised(void *block, size_t size)
{
    const size_t large = 4 << 20;
    if (size >= large) {
        uintptr_t start = (uintptr_t)block & -(uintptr_t)getpagesize();
        madvise((void *)start, (uintptr_t)block + malloc_usable_size(block) - start, MADV_HUGEPAGE);
    }
    return block;
}

void *lw_allocate(size_t count, size_t size)
{
    return advised(lw_allocated(calloc(LW_MAX(count, 1), size)), count * size);
}

void *lw_reallocate(void *block, size_t count, size_t size)
{
    return advised(lw_allocated(reallocarray(block, LW_MAX(count, 1), size)), count * size);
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
