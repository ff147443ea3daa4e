/* Selects the events that tell good runs from bad ones in most programs.
 *
 * An event separates two sets of runs if its median rate in one is at least twice that in the
 * other. Its score for a bad class is the share of programs in which it separates that class from
 * the good runs, all in the same direction. Comparing within a program keeps out the events that
 * only tell the programs apart, such as their loads and stores, which a tree would learn by heart.
 *
 * Some good programs look bad by even the best event for a class, as true sharing looks like false.
 * So an event is also selected if it separates the class from all of those look-alikes. */
#include "classify/learn.h"

#include "support/search.h"

#include <math.h>

#define LEAST_RATIO 2.0
#define LEAST_SCORE 0.5
#define LOOK_ALIKE_RATIO 10.0 /* a look-alike's rate is within this factor of the class's */
#define ANY_PROGRAM SIZE_MAX

/* Those of one event and one bad class. The medians by program are NAN where there is no run. */
typedef struct {
    double all_good, all_bad;
    double *good, *bad;
    size_t programs;
} medians;

static int compare_rates(const void *a, const void *b)
{
    return LW_COMPARE(*(const double *)a, *(const double *)b);
}

static double median(const lw_cases *cases, size_t event, size_t program, lw_class label)
{
    LW_VECTOR(double) rates = {0};
    LW_EACH (one, *cases)
        if (one->run->label == label && (program == ANY_PROGRAM || one->run->program == program) &&
            !isnan(one->run->rates[event]))
            LW_PUSH(rates, one->run->rates[event]);
    LW_SORT(rates, compare_rates);
    double middle = rates.count ? rates.items[rates.count / 2] : NAN;
    free(rates.items);
    return middle;
}

static medians medians_of(const lw_cases *cases, size_t programs, size_t event, lw_class label,
                          lw_arena *arena)
{
    medians found = {.all_good = median(cases, event, ANY_PROGRAM, LW_CLASS_GOOD),
                     .all_bad = median(cases, event, ANY_PROGRAM, label),
                     .good = LW_ARENA_NEW(arena, double, programs),
                     .bad = LW_ARENA_NEW(arena, double, programs),
                     .programs = programs};
    for (size_t program = 0; program < programs; program++) {
        found.good[program] = median(cases, event, program, LW_CLASS_GOOD);
        found.bad[program] = median(cases, event, program, label);
    }
    return found;
}

typedef struct {
    size_t compared, higher, lower;
} comparisons;

static void compare(comparisons *so_far, double bad, double good)
{
    so_far->compared++;
    so_far->higher += bad > 0 && bad >= LEAST_RATIO * good;
    so_far->lower += good > 0 && good >= LEAST_RATIO * bad;
}

static double share_separated(comparisons made)
{
    return made.compared ? (double)LW_MAX(made.higher, made.lower) / (double)made.compared : 0;
}

/* A program that has no good runs is compared with those of all the others. */
static double score_of(const medians *event)
{
    comparisons made = {0};
    for (size_t program = 0; program < event->programs; program++)
        if (!isnan(event->bad[program]))
            compare(&made, event->bad[program],
                    isnan(event->good[program]) ? event->all_good : event->good[program]);
    return share_separated(made);
}

static comparisons with_look_alikes(const medians *event, const medians *best)
{
    comparisons made = {0};
    double bad = best->all_bad;
    for (size_t program = 0; program < event->programs; program++)
        if (bad > best->all_good ? best->good[program] > bad / LOOK_ALIKE_RATIO
                                 : best->good[program] < bad * LOOK_ALIKE_RATIO)
            compare(&made, event->all_bad, event->good[program]);
    return made;
}

/* Of those with the highest score, the one with the fewest look-alikes. */
static const medians *best_of(const medians *events, size_t count)
{
    const medians *best = events;
    for (const medians *event = events; event < events + count; event++)
        if (score_of(event) > score_of(best) ||
            (score_of(event) == score_of(best) &&
             with_look_alikes(event, event).compared < with_look_alikes(best, best).compared))
            best = event;
    return best;
}

static void rank_for(lw_ranking *ranking, const lw_cases *cases, size_t programs, lw_class label)
{
    lw_arena arena = {0};
    medians *events = LW_ARENA_NEW(&arena, medians, ranking->count);
    for (size_t event = 0; event < ranking->count; event++)
        events[event] = medians_of(cases, programs, event, label, &arena);
    const medians *best = best_of(events, ranking->count);
    LW_EACH (ranked, *ranking) {
        const medians *event = &events[ranked->event];
        if (score_of(event) > ranked->score) {
            ranked->score = score_of(event);
            ranked->label = label;
        }
        ranked->is_selected |=
            ranked->score > LEAST_SCORE ||
            (score_of(best) > LEAST_SCORE && share_separated(with_look_alikes(event, best)) == 1);
    }
    lw_arena_free(&arena);
}

static int compare_separations(const void *first, const void *second)
{
    const lw_separation *a = first, *b = second;
    return a->score != b->score ? LW_COMPARE(b->score, a->score) : LW_COMPARE(a->event, b->event);
}

lw_ranking lw_rank_events(const lw_dataset *dataset, const lw_cases *cases)
{
    lw_ranking ranking = {0};
    for (size_t event = 0; event < dataset->events.count; event++)
        LW_PUSH(ranking, (lw_separation){.event = event});
    for (lw_class label = LW_CLASS_BAD_FS; label < LW_CLASSES; label++)
        rank_for(&ranking, cases, dataset->programs.count, label);
    LW_SORT(ranking, compare_separations);
    return ranking;
}
