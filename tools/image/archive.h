/* Static libraries. */
#ifndef LINEWISE_IMAGE_ARCHIVE_H
#define LINEWISE_IMAGE_ARCHIVE_H

#include "image/unit.h"

typedef struct image_archive {
    lw_image_file file;
    Elf *elf;
    Elf_Arsym *index; /* the symbols that members export */
    size_t index_count;
    LW_VECTOR(size_t) members; /* the offsets of their headers */
} image_archive;

bool image_is_archive(const lw_image_file *file);

/* `archive` is to be closed even on failure. */
bool image_archive_open(image_archive *archive, const lw_image_file *file, lw_error *error);
void image_archive_close(image_archive *archive);

/* Copies the member whose header is at `offset` into `arena`, where it is aligned. */
bool image_archive_member(const image_archive *archive, size_t offset, lw_arena *arena,
                          lw_image_file *member, lw_error *error);

#endif
