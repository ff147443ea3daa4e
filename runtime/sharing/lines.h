/* What the threads have done to each line, and how much of it could collide.
 *
 * How threads happened to interleave says little: on one core, they hardly do. So every visit to a
 * line is paired with one by another thread that could run at the same time, if one of the two
 * writes and neither has been paired before. A pair moves the line there and back, and a visit by a
 * third thread moves it once more. A visit is one
 * access to each element that the thread uses there: a sweep over an array comes by once. */
#ifndef LINEWISE_RUNTIME_SHARING_LINES_H
#define LINEWISE_RUNTIME_SHARING_LINES_H

#include "watch/thread.h"

/* Accesses of one kind that a thread made to one line, in the epoch that it is in. */
typedef struct lw_batch {
    uint64_t address; /* of one of them, which came from `site` while the thread held `lock` */
    uint64_t bytes;
    uint32_t count, visits;
    uint32_t site;
    uint32_t lock;
    uint32_t turns;      /* how many critical sections began meanwhile */
    uint32_t began;      /* lw_memory_clock, before the first */
    uint8_t sample_size; /* if that one was chosen at random from many, its size; otherwise 0 */
    bool writes;
} lw_batch;

/* Ticks whenever whole pages get a new owner. */
extern LW_HIDDEN uint32_t lw_memory_clock;

enum {
    LW_MOST_BATCHES = 64,
    LW_LARGE_BLOCK = 1 << 18 /* forgetting one frees memory */
};

/* Takes up to LW_MOST_BATCHES, whose cells are fetched together. Returns how many of their visits
 * were paired in their own lines. */
uint64_t lw_merge_batches(lw_thread *thread, const lw_batch *batches, size_t count);

static inline uint64_t lw_merge_batch(lw_thread *thread, const lw_batch *batch)
{
    return lw_merge_batches(thread, batch, 1);
}

/* Whether all the uses in an address's page are this thread's. */
bool lw_has_to_itself(const lw_thread *thread, uint64_t address);

/* The memory is `owner`'s now, or nobody's: what others did to it cannot collide with what comes.
 */
void lw_forget_lines(const lw_thread *owner, uint64_t address, uint64_t size);

void lw_lines_after_fork(void);

/* The bits of `size` bytes at `address`, as far as its line goes. */
static inline uint64_t lw_bytes_at(uint64_t address, uint64_t size)
{
    return (size < LW_LINE_SIZE ? (UINT64_C(1) << size) - 1 : UINT64_MAX) << address % LW_LINE_SIZE;
}

#endif
