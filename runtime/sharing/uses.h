/* A line that is hot keeps a list of uses, where any other has room for two short ones. */
#ifndef LINEWISE_RUNTIME_SHARING_USES_H
#define LINEWISE_RUNTIME_SHARING_USES_H

#include "format.h"
#include "lines.h"

enum {
    LW_SOME_LOCK = 2 /* no lock's hash; it stands for any */
};

/* Who made some accesses to a line, where from, and to which bytes. */
typedef struct lw_user {
    uint64_t address, bytes;
    uint32_t site, seat, epoch, lock;
    bool writes;
} lw_user;

/* Batches that are alike, added up. */
typedef struct lw_use {
    struct lw_use *next;
    lw_user user;
    uint32_t thread; /* its number */
    uint64_t count, unlogged, visits;
    uint64_t unpaired[LW_CLASHES], unpaired_turns;
    lw_log_party *party; /* once it has clashed */
} lw_use;

/* Then the line changes hands no more often than the lock does. */
static inline bool lw_share_lock(const lw_user *a, const lw_user *b)
{
    return a->lock && b->lock &&
           (a->lock == b->lock || a->lock == LW_SOME_LOCK || b->lock == LW_SOME_LOCK);
}

/* uses.c. The caller holds the line's lock. */

/* NULL if there is no memory. */
lw_use *lw_add_use(lw_use **list, const lw_user *user, uint64_t visits);

/* Adds a batch, and pairs it with the line's other uses. `*paired` is as lw_merge_batch() returns.
 */
lw_use *lw_merge_use(lw_thread *thread, lw_use **list, lw_user user, const lw_batch *batch,
                     uint64_t *paired);

/* Pairs a use with those of the line on one side of its own. */
void lw_pair_across(const lw_thread *thread, lw_use *use, lw_use *neighbours, lw_clash side);

/* Takes `bytes` from the uses of all but `owner`, which may be NULL. */
void lw_strip_uses(lw_use **list, const lw_thread *owner, uint64_t bytes);

void lw_uses_after_fork(void);

/* parties.c. These give NULL if there is no room, or if the mode keeps no parties. */

lw_log_party *lw_party_of_line(const lw_user *user, uint32_t thread);

/* For a line that is not hot, of which there can be millions. */
lw_log_party *lw_party_of_object(const lw_user *user, uint32_t thread);

void lw_charge_party(lw_log_party *party, lw_clash clash, uint64_t pairs, uint64_t accesses);
void lw_parties_after_fork(void);

#endif
