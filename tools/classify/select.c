/* Selects the events that tell good runs from bad ones in most programs.
 *
 * An event separates two sets of runs if its median rate in one is at least twice that in the
 * other. Its score for a bad class is the share of programs in which it separates that class from
 * the good runs, all in the same direction. Comparing within a program keeps out the events that
 * only tell the programs apart, such as their loads and stores, which a tree would learn by heart.
 *
 * Only the best two for each class are selected: given many that say much the same, a tree tests
 * whichever happens to suit a few runs. Some good programs look bad by even the best, as true
 * sharing looks like false. So the event that is furthest from all those look-alikes is added. */
#include "classify/learn.h"

#include "support/search.h"

#include <math.h>

#define LEAST_RATIO 2.0
#define LEAST_SCORE 0.5
#define LOOK_ALIKE_RATIO 10.0 /* a look-alike's rate is within this factor of the class's */
#define LEAST_RATE 0.01       /* below this, a ratio of rates is noise */
#define ANY_PROGRAM SIZE_MAX

enum {
    EVENTS_A_CLASS = 2
};

/* Those of one event and one bad class. The medians by program are NAN where there is no run. */
typedef struct {
    size_t event;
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
    medians found = {.event = event,
                     .all_good = median(cases, event, ANY_PROGRAM, LW_CLASS_GOOD),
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

static bool looks_alike(const medians *event, size_t program)
{
    double bad = event->all_bad, good = event->good[program];
    return bad > event->all_good ? good > bad / LOOK_ALIKE_RATIO : good < bad * LOOK_ALIKE_RATIO;
}

static size_t look_alike_count(const medians *event)
{
    size_t count = 0;
    for (size_t program = 0; program < event->programs; program++)
        count += looks_alike(event, program);
    return count;
}

/* The least factor between the class and a look-alike of `best`, all in one direction. */
static double margin_of(const medians *event, const medians *best)
{
    double higher = INFINITY, lower = INFINITY, bad = event->all_bad + LEAST_RATE;
    for (size_t program = 0; program < event->programs; program++) {
        if (looks_alike(best, program)) {
            higher = fmin(higher, bad / (event->good[program] + LEAST_RATE));
            lower = fmin(lower, (event->good[program] + LEAST_RATE) / bad);
        }
    }
    return isinf(higher) ? 0 : fmax(higher, lower);
}

/* The highest score first, and then the fewest look-alikes. */
static int compare_events(const void *first, const void *second)
{
    const medians *a = first, *b = second;
    if (score_of(a) != score_of(b))
        return LW_COMPARE(score_of(b), score_of(a));
    int order = LW_COMPARE(look_alike_count(a), look_alike_count(b));
    return order ? order : LW_COMPARE(a->event, b->event);
}

/* `events` is sorted, and the ranking is by event. */
static void select_best(lw_ranking *ranking, const medians *events)
{
    if (!ranking->count || score_of(events) <= LEAST_SCORE)
        return;
    const medians *widest = events;
    for (const medians *event = events; event < events + ranking->count; event++) {
        if (event < events + EVENTS_A_CLASS && score_of(event) > LEAST_SCORE)
            ranking->items[event->event].is_selected = true;
        widest = margin_of(event, events) > margin_of(widest, events) ? event : widest;
    }
    ranking->items[widest->event].is_selected |= margin_of(widest, events) >= LEAST_RATIO;
}

static void rank_for(lw_ranking *ranking, const lw_cases *cases, size_t programs, lw_class label)
{
    lw_arena arena = {0};
    medians *events = LW_ARENA_NEW(&arena, medians, ranking->count);
    LW_EACH (ranked, *ranking) {
        events[ranked->event] = medians_of(cases, programs, ranked->event, label, &arena);
        if (score_of(&events[ranked->event]) > ranked->score) {
            ranked->score = score_of(&events[ranked->event]);
            ranked->label = label;
        }
    }
    if (ranking->count)
        qsort(events, ranking->count, sizeof *events, compare_events);
    select_best(ranking, events);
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
