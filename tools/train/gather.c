/* Makes the planned runs one after another, and measures each. */
#include "train/gather.h"

#include "counters/counters.h"
#include "host/host.h"
#include "log/export.h"
#include "misses/misses.h"
#include "support/hash.h"
#include "train/plan.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct session {
    lw_dataset *dataset;
    const lw_gathering *how;
    lw_build_kind kind;
    bool (*measure)(const struct session *work, const lw_planned_run *run, lw_profile *profile,
                    lw_error *error);
    const char *folder;
    lw_event_names events; /* to count live */
} session;

static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM};

static bool is_interrupted(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < LW_COUNT(interruptions); i++)
        if (sigismember(&pending, interruptions[i]))
            return true;
    return false;
}

static bool make_run(const session *work, const lw_planned_run *run, lw_error *error)
{
    lw_profile profile = {0};
    lw_error cause;
    bool is_made =
        work->measure(work, run, &profile, &cause)
            ? lw_dataset_add(work->dataset, &profile, run->label, run->program, run->name, error)
            : LW_FAIL(error, "in the run %s: %s", run->name, cause.message);
    lw_profile_free(&profile);
    return is_made;
}

static bool make_runs(const session *work, lw_error *error)
{
    lw_plan plan = {0};
    bool is_made = lw_plan_make(&plan, work->folder, work->kind, work->how->every, error);
    for (size_t i = 0; is_made && i < plan.runs.count; i++) {
        if (work->how->progress)
            work->how->progress(i, plan.runs.count);
        is_made = is_interrupted() ? LW_FAIL(error, "interrupted")
                                   : make_run(work, &plan.runs.items[i], error);
    }
    lw_plan_free(&plan);
    return is_made;
}

/* A signal that would end us waits until the scratch folder is gone. */
static bool gather(session *work, lw_error *error)
{
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < LW_COUNT(interruptions); i++)
        if (signal(interruptions[i], SIG_DFL) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
        else
            sigaddset(&signals, interruptions[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    char *folder = lw_scratch_folder_new(error);
    work->folder = folder;
    bool is_made = folder && make_runs(work, error);
    lw_scratch_folder_free(folder);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_made;
}

static bool read_events(const char *path, lw_profile *profile, lw_error *error)
{
    lw_run_log log;
    lw_watched_run run = {0};
    lw_miss_profile misses = {0};
    bool is_read = lw_run_log_read(&log, path, error) &&
                   ((lw_watched_open(&run, &log) && !log.warnings.count) ||
                    LW_FAIL(error, "its log is incomplete; is the disk full?"));
    if (is_read) {
        lw_misses_add(&misses, &run);
        lw_misses_list_events(&misses, profile);
    }
    lw_misses_free(&misses);
    lw_watched_close(&run);
    lw_run_log_free(&log);
    return is_read;
}

/* A tree that has met only one machine's caches would lean on their sizes. */
static bool simulate_run(const session *work, const lw_planned_run *run, lw_profile *profile,
                         lw_error *error)
{
    static const char *const caches[] = {
        "L1d=16K:4,L2=128K:8,LL=1M:16,line=64",
        "L1d=32K:8,L2=256K:8,LL=8M:16,line=64",
        "L1d=32K:8,LL=2M:16,line=64",
        "L1d=48K:12,L2=2M:16,LL=32M:16,line=64",
        "L1d=128K:8,L2=4M:16,LL=64M:16,line=128",
    };
    setenv(LW_CACHE_VARIABLE,
           caches[lw_hash_bytes(run->name, strlen(run->name)) % LW_COUNT(caches)], 1);
    const char *log = lw_arena_format(&profile->arena, "%s/log", work->folder);
    lw_log_export_path(log);
    bool is_made = lw_run_command(run->command, NULL, error) && read_events(log, profile, error);
    unlink(log);
    return is_made;
}

bool lw_gather_simulated(lw_dataset *dataset, const lw_gathering *how, lw_error *error)
{
    session work = {
        .dataset = dataset, .how = how, .kind = LW_BUILD_SIMULATED, .measure = simulate_run};
    return gather(&work, error);
}

static bool count_run(const session *work, const lw_planned_run *run, lw_profile *profile,
                      lw_error *error)
{
    lw_counters counters = {.profile = profile};
    bool is_counted = true;
    LW_EACH (event, work->events)
        is_counted = is_counted && lw_counters_add(&counters, *event, error);
    is_counted = is_counted && lw_run_command(run->command, NULL, error);
    profile->whole = lw_counters_read(&counters);
    lw_counters_close(&counters);
    return is_counted;
}

static bool add_if_countable(lw_event_names *events, const char *event, lw_error *error)
{
    lw_profile profile = {0};
    lw_counters counters = {.profile = &profile};
    bool is_countable = lw_counters_add(&counters, event, error);
    if (is_countable)
        LW_PUSH(*events, event);
    lw_counters_close(&counters);
    lw_profile_free(&profile);
    return is_countable;
}

/* An event that the user has named must exist. */
static bool choose_events(session *work, lw_error *error)
{
    if (!work->dataset->unit)
        work->dataset->unit = "instructions:u";
    if (!add_if_countable(&work->events, work->dataset->unit, error))
        return false;
    LW_EACH (event, work->how->events)
        if (!add_if_countable(&work->events, *event, error))
            return false;
    lw_event_names candidates = {0};
    if (!work->how->events.count)
        lw_candidate_events(&candidates);
    LW_EACH (event, candidates)
        add_if_countable(&work->events, *event, error);
    free((void *)candidates.items);
    return work->events.count > 1;
}

static bool has_two_cpus(lw_error *error)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1 ||
           LW_FAIL(error, "training on counters takes two CPUs: on one, there is no false sharing");
}

bool lw_gather_counted(lw_dataset *dataset, const lw_gathering *how, lw_error *error)
{
    session work = {.dataset = dataset, .how = how, .kind = LW_BUILD_PLAIN, .measure = count_run};
    bool is_made = choose_events(&work, error) && has_two_cpus(error) && gather(&work, error);
    free((void *)work.events.items);
    return is_made;
}

static void write_runs(FILE *file, const void *context)
{
    const lw_plan *plan = context;
    LW_EACH (run, plan->runs) {
        fprintf(file, "%s/%s.csv ./%s", lw_class_names[run->label], run->name,
                basename(run->command[0]));
        for (const char *const *word = run->command + 1; *word; word++)
            fprintf(file, " %s", *word);
        fputc('\n', file);
    }
}

static bool make_folder(const char *path, lw_error *error)
{
    return mkdir(path, 0777) == 0 || (errno == EEXIST && lw_is_folder(path)) ||
           LW_FAIL(error, "cannot make %s: %m", path);
}

bool lw_prepare_for_perf(const char *folder, const lw_gathering *how, lw_error *error)
{
    lw_plan plan = {0};
    bool is_made = make_folder(folder, error);
    for (lw_class label = 0; is_made && label < LW_CLASSES; label++)
        is_made = make_folder(lw_arena_format(&plan.arena, "%s/%s", folder, lw_class_names[label]),
                              error);
    is_made =
        is_made && lw_plan_make(&plan, folder, LW_BUILD_PLAIN, how->every, error) &&
        lw_write_whole(lw_arena_format(&plan.arena, "%s/runs", folder), write_runs, &plan, error);
    lw_plan_free(&plan);
    return is_made;
}
