/* At a loop's head: when to try a summary, and how the run goes on after a repeat. */
#include "explore/loops/summary.h"

#include "explore/follow/steer.h"
#include "host/host.h"
#include "support/hash.h"

enum {
    FREE_ATTEMPTS = 4, /* at one head, before they become rarer */
    WIDE_ATTEMPTS = 2, /* that may fail at one head */
    MOST_SUMMARIES = 1 << 16,
    MOST_PEELED = 2,  /* trips, after each of which a loop may be tried again */
    LAST_CHANCE = 40, /* trips that forked: the loop is not a short one */
};

const char *lw_name_refusal(lw_refusal refusal)
{
    static const char *const names[LW_REFUSAL_COUNT] = {
        [LW_REFUSAL_ARITHMETIC] = "not summarised: only arithmetic ends it",
        [LW_REFUSAL_TANGLED] = "not summarised: it has an inner loop, or too many branches",
        [LW_REFUSAL_OUTSIDE] = "not summarised: each trip takes a new value from outside",
        [LW_REFUSAL_KIN] = "not summarised: what it walks is written under another name",
        [LW_REFUSAL_LOST] = "not summarised: what it writes decides a branch or an address",
        [LW_REFUSAL_COARSE] = "not summarised: later branches depend on its single trips",
        [LW_REFUSAL_UNSOLVED] = "not summarised: the solver could not decide a condition",
    };
    return names[refusal];
}

bool lw_campaign_demote(lw_campaign *campaign, lw_setback setback)
{
    if (lw_map_get(&campaign->given_up, setback.loop))
        return false;
    if (setback.refusal != LW_REFUSAL_KIN ||
        (*lw_map_at(&campaign->peeled, setback.loop))++ == MOST_PEELED)
        *lw_map_at(&campaign->given_up, setback.loop) = setback.refusal;
    return true;
}

static void free_summary(lw_summary *summary)
{
    free(summary->carried.items);
    free(summary->smears.items);
    free((void *)summary->exit_conditions.items);
    free(summary->found_smears.items);
    free(summary->reads.items);
    free(summary->writes.items);
}

/* No trip changes whether it goes on, so it is endless where it is entered at all. */
static bool consider_polling(lw_run *run, lw_summary *summary)
{
    if (!summary->first_trip_forks || !lw_facts_range(&run->facts, summary->goes_on).span)
        return lw_refuse(summary, LW_REFUSAL_DECIDED);
    summary->prerequisite = summary->goes_on;
    return true;
}

/* False if the loop is to be unrolled. */
static bool summarise(lw_run *run, lw_summary *summary)
{
    if (!lw_find_induction(run, summary))
        return false;
    summary->is_endless = !summary->exit_count;
    bool polls = lw_taint(run, summary->goes_on) < summary->number;
    if (!summary->is_endless && !polls && !lw_is_worth_summarising(run, summary))
        return false;
    if (lw_laps_meet_kin(run, summary))
        return lw_refuse(summary, LW_REFUSAL_KIN);
    if (summary->is_endless || polls)
        return summary->is_endless || consider_polling(run, summary);
    lw_find_bound(run, summary);
    if (summary->prerequisite)
        return true;
    summary->conclusion = lw_conclusion(run, summary);
    lw_verdict ends = lw_consider(run, summary->conclusion);
    return ends == LW_SATISFIABLE ||
           lw_refuse(summary, ends == LW_UNDECIDED ? LW_REFUSAL_UNSOLVED : LW_REFUSAL_DECIDED);
}

static lw_summary summary_of(lw_run *run, const lw_loop *loop)
{
    const lw_summary *earlier = run->at.summaries;
    lw_summary summary = {
        .loop = loop, .number = earlier ? earlier->number + 1 : 1, .earlier = earlier};
    summary.repeat.counter = lw_loop_symbol(run, &summary, 0, 64);
    return summary;
}

/* A compiler may lay out one loop as two, one inside the other. If every way round the outer one
 * passes this head, they are one loop from here. The same goes for two that are nested in the
 * source, where the outer one would otherwise be unrolled. */
static void widen(lw_run *run, lw_summary *summary)
{
    lw_loop both = *summary->loop->outer;
    both.head = summary->loop->head;
    lw_summary wide = summary_of(run, lw_arena_copy(&run->arena, &both, sizeof both));
    bool is_one = summarise(run, &wide) && !wide.is_endless && wide.lap_count > summary->lap_count;
    run->at.code->wide_failures += !is_one;
    free_summary(is_one ? summary : &wide);
    if (is_one)
        *summary = wide;
}

static bool may_widen(lw_run *run)
{
    const lw_loop *outer = run->at.code->loop->outer;
    return outer && run->at.code->wide_failures < WIDE_ATTEMPTS && !run->state &&
           !lw_map_get(&run->campaign->given_up, outer->first) &&
           !lw_map_get(&run->campaign->peeled, outer->first) && !lw_is_bounded(run, outer);
}

/* A verdict is a refusal, or else a hash of the summary or of its prerequisite above these flags.
 * Most loops run on numbers, so that refusal is 0, which takes no room among a path's
 * choices. */
enum {
    WIDENED = 1,
    HURRIED = 2,
};

static uint64_t verdict_for(lw_refusal refusal)
{
    return refusal - LW_REFUSAL_DECIDED;
}

static lw_refusal refusal_in(uint64_t verdict)
{
    return verdict < verdict_for(LW_REFUSAL_COUNT) ? verdict + LW_REFUSAL_DECIDED : LW_REFUSAL_NONE;
}

static uint64_t attempt(lw_run *run, lw_summary *summary)
{
    if (!summarise(run, summary))
        return verdict_for(summary->refusal);
    if (summary->may_widen && !summary->is_endless)
        widen(run, summary);
    lw_term *result = summary->prerequisite ? summary->prerequisite : summary->conclusion;
    uint64_t hash = lw_hash_mix(summary->goes_on->hash, result ? result->hash : 0);
    return lw_sign_bit(64) | hash << 2 | (run->is_hurried ? HURRIED : 0) |
           (summary->loop != run->at.code->loop ? WIDENED : 0);
}

/* The same on the path of a real state, which also says how many trips there are. */
static uint64_t follow_attempt(lw_run *run, lw_summary *summary)
{
    bool was_replaying = run->replaying;
    run->following = run->replaying = false;
    uint64_t verdict = attempt(run, summary);
    run->following = true;
    run->replaying = was_replaying;
    if (!lw_space_reseed(&run->space)) {
        run->space.lost = lw_lost_value(run, summary->loop, 1);
        lw_end_path(run, LW_END_SOLVER_BUDGET, NULL);
        return verdict_for(LW_REFUSAL_UNSOLVED);
    }
    if (refusal_in(verdict) || summary->is_endless)
        return verdict;
    bool fits = summary->prerequisite ? !summary->assumes_prerequisite ||
                                            lw_path_value(run->space.path, summary->prerequisite)
                                      : lw_rehearse(run, &summary->repeat);
    return fits ? verdict : verdict_for(LW_REFUSAL_DECIDED);
}

/* The path is known without a summary, so none is worth losing it for. Quick attempts are free. */
static uint64_t brief_attempt(lw_run *run, lw_summary *summary)
{
    const double quick = 0.01, share = 0.1;
    lw_campaign *campaign = run->campaign;
    const lw_budgets *budgets = &campaign->options->budgets;
    int64_t start = lw_work;
    int64_t left = lw_work_in(share * budgets->solver_seconds) -
                   (int64_t)lw_map_get(&campaign->work_spent, summary->loop->first);
    if (left <= 0 || lw_now() >= campaign->deadline - budgets->seconds / 2)
        return verdict_for(LW_REFUSAL_UNSOLVED);
    run->attempt_limit = start + left;
    uint64_t verdict = follow_attempt(run, summary);
    run->attempt_limit = 0;
    if (lw_work - start > lw_work_in(quick))
        *lw_map_at(&campaign->work_spent, summary->loop->first) += lw_work - start;
    return verdict;
}

/* Off a state's own path, the witness is kept near it, where function pointers lead somewhere. */
static uint64_t nearby_attempt(lw_run *run, lw_summary *summary)
{
    lw_map values = lw_space_remember(&run->space);
    uint64_t verdict = attempt(run, summary);
    lw_space_recall(&run->space, &values);
    if (!refusal_in(verdict) && !summary->is_endless && !summary->prerequisite)
        lw_rehearse(run, &summary->repeat);
    return verdict;
}

static uint64_t first_attempt(lw_run *run, lw_summary *summary)
{
    lw_code *code = run->at.code;
    lw_refusal given_up = lw_map_get(&run->campaign->given_up, code->loop->first);
    if (given_up || run->at.stay.trips < lw_map_get(&run->campaign->peeled, code->loop->first))
        return verdict_for(given_up ? given_up : LW_REFUSAL_KIN);
    unsigned rarity = LW_MIN(LW_MAX(code->failures, FREE_ATTEMPTS) - FREE_ATTEMPTS, 32);
    const lw_stay *stay = &run->at.stay;
    bool may_skip =
        !stay->trips || (stay->refusal == LW_REFUSAL_TANGLED && stay->trips < LAST_CHANCE);
    if ((may_skip && code->entries++ & lw_mask(2 * rarity)) || summary->number > MOST_SUMMARIES)
        return code->verdict;
    summary->may_widen = may_widen(run);
    uint64_t verdict = (run->following ? brief_attempt
                        : run->state   ? nearby_attempt
                                       : attempt)(run, summary);
    code->verdict = refusal_in(verdict) ? verdict : 0;
    code->failures = refusal_in(verdict) ? code->failures + 1 : 0;
    return verdict;
}

/* A trial moves the witness, which a replay is following. */
static uint64_t replay_attempt(lw_run *run, lw_summary *summary)
{
    uint64_t expected = lw_choose(run, 0);
    if (refusal_in(expected))
        return expected;
    summary->may_widen = expected & WIDENED;
    run->is_hurried = expected & HURRIED;
    run->replaying = false;
    uint64_t verdict = (run->following ? follow_attempt : attempt)(run, summary);
    run->replaying = true;
    run->is_hurried = run->task->is_hurried;
    if (verdict == expected && (run->following || lw_space_reseed(&run->space)))
        return verdict;
    /* The solver answered differently this time. Unless time is up, unroll the loop. */
    lw_undecided_end(run);
    if (!run->outcome->stop)
        run->space.lost = lw_lost_value(run, summary->loop, 1);
    lw_end_path(run, LW_END_SOLVER_BUDGET, NULL);
    return verdict_for(LW_REFUSAL_UNSOLVED);
}

#define KEEP(arena, vector)                                                                        \
    ((vector).items = lw_arena_copy(arena, (vector).items, (vector).count * sizeof *(vector).items))

static void keep(lw_run *run, lw_summary *summary)
{
    lw_summary *kept = lw_arena_copy(&run->arena, summary, sizeof *summary);
    KEEP(&run->arena, kept->carried);
    KEEP(&run->arena, kept->smears);
    KEEP(&run->arena, kept->writes);
    kept->last_write = (uint32_t)lw_store_seal(&run->store);
    run->at.summaries = run->at.summary = kept;
    run->at.effects |= summary->effects;
}

static bool begin_repeat(lw_run *run, lw_summary *summary)
{
    const lw_repeat *repeat = &summary->repeat;
    if (lw_repeat_is_counted(repeat) &&
        lw_assume(run, lw_within(run->terms, repeat->bound, 0, LW_MOST_TRIPS),
                  LW_ASSUME_FEW_TRIPS) != LW_YES)
        return !run->ended && lw_end_path(run, LW_END_TRIP_BUDGET, NULL);
    if (lw_imply(run, summary->conclusion) != LW_YES)
        return !run->ended && lw_end_path(run, LW_END_TRIP_BUDGET, NULL);
    lw_record(run, LW_EVENT_REPEAT, run->outcome->repeats.count, 0);
    LW_PUSH(run->outcome->repeats, *repeat);
    keep(run, summary);
    return true;
}

/* False if it has to be run again. */
static bool act_on(lw_run *run, lw_summary *summary)
{
    if (summary->is_endless) {
        run->at.stay.is_endless = true;
        return true;
    }
    if (!summary->prerequisite)
        return begin_repeat(run, summary);
    if (summary->assumes_prerequisite)
        lw_assume(run, summary->prerequisite, LW_ASSUME_FEW_TRIPS);
    else
        lw_decide(run, summary->prerequisite);
    return false;
}

static bool try_summary(lw_run *run)
{
    lw_summary summary = summary_of(run, run->at.code->loop);
    bool was_open_ended = run->at.is_open_ended;
    lw_count_work(run);
    run->at.is_open_ended = true; /* for the attempt */
    uint64_t verdict = run->replaying ? replay_attempt(run, &summary)
                                      : lw_choose(run, first_attempt(run, &summary));
    lw_refusal refusal = refusal_in(verdict);
    run->at.is_open_ended = was_open_ended || !refusal || refusal > LW_REFUSAL_ARITHMETIC;
    bool is_done = refusal ? !run->ended : act_on(run, &summary);
    if (is_done)
        run->at.stay.refusal = refusal;
    free_summary(&summary);
    return is_done;
}

/* The algebra has settled the countdown's last test, so the solver need not. */
static bool finish_repeat(lw_run *run)
{
    lw_summary *summary = run->at.summary;
    const lw_repeat *repeat = &summary->repeat;
    lw_answer made_all = repeat->exhausted ? lw_decide(run, repeat->exhausted) : LW_NO;
    if (made_all == LW_NO_RESULT)
        return false;
    lw_term *trips = made_all == LW_YES ? repeat->bound : repeat->counter;
    if (repeat->bound) {
        lw_term *test = lw_on_trip(run, summary, summary->countdown, trips);
        lw_facts_learn(&run->facts, made_all == LW_YES ? lw_not(run->terms, test) : test);
    }
    lw_generalise(run, summary, trips);
    run->at.stay.loop = summary->loop;
    run->at.summary = NULL;
    return true;
}

/* The first trips can be unlike the rest: the list's head is known, say, or was just written, or a
 * test that no trip changes is still open. */
static bool is_due(const lw_stay *stay)
{
    bool may_change = stay->refusal == LW_REFUSAL_DECIDED || stay->refusal == LW_REFUSAL_KIN ||
                      stay->refusal == LW_REFUSAL_TANGLED;
    return (may_change && stay->trips <= MOST_PEELED) ||
           (stay->refusal && stay->trips == LAST_CHANCE);
}

/* Counts a trip if it forked. */
static void arrive(lw_run *run, const lw_loop *loop)
{
    lw_stay *stay = &run->at.stay;
    if (!stay->loop || stay->loop->first != loop->first) {
        *stay = (lw_stay){.loop = loop, .is_due = true};
    } else if (!stay->is_due && run->at.depth > stay->depth) {
        stay->trips++;
        stay->is_due = is_due(stay);
    }
}

bool lw_do_loop(lw_run *run)
{
    const lw_loop *loop = run->at.code->loop;
    lw_stay *stay = &run->at.stay;
    if (run->trial)
        return lw_trial_at_head(run);
    if (stay->is_endless && stay->loop == loop) /* after one trip, which shows what it does */
        return lw_end_path(run, LW_END_ENDLESS, NULL);
    if (stay->is_endless)
        return true;
    arrive(run, loop);
    if (stay->is_due) {
        if (run->space.lost) /* the exploration is about to start again */
            return lw_end_path(run, LW_END_INTERRUPTED, NULL);
        stay->loop = loop;
        if ((!run->at.summary && !try_summary(run)) || (run->at.summary && !finish_repeat(run)))
            return false;
        stay->is_due = false;
    }
    stay->depth = run->at.depth;
    return true;
}
