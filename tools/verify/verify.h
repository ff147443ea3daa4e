/* Checks a distillate against the processor.
 *
 * Each complete path runs twice in a child process: from its stored witness, and from one with
 * everything at other addresses. Every instruction and access, and the way the path ends, must be
 * what the distillate's terms give for that state. A path with repeats runs twice at each of
 * several trip counts, from witnesses made for those. */
#ifndef LINEWISE_VERIFY_VERIFY_H
#define LINEWISE_VERIFY_VERIFY_H

#include "distillate/distillate.h"

#include <stdio.h>

enum {
    LW_WITNESSES = 2,   /* that each path must pass */
    LW_TRIP_COUNTS = 5, /* at which a path with repeats is tried */
    LW_PLACEMENTS = 3,  /* one more is tried, since a witness may be where the child's memory is */
};

typedef enum lw_check_verdict {
    LW_VERDICT_NOT_VERIFIABLE,
    LW_VERDICT_VERIFIED,
    LW_VERDICT_DIFFERENT,
    LW_VERDICT_INCOMPLETE,
    LW_VERDICT_COUNT
} lw_check_verdict;

/* The first thing that a native run did otherwise. The pointers are into the distillate. */
typedef struct lw_difference {
    unsigned witness;                  /* from 1 */
    uint64_t step;                     /* how many instructions had run */
    const lw_instruction *instruction; /* the last of them, if any */
    const lw_access *access;           /* the one expected, if any, with its `offset` */
    int64_t offset;
    lw_term *condition; /* one that should have been as `holds` says, if any */
    bool holds;
    lw_term *term; /* one that should have had another value, if any */
    char expected[112], actual[112];
} lw_difference;

typedef struct lw_check {
    size_t path; /* its number, from 1 */
    uint32_t leaf;
    lw_check_verdict verdict;
    unsigned sample;    /* the latest that was tried, from 1; 0 while it runs from its witnesses */
    unsigned samples;   /* how many were replayed */
    const char *reason; /* why it is not verifiable; a string literal */
    lw_difference difference;
    uint64_t instructions, accesses; /* compared, over all witnesses */
    uint64_t trips[LW_TRIP_COUNTS];  /* over all its repeats, in each instance that was run */
    unsigned trip_count;
    int dump_error; /* the errno with which writing its runs failed */
} lw_check;

typedef LW_VECTOR(lw_check) lw_checks;

typedef struct lw_verify_options {
    unsigned jobs;
    unsigned samples; /* to try near each verified path; see verify/sample.h */
    FILE *dump;       /* optional: gets a line of JSON for each native run; see verify/dump.h */
} lw_verify_options;

/* Fills in `checks`, of which `path` and `leaf` are given and the rest is zero. `program` is the
 * one that was distilled, and may be NULL at the IR level. Fails if it is plainly another, if no
 * child process can be made, or if the dump cannot be written. */
bool lw_verify(lw_distillate *distillate, lw_program *program, const lw_verify_options *options,
               lw_checks *checks, lw_error *error);

#endif
