/* What a specialised program calls to check its configuration, and to hand a file back to the
 * original code. None of these changes `errno`. It is built as bitcode, and what a program needs of
 * it becomes part of the specialised object. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AT_END (UINT64_C(1) << 63)

/* NOLINTBEGIN(bugprone-reserved-identifier): the program's own names are not ours to take */

int __linewise_is_text(const char *found, const char *expected, size_t size)
{
    return found && strncmp(found, expected, size) == 0;
}

/* Times and sizes can be kept while a file is edited, so every byte is compared. */
static int has_contents(int descriptor, const char *expected, size_t size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size != size)
        return 0;
    char buffer[4096];
    for (size_t done = 0;;) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor, buffer, sizeof buffer, (off_t)done));
        if (count <= 0)
            return count == 0 && done == size;
        if ((size_t)count > size - done || memcmp(buffer, expected + done, count) != 0)
            return 0;
        done += count;
    }
}

/* A descriptor below `lowest` does not count. The standard ones are used by their numbers. */
int __linewise_descriptor_holds(int descriptor, const char *expected, size_t size, int lowest)
{
    int saved = errno, holds = descriptor >= lowest && has_contents(descriptor, expected, size);
    errno = saved;
    return holds;
}

int __linewise_stream_holds(FILE *stream, const char *expected, size_t size, int lowest)
{
    return stream && __linewise_descriptor_holds(fileno(stream), expected, size, lowest);
}

void __linewise_seek_descriptor(int descriptor, uint64_t position)
{
    int saved = errno;
    lseek(descriptor, (off_t)position, SEEK_SET);
    errno = saved;
}

/* Only a read can set a stream's end-of-file indicator. */
void __linewise_seek_stream(FILE *stream, uint64_t position)
{
    int saved = errno;
    if (fseeko(stream, (off_t)(position & ~AT_END), SEEK_SET) == 0 && position & AT_END)
        ungetc(getc(stream), stream);
    errno = saved;
}

static void complain(const char *what)
{
    dprintf(STDERR_FILENO,
            "%s: this program was specialised for one configuration, and %s is not as it was "
            "then; specialise it again, or run the original\n",
            program_invocation_name, what);
}

_Noreturn void __linewise_refuse(const char *what)
{
    fflush(NULL);
    complain(what);
    _exit(2);
}

/* The rest are for pruned programs, which read their configuration as the original does. */
_Noreturn void __linewise_dropped(void)
{
    fflush(NULL);
    dprintf(STDERR_FILENO,
            "%s: this program was pruned for one configuration, and needs code that was dropped: "
            "memory ran out during set-up, a file changed while it was read, or a promise about an "
            "allocator does not hold\n",
            program_invocation_name);
    _exit(2);
}

/* The words are all but the first, each with its zero byte. */
void __linewise_check_arguments(int count, char **found, const char *words, size_t size)
{
    int index = 1;
    size_t done = 0;
    while (index < count && done < size && strcmp(found[index], words + done) == 0)
        done += strlen(found[index++]) + 1;
    if (index != count || done != size)
        __linewise_refuse("its command line");
}

/* The name that is expected starts with `$`. */
void __linewise_check_variable(const char *found, const char *name, const char *expected_name,
                               const char *expected)
{
    if (strcmp(name, expected_name + 1) == 0 &&
        (found && expected ? strcmp(found, expected) != 0 : found != expected))
        __linewise_refuse(expected_name);
}

/* A server that reloads a changed file should go on as it was, so then the call only fails. */
static int accepts(int descriptor, const char *path, const char *expected, size_t size,
                   atomic_int *was_accepted)
{
    if (__linewise_descriptor_holds(descriptor, expected, size, 0)) {
        atomic_store_explicit(was_accepted, 1, memory_order_relaxed);
        return 1;
    }
    if (!atomic_load_explicit(was_accepted, memory_order_relaxed))
        __linewise_refuse(path);
    if (descriptor >= 0)
        complain(path);
    return descriptor < 0;
}

int __linewise_check_descriptor(int descriptor, const char *path, const char *expected_path,
                                const char *expected, size_t size, atomic_int *was_accepted)
{
    if (!path || strcmp(path, expected_path) != 0 ||
        accepts(descriptor, path, expected, size, was_accepted))
        return descriptor;
    close(descriptor);
    errno = EPERM;
    return -1;
}

FILE *__linewise_check_stream(FILE *stream, const char *path, const char *expected_path,
                              const char *expected, size_t size, atomic_int *was_accepted)
{
    if (!path || strcmp(path, expected_path) != 0 ||
        accepts(stream ? fileno(stream) : -1, path, expected, size, was_accepted))
        return stream;
    fclose(stream);
    errno = EPERM;
    return NULL;
}

/* NOLINTEND(bugprone-reserved-identifier) */
