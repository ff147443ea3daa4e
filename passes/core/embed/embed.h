/* The section in which the plugin leaves each module's IR and site table. Linkers concatenate the
 * sections of their inputs, so a section is a series of frames, one a module. A reader skips a
 * frame of a kind that it does not know. docs/formats.md has the layout. Reading needs no LLVM. */
#ifndef LINEWISE_EMBED_EMBED_H
#define LINEWISE_EMBED_EMBED_H

#include "support/error.h"
#include "support/vector.h"

#include <stdint.h>

#define LW_EMBED_SECTION ".linewise"
/* Linux refuses to link a section that it does not know, unless its name asks to be left out. */
#define LW_EMBED_KERNEL_SECTION ".discard.linewise"
#define LW_EMBED_MAGIC "LINEWISE"

/* Bytes that belong to somebody else. */
typedef struct lw_embed_span {
    const uint8_t *bytes;
    size_t size;
} lw_embed_span;

typedef LW_VECTOR(uint8_t) lw_embed_buffer;

typedef struct lw_embed_frame {
    unsigned llvm_version;
    lw_embed_span bitcode;
    lw_embed_span sites;
} lw_embed_frame;

/* The numbers are stored in site tables. */
typedef enum lw_embed_access {
    LW_EMBED_READ,
    LW_EMBED_WRITE,
    LW_EMBED_READ_WRITE,
    LW_EMBED_PREFETCH,
} lw_embed_access;

/* One access of an IR instruction; a copy makes two. Its id is its function and its number there,
 * so a change to one function leaves the ids in the others as they were. */
typedef struct lw_embed_site {
    const char *function; /* the symbol's name */
    uint32_t number;      /* from 0, in the order of the function's instructions */
    lw_embed_access access;
    const char *address; /* such as "table + 8*i" */
    const char *size;    /* in bytes, such as "8" or "4*n" */
} lw_embed_site;

typedef enum lw_embed_step {
    LW_EMBED_FOUND,
    LW_EMBED_END,
    LW_EMBED_ERROR,
} lw_embed_step;

void lw_embed_write_frame(lw_embed_buffer *section, const lw_embed_frame *frame);

/* Sites are written function by function, in the order of their numbers. */
void lw_embed_write_site(lw_embed_buffer *table, const lw_embed_site *site);

/* Takes the first frame off `section`. The frame points into the section's bytes. An error's
 * message does not name the file. */
lw_embed_step lw_embed_next_frame(lw_embed_span *section, lw_embed_frame *frame, lw_error *error);

/* Takes the first site off `table`. `site` holds the site before it, or is zeroed. */
lw_embed_step lw_embed_next_site(lw_embed_span *table, lw_embed_site *site, lw_error *error);

#endif
