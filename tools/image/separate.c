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

char *lw_image_build_id(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    char *id = image_build_id(elf);
    elf_end(elf);
    close(descriptor);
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
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(path);
    if (file < 0)
        return NULL;
    Elf *debug = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool found = elf_cntl(debug, ELF_C_FDREAD) == 0 && belongs(debug, id, checksum);
    close(file);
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
