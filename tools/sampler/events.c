/* Opens the events on each CPU, and joins them in one ring there. */
#include "sampler/events.h"

#include "counters/counters.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum {
    RING_PAGES = 64
};

static struct perf_event_attr software_event(uint64_t which, uint64_t period, uint64_t registers)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = which,
        .sample_period = period,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER,
        .sample_regs_user = registers,
        .exclude_kernel = which == PERF_COUNT_SW_CPU_CLOCK,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

static struct perf_event_attr timer(uint64_t period)
{
    return software_event(PERF_COUNT_SW_CPU_CLOCK, period,
                          ((1U << (PERF_REG_X86_IP + 1)) - 1) | 0xffU << PERF_REG_X86_R8);
}

/* Sampling can do without such an event. */
static void add_to_ring(lw_event_files *files, struct perf_event_attr attributes, int cpu, int ring)
{
    lw_error ignored;
    int file = lw_event_open("", &attributes, cpu, &ignored);
    if (file >= 0 && ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, ring) == 0)
        LW_PUSH(*files, file);
    else if (file >= 0)
        close(file);
}

static bool open_cpu(lw_sampling_events *events, int cpu, lw_error *error)
{
    struct perf_event_attr slow = timer(LW_SLOW_NANOSECONDS);
    slow.mmap = slow.comm = slow.task = slow.context_switch = 1;
    int file = lw_event_open("cpu-clock", &slow, cpu, error);
    if (file < 0)
        return errno == ENODEV; /* the CPU is offline */
    lw_ring ring;
    if (!lw_ring_open(&ring, file, RING_PAGES, error))
        return false;
    LW_PUSH(events->rings, ring);
    add_to_ring(&events->slower_timers, timer(LW_SLOWER_NANOSECONDS), cpu, file);
    add_to_ring(&events->fast_timers, timer(LW_FAST_NANOSECONDS), cpu, file);
    /* Only the registers at a context switch tell a yield from a preemption. That is an event in
     * the kernel, which not every user may sample. */
    add_to_ring(&events->switches,
                software_event(PERF_COUNT_SW_CONTEXT_SWITCHES, 1,
                               1U << PERF_REG_X86_CX | 1U << PERF_REG_X86_IP),
                cpu, file);
    return true;
}

bool lw_sampling_open(lw_sampling_events *events, lw_error *error)
{
    *events = (lw_sampling_events){0};
    for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; cpu++)
        if (!open_cpu(events, cpu, error))
            return false;
    return events->rings.count;
}

static void close_all(lw_event_files *files)
{
    LW_EACH (file, *files)
        close(*file);
    free(files->items);
}

void lw_sampling_close(lw_sampling_events *events)
{
    close_all(&events->fast_timers);
    close_all(&events->slower_timers);
    close_all(&events->switches);
    LW_EACH (ring, events->rings)
        lw_ring_close(ring);
    free(events->rings.items);
}

/* The kernel passes it on to every thread that has inherited the event. */
static void tell_fast_timers(const lw_sampling_events *events, unsigned long request)
{
    LW_EACH (file, events->fast_timers)
        ioctl(*file, request, 0);
}

void lw_sampling_hurry(const lw_sampling_events *events)
{
    tell_fast_timers(events, PERF_EVENT_IOC_ENABLE);
}

void lw_sampling_relax(const lw_sampling_events *events)
{
    tell_fast_timers(events, PERF_EVENT_IOC_DISABLE);
}
