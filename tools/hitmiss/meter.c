/* Plays references one by one or in batches, and keeps counts and their spread over placements. */
#include "hitmiss/meter.h"

const lw_gauge lw_gauges[LW_GAUGES] = {
    {"L1d", LW_REFERENCE_DATA, LW_CACHE_L1D}, {"L2d", LW_REFERENCE_DATA, LW_CACHE_L2},
    {"LLd", LW_REFERENCE_DATA, LW_CACHE_LL},  {"L1i", LW_REFERENCE_CODE, LW_CACHE_L1I},
    {"L2i", LW_REFERENCE_CODE, LW_CACHE_L2},  {"LLi", LW_REFERENCE_CODE, LW_CACHE_LL},
};

double lw_misses(const lw_counts *counts, const lw_gauge *gauge)
{
    double misses = 0;
    for (lw_cache_place place = gauge->place + 1; place <= LW_CACHE_MEMORY; place++)
        misses += counts->served[gauge->kind][place];
    return misses;
}

double lw_hits(const lw_counts *counts, const lw_gauge *gauge)
{
    return counts->served[gauge->kind][gauge->place];
}

void lw_counts_add(lw_counts *sum, const lw_counts *more, double factor)
{
    for (size_t kind = 0; kind < LW_COUNT(sum->served); kind++)
        for (lw_cache_place place = 0; place <= LW_CACHE_MEMORY; place++)
            sum->served[kind][place] += factor * more->served[kind][place];
}

static void count_miss(lw_meter *meter, uint32_t site, lw_cache_place place)
{
    meter->served[LW_REFERENCE_DATA][place]++;
    if (meter->sites)
        meter->sites->items[site].served[LW_REFERENCE_DATA][place] += meter->weight;
}

static void flush(lw_meter *meter)
{
    if (!meter->waiting_count)
        return;
    size_t misses = lw_cache_sift(meter->cache, meter->waiting, meter->waiting_count);
    meter->served[LW_REFERENCE_DATA][LW_CACHE_L1D] += meter->waiting_count - misses;
    meter->waiting_count = 0;
    for (const lw_cache_request *missed = meter->waiting; missed < meter->waiting + misses;
         missed++)
        count_miss(meter, (uint32_t)(missed->detail >> LW_REQUEST_CALLERS_SHIFT),
                   (uint16_t)missed->detail >> LW_REQUEST_PLACE_SHIFT);
}

lw_counts lw_meter_take(lw_meter *meter)
{
    lw_counts counts;
    flush(meter);
    for (size_t kind = 0; kind < LW_COUNT(counts.served); kind++)
        for (lw_cache_place place = 0; place <= LW_CACHE_MEMORY; place++)
            counts.served[kind][place] = (double)meter->served[kind][place];
    memset(meter->served, 0, sizeof meter->served);
    return counts;
}

/* The part of a reference that is within a line, or all of a short one. */
typedef void piece_player(lw_meter *meter, const lw_reference *reference, uint64_t address,
                          uint64_t size);

static inline void play_piece(lw_meter *meter, const lw_reference *reference, uint64_t address,
                              uint64_t size)
{
    lw_cache_place place =
        lw_cache_access(meter->cache, LW_CACHE_L1D, address, size, reference->instruction);
    if (reference->kind == LW_REFERENCE_PREFETCH)
        return;
    if (place == LW_CACHE_L1D)
        meter->served[LW_REFERENCE_DATA][place]++;
    else
        count_miss(meter, reference->site, place);
}

static inline void queue_piece(lw_meter *meter, const lw_reference *reference, uint64_t address,
                               uint64_t size)
{
    meter->waiting[meter->waiting_count++] =
        (lw_cache_request){address, (uint64_t)reference->site << LW_REQUEST_CALLERS_SHIFT | size};
    if (meter->waiting_count == LW_MOST_SIFTED)
        flush(meter);
}

static inline void play_data(lw_meter *meter, const lw_reference *reference, uint64_t address,
                             piece_player *play)
{
    uint64_t line_size = meter->cache->geometry.line_size;
    if (reference->size <= line_size) {
        play(meter, reference, address, reference->size);
        return;
    }
    for (uint64_t left = reference->size, size; left; left -= size, address += size) {
        size = LW_MIN(left, line_size - address % line_size);
        play(meter, reference, address, size);
    }
}

void lw_meter_play(lw_meter *meter, const lw_reference_list *references, const uint64_t *shifts)
{
    uint64_t *fetches = meter->served[LW_REFERENCE_CODE], recent_fetches = 0;
    LW_EACH (reference, *references) {
        uint64_t address = reference->address + shifts[reference->object];
        if (reference->kind != LW_REFERENCE_CODE)
            play_data(meter, reference, address, play_piece);
        else if (lw_cache_is_recent(meter->cache, LW_CACHE_L1I, address, reference->size))
            recent_fetches++;
        else
            fetches[lw_cache_look_up(meter->cache, LW_CACHE_L1I, address, reference->size, 0)]++;
    }
    fetches[LW_CACHE_L1I] += recent_fetches;
}

/* A prefetch is not counted, and the prefetchers tell instructions apart, so those do not wait. */
__attribute__((noinline)) static void queue_unusual(lw_meter *meter, const lw_reference *reference,
                                                    uint64_t address)
{
    if (reference->kind == LW_REFERENCE_DATA && meter->cache->is_plain &&
        meter->cache->geometry.line_size <= LW_LONGEST_REQUEST) {
        play_data(meter, reference, address, queue_piece);
    } else {
        flush(meter);
        play_data(meter, reference, address, play_piece);
    }
}

void lw_meter_queue(lw_meter *meter, const lw_reference_list *references, const uint64_t *shifts)
{
    const lw_cache *cache = meter->cache;
    bool is_usual = cache->is_plain && cache->geometry.line_size == LW_LONGEST_REQUEST;
    LW_EACH (reference, *references) {
        uint64_t address = reference->address + shifts[reference->object];
        if (is_usual && reference->kind == LW_REFERENCE_DATA &&
            reference->size <= LW_LONGEST_REQUEST)
            queue_piece(meter, reference, address, reference->size);
        else
            queue_unusual(meter, reference, address);
    }
}

void lw_spread_add(lw_spread *spread, unsigned index, double value)
{
    spread->mean += (value - spread->mean) / (index + 1);
    spread->least = index ? LW_MIN(spread->least, value) : value;
    spread->most = index ? LW_MAX(spread->most, value) : value;
}

void lw_outcome_add(lw_measurement *outcome, unsigned index, unsigned placements,
                    const lw_counts *counts)
{
    lw_counts_add(&outcome->mean, counts, 1.0 / placements);
    for (size_t i = 0; i < LW_GAUGES; i++)
        lw_spread_add(&outcome->misses[i], index, lw_misses(counts, &lw_gauges[i]));
}
