/* Replays the moments of a log. A thread's stretch ends when it blocks, yields, spins or is
 * caught in the kernel. */
#include "sampler/timeline.h"

#include "support/search.h"

enum {
    MOST_INHERITED = 1 << 22, /* modules, over all the processes that were forked */
    RESTLESS_SHARE = 4,       /* of a timer's ticks at work, that are followed by a wait */
};

static lw_sampled_process *new_process(lw_timeline *timeline, uint32_t id)
{
    lw_sampled_process *process = LW_ARENA_NEW(&timeline->arena, lw_sampled_process, 1);
    *process = (lw_sampled_process){id, .modules.path = timeline->log->path};
    LW_PUSH(timeline->processes, process);
    lw_map_put_pointer(&timeline->process_ids, id, process);
    return process;
}

static lw_sampled_process *process_of(lw_timeline *timeline, uint32_t id)
{
    lw_sampled_process *process = lw_map_get_pointer(&timeline->process_ids, id);
    return process ? process : new_process(timeline, id);
}

static lw_sampled_thread *new_thread(lw_timeline *timeline, const lw_log_moment *moment)
{
    lw_sampled_process *process = process_of(timeline, moment->process);
    lw_sampled_thread *thread = LW_ARENA_NEW(&timeline->arena, lw_sampled_thread, 1);
    *thread = (lw_sampled_thread){moment->thread, .number = (uint32_t)process->threads.count};
    LW_PUSH(process->threads, thread);
    lw_map_put_pointer(&timeline->thread_ids, moment->thread, thread);
    return thread;
}

static void create(lw_timeline *timeline, const lw_log_moment *moment)
{
    if (moment->process != moment->detail) {
        const lw_sampled_process *parent = process_of(timeline, moment->detail);
        lw_sampled_process *child = new_process(timeline, moment->process);
        timeline->inherited += parent->modules.records.count;
        timeline->has_losses |= timeline->inherited > MOST_INHERITED;
        if (timeline->inherited <= MOST_INHERITED)
            LW_EACH (record, parent->modules.records)
                LW_PUSH(child->modules.records, *record);
    }
    new_thread(timeline, moment);
}

static void add_module(lw_timeline *timeline, const lw_log_moment *moment)
{
    const lw_log_record *record = lw_run_log_find(timeline->log, moment->detail, LW_LOG_MODULE, 0);
    lw_sampled_process *process = process_of(timeline, moment->process);
    if (record)
        LW_PUSH(process->modules.records, *record);
}

static const lw_vicinity *vicinity_of(lw_timeline *timeline, lw_sampled_process *process,
                                      uint64_t next)
{
    for (size_t i = process->modules.records.count; i-- > 0;) {
        const lw_log_module *module = process->modules.records.items[i].payload;
        if (!lw_module_has(module, next))
            continue;
        process->hides_yields |=
            !timeline->sampling->sees_yields && lw_module_yields(&timeline->code, module);
        return lw_vicinity_in(&timeline->code, module, next);
    }
    return NULL;
}

static lw_timer_view *timer_of(lw_sampled_thread *thread, uint64_t period)
{
    lw_timer_view *timer = thread->timers;
    while (timer->period && timer->period != period && timer < thread->timers + LW_TIMERS - 1)
        timer++;
    timer->period = period;
    return timer;
}

static void note_tick(lw_sampled_thread *thread, lw_timer_view *timer, bool is_working)
{
    timer->busy += is_working;
    timer->stops += timer->is_working && !is_working;
    timer->is_working = is_working;
    if (!is_working)
        thread->stretch = NULL;
}

/* A sample that is overdue was dropped, as the thread was in the kernel. Its timer is not waited
 * for again until it has been heard from, since it may have been switched off. */
static void note_dropped_ticks(lw_sampled_thread *thread, const lw_log_moment *moment)
{
    for (lw_timer_view *timer = thread->timers; timer < thread->timers + LW_TIMERS; timer++) {
        if (moment->kind == LW_MOMENT_RESUME)
            timer->since = moment->time;
        if (timer->is_working && moment->time - timer->since > timer->period * 3 / 2)
            note_tick(thread, timer, false);
    }
}

bool lw_thread_is_restless(const lw_sampled_thread *thread)
{
    for (const lw_timer_view *timer = thread->timers; timer < thread->timers + LW_TIMERS; timer++)
        if (timer->stops > 1 && timer->stops * RESTLESS_SHARE > timer->busy)
            return true;
    return false;
}

static void add_sample(lw_timeline *timeline, lw_sampled_thread *thread,
                       const lw_log_sample *sample)
{
    lw_sampled_process *process = process_of(timeline, sample->moment.process);
    lw_timer_view *timer = timer_of(thread, sample->moment.detail);
    uint64_t nanoseconds = LW_MIN(thread->unsampled, timer->period); /* the timers overlap */
    timer->since = sample->moment.time;
    thread->unsampled = 0;
    process->nanoseconds += nanoseconds;
    process->samples++;
    thread->samples++;
    thread->stretch->samples++;
    thread->stack = sample->registers[LW_SAMPLED_RSP];
    if (process->threads.count < 2)
        return; /* there is nobody to share with yet */
    const lw_vicinity *vicinity = vicinity_of(timeline, process, sample->next);
    if (vicinity)
        LW_PUSH(process->sightings,
                {sample, vicinity, thread, thread->stretch, thread->samples, nanoseconds});
    else
        process->unreadable++;
    note_tick(thread, timer, !vicinity || !vicinity->is_waiting);
}

static bool is_wait(lw_timeline *timeline, const lw_log_moment *moment)
{
    return moment->kind == LW_MOMENT_BLOCK || (moment->kind == LW_MOMENT_PREEMPT &&
                                               process_of(timeline, moment->process)->hides_yields);
}

static void advance(lw_timeline *timeline, const lw_log_moment *moment)
{
    lw_sampled_thread *thread = lw_map_get_pointer(&timeline->thread_ids, moment->thread);
    thread = thread ? thread : new_thread(timeline, moment);
    uint64_t ran = moment->kind == LW_MOMENT_RESUME || !thread->last_seen
                       ? 0
                       : moment->time - thread->last_seen;
    note_dropped_ticks(thread, moment);
    /* This one's timer may not have been waited for. */
    if (moment->kind == LW_MOMENT_SAMPLE && ran > (uint64_t)moment->detail * 3 / 2)
        thread->stretch = NULL;
    thread->unsampled += ran;
    thread->last_seen = moment->time;
    if (!thread->stretch && (moment->kind == LW_MOMENT_RESUME || moment->kind == LW_MOMENT_SAMPLE))
        thread->stretch = lw_arena_copy(&timeline->arena, &(lw_stretch){.start = moment->time},
                                        sizeof(lw_stretch));
    if (thread->stretch)
        thread->stretch->end = moment->time;
    if (moment->kind == LW_MOMENT_SAMPLE)
        add_sample(timeline, thread, (const lw_log_sample *)moment);
    else if (is_wait(timeline, moment))
        thread->stretch = NULL;
}

static void replay(lw_timeline *timeline, const lw_log_moment *moment)
{
    switch (moment->kind) {
    case LW_MOMENT_CREATE:
        create(timeline, moment);
        break;
    case LW_MOMENT_EXECUTE:
        new_process(timeline, moment->process);
        new_thread(timeline, moment);
        break;
    case LW_MOMENT_MAP:
        add_module(timeline, moment);
        break;
    case LW_MOMENT_LOSS:
        timeline->has_losses = true;
        break;
    default:
        advance(timeline, moment);
    }
}

static bool is_moment(const lw_log_record *record)
{
    const lw_log_moment *moment = record->payload;
    return record->type == LW_LOG_MOMENT && record->size >= sizeof *moment &&
           (moment->kind != LW_MOMENT_SAMPLE || record->size >= sizeof(lw_log_sample));
}

static int compare_moments(const void *left, const void *right)
{
    const lw_log_moment *a = *(const lw_log_moment *const *)left;
    const lw_log_moment *b = *(const lw_log_moment *const *)right;
    return a->time != b->time ? LW_COMPARE(a->time, b->time) : LW_COMPARE(a, b);
}

bool lw_timeline_read(lw_timeline *timeline, const lw_run_log *log)
{
    *timeline = (lw_timeline){log, .has_losses = log->warnings.count};
    LW_VECTOR(const lw_log_moment *) moments = {0};
    LW_EACH (record, log->records) {
        if (is_moment(record))
            LW_PUSH(moments, record->payload);
        else if (record->type == LW_LOG_PROBE && record->size >= sizeof(lw_log_probe))
            LW_PUSH(timeline->probes, record->payload);
        else if (record->type == LW_LOG_SAMPLING && record->size >= sizeof(lw_log_sampling))
            timeline->sampling = record->payload;
        else if (record->type == LW_LOG_MOMENT || record->type == LW_LOG_PROBE)
            timeline->has_losses = true;
    }
    if (!timeline->sampling)
        moments.count = 0;
    LW_SORT(moments, compare_moments);
    LW_EACH (moment, moments)
        replay(timeline, *moment);
    free((void *)moments.items);
    return timeline->sampling;
}

void lw_timeline_free(lw_timeline *timeline)
{
    LW_EACH (process, timeline->processes) {
        free((*process)->modules.records.items);
        free((void *)(*process)->threads.items);
        free((*process)->sightings.items);
    }
    free((void *)timeline->processes.items);
    free((void *)timeline->probes.items);
    lw_map_free(&timeline->process_ids);
    lw_map_free(&timeline->thread_ids);
    lw_code_shelf_free(&timeline->code);
    lw_arena_free(&timeline->arena);
}
