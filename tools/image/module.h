/* A linked file on its own, for naming the addresses that a run of it gave. */
#ifndef LINEWISE_IMAGE_MODULE_H
#define LINEWISE_IMAGE_MODULE_H

#include "image/image.h"

/* It has no function to start at, so only the methods `global_at` and `describe` are of use. */
lw_program *lw_image_open_module(const lw_image_file *file, lw_error *error);

/* Where an address is, as the file has it before loading. */
lw_location lw_module_location(lw_program *module, uint64_t address);

/* The struct, class or union that is declared at `line` and has this name, which may be empty, and
 * size. NULL if there is none. */
const lw_type *lw_module_record(lw_program *module, const char *name, uint64_t line, uint64_t size);

typedef struct lw_pointer_variable {
    const char *name;
    const lw_type *target; /* which has a size */
} lw_pointer_variable;

/* The pointer that a general register, numbered as in machine code, holds at an instruction. Unless
 * `slot` is 0, the register was loaded from that offset of %rbp. */
bool lw_module_pointer(lw_program *module, uint64_t address, int number, int64_t slot,
                       lw_pointer_variable *found);

#endif
