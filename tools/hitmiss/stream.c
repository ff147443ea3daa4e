/* Random calls would have to be many times as many as the values before every line that fits had
 * been brought in. But in a settled stream, the time since something was last used is exponential,
 * with its rate of use. So the cache is filled by drawing those times, and touching each value's
 * lines once, the oldest first. A few unmeasured calls then settle the small levels. */
#include "hitmiss/stream.h"

#include "support/hash.h"
#include "support/search.h"

#include <math.h>

enum {
    REFERENCES = 1 << 20,   /* that are measured, roughly */
    ENOUGH_CALLS = 1 << 10, /* to see 1% of the lines miss, even if that takes more references, */
    MOST_REFERENCES = 1 << 23, /* up to these */
    FEWEST_CALLS = 1 << 4,
    MOST_CALLS = 1 << 16,
    AGE_BITS = 12, /* of a float, after its sign, by which ages are sorted */
    AGES = 1 << 12,
    MOST_DRAWS = 64,
};

void lw_stream_free(lw_stream *stream)
{
    free(stream->popularity.items);
    free(stream->weights.items);
    free(stream->ages.items);
}

/* Above 0, and up to 1. */
static double fraction_of(uint64_t random)
{
    return (double)((random >> 11) + 1) * 0x1p-53;
}

static size_t draw(lw_stream *stream, const double *sums, size_t count)
{
    double target = fraction_of(lw_random(&stream->seed)) * sums[count - 1];
    size_t index;
    LW_PARTITION(index, count - 1, sums[index] < target);
    return index;
}

static void prepare(lw_stream *stream, uint64_t values)
{
    const lw_cast *cast = stream->cast;
    for (size_t i = stream->weights.count; i < cast->actors.count; i++)
        LW_PUSH(stream->weights, (i ? LW_LAST(stream->weights) : 0) + cast->actors.items[i].weight);
    for (size_t i = stream->ages.count; i < AGES; i++)
        LW_PUSH(stream->ages, -logf(((float)i + 0.5F) / AGES));
    if (cast->workload->popularity != LW_POPULARITY_ZIPF)
        return;
    for (size_t i = stream->popularity.count; i < values; i++)
        LW_PUSH(stream->popularity, (i ? LW_LAST(stream->popularity) : 0) +
                                        pow((double)(i + 1), -cast->workload->exponent));
}

static uint16_t age_of(const lw_stream *stream, const lw_actor *actor, uint64_t rank,
                       uint64_t *seed)
{
    const double *sums = stream->popularity.items;
    double rate = actor->news * (sums ? sums[rank] - (rank ? sums[rank - 1] : 0) : 1);
    *seed = *seed * 6364136223846793005 + 1442695040888963407; /* Knuth's: there are millions */
    float age = stream->ages.items[*seed / (UINT64_MAX / AGES + 1)] / (float)LW_MAX(rate, 1e-30);
    uint32_t bits;
    memcpy(&bits, &age, sizeof bits);
    return (uint16_t)(bits >> (31 - AGE_BITS));
}

typedef struct use {
    uint32_t rank, actor;
} use;

/* The actors that make something new, each with every value, by a counting sort of their ages. It
 * is quicker to draw those twice than to keep them. */
static use *sort_uses(const lw_stream *stream, uint64_t values, size_t *count)
{
    const lw_cast *cast = stream->cast;
    size_t ends[1 << AGE_BITS] = {0};
    uint64_t seed = stream->seed;
    LW_EACH (actor, cast->actors)
        for (uint64_t rank = 0; actor->news > 0 && rank < values; rank++)
            ends[age_of(stream, actor, rank, &seed)]++;
    for (size_t age = 1; age < LW_COUNT(ends); age++)
        ends[age] += ends[age - 1];
    *count = ends[LW_COUNT(ends) - 1];
    use *uses = LW_NEW(use, *count);
    seed = stream->seed;
    LW_EACH (actor, cast->actors)
        for (uint32_t rank = 0; actor->news > 0 && rank < values; rank++)
            uses[--ends[age_of(stream, actor, rank, &seed)]] =
                (use){rank, (uint32_t)(actor - cast->actors.items)};
    return uses;
}

static void fill(lw_stream *stream, uint64_t values)
{
    lw_cast *cast = stream->cast;
    size_t count;
    use *uses = sort_uses(stream, values, &count);
    while (count--) {
        const lw_actor *actor = &cast->actors.items[uses[count].actor];
        if (lw_cast_admits(cast, actor, uses[count].rank))
            lw_meter_queue(&stream->meter, &actor->firsts,
                           lw_cast_shifts(cast, actor, uses[count].rank));
    }
    lw_meter_take(&stream->meter);
    free(uses);
}

static lw_counts play_each_actor(lw_stream *stream)
{
    LW_EACH (actor, stream->cast->actors)
        lw_meter_play(&stream->meter, &actor->script.references,
                      lw_cast_shifts(stream->cast, actor, 0));
    return lw_meter_take(&stream->meter);
}

/* If all the code hits when it is played again, it fits. Only inclusion could then evict it. */
static void load_code(lw_stream *stream)
{
    play_each_actor(stream);
    lw_counts again = play_each_actor(stream);
    stream->keeps_code = !stream->meter.cache->geometry.is_inclusive &&
                         lw_misses(&again, &lw_gauges[LW_DATA_GAUGES]) == 0;
}

/* A value takes only the paths that allow it. */
static const lw_actor *draw_actor(lw_stream *stream, uint64_t rank)
{
    lw_cast *cast = stream->cast;
    for (unsigned i = 0; i < MOST_DRAWS; i++) {
        const lw_actor *actor =
            &cast->actors.items[draw(stream, stream->weights.items, cast->actors.count)];
        if (lw_cast_admits(cast, actor, rank))
            return actor;
    }
    LW_EACH (actor, cast->actors)
        if (lw_cast_admits(cast, actor, rank))
            return actor;
    return cast->actors.items;
}

static void make_call(lw_stream *stream, const lw_actor *actor, uint64_t rank)
{
    const uint64_t *shifts = lw_cast_shifts(stream->cast, actor, rank);
    if (!stream->keeps_code) {
        lw_meter_play(&stream->meter, &actor->script.references, shifts);
        return;
    }
    lw_meter_queue(&stream->meter, &actor->data, shifts);
    stream->meter.served[LW_REFERENCE_CODE][LW_CACHE_L1I] +=
        actor->script.references.count - actor->data.count;
}

/* Returns the counts of an average one. */
static lw_counts make_calls(lw_stream *stream, uint64_t values, uint64_t calls)
{
    lw_popularity popularity = stream->cast->workload->popularity;
    if (popularity == LW_POPULARITY_CYCLIC)
        calls = (calls + values - 1) / values * values;
    stream->meter.weight = 1.0 / (double)calls;
    for (uint64_t call = 0; call < calls; call++) {
        uint64_t rank = popularity == LW_POPULARITY_ZIPF
                            ? draw(stream, stream->popularity.items, values)
                        : popularity == LW_POPULARITY_CYCLIC ? call % values
                                                             : lw_random(&stream->seed) % values;
        make_call(stream, draw_actor(stream, rank), rank);
    }
    lw_counts all = lw_meter_take(&stream->meter), mean = {0};
    lw_counts_add(&mean, &all, stream->meter.weight);
    return mean;
}

static uint64_t calls_to_measure(const lw_stream *stream)
{
    double references = 1;
    LW_EACH (actor, stream->cast->actors) {
        uint64_t lines = 0; /* a copy is one reference to many */
        LW_EACH (reference, actor->script.references)
            lines += LW_MAX(reference->size / stream->meter.cache->geometry.line_size, 1);
        references += actor->weight * (double)lines;
    }
    uint64_t usual = LW_MIN((uint64_t)(REFERENCES / references), MOST_CALLS);
    uint64_t enough = LW_MIN((uint64_t)(MOST_REFERENCES / references), ENOUGH_CALLS);
    return LW_MAX(LW_MAX(usual, enough), FEWEST_CALLS);
}

lw_counts lw_stream_measure(lw_stream *stream, uint64_t values, lw_site_counts *sites)
{
    uint64_t calls = calls_to_measure(stream), settling = calls / 4;
    prepare(stream, values);
    stream->seed = lw_hash_mix(stream->cast->seed, values);
    lw_cache_empty(stream->meter.cache);
    fill(stream, values);
    load_code(stream);
    lw_counts mean = make_calls(stream, values, settling);
    if (settling >= ENOUGH_CALLS && stream->keeps_code && lw_misses(&mean, lw_gauges) == 0)
        return mean; /* there was nothing to settle */
    stream->meter.sites = sites;
    mean = make_calls(stream, values, calls);
    stream->meter.sites = NULL;
    return mean;
}

double lw_stream_lines_per_value(lw_stream *stream, uint64_t values)
{
    const uint64_t samples = LW_MIN(values, 64);
    double lines = 0;
    LW_EACH (actor, stream->cast->actors) {
        for (uint64_t rank = 0; rank < samples; rank++) {
            lw_cache_empty(stream->meter.cache);
            lw_meter_play(&stream->meter, &actor->moving,
                          lw_cast_shifts(stream->cast, actor, rank));
        }
        lw_counts counts = lw_meter_take(&stream->meter);
        lines +=
            actor->weight * counts.served[LW_REFERENCE_DATA][LW_CACHE_MEMORY] / (double)samples;
    }
    return lines;
}
