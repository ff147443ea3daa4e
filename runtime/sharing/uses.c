/* The lists of hot lines. Uses with different bytes are kept apart, so that a rare look at another
 * thread's field does not turn all of a thread's false sharing into true. */
#include "uses.h"

#include "support/pages.h"
#include "support/spin.h"
#include "watch/order.h"

enum {
    USES_OF_A_THREAD = 12, /* on one line */
    POOL_SIZE = 1 << 22,
};

static struct {
    lw_spin lock;
    lw_use *uses, *free;
    size_t used;
} pool;

static lw_use *new_use(void)
{
    lw_spin_lock(&pool.lock);
    if (!pool.uses)
        pool.uses = lw_reserve_pages(POOL_SIZE * sizeof *pool.uses);
    lw_use *use = pool.free;
    if (use)
        pool.free = use->next;
    else if (pool.uses && pool.used < POOL_SIZE)
        use = &pool.uses[pool.used++];
    lw_spin_unlock(&pool.lock);
    return use;
}

static void remove_use(lw_use **link)
{
    lw_use *use = *link;
    *link = use->next;
    lw_spin_lock(&pool.lock);
    use->next = pool.free;
    pool.free = use;
    lw_spin_unlock(&pool.lock);
}

void lw_uses_after_fork(void)
{
    pool.lock = (lw_spin){0};
    pool.free = NULL;
    pool.used = 0;
}

/* Whether one of the two writes, and they could be at the line at the same time. */
static bool can_clash(const lw_thread *thread, const lw_user *own, const lw_user *other)
{
    return (own->writes || other->writes) && lw_is_concurrent(thread, other->seat, other->epoch);
}

static void add_accesses(lw_use *use, uint64_t count, uint64_t visits, uint64_t turns)
{
    use->count += count;
    use->unlogged += count;
    use->visits += visits;
    use->unpaired_turns += turns;
    for (int clash = 0; clash < LW_CLASHES; clash++)
        use->unpaired[clash] += visits;
}

static lw_use *begin_use(lw_use *use, lw_use *next, const lw_user *user)
{
    *use = (lw_use){next, *user, .thread = lw_thread_in(user->seat)->number};
    return use;
}

lw_use *lw_add_use(lw_use **list, const lw_user *user, uint64_t visits)
{
    lw_use *use = new_use();
    if (!use) {
        lw_count_loss();
        return NULL;
    }
    add_accesses(begin_use(use, *list, user), visits, visits, visits);
    return *list = use;
}

/* Drops the uses that other threads have handed over to this one. Returns the bytes of those that
 * can clash with `user`. */
static uint64_t sweep(const lw_thread *thread, lw_use **list, const lw_user *user, uint32_t count)
{
    /* One look is no hand-over. A thread that has joined one worker may read the next one's handle
     * beside their data, and that worker has still to meet the first one's uses. */
    bool takes_over = user->writes || count > 1;
    uint64_t bytes = 0;
    for (lw_use **link = list; *link;) {
        const lw_user *other = &(*link)->user;
        if (takes_over && other->seat != thread->seat &&
            !lw_is_concurrent(thread, other->seat, other->epoch)) {
            remove_use(link);
            continue;
        }
        bytes |= can_clash(thread, user, other) ? other->bytes : 0;
        link = &(*link)->next;
    }
    return bytes;
}

static bool is_alike(const lw_user *a, const lw_user *b)
{
    return a->epoch == b->epoch && a->bytes == b->bytes && a->writes == b->writes &&
           a->lock == b->lock;
}

static bool matters_less(const lw_use *a, const lw_use *b)
{
    return a->user.epoch != b->user.epoch ? a->user.epoch < b->user.epoch : a->count < b->count;
}

/* A thread that has all the uses it may first stops telling sites apart, and then loses one. */
static lw_use *find_or_add(lw_use **list, const lw_user *user)
{
    lw_use *alike = NULL, *least = NULL;
    unsigned own = 0;
    for (lw_use *use = *list; use; use = use->next) {
        if (use->user.seat != user->seat)
            continue;
        if (is_alike(&use->user, user) && use->user.site == user->site)
            return use;
        alike = is_alike(&use->user, user) ? use : alike;
        least = !least || matters_less(use, least) ? use : least;
        own++;
    }
    if (own < USES_OF_A_THREAD)
        return lw_add_use(list, user, 0);
    return alike && least->user.epoch == user->epoch ? alike : begin_use(least, least->next, user);
}

static void charge(lw_use *use, lw_clash clash, uint64_t pairs)
{
    use->unpaired[clash] -= pairs;
    if (!use->party)
        use->party = lw_party_of_line(&use->user, use->thread);
    lw_charge_party(use->party, clash, pairs, use->unlogged);
    use->unlogged = 0;
}

static uint64_t least_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t pair(lw_use *own, lw_clash own_clash, lw_use *other, lw_clash other_clash)
{
    uint64_t pairs = least_of(own->unpaired[own_clash], other->unpaired[other_clash]);
    if (lw_share_lock(&own->user, &other->user)) {
        pairs = least_of(pairs, least_of(own->unpaired_turns, other->unpaired_turns));
        own->unpaired_turns -= pairs;
        other->unpaired_turns -= pairs;
    }
    if (pairs) {
        charge(own, own_clash, pairs);
        charge(other, other_clash, pairs);
    }
    return pairs;
}

static lw_clash clash_between(const lw_user *a, const lw_user *b)
{
    return a->bytes & b->bytes ? LW_CLASH_TRUE : LW_CLASH_FALSE;
}

/* A thread can find that its rivals' visits have all been paired with a third thread's. Each of its
 * own then takes the line once more, between theirs. */
static void cut_in(const lw_thread *thread, lw_use *own, lw_clash clash, const lw_use *list)
{
    uint64_t theirs = 0, ours = 0;
    const lw_user *stranger = NULL;
    bool has_third = false;
    for (const lw_use *use = list; use; use = use->next) {
        const lw_user *other = &use->user;
        uint64_t spent = use->visits - use->unpaired[clash];
        if (other->seat == thread->seat) {
            ours += spent;
            continue;
        }
        has_third |= stranger && stranger->seat != other->seat;
        stranger = other;
        if (can_clash(thread, &own->user, other) && clash_between(&own->user, other) == clash &&
            !lw_share_lock(&own->user, other))
            theirs += spent;
    }
    if (has_third && theirs > ours && own->unpaired[clash])
        charge(own, clash, least_of(own->unpaired[clash], theirs - ours));
}

/* A batch that has both shared bytes and others counts for the part that its sample fell in. */
static uint64_t sampled_part(const lw_batch *batch, uint64_t shared)
{
    if (!batch->sample_size)
        return batch->bytes;
    bool is_shared = lw_bytes_at(batch->address, batch->sample_size) & shared;
    return batch->bytes & (is_shared ? shared : ~shared);
}

lw_use *lw_merge_use(lw_thread *thread, lw_use **list, lw_user user, const lw_batch *batch,
                     uint64_t *paired)
{
    uint64_t shared = sweep(thread, list, &user, batch->count), totals[LW_CLASHES] = {0};
    user.bytes = sampled_part(batch, shared);
    lw_use *use = find_or_add(list, &user);
    if (!use)
        return NULL;
    add_accesses(use, batch->count, batch->visits, batch->turns);
    for (lw_use *other = shared ? *list : NULL; other; other = other->next) {
        lw_clash clash = clash_between(&user, &other->user);
        if (can_clash(thread, &user, &other->user))
            totals[clash] += pair(use, clash, other, clash);
    }
    if (shared && lw_process->watches_sharing)
        cut_in(thread, use, shared & user.bytes ? LW_CLASH_TRUE : LW_CLASH_FALSE, *list);
    *paired = least_of(batch->visits, totals[LW_CLASH_TRUE] + totals[LW_CLASH_FALSE]);
    return use;
}

void lw_pair_across(const lw_thread *thread, lw_use *use, lw_use *neighbours, lw_clash side)
{
    for (lw_use *other = neighbours; other && use->unpaired[side]; other = other->next)
        if (can_clash(thread, &use->user, &other->user) && !lw_share_lock(&use->user, &other->user))
            pair(use, side, other, side == LW_CLASH_BELOW ? LW_CLASH_ABOVE : LW_CLASH_BELOW);
}

void lw_strip_uses(lw_use **list, const lw_thread *owner, uint64_t bytes)
{
    for (lw_use **link = list; *link;) {
        lw_user *user = &(*link)->user;
        if ((!owner || user->seat != owner->seat) && !(user->bytes &= ~bytes))
            remove_use(link);
        else
            link = &(*link)->next;
    }
}
