/* Looks up what is declared, and works out positions in a declared file. */
#include "specialize/declared.h"

#include "support/text.h"

#include <fcntl.h>
#include <stdio.h>

static const char *without_dot(const char *path)
{
    while (lw_starts_with(path, "./"))
        path += 2;
    return path;
}

const lw_known_file *lw_declared_file(const lw_configuration *configuration, const char *path)
{
    const lw_known_file *found = NULL;
    LW_EACH (file, configuration->files)
        if (strcmp(without_dot(file->path), without_dot(path)) == 0)
            found = file;
    return found;
}

const char *lw_declared_variable(const lw_configuration *configuration, const char *name)
{
    const char *found = NULL;
    LW_EACH (entry, configuration->environment)
        if (strcspn(*entry, "=") == strlen(name) && lw_starts_with(*entry, name))
            found = *entry;
    return found;
}

bool lw_flags_only_read(uint64_t flags)
{
    const uint64_t harmless = O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW;
    return !(flags & ~harmless);
}

bool lw_mode_only_reads(const char *mode)
{
    return *mode == 'r' && !mode[strspn(mode, "rbte")];
}

uint64_t lw_bytes_left(const lw_known_file *file, uint64_t offset)
{
    return file->size - LW_MIN(offset, file->size);
}

uint64_t lw_line_length(const lw_known_file *file, uint64_t offset, uint64_t limit)
{
    uint64_t most = LW_MIN(limit, lw_bytes_left(file, offset));
    const uint8_t *newline = most ? memchr(file->bytes + offset, '\n', most) : NULL;
    return newline ? (uint64_t)(newline + 1 - file->bytes) - offset : most;
}

bool lw_seek(const lw_known_file *file, uint64_t *offset, uint64_t distance, uint64_t whence)
{
    const uint64_t starts[] = {[SEEK_SET] = 0, [SEEK_CUR] = *offset, [SEEK_END] = file->size};
    if (whence >= LW_COUNT(starts) || starts[whence] + distance > file->size)
        return false;
    *offset = starts[whence] + distance;
    return true;
}
