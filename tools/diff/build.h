/* One of the two builds, and the calls that are played through it.
 *
 * An input is carried from one build to the other by name. As a call reads its parameters and
 * fields they are noted, and the other build's call reads the notes, wherever it keeps those
 * fields.
 */
#ifndef LINEWISE_DIFF_BUILD_H
#define LINEWISE_DIFF_BUILD_H

#include "project/example.h"
#include "project/fields.h"

/* Values by the hash of what they are called, and which of their bits are known. */
typedef struct lw_notes {
    lw_map values, masks;
} lw_notes;

typedef struct lw_build {
    const lw_mix *mix;
    lw_examples examples;
    lw_fields fields;
    struct lw_build *other;
    lw_notes *notes; /* shared with the other */

    bool *leads_to_path; /* by node */
    lw_map usual;   /* by id: what the first witness to have an unknown gives it, as a binding */
    lw_map globals; /* by the hash of the name */
    lw_map parts;   /* of a read, by its id and its offset in its object */
    lw_playback playback;
    lw_arena arena;
} lw_build;

/* `trips` is as for lw_examples_new(). */
lw_build lw_build_new(const lw_mix *mix, lw_names *names, uint64_t trips);
void lw_build_free(lw_build *build);

/* Restarts the playback on the latest example, noting what it reads for the other build. */
void lw_build_lead(lw_build *build);

/* Restarts it on the notes. What they do not tell is as it usually is in this build. */
void lw_build_follow(lw_build *build);

/* An access of a call. */
typedef struct lw_visit {
    lw_event event;
    const lw_instruction *instruction; /* may be NULL */
    uint32_t new_lines;
} lw_visit;

/* What a call did. */
typedef struct lw_played_call {
    uint32_t leaf;
    bool is_faithful; /* its input meets all the conditions of that path */
    lw_node_list instructions;
    LW_VECTOR(lw_visit) visits;
    lw_map lines, code_lines;
} lw_played_call;

/* call.c: plays the playback to the end of a path. Where its input leaves the paths that there
 * are, it goes on with the nearest. */
void lw_build_play(lw_build *build, lw_played_call *call);
void lw_played_call_free(lw_played_call *call);

#endif
