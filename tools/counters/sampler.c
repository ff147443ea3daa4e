/* An inherited event can be sampled only CPU by CPU, so there is a ring for each event on each. */
#include "counters/sampler.h"

#include "counters/code_map.h"
#include "counters/counters.h"
#include "counters/ring.h"
#include "program/names.h"
#include "support/hash.h"
#include "support/map.h"

#include <errno.h>
#include <math.h>
#include <sys/sysinfo.h>

enum {
    SAMPLES_A_SECOND = 500,
    RING_PAGES = 8,
    LEAST_SAMPLES = 10, /* with fewer, a function's rates are noise */
};

/* The samples of one event at one instruction. */
typedef struct {
    size_t event;
    uint32_t process;
    uint64_t address, samples;
    double weight; /* the events that they stand for */
} spot;

struct lw_sampler {
    lw_profile *profile;
    LW_VECTOR(struct channel {
        lw_sampler *sampler;
        size_t event;
        lw_ring ring;
    })
    channels;
    LW_VECTOR(spot) spots;
    lw_map by_place; /* → the index of a spot, from 1 */
    lw_code_map code;
};

static bool open_channel(lw_sampler *sampler, size_t event, int cpu, lw_error *error)
{
    const char *name = sampler->profile->events.items[event];
    struct perf_event_attr attributes = {
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
        .sample_freq = SAMPLES_A_SECOND,
        .freq = 1,
        .mmap = event == 0,
    };
    double scale;
    if (!lw_event_encode(name, &attributes, &scale, error))
        return false;
    int file = lw_event_open(name, &attributes, cpu, error);
    if (file < 0)
        return errno == ENODEV; /* the CPU is offline */
    struct channel channel = {.sampler = sampler, .event = event};
    if (!lw_ring_open(&channel.ring, file, RING_PAGES, error))
        return false;
    LW_PUSH(sampler->channels, channel);
    return true;
}

lw_sampler *lw_sampler_new(lw_profile *profile, lw_error *error)
{
    lw_sampler *sampler = LW_NEW(lw_sampler, 1);
    sampler->profile = profile;
    size_t cpus = (size_t)get_nprocs_conf();
    for (size_t i = 0; i < profile->events.count * cpus; i++) {
        if (!open_channel(sampler, i / cpus, (int)(i % cpus), error)) {
            lw_sampler_free(sampler);
            return NULL;
        }
    }
    return sampler;
}

static void add_sample(lw_sampler *sampler, size_t event, const struct perf_event_header *record)
{
    const struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t process, thread;
        uint64_t period;
    } *sample = (const void *)record;
    uint64_t *number = lw_map_at(
        &sampler->by_place, lw_hash_mix(sample->address, (uint64_t)event << 32 | sample->process));
    if (!*number) {
        LW_PUSH(sampler->spots,
                (spot){.event = event, .process = sample->process, .address = sample->address});
        *number = sampler->spots.count;
    }
    sampler->spots.items[*number - 1].samples++;
    sampler->spots.items[*number - 1].weight += (double)sample->period;
}

static void take_record(const struct perf_event_header *record, void *context)
{
    const struct channel *channel = context;
    if (record->type == PERF_RECORD_SAMPLE)
        add_sample(channel->sampler, channel->event, record);
    else if (record->type == PERF_RECORD_MMAP)
        lw_code_map_add(&channel->sampler->code, record);
}

void lw_sampler_collect(lw_sampler *sampler)
{
    LW_EACH (channel, sampler->channels)
        lw_ring_drain(&channel->ring, take_record, channel);
}

typedef struct {
    lw_counted_span span;
    uint64_t samples; /* of the first event, which is the unit */
} function;

typedef struct {
    LW_VECTOR(function) all;
    lw_map by_name; /* → an index, from 1 */
} function_table;

static function *function_of(lw_sampler *sampler, function_table *functions, const spot *at)
{
    const char *symbol = lw_code_map_name(&sampler->code, at->process, at->address);
    uint64_t *number = lw_map_at(&functions->by_name, lw_hash_bytes(symbol, strlen(symbol)));
    if (!*number) {
        char *name = lw_demangle(symbol);
        lw_counted_span span = lw_profile_span(sampler->profile, 0);
        span.function = lw_arena_string(&sampler->profile->arena, name);
        free(name);
        LW_PUSH(functions->all, (function){.span = span});
        *number = functions->all.count;
    }
    return &functions->all.items[*number - 1];
}

/* Samples give only shares: some are lost, and their events too take turns on the counters. */
static void scale_to_counts(lw_counted_span *span, const double *sampled, const lw_profile *profile)
{
    for (size_t event = 0; event < profile->events.count; event++) {
        double count = profile->whole.counts[event];
        span->counts[event] *= sampled[event] > 0 ? count / sampled[event] : count == 0 ? 0 : NAN;
    }
}

void lw_sampler_finish(lw_sampler *sampler)
{
    lw_sampler_collect(sampler);
    function_table functions = {0};
    lw_counted_span sampled = lw_profile_span(sampler->profile, 0);
    LW_EACH (at, sampler->spots) {
        function *owner = function_of(sampler, &functions, at);
        owner->samples += at->event == 0 ? at->samples : 0;
        owner->span.counts[at->event] += at->weight;
        sampled.counts[at->event] += at->weight;
    }
    LW_EACH (each, functions.all) {
        scale_to_counts(&each->span, sampled.counts, sampler->profile);
        if (each->samples >= LEAST_SAMPLES)
            LW_PUSH(sampler->profile->functions, each->span);
    }
    free(functions.all.items);
    lw_map_free(&functions.by_name);
}

void lw_sampler_free(lw_sampler *sampler)
{
    if (!sampler)
        return;
    LW_EACH (channel, sampler->channels)
        lw_ring_close(&channel->ring);
    free(sampler->channels.items);
    free(sampler->spots.items);
    lw_map_free(&sampler->by_place);
    lw_code_map_free(&sampler->code);
    free(sampler);
}
