/* Runs a path natively from one witness, in step with what the distillate says of it. */
#ifndef LINEWISE_VERIFY_REPLAY_H
#define LINEWISE_VERIFY_REPLAY_H

#include "distillate/playback.h"
#include "verify/scene.h"
#include "verify/step.h"

/* It takes over its process, which is a worker, and does not move. */
typedef struct lw_replayer {
    lw_scene scene;
    lw_playback playback; /* of the distillate, in that scene */
    lw_stepper stepper;
    lw_node_list route;
    FILE *dump;
} lw_replayer;

/* False if this process cannot run foreign code. */
bool lw_replayer_open(lw_replayer *replayer, const lw_distillate *distillate, lw_program *program,
                      FILE *dump);

/* Sets the scene that lw_replay() runs from, given the same witness and path number. */
void lw_replayer_set(lw_replayer *replayer, const lw_witness *witness, const lw_check *check);

/* Fills in what `check` has to say of the verdict that this returns, but not the verdict. */
lw_check_verdict lw_replay(lw_replayer *replayer, const lw_witness *witness, lw_check *check);

#endif
