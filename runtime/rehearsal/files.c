/* What a program calls in a rehearsal to open a file. Each lists the file if it can be read, so
 * that nothing of one that the user has not declared is built in. */
#include "rehearsal/format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char list[PATH_MAX];

/* A program may empty its environment, or write over it. */
__attribute__((constructor(101))) static void find_list(void)
{
    const char *path = secure_getenv(LW_REHEARSAL_FILES_VARIABLE);
    snprintf(list, sizeof list, "%s", path ? path : "");
}

static void append_path(int descriptor)
{
    char link[32], path[PATH_MAX + 1];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, PATH_MAX);
    int file = open(list, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (length < 0 || file < 0)
        abort();
    path[length] = '\0';
    if (write(file, path, length + 1) != length + 1)
        abort();
    close(file);
}

static int noted(int descriptor)
{
    int saved = errno;
    struct stat status;
    if (*list && descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY)
        append_path(descriptor);
    errno = saved;
    return descriptor;
}

static FILE *noted_stream(FILE *stream)
{
    if (stream)
        noted(fileno(stream));
    return stream;
}

static int open_at(int folder, const char *path, int flags, va_list rest)
{
    int has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    return noted(openat(folder, path, flags, has_mode ? va_arg(rest, mode_t) : 0));
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */

FILE *__linewise_rehearse_fopen(const char *path, const char *mode)
{
    return noted_stream(fopen(path, mode));
}

FILE *__linewise_rehearse_freopen(const char *path, const char *mode, FILE *stream)
{
    return noted_stream(freopen(path, mode, stream));
}

int __linewise_rehearse_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int descriptor = open_at(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return descriptor;
}

int __linewise_rehearse_openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int descriptor = open_at(folder, path, flags, rest);
    va_end(rest);
    return descriptor;
}

/* NOLINTEND(bugprone-reserved-identifier) */
