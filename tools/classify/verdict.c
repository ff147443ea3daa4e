/* Applies a tree to each span of a profile. */
#include "classify/verdict.h"

#include "support/search.h"

#include <math.h>

#define LEAST_SHARE 0.01 /* a good function with less of the run is not worth a line */

bool lw_tree_suits(const lw_decision_tree *tree, const char *source, const char *name,
                   lw_error *error)
{
    return strcmp(tree->source, source) == 0 ||
           LW_FAIL(error,
                   "the tree was trained on events from %s, and those of %s are from %s; "
                   "`linewise train` makes a tree for each source",
                   tree->source, name, source);
}

static bool has_events(const lw_decision_tree *tree, const lw_profile *profile, const char *name,
                       lw_error *error)
{
    const lw_event_names *present = &profile->events;
    const char *absent = lw_event_index(present, tree->unit) == present->count ? tree->unit : NULL;
    LW_EACH (event, tree->events)
        if (!absent && lw_event_index(present, *event) == present->count)
            absent = *event;
    if (absent) {
        lw_error_set(error, "%s lacks the event %s; the tree needs %s", name, absent, tree->unit);
        LW_EACH (event, tree->events) {
            size_t length = strlen(error->message);
            snprintf(error->message + length, sizeof error->message - length, ",%s", *event);
        }
        return false;
    }
    return !isnan(lw_span_count(profile, &profile->whole, tree->unit)) ||
           LW_FAIL(error,
                   "%s has no count of %s, which the other events are divided by: it was "
                   "not supported, or not counted",
                   name, tree->unit);
}

static lw_judgement judge(lw_classification *verdict, const lw_counted_span *span)
{
    const lw_decision_tree *tree = &verdict->tree;
    double *rates = LW_ARENA_NEW(&verdict->profile.arena, double, tree->events.count);
    for (size_t event = 0; event < tree->events.count; event++)
        rates[event] = lw_span_rate(&verdict->profile, span, tree->events.items[event], tree->unit);
    return (lw_judgement){span, rates, lw_tree_decide(tree->root, rates)};
}

double lw_verdict_share(const lw_classification *verdict, const lw_counted_span *span)
{
    const lw_profile *profile = &verdict->profile;
    double all = lw_span_count(profile, &profile->whole, verdict->tree.unit);
    return all > 0 ? lw_span_count(profile, span, verdict->tree.unit) / all : 0;
}

static int compare_functions(const void *first, const void *second, void *verdict)
{
    const lw_counted_span *a = ((const lw_judgement *)first)->span;
    const lw_counted_span *b = ((const lw_judgement *)second)->span;
    int order = LW_COMPARE(lw_verdict_share(verdict, b), lw_verdict_share(verdict, a));
    return order ? order : strcmp(a->function, b->function);
}

static void judge_functions(lw_classification *verdict)
{
    LW_EACH (function, verdict->profile.functions) {
        lw_judgement judgement = judge(verdict, function);
        double share = lw_verdict_share(verdict, function);
        bool is_bad = judgement.decision.is_complete && judgement.decision.verdict != LW_CLASS_GOOD;
        if (share >= LEAST_SHARE || (is_bad && share > 0))
            LW_PUSH(verdict->functions, judgement);
    }
    if (verdict->functions.count)
        qsort_r(verdict->functions.items, verdict->functions.count, sizeof(lw_judgement),
                compare_functions, verdict);
}

bool lw_verdict_reach(lw_classification *verdict, const char *name, lw_error *error)
{
    if (!lw_tree_suits(&verdict->tree, verdict->profile.source, name, error) ||
        !has_events(&verdict->tree, &verdict->profile, name, error))
        return false;
    verdict->whole = judge(verdict, &verdict->profile.whole);
    LW_EACH (slice, verdict->profile.slices)
        if (lw_verdict_share(verdict, slice) > 0)
            LW_PUSH(verdict->slices, judge(verdict, slice));
    judge_functions(verdict);
    return true;
}

const lw_tree_node *lw_next_test(const lw_classification *verdict, const lw_judgement *judgement,
                                 const lw_tree_node *node)
{
    if (node && isnan(judgement->rates[node->event]))
        return NULL;
    node = node ? node->sides[lw_side_of(node, judgement->rates[node->event])] : verdict->tree.root;
    return lw_is_leaf(node) ? NULL : node;
}

void lw_verdict_free(lw_classification *verdict)
{
    lw_tree_free(&verdict->tree);
    lw_profile_free(&verdict->profile);
    free(verdict->slices.items);
    free(verdict->functions.items);
}
