/* Reads files within a limit, and writes them whole or not at all.
 *
 * A result is written to a file that has no name, so that a kill leaves nothing behind. Once it is
 * whole it gets a draft's name, since link() replaces nothing, and then the final one. */
#include "host/host.h"

#include "support/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    READ_STEP = 1 << 16
};

typedef LW_VECTOR(char) text;

/* Returns whether the file has at most `most` bytes. A pipe does not tell before it is read. */
static bool read_within(FILE *file, size_t most, text *read)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size > most)
        return false;
    do {
        LW_RESERVE(*read, read->count + READ_STEP + 1);
        size_t count = fread(read->items + read->count, 1, READ_STEP, file);
        read->count += count;
        read->items[read->count] = '\0';
        if (strlen(read->items + read->count - count) < count)
            break;
    } while (!feof(file) && !ferror(file) && read->count <= most);
    return read->count <= most;
}

char *lw_read_text(const char *path, unsigned mebibytes, const char *what, lw_error *error)
{
    FILE *file = fopen(path, "re");
    text read = {0};
    bool fits = file && read_within(file, (size_t)mebibytes << 20, &read), is_text = false;
    if (!file || ferror(file))
        lw_error_set(error, "cannot read %s: %m", path);
    else if (!fits)
        lw_error_set(error, "%s is over %u MB, which is too large for %s", path, mebibytes, what);
    else if (!(is_text = strlen(read.items) == read.count))
        lw_error_set(error, "%s is not UTF-8 text; %s must be saved as that", path, what);
    if (file)
        fclose(file);
    if (!is_text) {
        free(read.items);
        return NULL;
    }
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (strncmp(read.items, BYTE_ORDER_MARK, mark) == 0)
        memmove(read.items, read.items + mark, read.count - mark + 1);
    return read.items;
}

typedef struct result {
    void (*writer)(FILE *file, const void *context);
    const void *context;
    mode_t mode;
} result;

/* Closes the descriptor, which may be -1 for a failure. Sets errno. */
static bool fill(int descriptor, const result *content)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return false;
    content->writer(file, content->context);
    bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}

static bool link_unnamed(int descriptor, const char *name)
{
    char *self = lw_format("/proc/self/fd/%d", descriptor);
    bool is_linked = linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    free(self);
    return is_linked;
}

/* Some file systems, such as NFS, have no files without names. */
static bool write_draft(const char *folder, const char *draft, const result *content)
{
    int unnamed = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, content->mode);
    if (unnamed < 0)
        return fill(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, content->mode), content);
    bool is_done =
        fill(fcntl(unnamed, F_DUPFD_CLOEXEC, 0), content) && link_unnamed(unnamed, draft);
    close(unnamed);
    return is_done;
}

/* Sets errno. */
static bool replace(const char *path, const result *content)
{
    unsigned long long noise = (unsigned long long)getpid();
    (void)!getrandom(&noise, sizeof noise, GRND_NONBLOCK);
    char *copy = lw_format("%s", path), *folder = dirname(copy);
    char *draft = lw_format("%s/.linewise-%016llx.part", folder, noise);
    bool is_done = write_draft(folder, draft, content) && rename(draft, path) == 0;
    int cause = errno;
    if (!is_done)
        unlink(draft);
    free(draft);
    free(copy);
    errno = cause;
    return is_done;
}

/* Renaming over a device, a pipe or a symbolic link, such as /dev/stdout, would replace that. */
static bool write_result(const char *path, const result *content, lw_error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *target = exists && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    bool is_done = exists && !target ? fill(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), content)
                                     : replace(target ? target : path, content);
    if (!is_done)
        lw_error_set(error, "cannot write %s: %m", path);
    free(target);
    return is_done;
}

bool lw_write_whole(const char *path, void (*writer)(FILE *file, const void *context),
                    const void *context, lw_error *error)
{
    return write_result(path, &(result){writer, context, DEFFILEMODE}, error);
}

bool lw_write_private(const char *path, void (*writer)(FILE *file, const void *context),
                      const void *context, lw_error *error)
{
    return write_result(path, &(result){writer, context, S_IRUSR | S_IWUSR}, error);
}

bool lw_can_write(const char *path, lw_error *error)
{
    char *copy = lw_format("%s", path);
    bool is_writable = access(path, W_OK) == 0 || access(dirname(copy), W_OK) == 0 ||
                       LW_FAIL(error, "cannot write %s: %m", path);
    free(copy);
    return is_writable;
}
