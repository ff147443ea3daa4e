/* Inputs near a witness that the explorer never chose.
 *
 * A witness shows that its path is real. Only other inputs can show that a path is missing, or that
 * a condition is too wide: the distillate says where each of them goes, and the processor checks.
 */
#ifndef LINEWISE_VERIFY_SAMPLE_H
#define LINEWISE_VERIFY_SAMPLE_H

#include "verify/replay.h"

/* Replays up to `count` samples near a witness of the path in `check`, which is verified so far.
 * Those that the distillate makes no claim about are passed over. */
lw_check_verdict lw_replay_samples(lw_replayer *replayer, const lw_witness *witness,
                                   lw_check *check, unsigned count);

#endif
