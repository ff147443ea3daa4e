/* Finds out which parts of Linewise work on this machine, by trying each. */
#ifndef LINEWISE_DOCTOR_DOCTOR_H
#define LINEWISE_DOCTOR_DOCTOR_H

#include "support/error.h"

typedef enum lw_health {
    LW_HEALTH_OK,
    LW_HEALTH_FAILED,
    LW_HEALTH_ABSENT,  /* the hardware lacks it, so there is nothing to mend */
    LW_HEALTH_SKIPPED, /* it could not be tried */
} lw_health;

typedef struct lw_diagnosis {
    const char *name;
    const char *needed_for;
    lw_health health;
    lw_error detail; /* what was found, or what went wrong and what to do */
} lw_diagnosis;

enum {
    LW_DOCTOR_CHECKS = 10
};

void lw_diagnose(lw_diagnosis results[LW_DOCTOR_CHECKS]);

#endif
