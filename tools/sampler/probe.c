/* When samples show two threads at different bytes of a line, each gets a watchpoint on its own
 * byte and one on the other's. The processor then counts what samples can miss: a thread that uses
 * its neighbour's bytes as well. A hit costs microseconds, so the kernel switches a watchpoint off
 * after a few, and only a few lines are tried. */
#include "sampler/probe.h"

#include "runtime/watch/abi.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_LINES = 16,
    MOST_STEPS = 4, /* that a thread is given to reach its watchpoint */
    HOT_SAMPLES = 2,
    HOT_SHARE = 16, /* decoding is dear, so it is only for an instruction with this part of them */
};

int lw_watchpoint_open(uint32_t thread, uint64_t address, int leader)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof attributes,
                                         .bp_type = HW_BREAKPOINT_RW,
                                         .bp_addr = address,
                                         .bp_len = HW_BREAKPOINT_LEN_1,
                                         .sample_period = 1,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &attributes, thread, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* The second of a thread's two is in the group of the first, and so stops with it. */
static void set_probe(lw_prober *prober, const lw_log_moment *in, uint64_t own, uint64_t other)
{
    int first = lw_watchpoint_open(in->thread, own, -1);
    int second = first < 0 ? -1 : lw_watchpoint_open(in->thread, other, first);
    if (second >= 0) {
        ioctl(second, PERF_EVENT_IOC_REFRESH, LW_PROBE_HITS);
        ioctl(first, PERF_EVENT_IOC_REFRESH, LW_PROBE_HITS);
        LW_PUSH(prober->probes,
                {{in->process, in->thread, .addresses = {own, other}}, {first, second}});
    } else if (first >= 0) {
        close(first);
    }
}

/* Whether all have had their hits. */
static bool read_probes(lw_prober *prober)
{
    bool are_done = true;
    LW_EACH (probe, prober->probes) {
        uint64_t *hits = probe->record.hits;
        for (int i = 0; i < 2; i++)
            if (read(probe->watchpoints[i], &hits[i], sizeof *hits) != sizeof *hits)
                hits[i] = 0;
        are_done &= hits[0] >= LW_PROBE_HITS;
    }
    return are_done;
}

static void end_probes(lw_prober *prober, lw_journal *journal)
{
    LW_EACH (probe, prober->probes) {
        lw_journal_add(journal, LW_LOG_PROBE, &probe->record, sizeof probe->record);
        close(probe->watchpoints[1]);
        close(probe->watchpoints[0]);
    }
    prober->probes.count = prober->age = 0;
}

typedef struct suspect {
    const lw_log_moment *moment;
    uint64_t address, end;
    bool writes;
} suspect;

static void try_pair(lw_prober *prober, const suspect *a, const suspect *b)
{
    uint64_t line = a->address / LW_LINE_SIZE;
    if (prober->probes.count || prober->tried.count == MOST_LINES ||
        a->moment->process != b->moment->process || a->moment->thread == b->moment->thread ||
        !(a->writes || b->writes) || (a->address < b->end && b->address < a->end) ||
        (*lw_map_at(&prober->tried, line))++)
        return;
    set_probe(prober, a->moment, a->address, b->address);
    set_probe(prober, b->moment, b->address, a->address);
}

/* A wrong guess at the module only wastes a probe, so the latest one there will do. */
static const lw_vicinity *vicinity_of(lw_prober *prober, const lw_log_sample *sample)
{
    for (size_t i = prober->modules.count; i-- > 0;)
        if (lw_module_has(prober->modules.items[i], sample->next))
            return lw_vicinity_in(&prober->code, prober->modules.items[i], sample->next);
    return NULL;
}

static void find_suspects(lw_prober *prober)
{
    lw_map heat = {0}, last_in_line = {0};
    lw_arena arena = {0};
    bool has_threads = false;
    LW_EACH (sample, prober->samples) {
        ++*lw_map_at(&heat, sample->next);
        has_threads |= sample->moment.thread != prober->samples.items->moment.thread;
    }
    uint64_t hot = LW_MAX(HOT_SAMPLES, prober->samples.count / HOT_SHARE);
    LW_EACH (sample, prober->samples) {
        bool is_hot = has_threads && lw_map_get(&heat, sample->next) >= hot;
        const lw_vicinity *near = is_hot ? vicinity_of(prober, sample) : NULL;
        for (size_t i = 0; near && i < near->count; i++) {
            const lw_near_access *access = &near->accesses[i];
            uint64_t address = lw_address_at(access, sample);
            suspect now = {&sample->moment, address, address + access->size, access->writes};
            const suspect *last = lw_map_get_pointer(&last_in_line, address / LW_LINE_SIZE);
            if (last)
                try_pair(prober, last, &now);
            lw_map_put_pointer(&last_in_line, address / LW_LINE_SIZE,
                               lw_arena_copy(&arena, &now, sizeof now));
        }
    }
    lw_map_free(&heat);
    lw_map_free(&last_in_line);
    lw_arena_free(&arena);
}

bool lw_prober_step(lw_prober *prober, lw_journal *journal)
{
    size_t tried = prober->tried.count;
    if (read_probes(prober) || ++prober->age == MOST_STEPS)
        end_probes(prober, journal);
    if (!prober->probes.count && prober->tried.count < MOST_LINES)
        find_suspects(prober);
    prober->samples.count = 0;
    return prober->tried.count > tried;
}

void lw_prober_finish(lw_prober *prober, lw_journal *journal)
{
    read_probes(prober);
    end_probes(prober, journal);
    free(prober->samples.items);
    free((void *)prober->modules.items);
    free(prober->probes.items);
    lw_code_shelf_free(&prober->code);
    lw_map_free(&prober->tried);
}
