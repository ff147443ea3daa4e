/* Finds separate debug files where GDB does: by build id, and by the name in .gnu_debuglink.
 * libdwfl's own search would also ask debuginfod servers, and results must not depend on those. */
#include "image/image.h"
#include "image/unit.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

char *image_build_id(Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size <= 0)
        return NULL;
    char *text = LW_NEW(char, 2 * size + 1);
    for (ssize_t i = 0; i < size; i++)
        sprintf(text + 2 * i, "%02x", ((const uint8_t *)id)[i]);
    return text;
}

Elf *image_open_elf(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool is_read = elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0 &&
                   !image_excessive_expansion(elf);
    close(file);
    if (!is_read)
        elf_end(elf);
    return is_read ? elf : NULL;
}

char *lw_image_build_id(const char *path)
{
    Elf *elf = image_open_elf(path);
    char *id = image_build_id(elf);
    elf_end(elf);
    return id;
}

static bool belongs(Elf *debug, const char *id, GElf_Word checksum)
{
    if (!id) {
        size_t size = 0;
        const char *bytes = elf_rawfile(debug, &size);
        return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
    }
    char *found = image_build_id(debug);
    bool same = found && strcmp(found, id) == 0;
    free(found);
    return same;
}

/* Returns `path` if it is the debug file, and otherwise frees it. */
static char *try_path(char *path, const char *id, GElf_Word checksum)
{
    Elf *debug = image_open_elf(path);
    bool is_found = debug && belongs(debug, id, checksum);
    elf_end(debug);
    if (!is_found)
        free(path);
    return is_found ? path : NULL;
}

static char *follow_link(Elf *elf, const char *given_path, const char *id)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(elf, &checksum);
    char *path = name ? realpath(given_path, NULL) : NULL;
    const char *folder = path ? dirname(path) : NULL;
    char *found = NULL;
    for (size_t i = 0; folder && !found && i < LW_COUNT(places); i++)
        found = try_path(lw_format("%s%s%s/%s", places[i][0], folder, places[i][1], name), id,
                         checksum);
    free(path);
    return found;
}

char *lw_image_debug_path(Elf *elf, const char *path)
{
    char *id = image_build_id(elf), *found = NULL;
    if (id)
        found = try_path(lw_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2), id, 0);
    if (!found)
        found = follow_link(elf, path, id);
    free(id);
    return found;
}

Elf *image_open_debug_file(const image_unit *unit)
{
    char *path = lw_image_debug_path(unit->elf, unit->path);
    Elf *debug = path ? image_open_elf(path) : NULL;
    free(path);
    return debug;
}
