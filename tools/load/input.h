/* One file that the user named, and what kind of file it is. */
#ifndef LINEWISE_LOAD_INPUT_H
#define LINEWISE_LOAD_INPUT_H

#include "image/image.h"

typedef enum lw_input_kind {
    LW_INPUT_SOURCE,
    LW_INPUT_BINARY, /* an ELF file or an archive */
    LW_INPUT_IR,
} lw_input_kind;

typedef struct lw_input_file {
    lw_input_kind kind;
    lw_image_file file; /* for a source, once compiled, the bytes are what it compiled to */
    lw_origin origin;
    void *mapping;
    size_t mapping_size;
} lw_input_file;

/* `input` is zeroed, and to be closed even on failure. Its strings are in `arena`. */
bool lw_input_open(lw_input_file *input, const char *path, lw_arena *arena, lw_error *error);

/* Replaces the input's bytes with a private mapping of an open file, which may be empty. */
bool lw_input_map(lw_input_file *input, int descriptor, lw_error *error);
void lw_input_close(lw_input_file *input);

#endif
