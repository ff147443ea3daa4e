/* A thread that moves the kernel's records to the log: timer samples with registers, context
 * switches, new threads and mappings. Nothing is loaded into the program, and all that can wait is
 * left to `report`. */
#include "sampler/sampler.h"

#include "counters/counters.h"
#include "counters/ring.h"
#include "host/host.h"
#include "sampler/probe.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum {
    PERIOD_NANOSECONDS = 1009000, /* out of step with the scheduler's tick */
    RING_PAGES = 64,
    FIRST_MILLISECONDS = 20, /* between steps: soon at first, to probe a short run too */
    LAST_MILLISECONDS = 250,
};

/* The kernel gives them in this order: ax, bx, cx, dx, si, di, bp, sp, ip, r8 to r15. */
#define WANTED_REGISTERS (((1U << (PERF_REG_X86_IP + 1)) - 1) | 0xffU << PERF_REG_X86_R8)

struct lw_collector {
    LW_VECTOR(lw_ring) rings;       /* one for each CPU, as an inherited event needs */
    LW_VECTOR(struct pollfd) files; /* an eventfd that stops the thread, and then the rings */
    LW_VECTOR(int) departures;      /* events that write to the same rings */
    lw_journal journal;
    lw_prober prober;
    pthread_t thread;
};

/* A sample starts with this, and every other record ends with it. */
typedef struct stamp {
    uint32_t process, thread;
    uint64_t time;
} stamp;

static lw_log_moment moment_at(const stamp *when, lw_moment_kind kind, uint64_t detail)
{
    return (lw_log_moment){when->time, when->process, when->thread, kind, (uint32_t)detail};
}

static void add_moment(lw_collector *collector, const stamp *when, lw_moment_kind kind,
                       uint64_t detail)
{
    lw_log_moment moment = moment_at(when, kind, detail);
    lw_journal_add(&collector->journal, LW_LOG_MOMENT, &moment, sizeof moment);
}

typedef struct told_sample {
    stamp when;
    uint64_t abi, registers[];
} told_sample;

/* The instruction `syscall` leaves its return address in %rcx. */
static void add_departure(lw_collector *collector, const told_sample *told)
{
    if (told->abi == PERF_SAMPLE_REGS_ABI_64 && told->registers[0] == told->registers[1])
        add_moment(collector, &told->when, LW_MOMENT_BLOCK, 0);
}

static void add_sample(lw_collector *collector, const told_sample *told)
{
    static const uint8_t places[LW_SAMPLED_REGISTERS] = {0, 2,  3,  1,  7,  6,  4,  5,
                                                         9, 10, 11, 12, 13, 14, 15, 16};
    lw_log_sample sample = {.moment = moment_at(&told->when, LW_MOMENT_SAMPLE, 0)};
    if (told->abi == PERF_SAMPLE_REGS_ABI_64) {
        sample.next = told->registers[PERF_REG_X86_IP];
        for (int i = 0; i < LW_SAMPLED_REGISTERS; i++)
            sample.registers[i] = told->registers[places[i]];
    }
    lw_journal_add(&collector->journal, LW_LOG_MOMENT, &sample, sizeof sample);
    LW_PUSH(collector->prober.samples, sample);
}

static void add_mapping(lw_collector *collector, const stamp *when, const void *body)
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
    add_moment(collector, &(stamp){told->process, told->thread, told->time}, LW_MOMENT_CREATE,
               told->parent);
}

static lw_moment_kind switch_kind(const struct perf_event_header *record)
{
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return LW_MOMENT_RESUME;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? LW_MOMENT_PREEMPT : LW_MOMENT_BLOCK;
}

static void take_record(const struct perf_event_header *record, void *collector)
{
    const stamp *when = (const stamp *)((const char *)record + record->size) - 1;
    bool is_in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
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

/* A ring that is half full ends the wait early. */
static void *collect(void *context)
{
    lw_collector *collector = context;
    for (int wait = FIRST_MILLISECONDS;; wait = LW_MIN(2 * wait, LAST_MILLISECONDS)) {
        poll(collector->files.items, collector->files.count, wait);
        LW_EACH (ring, collector->rings)
            lw_ring_drain(ring, take_record, collector);
        if (collector->files.items[0].revents)
            return NULL;
        lw_prober_step(&collector->prober, &collector->journal);
        lw_journal_flush(&collector->journal);
    }
}

static struct perf_event_attr software_event(uint64_t which, uint64_t period, uint64_t registers)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = which,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER,
        .sample_regs_user = registers,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

/* Only the registers at a context switch tell a yield from a preemption. That is an event in the
 * kernel, which not every user may sample. */
static void open_departures(lw_collector *collector, int cpu, int ring)
{
    struct perf_event_attr attributes = software_event(
        PERF_COUNT_SW_CONTEXT_SWITCHES, 1, 1U << PERF_REG_X86_CX | 1U << PERF_REG_X86_IP);
    lw_error ignored;
    int file = lw_event_open("context-switches", &attributes, cpu, &ignored);
    if (file >= 0 && ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, ring) == 0)
        LW_PUSH(collector->departures, file);
    else if (file >= 0)
        close(file);
}

static bool open_ring(lw_collector *collector, int cpu, lw_error *error)
{
    struct perf_event_attr attributes =
        software_event(PERF_COUNT_SW_CPU_CLOCK, PERIOD_NANOSECONDS, WANTED_REGISTERS);
    attributes.exclude_kernel = 1;
    attributes.mmap = attributes.comm = attributes.task = attributes.context_switch = 1;
    int file = lw_event_open("cpu-clock", &attributes, cpu, error);
    if (file < 0)
        return errno == ENODEV; /* the CPU is offline */
    lw_ring ring;
    if (!lw_ring_open(&ring, file, RING_PAGES, error))
        return false;
    LW_PUSH(collector->rings, ring);
    LW_PUSH(collector->files, {file, .events = POLLIN});
    open_departures(collector, cpu, file);
    return true;
}

static bool open_rings(lw_collector *collector, lw_error *error)
{
    LW_PUSH(collector->files, {eventfd(0, EFD_CLOEXEC), .events = POLLIN});
    if (collector->files.items[0].fd < 0)
        return LW_FAIL(error, "cannot make an eventfd: %m");
    for (int cpu = 0, cpus = get_nprocs_conf(); cpu < cpus; cpu++)
        if (!open_ring(collector, cpu, error))
            return false;
    return collector->rings.count;
}

static void free_collector(lw_collector *collector)
{
    LW_EACH (ring, collector->rings)
        lw_ring_close(ring);
    LW_EACH (file, collector->departures)
        close(*file);
    close(collector->files.items[0].fd);
    free(collector->departures.items);
    free(collector->rings.items);
    free(collector->files.items);
    free(collector);
}

lw_collector *lw_collector_start(const char *path, lw_error *error)
{
    lw_collector *collector = LW_NEW(lw_collector, 1);
    if (open_rings(collector, error) && lw_journal_open(&collector->journal, path, error)) {
        lw_log_sampling sampling = {PERIOD_NANOSECONDS,
                                    collector->departures.count == collector->rings.count};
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
