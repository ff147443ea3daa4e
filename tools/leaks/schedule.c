/* `pending` is a stack. Each function here works on the paths from `base` up, and moves those that
 * it is done with to the bottom of that part. */
#include "leaks/schedule.h"

/* A loop, or with no loop all of a function. */
typedef struct span {
    const lw_global *function;
    const leak_loop *loop;
} span;

static void run_call(leak_schedule *schedule, size_t start);
static void run_loop(leak_schedule *schedule, span span, size_t base);

void leak_go(leak_schedule *schedule, leak_runner *runner, lw_location location)
{
    runner->code = leak_code_at(schedule->codes, location);
    LW_PUSH(schedule->pending, runner);
}

static void drop_from(leak_schedule *schedule, size_t base)
{
    while (schedule->pending.count > base)
        schedule->methods->drop(schedule, LW_POP(schedule->pending));
}

static bool is_running(const leak_runner *runner, span span)
{
    (void)span;
    return !runner->has_returned;
}

static bool is_in(const leak_runner *runner, span span)
{
    const leak_code *code = runner->code;
    return !runner->has_returned && code->function == span.function &&
           (!span.loop || (span.loop->first <= code->rank && code->rank <= span.loop->last));
}

static bool is_past_head(const leak_runner *runner, span span)
{
    return is_in(runner, span) && (!span.loop || runner->code->location != span.loop->head);
}

static void swap(leak_schedule *schedule, size_t a, size_t b)
{
    leak_runner **runners = schedule->pending.items, *first = runners[a];
    runners[a] = runners[b];
    runners[b] = first;
}

/* Moves `*base` up past the paths that do not `stay`. False if no path is left above it. */
static inline bool keep_only(leak_schedule *schedule, size_t *base,
                             bool (*stay)(const leak_runner *, span), span span)
{
    if (schedule->is_stopped)
        drop_from(schedule, *base);
    for (size_t i = *base; i < schedule->pending.count; i++)
        if (!stay(schedule->pending.items[i], span))
            swap(schedule, i, (*base)++);
    return *base < schedule->pending.count;
}

/* Takes out the paths that are at `code`, as one. */
static leak_runner *take(leak_schedule *schedule, size_t base, const leak_code *code)
{
    size_t first = schedule->pending.count;
    uint64_t publishing = UINT64_MAX;
    for (size_t i = first; i-- > base;) {
        if (schedule->pending.items[i]->code == code) {
            publishing &= schedule->pending.items[i]->publishing;
            swap(schedule, i, --first);
        }
    }
    size_t count = schedule->pending.count - first;
    leak_runner **runners = schedule->pending.items + first;
    leak_runner *runner = count == 1 ? *runners : schedule->methods->join(schedule, runners, count);
    runner->publishing = publishing;
    schedule->pending.count = first;
    return runner;
}

static void advance(leak_schedule *schedule, leak_runner *runner)
{
    const leak_code *code = runner->code;
    size_t base = schedule->pending.count;
    if (code->public_result) {
        runner->publishing |= UINT64_C(1) << (schedule->depth - 1);
        schedule->result_sizes[schedule->depth - 1] = code->public_result;
    }
    schedule->methods->step(schedule, runner);
    if (code->ending == LEAK_CALLS)
        run_call(schedule, base);
    for (size_t i = base; code->ending == LEAK_RETURNS && i < schedule->pending.count; i++)
        schedule->pending.items[i]->has_returned = true;
}

static const leak_code *hindmost(const leak_schedule *schedule, size_t base)
{
    const leak_code *least = schedule->pending.items[base]->code;
    for (size_t i = base + 1; i < schedule->pending.count; i++) {
        const leak_code *code = schedule->pending.items[i]->code;
        if (code->rank != least->rank ? code->rank < least->rank : code->location < least->location)
            least = code;
    }
    return least;
}

/* Runs the paths in the span until each has left it, or is back at its head. */
static void run_span(leak_schedule *schedule, span outer, size_t base)
{
    while (keep_only(schedule, &base, is_past_head, outer)) {
        const leak_code *code = hindmost(schedule, base);
        const leak_loop *inner = code->loop;
        while (inner != outer.loop && inner->parent != outer.loop)
            inner = inner->parent;
        if (inner == outer.loop)
            advance(schedule, take(schedule, base, code));
        else
            run_loop(schedule, (span){outer.function, inner}, base);
    }
}

static void run_loop(leak_schedule *schedule, span span, size_t base)
{
    const leak_methods *methods = schedule->methods;
    leak_trips trips = {0};
    size_t trial = SIZE_MAX; /* where the paths that left during the latest trial start */
    for (;;) {
        run_span(schedule, span, base);
        if (!keep_only(schedule, &base, is_in, span))
            break;
        leak_runner *runner = take(schedule, base, schedule->pending.items[base]->code);
        leak_lap lap = methods->lap ? methods->lap(schedule, &trips, &runner) : LEAK_LAP_NEXT;
        if (lap == LEAK_LAP_FINISH) {
            methods->drop(schedule, runner);
            break;
        }
        if (lap == LEAK_LAP_TRIAL) {
            base = trial = LW_MIN(trial, base);
            drop_from(schedule, trial);
        }
        advance(schedule, runner);
    }
    if (trial != SIZE_MAX)
        methods->leave(schedule, &trips, schedule->pending.items + trial, base - trial);
}

/* A jump to another function, such as a tail call, stays in the call. */
static void run_call(leak_schedule *schedule, size_t start)
{
    if (start == schedule->pending.count)
        return;
    unsigned depth = schedule->depth++;
    for (size_t base = start; keep_only(schedule, &base, is_running, (span){0});)
        run_span(schedule, (span){schedule->pending.items[base]->code->function, NULL}, base);
    schedule->depth = depth;

    for (size_t i = start; i < schedule->pending.count; i++) {
        leak_runner *runner = schedule->pending.items[i];
        if (runner->publishing >> depth & 1)
            schedule->methods->publish(schedule, runner, schedule->result_sizes[depth]);
        runner->publishing &= ~(UINT64_C(1) << depth);
        runner->has_returned = false;
    }
}

void leak_schedule_run(leak_schedule *schedule)
{
    while (schedule->pending.count)
        run_call(schedule, 0);
    free((void *)schedule->pending.items);
    memset(&schedule->pending, 0, sizeof schedule->pending);
}
