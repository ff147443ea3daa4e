/* The accesses that the samples of one process show, on their way to findings. Private to this
 * folder. */
#ifndef LINEWISE_SAMPLER_SURVEY_H
#define LINEWISE_SAMPLER_SURVEY_H

#include "runtime/watch/abi.h"
#include "sampler/timeline.h"
#include "sharing/sharing.h"

enum {
    LW_BRIEF_TURN = 8 /* samples: shorter turns cannot be told from running side by side */
};

/* The addresses that one thread has used at one instruction. */
typedef struct lw_habit {
    const lw_sampled_thread *thread;
    const lw_near_access *access;
    uint64_t lowest, highest;
    uint64_t stride; /* that divides the distance between any two */
    uint64_t samples, addresses;
    const lw_sighting *first, *last;
} lw_habit;

/* One access of a sample. */
typedef struct lw_sampled_touch {
    const lw_sighting *sighting;
    const lw_near_access *access;
    const lw_habit *habit;
    uint64_t address, base;
} lw_sampled_touch;

typedef struct lw_sample_survey {
    const lw_timeline *timeline;
    const lw_sampled_process *process;
    lw_watched_run run;
    LW_VECTOR(lw_sampled_touch) touches; /* by line, thread and time */
    LW_VECTOR(lw_habit *) habits;
    LW_VECTOR(lw_party) parties;
    double doubtful;   /* nanoseconds that may have met others in other bytes of their line */
    uint64_t unplaced; /* nanoseconds at frequent loads whose addresses no sample gives */
} lw_sample_survey;

/* touches.c: sets the touches and the habits. */
void lw_survey_touches(lw_sample_survey *survey);

/* clash.c: adds the parties of a line, from all of its touches. */
void lw_survey_line(lw_sample_survey *survey, const lw_sampled_touch *first,
                    const lw_sampled_touch *end);

/* naming.c: a party with its source and its object, and no counts. */
lw_party lw_name_party(lw_sample_survey *survey, const lw_sampled_touch *touch);

#endif
