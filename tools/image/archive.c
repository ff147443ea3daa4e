/* Lists and extracts the members of a static library. */
#include "image/archive.h"

#include <ar.h>

bool image_is_archive(const lw_image_file *file)
{
    return file->size >= SARMAG && memcmp(file->bytes, ARMAG, SARMAG) == 0;
}

static bool damaged(const image_archive *archive, lw_error *error)
{
    return LW_FAIL(error, "%s is a truncated or damaged archive; build or copy it again",
                   archive->file.path);
}

/* libelf would silently shorten a member that the file ends in. */
static bool list_members(image_archive *archive)
{
    size_t offset = SARMAG, size = archive->file.size;
    while (offset + sizeof(struct ar_hdr) <= size) {
        const struct ar_hdr *header = (const struct ar_hdr *)(archive->file.bytes + offset);
        char digits[sizeof header->ar_size + 1] = {0};
        size_t length = strtoul(memcpy(digits, header->ar_size, sizeof header->ar_size), NULL, 10);
        if (length > size - offset - sizeof *header)
            return false;
        bool is_table = header->ar_name[0] == '/' && strchr(" /S", header->ar_name[1]);
        if (!is_table)
            LW_PUSH(archive->members, offset);
        offset += sizeof *header + length + length % 2;
    }
    return offset >= size;
}

bool image_archive_open(image_archive *archive, const lw_image_file *file, lw_error *error)
{
    elf_version(EV_CURRENT);
    *archive = (image_archive){.file = *file, .elf = elf_memory((char *)file->bytes, file->size)};
    if (!archive->elf || !list_members(archive))
        return damaged(archive, error);
    archive->index = elf_getarsym(archive->elf, &archive->index_count);
    archive->index_count = archive->index ? archive->index_count - 1 : 0; /* less its end mark */
    return true;
}

void image_archive_close(image_archive *archive)
{
    elf_end(archive->elf);
    free(archive->members.items);
}

bool image_archive_member(const image_archive *archive, size_t offset, lw_arena *arena,
                          lw_image_file *member, lw_error *error)
{
    if (offset >= archive->file.size || elf_rand(archive->elf, offset) != offset)
        return damaged(archive, error);
    Elf *elf = elf_begin(-1, ELF_C_READ_MMAP, archive->elf);
    const Elf_Arhdr *header = elf_getarhdr(elf);
    const char *bytes = header ? elf_rawfile(elf, &member->size) : NULL;
    if (bytes) {
        member->path = lw_arena_format(arena, "%s(%s)", archive->file.path, header->ar_name);
        member->bytes = lw_arena_copy(arena, bytes, member->size);
    }
    elf_end(elf);
    return bytes || damaged(archive, error);
}
