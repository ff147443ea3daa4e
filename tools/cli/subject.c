/* Opens a subject: loads its distillate, or explores it while the user watches. */
#include "subject.h"

#include "host/host.h"
#include "support/search.h"

#include <inttypes.h>
#include <unistd.h>

static atomic_bool interrupted;

static void interrupt(int signal)
{
    (void)signal;
    interrupted = true;
}

typedef struct {
    double next; /* the time of the next update */
    bool is_shown;
} progress_line;

static void show_progress(void *context, uint64_t paths)
{
    const double interval = 0.1;
    progress_line *line = context;
    if (lw_now() < line->next)
        return;
    fprintf(stderr, "\r%" PRIu64 " paths so far; Ctrl-C stops and keeps them", paths);
    *line = (progress_line){lw_now() + interval, true};
}

static lw_distillate *explore_with(const lw_subject *subject, const lw_explore_options *settings,
                                   size_t *contradiction)
{
    if (subject->is_recorded)
        return lw_recording_follow(&subject->recording, settings);
    if (subject->is_snapshot)
        return lw_explore_from(subject->program, settings, lw_snapshot_state(subject->snapshot),
                               &subject->freed_data, contradiction);
    return lw_explore(subject->program, settings, contradiction);
}

const atomic_bool *lw_subject_catch_interrupt(struct sigaction *old)
{
    struct sigaction handler = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &handler, old);
    return &interrupted;
}

static lw_distillate *explore(const lw_subject *subject, size_t *contradiction)
{
    const double patience = 0.5;
    progress_line line = {lw_now() + patience, false};
    lw_explore_options settings = subject->explore;
    settings.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    settings.context = &line;

    struct sigaction old;
    settings.interrupted = lw_subject_catch_interrupt(&old);
    lw_distillate *distillate = explore_with(subject, &settings, contradiction);
    sigaction(SIGINT, &old, NULL);
    if (line.is_shown)
        fputs("\r\033[K", stderr);
    return distillate;
}

static bool read_guidance(lw_subject *subject, lw_error *error)
{
    subject->guide = lw_guide_new(subject->program);
    LW_EACH (path, subject->guides)
        if (!lw_guide_read(subject->guide, *path, error))
            return false;
    LW_EACH (text, subject->assumptions)
        if (!lw_guide_assume(subject->guide, *text, error))
            return false;
    subject->explore.guidance = lw_guide_finish(subject->guide);
    return true;
}

/* Whether the assumptions from `first` to `last` cannot all hold. */
static bool clash(const lw_subject *subject, size_t first, size_t last)
{
    const lw_guidance some = {
        .assumptions = {.items = subject->explore.guidance->assumptions.items + first,
                        .count = last - first + 1}};
    lw_explore_options settings = subject->explore;
    settings.guidance = &some;
    settings.budgets.steps = 0;
    size_t culprit = 0;
    lw_distillate *nothing = lw_explore(subject->program, &settings, &culprit);
    bool clashes = !nothing;
    lw_distillate_free(nothing);
    return clashes;
}

/* Names the nearest assumption that is needed to rule the culprit out. */
static void explain_contradiction(const lw_subject *subject, size_t culprit, lw_error *error)
{
    size_t after;
    LW_PARTITION(after, culprit + 1, clash(subject, after, culprit));
    lw_quote quote = lw_guide_quote(subject->guide, culprit);
    bool is_alone = after == 0 || after > culprit;
    if (is_alone && quote.alias)
        lw_error_set(error, "%s can never hold together with %s", quote.text, quote.alias);
    else if (is_alone)
        lw_error_set(error, "%s can never hold", quote.text);
    else
        lw_error_set(error, "%s can never hold together with the assumptions before it, from %s on",
                     quote.text, lw_guide_quote(subject->guide, after - 1).text);
}

static bool distil(lw_subject *subject, lw_error *error)
{
    subject->load.inputs = subject->inputs.items;
    subject->load.input_count = subject->inputs.count;
    subject->program = lw_program_load_next(subject->program, &subject->load, error);
    if (!subject->program || !read_guidance(subject, error))
        return false;
    size_t culprit = 0;
    subject->distillate = explore(subject, &culprit);
    if (!subject->distillate)
        explain_contradiction(subject, culprit, error);
    return subject->distillate;
}

static bool read_freed(lw_subject *subject, lw_error *error)
{
    LW_EACH (text, subject->freed) {
        lw_error cause;
        lw_datum datum;
        if (!lw_guide_datum(subject->guide, *text, &datum, &cause))
            return LW_FAIL(error, "--free: %s", cause.message);
        if (!lw_snapshot_holds(subject->snapshot, &datum))
            return LW_FAIL(error, "--free '%s': the process has no such memory at this call",
                           *text);
        LW_PUSH(subject->freed_data, datum);
    }
    return true;
}

static bool explore_snapshot(lw_subject *subject, lw_error *error)
{
    if (!read_guidance(subject, error) || !read_freed(subject, error))
        return false;
    size_t untrue = 0;
    subject->distillate = explore(subject, &untrue);
    return subject->distillate || LW_FAIL(error, "%s does not hold at this call",
                                          lw_guide_quote(subject->guide, untrue).text);
}

static bool take_snapshot(lw_subject *subject, lw_error *error)
{
    LW_PUSH(subject->inputs, NULL);
    subject->inputs.count--;
    lw_wanted_call call = {(char *const *)subject->inputs.items, subject->load.function,
                           LW_MAX(subject->call, 1), subject->explore.budgets.seconds};
    subject->snapshot = lw_snapshot_take(&call, &subject->program, error);
    bool is_done = subject->snapshot && explore_snapshot(subject, error);
    lw_snapshot_free(subject->snapshot);
    subject->snapshot = NULL;
    subject->freed_data.count = 0;
    return is_done;
}

bool lw_subject_read_logs(lw_subject *subject, lw_error *error)
{
    if (subject->log.path)
        return true;
    LW_VECTOR(const char *) logs = {0};
    size_t others = 0;
    LW_EACH (input, subject->inputs) {
        if (lw_is_run_log(*input))
            LW_PUSH(logs, *input);
        else
            subject->inputs.items[others++] = *input;
    }
    subject->inputs.count = others;
    bool is_read = lw_run_log_join(&subject->log, logs.items, logs.count, error);
    LW_EACH (warning, subject->log.warnings)
        lw_cli_say("", *warning);
    free((void *)logs.items);
    return is_read;
}

static bool follow_recording(lw_subject *subject, lw_error *error)
{
    if (!lw_subject_read_logs(subject, error) ||
        !lw_recording_open(&subject->recording, &subject->log, subject->load.function,
                           subject->inputs.items, subject->inputs.count, error))
        return false;
    subject->program = subject->recording.program;
    subject->distillate = explore(subject, NULL);
    return true;
}

bool lw_subject_was_interrupted(void)
{
    return interrupted;
}

bool lw_subject_open(lw_subject *subject, lw_error *error)
{
    if (subject->is_recorded)
        return follow_recording(subject, error);
    if (subject->is_snapshot)
        return take_snapshot(subject, error);
    if (subject->load.function)
        return distil(subject, error);
    subject->distillate = lw_distillate_load(subject->inputs.items[0], error);
    return subject->distillate;
}

void lw_subject_reset(lw_subject *subject)
{
    lw_distillate_free(subject->distillate);
    lw_guide_free(subject->guide);
    if (subject->is_recorded || subject->is_snapshot) {
        lw_program_free(subject->program);
        subject->program = NULL;
    }
    lw_recording_free(&subject->recording);
    subject->distillate = NULL;
    subject->guide = NULL;
}

void lw_subject_close(lw_subject *subject)
{
    lw_subject_reset(subject);
    lw_program_free(subject->program);
    lw_run_log_free(&subject->log);
    free((void *)subject->guides.items);
    free((void *)subject->load.known.items);
    free((void *)subject->freed.items);
    free(subject->freed_data.items);
    free((void *)subject->functions.items);
    free((void *)subject->inputs.items);
    free((void *)subject->assumptions.items);
    lw_arena_free(&subject->arena);
}
