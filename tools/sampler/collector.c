/* A thread that moves the kernel's records to the log: timer samples with registers, context
 * switches, new threads and mappings. Nothing is loaded into the program, and all that can wait is
 * left to `report`. */
#include "sampler/sampler.h"

#include "host/host.h"
#include "sampler/events.h"
#include "sampler/probe.h"

#include <asm/perf_regs.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    FIRST_MILLISECONDS = 20, /* between steps: soon at first, to probe a short run too */
    LAST_MILLISECONDS = 100,

    /* Samples to take fast: from the start, from the first thread, and of each suspect line. */
    FIRST_SAMPLES = 32,
    THREAD_SAMPLES = 64,
    SUSPECT_SAMPLES = 400,
};

struct lw_collector {
    lw_sampling_events events;
    LW_VECTOR(struct pollfd) files; /* an eventfd that stops the thread, and then the rings */
    lw_journal journal;
    lw_prober prober;
    pthread_t thread;
    uint64_t samples, fast_until;
    bool has_threads;
};

static void want_fast(lw_collector *collector, uint64_t samples)
{
    if (collector->samples >= collector->fast_until)
        lw_sampling_hurry(&collector->events);
    collector->fast_until = LW_MAX(collector->fast_until, collector->samples + samples);
}

static lw_log_moment moment_at(const lw_stamp *when, lw_moment_kind kind, uint64_t detail)
{
    return (lw_log_moment){when->time, when->process, when->thread, kind, (uint32_t)detail};
}

static void add_moment(lw_collector *collector, const lw_stamp *when, lw_moment_kind kind,
                       uint64_t detail)
{
    lw_log_moment moment = moment_at(when, kind, detail);
    lw_journal_add(&collector->journal, LW_LOG_MOMENT, &moment, sizeof moment);
}

/* The instruction `syscall` leaves its return address in %rcx. */
static void add_departure(lw_collector *collector, const lw_told_sample *told)
{
    if (told->abi == PERF_SAMPLE_REGS_ABI_64 && told->registers[0] == told->registers[1])
        add_moment(collector, &told->when, LW_MOMENT_BLOCK, 0);
}

static void add_sample(lw_collector *collector, const lw_told_sample *told)
{
    static const uint8_t places[LW_SAMPLED_REGISTERS] = {0, 2,  3,  1,  7,  6,  4,  5,
                                                         9, 10, 11, 12, 13, 14, 15, 16};
    lw_log_sample sample = {.moment = moment_at(&told->when, LW_MOMENT_SAMPLE, told->period)};
    if (told->abi == PERF_SAMPLE_REGS_ABI_64) {
        sample.next = told->registers[PERF_REG_X86_IP];
        for (int i = 0; i < LW_SAMPLED_REGISTERS; i++)
            sample.registers[i] = told->registers[places[i]];
    }
    lw_journal_add(&collector->journal, LW_LOG_MOMENT, &sample, sizeof sample);
    LW_PUSH(collector->prober.samples, sample);
    collector->samples++;
}

static void add_mapping(lw_collector *collector, const lw_stamp *when, const void *body)
{
    const struct {
        uint32_t process, thread;
        uint64_t start, size, offset;
        char path[];
    } *told = body;
    size_t size;
    const lw_log_module *module = *told->path == '/' /* not "[vdso]" */
                                      ? lw_mapped_module(&collector->prober.code, told->path,
                                                         told->start, told->offset, &size)
                                      : NULL;
    if (!module)
        return;
    add_moment(collector, when, LW_MOMENT_MAP,
               lw_journal_add(&collector->journal, LW_LOG_MODULE, module, size));
    LW_PUSH(collector->prober.modules, module);
}

static void add_creation(lw_collector *collector, const void *body)
{
    const struct {
        uint32_t process, parent, thread, creator;
        uint64_t time;
    } *told = body;
    add_moment(collector, &(lw_stamp){told->process, told->thread, told->time}, LW_MOMENT_CREATE,
               told->parent);
    if (told->process == told->parent && !collector->has_threads) {
        collector->has_threads = true;
        want_fast(collector, THREAD_SAMPLES);
    }
}

static lw_moment_kind switch_kind(const struct perf_event_header *record)
{
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return LW_MOMENT_RESUME;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? LW_MOMENT_PREEMPT : LW_MOMENT_BLOCK;
}

static void take_record(const struct perf_event_header *record, void *collector)
{
    const lw_stamp *when = (const lw_stamp *)((const char *)record + record->size) - 1;
    bool is_in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    const lw_stamp *whose =
        record->type == PERF_RECORD_SAMPLE ? (const lw_stamp *)(record + 1) : when;
    /* The events are ours, so the fast timer samples us too. */
    if (whose->process == ((lw_collector *)collector)->journal.header.process)
        return;
    if (record->type == PERF_RECORD_SAMPLE)
        (is_in_kernel ? add_departure : add_sample)(collector, (const void *)(record + 1));
    else if (record->type == PERF_RECORD_SWITCH)
        add_moment(collector, when, switch_kind(record), 0);
    else if (record->type == PERF_RECORD_MMAP)
        add_mapping(collector, when, record + 1);
    else if (record->type == PERF_RECORD_FORK)
        add_creation(collector, record + 1);
    else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        add_moment(collector, when, LW_MOMENT_EXECUTE, 0);
    else if (record->type == PERF_RECORD_LOST)
        add_moment(collector, when, LW_MOMENT_LOSS, 0);
}

static void step(lw_collector *collector)
{
    if (lw_prober_step(&collector->prober, &collector->journal))
        want_fast(collector, SUSPECT_SAMPLES);
    /* Again and again, as each exec starts the fast timer. */
    if (collector->samples >= collector->fast_until)
        lw_sampling_relax(&collector->events);
    lw_journal_flush(&collector->journal);
}

/* A ring that is half full ends the wait early. */
static void *collect(void *context)
{
    lw_collector *collector = context;
    for (int wait = FIRST_MILLISECONDS;; wait = LW_MIN(wait * 3 / 2, LAST_MILLISECONDS)) {
        poll(collector->files.items, collector->files.count, wait);
        LW_EACH (ring, collector->events.rings)
            lw_ring_drain(ring, take_record, collector);
        if (collector->files.items[0].revents)
            return NULL;
        step(collector);
    }
}

static bool open_events(lw_collector *collector, lw_error *error)
{
    LW_PUSH(collector->files, {eventfd(0, EFD_CLOEXEC), .events = POLLIN});
    if (collector->files.items[0].fd < 0)
        return LW_FAIL(error, "cannot make an eventfd: %m");
    if (!lw_sampling_open(&collector->events, error))
        return false;
    LW_EACH (ring, collector->events.rings)
        LW_PUSH(collector->files, {ring->file, .events = POLLIN});
    return true;
}

static void free_collector(lw_collector *collector)
{
    lw_sampling_close(&collector->events);
    close(collector->files.items[0].fd);
    free(collector->files.items);
    free(collector);
}

lw_collector *lw_collector_start(const char *path, lw_error *error)
{
    lw_collector *collector = LW_NEW(lw_collector, 1);
    collector->fast_until = FIRST_SAMPLES;
    if (open_events(collector, error) && lw_journal_open(&collector->journal, path, error)) {
        lw_log_sampling sampling = {collector->events.switches.count ==
                                    collector->events.rings.count};
        lw_journal_add(&collector->journal, LW_LOG_SAMPLING, &sampling, sizeof sampling);
        lw_journal_flush(&collector->journal);
        if (lw_start_thread(&collector->thread, collect, collector, error))
            return collector;
        lw_journal_close(&collector->journal);
        unlink(path);
    }
    free_collector(collector);
    return NULL;
}

void lw_collector_stop(lw_collector *collector)
{
    eventfd_write(collector->files.items[0].fd, 1);
    pthread_join(collector->thread, NULL);
    lw_prober_finish(&collector->prober, &collector->journal);
    lw_journal_close(&collector->journal);
    free_collector(collector);
}
