/* Chooses a node's test: for each event the threshold that gains the most information, and among
 * the events that gain at least the average, the one with the best gain ratio. */
#include "classify/c45.h"

#include "support/search.h"

#include <math.h>

#define LEAST_SIDE 2.0       /* the runs that each side must have */
#define LEAST_SIDE_CAP 25.0  /* in a large node it is more, up to this */
#define AVERAGE_MARGIN 0.001 /* a gain this close to the average is average */

typedef struct {
    double rate, weight;
    lw_class label;
} point;

typedef LW_VECTOR(point) point_list;

typedef struct {
    size_t event;
    double threshold;
    double gain, ratio; /* in bits for each run */
} test;

lw_class_tally lw_cases_tally(const lw_cases *cases)
{
    lw_class_tally tally = {0};
    LW_EACH (one, *cases)
        tally.of[one->run->label] += one->weight;
    return tally;
}

lw_cases lw_cases_on_side(const lw_cases *cases, const lw_tree_node *node, lw_side side)
{
    double known[LW_SIDES] = {0};
    LW_EACH (one, *cases)
        if (!isnan(one->run->rates[node->event]))
            known[lw_side_of(node, one->run->rates[node->event])] += one->weight;
    double share = known[0] + known[1] > 0 ? known[side] / (known[0] + known[1]) : 0.5;

    lw_cases part = {0};
    LW_EACH (one, *cases) {
        double rate = one->run->rates[node->event];
        if (isnan(rate) ? share > 0 : lw_side_of(node, rate) == side)
            LW_PUSH(part, (lw_case){one->run, isnan(rate) ? one->weight * share : one->weight});
    }
    return part;
}

static double weighted_log(double weight)
{
    return weight < LW_C45_TOLERANCE ? 0 : weight * log2(weight);
}

/* The bits that it takes to say, of each run, which of the parts it is in. */
static double information(const double *parts, size_t count)
{
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        total += parts[i];
        sum += weighted_log(parts[i]);
    }
    return weighted_log(total) - sum;
}

static int compare_points(const void *a, const void *b)
{
    return LW_COMPARE(((const point *)a)->rate, ((const point *)b)->rate);
}

/* The cases that have the event, by its rate. */
static point_list sorted_points(const lw_cases *cases, size_t event, lw_class_tally *tally)
{
    point_list points = {0};
    LW_EACH (one, *cases) {
        if (isnan(one->run->rates[event]))
            continue;
        LW_PUSH(points, (point){one->run->rates[event], one->weight, one->run->label});
        tally->of[one->run->label] += one->weight;
    }
    LW_SORT(points, compare_points);
    return points;
}

/* `above` is the tally of the points, and `total` the weight with the cases that lack the event:
 * those gain nothing, and count as a third outcome of the test. */
static test best_threshold(const point_list *points, lw_class_tally above, double total)
{
    double known = lw_tally_total(&above), before = information(above.of, LW_CLASSES);
    double least = fmin(fmax(0.1 * known / LW_CLASSES, LEAST_SIDE), LEAST_SIDE_CAP);
    lw_class_tally below = {0};
    test best = {0};
    size_t tried = 0;
    for (size_t i = 0; i + 1 < points->count; i++) {
        const point *last = &points->items[i];
        below.of[last->label] += last->weight;
        above.of[last->label] -= last->weight;
        double outcomes[] = {lw_tally_total(&below), lw_tally_total(&above), total - known};
        if (last->rate == last[1].rate || fmin(outcomes[0], outcomes[1]) < least - LW_C45_TOLERANCE)
            continue;
        tried++;
        double after = information(below.of, LW_CLASSES) + information(above.of, LW_CLASSES);
        double gain = (before - after) / total;
        if (gain > best.gain + LW_C45_TOLERANCE) {
            double middle = (last->rate + last[1].rate) / 2;
            best = (test){.threshold = middle < last[1].rate ? middle : last->rate,
                          .gain = gain,
                          .ratio = information(outcomes, LW_COUNT(outcomes)) / total};
        }
    }
    if (best.gain > 0) {
        best.gain -= log2((double)tried) / total; /* the price of naming one threshold of many */
        best.ratio = best.gain / best.ratio;
    }
    return best;
}

static test best_test_of(const lw_cases *cases, size_t event, double total)
{
    lw_class_tally known = {0};
    point_list points = sorted_points(cases, event, &known);
    test best = best_threshold(&points, known, total);
    best.event = event;
    free(points.items);
    return best;
}

bool lw_choose_test(lw_tree_node *node, const lw_cases *cases, const lw_event_list *events)
{
    LW_VECTOR(test) tests = {0};
    double gains = 0, best_ratio = 0;
    LW_EACH (event, *events) {
        test candidate = best_test_of(cases, *event, lw_tally_total(&node->tally));
        if (candidate.gain > LW_C45_TOLERANCE) {
            LW_PUSH(tests, candidate);
            gains += candidate.gain;
        }
    }
    LW_EACH (candidate, tests) {
        if (candidate->gain >= gains / (double)tests.count - AVERAGE_MARGIN &&
            candidate->ratio > best_ratio + LW_C45_TOLERANCE) {
            best_ratio = candidate->ratio;
            node->event = candidate->event;
            node->threshold = candidate->threshold;
        }
    }
    free(tests.items);
    return best_ratio > 0;
}
