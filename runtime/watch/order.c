/* What each event does to the clocks. A thread's accesses are flushed before its clock changes, so
 * the clock that it has is always the one that they were made under. */
#include "order.h"

#include "meeting.h"
#include "support/hash.h"
#include "support/spin.h"

#include <pthread.h>

enum {
    /* An atomic store hands over a turn if it follows this many accesses and no other such store.
     * More frequent ones are a queue's or a lock's, whose users run side by side. */
    SHORTEST_TURN = 1 << 15,
    FIRST_TURNS = 8,
    /* A thread that does more between two atomics is not waiting, but looking now and then. */
    MOST_BETWEEN_POLLS = 1 << 12,
    MOST_RELAYS = 16,
    MOST_FLAGS = 16, /* that one critical section can hand a turn over by */
};

/* One object can be the place of several meetings. */
typedef enum purpose {
    BIRTH = 1,
    DEATH,
    BARRIER,
    SIGNAL,
    TURN,
    TEAM_START,
    TEAM_END,
} purpose;

int32_t lw_companions;
static int32_t spawning; /* calls that have not yet said which thread they made */
static uint32_t handoffs[LW_FLAG_CLASSES];
static lw_flag_lister *flag_lister; /* NULL while no code polls under a lock */

static uint64_t key_of(purpose kind, uint64_t object)
{
    return (uint64_t)kind << 56 ^ object;
}

static void flush(lw_thread *thread)
{
    lw_watch_mode_in_use()->flush(thread);
}

static void give(lw_thread *thread, uint32_t *clock)
{
    lw_join_clocks(clock, thread->clock);
    thread->clock[thread->seat]++;
}

static void release(lw_thread *thread, purpose kind, uint64_t object)
{
    flush(thread);
    lw_meeting *meeting = lw_open_meeting(key_of(kind, object));
    if (meeting) {
        give(thread, meeting->released);
        lw_close_meeting(meeting);
    }
}

static void acquire(lw_thread *thread, purpose kind, uint64_t object)
{
    flush(thread);
    lw_meeting *meeting = lw_reopen_meeting(key_of(kind, object));
    if (meeting) {
        lw_join_clocks(thread->clock, meeting->released);
        lw_close_meeting(meeting);
    }
}

static void add(int32_t *counter, int32_t amount)
{
    __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL);
}

static uint32_t next_number(void)
{
    return __atomic_fetch_add(&lw_process->threads, 1, __ATOMIC_RELAXED);
}

static void note_birth(lw_thread *parent, uint64_t child)
{
    lw_meeting *birth = lw_open_meeting(key_of(BIRTH, child));
    if (birth) {
        lw_clear_clock(birth->released);
        give(parent, birth->released);
        birth->count = next_number() + 1;
        lw_close_meeting(birth);
    }
    add(&spawning, -1);
}

/* Takes the note that a thread's creator left, if it is still there. */
static lw_thread_origin take_birth(uint64_t thread)
{
    lw_meeting *birth = lw_reopen_meeting(key_of(BIRTH, thread));
    if (!birth)
        return (lw_thread_origin){0};
    lw_thread_origin origin = {birth->count ? birth->released : NULL, birth->count - 1};
    birth->count = 0;
    lw_close_meeting(birth);
    return origin;
}

/* The thread can run before the call that made it has returned. */
lw_thread_origin lw_find_origin(void)
{
    for (int naps = 0; naps < LW_NAPS_OF_PATIENCE; naps++) {
        bool may_come = __atomic_load_n(&spawning, __ATOMIC_ACQUIRE) > 0;
        lw_thread_origin origin = take_birth(pthread_self());
        if (origin.clock)
            return origin;
        if (!may_come)
            break;
        lw_nap();
    }
    lw_thread_origin stranger = {.number = next_number()};
    add(&lw_companions, stranger.number > 0);
    return stranger;
}

void lw_order_begin(lw_thread *thread, lw_thread_origin origin)
{
    thread->number = origin.number;
    thread->accesses_at_release = thread->accesses_at_poll = thread->accesses;
    thread->accesses_at_signal = thread->accesses_at_offer = thread->accesses;
    for (size_t i = 0; i < LW_LOCK_CLASSES; i++)
        thread->accesses_at_unlock[i] = thread->accesses;
    if (origin.clock)
        lw_join_clocks(thread->clock, origin.clock);
}

void lw_order_end(lw_thread *thread)
{
    flush(thread);
    lw_meeting *death = lw_open_meeting(key_of(DEATH, pthread_self()));
    if (death) {
        give(thread, death->released);
        death->count = 1; /* until it is joined */
        lw_close_meeting(death);
    }
}

static uint64_t *team_of(lw_thread *thread)
{
    return &thread->teams[thread->team_depth % LW_TEAM_DEPTH];
}

static uint64_t barrier_key(lw_thread *thread, uint64_t barrier)
{
    return key_of(BARRIER, barrier ? barrier : *team_of(thread));
}

static void arrive(lw_thread *thread, uint64_t barrier)
{
    flush(thread);
    lw_meeting *meeting = lw_open_meeting(barrier_key(thread, barrier));
    if (meeting) {
        give(thread, meeting->gathered);
        thread->generation = meeting->count;
        lw_close_meeting(meeting);
    }
}

/* The first to leave may be back before the last has woken, so it sets aside what they all get. */
static void pass(lw_thread *thread, uint64_t barrier)
{
    lw_meeting *meeting = lw_reopen_meeting(barrier_key(thread, barrier));
    if (!meeting)
        return;
    if (meeting->count == thread->generation) {
        lw_join_clocks(meeting->released, meeting->gathered);
        meeting->count++;
    }
    lw_join_clocks(thread->clock, meeting->released);
    lw_close_meeting(meeting);
}

static void wait_for_signal(lw_thread *thread, uint64_t condition)
{
    flush(thread);
    lw_meeting *meeting = lw_open_meeting(key_of(SIGNAL, condition));
    if (meeting) {
        give(thread, meeting->gathered);
        meeting->count++;
        lw_close_meeting(meeting);
    }
}

static void wake(lw_thread *thread, uint64_t condition)
{
    lw_meeting *meeting = lw_reopen_meeting(key_of(SIGNAL, condition));
    if (meeting) {
        lw_join_clocks(thread->clock, meeting->released);
        meeting->count -= meeting->count > 0;
        lw_close_meeting(meeting);
    }
    thread->sections++;
}

static bool has_waiters(uint64_t condition)
{
    lw_meeting *meeting = lw_reopen_meeting(key_of(SIGNAL, condition));
    bool found = meeting && meeting->count;
    if (meeting)
        lw_close_meeting(meeting);
    return found;
}

/* Another thread's counts may be read while they change, which only makes them a little old. */
static bool is_idle_since(const lw_thread *thread, const uint64_t *mark)
{
    uint64_t then = __atomic_load_n(mark, __ATOMIC_RELAXED);
    return __atomic_load_n(&thread->accesses, __ATOMIC_RELAXED) - then <= MOST_BETWEEN_POLLS;
}

/* A signal that ends a stretch of work is kept for a thread that has not come to its wait yet. */
static void offer_turn(lw_thread *thread, uint64_t condition)
{
    if (!is_idle_since(thread, &thread->accesses_at_signal) && !lw_is_alone()) {
        flush(thread);
        thread->accesses_at_offer = thread->accesses;
        lw_meeting *meeting = lw_open_meeting(key_of(TURN, condition));
        if (meeting) {
            give(thread, meeting->released);
            meeting->count = thread->seat;
            lw_close_meeting(meeting);
        }
    }
    thread->accesses_at_signal = thread->accesses;
}

/* It was no turn if the giver has worked on, as in a pool, or if the taker was busy meanwhile. */
static void take_turn(lw_thread *thread, uint64_t condition)
{
    if (!is_idle_since(thread, &thread->accesses_at_signal))
        return;
    lw_meeting *meeting = lw_reopen_meeting(key_of(TURN, condition));
    if (!meeting)
        return;
    const lw_thread *giver = lw_thread_in(meeting->count);
    bool is_new = lw_is_concurrent(thread, giver->seat, meeting->released[giver->seat]);
    lw_close_meeting(meeting);
    if (is_new && is_idle_since(giver, &giver->accesses_at_offer))
        acquire(thread, TURN, condition);
}

/* Programs build barriers of it, so those who wait for a broadcast come before it too. */
static void broadcast(lw_thread *thread, uint64_t condition)
{
    offer_turn(thread, condition);
    if (!has_waiters(condition))
        return;
    flush(thread);
    lw_meeting *meeting = lw_reopen_meeting(key_of(SIGNAL, condition));
    if (meeting) {
        lw_join_clocks(thread->clock, meeting->gathered);
        give(thread, meeting->released);
        lw_close_meeting(meeting);
    }
}

static size_t flag_class(uint64_t flag)
{
    return lw_bucket(flag, LW_FLAG_CLASSES);
}

static void hand_over(lw_thread *thread, uint64_t flag)
{
    release(thread, SIGNAL, flag);
    __atomic_fetch_add(&handoffs[flag_class(flag)], 1, __ATOMIC_RELEASE);
}

/* Cache mode learns of accesses in lumps, and a whole turn can pass between two of those. So there
 * it is enough that the thread's atomic stores have been rare so far. */
static bool ends_turn(lw_thread *thread)
{
    bool is_rare = thread->releases++ < FIRST_TURNS + thread->accesses / SHORTEST_TURN;
    return thread->accesses - thread->accesses_at_release >= SHORTEST_TURN ||
           (is_rare && !lw_process->watches_sharing);
}

/* A barrier that is built of atomics passes a turn along several of them. */
static void store_atomically(lw_thread *thread, uint64_t flag)
{
    if (ends_turn(thread))
        thread->relays = MOST_RELAYS;
    else if (!is_idle_since(thread, &thread->accesses_at_poll))
        thread->relays = 0;
    if (thread->relays && !lw_is_alone()) {
        thread->relays--;
        hand_over(thread, flag);
    }
    thread->accesses_at_release = thread->accesses_at_poll = thread->accesses;
}

/* Whether another thread has left something there that this one does not know of. */
static bool has_news(lw_thread *thread, uint64_t flag)
{
    uint32_t made = __atomic_load_n(&handoffs[flag_class(flag)], __ATOMIC_ACQUIRE);
    uint64_t *seen = &thread->handoffs_seen[flag_class(flag)], state = flag ^ (uint64_t)made << 48;
    lw_meeting *meeting = made && state != *seen ? lw_reopen_meeting(key_of(SIGNAL, flag)) : NULL;
    *seen = state;
    bool is_new = false;
    for (uint32_t seat = 0; meeting && seat < lw_seat_count(); seat++)
        is_new |= lw_is_concurrent(thread, seat, meeting->released[seat]);
    if (meeting)
        lw_close_meeting(meeting);
    return is_new;
}

static bool take_if_waiting(lw_thread *thread, uint64_t flag)
{
    bool takes = has_news(thread, flag) && is_idle_since(thread, &thread->accesses_at_poll);
    if (takes)
        acquire(thread, SIGNAL, flag);
    thread->accesses_at_poll = thread->accesses;
    return takes;
}

static void load_atomically(lw_thread *thread, uint64_t flag)
{
    take_if_waiting(thread, flag);
}

/* An exchange that compares waits for a value, where an addition takes whatever is there. */
static void exchange_atomically(lw_thread *thread, uint64_t flag)
{
    if (take_if_waiting(thread, flag))
        thread->relays = MOST_RELAYS;
}

void lw_expect_polls(lw_flag_lister *list_written)
{
    __atomic_store_n(&flag_lister, list_written, __ATOMIC_RELAXED);
}

static bool watches_section(const lw_thread *thread)
{
    return !thread->depth && __atomic_load_n(&flag_lister, __ATOMIC_RELAXED);
}

static uint64_t *accesses_at_unlock(lw_thread *thread, uint64_t lock)
{
    return &thread->accesses_at_unlock[lw_bucket(lock, LW_LOCK_CLASSES)];
}

/* A section that ends a stretch of work may hand over a turn. The flush sets its stores apart. */
static void begin_section(lw_thread *thread, uint64_t lock)
{
    thread->has_worked = !is_idle_since(thread, accesses_at_unlock(thread, lock)) && !lw_is_alone();
    if (thread->has_worked)
        flush(thread);
}

static void take_news(lw_thread *thread, uint64_t flag)
{
    if (has_news(thread, flag))
        acquire(thread, SIGNAL, flag);
}

static void look(lw_thread *thread, uint64_t variable)
{
    uint64_t flag = variable - variable % LW_FLAG_SIZE;
    if (thread->has_worked)
        thread->looked_at = flag;
    else
        take_news(thread, flag);
}

/* A busy thread that changes what it looked at is taking a job from a queue, and no turn. */
static void end_section(lw_thread *thread, uint64_t lock)
{
    uint64_t flags[MOST_FLAGS];
    size_t count = thread->has_worked ? flag_lister(thread, flags, MOST_FLAGS) : 0;
    for (const uint64_t *flag = flags; flag < flags + count; flag++) {
        if (*flag == thread->looked_at)
            thread->looked_at = 0;
        if (*flag != lock)
            hand_over(thread, *flag);
    }
    if (thread->looked_at)
        take_news(thread, thread->looked_at);
    thread->has_worked = false;
    thread->looked_at = 0;
    *accesses_at_unlock(thread, lock) = thread->accesses;
}

static void take_lock(lw_thread *thread, uint64_t lock)
{
    if (watches_section(thread))
        begin_section(thread, lock);
    if (thread->depth++ == 0) {
        thread->lock = (uint32_t)(lock ^ lock >> 32) | 1;
        thread->sections++;
    }
}

/* Readers run side by side, so this excludes nobody. But its unlock must end no other's section. */
static void take_shared_lock(lw_thread *thread, uint64_t lock)
{
    if (watches_section(thread))
        begin_section(thread, lock);
    thread->depth += thread->depth > 0;
}

static void drop_lock(lw_thread *thread, uint64_t lock)
{
    thread->depth -= thread->depth > 0;
    if (watches_section(thread))
        end_section(thread, lock);
    if (!thread->depth)
        thread->lock = 0;
}

static void spawn(lw_thread *thread, uint64_t unused)
{
    (void)unused;
    flush(thread);
    add(&lw_companions, 1);
    add(&spawning, 1);
}

static void join(lw_thread *thread, uint64_t other)
{
    thread->joining = other;
}

/* Whether the thread ran watched code. */
static bool take_death(uint64_t thread)
{
    lw_meeting *death = lw_reopen_meeting(key_of(DEATH, thread));
    if (!death)
        return false;
    bool is_new = death->count;
    death->count = 0;
    lw_close_meeting(death);
    return is_new;
}

/* By now a std::thread has forgotten which thread it was. One that a library made, and that ran
 * none of our code, has never been counted. */
static void finish_join(lw_thread *thread, uint64_t unused)
{
    (void)unused;
    bool was_born = take_birth(thread->joining).clock, has_run = take_death(thread->joining);
    acquire(thread, DEATH, thread->joining);
    add(&lw_companions, -(was_born || has_run));
}

static void post(lw_thread *thread, uint64_t object)
{
    release(thread, SIGNAL, object);
}

static void take(lw_thread *thread, uint64_t object)
{
    acquire(thread, SIGNAL, object);
}

static void signal_one(lw_thread *thread, uint64_t condition)
{
    offer_turn(thread, condition);
    if (has_waiters(condition))
        post(thread, condition);
}

static void fork_team(lw_thread *thread, uint64_t region)
{
    release(thread, TEAM_START, region);
    add(&lw_companions, 1);
}

static void join_team(lw_thread *thread, uint64_t region)
{
    acquire(thread, TEAM_END, region);
    add(&lw_companions, -1);
}

static void enter_team(lw_thread *thread, uint64_t region)
{
    acquire(thread, TEAM_START, region);
    thread->team_depth++;
    *team_of(thread) = region;
}

static void leave_team(lw_thread *thread, uint64_t region)
{
    release(thread, TEAM_END, region);
    thread->team_depth--;
}

void lw_order_notice(lw_thread *thread, lw_watch_event event, uint64_t object)
{
    static void (*const handlers[])(lw_thread *, uint64_t) = {
        [LW_EVENT_SPAWN] = spawn,
        [LW_EVENT_SPAWNED] = note_birth,
        [LW_EVENT_JOIN] = join,
        [LW_EVENT_JOINED] = finish_join,
        [LW_EVENT_ARRIVE] = arrive,
        [LW_EVENT_PASSED] = pass,
        [LW_EVENT_WAIT] = wait_for_signal,
        [LW_EVENT_WOKE] = wake,
        [LW_EVENT_SIGNAL] = signal_one,
        [LW_EVENT_BROADCAST] = broadcast,
        [LW_EVENT_POST] = post,
        [LW_EVENT_TOOK] = take,
        [LW_EVENT_LOCKED] = take_lock,
        [LW_EVENT_READ_LOCKED] = take_shared_lock,
        [LW_EVENT_UNLOCK] = drop_lock,
        [LW_EVENT_RELEASE] = store_atomically,
        [LW_EVENT_POLLED] = load_atomically,
        [LW_EVENT_EXCHANGED] = exchange_atomically,
        [LW_EVENT_FORK] = fork_team,
        [LW_EVENT_FORKED] = join_team,
        [LW_EVENT_ENTERED] = enter_team,
        [LW_EVENT_LEAVE] = leave_team,
        [LW_EVENT_MAY_WAIT] = take_turn,
        [LW_EVENT_LOOK] = look,
    };
    handlers[event](thread, object);
}

void lw_order_after_fork(void)
{
    lw_forget_meetings();
    lw_companions = spawning = 0;
}
