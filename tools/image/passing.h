/* Where a function's parameters are on entry. */
#ifndef LINEWISE_IMAGE_PASSING_H
#define LINEWISE_IMAGE_PASSING_H

#include "image/debug.h"
#include "x86/registers.h"

enum {
    IMAGE_MAX_REGISTER_WORDS = 4 /* a 256-bit vector */
};

/* A scalar of at most 64 bits within a parameter. */
typedef struct image_part {
    const char *name; /* `n`, `point.x`, `pair.values[1]` */
    const lw_type *type;
    uint64_t bit_offset;
    unsigned width;
} image_part;

typedef LW_VECTOR(image_part) image_parts;

typedef enum image_passing {
    IMAGE_NOT_PASSED, /* or we do not know where */
    IMAGE_IN_REGISTERS,
    IMAGE_ON_STACK,
} image_passing;

typedef struct image_parameter {
    const char *name;
    const lw_type *type;
    image_passing passing;
    int slots[IMAGE_MAX_REGISTER_WORDS]; /* of each 8 bytes; -1 for padding */
    uint64_t stack_offset;               /* from the stack pointer on entry */
} image_parameter;

typedef LW_VECTOR(image_parameter) image_parameters;

/* passing.c: sets where the System V ABI passes each. A result in memory adds a first one. */
void image_assign_places(image *image, const lw_type *result, image_parameters *parameters);

/* parameters.c: those of the entry function; none without debug info. */
void image_read_parameters(image *image, image_parameters *parameters);

/* parts.c: appends the parts of a parameter by offset, as many as are worth a symbol. */
void image_split(image *image, const image_parameter *parameter, image_parts *parts);

#endif
