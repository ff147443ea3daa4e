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

/* Takes over `path`. */
static Elf *try_path(char *path, const char *id, GElf_Word checksum)
{
    Elf *debug = image_open_elf(path);
    free(path);
    bool found = debug && belongs(debug, id, checksum);
    if (!found)
        elf_end(debug);
    return found ? debug : NULL;
}

static Elf *follow_link(const image_unit *unit, const char *id)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(unit->elf, &checksum);
    char *path = name ? realpath(unit->path, NULL) : NULL;
    const char *folder = path ? dirname(path) : NULL;
    Elf *debug = NULL;
    for (size_t i = 0; folder && !debug && i < LW_COUNT(places); i++)
        debug = try_path(lw_format("%s%s%s/%s", places[i][0], folder, places[i][1], name), id,
                         checksum);
    free(path);
    return debug;
}

Elf *image_open_debug_file(const image_unit *unit)
{
    char *id = image_build_id(unit->elf);
    Elf *debug = NULL;
    if (id)
        debug = try_path(lw_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2), id, 0);
    if (!debug)
        debug = follow_link(unit, id);
    free(id);
    return debug;
}
