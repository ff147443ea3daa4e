/* What a process record says. It is a magic word, and then facts in no order. */
#ifndef LINEWISE_IMAGE_FACT_H
#define LINEWISE_IMAGE_FACT_H

#include "image/link.h"

#define IMAGE_RECORD_MAGIC "\x89LWPROC\n"

enum {
    IMAGE_RECORD_MAGIC_SIZE = sizeof IMAGE_RECORD_MAGIC - 1,
    IMAGE_LARGEST_THREAD_AREA = 1 << 30,
};

/* The numbers are stored in distillates. */
typedef enum image_fact_kind {
    /* Of a relocated word. */
    IMAGE_FACT_ADDRESS,   /* it points at the place `value` */
    IMAGE_FACT_ELSEWHERE, /* it points into no module */
    IMAGE_FACT_NUMBER,

    /* Of a variable. */
    IMAGE_FACT_TUNABLE, /* it keeps `value` for the rest of the process */
    IMAGE_FACT_CHANGED, /* start-up code has set it, though it is read-only now */

    /* Of a module, at its address 0. */
    IMAGE_FACT_THREAD_BLOCK, /* its thread-local variables start `value` below the thread pointer */
    IMAGE_FACT_ENTRY,        /* it has the function; the stack pointer is `value` modulo 16 */
    IMAGE_FACT_THREAD_ALIGNMENT,
} image_fact_kind;

/* A place is lw_location_at() of a module's number and an address in its file. */
typedef struct image_fact {
    uint64_t kind, place, value;
} image_fact;

bool image_is_record(const lw_image_file *file);

/* The modules have been opened, and nothing is placed yet. */
bool image_read_record(image *image, const lw_image_file *record, lw_error *error);

/* The fact about `offset` in a section, or NULL. */
const image_fact *image_fact_at(const image *image, const image_section *section, uint64_t offset);

/* Where the place that a fact points at is in the program. */
lw_location image_fact_target(const image *image, const image_fact *fact);

/* Says which variant of an ifunc a word points at, if it is such a word. */
void image_note_variant(image *image, const image_relocation *relocation, lw_location target);

#endif
