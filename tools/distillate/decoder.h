/* Takes checked values from the sections of a distillate file.
 *
 * The first fault is remembered and empties the input. What is taken after that is zero or NULL, so
 * a record's reader runs straight through, and looks at `fault` only before following a pointer. */
#ifndef LINEWISE_DISTILLATE_DECODER_H
#define LINEWISE_DISTILLATE_DECODER_H

#include "distillate/format.h"
#include "term/walk.h"

typedef struct lw_decoder {
    lw_distillate *distillate;
    lw_trace rest;   /* of the current section */
    lw_trace traces; /* those that no node has taken yet */
    bool fault;
    bool newer;         /* the fault is a kind of thing that this release does not know */
    const char *excess; /* the fault is that it goes beyond this limit */

    size_t count; /* of the current section's records */
    LW_VECTOR(const char *) strings;
    LW_VECTOR(lw_type) types; /* in the distillate's arena */
    LW_VECTOR(const lw_table *) tables;
    lw_term_list terms;
    lw_stored_witnesses witnesses;
} lw_decoder;

static inline bool lw_require(lw_decoder *decoder, bool condition)
{
    if (!condition) {
        decoder->fault = true;
        decoder->rest.size = 0;
    }
    return !decoder->fault;
}

static inline uint64_t lw_take_up_to(lw_decoder *decoder, uint64_t most)
{
    uint64_t value;
    return lw_require(decoder, lw_varint_take(&decoder->rest, &value) && value <= most) ? value : 0;
}

static inline uint64_t lw_take(lw_decoder *decoder)
{
    return lw_take_up_to(decoder, UINT64_MAX);
}

/* The number of records to come, each of which takes at least a byte. */
size_t lw_take_count(lw_decoder *decoder);

/* A member of an enumeration that later releases may extend. */
unsigned lw_take_kind(lw_decoder *decoder, unsigned last);

lw_trace lw_take_bytes(lw_decoder *decoder);

/* These take a reference, which may be NULL. lw_take_name() gives "" instead. */
const char *lw_take_string(lw_decoder *decoder);
const char *lw_take_name(lw_decoder *decoder);
const lw_type *lw_take_type(lw_decoder *decoder);
lw_term *lw_take_term(lw_decoder *decoder);

/* These take a record of the sections that others refer to. */
void lw_define_string(lw_decoder *decoder);
void lw_define_type(lw_decoder *decoder);
void lw_define_table(lw_decoder *decoder);
void lw_define_term(lw_decoder *decoder);

/* Requires that no type holds itself, or is too deep or too large to walk by recursion. */
void lw_check_types(lw_decoder *decoder);

#endif
