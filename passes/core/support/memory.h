/* Allocation that cannot fail. Like LLVM, we abort when the system has no memory left. */
#ifndef LINEWISE_SUPPORT_MEMORY_H
#define LINEWISE_SUPPORT_MEMORY_H

#include <stddef.h>

#define LW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LW_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `count` zeroed objects, to be passed to free(). */
#define LW_NEW(type, count) ((type *)lw_allocate(count, sizeof(type)))

void *lw_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *lw_reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* A formatted string, to be passed to free(). */
char *lw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
