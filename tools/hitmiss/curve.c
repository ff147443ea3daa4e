/* Measures a workload at doubling numbers of values, and closes in on where each level turns. */
#include "hitmiss/hitmiss.h"

#include "hitmiss/stream.h"

enum {
    MOST_ACTORS = 256,
    PRECISION = 256,     /* a turning point is found to one part in this */
    VALUES_PER_LINE = 4, /* of the last level: where a curve that never turns ends, */
    MOST_FILLS = 64,     /* or where the values would fill that level so many times */
};

typedef struct sweep {
    lw_hitmiss *result;
    lw_stream stream;
    /* Of the present placement. */
    LW_VECTOR(lw_counts) counts; /* by point */
    lw_counts alone;             /* with one value */
    double lines_per_value;
} sweep;

static void cast_paths(const lw_hitmiss *result, lw_cast *cast)
{
    lw_mix sample = lw_mix_sample(&result->mix, MOST_ACTORS);
    LW_EACH (share, sample.paths)
        if (lw_find_example(cast->scribe->examples, share->leaf) == LW_SATISFIABLE)
            lw_cast_add(cast, share, lw_placement_seed(result->question, 0));
    free(sample.paths.items);
}

static bool has_turned(const sweep *sweep, const lw_counts *counts, const lw_gauge *gauge)
{
    return lw_misses(counts, gauge) - lw_misses(&sweep->alone, gauge) >
           LW_TURNING_SHARE * sweep->lines_per_value;
}

static uint64_t most_values(const sweep *sweep)
{
    const lw_cache_geometry *geometry = &sweep->result->question->geometry;
    uint64_t lines = geometry->levels[LW_CACHE_LL].size / geometry->line_size;
    uint64_t filling = MOST_FILLS * lines / LW_MAX((uint64_t)sweep->lines_per_value, 1);
    return LW_MIN(LW_MIN(VALUES_PER_LINE * lines, filling + 1), LW_MOST_VALUES);
}

/* The number of values after `values`, or 0 at the curve's end: two points after the last turn. */
static uint64_t next_values(sweep *sweep, uint64_t values)
{
    const lw_hitmiss_question *question = sweep->result->question;
    uint64_t most = question->workload.most;
    size_t count = sweep->counts.count;
    if (!most && count > 1 &&
        has_turned(sweep, &sweep->counts.items[count - 2], &lw_gauges[LW_DATA_GAUGES - 1]))
        return 0;
    if (!most)
        most = most_values(sweep);
    uint64_t wanted = LW_MIN(values ? 2 * values : question->workload.fewest, most);
    uint64_t next = lw_cast_count_values(sweep->stream.cast, wanted);
    sweep->result->curve.has_all_values |= next < wanted;
    return next > values ? next : 0;
}

/* The first placement chooses the points. */
static void measure_points(sweep *sweep, unsigned placement)
{
    lw_curve *curve = &sweep->result->curve;
    sweep->counts.count = 0;
    for (size_t i = 0;; i++) {
        uint64_t values = placement ? 0 : next_values(sweep, i ? LW_LAST(curve->points).values : 0);
        if (values)
            LW_PUSH(curve->points, {.values = values});
        if (i == curve->points.count)
            return;
        if (!placement)
            memset(curve->sites.items, 0, curve->sites.count * sizeof *curve->sites.items);
        LW_PUSH(sweep->counts, lw_stream_measure(&sweep->stream, curve->points.items[i].values,
                                                 placement ? NULL : &curve->sites));
        lw_outcome_add(&curve->points.items[i].outcome, placement, curve->placements,
                       &LW_LAST(sweep->counts));
    }
}

static void find_turn(sweep *sweep, const lw_gauge *gauge, lw_turn *turn)
{
    const lw_point *points = sweep->result->curve.points.items;
    size_t after = 0;
    while (after < sweep->counts.count && !has_turned(sweep, &sweep->counts.items[after], gauge))
        after++;
    turn->is_before |= !after;
    if (!after || after == sweep->counts.count)
        return;
    uint64_t low = points[after - 1].values, high = points[after].values;
    while (high - low > LW_MAX(low / PRECISION, 1)) {
        uint64_t middle = low + (high - low) / 2;
        lw_counts counts = lw_stream_measure(&sweep->stream, middle, NULL);
        *(has_turned(sweep, &counts, gauge) ? &high : &low) = middle;
    }
    lw_spread_add(&turn->values, turn->placements++, (double)low);
}

static void sweep_placement(sweep *sweep, unsigned placement)
{
    const uint64_t some_values = 64;
    lw_hitmiss *result = sweep->result;
    lw_cast *cast = sweep->stream.cast;
    lw_cast_place(cast, lw_placement_seed(result->question, placement));
    sweep->lines_per_value =
        lw_stream_lines_per_value(&sweep->stream, lw_cast_count_values(cast, some_values));
    lw_spread_add(&result->curve.lines_per_value, placement, sweep->lines_per_value);
    sweep->alone = lw_stream_measure(&sweep->stream, 1, NULL);
    measure_points(sweep, placement);
    for (size_t i = 0; i < LW_DATA_GAUGES; i++)
        if (lw_hitmiss_has_gauge(result, &lw_gauges[i]))
            find_turn(sweep, &lw_gauges[i], &result->curve.turns[i]);
}

bool lw_draw_curve(lw_hitmiss *result, lw_scribe *scribe, lw_cache *cache, lw_error *error)
{
    lw_cast cast;
    bool is_open = lw_cast_open(&cast, &result->question->workload, scribe, error);
    if (is_open)
        cast_paths(result, &cast);
    if (is_open && lw_cast_close(&cast)) {
        sweep sweep = {result, .stream = {.cast = &cast, .meter.cache = cache}};
        LW_EXTEND(result->curve.sites, scribe->sites.count);
        result->curve.placements = lw_cast_depends_on_placement(&cast, cache->geometry.line_size)
                                       ? result->question->placements
                                       : 1;
        for (unsigned placement = 0; placement < result->curve.placements; placement++)
            sweep_placement(&sweep, placement);
        free(sweep.counts.items);
        lw_stream_free(&sweep.stream);
    }
    lw_cast_free(&cast);
    return is_open;
}
