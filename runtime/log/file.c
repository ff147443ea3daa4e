/* A log takes the name in LINEWISE_LOG, and replaces a file of that name unless a running process
 * is writing it. A process that cannot have the name adds its id: run.lwlog.1234. */
#include "file.h"

#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FLAGS = O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
    /* The program gets the descriptors that it would get without us. */
    LOWEST_DESCRIPTOR = 200,
};

static struct {
    char folder[PATH_MAX]; /* where the process started, if `pattern` is relative */
    char pattern[PATH_MAX];
    bool may_replace;
    char name[2 * PATH_MAX];
    int descriptor;
    struct stat identity;
} file = {.descriptor = -1};

bool lw_log_file_choose(void)
{
    const char *pattern = secure_getenv(LW_LOG_VARIABLE);
    if (!pattern || !*pattern)
        return false;
    snprintf(file.pattern, sizeof file.pattern, "%s", pattern);
    if (*pattern != '/' && getcwd(file.folder, sizeof file.folder - 1))
        file.folder[strlen(file.folder)] = '/';
    file.may_replace = !secure_getenv(LW_LOG_KEEP_VARIABLE) && !strstr(pattern, "%p");
    return true;
}

/* Sets the name with %p and %% replaced, and returns its end, where a suffix has room. */
static char *expand_name(void)
{
    char *next = stpcpy(file.name, file.folder);
    const char *limit = file.name + sizeof file.name - 64;
    for (const char *rest = file.pattern; *rest && next < limit; rest++) {
        if (rest[0] == '%' && rest[1] == 'p') {
            next += sprintf(next, "%d", (int)getpid());
            rest++;
        } else {
            *next++ = *rest;
            rest += rest[0] == '%' && rest[1] == '%';
        }
    }
    *next = '\0';
    return next;
}

static void remove_if_idle(void)
{
    int old = open(file.name, OPEN_FLAGS);
    if (old < 0)
        return;
    struct stat status;
    if (fstat(old, &status) == 0 && S_ISREG(status.st_mode) && flock(old, LOCK_EX | LOCK_NB) == 0)
        unlink(file.name);
    close(old);
}

static int create_unused_name(void)
{
    char *end = expand_name();
    struct stat status;
    if (stat(file.name, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
        return -1;
    }
    if (file.may_replace)
        remove_if_idle();
    file.may_replace = false;
    for (unsigned attempt = 1;; attempt++) {
        int descriptor = open(file.name, OPEN_FLAGS | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
        sprintf(end, attempt == 1 ? ".%d" : ".%d.%u", (int)getpid(), attempt);
    }
}

static int move_aside(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

/* A daemon closes descriptors that it does not know, and their numbers are then used again. */
static bool is_ours(int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 && status->st_dev == file.identity.st_dev &&
           status->st_ino == file.identity.st_ino;
}

static bool append(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

bool lw_log_file_create(void *address, size_t limit, const void *content, size_t size)
{
    struct stat status;
    if (is_ours(file.descriptor, &status))
        close(file.descriptor);
    file.descriptor = create_unused_name();
    if (file.descriptor >= 0) {
        file.descriptor = move_aside(file.descriptor);
        flock(file.descriptor, LOCK_EX | LOCK_NB);
        if (fstat(file.descriptor, &file.identity) == 0 && append(file.descriptor, content, size) &&
            mmap(address, limit, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.descriptor,
                 0) != MAP_FAILED)
            return true;
    }
    dprintf(STDERR_FILENO, "linewise: cannot write the run log %s: %m\n", file.name);
    if (file.descriptor >= 0) {
        unlink(file.name);
        close(file.descriptor);
        file.descriptor = -1;
    }
    return false;
}

/* Zeros are appended, not left as a hole, because a store to a hole on a full disk is SIGBUS.
 * Threads that race here only make the file longer than it needs to be. */
static bool append_zeros(int descriptor, size_t present, size_t size)
{
    static char zeros[1 << 16];
    for (; present < size; present += sizeof zeros)
        if (!append(descriptor, zeros,
                    size - present < sizeof zeros ? size - present : sizeof zeros))
            return false;
    return true;
}

bool lw_log_file_grow(size_t size)
{
    struct stat status;
    if (is_ours(file.descriptor, &status))
        return append_zeros(file.descriptor, (size_t)status.st_size, size);
    int descriptor = open(file.name, OPEN_FLAGS);
    if (descriptor < 0)
        return false;
    bool grown =
        is_ours(descriptor, &status) && append_zeros(descriptor, (size_t)status.st_size, size);
    close(descriptor);
    return grown;
}
