/* Linux rewrites its own code as it boots, by tables that its objects carry. We do the same to each
 * function when it is first looked at, so the explorer and `verify` see only ordinary code. */
#ifndef LINEWISE_IMAGE_KERNEL_H
#define LINEWISE_IMAGE_KERNEL_H

#include "image/link.h"

/* An instruction or a few that depend on a static key or on a feature of the CPU. */
typedef struct image_site {
    lw_location location;
    size_t order;  /* of two at one place, the later one wins */
    bool is_on;    /* the key or the feature */
    bool inverted; /* it jumps, or is replaced, when that is off */

    const image_symbol *key; /* NULL for an alternative */
    uint64_t key_offset;
    unsigned feature;
    lw_location target; /* of the jump, or where the replacement is */
    unsigned size, replacement_size;
} image_site;

/* kernel.c */

/* Once the link is finished: reads the tables, and sets up the per-CPU variables. */
void image_prepare_kernel(image *image);

/* The `enable` method. */
bool image_enable(lw_program *program, const char *name);

/* The sites from `location` on, up to the end of all. */
const image_site *image_sites_from(const image *image, lw_location location, size_t *count);

/* Notes what was decided for the instruction there, if anything. */
void image_note_sites(image *image, lw_location location);

/* patch.c */
void image_find_thunks(image *image);
/* Changes a copy of a function's `bytes`, and its fixups, if it needs that. */
void image_patch(image *image, lw_global *function, image_fixups *fixups);

#endif
