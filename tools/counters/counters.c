/* Counts events in the programs that we start. A counter is opened on our own thread, switched off
 * until an exec, and inherited: so it never counts us, and needs no help from whoever spawns. */
#include "counters/counters.h"

#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

int lw_event_open(const char *event, struct perf_event_attr *attributes, int cpu, lw_error *error)
{
    attributes->size = sizeof *attributes;
    attributes->disabled = attributes->enable_on_exec = attributes->inherit = 1;
    int file = (int)syscall(SYS_perf_event_open, attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (file >= 0)
        return file;
    if (errno == EACCES || errno == EPERM)
        lw_error_set(error,
                     "cannot count %s: %m. It takes `sysctl kernel.perf_event_paranoid=%d` or "
                     "less, and a container must allow perf_event_open",
                     event, attributes->exclude_kernel ? 2 : 1);
    else if (errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV)
        lw_error_set(error,
                     "this machine has no counter for %s; most virtual machines have none at all. "
                     "`linewise cc --mode=cache` simulates them",
                     event);
    else
        lw_error_set(error, "cannot count %s: %m", event);
    return -1;
}

bool lw_counters_add(lw_counters *counters, const char *event, lw_error *error)
{
    lw_profile *profile = counters->profile;
    if (lw_event_index(&profile->events, event) < profile->events.count)
        return true;
    struct perf_event_attr attributes = {.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING};
    lw_counter counter = {0};
    if (!lw_event_encode(event, &attributes, &counter.scale, error) ||
        (counter.file = lw_event_open(event, &attributes, -1, error)) < 0)
        return false;
    if (!profile->source)
        profile->source = lw_host_processor(&profile->arena);
    lw_event_add(&profile->events, event, &profile->arena);
    LW_PUSH(counters->open, counter);
    return true;
}

double lw_counter_estimate(lw_counter_reading before, lw_counter_reading after)
{
    double enabled = (double)(after.enabled - before.enabled);
    double running = (double)(after.running - before.running);
    double count = (double)(after.count - before.count);
    return running >= enabled ? count : running > 0 ? count * (enabled / running) : NAN;
}

lw_counted_span lw_counters_read(lw_counters *counters)
{
    lw_counted_span span = lw_profile_span(counters->profile, NAN);
    for (size_t event = 0; event < counters->open.count; event++) {
        lw_counter *counter = &counters->open.items[event];
        lw_counter_reading now;
        if (read(counter->file, &now, sizeof now) != sizeof now)
            continue;
        span.counts[event] = counter->scale * lw_counter_estimate(counter->last, now);
        counter->last = now;
    }
    return span;
}

void lw_counters_close(lw_counters *counters)
{
    LW_EACH (counter, counters->open)
        close(counter->file);
    free(counters->open.items);
    *counters = (lw_counters){0};
}
