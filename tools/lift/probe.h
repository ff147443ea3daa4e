/* Probes: where lifted code consults the recording of a run. A lifter makes them only for a program
 * that is opened for recordings. A recording is a stream of bytes, which the probes take in order;
 * ir/recorded.h says what is in it. Away from the recorded path there is no stream, and a probe
 * answers as the code alone suggests. */
#ifndef LINEWISE_LIFT_PROBE_H
#define LINEWISE_LIFT_PROBE_H

#include <stdint.h>

typedef enum lw_probe_kind {
    /* These look at a value `number` bytes into the stream, and take nothing. */
    LW_PROBE_ARGUMENT, /* a is an argument */
    LW_PROBE_LOADED,   /* a was loaded from b. Gives a, or a new unknown if memory had changed */
    LW_PROBE_RESULT,   /* gives a, or if b is 1 or a is wrong, a new unknown */
    LW_PROBE_RETURNED, /* gives a, or if b is 1, a new unknown: only a gap's result is there */

    LW_PROBE_SKIP,    /* takes `number` bytes, unless a is 1 */
    LW_PROBE_ADDRESS, /* takes an address, which must be a */
    LW_PROBE_SOURCE,  /* takes up to `number` of the b bytes that are about to be copied from a */
    LW_PROBE_LOCAL,   /* takes the real address of the b bytes at a, in the lifter's own frame */

    LW_PROBE_GAP,     /* `text` runs, and what it accesses is not known */
    LW_PROBE_CALL,    /* site `number` calls a. Gives where to go: a function, or b for a gap */
    LW_PROBE_LEAVES,  /* gives whether the latest gap comes back elsewhere than to its call */
    LW_PROBE_ARRIVES, /* gives whether the next site that control comes back to is `number`, or else
                         a */
    LW_PROBE_RETURNS, /* the function returns; if it is the outermost, the stream must be over */
    LW_PROBE_UNWINDS, /* the function is left; if it is the outermost, so is the path */

    /* These are in machine code, for a program that `is_watched`. They give nothing. */
    LW_PROBE_OPERAND, /* the time that the instruction takes depends on a */
    LW_PROBE_PUBLIC,  /* the source declares the b bytes at a public */
} lw_probe_kind;

typedef struct lw_probe {
    lw_probe_kind kind;
    uint32_t number;
    const char *text;
} lw_probe;

#endif
