/* What a lifter lowers code to: straight-line blocks of the explorer's few operations.
 *
 * A lifter computes with ordinary terms, over the values that slots have when the block starts and
 * that loads bring in. The builder keeps only what an effect or a slot needs, so flags that the
 * next instruction overwrites cost nothing. A block ends with exactly one terminator. */
#ifndef LINEWISE_LIFT_BLOCK_H
#define LINEWISE_LIFT_BLOCK_H

#include "lift/probe.h"
#include "program/program.h"

typedef struct lw_block_builder lw_block_builder;

/* The table for this block's terms, which do not outlive it. */
lw_terms *lw_block_terms(lw_block_builder *block);

/* Where another block has to start, so that this one must not run on into it. */
lw_location lw_block_limit(const lw_block_builder *block);

/* Records that an instruction runs. Its accesses follow. */
void lw_block_instruction(lw_block_builder *block, lw_location location);

/* Slots are registers. One is read with the width that it was last written with. */
lw_term *lw_block_get(lw_block_builder *block, uint32_t slot, unsigned width);
void lw_block_set(lw_block_builder *block, uint32_t slot, lw_term *value);

/* Says that nothing will read the slot's value, so that it need not be computed. */
void lw_block_discard(lw_block_builder *block, uint32_t slot);

/* The same value, which the constants that are added to it later stay out of. That shows the
 * explorer which global an index is for. */
lw_term *lw_block_pointer(lw_block_builder *block, lw_term *address);

/* Records an access of any size, and aims the loads and stores that follow at it. */
void lw_block_access(lw_block_builder *block, lw_access_kind kind, lw_term *address, uint32_t size);

/* The same if `guard` holds. If not, the loads give zero and the stores do nothing. */
void lw_block_access_if(lw_block_builder *block, lw_term *guard, lw_access_kind kind,
                        lw_term *address, uint32_t size);

/* 1 to 8 whole bytes, at `offset` in the latest access. */
lw_term *lw_block_load(lw_block_builder *block, uint32_t offset, unsigned width);
void lw_block_store(lw_block_builder *block, uint32_t offset, lw_term *value);

/* memmove as a read and a write, and memset as a write. Each 64-bit size is a path of its own. */
void lw_block_copy(lw_block_builder *block, lw_term *to, lw_term *from, lw_term *size);
void lw_block_fill(lw_block_builder *block, lw_term *to, lw_term *byte, lw_term *size);

/* Makes `condition` a precondition. A path on which it cannot hold ends in a fault. */
void lw_block_require(lw_block_builder *block, lw_term *condition, lw_assumption reason);

/* Ends the paths on which `condition` holds. `detail` is copied, and may be NULL. */
void lw_block_stop_if(lw_block_builder *block, lw_term *condition, lw_end end, const char *detail);

/* A new unknown each time this runs, such as the time-stamp counter. `name` is copied. */
lw_term *lw_block_fresh(lw_block_builder *block, const char *name, unsigned width);

/* `a` and `b` may be NULL. The result has `width` bits, or is NULL if that is 0. */
lw_term *lw_block_probe(lw_block_builder *block, lw_probe probe, lw_term *a, lw_term *b,
                        unsigned width);

void lw_block_effect(lw_block_builder *block, lw_effect effect);

/* Says that a function's frame ends at `top`. An unknown index stays inside its variable there. */
void lw_block_frame(lw_block_builder *block, lw_term *top, const lw_frame *frame);

/* Terminators. */
void lw_block_jump(lw_block_builder *block, lw_location target);
void lw_block_branch(lw_block_builder *block, lw_term *condition, lw_location taken,
                     lw_location not_taken);
void lw_block_stop(lw_block_builder *block, lw_end end, const char *detail);

/* To a computed address. Each arm of an ITE in it is a path, which is how to lower a switch. A jump
 * to an LW_GLOBAL_EXTERNAL, by any terminator, ends the path for missing code. */
void lw_block_jump_to(lw_block_builder *block, lw_term *address);

/* Calls with slots of their own, for IR: the callee's slot 0 is the caller's slot `window`, so
 * arguments and results pass through the slots from there up. Returning continues at `resume`, or
 * ends the path if there is no caller. Machine code calls and returns with lw_block_jump_to(). */
void lw_block_call(lw_block_builder *block, lw_term *address, uint32_t window, lw_location resume);
void lw_block_return(lw_block_builder *block);

#endif
