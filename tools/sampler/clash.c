/* Says which samples of a line met another thread there, and whether in the same bytes.
 *
 * A sample meets a thread that was seen at the line both before and after it, if neither of the two
 * waited for anything in between. That holds whether they had a core each or shared one, and not
 * if they took turns. */
#include "sampler/survey.h"

#include "support/bits.h"

enum {
    RARE = 16,       /* a byte that a thread uses this much less than another does not count */
    SETTLED = 4,     /* samples for each address, with which a habit has shown all of them */
    IMBALANCE = 4,   /* a thread cannot lose a line much more often than the others come for it */
    LONGEST_RUN = 8, /* accesses that a sweep makes in a contended line before it loses it */
    LONGEST_BEAT = 250000000, /* nanoseconds for which the timers may all keep missing the waits */
};

/* The touches of one sample in the line. */
typedef struct visit {
    const lw_sampled_touch *first, *end;
    const lw_sighting *sighting;
    bool clashes[LW_CLASHES], is_doubtful;
} visit;

/* A thread at the line. */
typedef struct user {
    LW_VECTOR(visit) visits;
    uint64_t used, written; /* a bit for each byte */
    double met[LW_CLASHES], doubtful;
    bool is_confirmed;
} user;

typedef LW_VECTOR(user) user_list;

static uint64_t bytes_at(uint64_t address, const lw_near_access *access)
{
    return lw_mask(access->size) << address % LW_LINE_SIZE;
}

/* A thread that goes all over an array is seen at few of its bytes in any one line. Threads that
 * share the array truly would seem to have bytes of their own, so its stride fills in the rest. */
static uint64_t likely_bytes(const lw_sampled_touch *touch)
{
    const lw_habit *habit = touch->habit;
    uint64_t bytes = bytes_at(touch->address, touch->access);
    if (!habit->stride || habit->samples >= SETTLED * habit->addresses)
        return bytes;
    uint64_t line = touch->address - touch->address % LW_LINE_SIZE;
    for (uint64_t at = touch->address % LW_LINE_SIZE % habit->stride; at < LW_LINE_SIZE;
         at += LW_MIN(habit->stride, LW_LINE_SIZE))
        if (line + at >= habit->lowest && line + at <= habit->highest)
            bytes |= bytes_at(at, touch->access);
    return bytes;
}

static void find_bytes(user *one)
{
    uint64_t uses[LW_LINE_SIZE] = {0}, writes[LW_LINE_SIZE] = {0}, most = 0;
    for (const lw_sampled_touch *touch = one->visits.items->first; touch < LW_LAST(one->visits).end;
         touch++)
        for (uint64_t bytes = likely_bytes(touch); bytes; bytes &= bytes - 1) {
            unsigned byte = lw_trailing_zeros(bytes);
            uses[byte]++;
            writes[byte] += touch->access->writes;
            most = LW_MAX(most, uses[byte]);
        }
    for (int byte = 0; byte < LW_LINE_SIZE; byte++) {
        one->used |= (uint64_t)(uses[byte] * RARE >= most) << byte;
        one->written |= (uint64_t)(writes[byte] * RARE * RARE >= most) << byte;
    }
}

static void apply_probes(const lw_sample_survey *survey, user *one)
{
    const lw_sampled_touch *touch = one->visits.items->first;
    LW_EACH (each, survey->timeline->probes) {
        const lw_log_probe *probe = *each;
        if (probe->process != survey->process->id || probe->thread != touch->sighting->thread->id ||
            probe->addresses[0] / LW_LINE_SIZE != touch->address / LW_LINE_SIZE ||
            LW_MAX(probe->hits[0], probe->hits[1]) < LW_PROBE_HITS)
            continue;
        if (probe->hits[1] * RARE > probe->hits[0])
            one->used |= UINT64_C(1) << probe->addresses[1] % LW_LINE_SIZE;
        else
            one->is_confirmed = true;
    }
}

static user_list find_users(const lw_sample_survey *survey, const lw_sampled_touch *first,
                            const lw_sampled_touch *end)
{
    user_list users = {0};
    for (const lw_sampled_touch *touch = first; touch < end; touch++) {
        if (touch == first || touch->sighting->thread != touch[-1].sighting->thread)
            LW_PUSH(users, {0});
        user *last = &LW_LAST(users);
        if (!last->visits.count || touch->sighting != touch[-1].sighting)
            LW_PUSH(last->visits, {touch, .sighting = touch->sighting});
        LW_LAST(last->visits).end = touch + 1;
    }
    LW_EACH (one, users) {
        find_bytes(one);
        apply_probes(survey, one);
    }
    return users;
}

static uint64_t time_of(const visit *at)
{
    return at->sighting->sample->moment.time;
}

static uint64_t samples_after(const visit *at)
{
    return at[1].sighting->ordinal - at->sighting->ordinal - 1;
}

/* Whether the thread, which otherwise never leaves the line, is busy elsewhere after this visit. It
 * may be waiting in some way that we do not recognise. */
static bool leaves_after(const user *one, const visit *at)
{
    return samples_after(at) > 1 && (at == one->visits.items || !samples_after(at - 1)) &&
           (at + 1 == &LW_LAST(one->visits) || !samples_after(at + 1));
}

/* Whether the visit's thread went without waiting from `before` to the visit after that. In a brief
 * stretch, the samples may just have missed the waits. A timer that beats in time with a thread's
 * turns misses them for longer, but the other timers then show that thread to be restless. */
static bool spans(const visit *at, const visit *before)
{
    const lw_stretch *stretch = at->sighting->stretch;
    return stretch->samples >= LW_BRIEF_TURN && stretch->start <= time_of(before) &&
           stretch->end >= time_of(before + 1) &&
           (stretch->end - stretch->start > LONGEST_BEAT ||
            !lw_thread_is_restless(at->sighting->thread));
}

static void meet(const lw_sample_survey *survey, user *one, const user *other)
{
    if (!one->written && !other->written)
        return;
    bool is_true =
        (one->written & one->used & other->used) | (other->written & other->used & one->used);
    visit *at = one->visits.items, *end = at + one->visits.count;
    for (const visit *before = other->visits.items; before < &LW_LAST(other->visits); before++) {
        while (at < end && time_of(at) < time_of(before))
            at++;
        visit *first = at;
        while (at < end && time_of(at) < time_of(before + 1))
            at++;
        bool stays = spans(before, before) && !leaves_after(other, before);
        for (visit *inside = first; inside < at; inside++) {
            /* True sharing needs less proof, as it never makes the verdict. */
            bool is_likely = inside->sighting->vicinity->is_waiting ||
                             before->sighting->vicinity->is_waiting ||
                             (survey->process->hides_yields && at - first <= LW_BRIEF_TURN);
            if ((stays && spans(inside, before)) || (is_true && is_likely))
                inside->clashes[is_true ? LW_CLASH_TRUE : LW_CLASH_FALSE] = true;
            else if (!is_true && at - first <= LW_BRIEF_TURN)
                inside->is_doubtful = true;
        }
    }
}

/* Where one thread's part of an array ends and another's begins, each sweeps through its end of the
 * line, and wins that once for a run of accesses. */
static double weight_of(const user *one, const visit *at)
{
    bool has_one_end = !(one->used & (one->used + 1)) || !(~one->used & (~one->used + 1));
    for (const lw_sampled_touch *touch = at->first; touch < at->end; touch++)
        has_one_end &= touch->habit->highest - touch->habit->lowest >= LW_LINE_SIZE;
    return (double)at->sighting->nanoseconds / (has_one_end ? LONGEST_RUN : 1);
}

static void add_up(user *one, user *all)
{
    LW_EACH (at, one->visits) {
        for (int clash = 0; clash < LW_CLASHES; clash++)
            one->met[clash] += at->clashes[clash] * weight_of(one, at);
        one->doubtful += (at->is_doubtful && !at->clashes[LW_CLASH_FALSE]) * weight_of(one, at);
    }
    for (int clash = 0; clash < LW_CLASHES; clash++)
        all->met[clash] += one->met[clash];
    all->doubtful += one->doubtful;
}

/* The part of a thread's samples that the others' can account for. */
static double matched(double own, double all)
{
    return own > 0 ? LW_MIN(1, IMBALANCE * (all - own) / own) : 0;
}

static lw_log_party *party_for(lw_sample_survey *survey, size_t first, const user *one,
                               const lw_sampled_touch *touch)
{
    for (size_t i = first; i < survey->parties.count; i++) {
        lw_log_party *counts = &survey->parties.items[i].counts;
        if (counts->site == (uint32_t)touch->access->instruction &&
            counts->writes == touch->access->writes)
            return counts;
    }
    lw_party added = lw_name_party(survey, touch);
    added.is_confirmed = one->is_confirmed;
    LW_PUSH(survey->parties, added);
    return &LW_LAST(survey->parties).counts;
}

/* A visit's time goes to its reads and to its writes: a thread is charged the greater of the two.
 */
static void add_visit(lw_sample_survey *survey, size_t first, const user *one, const visit *at,
                      const double *shares)
{
    double by_kind[2] = {0};
    for (const lw_sampled_touch *touch = at->first; touch < at->end; touch++)
        by_kind[touch->access->writes]++;
    for (const lw_sampled_touch *touch = at->first; touch < at->end; touch++) {
        lw_log_party *party = party_for(survey, first, one, touch);
        party->accesses++;
        party->bytes |= likely_bytes(touch) & one->used;
        party->clashes[LW_CLASH_FALSE] +=
            (uint64_t)(at->clashes[LW_CLASH_FALSE] * shares[LW_CLASH_FALSE] * weight_of(one, at) /
                       by_kind[touch->access->writes]);
        party->clashes[LW_CLASH_TRUE] +=
            (uint64_t)(at->clashes[LW_CLASH_TRUE] * shares[LW_CLASH_TRUE] * weight_of(one, at) /
                       (by_kind[0] + by_kind[1]));
    }
}

static void add_parties(lw_sample_survey *survey, const user *one, const user *all)
{
    double shares[LW_CLASHES];
    for (int clash = 0; clash < LW_CLASHES; clash++)
        shares[clash] = matched(one->met[clash], all->met[clash]);
    survey->doubtful += one->doubtful * matched(one->doubtful, all->doubtful);
    size_t first = survey->parties.count;
    LW_EACH (at, one->visits)
        if (at->clashes[LW_CLASH_FALSE] || at->clashes[LW_CLASH_TRUE])
            add_visit(survey, first, one, at, shares);
}

void lw_survey_line(lw_sample_survey *survey, const lw_sampled_touch *first,
                    const lw_sampled_touch *end)
{
    if (first->sighting->thread == end[-1].sighting->thread)
        return;
    user_list users = find_users(survey, first, end);
    user all = {0};
    LW_EACH (one, users) {
        LW_EACH (other, users)
            if (other != one)
                meet(survey, one, other);
        add_up(one, &all);
    }
    LW_EACH (one, users) {
        add_parties(survey, one, &all);
        free(one->visits.items);
    }
    free(users.items);
}
