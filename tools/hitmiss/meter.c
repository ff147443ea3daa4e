/* Counts, and their spread over placements. */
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

lw_counts lw_meter_take(lw_meter *meter)
{
    lw_counts counts;
    for (size_t kind = 0; kind < LW_COUNT(counts.served); kind++)
        for (lw_cache_place place = 0; place <= LW_CACHE_MEMORY; place++)
            counts.served[kind][place] = (double)meter->served[kind][place];
    memset(meter->served, 0, sizeof meter->served);
    return counts;
}

void lw_meter_play_lines(lw_meter *meter, const lw_reference *reference, uint64_t address)
{
    uint64_t line_size = meter->cache->geometry.line_size;
    for (uint64_t left = reference->size, size; left; left -= size, address += size) {
        size = reference->size > line_size ? LW_MIN(left, line_size - address % line_size) : left;
        lw_cache_place place =
            lw_cache_access(meter->cache, LW_CACHE_L1D, address, size, reference->instruction);
        if (reference->kind == LW_REFERENCE_PREFETCH)
            continue;
        meter->served[LW_REFERENCE_DATA][place]++;
        if (meter->sites)
            meter->sites->items[reference->site].served[LW_REFERENCE_DATA][place] += meter->weight;
    }
}

void lw_meter_flush(lw_meter *meter)
{
    lw_cache_sift(meter->cache, meter->waiting, meter->waiting_count);
    meter->waiting_count = 0;
}

void lw_meter_warm(lw_meter *meter, const lw_reference *reference, uint64_t address)
{
    uint64_t site = (uint64_t)reference->instruction << LW_REQUEST_CALLERS_SHIFT;
    for (uint64_t left = reference->size, size; left; left -= size, address += size) {
        size = LW_MIN(left, LW_LONGEST_REQUEST);
        meter->waiting[meter->waiting_count++] = (lw_cache_request){address, site | size};
        if (meter->waiting_count == LW_MOST_SIFTED)
            lw_meter_flush(meter);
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
