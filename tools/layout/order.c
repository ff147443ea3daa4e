/* Searches for an order of the units. The problem is bin packing at the least, so this is a local
 * search: from the present order, and from one that is sorted by use, it moves blocks of units and
 * keeps each move that is no worse. The count of lines changes in steps, so a footprint's spread
 * counts a little too, which draws its fields together and to the front. In a last round that only
 * breaks ties, as does likeness to the present order. The effort is counted, not timed, so the
 * result is always the same. */
#include "layout/survey.h"

#include "project/lines.h"
#include "support/hash.h"
#include "support/search.h"

enum {
    MOST_FOOTPRINTS = 256,   /* that the search looks at */
    ROUND_EFFORT = 20000000, /* units and lines that are looked at in one round */
    MOVES_PER_PAIR = 16,     /* of units, in one round */
    MOST_STARTS = 64,
};

/* What else an order costs, in lines. */
typedef struct prices {
    double growth;  /* for each byte */
    double spread;  /* for each line's width */
    double parting; /* for each pair of neighbours */
} prices;

static const prices first_round = {0.25, 1e-2, 1e-10}, last_round = {1e6, 1e-6, 1e-10};

/* Of a spot or of several, in the trial. */
typedef struct reach {
    uint64_t low, high;
    uint64_t lines; /* from lw_line_bits() */
} reach;

typedef struct search {
    lw_ruler *ruler;
    const lw_shape *shape;
    LW_VECTOR(lw_footprint) sample;
    lw_node_list spots; /* of the sample */
    reach *reaches;     /* by spot */
    lw_arrangement trial;
    uint64_t seed, effort;
} search;

static void take_sample(search *search)
{
    const lw_survey *survey = search->ruler->survey;
    double total = 0;
    LW_EACH (footprint, survey->footprints)
        total += footprint->weight;
    LW_EACH (footprint, survey->footprints) {
        double weight = lw_sampled_weight(footprint->weight, total, survey->footprints.count,
                                          MOST_FOOTPRINTS, &search->seed);
        if (weight > 0)
            LW_PUSH(search->sample, {footprint->spots, footprint->count, weight});
    }
}

static void list_spots(search *search)
{
    bool *is_listed = LW_NEW(bool, search->ruler->survey->spots.count);
    LW_EACH (footprint, search->sample) {
        for (const uint32_t *spot = footprint->spots; spot < footprint->spots + footprint->count;
             spot++) {
            if (!is_listed[*spot])
                LW_PUSH(search->spots, *spot);
            is_listed[*spot] = true;
        }
    }
    free(is_listed);
}

static void find_reaches(search *search)
{
    LW_EACH (number, search->spots) {
        const lw_spot *spot = &search->ruler->survey->spots.items[*number];
        uint64_t offset = search->trial.extents[spot->unit].offset + spot->extent.offset;
        search->reaches[*number] = (reach){offset, offset + spot->extent.size,
                                           lw_line_bits(search->ruler, &search->trial, spot)};
    }
}

static double cost_of_footprint(search *search, const lw_footprint *footprint, const prices *prices)
{
    reach all = {.low = UINT64_MAX};
    bool has_bits = true;
    for (size_t i = 0; i < footprint->count; i++) {
        reach one = search->reaches[footprint->spots[i]];
        all = (reach){LW_MIN(all.low, one.low), LW_MAX(all.high, one.high), all.lines | one.lines};
        has_bits &= one.lines != 0;
    }
    int64_t lines = has_bits ? __builtin_popcountll(all.lines)
                             : (int64_t)lw_measure(search->ruler, &search->trial, footprint);
    search->effort += footprint->count + (uint64_t)lines;
    const double pull = 0.1;
    double spread =
        ((double)(int64_t)(all.high - all.low) + pull * (double)(int64_t)all.low) / LW_LINE_SIZE;
    return footprint->weight * ((double)lines + prices->spread * spread);
}

static double cost_of_trial(search *search, const prices *prices)
{
    lw_arrangement *trial = &search->trial;
    uint64_t size = search->shape->type->size;
    lw_arrange(search->shape, trial);
    double cost = trial->size > size ? prices->growth * (double)(trial->size - size) : 0;
    for (size_t i = 0; i < search->shape->units.count; i++)
        if (trial->order[i] != (i ? trial->order[i - 1] + 1 : 0))
            cost += prices->parting;
    search->effort += search->shape->units.count;
    find_reaches(search);
    LW_EACH (footprint, search->sample)
        cost += cost_of_footprint(search, footprint, prices);
    return cost;
}

static void reverse(uint32_t *first, uint32_t *end)
{
    for (; first + 1 < end; first++) {
        uint32_t unit = *--end;
        *end = *first;
        *first = unit;
    }
}

/* Exchanges two blocks of units. Most often one is a single unit, and the other is none or one. */
static void make_move(search *search)
{
    size_t count = search->shape->after_free - search->shape->first_free;
    uint64_t dice = lw_random(&search->seed);
    size_t a = lw_random(&search->seed) % (count + 1), b = lw_random(&search->seed) % (count + 1);
    size_t gap = LW_MAX(a, b) - LW_MIN(a, b);
    size_t one = dice & 3 ? 1 : (dice >> 8) % (gap + 1), other = dice & 4 ? 0 : dice & 24 ? 1 : 2;
    one = LW_MIN(one, gap);
    other = LW_MIN(other, gap - one);
    size_t head = a < b ? one : other, tail = a < b ? other : one;
    uint32_t *first = search->trial.order + search->shape->first_free + LW_MIN(a, b);
    reverse(first, first + head);
    reverse(first + head, first + gap - tail);
    reverse(first + gap - tail, first + gap);
    reverse(first, first + gap);
}

/* Improves the trial, and returns its cost. */
static double run_round(search *search, const prices *prices)
{
    size_t count = search->shape->units.count, bytes = count * sizeof(uint32_t);
    uint32_t *order = search->trial.order, *kept = LW_NEW(uint32_t, count);
    double best = cost_of_trial(search, prices);
    uint64_t end = search->effort + ROUND_EFFORT;
    for (uint64_t left = MOVES_PER_PAIR * count * count; left && search->effort < end; left--) {
        memcpy(kept, order, bytes);
        make_move(search);
        double cost = cost_of_trial(search, prices);
        if (cost <= best)
            best = cost;
        else
            memcpy(order, kept, bytes);
    }
    free(kept);
    return best;
}

typedef struct rank {
    uint32_t unit;
    bool is_large;
    double weight;
    uint64_t users, alignment; /* `users` is a hash of the footprints that it is in */
} rank;

static int compare_ranks(const void *first, const void *second)
{
    const rank *a = first, *b = second;
    if (a->is_large != b->is_large)
        return LW_COMPARE(a->is_large, b->is_large);
    if (a->weight != b->weight)
        return LW_COMPARE(b->weight, a->weight);
    if (a->users != b->users)
        return LW_COMPARE(a->users, b->users);
    return a->alignment != b->alignment ? LW_COMPARE(b->alignment, a->alignment)
                                        : LW_COMPARE(a->unit, b->unit);
}

/* Hot units first, with those that the same footprints use together, and no holes among them. */
static void sort_by_use(search *search)
{
    const lw_shape *shape = search->shape;
    rank *ranks = LW_NEW(rank, shape->units.count);
    size_t *latest = LW_NEW(size_t, shape->units.count);
    for (size_t i = 0; i < search->sample.count; i++) {
        const lw_footprint *footprint = &search->sample.items[i];
        for (size_t j = 0; j < footprint->count; j++) {
            uint32_t unit = search->ruler->survey->spots.items[footprint->spots[j]].unit;
            if (latest[unit] == i + 1)
                continue;
            latest[unit] = i + 1;
            ranks[unit].weight += footprint->weight;
            ranks[unit].users = lw_hash_mix(ranks[unit].users, i);
        }
    }
    for (uint32_t unit = 0; unit < shape->units.count; unit++) {
        ranks[unit].unit = unit;
        ranks[unit].is_large = !latest[unit] || search->trial.extents[unit].size > LW_LINE_SIZE;
        ranks[unit].alignment = shape->units.items[unit].alignment;
    }
    qsort(ranks + shape->first_free, shape->after_free - shape->first_free, sizeof *ranks,
          compare_ranks);
    for (size_t i = 0; i < shape->units.count; i++)
        search->trial.order[i] = ranks[i].unit;
    free(latest);
    free(ranks);
}

/* Whether the struct is no larger, and no footprint has more than one line. */
static bool is_unbeatable(search *search, lw_arrangement *arrangement)
{
    lw_arrange(search->shape, arrangement);
    LW_EACH (footprint, search->sample)
        if (lw_measure(search->ruler, arrangement, footprint) > 1)
            return false;
    return arrangement->size <= search->shape->type->size;
}

/* Starts after the second shake the one before. They are made while they come cheaply, and can
 * still spare a line. */
static bool is_worth_starting(search *search, unsigned start, lw_arrangement *best)
{
    return start < 2 ||
           (start < MOST_STARTS && search->effort < ROUND_EFFORT && !is_unbeatable(search, best));
}

static void search_from_each_start(search *search, lw_arrangement *best)
{
    size_t count = search->shape->units.count;
    double least = 0;
    for (unsigned start = 0; is_worth_starting(search, start, best); start++) {
        if (start == 1)
            sort_by_use(search);
        for (size_t i = 0; start > 1 && i < count; i++)
            make_move(search);
        run_round(search, &first_round);
        double cost = run_round(search, &last_round);
        if (!start || cost < least) {
            least = cost;
            memcpy(best->order, search->trial.order, count * sizeof *best->order);
        }
    }
    lw_arrange(search->shape, best);
}

lw_arrangement lw_best_order(lw_ruler *ruler)
{
    const lw_shape *shape = ruler->shape;
    lw_arrangement best = lw_arrangement_new(shape);
    search search = {ruler, shape, .reaches = LW_NEW(reach, ruler->survey->spots.count),
                     .trial = lw_arrangement_new(shape)};
    take_sample(&search);
    list_spots(&search);
    if (search.sample.count && shape->after_free - shape->first_free > 1)
        search_from_each_start(&search, &best);
    free(search.sample.items);
    free(search.spots.items);
    free(search.reaches);
    lw_arrangement_free(&search.trial);
    return best;
}
