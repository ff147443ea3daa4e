/* Runs the two inputs of a pair. All of this happens in a child process. Private. */
#ifndef LINEWISE_LEAKS_PAIR_H
#define LINEWISE_LEAKS_PAIR_H

#include "leaks/search.h"
#include "verify/scene.h"

enum {
    LEAK_MOST_SIGHTINGS = 2048
};

/* A site where the two runs differed on the same occasion, or that a secret's bits reached. */
typedef struct leak_sighting {
    lw_location location;
    lw_leak_kind kind;
    unsigned expected, shown; /* observers, by the interpreter and by the processor */
    bool is_tainted;
    lw_native_sight sights[2];
} leak_sighting;

/* What the child hands back. */
typedef struct leak_outcome {
    uint64_t steps;
    const char *obstacle; /* to a native run; a string literal */
    size_t count;
    leak_sighting sightings[LEAK_MOST_SIGHTINGS];
} leak_outcome;

/* What the interpreter had a stub return, for the native run to do the same. */
typedef struct leak_stub_call {
    uint64_t step, result;
    bool has_result;
} leak_stub_call;

typedef struct leak_trial {
    leak_search *search;
    const lw_pair *pair;
    bool taints;
    lw_distillate terms; /* only a scene's way to the program's */
    lw_scene scenes[2];
    LW_VECTOR(leak_stub_call) stub_calls[2];
    leak_outcome *outcome;
} leak_trial;

/* trial.c: makes the state on entry that of one of the runs. */
void leak_set_scene(const leak_trial *trial, lw_scene *scene, unsigned run);

/* pair.c: interprets both runs in step, and lists the sightings. */
void leak_interpret_pair(leak_trial *trial);

/* replay.c: runs both on the processor, and sets what each sighting has shown. */
void leak_replay_pair(leak_trial *trial);

#endif
