/* Links x86-64 ELF files in memory, into a machine-level program. */
#ifndef LINEWISE_IMAGE_IMAGE_H
#define LINEWISE_IMAGE_IMAGE_H

#include "program/program.h"
#include "support/arena.h"
#include "support/error.h"

/* An object, an archive, a shared library or an executable. */
typedef struct lw_image_file {
    const char *path;
    uint8_t *bytes; /* aligned to 8; relocated in place */
    size_t size;
} lw_image_file;

/* The program that starts at `function`. The bytes must outlive it, and the caller fills in its
 * `origins`. Its `build_id` is NULL if the function's file has none. Its regions are all there
 * from the start, but `notes` grows, in sorted order, as its methods meet more of the code. */
lw_program *lw_image_open(const lw_image_file *files, size_t count, const char *function,
                          lw_error *error);

/* Makes the program what lw_image_open() would give for another function of the same files, without
 * reading them again. If it cannot, the program is only fit to be freed. */
bool lw_image_restart(lw_program *program, const char *function);

/* In hexadecimal, to be freed; NULL if the file has none, or cannot be read. */
char *lw_image_build_id(const char *path);

/* The separate debug file of `elf`, which was read from `path`, to be freed; NULL if none is found.
 */
struct Elf;
char *lw_image_debug_path(struct Elf *elf, const char *path);

typedef LW_VECTOR(lw_image_file) lw_image_files;

/* Appends the sections of this name that a file or its members have, whatever their architecture.
 * Each is given the path of its file or member, in `arena`. */
bool lw_image_sections(const lw_image_file *file, const char *name, lw_arena *arena,
                       lw_image_files *sections, lw_error *error);

#endif
