/* Measures a workload at doubling numbers of values, and closes in on where each level turns. */
#include "hitmiss/hitmiss.h"

#include "hitmiss/stream.h"
#include "support/hash.h"

enum {
    MOST_ACTORS = 256,
    PRECISION = 256,     /* a turning point is found to one part in this */
    VALUES_PER_LINE = 4, /* of the last level: where a curve that never turns ends, */
    MOST_FILLS = 64,     /* or where the values would fill that level so many times */
};

typedef struct sweep {
    lw_hitmiss *result;
    lw_stream stream;
    double excess[LW_DATA_GAUGES]; /* of the latest turns, over what the levels' sizes suggest */
    LW_VECTOR(lw_counts) measured;
    lw_map places; /* in those, from 1, by phase or seed, and number of values */
    /* Of the present placement. */
    uint64_t phase;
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

/* Placements of one phase share their measurements, once the values have outgrown the first level.
 * Until then it matters which of its sets the other objects take. */
static lw_counts measure(sweep *sweep, uint64_t values, lw_site_counts *sites)
{
    const lw_cache_geometry *geometry = &sweep->result->question->geometry;
    bool is_shared = (double)(values * geometry->line_size) * sweep->lines_per_value >
                     2 * (double)geometry->levels[LW_CACHE_L1D].size;
    uint64_t kind = is_shared ? sweep->phase : sweep->stream.cast->seed;
    uint64_t *place = lw_map_at(&sweep->places, lw_hash_mix(kind, values));
    if (!*place || sites) {
        LW_PUSH(sweep->measured, lw_stream_measure(&sweep->stream, values, sites));
        *place = sweep->measured.count;
    }
    return sweep->measured.items[*place - 1];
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
        LW_PUSH(sweep->counts,
                measure(sweep, curve->points.items[i].values, placement ? NULL : &curve->sites));
        lw_outcome_add(&curve->points.items[i].outcome, placement, curve->placements,
                       &LW_LAST(sweep->counts));
    }
}

/* A turn is looked for at even steps from a point of the curve. It is between two of them. */
typedef struct bracket {
    const lw_gauge *gauge;
    uint64_t start, step;
    uint64_t low, high;
} bracket;

/* Narrows the bracket by a step inside it, and returns whether the turn is before that. */
static bool probe(sweep *sweep, bracket *bracket, uint64_t steps)
{
    lw_counts counts = measure(sweep, bracket->start + steps * bracket->step, NULL);
    bool is_after = has_turned(sweep, &counts, bracket->gauge);
    *(is_after ? &bracket->high : &bracket->low) = steps;
    return is_after;
}

/* Goes from a guess towards the turn in growing leaps, until one passes it, and then bisects. */
static uint64_t close_in(sweep *sweep, bracket bracket, uint64_t guess)
{
    uint64_t steps = (guess - bracket.start) / bracket.step;
    for (uint64_t leap = 1; bracket.low < steps && steps < bracket.high; leap *= 4)
        steps = probe(sweep, &bracket, steps) ? steps - leap : steps + leap;
    while (bracket.high - bracket.low > 1)
        probe(sweep, &bracket, (bracket.low + bracket.high) / 2);
    return bracket.start + bracket.low * bracket.step;
}

/* 0 if it is not on the curve. */
static uint64_t find_turn(sweep *sweep, size_t gauge, uint64_t guess)
{
    const lw_point *points = sweep->result->curve.points.items;
    lw_turn *turn = &sweep->result->curve.turns[gauge];
    size_t after = 0;
    while (after < sweep->counts.count &&
           !has_turned(sweep, &sweep->counts.items[after], &lw_gauges[gauge]))
        after++;
    turn->is_before |= !after;
    if (!after || after == sweep->counts.count)
        return 0;
    uint64_t low = points[after - 1].values, step = LW_MAX(low / PRECISION, 1);
    bracket bracket = {&lw_gauges[gauge], low, step, 0,
                       (points[after].values - low + step - 1) / step};
    uint64_t values = close_in(sweep, bracket, guess);
    lw_spread_add(&turn->values, turn->placements++, (double)values);
    return values;
}

/* A level's turn is guessed from that of the level before: by their sizes at first, and then by how
 * the two compared in the latest placement. */
static void find_turns(sweep *sweep)
{
    const lw_cache_shape *levels = sweep->result->question->geometry.levels;
    double density = 0; /* values for each byte */
    for (size_t i = 0; i < LW_DATA_GAUGES; i++) {
        if (!lw_hitmiss_has_gauge(sweep->result, &lw_gauges[i]))
            continue;
        double size = (double)levels[lw_gauges[i].place].size, scaled = density * size;
        double found = (double)find_turn(sweep, i, (uint64_t)(scaled * (1 + sweep->excess[i])));
        sweep->excess[i] = scaled > 0 && found > 0 ? found / scaled - 1 : 0;
        density = found / size;
    }
}

static void sweep_placement(sweep *sweep, unsigned placement)
{
    const uint64_t some_values = 64;
    lw_hitmiss *result = sweep->result;
    lw_cast *cast = sweep->stream.cast;
    lw_cast_place(cast, lw_placement_seed(result->question, placement));
    sweep->phase = lw_cast_phase(cast, result->question->geometry.line_size);
    sweep->lines_per_value =
        lw_stream_lines_per_value(&sweep->stream, lw_cast_count_values(cast, some_values));
    lw_spread_add(&result->curve.lines_per_value, placement, sweep->lines_per_value);
    sweep->alone = measure(sweep, 1, NULL);
    measure_points(sweep, placement);
    find_turns(sweep);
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
        free(sweep.measured.items);
        lw_map_free(&sweep.places);
        lw_stream_free(&sweep.stream);
    }
    lw_cast_free(&cast);
    return is_open;
}
